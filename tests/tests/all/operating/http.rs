//! The admin port.

use secondwind_tests::{PATIENCE, Player, Serve, finish, http_agent, skip_without, until};
use serde_json::{Value, json};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use tempfile::tempdir;

fn post(server: &Serve, authorization: &str, body: &str) -> (u16, Value) {
    let request = http_agent().post(format!("http://{}/api/command", server.http));
    let mut response = request.header("Authorization", authorization).send(body).unwrap();
    (response.status().as_u16(), response.body_mut().read_json().unwrap())
}

/// A connection on which `start` has been sent.
fn begin(server: &Serve, start: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server.http).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream.write_all(start.as_bytes()).unwrap();
    stream
}

/// What the server sends before it hangs up, which it must.
fn rest(mut stream: TcpStream) -> String {
    let mut text = Vec::new();
    if let Err(error) = stream.read_to_end(&mut text) {
        assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset);
    }
    String::from_utf8(text).unwrap()
}

#[test]
fn a_missing_or_wrong_token_gets_401_and_changes_nothing() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat");
    let (token, order) = (server.token(), r#"{"command":"setblock 1 70 1 dirt"}"#);
    let wrong =
        ["".into(), "Bearer ".into(), format!("Bearer {}", &token[1..]), format!("Basic {token}")];
    for authorization in wrong {
        assert_eq!(post(&server, &authorization, order).0, 401);
    }
    for path in ["/api/state", "/api/events", "/api/anything"] {
        let answer = rest(begin(&server, &format!("GET {path} HTTP/1.1\r\nHost: a\r\n\r\n")));
        assert!(answer.starts_with("HTTP/1.1 401"), "{answer}");
    }
    server.ctl("setblock 2 70 2 dirt");
    assert_eq!(server.get("/api/state?path=blocks.1,70,1"), (200, r#""air""#.into()));
    assert_eq!(post(&server, &format!("Bearer {token}"), order).0, 200);
    assert_eq!(server.state("blocks.1,70,1"), "dirt");
    assert_eq!(server.get("/api/state?path=players.nobody").0, 404);
}

#[test]
fn secrets_are_readable_by_their_owner_alone_and_a_supplied_token_is_kept() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("secondwind-data/admin.token");
    fs::create_dir(file.parent().unwrap()).unwrap();
    fs::write(&file, "short").unwrap();
    finish(&mut Serve::command(folder.path(), "flat")).failed(2, &["admin.token", "16 to 256"]);
    fs::write(&file, "a-token-of-my-own\r\n").unwrap();
    let server = Serve::start(folder.path(), "flat");
    assert_eq!(post(&server, "Bearer a-token-of-my-own", r#"{"command":"list"}"#).0, 200);
    for secret in ["admin.token", "key.pem", "server.save.sqlite"] {
        let mode = fs::metadata(server.data.join(secret)).unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600, "{secret}");
    }
}

#[test]
fn a_frozen_server_is_driven_in_lockstep_and_its_events_can_be_replayed() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat --frozen");
    let bearer = format!("Bearer {}", server.token());
    let order = |line: &str| post(&server, &bearer, &json!({ "command": line }).to_string());
    for line in ["summon dummy 5 64 5 --tag d", "damage d 2", "damage d 4"] {
        assert_eq!(order(line).0, 202);
    }
    assert_eq!(server.state("npcs"), json!({}));
    let (status, answer) = order("tick step 250");
    assert_eq!((status, &answer["tick"], &answer["last_event"]), (200, &json!(250), &json!(2)));
    assert_eq!(server.state("npcs.d.health"), 94.0);
    assert_eq!(server.get("/healthz").0, 200);
    assert_eq!(order("tick stp").0, 400);

    let events = server.admin().events(1).unwrap();
    server.ctl("kill d");
    server.ctl("tick step 1");
    server.ctl("stop");
    let events = events.map(Result::unwrap).map(|(id, record)| (id, record.tick.0, record.event));
    assert_eq!(events.collect::<Vec<_>>(), [(2, 1, "damaged".into()), (3, 251, "npc_died".into())]);
}

#[test]
fn long_and_slow_requests_are_cut_off_and_make_way_for_others() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat");
    let bearer = format!("Bearer {}", server.token());
    let padded = |bytes| format!("{:bytes$}", r#"{"command":"list"}"#);
    assert_eq!(post(&server, &bearer, &padded(16 * 1024)).0, 200);
    assert_eq!(post(&server, &bearer, &padded(16 * 1024 + 1)).0, 413);
    assert_eq!(post(&server, &bearer, "list").0, 400);
    let long = format!("GET /healthz HTTP/1.1\r\nA: {}", "a".repeat(17 * 1024));
    assert!(rest(begin(&server, &long)).starts_with("HTTP/1.1 431"));

    let ana = Player::join(&server, "ana");
    let head = format!(
        "POST /api/command HTTP/1.1\r\nAuthorization: {bearer}\r\nContent-Length: 9\r\n\r\n"
    );
    let no_body = begin(&server, &head);
    let slow: Vec<_> = (1..256).map(|_| begin(&server, "GET /healthz HT")).collect();
    let next = begin(&server, "GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n");
    ana.act("say the game goes on").unwrap();
    assert!(rest(next).starts_with("HTTP/1.1 200"));
    assert!(rest(no_body).starts_with("HTTP/1.1 408"));
    assert!(slow.into_iter().all(|stream| !rest(stream).contains("200 OK")));
}

#[test]
fn metrics_count_what_happened_name_nobody_and_pass_promtool() {
    let folder = tempdir().unwrap();
    let server = Serve::start(
        folder.path(),
        "flat --set rules.preset=squad --set rules.wipe.when_all_down=true --set rules.self_revive.charges=0 --set rules.revive.invulnerable_seconds=0",
    );
    let _players = ["quentin", "ursula"].map(|name| Player::join(&server, name));
    for line in
        ["damage quentin 500", "revive quentin", "damage quentin 500", "kill ursula", "save"]
    {
        server.ctl(line);
    }
    until("traffic is counted", || server.metric("sent_bytes_total") > 0.0);
    let names = ["players", "downs_total", r#"revives_total{method="admin"}"#, "wipes_total"];
    assert_eq!(names.map(|name| server.metric(name)), [2.0, 2.0, 1.0, 1.0]);
    for name in ["ticks_total", "save_seconds_count", r#"tick_phase_seconds_sum{phase="send"}"#] {
        assert!(server.metric(name) > 0.0, "{name}");
    }
    let (text, file) = (server.get("/metrics").1, folder.path().join("metrics"));
    assert!(!text.contains("quentin"));
    fs::write(&file, text).unwrap();
    match Command::new("promtool")
        .args(["check", "metrics"])
        .stdin(File::open(file).unwrap())
        .output()
    {
        Ok(check) => assert!(check.status.success(), "{}", String::from_utf8_lossy(&check.stderr)),
        Err(_) => skip_without("promtool", "`promtool check metrics`"),
    }
}

#[test]
fn the_openapi_document_describes_routes_that_exist_and_which_need_the_token() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat");
    let document: Value = serde_json::from_str(&server.get("/openapi.json").1).unwrap();
    let paths = document["paths"].as_object().unwrap();
    for path in
        ["/healthz", "/metrics", "/openapi.json", "/api/state", "/api/events", "/api/command"]
    {
        assert!(paths.contains_key(path), "{path}");
    }
    for (path, methods) in paths {
        for (method, operation) in methods.as_object().unwrap() {
            let request = format!("{} {path} HTTP/1.1\r\nHost: a\r\n\r\n", method.to_uppercase());
            let status = if operation["security"].is_array() { "401" } else { "200" };
            assert_eq!(&rest(begin(&server, &request))[9..12], status, "{path}");
        }
    }
    assert!(document["components"]["schemas"]["Answer"]["properties"]["last_event"].is_object());
}
