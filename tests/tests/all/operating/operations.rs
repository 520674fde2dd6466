//! Running a server: the console, access, reloading, logs, certificates and fleets.

use rustix::process::Signal;
use secondwind_protocol::Farewell;
use secondwind_sim::Fingerprint;
use secondwind_tests::{Player, Serve, finish, run, until};
use serde_json::{Value, json};
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use tempfile::tempdir;

#[test]
fn the_console_obeys_a_pipe_and_the_server_outlives_it() {
    let folder = tempdir().unwrap();
    let mut server = Serve::spawn(Serve::command(folder.path(), "flat").stdin(Stdio::piped()));
    let long = format!("say {}stop\n", " ".repeat(16 * 1024));
    let lines =
        format!("\u{feff}setblock 1 70 1 dirt\r\n\n{long}lsit\nstate blocks.1,70,1\nsay end");
    server.child.stdin.take().unwrap().write_all(lines.as_bytes()).unwrap();
    server.logged(&["chat", "end"]);
    server.logged(&["line of over 16384 bytes"]);
    server.logged(&["list"]);
    server.logged(&["console", "setblock"]);
    assert_eq!(server.get("/healthz").0, 200);
    server.signal(Signal::TERM);
    assert!(server.wait().ok().lines().any(|line| line == "dirt"));
}

#[test]
fn ctl_keeps_the_shells_words_and_tells_bad_usage_from_a_refusal() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat");
    run(folder.path(), "ctl say it's").ok();
    server.logged(&["chat", r#"text="it's""#]);
    assert!(run(folder.path(), "ctl help").ok().contains("backup"));
    let state: Value = serde_json::from_str(&run(folder.path(), "ctl state").ok()).unwrap();
    assert_eq!(state["world"], "flat");
    run(folder.path(), "ctl revve ana").failed(2, &["revive"]);
    run(folder.path(), "ctl revive ana").failed(1, &["ana"]);
    run(folder.path(), "ctl fill 0 0 0 99 100 99 dirt").failed(1, &["1000000"]);
    run(folder.path(), "ctl fill 0 0 0 99 99 99 dirt").ok();
}

#[test]
fn kicks_bans_the_allowlist_and_operators_work_and_survive_a_kill() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat");
    let [ana, bo, cy] = ["ana", "bo", "cy"].map(|name| Player::join(&server, name));
    ana.act("say /kick bo").unwrap_err();
    server.ctl("op ana");
    ana.act("say /kick bo").unwrap();
    assert_eq!(bo.goodbye().why, Farewell::Kicked);
    server.logged(&["ana", "kick"]);
    Player::join(&server, "bo");
    for line in ["ban cy", "allowlist add cy", "allowlist add ana", "allowlist on", "save"] {
        server.ctl(line);
    }
    assert_eq!(cy.goodbye().why, Farewell::Kicked);
    drop(server);

    let server = Serve::start(folder.path(), "flat");
    assert!(Player::knock(&server, "cy").goodbye().text.contains("ban"));
    assert!(Player::knock(&server, "bo").goodbye().text.contains("allowlist"));
    let ana = Player::join(&server, "ana");
    ana.act("say /unban cy").unwrap();
    ana.act("say /save").unwrap();
    until("the reply comes", || ana.client().take_notices().iter().any(|text| text == "saved"));
    Player::join(&server, "cy");
}

#[test]
fn reload_applies_new_rules_without_dropping_anyone_and_keeps_the_old_if_they_are_bad() {
    let folder = tempdir().unwrap();
    run(folder.path(), "init mine --from flat").ok();
    let file = folder.path().join("mine/world.toml");
    let text = fs::read_to_string(&file).unwrap();
    let server = Serve::start(folder.path(), "mine --set rules.down.limbo_y=200");
    let ana = Player::join(&server, "ana");
    let reload = |text: String| {
        fs::write(&file, text).unwrap();
        run(folder.path(), "ctl reload")
    };
    reload(text.replace("# down.seconds = 60", "down.seconds = 600")).ok();
    reload(text.replace("# down.seconds = 60", "down.seconds = -1"))
        .failed(1, &["old rules stay", "world.toml:", "rules.down.seconds"]);
    reload(format!("seed = 5\n{text}")).failed(1, &["old rules stay", "seed"]);
    reload(text.replace("\"mine\"", "\"other\"")).failed(1, &["old rules stay", "name"]);
    server.ctl("damage ana 500");
    assert!(server.state("players.ana.seconds_left").as_f64().unwrap() > 500.0);
    ana.sees("players.ana.y", 200.0);
}

#[test]
fn chat_stays_text_in_both_kinds_of_log() {
    let nasty = "\"} \u{200f}<b>\\n INFO forged";
    for format in ["text", "json"] {
        let folder = tempdir().unwrap();
        let server = Serve::start(folder.path(), &format!("flat --log-format {format}"));
        let ana = Player::join(&server, "ana");
        // Whether the server takes or refuses control characters, they must not reach the log.
        let _ = ana.act("say \u{1b}[2J\u{7}");
        ana.act(&format!("say {nasty}")).unwrap();
        let line = server.logged(&["chat", "forged"]);
        assert!(!server.log().contains(['\u{1b}', '\u{7}']));
        if format == "json" {
            assert!(server.log().lines().all(|line| serde_json::from_str::<Value>(line).is_ok()));
            let line: Value = serde_json::from_str(&line).unwrap();
            assert_eq!([&line["message"], &line["player"], &line["text"]], ["chat", "ana", nasty]);
        } else {
            assert!(line.ends_with(&format!("text={nasty:?}")), "{line}");
        }
        assert!(!server.log().contains(&server.token()));
    }
}

#[test]
fn an_operators_certificate_is_served_and_a_bad_one_is_named() {
    let folder = tempdir().unwrap();
    let [own, other] =
        [(); 2].map(|()| rcgen::generate_simple_self_signed(["a.test".into()]).unwrap());
    let write = |name, text: String| fs::write(folder.path().join(name), text).unwrap();
    write("own.pem", format!("\u{feff}{}", own.cert.pem().replace('\n', "\r\n")));
    write("own.key", own.signing_key.serialize_pem());
    write("other.key", other.signing_key.serialize_pem());
    let refused = |args| finish(&mut Serve::command(folder.path(), args));
    refused("flat --cert own.pem --key other.key").failed(2, &["other.key", "own.pem"]);
    refused("flat --cert own.key --key own.key").failed(2, &["own.key", "PEM certificate"]);
    refused("flat --cert own.pem").failed(2, &["--key"]);

    let server = Serve::start(folder.path(), "flat --cert own.pem --key own.key");
    assert_eq!(server.fingerprint, Fingerprint::of(own.cert.der()).to_string());
    Player::join(&server, "ana");
}

/// Stands in for the Agones sidecar, and is not up yet for the first call. Gives its port, and each
/// later call as `METHOD /path` with its body.
fn sidecar() -> (u16, impl Fn() -> Vec<(String, Value)>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, calls) = (listener.local_addr().unwrap().port(), Arc::new(Mutex::new(Vec::new())));
    let heard = calls.clone();
    std::thread::spawn(move || {
        for stream in listener.incoming().skip(1) {
            let mut stream = BufReader::new(stream.unwrap());
            let head =
                (&mut stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
            let head: Vec<String> = head.collect();
            let header = |name| head.iter().find_map(|line| line.strip_prefix(name)).unwrap();
            assert!(header("content-type: ").starts_with("application/json"));
            let body = (&mut stream).take(header("content-length: ").parse().unwrap());
            let call = head[0].trim_end_matches(" HTTP/1.1").to_owned();
            heard.lock().unwrap().push((call, serde_json::from_reader(body).unwrap()));
            let reply = b"HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: 2\r\n\r\n{}";
            stream.get_mut().write_all(reply).unwrap();
        }
    });
    (port, move || calls.lock().unwrap().clone())
}

#[test]
fn under_agones_a_server_is_ready_healthy_allocated_and_shut_down_in_turn() {
    let (folder, (port, calls)) = (tempdir().unwrap(), sidecar());
    let count = |call| calls().iter().filter(|(made, _)| made == call).count();
    let mut command = Serve::command(folder.path(), "flat --stop-when-empty 0");
    let server = Serve::spawn(command.env("AGONES_SDK_HTTP_PORT", port.to_string()));
    until("it is ready and healthy", || count("POST /ready") > 0 && count("POST /health") > 1);
    assert_eq!(count("POST /allocate"), 0);
    let ana = Player::join(&server, "ana");
    until("it is allocated", || count("POST /allocate") > 0);
    ana.client().quit();
    let note = json!({ "key": "fingerprint", "value": server.fingerprint });
    server.wait().ok();

    let mut calls = calls();
    calls.retain(|call| *call != ("POST /health".into(), json!({})));
    let expected = [
        ("PUT /metadata/annotation", note),
        ("POST /ready", json!({})),
        ("POST /allocate", json!({})),
        ("POST /shutdown", json!({})),
    ];
    assert_eq!(calls, expected.map(|(call, body)| (call.to_owned(), body)));
}
