//! A server's two transports on loopback, with no server behind them. Their owner moves each packet.

use crate::control::Control;
use crate::handle::ConnId;
use crate::http::{Descriptors, HttpListener, HttpServer, Proxies};
use crate::link::Link;
use crate::metrics::Metrics;
use crate::net::certificate::Credentials;
use crate::net::{self, ConnectionLimits, Links, Network, Recipient};
use crate::play;
use crate::store::Identity;
use crate::store::folder::Folder;
use secondwind_protocol::{Name, Packet};
use slotmap::SlotMap;
use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

const MOST_CONNECTIONS: usize = 64;

/// A QUIC port and a WebSocket port, for a test of a client. Nothing moves between calls.
pub struct Sockets {
    /// The address for QUIC.
    pub quic: SocketAddr,
    /// The address whose `/ws` is the WebSocket.
    pub play: SocketAddr,
    /// The fingerprint of a certificate that was made for this alone.
    pub fingerprint: String,
    network: Network,
    inbox: Inbox,
    control: Control,
    http: Option<HttpServer>,
}

#[derive(Default)]
struct Inbox {
    conns: SlotMap<ConnId, ()>,
    packets: Vec<(ConnId, Packet, Duration)>,
}

impl Sockets {
    /// Listens on free ports.
    pub fn open() -> io::Result<Self> {
        let folder = tempfile::tempdir()?;
        let Credentials { tls, fingerprint, .. } =
            Credentials::choose(None, &Folder::lock(folder.path())?, Identity::default(), false)
                .map_err(io::Error::other)?;
        let any_port = (Ipv4Addr::LOCALHOST, 0).into();
        let (endpoint, listener) = (net::listen(any_port, tls)?, HttpListener::bind(any_port)?);
        let (quic, play) = (endpoint.local_addr()?, listener.addr()?);

        let (control, _) = Control::new();
        let (arrivals, web) = tokio::sync::mpsc::channel(MOST_CONNECTIONS);
        let routes = play::router(arrivals, Proxies::new(Vec::new()), None, false);
        let http =
            Some(listener.serve(routes, None, Descriptors::share_out(0).play, control.clone()));
        // Loopback has no limits of its own.
        let limits =
            ConnectionLimits { total: MOST_CONNECTIONS, per_address: 1, handshakes_per_address: 1 };
        let links = Links::new(Link::PERFECT, 0);
        let network = Network::new(endpoint, web, limits, links, Arc::new(Metrics::new()));
        Ok(Self { quic, play, fingerprint, network, inbox: Inbox::default(), control, http })
    }

    /// Shakes hands with new clients, and returns the packets that have come, each with its age.
    pub fn receive(&mut self) -> Vec<(ConnId, Packet, Duration)> {
        self.network.receive(&mut self.inbox);
        self.network.send(Vec::new());
        std::mem::take(&mut self.inbox.packets)
    }

    /// Sends a packet at once.
    pub fn send(&mut self, conn: ConnId, packet: Packet) {
        self.network.send(vec![(conn, packet)]);
    }
}

impl Drop for Sockets {
    fn drop(&mut self) {
        self.control.stop();
        self.http.take().into_iter().for_each(HttpServer::finish);
    }
}

impl Recipient for Inbox {
    fn connect(&mut self, _: Option<IpAddr>) -> ConnId {
        self.conns.insert(())
    }

    fn set_round_trip(&mut self, _: ConnId, _: Duration) {}

    fn receive_timed(&mut self, conn: ConnId, packet: Packet, early: Duration) {
        self.packets.push((conn, packet, early));
    }

    fn name_on(&self, _: ConnId) -> Option<Name> {
        None
    }
}
