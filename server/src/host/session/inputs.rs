//! A player's movement inputs, between their arrival and the tick that applies them.

use crate::host::orders::InputProgress;
use secondwind_protocol::movement::{Aim, Input};
use secondwind_protocol::{Controls, InputBatch, OwnBody, TICK, limits};
use std::collections::VecDeque;
use std::time::Duration;

/// Inputs that have arrived and not been applied, oldest first.
#[derive(Clone, Debug, Default)]
pub(super) struct InputQueue {
    waiting: VecDeque<QueuedInput>,
    /// The input that the tick under way has been given.
    given: Option<QueuedInput>,
    /// The numbers of the latest inputs to have arrived, to have left the queue, and to be applied.
    arrived: u32,
    taken: u32,
    applied: u32,
    applied_count: u32,
    /// How early the input was that the latest tick applied, if it applied one.
    early: Option<Duration>,
    /// Which way the player looked in the latest input that was applied.
    pub aim: Aim,
    /// How many inputs have been dropped for their teleport number since one was applied.
    pub mismatches: u32,
}

/// Inputs that will never be applied: the first, the last and why.
pub(super) type Dropped = (u32, u32, Why);

#[derive(Clone, Copy, strum::Display)]
pub(super) enum Why {
    #[strum(to_string = "no datagram had them")]
    Skipped,
    #[strum(to_string = "too many were waiting")]
    Overflow,
    #[strum(to_string = "they were made at teleport {made_at}, and the latest is {latest}")]
    Teleport { made_at: u32, latest: u32 },
}

#[derive(Clone, Debug)]
struct QueuedInput {
    number: u32,
    /// The latest teleport that the client knew of when it made the input.
    teleport: u32,
    controls: Controls,
    /// How long before the coming tick it arrived.
    early: Duration,
}

impl QueuedInput {
    fn dropped_at(&self, latest: u32) -> Dropped {
        (self.number, self.number, Why::Teleport { made_at: self.teleport, latest })
    }
}

impl InputQueue {
    /// Keeps the inputs of a datagram that are new. If too many wait, the oldest go.
    pub fn accept(
        &mut self,
        datagram: &InputBatch,
        early: Duration,
        mut note: impl FnMut(Dropped),
    ) {
        let teleport = datagram.teleport;
        let mut number = datagram.newest.saturating_sub(datagram.inputs.len() as u32);
        for &controls in &datagram.inputs {
            number += 1;
            if number > self.arrived {
                if number - 1 > self.arrived {
                    note((self.arrived + 1, number - 1, Why::Skipped));
                }
                self.arrived = number;
                self.waiting.push_back(QueuedInput { number, teleport, controls, early });
            }
        }
        let excess = self.waiting.len().saturating_sub(limits::INPUTS_QUEUED);
        self.waiting.drain(..excess).for_each(|it| note((it.number, it.number, Why::Overflow)));
    }

    /// The next input that was made after this teleport. Older ones are dropped, and cost no tick.
    pub fn next(&mut self, teleport: u32, mut note: impl FnMut(Dropped)) -> Option<Input> {
        self.given = None;
        while let Some(input) = self.waiting.pop_front() {
            self.taken = input.number;
            if input.teleport == teleport {
                return Some(self.given.insert(input).controls.input());
            }
            self.mismatches = self.mismatches.saturating_add(1);
            note(input.dropped_at(teleport));
        }
        None
    }

    /// Counts the tick's input as applied, unless a teleport in that tick has undone it.
    pub fn end_tick(&mut self, teleport: Option<u32>, mut note: impl FnMut(Dropped)) {
        self.early = None;
        match (self.given.take(), teleport) {
            (Some(input), Some(latest)) if input.teleport == latest => {
                (self.applied, self.early) = (input.number, Some(input.early));
                self.applied_count += 1;
                self.mismatches = 0;
                self.aim = input.controls.aim();
            }
            (Some(input), Some(latest)) => note(input.dropped_at(latest)),
            _ => {}
        }
        self.waiting.iter_mut().for_each(|input| input.early = input.early.saturating_add(TICK));
    }

    /// How many inputs wait, and how many of the connection's will never be applied.
    pub fn queued_and_dropped(&self) -> (u8, u32) {
        let queued = self.waiting.len() as u8;
        (queued, self.arrived - self.applied_count - u32::from(queued))
    }

    pub fn progress(&self) -> InputProgress {
        InputProgress { taken: self.taken, arrived: self.arrived }
    }

    /// Tells the client what has become of its inputs.
    pub fn report(&self, own: &mut OwnBody) {
        own.input = self.applied;
        (own.queued, own.dropped) = self.queued_and_dropped();
        own.early =
            self.early.map_or(0, |early| early.as_micros().clamp(1, u32::MAX.into()) as u32);
    }
}
