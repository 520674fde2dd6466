//! The open connections, which the tick polls and writes to without ever waiting.

use super::admission::{Admission, ConnectionLimits, Slot};
use super::handshakes::{Arrival, Handshakes, WAITING_HANDSHAKES};
use crate::metrics::Metrics;
use crate::{ConnId, Host};
use quinn::Endpoint;
use secondwind_protocol::quic::Wire;
use secondwind_protocol::{Farewell, Goodbye, Name, Packet};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::mpsc;

/// How long a stopping server lets its goodbyes travel.
const LINGER: Duration = Duration::from_millis(500);

/// Carries packets between QUIC and a host.
pub(crate) struct QuicConnections {
    endpoint: Endpoint,
    admission: Admission,
    arrivals: mpsc::Receiver<Arrival>,
    open: BTreeMap<ConnId, QuicConnection>,
    metrics: Arc<Metrics>,
}

struct QuicConnection {
    wire: Wire,
    _slot: Slot,
    player: Option<Name>,
    /// The traffic that the metrics have been told of.
    counted: [u64; 5],
}

impl QuicConnections {
    /// Begins to accept connections, on the current runtime.
    pub fn new(endpoint: Endpoint, limits: ConnectionLimits, metrics: Arc<Metrics>) -> Self {
        let (arrived, arrivals) = mpsc::channel(WAITING_HANDSHAKES);
        let admission = Admission::new(limits);
        let handshakes = Handshakes::new(arrived, metrics.clone());
        tokio::spawn(handshakes.accept_all(endpoint.clone(), admission.clone()));
        Self { endpoint, admission, arrivals, open: BTreeMap::new(), metrics }
    }

    /// Tells `host` of new connections, and of all that has arrived on any.
    pub fn receive(&mut self, host: &mut Host) {
        while let Ok(Arrival { wire, slot, from }) = self.arrivals.try_recv() {
            let connection = QuicConnection { wire, _slot: slot, player: None, counted: [0; 5] };
            self.open.insert(host.connect_from(from), connection);
        }
        self.open.retain(|&id, connection| {
            let mut ended = None;
            connection.wire.receive(|packet| {
                if let Packet::Close(goodbye) = &packet {
                    ended = Some(goodbye.clone());
                }
                host.receive(id, packet);
                if connection.player.is_none() {
                    connection.player = host.name_on(id);
                }
            });
            if let Some(goodbye) = &ended {
                connection.report_end(goodbye, &self.metrics);
            }
            ended.is_none()
        });
    }

    /// Sends a step's packets, and forgets the connections that they close.
    pub fn send(&mut self, packets: Vec<(ConnId, Packet)>) {
        for (id, packet) in packets {
            let Some(connection) = self.open.get_mut(&id) else { continue };
            if let Packet::Close(goodbye) = &packet {
                connection.report_end(goodbye, &self.metrics);
                connection.wire.send(packet);
                self.open.remove(&id);
            } else {
                connection.wire.send(packet);
            }
        }
    }

    /// Brings the traffic metrics up to date.
    pub fn count_traffic(&mut self) {
        for connection in self.open.values_mut() {
            connection.count_traffic(&self.metrics);
        }
        self.metrics.connections.set(self.admission.connections() as i64);
    }

    /// Turns away those who are still arriving, and waits briefly for the goodbyes to go out.
    pub async fn close(&self) {
        self.endpoint.close((Farewell::Stopping as u32).into(), b"the server is stopping");
        let _ = tokio::time::timeout(LINGER, self.endpoint.wait_idle()).await;
    }
}

impl QuicConnection {
    fn count_traffic(&mut self, metrics: &Metrics) {
        let stats = self.wire.connection().stats();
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

    fn report_end(&mut self, Goodbye { why, text }: &Goodbye, metrics: &Metrics) {
        self.count_traffic(metrics);
        metrics.disconnected(*why);
        let from = self.wire.connection().remote_address();
        let player = self.player.as_deref();
        if matches!(why, Farewell::Quit | Farewell::Stopping) {
            tracing::debug!(player, %from, reason = %why, text, "a connection ended");
        } else {
            tracing::info!(player, %from, reason = %why, text, "a connection was dropped");
        }
    }
}
