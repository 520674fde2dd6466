//! A player's movement inputs, between their arrival and the tick that applies them.

use secondwind_protocol::movement::{Aim, Input};
use secondwind_protocol::{Controls, Farewell, Goodbye, InputBatch, limits};
use std::collections::VecDeque;

/// Inputs that have arrived and not been applied, oldest first.
#[derive(Debug, Default)]
pub(super) struct InputQueue {
    waiting: VecDeque<QueuedInput>,
    /// The number of the latest input to have arrived.
    pub arrived: u32,
    /// The number of the latest input to have left the queue.
    pub applied: u32,
    /// Which way the player looked in the latest input that was applied.
    pub aim: Aim,
}

#[derive(Debug)]
struct QueuedInput {
    number: u32,
    /// The latest teleport that the client knew of when it made the input.
    teleport: u32,
    controls: Controls,
}

impl InputQueue {
    /// Keeps the inputs of a datagram that are new. If too many wait, the oldest go.
    pub fn accept(&mut self, datagram: &InputBatch) -> Result<(), Goodbye> {
        let count = datagram.inputs.len();
        if count > limits::INPUTS_PER_DATAGRAM || count as u32 > datagram.newest {
            return Err(Goodbye::new(Farewell::Malformed, "too many inputs in a datagram"));
        }
        let mut number = datagram.newest - count as u32;
        for &controls in &datagram.inputs {
            number += 1;
            if number > self.arrived {
                self.arrived = number;
                self.waiting.push_back(QueuedInput {
                    number,
                    teleport: datagram.teleport,
                    controls,
                });
            }
        }
        let excess = self.waiting.len().saturating_sub(limits::INPUTS_QUEUED);
        self.waiting.drain(..excess);
        Ok(())
    }

    /// The next input that was made after this teleport. Older ones are dropped, and cost no tick.
    pub fn next(&mut self, teleport: u32) -> Option<Input> {
        while let Some(queued) = self.waiting.pop_front() {
            self.applied = queued.number;
            if queued.teleport == teleport {
                self.aim = queued.controls.aim();
                return Some(queued.controls.input());
            }
        }
        None
    }

    pub fn len(&self) -> usize {
        self.waiting.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use secondwind_protocol::Controls;

    fn datagram(teleport: u32, newest: u32, count: usize) -> InputBatch {
        let inputs = vec![Controls::default(); count];
        InputBatch::builder()
            .terrain_frames(0)
            .teleport(teleport)
            .newest(newest)
            .inputs(inputs)
            .build()
    }

    #[test]
    fn an_input_that_comes_twice_is_queued_once() {
        let mut queue = InputQueue::default();
        queue.accept(&datagram(0, 2, 2)).unwrap();
        queue.accept(&datagram(0, 3, 3)).unwrap();
        assert_eq!(queue.len(), 3);
    }

    #[test]
    fn inputs_from_before_a_teleport_are_skipped() {
        let mut queue = InputQueue::default();
        queue.accept(&datagram(0, 2, 2)).unwrap();
        queue.accept(&datagram(1, 3, 1)).unwrap();
        assert!(queue.next(1).is_some());
        assert_eq!(queue.applied, 3);
    }

    #[test]
    fn a_datagram_cannot_hold_more_inputs_than_were_ever_made() {
        assert!(InputQueue::default().accept(&datagram(0, 1, 2)).is_err());
    }
}
