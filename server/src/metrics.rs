//! What a live server counts, for Prometheus. No label ever holds a player's name or a match's code.

use parking_lot::Mutex;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};
use quinn_proto::ConnectionStats;
use secondwind_protocol::{Event, Farewell};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// A server whose last step is older than this has stalled.
const STALL: Duration = Duration::from_secs(2);

/// The totals of one connection that have been counted.
pub(crate) type Traffic = [u64; 5];
type Counters = Family<[(&'static str, String); 1], Counter>;
type Timers = Family<[(&'static str, &'static str); 1], Histogram, fn() -> Histogram>;

fn timer() -> Histogram {
    Histogram::new([0.0001, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0])
}

/// Written by the tick and the saver, and read by HTTP without troubling either.
pub(crate) struct Metrics {
    registry: Registry,
    started: Instant,
    last_step_ms: AtomicU64,
    are_saves_failing: AtomicBool,
    pub ticks: Counter,
    pub skipped_ticks: Counter,
    matches: Family<[(&'static str, String); 1], Gauge>,
    /// The counts in `matches`, so that a world whose last match has closed goes back to 0.
    match_counts: Mutex<BTreeMap<String, i64>>,
    closed_matches: Counters,
    step_times: Histogram,
    phases: Timers,
    /// Those of `phases` that have been used. Every turn finds a dozen, and hashing costs more.
    known_phases: Mutex<Vec<(&'static str, Histogram)>>,
    pub overloaded_ticks: Counter,
    pub players: Gauge,
    pub connections: Gauge,
    sent_bytes: Counter,
    received_bytes: Counter,
    sent_packets: Counter,
    received_packets: Counter,
    pub lost_packets: Counter,
    pub failed_handshakes: Counter,
    refused_connections: Counters,
    disconnects: Counters,
    pub saves: Histogram,
    save_failures: Counter,
    downs: Counter,
    revives: Counters,
    interruptions: Counters,
    deaths: Counters,
    wipes: Counter,
    pub script_failures: Counter,
}

/// Registers a metric that starts at zero.
fn add<M: Metric + Clone + Default>(to: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    to.register(name, help, metric.clone());
    metric
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("secondwind");
        let r = &mut registry;
        // From 0.1 ms to over a second, in steps small enough to read a percentile from.
        let step_times = Histogram::new(exponential_buckets(0.0001, 1.2, 52));
        let (phases, saves) = (Timers::new_with_constructor(timer), timer());
        r.register(
            "tick_seconds",
            "Time that a tick took, with QUIC's work since the last",
            step_times.clone(),
        );
        r.register("tick_phase_seconds", "Time that each phase of a tick took", phases.clone());
        r.register("save_seconds", "Time that a committed save took", saves.clone());
        Self {
            started: Instant::now(),
            last_step_ms: AtomicU64::new(0),
            are_saves_failing: AtomicBool::new(false),
            ticks: add(r, "ticks", "Ticks of game time"),
            skipped_ticks: add(r, "skipped_match_ticks", "Ticks skipped by slow matches"),
            matches: add(r, "matches", "Matches that are running"),
            match_counts: Mutex::default(),
            closed_matches: add(r, "closed_matches", "Matches that have closed"),
            step_times,
            phases,
            known_phases: Mutex::default(),
            overloaded_ticks: add(r, "overloaded_ticks", "Ticks that shed load"),
            players: add(r, "players", "Players online"),
            connections: add(r, "connections", "Connections, logged in or not"),
            sent_bytes: add(r, "sent_bytes", "UDP payload sent to clients"),
            received_bytes: add(r, "received_bytes", "UDP payload from clients"),
            sent_packets: add(r, "sent_packets", "UDP packets sent to clients"),
            received_packets: add(r, "received_packets", "UDP packets from clients"),
            lost_packets: add(r, "lost_packets", "Packets lost on the way to clients"),
            failed_handshakes: add(r, "failed_handshakes", "Refused or broken handshakes"),
            refused_connections: add(r, "refused_connections", "Connections turned away"),
            disconnects: add(r, "disconnects", "Connections that ended or were dropped"),
            saves,
            save_failures: add(r, "save_failures", "Attempts to save that failed"),
            downs: add(r, "downs", "Players downed"),
            revives: add(r, "revives", "Players revived"),
            interruptions: add(r, "revive_interruptions", "Revives that stopped short"),
            deaths: add(r, "deaths", "Players who died"),
            wipes: add(r, "wipes", "Teams wiped"),
            script_failures: add(r, "script_failures", "Calls to scripts that failed"),
            registry,
        }
    }

    pub fn step(&self, took: Duration) {
        self.step_times.observe(took.as_secs_f64());
        self.last_step_ms.store(self.started.elapsed().as_millis() as u64, Ordering::Relaxed);
    }

    pub fn has_stalled(&self) -> bool {
        let last_step = Duration::from_millis(self.last_step_ms.load(Ordering::Relaxed));
        self.started.elapsed() > last_step + STALL
    }

    pub fn phase(&self, name: &'static str, took: Duration) {
        let mut known = self.known_phases.lock();
        let place = known.iter().position(|&(other, _)| other == name).unwrap_or_else(|| {
            known.push((name, self.phases.get_or_create(&[("phase", name)]).clone()));
            known.len() - 1
        });
        known[place].1.observe(took.as_secs_f64());
    }

    /// A function to call as each phase ends. The first began at `began`.
    pub fn time_phases(self: &Arc<Self>, mut began: Instant) -> impl FnMut(&'static str) + use<> {
        let metrics = self.clone();
        move |phase| {
            let now = Instant::now();
            metrics.phase(phase, now - std::mem::replace(&mut began, now));
        }
    }

    /// Takes the world of each match that is running.
    pub fn set_matches<'a>(&self, worlds: impl Iterator<Item = &'a str>) {
        let mut counts = self.match_counts.lock();
        counts.values_mut().for_each(|count| *count = 0);
        worlds.for_each(|world| *counts.entry(world.to_owned()).or_default() += 1);
        for (world, &count) in &*counts {
            self.matches.get_or_create(&[("world", world.clone())]).set(count);
        }
    }

    /// Adds a connection's traffic since it was last `counted`.
    ///
    /// Returns how many packets have been sent since then, and how many lost.
    pub fn count_traffic(&self, stats: &ConnectionStats, counted: &mut Traffic) -> (u64, u64) {
        let [_, _, sent, _, lost] = *counted;
        let totals = [
            (&self.sent_bytes, stats.udp_tx.bytes),
            (&self.received_bytes, stats.udp_rx.bytes),
            (&self.sent_packets, stats.udp_tx.datagrams),
            (&self.received_packets, stats.udp_rx.datagrams),
            (&self.lost_packets, stats.path.lost_packets),
        ];
        for ((counter, total), counted) in totals.into_iter().zip(counted) {
            counter.inc_by(total.saturating_sub(std::mem::replace(counted, total)));
        }
        (stats.udp_tx.datagrams.saturating_sub(sent), stats.path.lost_packets.saturating_sub(lost))
    }

    pub fn match_closed(&self, reason: &str) {
        self.closed_matches.get_or_create(&[("reason", reason.to_owned())]).inc();
    }

    pub fn refused_connection(&self, reason: &str) {
        self.failed_handshakes.inc();
        self.refused_connections.get_or_create(&[("reason", reason.to_owned())]).inc();
    }

    pub fn disconnected(&self, why: Farewell) {
        self.disconnects.get_or_create(&[("reason", why.to_string())]).inc();
    }

    /// Takes the outcome of an attempt to save.
    pub fn set_saves_failing(&self, has_failed: bool) {
        self.save_failures.inc_by(has_failed.into());
        self.are_saves_failing.store(has_failed, Ordering::Relaxed);
    }

    /// Whether the latest attempt failed, so that some state is only in memory.
    pub fn are_saves_failing(&self) -> bool {
        self.are_saves_failing.load(Ordering::Relaxed)
    }

    pub fn count(&self, event: &Event) {
        let count_by =
            |family: &Counters, label, word| family.get_or_create(&[(label, word)]).inc();
        match event {
            Event::Downed { .. } => self.downs.inc(),
            Event::Revived { method, .. } => count_by(&self.revives, "method", method.to_string()),
            Event::ReviveInterrupted { reason, .. } => {
                count_by(&self.interruptions, "reason", reason.to_string())
            }
            Event::Died { reason, .. } => count_by(&self.deaths, "reason", reason.to_string()),
            Event::Wiped { .. } => self.wipes.inc(),
            _ => return,
        };
    }

    /// Every metric, in Prometheus's text format.
    pub fn text(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::prometheus_text::encode(&mut text, &self.registry)
            .expect("a String takes every write");
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_is_stalled_from_two_seconds_after_its_last_step_until_the_next() {
        let mut metrics = Metrics::new();
        metrics.started -= 2 * STALL;
        assert!(metrics.has_stalled());
        metrics.step(Duration::ZERO);
        assert!(!metrics.has_stalled());
    }
}
