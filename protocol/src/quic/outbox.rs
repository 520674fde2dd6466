//! Datagrams that wait for one system call to send them all, or for the system to have room.

#[cfg(target_os = "linux")]
use super::sendmmsg::send_together;
use quinn_proto::Transmit;
use quinn_udp::{EcnCodepoint, UdpSocketState};
use std::net::UdpSocket;

/// The most datagrams in one system call. More would save little, and would delay the first.
const BATCH: usize = 32;

#[derive(Debug, Default)]
pub(super) struct Outbox {
    transmits: Vec<Transmit>,
    /// The contents of the queued datagrams, one after another.
    bytes: Vec<u8>,
    is_blocked: bool,
}

impl Outbox {
    pub fn push(&mut self, transmit: Transmit, bytes: &[u8]) {
        self.bytes.extend_from_slice(&bytes[..transmit.size]);
        self.transmits.push(transmit);
    }

    pub fn has_a_batch(&self) -> bool {
        self.transmits.len() >= BATCH
    }

    /// Whether datagrams are still queued because the system had no room.
    pub fn is_blocked(&self) -> bool {
        self.is_blocked
    }

    /// Sends the queued datagrams in order, until the system has no more room.
    pub fn send(&mut self, udp: &UdpSocket, state: &UdpSocketState) {
        let mut rest = &self.bytes[..];
        let datagrams: Vec<_> = (self.transmits.iter())
            .map(|transmit| quinn_udp::Transmit {
                destination: transmit.destination,
                ecn: transmit.ecn.and_then(|ecn| EcnCodepoint::from_bits(ecn as u8)),
                contents: rest.split_off(..transmit.size).unwrap_or_default(),
                segment_size: transmit.segment_size,
                src_ip: transmit.src_ip,
            })
            .collect();
        let done = send_all(udp, state, &datagrams);
        let done_bytes: usize = self.transmits.drain(..done).map(|transmit| transmit.size).sum();
        self.bytes.drain(..done_bytes);
        self.is_blocked = !self.transmits.is_empty();
    }
}

/// Returns how many were sent or lost before the system ran out of room.
fn send_all(udp: &UdpSocket, state: &UdpSocketState, datagrams: &[quinn_udp::Transmit]) -> usize {
    let mut done = 0;
    while let Some(next) = datagrams.get(done) {
        let sent = send_together(udp, &datagrams[done..]);
        // This fails only for lack of room. Any other failure is a lost packet.
        #[expect(deprecated, reason = "it logs those other failures, at most once a minute")]
        if sent == 0 && state.send(udp.into(), next).is_err() {
            break;
        }
        done += sent.max(1);
    }
    done
}

/// Systems other than Linux take one datagram at a time.
#[cfg(not(target_os = "linux"))]
fn send_together(_: &UdpSocket, _: &[quinn_udp::Transmit]) -> usize {
    0
}
