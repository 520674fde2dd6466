//! The player's own body: moved at once by each input, and corrected by each snapshot.

use super::input_clock::InputClock;
use super::terrain::Terrain;
use secondwind_protocol::limits::{INPUTS_PER_DATAGRAM, INPUTS_QUEUED};
use secondwind_protocol::movement::{self, Body, Gait};
use secondwind_protocol::{Blocks, Controls, DVec3, InputBatch, OwnBody, Tick};
use std::collections::VecDeque;
use std::time::Duration;

/// No link needs more inputs than this to wait at the server. They pile up in a stall or a freeze.
const MOST_QUEUED: u8 = 3;

#[derive(Clone, Debug, Default)]
pub(crate) struct Prediction {
    /// The body as the server last gave it.
    pub confirmed: Option<Body>,
    pub gait: Option<Gait>,
    /// How often the server's result for an input was not the predicted one.
    pub corrections: u32,
    /// The inputs that the server has not applied, up to number `newest`, and where each leads.
    unapplied: VecDeque<(Controls, Body)>,
    pub newest: u32,
    teleport: u32,
    queued: u8,
    clock: InputClock,
    /// The terrain's revision when the unapplied inputs were last replayed.
    replayed_on: u64,
}

impl Prediction {
    /// The body after every input made so far.
    pub fn body(&self) -> Option<Body> {
        self.unapplied.back().map(|&(_, body)| body).or(self.confirmed)
    }

    /// Whether the server has the body where the client has it.
    pub fn is_settled(&self) -> bool {
        self.body() == self.confirmed
    }

    /// The number of the last input that moves the body and has yet to be applied, or else 0.
    pub fn last_move(&self) -> u32 {
        let first = self.newest + 1 - self.unapplied.len() as u32;
        let mut pos = self.confirmed.unwrap_or_default().pos;
        let mut last = 0;
        for (number, (_, body)) in (first..).zip(&self.unapplied) {
            if body.pos != pos {
                last = number;
            }
            pos = body.pos;
        }
        last
    }

    /// Whether a snapshot has shown that the server has every input made so far.
    pub fn is_heard(&self) -> bool {
        self.unapplied.len() <= self.queued.into()
    }

    /// Begins a tick, and says whether to make an input on it. Each tick that is skipped shortens
    /// the server's queue by one.
    pub fn begin_tick(&mut self) -> bool {
        self.clock.begin_tick();
        if self.queued > MOST_QUEUED {
            self.queued -= 1;
            return false;
        }
        self.unapplied.len() < INPUTS_QUEUED && !self.clock.is_a_tick_early(self.newest + 1)
    }

    /// Sets how long the present tick lasts, and returns that.
    pub fn end_tick(&mut self) -> Duration {
        self.clock.stretch_for(self.newest + 1)
    }

    pub fn push(&mut self, blocks: &impl Blocks, input: Controls) {
        let Some(body) = self.body() else { return };
        self.newest += 1;
        self.clock.note_input(self.newest);
        self.unapplied.push_back((input, stepped(blocks, body, input, self.gait)));
    }

    /// A teleport is announced both by a message and in snapshots. Only the first to arrive counts.
    pub fn teleport(&mut self, number: u32, to: DVec3) {
        if number > self.teleport {
            self.teleport = number;
            self.confirmed = Some(Body::at(to));
            self.unapplied.clear();
        }
    }

    /// Starts again from the server's body, and replays the inputs that it has yet to apply.
    pub fn reconcile(&mut self, terrain: &Terrain, own: OwnBody, tick: Tick) {
        self.teleport(own.teleport, own.body.pos);
        if own.teleport < self.teleport {
            return;
        }
        self.clock.note_report(own.input, own.early, tick);
        let waiting = self.newest.saturating_sub(own.input) as usize;
        let applied = self.unapplied.len().saturating_sub(waiting);
        let predicted = self.unapplied.drain(..applied).next_back();
        // A body that is held still may be moved by others, which no client could foresee.
        if own.gait.is_some() && predicted.is_some_and(|(_, body)| body.pos != own.body.pos) {
            self.corrections += 1;
        }
        let expected = predicted.map(|(_, body)| body).or(self.confirmed);
        let is_as_expected = expected == Some(own.body)
            && self.gait == own.gait
            && self.replayed_on == terrain.revision();
        self.confirmed = Some(own.body);
        self.gait = own.gait;
        self.queued = own.queued;
        self.replayed_on = terrain.revision();
        // The same inputs from the same start would lead where they did before.
        if is_as_expected {
            return;
        }
        let mut body = own.body;
        for (input, result) in &mut self.unapplied {
            body = stepped(terrain, body, *input, own.gait);
            *result = body;
        }
    }

    pub fn datagram(&self, terrain_frames: u32) -> InputBatch {
        let older = self.unapplied.len().saturating_sub(INPUTS_PER_DATAGRAM);
        let mut batch = InputBatch::default();
        batch.terrain_frames = terrain_frames;
        batch.teleport = self.teleport;
        batch.newest = self.newest;
        batch.inputs = self.unapplied.iter().skip(older).map(|&(input, _)| input).collect();
        batch
    }
}

fn stepped(blocks: &impl Blocks, mut body: Body, input: Controls, gait: Option<Gait>) -> Body {
    if let Some(gait) = gait {
        movement::step(blocks, &mut body, input.input(), gait);
    }
    body
}
