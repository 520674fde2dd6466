//! All that a hook can see and do in one call.

use super::Decision;
use super::failures::Source;
use super::ledger::{Ledger, Queued, REPORT_CHARS, one_line};
use super::memory::MOST_BYTES;
use super::reads::Reads;
use crate::config::WorldConfig;
use crate::config::limits::{FILL_CELLS, HIDDEN_SPOT_BLOCKS};
use crate::tick::Command;
use glam::DVec3;
use rand::RngExt;
use rand_pcg::Pcg32;
use secondwind_protocol::{Event, LifeState, Name, Tick};
use serde_json::Value;
use std::cell::RefCell;
use std::ops::RangeInclusive;

/// The most commands and lines of the log that one call gives. All the calls that follow from them
/// in that tick share as many again, which ends any chain of commands that cause commands.
const MOST_COMMANDS: u32 = 1000;
/// A `fill` counts once more for this many cells, since it may change a million.
const CELLS_PER_COMMAND: u64 = 2000;
/// The most lines that a failed call leaves in the log.
const LINES_KEPT: usize = 10;

/// The game as a hook reads it. The part that sees all the others implements it.
pub(crate) trait State {
    fn get(&self, path: &str) -> Option<Value>;
    fn player(&self, name: &str) -> Option<PlayerState>;
    fn players(&self) -> Vec<PlayerState>;
    /// See [`Scope::period`].
    fn period(&self) -> u64;
    /// See [`Scope::hidden_spot`]. `pick`, from 0 to 1, chooses among such places.
    fn hidden_spot(&self, distances: RangeInclusive<f64>, pick: f64) -> Option<DVec3>;
}

/// The game at the point of a call.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub config: &'a WorldConfig,
    pub now: Tick,
    pub state: &'a dyn State,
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
    /// Whether the server plays them.
    pub bot: bool,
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
    moment: Moment<'a>,
    ledger: &'a mut Ledger,
    /// The index and the name of the hooks that are called.
    slot: usize,
    name: &'a str,
    purpose: Purpose<'a>,
    call: Call,
}

/// Why hooks are called.
#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    Rule,
    ChatCommand {
        player: &'a Name,
        name: &'a str,
    },
    /// Only to learn what they would answer, so nothing of the call is kept.
    Trial(&'a RefCell<Reads>),
}

/// What a call has done so far, and how to undo it.
struct Call {
    /// The old value of each entry of the memory that was written, oldest first.
    overwritten: Vec<(String, Option<Value>)>,
    dice_before: Pcg32,
    commands: Vec<Command>,
    log: Vec<String>,
    /// How much of [`MOST_COMMANDS`] the call has used.
    spent: u32,
    failure: Option<String>,
}

impl Call {
    fn new(ledger: &Ledger) -> Self {
        Self {
            overwritten: Vec::new(),
            dice_before: ledger.dice.clone(),
            commands: Vec::new(),
            log: Vec::new(),
            spent: 0,
            failure: None,
        }
    }
}

impl<'a> Scope<'a> {
    /// Makes one call to the hooks in `slot`. Returns `None` if the call fails.
    pub(super) fn run<T>(
        moment: Moment<'a>,
        ledger: &'a mut Ledger,
        (slot, name): (usize, &'a str),
        purpose: Purpose<'a>,
        run: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        let mut scope = Self { call: Call::new(ledger), moment, ledger, slot, name, purpose };
        let answer = scope.separately(run);
        // Only a trial has left anything here.
        let Self { mut call, ledger, .. } = scope;
        if matches!(purpose, Purpose::Trial(_)) {
            undo(ledger, &mut call);
        }
        answer
    }

    /// Runs a part of this call as a call of its own, which has its own budget of commands and is
    /// kept or undone by itself. Returns `None` if that part fails.
    pub fn separately<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let outer = std::mem::replace(&mut self.call, Call::new(self.ledger));
        let answer = run(self);
        let mut call = std::mem::replace(&mut self.call, outer);
        let is_trial = matches!(self.purpose, Purpose::Trial(_));
        if !is_trial {
            for (key, _) in &call.overwritten {
                self.ledger.memory.mark_changed(key.clone());
            }
        }
        if let Some(why) = call.failure.take() {
            undo(self.ledger, &mut call);
            self.report(&why, &call.log);
            return None;
        }
        if is_trial {
            self.call.overwritten.append(&mut call.overwritten);
            return Some(answer);
        }
        if let Some(chain) = self.ledger.cause {
            self.ledger.chains[chain.0] += call.spent;
        }
        let log = call.log.iter().map(|line| Queued::log(self.name, line));
        let commands = call.commands.into_iter().map(|it| Queued::Command(self.slot, it));
        self.ledger.enqueue(log.chain(commands).collect());
        Some(answer)
    }

    /// Counts a failure, and tells operators of it unless they have been told lately.
    fn report(&mut self, why: &str, log: &[String]) {
        let is_chat_command = matches!(self.purpose, Purpose::ChatCommand { .. });
        let source = Source { slot: self.slot, is_chat_command };
        let mut output = Vec::new();
        if self.ledger.failures.count(source, why, self.moment.now) {
            // The call's last lines tell its author why it failed.
            let last_lines = &log[log.len().saturating_sub(LINES_KEPT)..];
            output.extend(last_lines.iter().map(|line| Queued::log(self.name, line)));
            output.push(match self.purpose {
                Purpose::ChatCommand { player, name } => {
                    Queued::log(self.name, &format!("`/{name}` from {player} failed: {why}"))
                }
                _ => Queued::Report(Event::ScriptFailed {
                    script: self.name.to_owned(),
                    text: one_line(why, REPORT_CHARS),
                }),
            });
        }
        if let Purpose::ChatCommand { player, name } = self.purpose {
            let (player, text) = (player.to_string(), format!("/{name} did not work"));
            output.push(Queued::Command(self.slot, Command::Tell { player, text }));
        }
        self.ledger.enqueue(output);
    }

    fn note_read(&self, note: impl FnOnce(&mut Reads)) {
        if let Purpose::Trial(reads) = self.purpose {
            note(&mut reads.borrow_mut());
        }
    }

    /// The tick that is running.
    pub fn now(&self) -> Tick {
        self.note_read(|reads| reads.is_untracked = true);
        self.moment.now
    }

    /// A number that rises when a round ends, and again when the world is reset for the next.
    pub fn period(&self) -> u64 {
        self.note_read(|reads| reads.is_untracked = true);
        self.moment.state.period()
    }

    /// The value at a state path, such as `players.ana.health`, if there is one.
    pub fn get(&self, path: &str) -> Option<Value> {
        if let Some(keys) = path.strip_prefix("memory.") {
            self.note_read(|reads| reads.has_read_memory = true);
            return self.ledger.memory.get(keys).cloned();
        }
        let value = self.ledger.namesakes.get(path, |path| self.moment.state.get(path));
        self.note_read(|reads| reads.add_path(path, value.as_ref()));
        value
    }

    /// The player of this name, if they have ever joined.
    pub fn player(&self, name: &str) -> Option<PlayerState> {
        self.note_read(|reads| reads.is_untracked = true);
        let namesakes = &self.ledger.namesakes;
        let mut player = self.moment.state.player(name).filter(|_| !namesakes.contains(name))?;
        namesakes.rename(&mut player.name);
        Some(player)
    }

    /// The players who are online, or have a body or a place kept for them, in order of first
    /// joining.
    pub fn players(&self) -> Vec<PlayerState> {
        self.note_read(|reads| reads.is_untracked = true);
        let mut players = self.moment.state.players();
        players.iter_mut().for_each(|player| self.ledger.namesakes.rename(&mut player.name));
        players
    }

    /// The value remembered under a key. All of a game's hooks share one memory.
    pub fn recall(&self, key: &str) -> Option<&Value> {
        self.note_read(|reads| reads.has_read_memory = true);
        self.ledger.memory.entry(key)
    }

    /// The keys under which something is remembered, in order. Keys that start with a dot are
    /// private, and are left out.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.note_read(|reads| reads.has_read_memory = true);
        self.ledger.memory.listed().map(|(key, _)| key.as_str())
    }

    /// The keys that start with `prefix`, in order, whether or not they are private.
    pub fn keys_under(&self, prefix: &str) -> impl DoubleEndedIterator<Item = &str> {
        self.note_read(|reads| reads.has_read_memory = true);
        self.ledger.memory.keys_under(prefix)
    }

    /// Remembers a value under a key, or with null forgets it. It fails the call if the memory
    /// would grow past 64 MB.
    pub fn remember(&mut self, key: &str, value: impl Into<Value>) {
        let value = Some(value.into()).filter(|value| !value.is_null());
        if self.recall(key) == value.as_ref() {
            return;
        }
        let memory = &mut self.ledger.memory;
        let before = memory.bytes();
        self.call.overwritten.push((key.to_owned(), memory.replace(key, value)));
        let bytes = memory.bytes();
        if bytes > MOST_BYTES.max(before) {
            self.fail(format!("the memory would be {bytes} bytes, and the most is {MOST_BYTES}"));
        }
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
        match command.check(self.moment.config) {
            Ok(()) => self.call.commands.push(command),
            Err(why) => self.fail(why),
        }
    }

    /// Makes a `script_log` event, which only operators see.
    pub fn log(&mut self, text: impl ToString) {
        self.spend(1);
        self.call.log.push(text.to_string());
    }

    /// A number from 0 to just under 1, from the game's dice.
    pub fn random(&mut self) -> f64 {
        self.note_read(|reads| reads.is_untracked = true);
        self.ledger.dice.random()
    }

    /// A place that no player can see, and from which an NPC could walk to one who stands. It is at
    /// least `near` from everyone, and at most `far` from that player. The dice choose among such places.
    pub fn hidden_spot(&mut self, near: f64, far: f64) -> Option<DVec3> {
        if !(0.0 <= near && near < far && far <= HIDDEN_SPOT_BLOCKS as f64) {
            self.fail(format!("`near` and `far` must rise, from 0 to {HIDDEN_SPOT_BLOCKS}"));
            return None;
        }
        let pick = self.random();
        self.moment.state.hidden_spot(near..=far, pick)
    }

    /// Fails the call if the rules could not carry out a decision as it now stands. The game checks
    /// that anyway, so this is only for a hook that wants to say where it went wrong.
    pub fn check(&mut self, decision: &Decision, is_refused: bool) {
        if let Err(why) = decision.check(is_refused, self.moment.config) {
            self.fail(why);
        }
    }

    /// Undoes this call. The hooks are called again as usual. The game counts the failure, and makes
    /// a `script_failed` event, at most once a minute for the same text before the first `: `.
    pub fn fail(&mut self, why: impl ToString) {
        self.call.failure.get_or_insert_with(|| why.to_string());
    }

    /// Takes back the reason for which the call has failed, if it has, to fail with a fuller one.
    pub fn take_failure(&mut self) -> Option<String> {
        self.call.failure.take()
    }

    /// How much of its budget of commands this call has used.
    pub fn commands_spent(&self) -> u32 {
        self.call.spent
    }

    fn spend(&mut self, cost: u32) {
        self.call.spent = self.call.spent.saturating_add(cost);
        let by_chain = self.ledger.cause.map_or(0, |chain| self.ledger.chains[chain.0]);
        if self.call.spent.saturating_add(by_chain) > MOST_COMMANDS {
            let whose = if by_chain > 0 { ", with the calls that led to it" } else { "" };
            self.fail(format!("it is over its budget of {MOST_COMMANDS} commands{whose}"));
        }
    }
}

fn undo(ledger: &mut Ledger, call: &mut Call) {
    for (key, old) in call.overwritten.drain(..).rev() {
        ledger.memory.replace(&key, old);
    }
    ledger.dice = call.dice_before.clone();
}
