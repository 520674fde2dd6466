//! A player's movement inputs, between their arrival and the tick that applies them.

use crate::host::orders::InputProgress;
use secondwind_protocol::movement::{Aim, Input};
use secondwind_protocol::{Controls, Farewell, Goodbye, InputBatch, OwnBody, TICK, limits};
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

impl InputQueue {
    /// Keeps the inputs of a datagram that are new. If too many wait, the oldest go.
    pub fn accept(&mut self, datagram: &InputBatch, early: Duration) -> Result<(), Goodbye> {
        let (count, teleport) = (datagram.inputs.len(), datagram.teleport);
        if count > limits::INPUTS_PER_DATAGRAM || count as u32 > datagram.newest {
            return Err(Goodbye::new(Farewell::Malformed, "too many inputs in a datagram"));
        }
        let mut number = datagram.newest - count as u32;
        for &controls in &datagram.inputs {
            number += 1;
            if number > self.arrived {
                self.arrived = number;
                self.waiting.push_back(QueuedInput { number, teleport, controls, early });
            }
        }
        let excess = self.waiting.len().saturating_sub(limits::INPUTS_QUEUED);
        self.waiting.drain(..excess);
        Ok(())
    }

    /// The next input that was made after this teleport. Older ones are dropped, and cost no tick.
    pub fn next(&mut self, teleport: u32) -> Option<Input> {
        self.given = None;
        while self.given.is_none()
            && let Some(input) = self.waiting.pop_front()
        {
            self.taken = input.number;
            self.given = Some(input).filter(|input| input.teleport == teleport);
        }
        self.given.as_ref().map(|input| input.controls.input())
    }

    /// Counts the tick's input as applied, unless a teleport in that tick has undone it.
    pub fn end_tick(&mut self, teleport: Option<u32>) {
        self.early = None;
        if let Some(input) = self.given.take_if(|input| Some(input.teleport) == teleport) {
            (self.applied, self.early) = (input.number, Some(input.early));
            self.applied_count += 1;
            self.aim = input.controls.aim();
        }
        self.waiting.iter_mut().for_each(|input| input.early = input.early.saturating_add(TICK));
    }

    pub fn progress(&self) -> InputProgress {
        InputProgress { taken: self.taken, arrived: self.arrived }
    }

    /// Tells the client what has become of its inputs.
    pub fn report(&self, own: &mut OwnBody) {
        own.input = self.applied;
        own.queued = self.waiting.len() as u8;
        own.early =
            self.early.map_or(0, |early| early.as_micros().clamp(1, u32::MAX.into()) as u32);
        own.dropped = self.arrived - self.applied_count - u32::from(own.queued);
    }
}
