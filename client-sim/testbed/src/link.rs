//! A bad network, whose faults a seed decides.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use secondwind_protocol::{Packet, TICK};
use std::collections::VecDeque;
use std::time::Duration;
use std::{fmt, str::FromStr};

/// About what one UDP packet carries of a stream. Each piece is lost or delayed by itself.
const PIECE_BYTES: usize = 1200;

/// What the network between a bot and the server does to packets, each way.
///
/// | name | round trip | jitter | lost | doubled | overtaken |
/// |---|---|---|---|---|---|
/// | `perfect` | 0 | 0 | 0 | 0 | 0 |
/// | `lan` | 2 ms | 1 ms | 0.1% | 0.1% | 0.1% |
/// | `wifi` | 30 ms | 12 ms | 2% | 0.5% | 1% |
/// | `far` | 150 ms | 10 ms | 1% | 0 | 0 |
/// | `awful` | 200 ms | 40 ms | 20% | 5% | 5% |
/// | `dire` | 300 ms | 100 ms | 30% | 10% | 10% |
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    name: &'static str,
    delay_ms: u32,
    jitter_ms: u32,
    lost: f64,
    doubled: f64,
    /// The share of packets held back for long enough that the next tick's overtake them.
    overtaken: f64,
}

impl Link {
    /// Everything arrives at once.
    pub const PERFECT: Link = Link::new("perfect", 0, 0, [0.0; 3]);
    /// A cable.
    pub const LAN: Link = Link::new("lan", 1, 1, [0.001; 3]);
    /// A fair home connection.
    pub const WIFI: Link = Link::new("wifi", 15, 12, [0.02, 0.005, 0.01]);
    /// A good connection to another continent.
    pub const FAR: Link = Link::new("far", 75, 10, [0.01, 0.0, 0.0]);
    /// About the worst that anyone plays on.
    pub const AWFUL: Link = Link::new("awful", 100, 40, [0.2, 0.05, 0.05]);
    /// Worse than that, for the soak.
    pub const DIRE: Link = Link::new("dire", 150, 100, [0.3, 0.1, 0.1]);

    /// Every link that has a name, best first.
    #[doc(hidden)]
    pub const ALL: [Link; 6] =
        [Link::PERFECT, Link::LAN, Link::WIFI, Link::FAR, Link::AWFUL, Link::DIRE];

    const fn new(name: &'static str, delay_ms: u32, jitter_ms: u32, shares: [f64; 3]) -> Link {
        let [lost, doubled, overtaken] = shares;
        Link { name, delay_ms, jitter_ms, lost, doubled, overtaken }
    }

    /// Whether everything arrives at once, so that nothing is left to chance.
    pub(super) fn is_perfect(self) -> bool {
        self.delay_ms == 0 && self.lost == 0.0
    }

    /// The round trip that a transport would measure.
    pub(super) fn round_trip(self) -> Duration {
        Duration::from_millis((2 * self.delay_ms).into())
    }

    /// How long each copy of one packet takes to arrive. A lost packet has no copy.
    pub(super) fn copies(self, rng: &mut Pcg32) -> impl ExactSizeIterator<Item = Duration> {
        let copies = if rng.random_bool(self.lost) {
            0
        } else {
            1 + u8::from(rng.random_bool(self.doubled))
        };
        (0..copies).map(move |_| {
            let ms = self.delay_ms - self.jitter_ms + rng.random_range(0..=2 * self.jitter_ms);
            let held = if rng.random_bool(self.overtaken) { 2 * TICK } else { Duration::ZERO };
            Duration::from_millis(ms.into()) + held
        })
    }

    /// How long a packet takes when each loss is noticed, a round trip later, and made good.
    fn with_retries(self, rng: &mut Pcg32) -> Duration {
        let mut waited = Duration::ZERO;
        if self.is_perfect() {
            return waited;
        }
        loop {
            match self.copies(rng).min() {
                Some(delay) => return waited + delay,
                None => waited += self.round_trip() + TICK,
            }
        }
    }
}

/// Why text is not the name of a [`Link`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a link is one of {}", Link::ALL.map(|link| link.name).join(", "))]
#[non_exhaustive]
pub struct ParseLinkError;

impl FromStr for Link {
    type Err = ParseLinkError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Link::ALL.into_iter().find(|link| link.name == name).ok_or(ParseLinkError)
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// One direction of an in-memory connection. It keeps QUIC's promises and no more: each stream
/// arrives whole and in order, and a close may overtake anything.
#[derive(Clone, Debug)]
pub(super) struct Pipe {
    rng: Pcg32,
    /// In order of arrival.
    in_flight: VecDeque<(Duration, Packet)>,
    /// When the last piece of the control stream, and of the terrain stream, arrives.
    stream_ends: [Duration; 2],
}

impl Pipe {
    pub fn new(seeds: &mut Pcg32) -> Self {
        Self {
            rng: Pcg32::from_rng(seeds),
            in_flight: VecDeque::new(),
            stream_ends: [Duration::ZERO; 2],
        }
    }

    pub fn send(&mut self, link: Link, now: Duration, packet: Packet) {
        let (stream, mut bytes, piece): (_, _, fn(_) -> _) = match packet {
            Packet::Control(bytes) => (0, bytes, Packet::Control),
            Packet::Terrain(bytes) => (1, bytes, Packet::Terrain),
            Packet::Datagram(_) if link.is_perfect() => {
                return schedule(&mut self.in_flight, now, packet);
            }
            Packet::Datagram(_) => {
                let delays = link.copies(&mut self.rng);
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
        while !bytes.is_empty() {
            let end = &mut self.stream_ends[stream];
            *end = (*end).max(now + link.with_retries(&mut self.rng));
            schedule(
                &mut self.in_flight,
                *end,
                piece(bytes.split_to(bytes.len().min(PIECE_BYTES))),
            );
        }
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

    /// Sends one numbered packet a tick over the awful link, and returns the numbers that arrive.
    fn carried(wrap: fn(bytes::Bytes) -> Packet) -> Vec<u16> {
        let mut pipe = Pipe::new(&mut Pcg32::seed_from_u64(1));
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
