//! More sockets than a server has room for.

use super::web_socket::{PLAY, Tab};
use secondwind_protocol::Farewell;
use secondwind_tests::{Serve, http_agent, until};
use std::net::TcpStream;
use std::path::Path;
use tempfile::tempdir;

fn serve_after(folder: &Path, ulimit: &str) -> Serve {
    let script = format!(r#"ulimit {ulimit} && exec "$@""#);
    Serve::spawn(&mut Serve::wrapped(&["sh", "-c", &script, "sh"], folder, PLAY))
}

/// These say no hello, so they last for 5 s.
fn open_tabs(server: &Serve, count: usize) -> Vec<Tab> {
    let open = |_| Tab::on(TcpStream::connect(server.play.unwrap()).unwrap(), "idle", &[]);
    (0..count).map(open).collect()
}

#[test]
fn a_low_soft_limit_is_raised() {
    let folder = tempdir().unwrap();
    let server = serve_after(folder.path(), "-S -n 64");
    let _tabs = open_tabs(&server, 100);
    until("all are let in", || server.metric("connections") == 100.0);
}

#[test]
fn past_the_hard_limit_browsers_are_told_so_and_all_else_goes_on() {
    let folder = tempdir().unwrap();
    let server = serve_after(folder.path(), "-n 128");
    let mut tabs = open_tabs(&server, 150);
    assert_eq!(tabs[149].goodbye().why, Farewell::Full);
    server.logged(&["WARN", "refusing browsers", "file descriptors"]);
    assert!(server.metric(r#"refused_connections_total{reason="descriptors"}"#) > 0.0);
    assert_eq!(server.get("/healthz").0, 200);
    server.ctl("backup copy.sqlite");
    let page = http_agent().get(format!("http://{}/", server.play.unwrap())).call();
    assert_eq!(page.unwrap().status(), 200);

    drop(tabs);
    until("they have gone", || server.metric("connections") == 0.0);
    Tab::join(&server, "ana", "192.0.2.1");
}

#[test]
fn a_login_does_not_wait_for_idle_sockets_to_time_out() {
    let folder = tempdir().unwrap();
    let mut command = Serve::command(folder.path(), PLAY);
    let server = Serve::spawn(command.env("RUST_LOG", "secondwind::http=debug"));
    let _idle = [(); 300].map(|()| TcpStream::connect(server.play.unwrap()).unwrap());
    Tab::join(&server, "ana", "192.0.2.1");
    server.logged(&["an idle HTTP connection was closed"]);
}
