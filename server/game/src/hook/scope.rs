//! All that a hook can see and do in one call.

use super::Decision;
use super::memory::{self, Memory};
use crate::config::WorldConfig;
use crate::config::limits::FILL_CELLS;
use crate::tick::Command;
use glam::DVec3;
use rand::RngExt;
use rand_pcg::Pcg32;
use secondwind_protocol::{LifeState, Name, Tick};
use serde_json::Value;
use std::collections::BTreeMap;

/// The most commands and lines of the log that one set of hooks gives in a tick. It ends any chain
/// of commands that cause events that cause commands.
const MOST_COMMANDS: u32 = 1000;
/// A `fill` counts once more for this many cells, since it may change a million.
const CELLS_PER_COMMAND: u64 = 2000;

/// The game as a hook reads it. The part that sees all the others implements it.
pub(crate) trait State {
    fn get(&self, path: &str) -> Option<Value>;
    fn player(&self, name: &str) -> Option<PlayerState>;
    fn players(&self) -> Vec<PlayerState>;
}

/// The main facts about a player. State paths give the rest.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlayerState {
    /// The player's name.
    pub name: Name,
    /// The player's team.
    pub team: Name,
    /// Standing, down or dead.
    pub state: LifeState,
    /// Whether they are connected.
    pub online: bool,
    /// The position of the player's feet.
    pub pos: DVec3,
    /// The player's health.
    pub health: f64,
    /// The item in their hand.
    pub holding: Option<Name>,
}

/// A hook's hold on the game for one call. What it remembers and commands is kept only if the call
/// ends without [failing](Self::fail).
pub struct Scope<'a> {
    pub(super) config: &'a WorldConfig,
    pub(super) now: Tick,
    pub(super) state: &'a dyn State,
    pub(super) memory: &'a Memory,
    pub(super) effects: Effects,
}

/// The effects of a hook's call so far.
pub(super) struct Effects {
    pub writes: BTreeMap<String, Option<Value>>,
    /// The size that the memory would have after the call's writes.
    pub bytes: usize,
    pub commands: Vec<Command>,
    pub log: Vec<String>,
    /// How much of this tick's [`MOST_COMMANDS`] the hook has used.
    pub spent: u32,
    pub dice: Pcg32,
    pub failure: Option<String>,
}

impl Scope<'_> {
    /// The tick that is running.
    pub fn now(&self) -> Tick {
        self.now
    }

    /// The value at a state path, such as `players.ana.health`, if there is one.
    pub fn get(&self, path: &str) -> Option<Value> {
        match path.strip_prefix("memory.") {
            Some(keys) => self.memory.get(keys).cloned(),
            None => self.state.get(path),
        }
    }

    /// The player of this name, if they have ever joined.
    pub fn player(&self, name: &str) -> Option<PlayerState> {
        self.state.player(name)
    }

    /// The players who are online, or have a body or a place kept for them, in order of first
    /// joining.
    pub fn players(&self) -> Vec<PlayerState> {
        self.state.players()
    }

    /// The value remembered under a key. All of a game's hooks share one memory.
    pub fn recall(&self, key: &str) -> Option<&Value> {
        match self.effects.writes.get(key) {
            Some(written) => written.as_ref(),
            None => self.memory.values().get(key),
        }
    }

    /// The keys under which something was remembered when this call began, in order.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.memory.values().keys().map(String::as_str)
    }

    /// Remembers a value under a key, or with null forgets it. It fails the call if the memory
    /// would be over 64 KB.
    pub fn remember(&mut self, key: &str, value: impl Into<Value>) {
        let value = Some(value.into()).filter(|value| !value.is_null());
        let old = self.recall(key);
        if old == value.as_ref() {
            return;
        }
        let bytes = self.effects.bytes - memory::size(key, old) + memory::size(key, value.as_ref());
        if bytes > memory::MOST_BYTES {
            let most = memory::MOST_BYTES;
            return self.fail(format!("the memory would be {bytes} bytes, and the most is {most}"));
        }
        self.effects.bytes = bytes;
        self.effects.writes.insert(key.to_owned(), value);
    }

    /// Gives a command, which runs later in this tick: state read in this call does not show it.
    ///
    /// One that could never work, such as a `give` of an item that the world lacks, fails the call.
    /// One that is only refused this time, such as a `heal` of the dead, is a `script_log` event.
    pub fn command(&mut self, command: Command) {
        self.spend(1);
        if let Command::Fill { x, y, z, x2, y2, z2, .. } = command {
            let sides = [x.abs_diff(x2), y.abs_diff(y2), z.abs_diff(z2)];
            let cells =
                sides.iter().fold(1, |cells: u64, &side| cells.saturating_mul(u64::from(side) + 1));
            // A fill that is too large is refused, and so costs no more than the largest allowed.
            self.spend((cells.min(FILL_CELLS) / CELLS_PER_COMMAND) as u32);
        }
        match command.check(self.config) {
            Ok(()) => self.effects.commands.push(command),
            Err(why) => self.fail(why),
        }
    }

    /// Makes a `script_log` event, which only operators see.
    pub fn log(&mut self, text: impl ToString) {
        self.spend(1);
        self.effects.log.push(text.to_string());
    }

    /// A number from 0 to just under 1, by the world's seed.
    pub fn random(&mut self) -> f64 {
        self.effects.dice.random()
    }

    /// Fails the call if the rules could not carry out a decision as it now stands. The game checks
    /// that anyway, so this is only for a hook that wants to say where it went wrong.
    pub fn check(&mut self, decision: &Decision, is_refused: bool) {
        if let Err(why) = decision.check(is_refused, self.config) {
            self.fail(why);
        }
    }

    /// Undoes this call, and stops these hooks until the next reload or restart. The game makes a
    /// `script_failed` event, and goes on.
    pub fn fail(&mut self, why: impl ToString) {
        self.effects.failure.get_or_insert_with(|| why.to_string());
    }

    /// Takes back the reason for which the call has failed, if it has, to fail with a fuller one.
    pub fn take_failure(&mut self) -> Option<String> {
        self.effects.failure.take()
    }

    fn spend(&mut self, cost: u32) {
        self.effects.spent = self.effects.spent.saturating_add(cost);
        if self.effects.spent > MOST_COMMANDS {
            self.fail(format!("it is over its budget of {MOST_COMMANDS} commands in one tick"));
        }
    }
}
