//! One connection's link, both ways. Times count from any moment that the owner likes.

use super::pipe::Pipe;
use super::quality::Link;
use rand::SeedableRng;
use rand_pcg::Pcg32;
use secondwind_protocol::Packet;
use std::time::Duration;

/// What an operator does to one connection's link.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LinkChange {
    /// Packets that are sent from now on take this link.
    To(Link),
    /// Nothing arrives for this long, either way. Then all that was held up arrives at once.
    Stall(Duration),
}

/// The packets that are on their way between one client and the server.
#[derive(Clone, Debug)]
pub struct LinkEmulator {
    link: Link,
    stalled_until: Duration,
    up: Pipe,
    down: Pipe,
}

impl LinkEmulator {
    /// A link that takes its own seeds from `seeds`. It cuts streams into pieces anywhere, as QUIC may.
    pub fn new(link: Link, seeds: &mut Pcg32) -> Self {
        let [up, down] = [(); 2].map(|()| Pipe::new(Pcg32::from_rng(seeds)));
        Self { link, stalled_until: Duration::ZERO, up, down }
    }

    /// Keeps the frames to the client whole, as a WebSocket must.
    pub fn keep_frames_whole(&mut self) {
        self.down.cuts_streams = false;
    }

    /// Changes the link, or stalls it from `now`.
    pub fn change(&mut self, now: Duration, change: LinkChange) {
        match change {
            LinkChange::To(link) => self.link = link,
            LinkChange::Stall(time) => self.stalled_until = now + time,
        }
    }

    /// Whether a packet that is sent `now` arrives at once.
    pub fn is_instant(&self, now: Duration) -> bool {
        self.link == Link::PERFECT && self.stalled_until <= now
    }

    /// What it adds to the round trip that a transport measures.
    pub fn round_trip(&self) -> Duration {
        self.link.round_trip()
    }

    /// Takes a packet from the client.
    pub fn send_up(&mut self, now: Duration, packet: Packet) {
        self.up.send(self.link, now, packet);
    }

    /// Takes a packet from the server.
    pub fn send_down(&mut self, now: Duration, packet: Packet) {
        self.down.send(self.link, now, packet);
    }

    /// The next packet to have reached the server by `now`, and how long ago it did.
    pub fn receive_up(&mut self, now: Duration) -> Option<(Packet, Duration)> {
        let (arrived, packet) = (self.stalled_until <= now).then(|| self.up.receive(now))??;
        Some((packet, now - arrived.max(self.stalled_until)))
    }

    /// The next packet to have reached the client by `now`.
    pub fn receive_down(&mut self, now: Duration) -> Option<Packet> {
        (self.stalled_until <= now).then(|| self.down.receive(now))?.map(|(_, packet)| packet)
    }

    /// When the next packet reaches the client.
    pub fn next_arrival_down(&self) -> Option<Duration> {
        Some(self.down.next_arrival()?.max(self.stalled_until))
    }

    /// How many pieces and datagrams from the client it is holding.
    pub fn packets_up(&self) -> usize {
        self.up.len()
    }

    /// How many datagrams to the client it has taken since the last call, and how many of those it lost.
    pub fn take_datagram_counts(&mut self) -> (u64, u64) {
        std::mem::take(&mut self.down.datagram_counts)
    }
}
