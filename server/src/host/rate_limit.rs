//! Limits on how fast a client may send.

use secondwind_protocol::{Farewell, Goodbye, TICKS_PER_SECOND};

/// A token bucket, which starts full and is refilled once a step.
#[derive(Debug)]
pub(super) struct RateLimit {
    tokens: u32,
    per_step: u32,
    burst: u32,
}

impl RateLimit {
    pub fn new(per_second: u32, burst: u32) -> Self {
        Self { tokens: burst, per_step: per_second / TICKS_PER_SECOND, burst }
    }

    pub fn refill(&mut self) {
        self.tokens = self.burst.min(self.tokens + self.per_step);
    }

    /// Takes a token. If none is left, the error tells the client that it sent too many of `what`.
    pub fn spend(&mut self, what: &str) -> Result<(), Goodbye> {
        if self.tokens == 0 {
            let rate = self.per_step * TICKS_PER_SECOND;
            let why = format!("more than {rate} {what} a second");
            return Err(Goodbye::new(Farewell::Flooding, why));
        }
        self.tokens -= 1;
        Ok(())
    }
}
