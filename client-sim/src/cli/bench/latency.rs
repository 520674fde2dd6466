//! The time from sending an input to reading the first snapshot that shows it.

use secondwind_sim::protocol::{InputBatch, Snapshot, codec};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// Times one bot's inputs, from the datagrams that it sends and gets.
#[derive(Default)]
pub struct InputTimer {
    /// The inputs that no snapshot has shown, and when each was first sent. A client stops making
    /// inputs when the server is far behind, which bounds this.
    unseen: VecDeque<(u32, Instant)>,
    newest: u32,
    dropped: u32,
}

impl InputTimer {
    /// Starts the timer for the newest input in `datagram`, unless it was sent before.
    pub fn note_inputs(&mut self, datagram: &[u8]) {
        if let Ok(Some(InputBatch { newest, .. })) = codec::decode(datagram) {
            self.sent(newest, Instant::now());
        }
    }

    /// Adds to `delays` the time that each input took, if `datagram` is the first to show it.
    pub fn note_snapshot(&mut self, mut datagram: &[u8], delays: &mut Vec<Duration>) {
        if let Ok(Snapshot { own: Some(own), .. }) = Snapshot::take_head(&mut datagram) {
            // Nothing says which inputs were dropped, and those are never shown.
            if std::mem::replace(&mut self.dropped, own.dropped) < own.dropped {
                self.unseen.clear();
            }
            self.shown(own.input, Instant::now(), delays);
        }
    }

    fn sent(&mut self, input: u32, now: Instant) {
        if input > self.newest {
            self.newest = input;
            self.unseen.push_back((input, now));
        }
    }

    fn shown(&mut self, applied: u32, now: Instant, delays: &mut Vec<Duration>) {
        while let Some((_, sent)) = self.unseen.pop_front_if(|(input, _)| *input <= applied) {
            delays.push(now - sent);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_is_timed_from_its_first_sending_to_the_first_snapshot_that_has_it() {
        let began = Instant::now();
        let at = |ms| began + Duration::from_millis(ms);
        let mut timer = InputTimer::default();
        let mut delays = Vec::new();
        for (input, ms) in [(1, 0), (1, 50), (2, 100), (3, 150)] {
            timer.sent(input, at(ms));
        }
        timer.shown(2, at(160), &mut delays);
        timer.shown(2, at(210), &mut delays);
        assert_eq!(delays, [160, 60].map(Duration::from_millis));
    }
}
