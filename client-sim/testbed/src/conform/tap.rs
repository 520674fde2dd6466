//! Stands between the client's socket and the server. It notes all that passes, and holds up, drops
//! or rewrites what a case wants.

use crate::backend::{ConnectionId, SimError};
use crate::sim::Sim;
use secondwind::{ConnId, Sockets};
use secondwind_protocol::codec::{self, Frames};
use secondwind_protocol::limits::SERVER_FRAME_BYTES;
use secondwind_protocol::{
    Controls, Datagram, EntityState, Goodbye, Hello, InputBatch, OwnBody, Packet, Profile,
    RequestFrame, Snapshot,
};
use std::collections::BTreeMap;
use std::time::Instant;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lane {
    Control,
    Terrain,
    Datagrams,
}

/// A datagram, or a frame without its length.
pub(super) type Piece = (Lane, Vec<u8>);

pub(super) struct Tap {
    pub sockets: Sockets,
    /// The client's latest connection, at the sockets and at the server.
    ends: Option<(ConnId, ConnectionId)>,
    pub log: Log,
    /// The lanes that are held up, and what has gathered in them.
    pub held_lanes: Vec<Lane>,
    pub held: Vec<Piece>,
    /// Changes each piece before the client gets it.
    pub rewrite: Box<dyn Fn(Piece) -> Piece>,
    pub loses_inputs: bool,
    /// The client's stream, then the server's two.
    streams: [Frames; 3],
    /// When each packet that waits for the server's next step arrived.
    arrived: Vec<(Packet, Instant)>,
}

/// What has passed on the latest connection.
#[derive(Default)]
pub(super) struct Log {
    pub hello: Option<(Hello, Profile)>,
    /// Each frame after the hello, if it could be read.
    pub requests: Vec<Option<RequestFrame>>,
    /// Each datagram from the client, and the latest input that it had been told was applied.
    pub batches: Vec<(InputBatch, u32)>,
    /// Each input as it first came, with its batch's teleport number.
    pub inputs: BTreeMap<u32, (Controls, u32)>,
    /// The snapshots that the client has been sent.
    pub snapshots: Vec<(Snapshot, Vec<EntityState>)>,
    pub terrain_frames: u32,
    pub closed_by_client: Option<Goodbye>,
    pub closed_by_server: Option<Goodbye>,
}

impl Log {
    /// The client's body, in the latest snapshot that it has been sent.
    pub fn own(&self) -> Option<OwnBody> {
        self.snapshots.last()?.0.own
    }

    /// The number of the latest input that it has been told was applied.
    pub fn applied(&self) -> u32 {
        self.own().map_or(0, |own| own.input)
    }

    /// The number of the latest input that it has sent.
    pub fn newest(&self) -> u32 {
        self.inputs.last_key_value().map_or(0, |(&number, _)| number)
    }
}

/// A batch's inputs, each after its number.
pub(super) fn numbered(batch: &InputBatch) -> impl Iterator<Item = (u32, Controls)> {
    let numbers = (0..=batch.newest).rev();
    numbers.zip(batch.inputs.iter().rev().copied())
}

impl Tap {
    pub fn new(sockets: Sockets) -> Self {
        Self {
            sockets,
            ends: None,
            log: Log::default(),
            held_lanes: Vec::new(),
            held: Vec::new(),
            rewrite: Box::new(|piece| piece),
            loses_inputs: false,
            streams: new_streams(),
            arrived: Vec::new(),
        }
    }

    /// Starts a new log, for the connection that the client is about to make.
    pub fn expect_connection(&mut self) {
        self.log = Log::default();
    }

    /// Reads the sockets.
    pub fn receive(&mut self, sim: &mut Sim) -> Result<(), SimError> {
        for (conn, packet, age) in self.sockets.receive() {
            if self.ends.is_none_or(|(latest, _)| latest != conn) {
                // A connection begins with its hello, so anything else is the last of an earlier one.
                if !matches!(packet, Packet::Control(_)) || self.log.hello.is_some() {
                    continue;
                }
                self.ends = Some((conn, sim.connect_guest()?));
                (self.log, self.streams) = (Log::default(), new_streams());
                self.held.clear();
                self.arrived.clear();
            }
            self.note_arrival(&packet);
            if !(self.loses_inputs && matches!(packet, Packet::Datagram(_))) {
                self.arrived.push((packet, Instant::now() - age));
            }
        }
        Ok(())
    }

    fn note_arrival(&mut self, packet: &Packet) {
        let (log, stream) = (&mut self.log, &mut self.streams[0]);
        // Whatever cannot be read is left for the server to refuse, with its reason.
        match packet {
            Packet::Control(bytes) => {
                stream.push(bytes);
                while let Ok(Some(frame)) = stream.pop() {
                    match log.hello {
                        None => log.hello = Hello::decode(&frame).ok(),
                        Some(_) => log.requests.push(codec::decode(&frame).ok().flatten()),
                    }
                }
            }
            Packet::Datagram(bytes) => {
                let Some(batch) = log.hello.as_ref().and(InputBatch::decode(bytes).ok()) else {
                    return;
                };
                for (number, controls) in numbered(&batch) {
                    log.inputs.entry(number).or_insert((controls, batch.teleport));
                }
                log.batches.push((batch, log.applied()));
            }
            Packet::Close(goodbye) => log.closed_by_client = Some(goodbye.clone()),
            Packet::Terrain(_) => {}
        }
    }

    /// Gives the server what has arrived, for the step that it is about to take.
    pub fn hand_over(&mut self, sim: &mut Sim) {
        let Some((_, guest)) = self.ends else { return };
        for (packet, arrived) in self.arrived.drain(..) {
            sim.backend.send_early(guest, packet, arrived.elapsed());
        }
    }

    /// Passes on what the server has sent.
    pub fn forward(&mut self, sim: &mut Sim) {
        let Some((_, guest)) = self.ends else { return };
        let mut pieces = Vec::new();
        let mut goodbye = None;
        for packet in sim.take_packets_for(guest) {
            let (lane, stream, bytes) = match packet {
                Packet::Control(bytes) => (Lane::Control, &mut self.streams[1], bytes),
                Packet::Terrain(bytes) => (Lane::Terrain, &mut self.streams[2], bytes),
                Packet::Datagram(bytes) => {
                    pieces.push((Lane::Datagrams, bytes.to_vec()));
                    continue;
                }
                Packet::Close(last) => {
                    goodbye = Some(last);
                    break;
                }
            };
            stream.push(&bytes);
            pieces.extend(std::iter::from_fn(|| Some((lane, stream.pop().ok()??.to_vec()))));
        }
        let pieces = pieces.into_iter().map(&self.rewrite);
        let (held, free): (Vec<_>, _) =
            pieces.partition(|(lane, _)| self.held_lanes.contains(lane));
        self.held.extend(held);
        self.send(free);
        goodbye.into_iter().for_each(|goodbye| self.close(goodbye));
    }

    /// Sends pieces to the client. Frames that follow each other in a lane share a packet.
    pub fn send(&mut self, pieces: Vec<Piece>) {
        for run in pieces.chunk_by(|a, b| a.0 == b.0 && a.0 != Lane::Datagrams) {
            let frames = || run.iter().flat_map(|(_, bytes)| framed(bytes)).collect();
            let packet = match &run[0] {
                (Lane::Control, _) => Packet::Control(frames()),
                (Lane::Terrain, _) => {
                    self.log.terrain_frames += run.len() as u32;
                    Packet::Terrain(frames())
                }
                (Lane::Datagrams, bytes) => {
                    if let Ok(Some(Datagram::Snapshot(head, entities))) = Datagram::decode(bytes) {
                        self.log.snapshots.push((head, entities));
                    }
                    Packet::Datagram(bytes.clone().into())
                }
            };
            self.send_packet(packet);
        }
    }

    /// Ends the connection at the sockets.
    pub fn close(&mut self, goodbye: Goodbye) {
        self.log.closed_by_server = Some(goodbye.clone());
        self.send_packet(Packet::Close(goodbye));
    }

    pub fn send_packet(&mut self, packet: Packet) {
        if let Some((conn, _)) = self.ends {
            self.sockets.send(conn, packet);
        }
    }
}

/// The bytes of a frame, after their length.
pub(super) fn framed(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_le_bytes(), bytes].concat()
}

fn new_streams() -> [Frames; 3] {
    std::array::from_fn(|_| Frames::new(SERVER_FRAME_BYTES))
}
