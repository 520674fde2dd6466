//! What the host keeps for one connection. Every part of it is bounded.

use super::feed::Feed;
use super::snapshot::SIGHT;
use secondwind_protocol::codec::{self, Frames};
use secondwind_protocol::hud::{Round, Status};
use secondwind_protocol::movement::Input;
use secondwind_protocol::{
    EntityId, Farewell, Goodbye, Inputs, Message, Name, TICKS_PER_SECOND, limits,
};
use std::collections::VecDeque;

/// Datagrams that a client may send each beat on average, and at once. It needs one a beat.
const DATAGRAMS: (u32, u32) = (20, 2000);

/// A connection, which may not have said hello yet.
#[derive(Debug)]
pub(super) struct Peer {
    pub frames: Frames,
    /// Beats since it was last heard from, or since it connected if it has not logged in.
    pub quiet: u32,
    pub requests: Allowance,
    pub datagrams: Allowance,
    pub session: Option<Box<Session>>,
}

/// A token bucket.
#[derive(Debug)]
pub(super) struct Allowance {
    left: u32,
    per_beat: u32,
    most: u32,
}

/// A logged-in player's connection.
#[derive(Debug)]
pub(super) struct Session {
    pub name: Name,
    /// Known from the tick on which the game lets the player in.
    pub player: Option<EntityId>,
    pub inputs: InputQueue,
    /// How many requests have arrived.
    pub requests: u32,
    pub snapshots: u32,
    /// How far from the player there are about as many entities as a snapshot holds.
    pub horizon: f64,
    pub feed: Feed,
    pub control: Lane,

    // What it was last sent, so that only changes are.
    pub teleport: Option<u32>,
    pub status: Option<Status>,
    pub round: Option<Round>,
    pub team: Option<Name>,
}

/// The frames written to a stream.
#[derive(Debug, Default)]
pub(super) struct Lane {
    /// This beat's.
    pub bytes: Vec<u8>,
    /// How many there have ever been.
    pub frames: u32,
}

/// Inputs that have arrived and not been applied.
#[derive(Debug, Default)]
pub(super) struct InputQueue {
    /// Each with its number and the teleport that it was made after.
    waiting: VecDeque<(u32, u32, Input)>,
    newest: u32,
    pub applied: u32,
}

impl Peer {
    pub fn new() -> Self {
        let requests =
            Allowance::new(limits::REQUESTS_PER_SECOND / TICKS_PER_SECOND, limits::REQUEST_BURST);
        let (frames, datagrams) =
            (Frames::new(limits::CLIENT_FRAME_BYTES), Allowance::new(DATAGRAMS.0, DATAGRAMS.1));
        Self { frames, quiet: 0, requests, datagrams, session: None }
    }

    pub fn session(&mut self) -> Option<&mut Session> {
        self.session.as_deref_mut()
    }
}

impl Allowance {
    fn new(per_beat: u32, most: u32) -> Self {
        Self { left: most, per_beat, most }
    }

    pub fn refill(&mut self) {
        self.left = self.most.min(self.left + self.per_beat);
    }

    pub fn spend(&mut self, what: &str) -> Result<(), Goodbye> {
        let rate = self.per_beat * TICKS_PER_SECOND;
        let flooding =
            || Goodbye::new(Farewell::Flooding, format!("more than {rate} {what} a second"));
        self.left = self.left.checked_sub(1).ok_or_else(flooding)?;
        Ok(())
    }
}

impl Session {
    pub fn new(name: Name) -> Self {
        let (player, teleport, status, round, team) = Default::default();
        let (inputs, feed, control) = Default::default();
        Self {
            name,
            player,
            inputs,
            requests: 0,
            snapshots: 0,
            horizon: SIGHT,
            feed,
            control,
            teleport,
            status,
            round,
            team,
        }
    }

    pub fn send(&mut self, message: &Message) {
        self.control.push(&codec::frame(message));
    }
}

impl Lane {
    pub fn push(&mut self, frame: &[u8]) {
        self.bytes.extend_from_slice(frame);
        self.frames = self.frames.wrapping_add(1);
    }
}

impl InputQueue {
    /// Keeps the inputs of a datagram that are new. If too many wait, the oldest go.
    pub fn accept(&mut self, datagram: &Inputs) -> Result<(), Goodbye> {
        let count = datagram.inputs.len();
        let before = datagram
            .newest
            .checked_sub(count as u32)
            .filter(|_| count <= limits::INPUTS_PER_DATAGRAM);
        let before = before
            .ok_or_else(|| Goodbye::new(Farewell::Malformed, "too many inputs in a datagram"))?;
        for (at, &input) in datagram.inputs.iter().enumerate() {
            let number = before + at as u32 + 1;
            if number > self.newest {
                self.newest = number;
                self.waiting.push_back((number, datagram.teleport, input));
            }
        }
        self.waiting.drain(..self.waiting.len().saturating_sub(limits::INPUTS_QUEUED));
        Ok(())
    }

    /// The next input that was made after this teleport. Older ones are dropped, and cost no tick.
    pub fn next(&mut self, teleport: u32) -> Option<Input> {
        loop {
            let (number, made_after, input) = self.waiting.pop_front()?;
            self.applied = number;
            if made_after == teleport {
                return Some(input);
            }
        }
    }

    pub fn len(&self) -> usize {
        self.waiting.len()
    }
}
