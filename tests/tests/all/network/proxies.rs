//! A real server behind real proxies, with the configurations in `deploy/`. The proxies listen on
//! loopback, and without TLS.

use super::web_socket::{PLAY, Tab};
use secondwind_protocol::Farewell;
use secondwind_sim::Client;
use secondwind_tests::wire::NETWORK;
use secondwind_tests::{Serve, http_agent, skip_without, until};
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use tempfile::tempdir;

const NGINX: &str = include_str!("../../../../deploy/nginx.conf");
const CADDY: &str = include_str!("../../../../deploy/Caddyfile");

/// A proxy's process. Dropping it kills it.
struct Proxy {
    child: Child,
    play: SocketAddr,
    admin: SocketAddr,
}

impl Proxy {
    fn nginx(folder: &Path, server: &Serve, config: &str) -> Option<Self> {
        let [play, admin] = free_ports();
        let config = config.replacen("443 ssl", &play.to_string(), 1);
        let config = config.replacen("443 ssl", &admin.to_string(), 1);
        let sites: Vec<_> = config.lines().filter(|line| !line.contains("ssl_cert")).collect();
        let sites = aimed_at(server, &sites.join("\n"));
        let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
        let folders = folders.map(|kind| format!("{kind}_temp_path {kind};")).concat();
        let whole = format!(
            "daemon off; master_process off; pid nginx.pid; events {{ worker_connections 1000; }}
            http {{ access_log off; {folders}\n{sites}\n}}"
        );
        fs::write(folder.join("nginx.conf"), whole).unwrap();
        // Debian keeps it outside an ordinary user's PATH.
        let program = Some("/usr/sbin/nginx").filter(|path| Path::new(path).exists());
        let mut command = Command::new(program.unwrap_or("nginx"));
        command.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder);
        Self::start("nginx", &mut command, play, admin)
    }

    fn caddy(folder: &Path, server: &Serve) -> Option<Self> {
        let [play, admin] = free_ports();
        let sites = aimed_at(server, CADDY)
            .replace("play.example.com", &format!("http://{play}"))
            .replace("admin.example.com", &format!("http://{admin}"));
        let options = "{\nadmin off\nauto_https off\ndefault_bind 127.0.0.1\n}\n";
        fs::write(folder.join("Caddyfile"), format!("{options}{sites}")).unwrap();
        let mut command = Command::new("caddy");
        command.arg("run").current_dir(folder).stderr(Stdio::null());
        command.env("XDG_CONFIG_HOME", folder).env("XDG_DATA_HOME", folder);
        Self::start("caddy", &mut command, play, admin)
    }

    fn start(
        name: &str,
        command: &mut Command,
        play: SocketAddr,
        admin: SocketAddr,
    ) -> Option<Self> {
        let Ok(child) = command.spawn() else {
            skip_without(name, "the test behind a proxy");
            return None;
        };
        let proxy = Self { child, play, admin };
        until("the proxy listens", || {
            [play, admin].iter().all(|it| TcpStream::connect(it).is_ok())
        });
        Some(proxy)
    }

    /// Opens a tab from the address `127.0.0.host`.
    fn tab(&self, name: &str, host: u8, header: (&'static str, &str)) -> Tab {
        let socket = tokio::net::TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, host], 0).into()).unwrap();
        let stream =
            NETWORK.block_on(async { socket.connect(self.play).await?.into_std() }).unwrap();
        stream.set_nonblocking(false).unwrap();
        Tab::on(stream, name, &[header])
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

/// A proxy cannot be given port 0, since it would not say which port it got.
pub fn free_ports() -> [SocketAddr; 2] {
    let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    listeners.each_ref().map(|listener| listener.local_addr().unwrap())
}

fn aimed_at(server: &Serve, config: &str) -> String {
    let config = config.replace("127.0.0.1:5522", &server.play.unwrap().to_string());
    config.replace("127.0.0.1:5521", &server.http.to_string())
}

fn check_pages_events_and_bans(server: &Serve, proxy: &Proxy) {
    let request = format!("GET /page.js HTTP/1.1\r\nHost: {}\r\n\r\n", proxy.play);
    let mut loads: Vec<_> = (0..300).map(|_| TcpStream::connect(proxy.play).unwrap()).collect();
    loads.iter_mut().for_each(|load| load.write_all(request.as_bytes()).unwrap());
    for mut load in loads {
        let mut status = [0; 12];
        load.read_exact(&mut status).unwrap();
        assert_eq!(str::from_utf8(&status), Ok("HTTP/1.1 200"));
    }

    let get = |path: &str| {
        let request = http_agent().get(format!("http://{}{path}", proxy.admin));
        let request = request.header("Authorization", format!("Bearer {}", server.token()));
        request.header("Last-Event-ID", "0").call().unwrap()
    };
    assert_eq!(get("/metrics").status(), 404);
    server.ctl("say not held back");
    let mut lines = BufReader::new(get("/api/events").into_body().into_reader()).lines();
    assert!(lines.any(|line| line.unwrap().contains("not held back")));

    let forged = ("x-forwarded-for", "192.0.2.1");
    let mut ana = proxy.tab("ana", 2, forged);
    ana.play_until(Client::is_playing);
    server.ctl("ban ana --address");
    assert_eq!(ana.goodbye().why, Farewell::Kicked);
    let another = ("x-forwarded-for", "192.0.2.2");
    assert_eq!(proxy.tab("alias", 2, another).goodbye().why, Farewell::Kicked);
    proxy.tab("bo", 3, forged).play_until(Client::is_playing);
}

#[test]
fn behind_nginx_pages_load_events_flow_and_a_ban_hits_one_address() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), PLAY);
    let Some(proxy) = Proxy::nginx(folder.path(), &server, NGINX) else { return };
    check_pages_events_and_bans(&server, &proxy);
}

#[test]
fn behind_caddy_pages_load_events_flow_and_a_ban_hits_one_address() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), PLAY);
    let Some(proxy) = Proxy::caddy(folder.path(), &server) else { return };
    check_pages_events_and_bans(&server, &proxy);
}

#[test]
fn behind_a_proxy_that_names_no_client_the_limits_hold_and_a_ban_hits_one_name() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), &format!("{PLAY} --max-names-per-address 2"));
    let bare = NGINX.replace("proxy_set_header X-F", "#").replace("proxy_set_header Host", "#");
    let Some(proxy) = Proxy::nginx(folder.path(), &server, &bare) else { return };
    let origin = ("origin", "https://play.example.com");
    let mut ana = proxy.tab("ana", 2, origin);
    ana.play_until(Client::is_playing);
    assert!(server.ctl("ban ana --address").to_string().contains("not their address"));
    assert_eq!(ana.goodbye().why, Farewell::Kicked);
    proxy.tab("bo", 3, origin).play_until(Client::is_playing);
    assert_eq!(proxy.tab("cy", 4, ("accept", "*/*")).goodbye().why, Farewell::Full);
    server.logged(&["WARN", "X-Forwarded-For"]);
}

#[test]
fn a_chain_of_proxies_is_followed_as_far_as_it_is_trusted() {
    let folder = tempdir().unwrap();
    let trusted = "--trusted-proxy 10.0.0.0/8 --trusted-proxy 198.51.100.7";
    let server = Serve::start(folder.path(), &format!("{PLAY} {trusted}"));
    let _ana = Tab::join(&server, "ana", "203.0.113.9, 192.0.2.1:4711, 198.51.100.7, 10.1.2.3");
    server.ctl("ban ana --address");
    assert!(server.ctl("bans").to_string().contains("with 192.0.2.1"));
}
