//! The limits that no other topic meets on its way.

use secondwind_protocol::{Farewell, InputBatch, Packet, Request, TICK, VERSION, codec};
use secondwind_tests::Pure;
use secondwind_tests::wire::{dial, goodbye, hello, request_frame, say};
use secondwind_tests::{Player, Serve, until};
use std::time::{Duration, Instant};
use tempfile::tempdir;

fn frozen_server() -> Pure {
    let mut server = Pure::new(Pure::flat(&[]));
    server.set_frozen(true);
    server
}

/// Runs a step, and says whether it closed a connection for this reason.
fn hangs_up(server: &mut Pure, why: Farewell) -> bool {
    let sent = server.step().packets;
    sent.iter().any(|(_, packet)| matches!(packet, Packet::Close(bye) if bye.why == why))
}

#[test]
fn player_4001_is_told_that_the_server_is_full() {
    let mut server = frozen_server();
    let conns = (0..=4000).map(|n| {
        let conn = server.connect(None);
        server.receive(conn, Packet::Control(hello(VERSION, &format!("p{n}")).into()));
        conn
    });
    let last = conns.collect::<Vec<_>>()[4000];
    let closed = server.step().packets.into_iter().filter_map(|(conn, packet)| match packet {
        Packet::Close(goodbye) => Some((conn, goodbye.why)),
        _ => None,
    });
    assert_eq!(closed.collect::<Vec<_>>(), [(last, Farewell::Full)]);
}

/// Logs a player in, and gives `server` each of `packets` from them with a step after it. Returns how
/// many it took before it hung up for flooding.
fn floods_after(mut server: Pure, packets: impl IntoIterator<Item = Vec<Packet>>) -> Option<usize> {
    let conn = server.connect(None);
    server.receive(conn, Packet::Control(hello(VERSION, "ana").into()));
    server.submit("tick step 1");
    server.step();
    packets.into_iter().position(|packets| {
        packets.into_iter().for_each(|packet| server.receive(conn, packet));
        hangs_up(&mut server, Farewell::Flooding)
    })
}

#[test]
fn a_client_may_send_a_burst_and_then_a_steady_rate_and_no_more() {
    let request = Packet::Control(request_frame(Request::Release).into());
    let datagram = Packet::Datagram(codec::encode(&InputBatch::default()).into());
    for (packet, burst, each_tick) in [(&request, 200, 3), (&datagram, 2000, 20)] {
        let ticks = [burst, each_tick, each_tick, each_tick + 1].map(|n| vec![packet.clone(); n]);
        assert_eq!(floods_after(frozen_server(), ticks), Some(3));
    }
    let unending = std::iter::repeat_n(vec![request; 2], 60_000);
    assert_eq!(floods_after(frozen_server(), unending), Some(50_000), "100,000 wait for a tick");
}

#[test]
fn a_player_who_is_silent_for_ten_seconds_is_dropped() {
    let mut server = frozen_server();
    server.set_frozen(false);
    let conn = server.connect(None);
    server.receive(conn, Packet::Control(hello(VERSION, "ana").into()));
    assert_eq!((0..400).position(|_| hangs_up(&mut server, Farewell::Silent)), Some(200));
}

#[test]
fn command_10001_that_waits_for_a_tick_is_refused() {
    let mut server = frozen_server();
    let ids: Vec<_> = (0..=10_000).map(|_| server.submit("say hello")).collect();
    let refusal = Err("10000 commands already wait for a tick".into());
    assert_eq!(server.step().replies, [(ids[10_000], refusal)]);
}

#[test]
fn logins_do_not_pile_up_in_a_frozen_game() {
    let mut server = frozen_server();
    let refused = (0..20_000).position(|_| {
        let conn = server.connect(None);
        server.receive(conn, Packet::Control(hello(VERSION, "ana").into()));
        hangs_up(&mut server, Farewell::Full)
    });
    assert_eq!(refused, Some(10_001), "each but the first is a leave and a join");
}

#[test]
fn a_connection_past_the_most_is_refused_until_one_ends() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat --max-connections 2");
    let [_ana, bo] = ["ana", "bo"].map(|name| Player::join(&server, name));
    let error = dial(&server, &server.fingerprint).unwrap_err().to_string();
    assert!(error.contains("refused"), "{error}");
    bo.client().quit();
    until("there is room", || dial(&server, &server.fingerprint).is_ok());
}

#[test]
fn a_client_that_does_not_read_is_dropped() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat --frozen");
    let deaf = say(&server, hello(VERSION, "deaf"));
    // Each reload sends every client a briefing of several kilobytes.
    until("it is dropped", || {
        (0..20).for_each(|_| drop(server.ctl("reload")));
        deaf.look(|connection| connection.goodbye().is_some())
    });
    assert_eq!(goodbye(deaf).why, Farewell::NotReading);
}

#[test]
fn a_log_that_nobody_reads_does_not_stop_the_game() {
    let folder = tempdir().unwrap();
    let wrapper = ["sh", "-c", r#"mkfifo log && exec "$@" 2<>log"#, "sh"];
    let server = Serve::spawn(&mut Serve::wrapped(&wrapper, folder.path(), "flat --frozen"));
    // Each is logged, and a pipe holds 64 KiB.
    (0..100).for_each(|_| drop(server.ctl(&format!("say {:x<2000}", ""))));
    assert_eq!(server.ctl("tick step 1")["tick"], 1);
}

/// Prints what each kind of bad client costs a server on which 50 others play.
#[test]
#[ignore = "a measurement, for Linux"]
fn cost_of_bad_clients() {
    const BAD: usize = 10;
    for kind in ["none", "flood", "datagram-flood", "never-reads", "never-hello"] {
        let folder = tempdir().unwrap();
        let server = Serve::start(folder.path(), "flat");
        let bots: Vec<_> = (0..50).map(|n| Player::knock(&server, &format!("bot{n}"))).collect();
        until("all play", || bots.iter().all(|bot| bot.client().is_playing()));
        let kib = |field| -> f64 {
            let status = std::fs::read_to_string(format!("/proc/{}/status", server.child.id()));
            let status = status.unwrap();
            let line = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
            line.trim().trim_end_matches(" kB").parse().unwrap()
        };
        std::thread::sleep(Duration::from_secs(4));
        let (rss, ticks, began) = (kib("VmRSS:"), server.metric("ticks_total"), Instant::now());

        let connect = |n| match kind {
            "none" => None,
            "never-hello" => dial(&server, &server.fingerprint).ok(),
            _ => Some(say(&server, hello(VERSION, &format!("bad{n}")))),
        };
        let mut bad: Vec<_> = (0..BAD).filter_map(connect).collect();
        if kind == "never-reads" {
            // An operator can ask for the longest answers, and so fills every buffer soonest.
            (0..BAD).for_each(|n| {
                until("op", || server.admin().command(&format!("op bad{n}")).is_ok())
            });
        }
        let packets = match kind {
            "flood" => vec![Packet::Control(request_frame(Request::Release).repeat(20_000).into())],
            "datagram-flood" => {
                vec![Packet::Datagram(codec::encode(&InputBatch::default()).into()); 500]
            }
            "never-reads" => {
                vec![Packet::Control(request_frame(Request::Say("/state".into())).into())]
            }
            _ => Vec::new(),
        };
        while began.elapsed() < Duration::from_secs(9) {
            for wire in bad.iter_mut().filter(|wire| wire.look(|end| end.goodbye().is_none())) {
                packets.iter().for_each(|packet| wire.send(packet.clone()));
            }
            std::thread::sleep(TICK);
        }
        let rate = (server.metric("ticks_total") - ticks) / began.elapsed().as_secs_f64();
        let each = (kib("VmHWM:") - rss) / BAD as f64;
        let end = bad.first().map(|wire| wire.look(|end| end.goodbye().cloned()));
        println!(
            "{kind}: {rss} KiB before, {each:.0} KiB each at the peak, {rate:.1} ticks/s, {end:?}"
        );
        assert!(bots.iter().all(|bot| bot.client().goodbye().is_none()));
    }
}
