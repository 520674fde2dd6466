//! All that calls to hooks change: the memory, the dice, and the queue of what they have ordered.

use super::failures::Failures;
use super::memory::Memory;
use super::namesakes::Namesakes;
use crate::tick::Command;
use rand::SeedableRng;
use rand_pcg::Pcg32;
use secondwind_protocol::{Event, text};
use std::collections::VecDeque;

/// The longest text of a `script_failed` or `script_log` event.
pub(super) const REPORT_CHARS: usize = 1000;

#[derive(Clone, Debug)]
pub(super) struct Ledger {
    pub memory: Memory,
    /// Seeded afresh on each tick, so the generator need not be saved.
    pub dice: Pcg32,
    pub queue: VecDeque<(Chain, Queued)>,
    /// How many commands each of this tick's chains has given.
    pub chains: Vec<u32>,
    /// The chain that caused what hooks are now being called about, if one did.
    pub cause: Option<Chain>,
    pub failures: Failures,
    pub namesakes: Namesakes,
}

/// All that follows from one call within its tick: the events that its commands cause, the calls
/// about those events, their commands, and so on. A chain has a budget of commands, so it ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Chain(pub(super) usize);

/// What a hook has left for the game to do.
#[derive(Clone, Debug)]
pub(crate) enum Queued {
    /// A command, and the index of the hooks that gave it.
    Command(usize, Command),
    /// An event for operators.
    Report(Event),
}

impl Ledger {
    pub fn new(memory: Memory) -> Self {
        Self {
            memory,
            dice: Pcg32::seed_from_u64(0),
            queue: VecDeque::new(),
            chains: Vec::new(),
            cause: None,
            failures: Failures::default(),
            namesakes: Namesakes::default(),
        }
    }

    /// Queues one call's output. It joins the chain that caused the call, or else starts one.
    pub fn enqueue(&mut self, output: Vec<Queued>) {
        if output.is_empty() {
            return;
        }
        let chain = self.cause.unwrap_or_else(|| {
            self.chains.push(0);
            Chain(self.chains.len() - 1)
        });
        self.queue.extend(output.into_iter().map(|queued| (chain, queued)));
    }
}

impl Queued {
    pub(super) fn log(script: &str, text: &str) -> Self {
        let (script, text) = (script.to_owned(), one_line(text, REPORT_CHARS));
        Self::Report(Event::ScriptLog { script, text })
    }
}

/// A hook's text may hold a player's, so it gets no more trust than that.
pub(super) fn one_line(text: &str, most: usize) -> String {
    text::escape_to_one_line(&text.chars().take(most).collect::<String>())
}
