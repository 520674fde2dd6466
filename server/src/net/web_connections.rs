//! The open WebSockets, which the step reads and writes without ever waiting.
//!
//! TCP loses nothing, so a client that falls behind would get every old snapshot in turn. Its
//! datagrams are dropped here instead, as a network would drop QUIC's.

use super::admission::{Admission, Slot};
use super::outcome;
use super::web_socket::{WebArrivals, WebSocket};
use crate::handle::ConnId;
use crate::metrics::Metrics;
use crate::server::ServerCore;
use secondwind_protocol::{Farewell, Goodbye, Name, Packet};
use slotmap::SecondaryMap;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::mpsc;

/// The most new WebSockets that wait for a step.
const ARRIVALS_PER_STEP: usize = 256;
/// The most bytes that wait for a client that is not reading, beyond the system's own buffer.
const BACKLOG_BYTES: usize = 1 << 20;
/// A browser goes on reading for a page that has stalled, so only the page's silence shows it.
/// Datagrams stop once it has sent none for this many steps.
const STALLED_AFTER_STEPS: u32 = 10;
/// They also stop while a ping has gone unanswered for this long, since it is stuck in a queue.
const CONGESTED_AFTER: Duration = Duration::from_secs(1);

/// Carries packets between WebSockets and the server.
pub(crate) struct WebConnections {
    arrivals: mpsc::Receiver<WebSocket>,
    open: SecondaryMap<ConnId, WebConnection>,
    metrics: Arc<Metrics>,
}

struct WebConnection {
    socket: WebSocket,
    slot: Slot,
    player: Option<Name>,
    /// The steps of its own match since its last datagram. Another match may step far more often.
    quiet_steps: u32,
    has_had_step: bool,
}

impl WebConnections {
    /// It has no connection until one is sent to the returned channel.
    pub fn new(metrics: Arc<Metrics>) -> (Self, WebArrivals) {
        let (sender, arrivals) = mpsc::channel(ARRIVALS_PER_STEP);
        (Self { arrivals, open: SecondaryMap::new(), metrics }, sender)
    }

    /// Tells `server` of new connections, and of all that has arrived on any.
    pub(super) fn receive(&mut self, server: &mut ServerCore, admission: &mut Admission) {
        for _ in 0..self.arrivals.len() {
            if let Ok(socket) = self.arrivals.try_recv() {
                self.admit(socket, server, admission);
            }
        }
        let mut ended = Vec::new();
        for (id, connection) in &mut self.open {
            if let Some(goodbye) = connection.receive(id, server) {
                server.receive(id, Packet::Close(goodbye.clone()));
                ended.push((id, goodbye));
            }
        }
        for (id, goodbye) in ended {
            self.end(id, goodbye, admission);
        }
    }

    fn admit(&mut self, socket: WebSocket, server: &mut ServerCore, admission: &mut Admission) {
        match admission.admit(socket.from.into(), Instant::now()) {
            Ok(slot) => {
                let id = server.connect(Some(socket.from));
                self.open.insert(
                    id,
                    WebConnection {
                        socket,
                        slot,
                        player: None,
                        quiet_steps: 0,
                        has_had_step: false,
                    },
                );
            }
            Err(why) => {
                outcome::report_refusal(socket.from, why, &self.metrics);
                socket.send(Packet::Close(Goodbye::new(Farewell::Full, why.explanation())));
            }
        }
    }

    pub(super) fn has(&self, id: ConnId) -> bool {
        self.open.contains_key(id)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub(super) fn send(&mut self, id: ConnId, packet: Packet, admission: &mut Admission) {
        let Some(connection) = self.open.get_mut(id) else { return };
        connection.has_had_step = true;
        match packet {
            Packet::Close(goodbye) => self.end(id, goodbye, admission),
            Packet::Datagram(_) if connection.is_behind() => {
                self.metrics.lost_packets.inc();
            }
            packet => connection.socket.send(packet),
        }
    }

    fn end(&mut self, id: ConnId, goodbye: Goodbye, admission: &mut Admission) {
        let Some(WebConnection { socket, slot, player, .. }) = self.open.remove(id) else {
            return;
        };
        outcome::report_end(player.as_ref(), socket.from, &goodbye, &self.metrics);
        socket.send(Packet::Close(goodbye));
        admission.release(slot);
    }
}

impl WebConnection {
    /// Returns why the connection has ended, if it has.
    fn receive(&mut self, id: ConnId, server: &mut ServerCore) -> Option<Goodbye> {
        let health = self.socket.health();
        if health.backlog_bytes > BACKLOG_BYTES {
            return Some(Goodbye::new(Farewell::NotReading, "too much was left unread"));
        }
        server.set_round_trip(id, health.round_trip.unwrap_or_default());
        self.quiet_steps =
            self.quiet_steps.saturating_add(std::mem::take(&mut self.has_had_step).into());
        let mut ended = None;
        self.socket.receive(|packet| match packet {
            _ if ended.is_some() => {}
            Packet::Close(goodbye) => ended = Some(goodbye),
            packet => {
                if matches!(packet, Packet::Datagram(_)) {
                    self.quiet_steps = 0;
                }
                server.receive(id, packet);
            }
        });
        if self.player.is_none() {
            self.player = server.name_on(id);
        }
        ended
    }

    fn is_behind(&self) -> bool {
        let pinged_at = self.socket.health().pinged_at;
        self.quiet_steps > STALLED_AFTER_STEPS
            || pinged_at.is_some_and(|at| at.elapsed() > CONGESTED_AFTER)
    }
}
