//! What a real server tells the author of a client: a trace, the log, and a bad link.

use secondwind_protocol::movement::{Aim, Input};
use secondwind_protocol::{Controls, Farewell, Hello, InputBatch, Packet, Profile, VERSION, codec};
use secondwind_tests::wire::dial;
use secondwind_tests::{Player, Serve, until};
use serde_json::{Value, json};
use tempfile::tempdir;

fn lines(file: &Value) -> Vec<Value> {
    let text = std::fs::read_to_string(file.as_str().unwrap()).unwrap();
    // The last line may be half written.
    text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

fn has(file: &Value, pointer: &str, value: impl Into<Value>) -> bool {
    let value = value.into();
    lines(file).iter().any(|line| line.pointer(pointer) == Some(&value))
}

#[test]
fn a_trace_has_every_lane_decoded_and_no_secret_or_ticket() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat");
    let file = server.ctl("trace ana on");
    let _bo = Player::join(&server, "bo");
    let ana = Player::join_with(&server, "ana", |identity| identity.with_ticket("my.own.ticket"));
    ana.act("say hello").unwrap();
    until("an input is traced", || has(&file, "/inputs/newest", 1));
    server.ctl("kick ana");
    ana.goodbye();
    assert_eq!(server.ctl("trace ana off"), file);

    assert_eq!(lines(&file)[0]["hello"]["name"], "ana");
    assert!(has(&file, "/request/request", json!({ "Say": "hello" })));
    assert!(has(&file, "/message/Outcome", json!([1, "Done"])));
    assert!(has(&file, "/update/Column", json!({ "x": 0, "z": 0 })));
    assert!(has(&file, "/snapshot/entities/0/look", "Player"));
    assert!(has(&file, "/close/why", "kicked"));
    let text = std::fs::read_to_string(file.as_str().unwrap()).unwrap();
    assert!(!text.contains("own.ticket") && !text.contains("7,7,7") && !text.contains("070707"));
    assert_eq!(text.matches("\"hello\":").count(), 1, "bo is not traced");
    assert!(server.admin().command("trace ana off").is_err());
}

#[test]
fn inputs_with_a_wrong_teleport_number_are_in_the_log_the_state_and_the_trace() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat");
    let file = server.ctl("trace ana on");
    let mut wire = dial(&server, &server.fingerprint).unwrap();
    let hello = Hello { version: VERSION, name: "ana".into(), secret: [7; 32] };
    wire.send(Packet::Control(hello.frame_with(&Profile::default()).into()));
    let mut batch = InputBatch::default();
    batch.teleport = 77;
    batch.inputs = vec![Controls::new(Input::default(), Aim::default())];
    until("the log tells of it", || {
        batch.newest += 1;
        wire.send(Packet::Datagram(codec::encode(&batch).into()));
        server.log().contains("made at teleport 77, and the latest is ")
    });
    assert!(server.state("connections.ana.dropped_inputs").as_u64() > Some(20));
    let tells = |line: &Value| line["dropped"]["why"].to_string().contains("made at teleport 77");
    until("the trace does", || lines(&file).iter().any(tells));

    batch.newest = 0;
    let mut goodbye = None;
    until("it is closed", || {
        wire.send(Packet::Datagram(codec::encode(&batch).into()));
        wire.receive(|packet| {
            goodbye = if let Packet::Close(it) = packet { Some(it) } else { None }
        });
        goodbye.is_some()
    });
    let goodbye = goodbye.unwrap();
    assert_eq!(goodbye.why, Farewell::Malformed);
    assert!(goodbye.text.contains("`InputBatch.newest` at byte 3"), "{goodbye}");
    until("the trace has it", || has(&file, "/malformed", goodbye.text.clone()));
}

#[test]
fn a_bad_link_is_put_before_every_client_and_changed_for_one() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat --link rtt=120,loss=25");
    let (ana, _bo) = (Player::join(&server, "ana"), Player::join(&server, "bo"));
    let figure = |path: &str| server.state(&format!("connections.{path}")).as_u64().unwrap();
    until("loss is seen", || figure("ana.loss_percent") > 5 && figure("bo.loss_percent") > 5);
    let (received, sent) = ana.client().snapshots();
    assert!(received < sent && figure("bo.round_trip_ms") >= 120);

    server.ctl("link ana rtt=600");
    until("ana is further away", || figure("ana.round_trip_ms") >= 600);
    server.ctl("stall ana 30");
    assert_eq!(ana.goodbye().why, Farewell::Silent);
    assert!(server.admin().command("link ana far").is_err(), "ana has gone");
}
