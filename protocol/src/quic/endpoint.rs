//! One socket and all its connections, driven by calls from whoever owns it.
//!
//! There is no task, lock or timer for a connection. The owner calls [`Endpoint::read`] and
//! [`Endpoint::flush`], and [`Endpoint::next_wake`] says when to call them again. `schedule.rs`
//! decides that.

use super::config;
use super::connection::Connection;
use super::inbox::{Datagram, Inbox};
use super::schedule::{Schedule, Wake};
use super::socket::Socket;
use crate::wire::{Farewell, Goodbye, Packet};
use bytes::BytesMut;
use quinn_proto::{
    ConnectError, ConnectionHandle, DatagramEvent, EcnCodepoint, EndpointEvent, Incoming, Transmit,
    crypto,
};
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fmt, io};

/// A connection that sends more than this at once, as with terrain, is limited by how soon it acts
/// on acknowledgements. It does not wait, even in a crowd.
const BURST_BYTES: usize = 2400;

/// Names one of an endpoint's connections, until it is given back to [`Endpoint::release`].
#[derive(Debug)]
#[must_use = "a connection is kept until its key is released"]
pub struct ConnectionKey(usize);

/// A UDP socket, and the QUIC connections that share it.
pub struct Endpoint {
    quic: quinn_proto::Endpoint,
    socket: Socket,
    inbox: Inbox,
    /// The datagram that is being sent.
    outgoing: Vec<u8>,
    /// The connections, by quinn's own handles. There are gaps where some have gone.
    entries: Vec<Option<Box<Entry>>>,
    schedule: Schedule,
    /// Where the last flush stopped for lack of room, so that the next is fair to the rest.
    resume_at: usize,
}

struct Entry {
    connection: Connection,
    /// Whether the connection's last flush sent more than [`BURST_BYTES`].
    is_bursting: bool,
    is_released: bool,
}

impl Entry {
    /// Whether the connection can wait for the owner's next tick at no cost.
    fn can_wait(&self) -> bool {
        self.connection.has_lanes() && !self.is_released && !self.is_bursting
    }
}

impl Endpoint {
    /// An endpoint that clients can connect to. Its owner must read it on every tick, as well.
    pub fn server(addr: SocketAddr, tls: Arc<dyn crypto::ServerConfig>) -> io::Result<Self> {
        let mut endpoint = Self::client(addr)?;
        endpoint.quic.set_server_config(Some(Arc::new(config::server(tls))));
        endpoint.schedule.leave_reading_to_ticks(endpoint.socket.buffer_bytes()?);
        Ok(endpoint)
    }

    /// An endpoint that only connects to others.
    pub fn client(addr: SocketAddr) -> io::Result<Self> {
        let socket = Socket::bind(addr)?;
        let config = Arc::new(config::endpoint());
        Ok(Self {
            quic: quinn_proto::Endpoint::new(config, None, !socket.may_fragment(), None),
            inbox: socket.new_inbox(),
            socket,
            outgoing: Vec::new(),
            entries: Vec::new(),
            schedule: Schedule::new(Instant::now()),
            resume_at: 0,
        })
    }

    /// The address that the socket is bound to.
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        self.socket.udp().local_addr()
    }

    /// How much of [`SOCKET_BUFFER_BYTES`](super::SOCKET_BUFFER_BYTES) the system granted.
    pub fn buffer_bytes(&self) -> io::Result<usize> {
        self.socket.buffer_bytes()
    }

    pub(super) fn udp(&self) -> Arc<UdpSocket> {
        self.socket.udp().clone()
    }

    /// Whether every connection has been released, and its goodbye has had time to arrive.
    pub fn is_empty(&self) -> bool {
        self.schedule.connections() == 0
    }

    /// Whether every connection has ended, and its goodbye has had time to arrive.
    pub fn is_idle(&self) -> bool {
        self.entries.iter().flatten().all(|entry| entry.connection.quic.is_drained())
    }

    /// Begins a handshake with `server`.
    pub fn connect(
        &mut self,
        server: SocketAddr,
        tls: Arc<dyn crypto::ClientConfig>,
    ) -> Result<ConnectionKey, ConnectError> {
        let is_ipv6 = self.local_addr().is_ok_and(|local| local.is_ipv6());
        let server = match server {
            SocketAddr::V4(v4) if is_ipv6 => (v4.ip().to_ipv6_mapped(), v4.port()).into(),
            SocketAddr::V6(_) if !is_ipv6 => {
                return Err(ConnectError::InvalidRemoteAddress(server));
            }
            _ => server,
        };
        let (handle, quic) =
            self.quic.connect(Instant::now(), config::client(tls), server, "secondwind")?;
        Ok(self.insert(handle, quic))
    }

    /// Begins a handshake with a client, unless its first packet is stale or wrong.
    pub fn accept(&mut self, incoming: Incoming) -> Option<ConnectionKey> {
        self.outgoing.clear();
        match self.quic.accept(incoming, Instant::now(), &mut self.outgoing, None) {
            Ok((handle, quic)) => Some(self.insert(handle, quic)),
            Err(error) => {
                if let Some(answer) = error.response {
                    self.socket.queue(answer, &self.outgoing);
                    self.socket.flush();
                }
                None
            }
        }
    }

    /// Tells a client that it may not connect.
    pub fn refuse(&mut self, incoming: Incoming) {
        self.outgoing.clear();
        let refusal = self.quic.refuse(incoming, &mut self.outgoing);
        self.socket.queue(refusal, &self.outgoing);
        self.socket.flush();
    }

    fn insert(&mut self, handle: ConnectionHandle, quic: quinn_proto::Connection) -> ConnectionKey {
        let ConnectionHandle(index) = handle;
        if index >= self.entries.len() {
            self.entries.resize_with(index + 1, || None);
        }
        let connection = Connection::new(quic);
        let entry = Entry { connection, is_bursting: false, is_released: false };
        self.entries[index] = Some(Box::new(entry));
        self.schedule.add(index);
        ConnectionKey(index)
    }

    /// The connection with this key.
    pub fn connection(&self, key: &ConnectionKey) -> &Connection {
        &self.entries[key.0].as_ref().expect("an entry outlives its key").connection
    }

    fn entry(&mut self, key: &ConnectionKey) -> &mut Entry {
        self.entries[key.0].as_mut().expect("an entry outlives its key")
    }

    /// Queues `packet`. All that is queued between two flushes shares as few UDP packets as it
    /// can. A peer that lets too much pile up is disconnected.
    pub fn send(&mut self, key: &ConnectionKey, packet: Packet) {
        self.entry(key).connection.send(packet);
        self.schedule.make_due(key.0);
    }

    /// Says that a connection has all its packets for this tick. They are sealed now, while its state
    /// is in the processor's cache, and leave by the next [`Self::flush`].
    pub fn seal(&mut self, key: &ConnectionKey) {
        if !self.socket.is_full() {
            self.flush_connection(key.0);
        }
    }

    /// Delivers every packet read for a connection, with the time at which it reached this machine.
    /// Once the connection has ended, the last packet is a [`Packet::Close`].
    pub fn receive(&mut self, key: &ConnectionKey, deliver: impl FnMut(Packet, Instant)) {
        if self.entry(key).connection.receive(deliver) {
            self.schedule.make_due(key.0);
        }
    }

    /// Releases a connection, and closes it if it is open. It is forgotten once its goodbye has
    /// had time to arrive.
    pub fn release(&mut self, key: ConnectionKey) {
        self.send(&key, Packet::Close(Goodbye::new(Farewell::Quit, "")));
        self.entry(&key).is_released = true;
    }

    /// Reads what has arrived, for at most about `limit` so that a flood cannot hold up the caller.
    ///
    /// It returns the new clients that have proved their address. Each must be passed to
    /// [`Self::accept`] or [`Self::refuse`].
    pub fn read(&mut self, limit: Duration) -> Vec<Incoming> {
        let mut clients = Vec::new();
        let began = Instant::now();
        let mut datagrams = 0;
        loop {
            let has_more = self.socket.receive(&mut self.inbox);
            datagrams += self.handle_batch(&mut clients);
            if !has_more || began.elapsed() >= limit {
                self.schedule.note_read(Instant::now(), datagrams, has_more);
                return clients;
            }
        }
    }

    /// Returns how many datagrams the inbox had.
    fn handle_batch(&mut self, clients: &mut Vec<Incoming>) -> usize {
        let mut count = 0;
        for Datagram { header, arrived, bytes } in self.inbox.datagrams() {
            count += 1;
            let ecn = header.ecn.and_then(|ecn| EcnCodepoint::from_bits(ecn as u8));
            // Each datagram gets its own buffer, so that keeping one does not keep the others alive.
            let bytes = BytesMut::from(bytes);
            self.outgoing.clear();
            let event = self.quic.handle(
                arrived,
                header.addr,
                header.dst_ip,
                ecn,
                bytes,
                &mut self.outgoing,
            );
            let answer = match event {
                Some(DatagramEvent::ConnectionEvent(ConnectionHandle(index), event)) => {
                    if let Some(Some(entry)) = self.entries.get_mut(index)
                        && !entry.connection.quic.is_drained()
                    {
                        entry.connection.handle_packet(event, arrived);
                        self.schedule.note_arrival(index, arrived, entry.can_wait());
                    }
                    None
                }
                Some(DatagramEvent::NewConnection(client)) if client.remote_address_validated() => {
                    self.schedule.hurry(arrived);
                    clients.push(client);
                    None
                }
                Some(DatagramEvent::NewConnection(client)) => {
                    self.schedule.hurry(arrived);
                    ask_for_proof(&mut self.quic, client, &mut self.outgoing)
                }
                Some(DatagramEvent::Response(answer)) => Some(answer),
                None => None,
            };
            if let Some(answer) = answer {
                self.socket.queue(answer, &self.outgoing);
            }
        }
        self.socket.flush();
        count
    }

    /// Runs the timers of the connections that are due, and sends all that they may send.
    pub fn flush(&mut self) {
        self.socket.flush();
        let now = Instant::now();
        for index in (self.resume_at..self.entries.len()).chain(0..self.resume_at) {
            if self.schedule.is_due(index, now) {
                if self.socket.is_full() {
                    self.resume_at = index;
                    return;
                }
                self.flush_connection(index);
            }
        }
        self.socket.flush();
    }

    fn flush_connection(&mut self, index: usize) {
        let Some(entry) = &mut self.entries[index] else { return };
        let handle = ConnectionHandle(index);
        let now = Instant::now();
        entry.connection.quic.handle_timeout(now);
        entry.connection.handle_events();
        let quic = &mut entry.connection.quic;
        while let Some(event) = quic.poll_endpoint_events() {
            // quinn gives a drained connection's handle to the next. So the handle is freed only
            // once its key is released, below.
            if !event.is_drained()
                && let Some(answer) = self.quic.handle_event(handle, event)
            {
                quic.handle_event(answer);
            }
        }
        let mut sent_bytes = 0;
        while !self.socket.is_full() {
            self.outgoing.clear();
            let transmit = quic.poll_transmit(now, self.socket.segments(), &mut self.outgoing);
            let Some(transmit) = transmit else { break };
            sent_bytes += transmit.size;
            self.socket.queue(transmit, &self.outgoing);
        }
        if entry.is_released && quic.is_drained() {
            self.quic.handle_event(handle, EndpointEvent::drained());
            self.entries[index] = None;
            self.schedule.remove(index);
        } else if !self.socket.is_full() {
            let timeout = quic.poll_timeout();
            entry.is_bursting = sent_bytes > BURST_BYTES;
            self.schedule.note_flush(index, now, timeout, entry.can_wait());
        }
    }

    /// When to read and flush again, if nothing is sent before then.
    pub fn next_wake(&self) -> Wake {
        self.schedule.next_wake(Instant::now(), self.socket.is_full())
    }
}

/// Asks a new client to prove its address, with a retry. Otherwise forged packets could take every
/// place, or use up the limits of someone else's address.
fn ask_for_proof(
    quic: &mut quinn_proto::Endpoint,
    client: Incoming,
    outgoing: &mut Vec<u8>,
) -> Option<Transmit> {
    quic.retry(client, outgoing).map_err(|error| quic.ignore(error.into_incoming())).ok()
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Endpoint")
            .field("socket", self.socket.udp())
            .field("connections", &self.schedule.connections())
            .finish_non_exhaustive()
    }
}
