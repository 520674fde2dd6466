//! The open WebSockets, which the step reads and writes without ever waiting.
//!
//! TCP loses nothing, so a client that falls behind would get every old snapshot in turn. Its
//! datagrams are dropped here instead, as a network would drop QUIC's.

use super::admission::{Admission, Refused, Slot};
use super::outcome;
use super::web_socket::{WebArrivals, WebSocket};
use crate::handle::ConnId;
use crate::metrics::Metrics;
use crate::server::ServerCore;
use secondwind_protocol::{Farewell, Goodbye, Name, Packet};
use slotmap::SecondaryMap;
use std::net::{IpAddr, Ipv4Addr};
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
/// How often the log says that the file descriptors have run out.
const WARN_EVERY: Duration = Duration::from_secs(60);

/// Carries packets between WebSockets and the server.
pub(crate) struct WebConnections {
    arrivals: mpsc::Receiver<WebSocket>,
    open: SecondaryMap<ConnId, WebConnection>,
    metrics: Arc<Metrics>,
    last_warning: Option<Instant>,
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
        (Self { arrivals, open: SecondaryMap::new(), metrics, last_warning: None }, sender)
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
        let admitted = match socket.can_stay {
            true => admission.admit(address_of(&socket).into(), Instant::now()),
            false => Err(self.refuse_for_descriptors()),
        };
        match admitted {
            Ok(slot) => {
                let id = server.connect(socket.from);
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
                outcome::report_refusal(address_of(&socket), why, &self.metrics);
                socket.send(Packet::Close(Goodbye::new(Farewell::Full, why.explanation())));
            }
        }
    }

    fn refuse_for_descriptors(&mut self) -> Refused {
        if self.last_warning.is_none_or(|at| at.elapsed() >= WARN_EVERY) {
            self.last_warning = Some(Instant::now());
            tracing::warn!(
                browsers = self.open.len(),
                "refusing browsers, for want of file descriptors; raise the limit on open files"
            );
        }
        Refused::Descriptors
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
        outcome::report_end(player.as_ref(), address_of(&socket), &goodbye, &self.metrics);
        socket.send(Packet::Close(goodbye));
        admission.release(slot);
    }
}

fn address_of(socket: &WebSocket) -> IpAddr {
    socket.from.unwrap_or(Ipv4Addr::LOCALHOST.into())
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
