//! An open WebSocket, made to behave like a QUIC connection.
//!
//! TCP loses nothing, so a client that falls behind would get every old snapshot in turn. Its
//! datagrams are dropped here instead, as a network would drop QUIC's.

use super::web_socket::WebSocket;
use crate::metrics::Metrics;
use secondwind_protocol::{Farewell, Goodbye, Packet};
use std::time::{Duration, Instant};

/// The most bytes that wait for a client that is not reading, beyond the system's own buffer.
const BACKLOG_BYTES: usize = 1 << 20;
/// A browser goes on reading for a page that has stalled, so only the page's silence shows it.
/// Datagrams stop once it has sent none for this many steps.
const STALLED_AFTER_STEPS: u32 = 10;
/// Datagrams also stop once a ping has gone unanswered for this long, stuck in some queue.
const CONGESTED_AFTER: Duration = Duration::from_secs(1);

pub(super) struct WebConnection {
    pub socket: WebSocket,
    /// The steps of its own match since its last datagram. Another match may step far more often.
    quiet_steps: u32,
    has_had_step: bool,
    /// How many datagrams it has been given, and how many of those it has dropped.
    pub datagram_counts: (u64, u64),
}

impl WebConnection {
    pub fn new(socket: WebSocket) -> Self {
        Self { socket, quiet_steps: 0, has_had_step: false, datagram_counts: (0, 0) }
    }

    /// Hands over what has arrived, or a close if the client has stopped reading.
    pub fn receive(&mut self, mut deliver: impl FnMut(Packet, Instant)) {
        if self.socket.health().backlog_bytes > BACKLOG_BYTES {
            let goodbye = Goodbye::new(Farewell::NotReading, "too much was left unread");
            return deliver(Packet::Close(goodbye), Instant::now());
        }
        let steps = std::mem::take(&mut self.has_had_step).into();
        self.quiet_steps = self.quiet_steps.saturating_add(steps);
        self.socket.receive(|packet, arrived| {
            if matches!(packet, Packet::Datagram(_)) {
                self.quiet_steps = 0;
            }
            deliver(packet, arrived);
        });
    }

    pub fn send(&mut self, packet: Packet, metrics: &Metrics) {
        self.has_had_step = true;
        let is_congested =
            self.socket.health().pinged_at.is_some_and(|at| at.elapsed() > CONGESTED_AFTER);
        let is_behind = is_congested || self.quiet_steps > STALLED_AFTER_STEPS;
        self.datagram_counts.0 += u64::from(matches!(packet, Packet::Datagram(_)));
        match packet {
            Packet::Datagram(_) if is_behind => {
                self.datagram_counts.1 += 1;
                metrics.lost_packets.inc();
            }
            packet => self.socket.send(packet),
        }
    }
}
