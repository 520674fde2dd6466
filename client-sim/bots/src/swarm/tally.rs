//! The counts that `swarm` and `bench` both keep about their bots, so that their figures mean the same.

use std::collections::BTreeMap;
use std::time::Duration;

/// How well a server served some bots.
#[derive(Debug, Default)]
pub struct Tally {
    /// How many bots got into the game.
    pub joined: u32,
    /// How many bots failed for each reason.
    pub failures: BTreeMap<String, u32>,
    /// How many snapshots the server numbered.
    pub snapshots_sent: u64,
    /// How many snapshots arrived in time to be used.
    pub snapshots_received: u64,
    /// QUIC's smoothed round-trip time, sampled from each bot once a second.
    pub rtts: Vec<Duration>,
}

impl Tally {
    /// Counts one bot that could not join, or was disconnected.
    pub fn add_failure(&mut self, why: impl ToString) {
        *self.failures.entry(why.to_string()).or_default() += 1;
    }

    /// Adds the counts of other bots to these.
    pub fn merge(&mut self, other: Tally) {
        self.joined += other.joined;
        for (why, count) in other.failures {
            *self.failures.entry(why).or_default() += count;
        }
        self.snapshots_sent += other.snapshots_sent;
        self.snapshots_received += other.snapshots_received;
        self.rtts.extend(other.rtts);
    }

    /// How many bots failed, for any reason.
    pub fn failed(&self) -> u32 {
        self.failures.values().sum()
    }

    /// The share of snapshots that arrived, from 0 to 1.
    pub fn delivered(&self) -> f64 {
        self.snapshots_received as f64 / self.snapshots_sent.max(1) as f64
    }

    /// The 99th percentile of the round-trip times, or 0 if there are none.
    pub fn rtt_p99_ms(&self) -> f64 {
        percentile_ms(&self.rtts, 99)
    }
}

/// The time in milliseconds that `percent` of `times` are within, or 0 if there are none.
pub fn percentile_ms(times: &[Duration], percent: usize) -> f64 {
    let mut times = times.to_vec();
    times.sort_unstable();
    times.get(times.len() * percent / 100).map_or(0.0, |time| time.as_secs_f64() * 1e3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_tally_reports_zeros() {
        let tally = Tally::default();
        assert_eq!(tally.delivered(), 0.0);
        assert_eq!(tally.rtt_p99_ms(), 0.0);
    }

    #[test]
    fn merged_tallies_report_on_all_their_bots() {
        let mut total = Tally::default();
        for number in (0..200).rev() {
            let mut bot = Tally { snapshots_sent: 4, snapshots_received: 3, ..Tally::default() };
            bot.rtts.push(Duration::from_secs(number));
            bot.add_failure("kicked");
            total.merge(bot);
        }
        assert_eq!(total.failed(), 200);
        assert_eq!(total.delivered(), 0.75);
        assert_eq!(total.rtt_p99_ms(), 198_000.0);
    }
}
