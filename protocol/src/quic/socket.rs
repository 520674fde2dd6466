//! A UDP socket that never blocks, and moves many datagrams in each system call where it can.

use super::config::SOCKET_BUFFER_BYTES;
use quinn_proto::Transmit;
use quinn_udp::{BATCH_SIZE, EcnCodepoint, RecvMeta, UdpSocketState};
use std::io::{self, ErrorKind, IoSliceMut};
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;

/// The most datagrams for one peer that are handed to the system as one.
const MOST_SEGMENTS: usize = 10;
/// The largest datagram that a peer is told it may send.
const DATAGRAM_BYTES: usize = 1472;

#[derive(Debug)]
pub(super) struct Socket {
    udp: Arc<UdpSocket>,
    state: UdpSocketState,
    /// What the system had no room for. Nothing else is sent until this has been.
    held: Option<(Transmit, Vec<u8>)>,
}

/// Room for the datagrams of one system call. Only the pages that are written to take memory.
pub(super) struct Inbox {
    bytes: Vec<u8>,
    headers: [RecvMeta; BATCH_SIZE],
    filled: usize,
}

impl Socket {
    pub fn bind(addr: SocketAddr) -> io::Result<Self> {
        let udp = UdpSocket::bind(addr)?;
        let state = UdpSocketState::new((&udp).into())?;
        let socket = Self { udp: Arc::new(udp), state, held: None };
        socket.ask_for_buffers(SOCKET_BUFFER_BYTES);
        Ok(socket)
    }

    /// Some systems refuse a size that is too large and others cut it, so only reading back tells.
    fn ask_for_buffers(&self, bytes: usize) {
        let options = socket2::SockRef::from(&*self.udp);
        let _ = options.set_recv_buffer_size(bytes);
        let _ = options.set_send_buffer_size(bytes);
    }

    /// The size of the smaller of its two buffers.
    pub fn buffer_bytes(&self) -> io::Result<usize> {
        let options = socket2::SockRef::from(&*self.udp);
        let reported = options.recv_buffer_size()?.min(options.send_buffer_size()?);
        // Linux reports twice what it granted, to allow for its own bookkeeping.
        Ok(if cfg!(target_os = "linux") { reported / 2 } else { reported })
    }

    pub fn udp(&self) -> &Arc<UdpSocket> {
        &self.udp
    }

    /// Whether the system may split datagrams, which would mislead the search for a path's limit.
    pub fn may_fragment(&self) -> bool {
        self.state.may_fragment()
    }

    /// How many datagrams one [`Transmit`] may hold.
    pub fn segments(&self) -> usize {
        self.state.max_gso_segments().min(MOST_SEGMENTS)
    }

    pub fn new_inbox(&self) -> Inbox {
        // The system may join several datagrams from one peer in each place of a batch.
        let bytes = vec![0; BATCH_SIZE * self.state.gro_segments() * DATAGRAM_BYTES];
        Inbox { bytes, headers: [RecvMeta::default(); BATCH_SIZE], filled: 0 }
    }

    /// Fills `inbox` with the next batch, and says whether more may be waiting.
    pub fn receive(&self, inbox: &mut Inbox) -> bool {
        let place_bytes = inbox.place_bytes();
        let mut places = inbox.bytes.chunks_mut(place_bytes);
        let mut places: [_; BATCH_SIZE] =
            std::array::from_fn(|_| IoSliceMut::new(places.next().unwrap_or_default()));
        let received = self.state.recv((&*self.udp).into(), &mut places, &mut inbox.headers);
        inbox.filled = *received.as_ref().unwrap_or(&0);
        match received {
            Ok(count) => count == BATCH_SIZE,
            // Windows reports here that an earlier datagram found nobody, which anyone can forge.
            Err(error) => error.kind() == ErrorKind::ConnectionReset,
        }
    }

    /// Sends `bytes`, or holds them if the system has no room. If others are held, they are lost.
    pub fn send(&mut self, transmit: Transmit, bytes: &[u8]) {
        if self.held.is_some() {
            return;
        }
        let datagrams = quinn_udp::Transmit {
            destination: transmit.destination,
            ecn: transmit.ecn.and_then(|ecn| EcnCodepoint::from_bits(ecn as u8)),
            contents: &bytes[..transmit.size],
            segment_size: transmit.segment_size,
            src_ip: transmit.src_ip,
        };
        // This fails only for lack of room. Any other failure is logged, and is a lost packet.
        if self.state.send((&*self.udp).into(), &datagrams).is_err() {
            self.held = Some((transmit, bytes.to_vec()));
        }
    }

    /// Tries again to send what is held.
    pub fn send_held(&mut self) {
        if let Some((transmit, bytes)) = self.held.take() {
            self.send(transmit, &bytes);
        }
    }

    /// Whether the system had no room for the last datagram.
    pub fn is_full(&self) -> bool {
        self.held.is_some()
    }
}

impl Inbox {
    /// Each datagram of the last batch, and where it came from.
    pub fn datagrams(&self) -> impl Iterator<Item = (&RecvMeta, &[u8])> {
        let places = self.headers[..self.filled].iter().zip(self.bytes.chunks(self.place_bytes()));
        places.flat_map(|(header, place)| {
            let joined = place.get(..header.len).unwrap_or_default();
            joined.chunks(header.stride.max(1)).map(move |datagram| (header, datagram))
        })
    }

    fn place_bytes(&self) -> usize {
        self.bytes.len() / BATCH_SIZE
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
        assert_eq!(inbox.datagrams().map(|(_, bytes)| bytes).collect::<Vec<_>>(), [b"next"]);
    }
}
