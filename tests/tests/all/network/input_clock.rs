//! A client that times its inputs, against the server, millisecond by millisecond in virtual time.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use secondwind_protocol::movement::{Input, direction_of};
use secondwind_protocol::{Datagram, Packet, Snapshot, TICK};
use secondwind_sim::{Client, Identity};
use secondwind_tests::Pure;
use std::ops::Range;
use std::time::Duration;

const SECONDS: u64 = 30;

/// What each tick reported, by the server's time in milliseconds: how early its input was, if it had one.
struct Run {
    early_ms: Vec<(u64, Option<u32>)>,
    corrections: u32,
}

/// A jumping player, whose packets take as many milliseconds as `uplink` gives for their time of
/// sending, or are lost. Without `follows_clock` the client's ticks are all alike.
fn play(follows_clock: bool, uplink: impl FnMut(u64) -> Option<u64>) -> Run {
    play_frozen(0..0, follows_clock, uplink)
}

fn play_frozen(
    frozen_ms: Range<u64>,
    follows_clock: bool,
    mut uplink: impl FnMut(u64) -> Option<u64>,
) -> Run {
    let mut server = Pure::new(Pure::flat(&[]));
    let conn = server.connect(None);
    let mut client = Client::new(&Identity::new("ana", [0; 32]), 0);
    client.transmit().into_iter().for_each(|packet| server.receive(conn, packet));
    let (mut due, mut in_flight, mut early_ms) = (Duration::from_millis(7), Vec::new(), Vec::new());
    for now in 0..SECONDS * 1000 {
        if due <= Duration::from_millis(now) {
            let circling = Input::toward(direction_of((now / 20) as u8));
            client.steer(Some(Input { jump: true, ..circling }));
            client.tick();
            due += if follows_clock { client.end_tick() } else { TICK };
            for packet in client.transmit() {
                in_flight.extend(uplink(now).map(|delay| (now + delay, packet)));
            }
        }
        if now % 50 == 0 {
            in_flight.sort_by_key(|&(arrives, _)| arrives);
            for (arrives, packet) in in_flight.extract_if(.., |(arrives, _)| *arrives <= now) {
                server.receive_timed(conn, packet, Duration::from_millis(now - arrives));
            }
            server.set_frozen(frozen_ms.contains(&now));
            for (_, packet) in server.step().packets {
                if let Packet::Datagram(bytes) = &packet
                    && Datagram::is_snapshot(bytes)
                    && let Some(own) = Snapshot::take_head(&mut &bytes[..]).unwrap().own
                {
                    early_ms.push((now, (own.early > 0).then_some(own.early / 1000)));
                }
                client.receive(packet);
            }
        }
    }
    Run { early_ms, corrections: client.corrections() }
}

impl Run {
    /// From this time on: the ticks that had no input, and the median and longest wait of the rest.
    fn since(&self, ms: u64) -> (usize, u32, u32) {
        let ticks = Vec::from_iter(self.early_ms.iter().filter(|(now, _)| *now >= ms));
        let mut waits = Vec::from_iter(ticks.iter().filter_map(|(_, early)| *early));
        waits.sort_unstable();
        (ticks.len() - waits.len(), waits[waits.len() / 2], waits[waits.len() - 1])
    }
}

/// A link of 10 ms, that holds everything back for `length` ms until second 10.
fn stalled(length: u64) -> impl FnMut(u64) -> Option<u64> {
    move |now| Some(if (10_000 - length..10_000).contains(&now) { 10_010 - now } else { 10 })
}

#[test]
fn on_a_steady_link_inputs_land_just_before_the_tick() {
    for delay in [0, 13, 44, 120] {
        let (missed, _, longest) = play(true, |_| Some(delay)).since(3000);
        assert!(missed == 0 && longest <= 3, "{delay} ms: {missed} missed, {longest} ms early");
    }
}

#[test]
fn the_margin_is_what_the_jitter_needs() {
    for jitter in [4, 24, 60] {
        let mut rng = Pcg32::seed_from_u64(jitter.into());
        let run = play(true, |_| Some(rng.random_range(0..=jitter).into()));
        let (missed, median, _) = run.since(5000);
        assert!(missed <= 15, "{jitter} ms: {missed} of 500 missed");
        assert!(median <= jitter / 2 + 6, "{jitter} ms: {median} ms early");
        assert_eq!(run.corrections, 0);
    }
}

#[test]
fn a_stall_adds_no_delay_three_seconds_later() {
    for length in [60, 300, 900, 3000] {
        let (missed, _, longest) = play(true, stalled(length)).since(13_000);
        assert!(missed == 0 && longest <= 3, "{length} ms: {missed} missed, {longest} ms early");
    }
}

#[test]
fn an_outage_or_a_new_route_adds_no_lasting_delay() {
    let outage = play(true, |now| (!(9500..10_000).contains(&now)).then_some(10));
    let longer = play(true, |now| Some(if now < 10_000 { 10 } else { 140 }));
    let shorter = play(true, |now| Some(if now < 10_000 { 140 } else { 10 }));
    for (missed, _, longest) in [outage, longer, shorter].map(|run| run.since(14_000)) {
        assert!(missed == 0 && longest <= 3, "{missed} missed, {longest} ms early");
    }
}

#[test]
fn a_freeze_adds_no_delay_a_second_and_a_half_later() {
    for length in [100, 300, 2000] {
        let run = play_frozen(10_000 - length..10_000, true, |_| Some(10));
        let (missed, _, longest) = run.since(11_500);
        assert!(missed == 0 && longest <= 3, "{length} ms: {missed} missed, {longest} ms early");
    }
}

#[test]
fn an_owner_whose_ticks_are_all_alike_loses_a_stall_by_skipping_inputs() {
    assert_eq!(play(false, stalled(300)).since(13_000), (0, 33, 33));
}
