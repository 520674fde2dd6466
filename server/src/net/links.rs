//! The bad links that an operator has put before real connections. Most servers have none.

use crate::handle::ConnId;
use crate::link::{Link, LinkChange, LinkEmulator};
use rand::SeedableRng;
use rand_pcg::Pcg32;
use secondwind_protocol::{Farewell, Goodbye, Packet};
use slotmap::SecondaryMap;
use std::time::{Duration, Instant};

/// The server's limits count a packet only once it is through, so the link has a limit of its own.
/// An honest client sends far fewer in the longest stall.
const MOST_PACKETS_HELD: usize = 8192;

pub(crate) struct Links {
    /// The link that each new connection gets.
    usual: Link,
    seeds: Pcg32,
    began: Instant,
    open: SecondaryMap<ConnId, LinkEmulator>,
}

impl Links {
    pub fn new(usual: Link, seed: u64) -> Self {
        let (seeds, open) = (Pcg32::seed_from_u64(seed), SecondaryMap::new());
        Self { usual, seeds, began: Instant::now(), open }
    }

    /// What a new connection has to be given, if anything.
    pub(super) fn usual(&self) -> Option<LinkChange> {
        (self.usual != Link::PERFECT).then_some(LinkChange::To(self.usual))
    }

    pub(super) fn change(&mut self, id: ConnId, is_web_socket: bool, change: LinkChange) {
        let Some(entry) = self.open.entry(id) else { return };
        let link = entry.or_insert_with(|| LinkEmulator::new(Link::PERFECT, &mut self.seeds));
        link.change(self.began.elapsed(), change);
        if is_web_socket {
            link.keep_frames_whole();
        }
    }

    pub(super) fn remove(&mut self, id: ConnId) {
        self.open.remove(id);
    }

    pub(super) fn round_trip(&self, id: ConnId) -> Duration {
        self.open.get(id).map_or(Duration::ZERO, LinkEmulator::round_trip)
    }

    /// How many datagrams a connection's link has taken since the last call, and how many it lost.
    pub(super) fn take_datagram_counts(&mut self, id: ConnId) -> Option<(u64, u64)> {
        self.open.get_mut(id).map(LinkEmulator::take_datagram_counts)
    }

    /// Takes a packet from a transport. It is handed back if no link holds it up, as a close never is.
    pub(super) fn send_up(&mut self, id: ConnId, packet: Packet, at: Instant) -> Option<Packet> {
        match self.open.get_mut(id).filter(|_| !matches!(packet, Packet::Close(_))) {
            None => return Some(packet),
            Some(link) if link.packets_up() >= MOST_PACKETS_HELD => {
                let why = "too many packets wait in this connection's link";
                return Some(Packet::Close(Goodbye::new(Farewell::Flooding, why)));
            }
            Some(link) => link.send_up(at.saturating_duration_since(self.began), packet),
        }
        None
    }

    /// The same, for a packet from the server.
    pub(super) fn send_down(&mut self, id: ConnId, packet: Packet) -> Option<Packet> {
        match self.open.get_mut(id).filter(|_| !matches!(packet, Packet::Close(_))) {
            Some(link) => link.send_down(self.began.elapsed(), packet),
            None => return Some(packet),
        }
        None
    }

    /// Hands over each packet that has reached the server by `now`, and how long ago it did.
    pub(super) fn receive_up(
        &mut self,
        now: Instant,
        mut deliver: impl FnMut(ConnId, Packet, Duration),
    ) {
        for (id, link) in &mut self.open {
            while let Some((packet, early)) = link.receive_up(now - self.began) {
                deliver(id, packet, early);
            }
        }
    }

    /// The packets whose time to be sent has come.
    pub(super) fn receive_down(&mut self) -> Vec<(ConnId, Packet)> {
        let mut due = Vec::new();
        for (id, link) in &mut self.open {
            let now = self.began.elapsed();
            due.extend(std::iter::from_fn(|| link.receive_down(now)).map(|packet| (id, packet)));
        }
        due
    }

    /// When the next packet is to be sent.
    pub fn next_due(&self) -> Option<Instant> {
        Some(self.began + self.open.values().filter_map(LinkEmulator::next_arrival_down).min()?)
    }
}
