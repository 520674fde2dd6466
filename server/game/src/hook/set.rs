//! The hooks of a running game. Each call to one is kept whole, or not at all.

use super::memory::Memory;
use super::scope::{Effects, Scope, State};
use super::{ChatCommand, Decision, Hooks, Topic};
use crate::config::WorldConfig;
use crate::tick::{Command, CommandError};
use rand::SeedableRng;
use rand_pcg::Pcg32;
use secondwind_protocol::{Event, Name, Tick, limits, text};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use strum::VariantArray;

/// The longest text of a `script_failed` or `script_log` event.
const REPORT_CHARS: usize = 1000;

#[derive(Debug)]
pub(crate) struct HookSet {
    slots: Vec<Slot>,
    memory: Memory,
    /// Seeded afresh on each tick, so the generator need not be saved.
    dice: Pcg32,
    /// Commands that have yet to run, each with the index of the slot that gave it.
    commands: VecDeque<(usize, Command)>,
    /// Events for operators that have yet to be told.
    reports: Vec<Event>,
    has_acted: bool,
}

#[derive(Debug)]
struct Slot {
    hooks: Arc<dyn Hooks>,
    topics: Vec<Topic>,
    chat_commands: Vec<ChatCommand>,
    is_stopped: bool,
    spent: u32,
}

/// The game at the point of a call.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub config: &'a WorldConfig,
    pub now: Tick,
    pub state: &'a dyn State,
    /// Whether the call is only to learn what a hook would answer, so that nothing of it is kept.
    pub is_trial: bool,
}

impl HookSet {
    pub fn new(memory: Memory) -> Self {
        Self {
            slots: Vec::new(),
            memory,
            dice: Pcg32::seed_from_u64(0),
            commands: VecDeque::new(),
            reports: Vec::new(),
            has_acted: false,
        }
    }

    /// Puts these in place of the hooks that there were. The memory stays.
    pub fn replace(&mut self, hooks: Vec<Arc<dyn Hooks>>) {
        let slot = |hooks: Arc<dyn Hooks>| Slot {
            topics: Topic::VARIANTS.iter().copied().filter(|&topic| hooks.wants(topic)).collect(),
            chat_commands: hooks.chat_commands(),
            is_stopped: false,
            spent: 0,
            hooks,
        };
        self.slots = hooks.into_iter().map(slot).collect();
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// Whether a hook has given a command, or changed or refused a decision, in the latest tick.
    pub fn has_acted(&self) -> bool {
        self.has_acted
    }

    pub fn wants(&self, topic: Topic) -> bool {
        self.running().any(|slot| slot.topics.contains(&topic))
    }

    pub fn chat_commands(&self) -> impl Iterator<Item = &ChatCommand> {
        self.running().flat_map(|slot| &slot.chat_commands)
    }

    fn running(&self) -> impl Iterator<Item = &Slot> {
        self.slots.iter().filter(|slot| !slot.is_stopped)
    }

    /// Renews every budget and the dice.
    pub fn begin_tick(&mut self, seed: u64, now: Tick) {
        self.dice = Pcg32::seed_from_u64(seed ^ now.0.rotate_left(32));
        self.has_acted = false;
        for slot in &mut self.slots {
            slot.spent = 0;
        }
    }

    pub fn tick(&mut self, moment: Moment) {
        for place in 0..self.slots.len() {
            self.call(place, moment, |hooks, scope| hooks.tick(scope));
        }
    }

    pub fn hear(&mut self, moment: Moment, event: &Event) {
        for place in 0..self.slots.len() {
            self.call(place, moment, |hooks, scope| hooks.hear(scope, event));
        }
    }

    /// Puts a decision to each hook in turn, until one refuses it.
    pub fn decide(&mut self, moment: Moment, mut decision: Decision) -> Result<Decision, String> {
        let topic = decision.topic();
        for place in 0..self.slots.len() {
            if !self.slots[place].topics.contains(&topic) {
                continue;
            }
            let mut changed = decision.clone();
            let answer = self.call(place, moment, |hooks, scope| {
                let answer = hooks.decide(scope, &mut changed);
                if changed.topic() != topic {
                    scope.fail(format!("it turned a `{topic}` into another kind of decision"));
                }
                // An unchanged decision needs no check, and may hold values that a hook could not
                // set.
                if answer.is_err() || changed != decision {
                    scope.check(&changed, answer.is_err());
                }
                answer
            });
            let Some(answer) = answer else { continue };
            self.has_acted |= !moment.is_trial && (answer.is_err() || changed != decision);
            answer.map_err(|why| one_line(&why, limits::CHAT_CHARS))?;
            decision = changed;
        }
        Ok(decision)
    }

    /// Passes a line of chat to the first hook whose command it is. Returns whether there was one.
    pub fn obey(&mut self, moment: Moment, player: &Name, line: &str) -> bool {
        let Some((place, name, text)) = self.find_command(line) else { return false };
        // No player may stop a hook for everyone by what they type.
        if let Err(why) =
            self.try_call(place, moment, |hooks, scope| hooks.obey(scope, player, name, text))
        {
            self.log(place, &format!("`/{name}` from {player} failed: {why}"));
            let text = format!("/{name} did not work");
            self.commands.push_back((place, Command::Tell { player: player.to_string(), text }));
        }
        true
    }

    pub fn has_command(&self, line: &str) -> bool {
        self.find_command(line).is_some()
    }

    fn find_command<'l>(&self, line: &'l str) -> Option<(usize, &'l str, &'l str)> {
        let line = line.strip_prefix('/')?;
        let (name, text) = line.split_once(' ').unwrap_or((line, ""));
        let has_it = |slot: &Slot| {
            !slot.is_stopped && slot.chat_commands.iter().any(|command| command.name == name)
        };
        Some((self.slots.iter().position(has_it)?, name, text.trim()))
    }

    /// Has `run` carry out the oldest command that waits. Returns whether there was one.
    pub fn run_next(&mut self, run: impl FnOnce(&Command) -> Result<String, CommandError>) -> bool {
        let Some((place, command)) = self.commands.pop_front() else { return false };
        self.has_acted = true;
        if let Err(why) = run(&command) {
            let name: &str = (&command).into();
            self.log(place, &format!("`{name}` was refused: {why}"));
        }
        true
    }

    pub fn take_reports(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.reports)
    }

    /// `None` if the hook has been stopped, or fails now.
    fn call<T>(
        &mut self,
        place: usize,
        moment: Moment,
        run: impl FnOnce(&dyn Hooks, &mut Scope) -> T,
    ) -> Option<T> {
        if self.slots[place].is_stopped {
            return None;
        }
        let result = self.try_call(place, moment, run);
        if let Err(why) = &result {
            let slot = &mut self.slots[place];
            slot.is_stopped = true;
            let (script, text) = (slot.hooks.name().to_owned(), one_line(why, REPORT_CHARS));
            self.reports.push(Event::ScriptFailed { script, text });
        }
        result.ok()
    }

    /// Keeps what a call does, or else returns why it failed.
    fn try_call<T>(
        &mut self,
        place: usize,
        moment: Moment,
        run: impl FnOnce(&dyn Hooks, &mut Scope) -> T,
    ) -> Result<T, String> {
        let slot = &mut self.slots[place];
        let effects = Effects {
            writes: BTreeMap::new(),
            bytes: self.memory.bytes(),
            commands: Vec::new(),
            log: Vec::new(),
            spent: slot.spent,
            dice: self.dice.clone(),
            failure: None,
        };
        let Moment { config, now, state, is_trial } = moment;
        let mut scope = Scope { config, now, state, memory: &self.memory, effects };
        let answer = run(&*slot.hooks, &mut scope);

        let Effects { writes, bytes, commands, log, spent, dice, failure } = scope.effects;
        if let Some(why) = failure {
            // Keep the failed call's output, which tells its author why it failed.
            log.iter().for_each(|line| self.log(place, line));
            return Err(why);
        }
        if !is_trial {
            slot.spent = spent;
            self.dice = dice;
            self.memory.write(writes, bytes);
            self.commands.extend(commands.into_iter().map(|command| (place, command)));
            log.iter().for_each(|line| self.log(place, line));
        }
        Ok(answer)
    }

    fn log(&mut self, place: usize, text: &str) {
        let script = self.slots[place].hooks.name().to_owned();
        self.reports.push(Event::ScriptLog { script, text: one_line(text, REPORT_CHARS) });
    }
}

/// A hook's text may hold a player's, so it gets no more trust than that.
fn one_line(text: &str, most: usize) -> String {
    text::escape_to_one_line(&text.chars().take(most).collect::<String>())
}
