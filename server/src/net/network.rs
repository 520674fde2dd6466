//! Every way in, under one set of limits. The server cannot tell them apart.

use super::admission::{Admission, ConnectionLimits};
use super::quic_connections::QuicConnections;
use super::web_connections::WebConnections;
use crate::handle::ConnId;
use crate::metrics::Metrics;
use crate::server::ServerCore;
use secondwind_protocol::Packet;
use secondwind_protocol::quic::{Alarm, Endpoint, Wake};
use std::sync::Arc;
use std::time::Instant;

/// Carries packets between clients and the server.
pub(crate) struct Network {
    quic: QuicConnections,
    web: WebConnections,
    admission: Admission,
    metrics: Arc<Metrics>,
}

impl Network {
    pub fn new(
        endpoint: Endpoint,
        web: WebConnections,
        limits: ConnectionLimits,
        metrics: Arc<Metrics>,
    ) -> Self {
        let quic = QuicConnections::new(endpoint, metrics.clone());
        Self { quic, web, admission: Admission::new(limits, Instant::now()), metrics }
    }

    /// What waits for [`Self::next_wake`].
    pub fn alarm(&self) -> Alarm {
        self.quic.alarm()
    }

    /// When to call [`Self::work_between_steps`], unless a step comes first.
    pub fn next_wake(&self) -> Wake {
        self.quic.next_wake()
    }

    /// Reads, shakes hands, and sends what cannot wait. What is for the server waits for its step.
    pub fn work_between_steps(&mut self) {
        self.quic.work_between_steps(&mut self.admission);
    }

    /// Says whether the server is short of time, which makes QUIC's newcomers wait a little.
    pub fn set_busy(&mut self, is_busy: bool) {
        self.quic.set_busy(is_busy);
    }

    /// Tells `server` of new connections, and of all that has arrived on any up to this moment.
    pub fn receive(&mut self, server: &mut ServerCore) {
        self.quic.receive(server, &mut self.admission);
        self.web.receive(server, &mut self.admission);
    }

    /// Sends a step's packets, and forgets the connections that they close.
    pub fn send(&mut self, mut packets: Vec<(ConnId, Packet)>) {
        if !self.web.is_empty() {
            let for_web: Vec<_> = packets.extract_if(.., |(id, _)| self.web.has(*id)).collect();
            for (id, packet) in for_web {
                self.web.send(id, packet, &mut self.admission);
            }
        }
        self.quic.send(packets, &mut self.admission);
    }

    /// Brings the traffic metrics up to date.
    pub fn count_traffic(&mut self) {
        self.quic.count_traffic();
        self.metrics.connections.set(self.admission.connections() as i64);
    }

    /// Turns away those who are still arriving, and waits briefly for the goodbyes to go out.
    pub async fn close(&mut self, alarm: &mut Alarm) {
        self.quic.close(alarm, &mut self.admission).await;
    }
}
