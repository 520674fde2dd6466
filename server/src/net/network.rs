//! Every way in, under one set of limits. A step reads and writes the connections without ever
//! waiting, and the server cannot tell QUIC from a WebSocket.

use super::admission::{Admission, ConnectionLimits, Refused, Slot};
use super::handshakes::{Arrival, Handshakes};
use super::links::Links;
use super::web_connection::WebConnection;
use super::web_socket::WebSocket;
use crate::handle::ConnId;
use crate::link::LinkChange;
use crate::metrics::{Metrics, Traffic};
use crate::server::ServerCore;
use secondwind_protocol::quic::{Alarm, ConnectionKey, Endpoint};
use secondwind_protocol::{Farewell, Goodbye, Name, Packet};
use slotmap::SecondaryMap;
use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::mpsc;

/// How long a stopping server lets its goodbyes travel.
const LINGER: Duration = Duration::from_millis(500);
/// A flood must not hold a step up for longer than this.
const LONGEST_READ_IN_A_STEP: Duration = Duration::from_millis(25);
/// Between steps, reading stops this often to see whether a step or a command is due.
const LONGEST_READ: Duration = Duration::from_millis(1);
/// How often the log says that the file descriptors have run out.
const WARN_EVERY: Duration = Duration::from_secs(60);

/// Whoever a network hands its connections and their packets to. The methods are [`ServerCore`]'s.
pub(crate) trait Recipient {
    fn connect(&mut self, from: Option<IpAddr>) -> ConnId;
    fn set_round_trip(&mut self, conn: ConnId, round_trip: Duration);
    fn receive_timed(&mut self, conn: ConnId, packet: Packet, early: Duration);
    fn name_on(&self, conn: ConnId) -> Option<Name>;
}

impl Recipient for ServerCore {
    fn connect(&mut self, from: Option<IpAddr>) -> ConnId {
        self.connect(from)
    }

    fn set_round_trip(&mut self, conn: ConnId, round_trip: Duration) {
        self.set_round_trip(conn, round_trip);
    }

    fn receive_timed(&mut self, conn: ConnId, packet: Packet, early: Duration) {
        self.receive_timed(conn, packet, early);
    }

    fn name_on(&self, conn: ConnId) -> Option<Name> {
        self.name_on(conn)
    }
}

/// Carries packets between clients and the server.
pub(crate) struct Network {
    pub endpoint: Endpoint,
    pub handshakes: Handshakes,
    pub links: Links,
    web_arrivals: mpsc::Receiver<WebSocket>,
    open: SecondaryMap<ConnId, Connection>,
    admission: Admission,
    last_warning: Option<Instant>,
    metrics: Arc<Metrics>,
}

struct Connection {
    transport: Transport,
    _slot: Slot,
    /// Who has logged in, for the log.
    player: Option<Name>,
}

enum Transport {
    /// With the traffic that the metrics have been told of.
    Quic(ConnectionKey, Traffic),
    Web(Box<WebConnection>),
}

impl Network {
    pub fn new(
        endpoint: Endpoint,
        web_arrivals: mpsc::Receiver<WebSocket>,
        limits: ConnectionLimits,
        links: Links,
        metrics: Arc<Metrics>,
    ) -> Self {
        let (handshakes, open) = (Handshakes::new(metrics.clone()), SecondaryMap::new());
        let admission = Admission::new(limits, Instant::now());
        Self {
            endpoint,
            handshakes,
            links,
            web_arrivals,
            open,
            admission,
            last_warning: None,
            metrics,
        }
    }

    /// Reads, shakes hands, and sends what cannot wait. What is for the server waits for its step.
    pub fn work_between_steps(&mut self) {
        self.read(LONGEST_READ);
        self.send(Vec::new());
    }

    fn read(&mut self, limit: Duration) {
        for client in self.endpoint.read(limit) {
            self.handshakes.enqueue(client, &mut self.endpoint, &mut self.admission);
        }
    }

    /// Tells `server` of new connections, and of all that has arrived on any up to this moment.
    pub fn receive(&mut self, server: &mut impl Recipient) {
        let began = Instant::now();
        self.read(LONGEST_READ_IN_A_STEP);
        for Arrival { key, slot, from } in self.handshakes.take_arrivals(&mut self.endpoint) {
            let id = server.connect(Some(from.ip()));
            self.add(id, Transport::Quic(key, Traffic::default()), slot);
        }
        for _ in 0..self.web_arrivals.len() {
            if let Ok(socket) = self.web_arrivals.try_recv() {
                self.admit_browser(socket, server);
            }
        }
        let mut ended = Vec::new();
        for (id, Connection { transport, player, .. }) in &mut self.open {
            let round_trip = match transport {
                Transport::Quic(key, _) => self.endpoint.connection(key).round_trip(),
                Transport::Web(web) => web.socket.health().round_trip.unwrap_or_default(),
            };
            server.set_round_trip(id, round_trip + self.links.round_trip(id));
            let deliver = |packet, arrived| {
                let Some(packet) = self.links.send_up(id, packet, arrived) else { return };
                if let Packet::Close(goodbye) = &packet {
                    ended.push((id, goodbye.clone()));
                }
                server.receive_timed(id, packet, began.saturating_duration_since(arrived));
                note_login(player, id, server);
            };
            match transport {
                Transport::Quic(key, _) => self.endpoint.receive(key, deliver),
                Transport::Web(web) => web.receive(deliver),
            }
        }
        ended.into_iter().for_each(|(id, goodbye)| self.end(id, goodbye));
        self.links.receive_up(began, |id, packet, early| {
            server.receive_timed(id, packet, early);
            if let Some(connection) = self.open.get_mut(id) {
                note_login(&mut connection.player, id, server);
            }
        });
    }

    /// Changes the link before a connection, unless that has ended.
    pub fn change_link(&mut self, id: ConnId, change: LinkChange) {
        if let Some(connection) = self.open.get(id) {
            self.links.change(id, matches!(connection.transport, Transport::Web(_)), change);
        }
    }

    fn add(&mut self, id: ConnId, transport: Transport, slot: Slot) {
        self.open.insert(id, Connection { transport, _slot: slot, player: None });
        self.links.usual().into_iter().for_each(|change| self.change_link(id, change));
    }

    fn admit_browser(&mut self, socket: WebSocket, server: &mut impl Recipient) {
        let address = socket.from.unwrap_or(Ipv4Addr::LOCALHOST.into());
        if !socket.can_stay && self.last_warning.is_none_or(|at| at.elapsed() >= WARN_EVERY) {
            self.last_warning = Some(Instant::now());
            tracing::warn!(
                "refusing browsers, for want of file descriptors; raise the limit on open files"
            );
        }
        let admitted = match socket.can_stay {
            true => self.admission.admit(address.into(), Instant::now()),
            false => Err(Refused::Descriptors),
        };
        match admitted {
            Ok(slot) => {
                let id = server.connect(socket.from);
                self.add(id, Transport::Web(Box::new(WebConnection::new(socket))), slot);
            }
            Err(why) => {
                why.report(address, &self.metrics);
                socket.send(Packet::Close(Goodbye::new(Farewell::Full, why.explanation())));
            }
        }
    }

    /// Sends a step's packets, and forgets the connections that they close. One player's packets
    /// come in a row, and share a UDP packet if they fit.
    pub fn send(&mut self, packets: Vec<(ConnId, Packet)>) {
        let unlinked = |(id, packet)| Some((id, self.links.send_down(id, packet)?));
        let packets: Vec<_> = packets.into_iter().filter_map(unlinked).collect();
        let mut packets = self.links.receive_down().into_iter().chain(packets).peekable();
        while let Some((id, packet)) = packets.next() {
            match (self.open.get_mut(id).map(|it| &mut it.transport), packet) {
                (_, Packet::Close(goodbye)) => self.end(id, goodbye),
                (Some(Transport::Quic(key, _)), packet) => {
                    self.endpoint.send(key, packet);
                    if packets.peek().is_none_or(|(next, _)| *next != id) {
                        self.endpoint.seal(key);
                    }
                }
                (Some(Transport::Web(web)), packet) => web.send(packet, &self.metrics),
                (None, _) => {}
            }
        }
        // Handshakes begin only once the players' packets have left.
        self.endpoint.flush();
        self.handshakes.give_turns(&mut self.endpoint);
    }

    /// Reports a connection's end, tells the client unless it knows, and frees its place.
    fn end(&mut self, id: ConnId, goodbye: Goodbye) {
        let Some(Connection { transport, player, .. }) = self.open.remove(id) else { return };
        self.links.remove(id);
        let from = match transport {
            Transport::Quic(key, mut counted) => {
                let quic = self.endpoint.connection(&key);
                let from = quic.remote_address().to_string();
                self.metrics.count_traffic(&quic.stats(), &mut counted);
                self.endpoint.send(&key, Packet::Close(goodbye.clone()));
                self.endpoint.release(key);
                from
            }
            Transport::Web(web) => {
                web.socket.send(Packet::Close(goodbye.clone()));
                web.socket.from.unwrap_or(Ipv4Addr::LOCALHOST.into()).to_string()
            }
        };
        let (Goodbye { why, text }, player) = (goodbye, player.as_deref());
        self.metrics.disconnected(why);
        if matches!(why, Farewell::Quit | Farewell::Stopping) {
            tracing::debug!(player, %from, reason = %why, text, "a connection ended");
        } else {
            tracing::info!(player, %from, reason = %why, text, "a connection was dropped");
        }
    }

    /// Brings the traffic metrics up to date, and tells `server` what each connection has lost.
    pub fn count_traffic(&mut self, server: &mut ServerCore) {
        for (id, connection) in &mut self.open {
            let (sent, lost) = match &mut connection.transport {
                Transport::Quic(key, counted) => {
                    self.metrics.count_traffic(&self.endpoint.connection(key).stats(), counted)
                }
                Transport::Web(web) => std::mem::take(&mut web.datagram_counts),
            };
            // A link loses only datagrams, so QUIC's other packets would water its share down.
            let (sent, lost_in_link) = self.links.take_datagram_counts(id).unwrap_or((sent, 0));
            server.count_packets(id, sent, lost + lost_in_link);
        }
        self.metrics.connections.set(self.admission.connections() as i64);
    }

    /// Turns away those who are still arriving, and waits briefly for the goodbyes to go out.
    pub async fn close(&mut self, alarm: &mut Alarm) {
        let goodbye = Goodbye::server_stop();
        self.handshakes.close(&goodbye, &mut self.endpoint);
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

/// Keeps the name of whoever has logged in on a connection, for the log.
fn note_login(player: &mut Option<Name>, id: ConnId, server: &impl Recipient) {
    if player.is_none() {
        *player = server.name_on(id);
    }
}
