//! A UDP socket that never blocks, and moves many datagrams in each system call where it can.

use super::config::SOCKET_BUFFER_BYTES;
use super::inbox::Inbox;
use super::outbox::Outbox;
use quinn_proto::Transmit;
use quinn_udp::UdpSocketState;
use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;

/// The most datagrams for one peer that are handed to the system as one.
const MOST_SEGMENTS: usize = 10;

#[derive(Debug)]
pub(super) struct Socket {
    udp: Arc<UdpSocket>,
    state: UdpSocketState,
    /// Whether the socket is bound to one address, rather than to all of the machine's.
    has_one_address: bool,
    outbox: Outbox,
}

impl Socket {
    pub fn bind(addr: SocketAddr) -> io::Result<Self> {
        let udp = UdpSocket::bind(addr)?;
        let state = UdpSocketState::new((&udp).into())?;
        let has_one_address = !addr.ip().is_unspecified();
        let socket = Self { udp: Arc::new(udp), state, has_one_address, outbox: Outbox::default() };
        socket.ask_for_buffers(SOCKET_BUFFER_BYTES);
        Ok(socket)
    }

    /// Some systems refuse a size that is too large and others cut it, so only reading back tells.
    fn ask_for_buffers(&self, bytes: usize) {
        let options = socket2::SockRef::from(&*self.udp);
        let _ = options.set_recv_buffer_size(bytes);
        let _ = options.set_send_buffer_size(bytes);
    }

    /// The size of the smaller of the send and receive buffers.
    pub fn buffer_bytes(&self) -> io::Result<usize> {
        let options = socket2::SockRef::from(&*self.udp);
        let reported = options.recv_buffer_size()?.min(options.send_buffer_size()?);
        // Linux reports twice what it granted, to allow for its own bookkeeping.
        Ok(if cfg!(target_os = "linux") { reported / 2 } else { reported })
    }

    pub fn udp(&self) -> &Arc<UdpSocket> {
        &self.udp
    }

    /// Whether the system may fragment datagrams, which would mislead path MTU discovery.
    pub fn may_fragment(&self) -> bool {
        self.state.may_fragment()
    }

    /// How many datagrams one [`Transmit`] may hold.
    pub fn segments(&self) -> usize {
        self.state.max_gso_segments().min(MOST_SEGMENTS)
    }

    pub fn new_inbox(&self) -> Inbox {
        Inbox::new(&self.state)
    }

    /// Fills `inbox` with the next batch, and says whether more may be waiting.
    pub fn receive(&self, inbox: &mut Inbox) -> bool {
        inbox.fill(&self.udp, &self.state)
    }

    /// Queues `bytes` to leave with a batch, or by the next [`Self::flush`]. While the socket is
    /// [full](Self::is_full), they are lost.
    pub fn queue(&mut self, mut transmit: Transmit, bytes: &[u8]) {
        if self.is_full() {
            return;
        }
        // Naming the only address that there is would just give the system more to check.
        if self.has_one_address {
            transmit.src_ip = None;
        }
        self.outbox.push(transmit, bytes);
        if self.outbox.has_a_batch() {
            self.flush();
        }
    }

    /// Sends as much of what is queued as the system has room for.
    pub fn flush(&mut self) {
        self.outbox.send(&self.udp, &self.state);
    }

    /// Whether the system had no room for all of the last flush.
    pub fn is_full(&self) -> bool {
        self.outbox.is_blocked()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn socket() -> Socket {
        Socket::bind("127.0.0.1:0".parse().unwrap()).unwrap()
    }

    #[test]
    fn buffers_are_measured_in_the_bytes_that_were_asked_for() {
        let socket = socket();
        socket.ask_for_buffers(64 * 1024);
        assert_eq!(socket.buffer_bytes().unwrap(), 64 * 1024);
    }

    #[test]
    fn an_empty_datagram_is_skipped_and_the_next_is_read() {
        let socket = socket();
        let peer = UdpSocket::bind("127.0.0.1:0").unwrap();
        for datagram in [&b""[..], b"next"] {
            peer.send_to(datagram, socket.udp.local_addr().unwrap()).unwrap();
        }
        let mut inbox = socket.new_inbox();
        while inbox.datagrams().next().is_none() {
            socket.receive(&mut inbox);
        }
        assert_eq!(inbox.datagrams().map(|datagram| datagram.bytes).collect::<Vec<_>>(), [b"next"]);
    }

    fn to(peer: &UdpSocket, size: usize, segment_size: Option<usize>) -> Transmit {
        let destination = peer.local_addr().unwrap();
        Transmit { destination, ecn: None, size, segment_size, src_ip: None }
    }

    fn peer() -> UdpSocket {
        let peer = UdpSocket::bind("127.0.0.1:0").unwrap();
        peer.set_read_timeout(Some(std::time::Duration::from_secs(30))).unwrap();
        peer
    }

    fn next_on(peer: &UdpSocket) -> Vec<u8> {
        let mut bytes = [0; 16];
        let len = peer.recv(&mut bytes).unwrap();
        bytes[..len].to_vec()
    }

    #[test]
    fn each_peer_gets_its_own_datagrams_in_order_however_they_are_batched() {
        let (mut socket, peers) = (socket(), [peer(), peer()]);
        for number in 0..70_u8 {
            let mut transmit = to(&peers[usize::from(number % 2)], 2, None);
            transmit.ecn = (number % 9 == 0).then_some(quinn_proto::EcnCodepoint::Ect0);
            if number % 20 == 0 && socket.segments() > 1 {
                transmit.segment_size = Some(2);
            }
            socket.queue(transmit, &[number, number]);
        }
        socket.flush();
        for number in 0..70_u8 {
            assert_eq!(next_on(&peers[usize::from(number % 2)]), [number, number]);
        }
    }

    #[test]
    fn a_datagram_that_cannot_be_sent_holds_up_no_other() {
        let (mut socket, peer) = (socket(), peer());
        let too_long = vec![0; 70_000];
        for bytes in [&too_long[..], b"a", &too_long, b"b"] {
            socket.queue(to(&peer, bytes.len(), None), bytes);
        }
        socket.flush();
        assert!(!socket.is_full());
        assert_eq!([next_on(&peer), next_on(&peer)], [b"a", b"b"]);
    }
}
