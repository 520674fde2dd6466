//! QUIC's timers, which in a crowd wait for the next step.
//!
//! A packet that is read just after a step starts a 25 ms timer for its acknowledgement. That would
//! fire as the thread wakes, and spend a packet a moment before the snapshot that could carry it.
//! Sending a snapshot makes its connection look at the clock anyway, so the timer can fire late.

use quinn::{AsyncTimer, AsyncUdpSocket, Runtime, TokioRuntime};
use secondwind_protocol::TICK;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll};
use std::time::Instant;

/// quinn's runtime on tokio, with timers that can be made to fire a tick late.
#[derive(Clone, Debug, Default)]
pub(super) struct Timers {
    late: Arc<AtomicBool>,
}

#[derive(Debug)]
struct Timer {
    timers: Timers,
    exact: Pin<Box<dyn AsyncTimer>>,
}

impl Timers {
    pub fn set_late(&self, late: bool) {
        self.late.store(late, Relaxed);
    }

    fn deadline(&self, due: Instant) -> Instant {
        if self.late.load(Relaxed) { due + TICK } else { due }
    }
}

impl Runtime for Timers {
    fn new_timer(&self, due: Instant) -> Pin<Box<dyn AsyncTimer>> {
        Box::pin(Timer { timers: self.clone(), exact: TokioRuntime.new_timer(self.deadline(due)) })
    }

    fn spawn(&self, future: Pin<Box<dyn Future<Output = ()> + Send>>) {
        TokioRuntime.spawn(future);
    }

    fn wrap_udp_socket(
        &self,
        socket: std::net::UdpSocket,
    ) -> std::io::Result<Arc<dyn AsyncUdpSocket>> {
        TokioRuntime.wrap_udp_socket(socket)
    }
}

impl AsyncTimer for Timer {
    fn reset(mut self: Pin<&mut Self>, due: Instant) {
        let deadline = self.timers.deadline(due);
        self.exact.as_mut().reset(deadline);
    }

    fn poll(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<()> {
        self.exact.as_mut().poll(context)
    }
}
