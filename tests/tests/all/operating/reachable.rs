//! An operator always gets an answer: from the server, or else that it is not there.

use rustix::process::Signal;
use secondwind::{Admin, AdminError};
use secondwind_tests::{Serve, run, until};
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::{fs, thread};
use tempfile::tempdir;

#[test]
fn event_streams_leave_room_for_other_requests() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat --frozen");
    let admin = server.admin();
    let mut streams: Vec<_> = (0..256).map(|_| admin.events(0).unwrap()).collect();
    assert_eq!(server.get("/healthz").0, 200);
    assert_eq!(server.ctl("list"), "0 online");

    let refusal = admin.events(0).err().unwrap().to_string();
    assert!(refusal.contains("503") && refusal.contains("256 event streams"), "{refusal}");
    streams.pop();
    until("there is room for another", || admin.events(0).is_ok());
}

#[test]
fn nothing_waits_for_ever_on_a_suspended_server() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat --frozen");
    let mut events = server.admin().events(0).unwrap();
    server.signal(Signal::STOP);
    let reader = thread::spawn(move || (events.next(), events.next()));
    run(folder.path(), "ctl list").failed(1, &["no answer", "suspended"]);
    assert!(matches!(reader.join().unwrap(), (Some(Err(AdminError::Unreachable(_))), None)));
}

#[test]
fn a_slow_command_is_awaited_while_the_server_shows_that_it_is_there() {
    let (data, listener) = (tempdir().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    fs::write(data.path().join("admin.addr"), listener.local_addr().unwrap().to_string()).unwrap();
    fs::write(data.path().join("admin.token"), "0".repeat(64)).unwrap();
    let admin = Admin::open(data.path()).unwrap();
    let asking = thread::spawn(move || admin.command("backup copy.sqlite"));

    let accept = |expected: &str| {
        let (stream, _) = listener.accept().unwrap();
        let request = BufReader::new(&stream).lines().next().unwrap().unwrap();
        assert!(request.starts_with(expected), "{request}");
        stream
    };
    let answer = |mut stream: &TcpStream, status: u16, body: &str| {
        let head = format!("Connection: close\r\nContent-Length: {}", body.len());
        write!(stream, "HTTP/1.1 {status} X\r\n{head}\r\n\r\n{body}").unwrap();
    };
    let command = accept("POST /api/command");
    let health = accept("GET /healthz");
    answer(&health, 503, "the tick has stalled");
    answer(&command, 200, r#"{"result":"backed up","queued":false,"tick":1,"last_event":0}"#);
    assert_eq!(asking.join().unwrap().unwrap().result, "backed up");
}
