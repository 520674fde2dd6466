//! A congestion window that an outage cannot hold shut.
//!
//! While nothing is acknowledged, packets fill the window. QUIC then sends only probes, each after
//! twice the last wait, and quinn holds back even its acknowledgements. After a 6 s outage the next
//! probe can be 6 s away, so a connection times out over a network that works again.

use quinn_proto::congestion::{Controller, ControllerFactory, Cubic, CubicConfig};
use quinn_proto::{Connection, RttEstimator};
use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// How fast the window opens while nothing is acknowledged: ten full packets a second, which is
/// half of what a game may usually send. The idle timeout ends it.
const TRICKLE_BYTES_PER_SECOND: f64 = 12_000.0;
/// A shorter wait for an acknowledgement is left to the usual congestion control.
const USUAL_WAIT: Duration = Duration::from_millis(250);

/// Pauses a connection's trickle, so that a server can use it only to answer.
///
/// If the server spoke first after an outage, it could acknowledge a packet from before it. The
/// client would take the whole outage for a round trip, and one with no trickle of its own would
/// then wait too long to probe.
#[derive(Debug, Default)]
pub(super) struct Pause {
    is_paused: bool,
}

impl Pause {
    /// A client that moves to another address gets a new controller, so the controller is looked
    /// up each time. That is skipped in the usual case, of a client that goes on being heard.
    pub fn set(&mut self, connection: &Connection, paused: bool) {
        let was_paused = std::mem::replace(&mut self.is_paused, paused);
        if (paused || was_paused)
            && let Ok(trickle) =
                connection.congestion_state().clone_box().into_any().downcast::<Trickle>()
        {
            trickle.paused.store(paused, Relaxed);
        }
    }
}

/// Makes each connection's [`Trickle`].
pub(super) struct TrickleFactory;

impl ControllerFactory for TrickleFactory {
    fn build(self: Arc<Self>, now: Instant, mtu: u16) -> Box<dyn Controller> {
        let usual = Cubic::new(Arc::new(CubicConfig::default()), now, mtu);
        Box::new(Trickle { usual, last_ack: now, in_flight: 0, paused: Arc::default() })
    }
}

/// quinn's usual controller, but for a trickle of packets when acknowledgements stop.
#[derive(Clone)]
struct Trickle {
    usual: Cubic,
    last_ack: Instant,
    /// The bytes in flight at that time. After a loss they can be more than the window.
    in_flight: u64,
    paused: Arc<AtomicBool>,
}

impl Controller for Trickle {
    fn window(&self) -> u64 {
        let overdue = self.last_ack.elapsed().saturating_sub(USUAL_WAIT);
        if overdue.is_zero() || self.paused.load(Relaxed) {
            return self.usual.window();
        }
        let trickle = overdue.as_secs_f64() * TRICKLE_BYTES_PER_SECOND;
        self.usual.window().max(self.in_flight).saturating_add(trickle as u64)
    }

    fn on_end_acks(&mut self, now: Instant, in_flight: u64, limited: bool, largest: Option<u64>) {
        self.last_ack = now;
        self.in_flight = in_flight;
        self.usual.on_end_acks(now, in_flight, limited, largest);
    }

    fn on_sent(&mut self, now: Instant, bytes: u64, last_packet: u64) {
        self.usual.on_sent(now, bytes, last_packet);
    }

    fn on_ack(
        &mut self,
        now: Instant,
        sent: Instant,
        bytes: u64,
        limited: bool,
        rtt: &RttEstimator,
    ) {
        self.usual.on_ack(now, sent, bytes, limited, rtt);
    }

    fn on_congestion_event(&mut self, now: Instant, sent: Instant, persistent: bool, lost: u64) {
        self.usual.on_congestion_event(now, sent, persistent, lost);
    }

    fn on_mtu_update(&mut self, mtu: u16) {
        self.usual.on_mtu_update(mtu);
    }

    fn initial_window(&self) -> u64 {
        self.usual.initial_window()
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(self.clone())
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}
