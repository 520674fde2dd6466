//! One direction of a link.

use super::quality::Link;
use rand_pcg::Pcg32;
use secondwind_protocol::Packet;
use std::collections::VecDeque;
use std::time::Duration;

/// About what one UDP packet carries of a stream. Each piece is lost or delayed by itself.
const PIECE_BYTES: usize = 1200;

/// It keeps QUIC's promises and no more: each stream
/// arrives whole and in order, and a close may overtake anything.
#[derive(Clone, Debug)]
pub(super) struct Pipe {
    rng: Pcg32,
    /// In order of arrival.
    in_flight: VecDeque<(Duration, Packet)>,
    /// When the last piece of the control stream, and of the terrain stream, arrives.
    stream_ends: [Duration; 2],
    /// If not, a packet of a stream arrives whole, when its last piece would.
    pub cuts_streams: bool,
    /// How many datagrams it has been given, and how many of those it has lost.
    pub datagram_counts: (u64, u64),
}

impl Pipe {
    pub fn new(rng: Pcg32) -> Self {
        Self {
            rng,
            in_flight: VecDeque::new(),
            stream_ends: [Duration::ZERO; 2],
            cuts_streams: true,
            datagram_counts: (0, 0),
        }
    }

    pub fn send(&mut self, link: Link, now: Duration, packet: Packet) {
        self.datagram_counts.0 += u64::from(matches!(packet, Packet::Datagram(_)));
        let (stream, mut bytes, piece): (_, _, fn(_) -> _) = match packet {
            Packet::Control(bytes) => (0, bytes, Packet::Control),
            Packet::Terrain(bytes) => (1, bytes, Packet::Terrain),
            Packet::Datagram(_) if link == Link::PERFECT => {
                return schedule(&mut self.in_flight, now, packet);
            }
            Packet::Datagram(_) => {
                let delays = link.copies(&mut self.rng);
                self.datagram_counts.1 += u64::from(delays.len() == 0);
                for (copy, delay) in std::iter::repeat_n(packet, delays.len()).zip(delays) {
                    schedule(&mut self.in_flight, now + delay, copy);
                }
                return;
            }
            Packet::Close(_) => {
                return schedule(
                    &mut self.in_flight,
                    now + link.with_retries(&mut self.rng),
                    packet,
                );
            }
        };
        let pieces = bytes.len().div_ceil(PIECE_BYTES);
        for left in (0..pieces).rev() {
            let end = &mut self.stream_ends[stream];
            *end = (*end).max(now + link.with_retries(&mut self.rng));
            if self.cuts_streams || left == 0 {
                let length = if left == 0 { bytes.len() } else { PIECE_BYTES };
                schedule(&mut self.in_flight, *end, piece(bytes.split_to(length)));
            }
        }
    }

    pub fn len(&self) -> usize {
        self.in_flight.len()
    }

    pub fn next_arrival(&self) -> Option<Duration> {
        self.in_flight.front().map(|&(arrives, _)| arrives)
    }

    /// The next packet that has arrived by `now`, after the time at which it did.
    pub fn receive(&mut self, now: Duration) -> Option<(Duration, Packet)> {
        self.in_flight.pop_front_if(|(arrives, _)| *arrives <= now)
    }
}

fn schedule(in_flight: &mut VecDeque<(Duration, Packet)>, arrives: Duration, packet: Packet) {
    let is_earlier = |(other, _): &(Duration, Packet)| *other <= arrives;
    if in_flight.back().is_none_or(is_earlier) {
        in_flight.push_back((arrives, packet));
    } else {
        in_flight.insert(in_flight.partition_point(is_earlier), (arrives, packet));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::SeedableRng;
    use secondwind_protocol::TICK;

    /// Sends one numbered packet a tick over the awful link, and returns the numbers that arrive.
    fn carried(wrap: fn(bytes::Bytes) -> Packet) -> Vec<u16> {
        let mut pipe = Pipe::new(Pcg32::from_rng(&mut Pcg32::seed_from_u64(1)));
        for number in 0..2000_u16 {
            pipe.send(
                Link::AWFUL,
                TICK * number.into(),
                wrap(number.to_le_bytes().to_vec().into()),
            );
        }
        let numbers = std::iter::from_fn(|| match pipe.receive(Duration::MAX)?.1 {
            Packet::Control(bytes) | Packet::Datagram(bytes) => Some([bytes[0], bytes[1]]),
            other => panic!("{other:?} was never sent"),
        });
        numbers.map(u16::from_le_bytes).collect()
    }

    #[test]
    fn a_stream_arrives_whole_and_in_order() {
        assert_eq!(carried(Packet::Control), Vec::from_iter(0..2000));
    }

    #[test]
    fn datagrams_are_lost_doubled_and_overtaken() {
        let mut numbers = carried(Packet::Datagram);
        assert!(!numbers.is_sorted());
        let copies = numbers.len();
        numbers.sort_unstable();
        numbers.dedup();
        assert!((1540..1660).contains(&numbers.len()), "{} of 2000 arrived", numbers.len());
        assert!((50..110).contains(&(copies - numbers.len())));
    }
}
