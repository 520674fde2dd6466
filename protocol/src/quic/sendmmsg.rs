//! Linux's call for sending to many peers at once, which `quinn-udp` does not make.

use nix::libc::{in_addr, in_pktinfo, in6_addr, in6_pktinfo};
use nix::sys::socket::{
    ControlMessage, MsgFlags, MultiHeaders, SockaddrStorage, cmsg_space, sendmmsg,
};
use quinn_udp::Transmit;
use std::io::IoSlice;
use std::net::{IpAddr, UdpSocket};
use std::os::fd::AsRawFd;

/// Sends the first datagram, and as many of the next as need the same options. Returns how many
/// went. If none did, `quinn-udp` must send the first, and find out what is wrong with it.
pub(super) fn send_together(udp: &UdpSocket, datagrams: &[Transmit]) -> usize {
    let Some(first) = datagrams.first() else { return 0 };
    let is_ipv4 = |it: &Transmit| it.destination.ip().to_canonical().is_ipv4();
    let options = |it: &Transmit| (it.ecn, it.src_ip, is_ipv4(it));
    let is_alike = |it: &&Transmit| it.segment_size.is_none() && options(it) == options(first);
    let alike = &datagrams[..datagrams.iter().take_while(is_alike).count()];
    if alike.len() < 2 {
        return 0;
    }

    let ecn = first.ecn.map_or(0, |ecn| ecn as u8);
    let class = i32::from(ecn);
    let mut control = vec![if is_ipv4(first) {
        ControlMessage::Ipv4Tos(&ecn)
    } else {
        ControlMessage::Ipv6TClass(&class)
    }];
    // The system reads this whole buffer as options, so its size must be exact.
    let mut control_bytes = cmsg_space::<i32>();
    // An answer must come from the address that the peer wrote to, on a machine that has several.
    let (source_v4, source_v6);
    match first.src_ip {
        Some(IpAddr::V4(ip)) => {
            let ipi_spec_dst = in_addr { s_addr: u32::from_ne_bytes(ip.octets()) };
            source_v4 =
                in_pktinfo { ipi_ifindex: 0, ipi_spec_dst, ipi_addr: in_addr { s_addr: 0 } };
            control.push(ControlMessage::Ipv4PacketInfo(&source_v4));
            control_bytes += cmsg_space::<in_pktinfo>();
        }
        Some(IpAddr::V6(ip)) => {
            source_v6 =
                in6_pktinfo { ipi6_ifindex: 0, ipi6_addr: in6_addr { s6_addr: ip.octets() } };
            control.push(ControlMessage::Ipv6PacketInfo(&source_v6));
            control_bytes += cmsg_space::<in6_pktinfo>();
        }
        None => {}
    }

    let mut headers = MultiHeaders::preallocate(alike.len(), Some(vec![0; control_bytes]));
    let contents: Vec<_> = alike.iter().map(|it| [IoSlice::new(it.contents)]).collect();
    let peers: Vec<_> =
        alike.iter().map(|it| Some(SockaddrStorage::from(it.destination))).collect();
    sendmmsg(udp.as_raw_fd(), &mut headers, &contents, peers, control, MsgFlags::empty())
        .map_or(0, Iterator::count)
}

#[cfg(test)]
mod tests {
    use super::*;
    use quinn_udp::{EcnCodepoint, RecvMeta, UdpSocketState};
    use std::io::IoSliceMut;

    /// Sends two datagrams from `source`, through a socket bound to `own`, and checks what `peer` gets.
    fn check(own: &str, source: &str, peer: &str) {
        let (udp, peer) = (UdpSocket::bind(own).unwrap(), UdpSocket::bind(peer).unwrap());
        let state = UdpSocketState::new((&peer).into()).unwrap();
        peer.set_nonblocking(false).unwrap();
        let source: IpAddr = source.parse().unwrap();
        let datagrams = [b"one", b"two"].map(|contents| Transmit {
            destination: peer.local_addr().unwrap(),
            ecn: Some(EcnCodepoint::Ect0),
            contents,
            segment_size: None,
            src_ip: Some(source),
        });
        assert_eq!(send_together(&udp, &datagrams), 2);
        for sent in datagrams {
            let (mut bytes, mut headers) = ([0; 3], [RecvMeta::default()]);
            state.recv((&peer).into(), &mut [IoSliceMut::new(&mut bytes)], &mut headers).unwrap();
            let [header] = headers;
            assert_eq!(bytes, sent.contents);
            assert_eq!((header.addr.ip(), header.ecn), (source.to_canonical(), sent.ecn));
        }
    }

    #[test]
    fn a_batch_keeps_its_source_address_and_its_congestion_mark() {
        check("127.0.0.1:0", "127.0.0.2", "127.0.0.1:0");
        // Some containers have no IPv6.
        if UdpSocket::bind("[::1]:0").is_ok() {
            check("[::1]:0", "::1", "[::1]:0");
        }
    }
}
