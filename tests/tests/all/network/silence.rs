//! Silence and rate limits follow real time, however fast or slowly the game is stepped.

use secondwind::ConnId;
use secondwind_protocol::limits::SILENCE_SECONDS;
use secondwind_protocol::{Farewell, Packet, Request, TICK, VERSION};
use secondwind_tests::Pure;
use secondwind_tests::Serve;
use secondwind_tests::wire::{hello, request_frame, say};
use std::time::{Duration, Instant};

/// A server with one connection, which is stepped one tick at a time.
struct Lockstep {
    server: Pure,
    conn: ConnId,
}

impl Lockstep {
    fn connected() -> Self {
        let mut server = Pure::new(Pure::flat(&[]));
        server.set_frozen(true);
        Self { conn: server.connect(None), server }
    }

    fn logged_in() -> Self {
        let mut game = Self::connected();
        game.server.receive(game.conn, Packet::Control(hello(VERSION, "ana").into()));
        assert_eq!(game.step(Duration::ZERO, 0), None);
        game
    }

    /// Lets `elapsed` pass, sends that many requests and runs a tick. Returns why the server hung up.
    fn step(&mut self, elapsed: Duration, requests: usize) -> Option<Farewell> {
        self.server.pass_time(elapsed);
        for _ in 0..requests {
            self.server.receive(self.conn, Packet::Control(request_frame(Request::Release).into()));
        }
        self.server.submit("tick step 1");
        self.server.step().packets.into_iter().find_map(|(_, packet)| match packet {
            Packet::Close(goodbye) => Some(goodbye.why),
            _ => None,
        })
    }

    /// How many silent steps of this length it takes to be dropped.
    fn steps_until_dropped(mut self, each: Duration) -> Option<usize> {
        (1..=5000).find(|_| self.step(each, 0) == Some(Farewell::Silent))
    }
}

#[test]
fn a_rush_of_steps_does_not_shorten_the_time_limits() {
    let each = Duration::from_millis(10);
    assert_eq!(Lockstep::logged_in().steps_until_dropped(each), Some(1000));
    assert_eq!(Lockstep::connected().steps_until_dropped(each), Some(500));
}

#[test]
fn a_driver_in_lockstep_may_take_as_long_as_it_likes() {
    let hour = Duration::from_secs(3600);
    assert_eq!(Lockstep::logged_in().steps_until_dropped(hour), Some(200));
}

#[test]
fn what_was_sent_during_a_stall_is_no_flood() {
    let stall = Duration::from_secs(9);
    assert_eq!(Lockstep::logged_in().step(stall, 9 * 60), None);
    assert_eq!(Lockstep::logged_in().step(stall, 9 * 60 + 201), Some(Farewell::Flooding));
}

#[test]
fn what_was_sent_during_an_outage_is_no_flood_but_the_allowance_does_not_last() {
    for (steps_heard, outcome) in [(1, None), (180, Some(Farewell::Flooding))] {
        let mut game = Lockstep::logged_in();
        assert!((0..180).all(|_| game.step(TICK, 0).is_none()));
        assert!((0..steps_heard).all(|_| game.step(TICK, 1).is_none()));
        assert_eq!(game.step(TICK, 9 * 60), outcome);
    }
}

#[test]
fn a_client_in_lockstep_may_send_as_fast_as_the_game_is_stepped() {
    let mut game = Lockstep::logged_in();
    assert!((0..1000).all(|_| game.step(Duration::ZERO, 3).is_none()));
}

#[test]
fn a_live_server_counts_silence_on_its_clock() {
    let folder = tempfile::tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat --frozen");
    // A try proves something only if it ends inside the limit, so a slower one is made again.
    let mut tries = 0;
    secondwind_tests::until("250 steps take less than the limit on silence", || {
        tries += 1;
        let (name, began) = (format!("ana{tries}"), Instant::now());
        let _silent = say(&server, hello(VERSION, &name));
        let online = format!("state players.{name}.online");
        let is_online = || server.admin().command(&online).is_ok_and(|it| it.result == true);
        let step = || drop(server.ctl("tick step 1"));
        secondwind_tests::until("the player is in", || {
            step();
            is_online()
        });
        (0..250).for_each(|_| step());
        let stayed = is_online();
        let is_inside_limit = began.elapsed() < Duration::from_secs(SILENCE_SECONDS.into());
        assert!(stayed || !is_inside_limit, "steps were counted as if they were time");
        is_inside_limit
    });
}
