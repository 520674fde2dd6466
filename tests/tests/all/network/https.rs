//! The players' page over HTTPS: with the operator's files, and with a certificate from `pebble`,
//! an ACME authority for tests, on loopback.

use super::proxies::free_ports;
use rcgen::{CertifiedKey, KeyPair, generate_simple_self_signed};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};
use secondwind_protocol::VERSION;
use secondwind_tests::{PATIENCE, Player, Serve, run, skip_without, until, wire};
use serde_json::json;
use std::fs;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use tempfile::tempdir;
use tungstenite::Message;

type Tls = StreamOwned<ClientConnection, TcpStream>;

/// Connects to `localhost` as a browser that trusts only `root` would.
fn connect(addr: SocketAddr, root: &CertificateDer) -> Option<Tls> {
    let mut roots = RootCertStore::empty();
    roots.add(root.clone()).unwrap();
    #[expect(deprecated, reason = "ring is the only provider in this build")]
    let config = ClientConfig::builder().with_root_certificates(roots).with_no_client_auth();
    let mut tls = ClientConnection::new(Arc::new(config), "localhost".try_into().unwrap()).unwrap();
    let mut tcp = TcpStream::connect(addr).ok()?;
    tcp.set_read_timeout(Some(PATIENCE)).unwrap();
    tls.complete_io(&mut tcp).ok()?;
    Some(StreamOwned::new(tls, tcp))
}

fn get(mut tls: Tls, path: &str) -> String {
    write!(tls, "GET {path} HTTP/1.0\r\nHost: localhost\r\n\r\n").unwrap();
    let mut answer = String::new();
    tls.read_to_string(&mut answer).unwrap();
    answer
}

/// Writes `NAME.pem` and `NAME.key` for `localhost`, and returns the certificate.
fn write_certificate(folder: &Path, name: &str) -> CertificateDer<'static> {
    let CertifiedKey { cert, signing_key } =
        generate_simple_self_signed(["localhost".into()]).unwrap();
    let as_windows_saves_it = format!("\u{feff}{}", cert.pem().replace('\n', "\r\n"));
    fs::write(folder.join(format!("{name}.pem")), as_windows_saves_it).unwrap();
    fs::write(folder.join(format!("{name}.key")), signing_key.serialize_pem()).unwrap();
    cert.into()
}

#[test]
fn a_renewed_certificate_is_picked_up_and_drops_nobody() {
    let folder = tempdir().unwrap();
    let fingerprint = Serve::start(folder.path(), "flat").fingerprint.clone();
    let first = write_certificate(folder.path(), "page");
    let flags = "flat --play 127.0.0.1:0 --play-cert page.pem --play-key page.key";
    let server = Serve::start(folder.path(), flags);
    let page = server.play.unwrap();
    server.logged(&[&format!("play at https://{page}/")]);
    assert!(get(connect(page, &first).unwrap(), "/").contains("<canvas"));
    let mut tab =
        tungstenite::client("wss://localhost/ws", connect(page, &first).unwrap()).unwrap().0;

    // Halfway through a renewal, the key does not fit the chain.
    fs::write(folder.path().join("page.key"), KeyPair::generate().unwrap().serialize_pem())
        .unwrap();
    server.logged(&["keeps its earlier certificate", "page.key"]);
    assert!(connect(page, &first).is_some());
    let second = write_certificate(folder.path(), "page");
    until("the page has the new certificate", || connect(page, &second).is_some());

    tab.send(Message::binary([&[0], &*wire::hello(VERSION, "ana")].concat())).unwrap();
    server.logged(&["joined", "ana"]);
    assert_eq!(server.fingerprint, fingerprint);
    Player::join(&server, "bo");
}

#[test]
fn bad_flags_and_files_are_refused_by_name() {
    let folder = tempdir().unwrap();
    write_certificate(folder.path(), "page");
    write_certificate(folder.path(), "other");
    for (flags, words) in [
        ("--play-cert page.pem --play-key other.key", ["other.key", "key of page.pem"]),
        ("--play-cert gone.pem --play-key page.key", ["gone.pem", "cannot read"]),
        ("--play-cert page.pem", ["--play-key", "required"]),
        ("--domain https://game.test/", ["--domain", "only a domain's name"]),
        ("--domain 192.0.2.1", ["--domain", "only a domain's name"]),
        ("--domain localhost --acme-directory http://127.0.0.1:1/", ["--acme-directory", "https"]),
    ] {
        let places = "--bind 127.0.0.1:0 --admin 127.0.0.1:0 --play 127.0.0.1:0";
        run(folder.path(), &format!("serve flat {places} {flags}")).failed(2, &words);
    }
}

/// An ACME authority. Dropping it kills it.
struct Pebble(Child);

impl Pebble {
    /// It serves with `pebble.pem`, checks domains on the port of `page`, and certifies for `seconds`.
    fn start(
        folder: &Path,
        ports: [SocketAddr; 2],
        page: SocketAddr,
        seconds: u32,
    ) -> Option<Self> {
        let config = json!({ "pebble": {
            "listenAddress": ports[0], "managementListenAddress": ports[1],
            "certificate": "pebble.pem", "privateKey": "pebble.key",
            "tlsPort": page.port(), "certificateValidityPeriod": seconds,
        }});
        fs::write(folder.join("pebble.json"), config.to_string()).unwrap();
        let mut command = Command::new("pebble");
        command.args(["-config", "pebble.json"]).current_dir(folder).stdout(Stdio::null());
        command.env("PEBBLE_VA_NOSLEEP", "1").env("PEBBLE_WFE_NONCEREJECT", "0");
        let child = command.spawn().inspect_err(|_| skip_without("pebble", "the test of ACME"));
        child.ok().map(Self)
    }
}

impl Drop for Pebble {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// A server that asks the authority at `acme`, whose own certificate is `pebble.pem`.
fn serve_domain(folder: &Path, acme: SocketAddr) -> Serve {
    let directory = format!("https://localhost:{}/dir", acme.port());
    let flags = format!("flat --play 127.0.0.1:0 --domain LocalHost --acme-directory {directory}");
    Serve::spawn(Serve::command(folder, &flags).env("SSL_CERT_FILE", "pebble.pem"))
}

/// Other programs read this one, so it is plain PEM.
fn write_pebbles_certificate(folder: &Path) -> CertificateDer<'static> {
    let certificate = write_certificate(folder, "pebble");
    let pem = fs::read_to_string(folder.join("pebble.pem")).unwrap();
    fs::write(folder.join("pebble.pem"), pem.trim_start_matches('\u{feff}')).unwrap();
    certificate
}

#[test]
fn a_domain_gets_a_certificate_renews_it_and_keeps_it_through_a_restart() {
    let (folder, ports) = (tempdir().unwrap(), free_ports());
    let pebbles = write_pebbles_certificate(folder.path());
    let server = serve_domain(folder.path(), ports[0]);
    server.logged(&["cannot get a certificate", "cannot use the authority"]);
    let Some(pebble) = Pebble::start(folder.path(), ports, server.play.unwrap(), 12) else {
        return;
    };

    server.logged(&["the page has a new certificate"]);
    let root = get(connect(ports[1], &pebbles).unwrap(), "/roots/0");
    let root = CertificateDer::from_pem_slice(root.as_bytes()).unwrap();
    let presented = |server: &Serve| {
        Some(connect(server.play.unwrap(), &root)?.conn.peer_certificates()?[0].clone())
    };
    let first = presented(&server).unwrap();
    until("it is renewed", || presented(&server).is_some_and(|now| now != first));
    assert!(get(connect(server.play.unwrap(), &root).unwrap(), "/").contains("<canvas"));

    drop(pebble);
    let (second, fingerprint) = (presented(&server).unwrap(), server.fingerprint.clone());
    server.ctl("stop");
    server.wait().ok();
    let server = serve_domain(folder.path(), ports[0]);
    assert_eq!((presented(&server), &server.fingerprint), (Some(second), &fingerprint));
}

#[test]
fn a_domain_that_leads_elsewhere_is_explained_and_the_game_goes_on() {
    let (folder, ports, [elsewhere, _]) = (tempdir().unwrap(), free_ports(), free_ports());
    let pebbles = write_pebbles_certificate(folder.path());
    let Some(_pebble) = Pebble::start(folder.path(), ports, elsewhere, 60) else { return };
    until("pebble listens", || connect(ports[0], &pebbles).is_some());
    let server = serve_domain(folder.path(), ports[0]);
    server.logged(&["could not check the domain", &elsewhere.port().to_string()]);
    Player::join(&server, "ana");
}
