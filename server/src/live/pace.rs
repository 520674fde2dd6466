//! How a crowded server spends the time between steps: asleep.
//!
//! Left to itself, QUIC wakes the thread for every packet, and acknowledges each in a packet of
//! its own 25 ms later. But the game reads inputs only once a step. So with many players the
//! thread sleeps from one step to the next, and then reads all that has come in a few batched
//! calls. Each acknowledgement rides on the snapshot that follows, and a player costs one packet
//! each way. The price is that QUIC's round trips take up to a step longer.

use super::timers::Timers;
use secondwind_protocol::TICK;
use std::sync::Arc;
use std::time::Duration;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::Notify;
use tokio::time::{Instant, timeout};

/// With fewer players than this the saving is small, and quick round trips are worth more.
pub(super) const CROWD: usize = 128;
/// A flood must not hold the step up for longer than this.
const LONGEST_READ: Duration = Duration::from_millis(25);
/// A server is overloaded once it sleeps for less than this share of the time.
const OVERLOADED_BELOW: f64 = 0.03;
/// It stays overloaded until it sleeps for this share, so that it does not flip to and fro.
const RECOVERED_AT: f64 = 0.2;
/// How many steps that share is averaged over.
const AVERAGED_STEPS: f64 = 40.0;

/// Puts the game's thread to sleep, and judges from how much it sleeps whether it is overloaded.
pub(super) struct Pace {
    /// Notified whenever the runtime has nothing left to do.
    idle: Arc<Notify>,
    timers: Timers,
    slept: Duration,
    /// The share of recent time that was spent asleep.
    rest: f64,
    overloaded: bool,
}

impl Pace {
    /// The runtime for the game and QUIC, and its pace.
    pub fn runtime() -> std::io::Result<(Runtime, Self)> {
        let idle = Arc::new(Notify::new());
        let on_park = idle.clone();
        let runtime = Builder::new_current_thread()
            .enable_all()
            .on_thread_park(move || on_park.notify_waiters())
            .build()?;
        let timers = Timers::default();
        Ok((runtime, Self { idle, timers, slept: Duration::ZERO, rest: 1.0, overloaded: false }))
    }

    /// What QUIC is to run on.
    pub fn timers(&self) -> Arc<dyn quinn::Runtime> {
        Arc::new(self.timers.clone())
    }

    /// Waits until every other task has done all that it can.
    pub async fn until_idle(&self) {
        self.idle.notified().await;
    }

    /// Stops the whole thread until `due`.
    pub fn sleep_until(&mut self, due: Instant) {
        let span = due.saturating_duration_since(Instant::now());
        std::thread::sleep(span);
        self.slept += span;
    }

    /// Lets QUIC take in what has arrived.
    pub async fn catch_up(&self) {
        // Yielding makes the runtime look at its socket.
        tokio::task::yield_now().await;
        let _ = timeout(LONGEST_READ, self.until_idle()).await;
    }

    /// Notes that steps have been skipped, which is overload without waiting for the average.
    pub fn fell_behind(&mut self) {
        self.rest = 0.0;
    }

    /// Counts a step, and says whether the server is overloaded.
    pub fn is_overloaded_after_step(&mut self, crowded: bool) -> bool {
        self.timers.set_late(crowded);
        let slept = std::mem::take(&mut self.slept);
        let rest = if crowded { slept.div_duration_f64(TICK) } else { 1.0 };
        self.rest += (rest - self.rest) / AVERAGED_STEPS;
        let threshold = if self.overloaded { RECOVERED_AT } else { OVERLOADED_BELOW };
        self.overloaded = self.rest < threshold;
        self.overloaded
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overload_takes_seconds_without_rest_and_passes_with_the_load() {
        let (_runtime, mut pace) = Pace::runtime().unwrap();
        let steps = (1..).find(|_| pace.is_overloaded_after_step(true));
        assert!(steps > Some(40), "{steps:?}");
        assert!(pace.is_overloaded_after_step(false));
        assert!((0..40).any(|_| !pace.is_overloaded_after_step(false)));
    }

    #[test]
    fn skipping_steps_is_overload_at_once() {
        let (_runtime, mut pace) = Pace::runtime().unwrap();
        pace.fell_behind();
        assert!(pace.is_overloaded_after_step(true));
    }
}
