//! The open QUIC connections, which the step reads and writes without ever waiting.

use super::admission::{Admission, Slot};
use super::handshakes::{Arrival, Handshakes};
use super::outcome;
use crate::handle::ConnId;
use crate::metrics::Metrics;
use crate::server::ServerCore;
use secondwind_protocol::quic::{Alarm, Connection, ConnectionKey, Endpoint, Wake};
use secondwind_protocol::{Farewell, Goodbye, Name, Packet};
use slotmap::SecondaryMap;
use std::sync::Arc;
use std::time::Duration;

/// How long a stopping server lets its goodbyes travel.
const LINGER: Duration = Duration::from_millis(500);
/// A flood must not hold a step up for longer than this.
const LONGEST_READ_IN_A_STEP: Duration = Duration::from_millis(25);
/// Between steps, reading stops this often to see whether a step or a command is due.
const LONGEST_READ: Duration = Duration::from_millis(1);

/// Carries packets between QUIC and the server.
pub(super) struct QuicConnections {
    endpoint: Endpoint,
    handshakes: Handshakes,
    open: SecondaryMap<ConnId, QuicConnection>,
    metrics: Arc<Metrics>,
}

struct QuicConnection {
    key: ConnectionKey,
    slot: Slot,
    player: Option<Name>,
    /// The traffic that the metrics have been told of.
    counted: [u64; 5],
}

impl QuicConnections {
    pub fn new(endpoint: Endpoint, metrics: Arc<Metrics>) -> Self {
        Self {
            endpoint,
            handshakes: Handshakes::new(metrics.clone()),
            open: SecondaryMap::new(),
            metrics,
        }
    }

    pub fn alarm(&self) -> Alarm {
        Alarm::new(&self.endpoint)
    }

    pub fn next_wake(&self) -> Wake {
        self.endpoint.next_wake()
    }

    pub fn work_between_steps(&mut self, admission: &mut Admission) {
        self.read(LONGEST_READ, admission);
        self.flush(admission);
    }

    pub fn set_busy(&mut self, is_busy: bool) {
        self.handshakes.set_busy(is_busy);
    }

    fn read(&mut self, limit: Duration, admission: &mut Admission) {
        for client in self.endpoint.read(limit) {
            self.handshakes.enqueue(client, &mut self.endpoint, admission);
        }
    }

    /// Handshakes begin only once the players' packets have left.
    fn flush(&mut self, admission: &mut Admission) {
        self.endpoint.flush();
        self.handshakes.give_turns(&mut self.endpoint, admission);
    }

    /// Tells `server` of new connections, and of all that has arrived on any up to this moment.
    pub fn receive(&mut self, server: &mut ServerCore, admission: &mut Admission) {
        self.read(LONGEST_READ_IN_A_STEP, admission);
        let arrivals = self.handshakes.take_arrivals(&mut self.endpoint, admission);
        for Arrival { key, slot, from } in arrivals {
            let connection = QuicConnection { key, slot, player: None, counted: [0; 5] };
            self.open.insert(server.connect(Some(from.ip())), connection);
        }
        let mut ended = Vec::new();
        for (id, connection) in self.open.iter_mut() {
            server.set_round_trip(id, self.endpoint.connection(&connection.key).round_trip());
            self.endpoint.receive(&connection.key, |packet| {
                if let Packet::Close(goodbye) = &packet {
                    ended.push((id, goodbye.clone()));
                }
                server.receive(id, packet);
                if connection.player.is_none() {
                    connection.player = server.name_on(id);
                }
            });
        }
        for (id, goodbye) in ended {
            self.end(id, goodbye, admission);
        }
    }

    /// Sends a step's packets, and forgets the connections that they close. All are queued before
    /// any leaves, so those for one player share a UDP packet if they fit.
    pub fn send(&mut self, packets: Vec<(ConnId, Packet)>, admission: &mut Admission) {
        for (id, packet) in packets {
            if let Packet::Close(goodbye) = packet {
                self.end(id, goodbye, admission);
            } else if let Some(connection) = self.open.get(id) {
                self.endpoint.send(&connection.key, packet);
            }
        }
        self.flush(admission);
    }

    /// Reports a connection's end, tells the client unless it knows, and frees its place.
    fn end(&mut self, id: ConnId, goodbye: Goodbye, admission: &mut Admission) {
        let Some(mut connection) = self.open.remove(id) else { return };
        let quic = self.endpoint.connection(&connection.key);
        connection.count_traffic(quic, &self.metrics);
        let player = connection.player.as_ref();
        outcome::report_end(player, quic.remote_address(), &goodbye, &self.metrics);
        self.endpoint.send(&connection.key, Packet::Close(goodbye));
        self.endpoint.release(connection.key);
        admission.release(connection.slot);
    }

    /// Brings the traffic metrics up to date.
    pub fn count_traffic(&mut self) {
        for (_, connection) in self.open.iter_mut() {
            connection.count_traffic(self.endpoint.connection(&connection.key), &self.metrics);
        }
    }

    /// Turns away those who are still arriving, and waits briefly for the goodbyes to go out.
    pub async fn close(&mut self, alarm: &mut Alarm, admission: &mut Admission) {
        let goodbye = Goodbye::new(Farewell::Stopping, "the server is stopping");
        self.handshakes.close(&goodbye, &mut self.endpoint, admission);
        let linger = async {
            while !self.endpoint.is_idle() {
                alarm.wait(self.endpoint.next_wake()).await;
                for client in self.endpoint.read(LONGEST_READ) {
                    self.endpoint.refuse(client);
                }
                self.endpoint.flush();
            }
        };
        let _ = tokio::time::timeout(LINGER, linger).await;
    }
}

impl QuicConnection {
    fn count_traffic(&mut self, quic: &Connection, metrics: &Metrics) {
        let stats = quic.stats();
        let totals = [
            (&metrics.sent_bytes, stats.udp_tx.bytes),
            (&metrics.received_bytes, stats.udp_rx.bytes),
            (&metrics.sent_packets, stats.udp_tx.datagrams),
            (&metrics.received_packets, stats.udp_rx.datagrams),
            (&metrics.lost_packets, stats.path.lost_packets),
        ];
        for ((counter, total), counted) in totals.into_iter().zip(&mut self.counted) {
            counter.inc_by(total.saturating_sub(*counted));
            *counted = total;
        }
    }
}
