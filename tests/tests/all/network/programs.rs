//! The real server and real QUIC, with clients good and bad.

use rustix::process::Signal;
use secondwind_protocol::limits::{CHAT_CHARS, CLIENT_FRAME_BYTES, NAME_CHARS, REQUEST_BURST};
use secondwind_protocol::{Farewell, Goodbye, Request, VERSION};
use secondwind_sim::ActionError;
use secondwind_tests::wire::{NETWORK, dial, goodbye, hello, request_frame, say};
use secondwind_tests::{Player, Serve, finish, program, run, until};
use serde_json::Value;
use std::net::{TcpListener, UdpSocket};
use tempfile::tempdir;

#[test]
fn a_bear_downs_one_player_and_another_digs_her_out() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat --set npcs.bear.weapon.damage=100");
    let (ana, bo) = (Player::join(&server, "ana"), Player::join(&server, "bo"));
    run(folder.path(), "ctl tp ana -10.5 64 0.5").ok();
    run(folder.path(), "ctl summon bear -12.5 64 0.5 --tag bruin").ok();
    server.logged(&["INFO downed", r#"player="ana""#, r#"by="bruin""#]);
    until("the bear lets go", || server.state("npcs.bruin.target") == "none");
    server.ctl("remove bruin");
    ana.sees("players.ana.y", 318.0);
    bo.sees("blocks.-11,64,0", "gravestone");

    bo.act("rescue ana").unwrap();
    ana.sees("players.ana.state", "alive");
    assert_eq!(server.state("players.ana.y"), 64.0);
    assert_eq!(server.state("blocks.-11,64,0"), "air");
    server.logged(&["INFO revived", r#"by="bo""#, r#"method="gravestone""#]);
    let events = server.admin().events(0).unwrap().map(|event| event.unwrap().1);
    let story: Vec<_> = events.take_while(|record| record.event != "revived").collect();
    let let_go = story.iter().find(|record| record.event == "target_lost").unwrap();
    assert_eq!(let_go.fields["reason"], "out_of_range");
}

#[test]
fn a_swarm_plays_on_a_server_with_no_set_up() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "");
    server.logged(&["secondwind init my-world --from graveyard"]);
    let line = format!(
        "swarm {} --bots 4 --seconds 1 --json --fingerprint {}",
        server.quic, server.fingerprint
    );
    let mut swarm = program("secondwind-sim");
    swarm.args(line.split(' ')).env("HOME", folder.path()).env("XDG_CONFIG_HOME", folder.path());
    let result: Value = serde_json::from_str(&finish(&mut swarm).ok()).unwrap();
    assert_eq!((&result["joined"], &result["failed"]), (&4.into(), &0.into()));
}

#[test]
fn a_wrong_fingerprint_version_or_name_says_so() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat");
    let error = dial(&server, &"0".repeat(64)).unwrap_err().to_string();
    assert!(error.contains("wrong fingerprint") && error.contains(&server.fingerprint), "{error}");

    let Goodbye { why, text } = goodbye(say(&server, hello(77, "ana")));
    assert_eq!(why, Farewell::WrongVersion);
    assert!(text.contains("77") && text.contains(&VERSION.to_string()), "{text}");

    Player::join(&server, &"a".repeat(NAME_CHARS));
    for name in ["a".repeat(NAME_CHARS + 1), "\u{1b}[2J".into()] {
        assert_eq!(goodbye(say(&server, hello(VERSION, &name))).why, Farewell::BadName);
    }
    assert!(!server.log().contains('\u{1b}'));
}

#[test]
fn a_busy_port_says_which_it_is() {
    let folder = tempdir().unwrap();
    let (udp, tcp) =
        (UdpSocket::bind("127.0.0.1:0").unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (udp, tcp) = (udp.local_addr().unwrap(), tcp.local_addr().unwrap());
    run(folder.path(), &format!("serve flat --bind {udp} --admin 127.0.0.1:0"))
        .failed(1, &[&format!("(UDP) on {udp}"), "in use"]);
    run(folder.path(), &format!("serve flat --bind 127.0.0.1:0 --admin {tcp}"))
        .failed(1, &[&format!("(TCP) on {tcp}"), "in use"]);
}

#[test]
fn rude_clients_are_dropped_with_a_reason_while_others_play_on() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat");
    let ana = Player::join(&server, "ana");
    let after_hello = |name, rest: &[u8]| say(&server, [&hello(VERSION, name), rest].concat());
    let oversized = (CLIENT_FRAME_BYTES as u32 + 1).to_le_bytes();
    let flood = request_frame(Request::Release).repeat(2 * REQUEST_BURST as usize);
    let rude = [
        (say(&server, b"GET / HTTP/1.1\r\n\r\n".to_vec()), Farewell::Malformed),
        (after_hello("garbage", &[2, 0, 0, 0, 0xfe, 0xfe]), Farewell::Malformed),
        (after_hello("oversized", &oversized), Farewell::Malformed),
        (after_hello("flood", &flood), Farewell::Flooding),
        (say(&server, hello(VERSION, "half")[..9].to_vec()), Farewell::Silent),
        (dial(&server, &server.fingerprint).unwrap(), Farewell::Silent),
    ];
    for (wire, why) in rude {
        let goodbye = goodbye(wire);
        assert_eq!(goodbye.why, why, "{goodbye}");
        assert!(!goodbye.text.is_empty());
    }
    server.logged(&["dropped", "reason=flooding"]);
    assert_eq!(server.metric(r#"disconnects_total{reason="malformed"}"#), 3.0);

    ana.act(&format!("say {}", "é".repeat(CHAT_CHARS))).unwrap();
    let long = ana.act(&format!("say {}", "é".repeat(CHAT_CHARS + 1)));
    assert!(matches!(long, Err(ActionError::Refused(_))), "{long:?}");
    ana.act("goto 3.5 64 0.5").unwrap();
    assert!(server.state("players.ana.x").as_f64().unwrap() > 2.0);
}

#[test]
fn a_rush_of_more_handshakes_than_run_at_once_all_get_their_turn() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat");
    let wires = NETWORK.block_on(async {
        let (dialer, mut rush) =
            (secondwind_sim::Dialer::new().unwrap(), tokio::task::JoinSet::new());
        for _ in 0..200 {
            let (dialer, addr) = (dialer.clone(), server.quic);
            rush.spawn(async move { dialer.dial(addr, None).await });
        }
        rush.join_all().await
    });
    assert_eq!(
        wires.iter().filter_map(|wire| wire.as_ref().err()).map(ToString::to_string).next(),
        None
    );
}

#[test]
fn each_way_to_stop_saves_tells_the_clients_and_exits_with_success() {
    let folder = tempdir().unwrap();
    let mut fingerprints = Vec::new();
    let (term, one, many) = (Some(Signal::TERM), "flat", "flat --matches 2");
    let ways = [
        (term, one),
        (Some(Signal::INT), one),
        (None, one),
        (Some(Signal::HUP), one),
        (term, many),
    ];
    for (stops, (signal, args)) in ways.into_iter().enumerate() {
        let server = Serve::start(folder.path(), args);
        fingerprints.push(server.fingerprint.clone());
        let ana = Player::join(&server, "ana");
        let main = server.admin().in_match("main");
        assert_eq!(main.command("state players.ana.items.arrow").unwrap().result, stops);
        main.command("give ana arrow").unwrap();
        match signal {
            Some(signal) => server.signal(signal),
            None => assert_eq!(run(folder.path(), "ctl stop").ok(), "stopped\n"),
        }
        assert_eq!(ana.goodbye().why, Farewell::Stopping);
        assert_eq!(server.wait().ok(), "", "standard output has only the ready line");
    }
    run(folder.path(), "ctl list").failed(1, &["no running server"]);
    let server = Serve::start(folder.path(), "flat");
    assert_eq!(server.state("players.ana.items.arrow"), 5);
    assert!(fingerprints.iter().all(|old| *old == server.fingerprint));
}

#[test]
fn a_server_under_nohup_outlives_its_terminal() {
    let folder = tempdir().unwrap();
    let server = Serve::spawn(&mut Serve::wrapped(&["nohup"], folder.path(), "flat"));
    server.signal(Signal::HUP);
    Player::join(&server, "ana").act("say still here").unwrap();
}

#[test]
fn shells_get_completions() {
    let folder = tempdir().unwrap();
    for shell in ["bash", "zsh", "fish"] {
        assert!(run(folder.path(), &format!("completions {shell}")).ok().contains("log-format"));
        let script = finish(program("secondwind-sim").args(["completions", shell])).ok();
        assert!(script.contains("junit"));
    }
}
