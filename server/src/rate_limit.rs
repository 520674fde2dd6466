//! Limits on how fast a client may send.

use secondwind_protocol::limits::SILENCE_SECONDS;
use secondwind_protocol::{Farewell, Goodbye};
use std::time::Duration;

/// The longest that packets can be held up on their way, on a connection that survives it.
const LONGEST_DELAY: Duration = Duration::from_secs(SILENCE_SECONDS as u64);

/// A token bucket, which starts full. It holds time, and each message costs its share of a second.
#[derive(Clone, Debug)]
pub(crate) struct RateLimit {
    per_second: u32,
    cost: Duration,
    credit: Duration,
    burst: Duration,
    /// How far the bucket has grown for messages that may have been held up.
    delay: Duration,
}

impl RateLimit {
    pub fn new(per_second: u32, burst: u32) -> Self {
        let cost = Duration::from_secs(1) / per_second;
        let burst = cost * burst;
        Self { per_second, cost, credit: burst, burst, delay: Duration::ZERO }
    }

    /// Refills for a span in which the client was `heard`, or was not.
    ///
    /// All that a client sends during an outage, or while the server stalls, arrives at once. So
    /// the bucket grows while nothing is heard, and shrinks back as slowly afterwards.
    pub fn refill(&mut self, span: Duration, heard: bool) {
        self.delay = if heard {
            self.delay.saturating_sub(span)
        } else {
            self.delay.saturating_add(span).min(LONGEST_DELAY)
        };
        self.credit = self.credit.saturating_add(span).min(self.burst + self.delay);
    }

    /// Takes a token. If none is left, the error tells the client that it sent too many of `what`.
    pub fn spend(&mut self, what: &str) -> Result<(), Goodbye> {
        self.credit = self.credit.checked_sub(self.cost).ok_or_else(|| {
            let why = format!("more than {} {what} a second", self.per_second);
            Goodbye::new(Farewell::Flooding, why)
        })?;
        Ok(())
    }
}
