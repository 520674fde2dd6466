//! The open connections, which the tick polls and writes to without ever waiting.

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

pub(crate) struct Wires {
    endpoint: Endpoint,
    arrivals: mpsc::Receiver<Wire>,
    peers: BTreeMap<ConnId, Peer>,
    metrics: Arc<Metrics>,
}

struct Peer {
    wire: Wire,
    player: Option<Name>,
    /// The traffic that the metrics have been told of.
    counted: [u64; 5],
}

impl Wires {
    /// Begins to accept up to `most` connections at a time, on the current runtime.
    pub fn new(endpoint: Endpoint, most: usize, metrics: Arc<Metrics>) -> Self {
        let (arrived, arrivals) = mpsc::channel(super::WAITING_HANDSHAKES);
        tokio::spawn(super::admit(endpoint.clone(), most, arrived, metrics.clone()));
        Self { endpoint, arrivals, peers: BTreeMap::new(), metrics }
    }

    /// Tells `host` of new connections, and of all that has arrived on any.
    pub fn receive(&mut self, host: &mut Host) {
        while let Ok(wire) = self.arrivals.try_recv() {
            self.peers.insert(host.connect(), Peer { wire, player: None, counted: [0; 5] });
        }
        self.peers.retain(|&id, peer| {
            let mut ended = None;
            peer.wire.receive(|packet| {
                if let Packet::Close(goodbye) = &packet {
                    ended = Some(goodbye.clone());
                }
                host.receive(id, packet);
                if peer.player.is_none() {
                    peer.player = host.name_on(id);
                }
            });
            ended.inspect(|goodbye| peer.end(goodbye, &self.metrics)).is_none()
        });
    }

    pub fn send(&mut self, packets: Vec<(ConnId, Packet)>) {
        for (id, packet) in packets {
            let Some(peer) = self.peers.get_mut(&id) else { continue };
            if let Packet::Close(goodbye) = &packet {
                peer.end(goodbye, &self.metrics);
                peer.wire.send(packet);
                self.peers.remove(&id);
            } else {
                peer.wire.send(packet);
            }
        }
    }

    /// Brings the traffic metrics up to date.
    pub fn count(&mut self) {
        self.peers.values_mut().for_each(|peer| peer.count(&self.metrics));
        self.metrics.connections.set(self.endpoint.open_connections() as i64);
    }

    /// Turns away those who are still arriving, and waits briefly for the goodbyes to go out.
    pub async fn close(&self) {
        self.endpoint.close((Farewell::Stopping as u32).into(), b"the server is stopping");
        let _ = tokio::time::timeout(LINGER, self.endpoint.wait_idle()).await;
    }
}

impl Peer {
    fn count(&mut self, metrics: &Metrics) {
        let stats = self.wire.connection().stats();
        let totals = [
            (&metrics.sent_bytes, stats.udp_tx.bytes),
            (&metrics.received_bytes, stats.udp_rx.bytes),
            (&metrics.sent_packets, stats.udp_tx.datagrams),
            (&metrics.received_packets, stats.udp_rx.datagrams),
            (&metrics.lost_packets, stats.path.lost_packets),
        ];
        for ((counter, total), counted) in totals.into_iter().zip(&mut self.counted) {
            counter.inc_by(total.saturating_sub(std::mem::replace(counted, total)));
        }
    }

    fn end(&mut self, Goodbye { why, text }: &Goodbye, metrics: &Metrics) {
        self.count(metrics);
        metrics.disconnected(*why);
        let (from, player) = (self.wire.connection().remote_address(), self.player.as_deref());
        if matches!(why, Farewell::Quit | Farewell::Stopping) {
            tracing::debug!(player, %from, reason = %why, text, "a connection ended");
        } else {
            tracing::info!(player, %from, reason = %why, text, "a connection was dropped");
        }
    }
}
