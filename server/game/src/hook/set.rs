//! The hooks of a running game. Each call to one is kept whole, or not at all.

use super::ledger::{Chain, Ledger, Queued, one_line};
use super::memory::Memory;
use super::namesakes::Namesakes;
use super::reads::Reads;
use super::scope::{Moment, Purpose, Scope};
use super::{ChatCommand, Decision, Hooks, Topic};
use crate::tick::{Command, CommandError};
use rand::SeedableRng;
use rand_pcg::Pcg32;
use secondwind_protocol::{Event, Name, StableMap, Tick, limits};
use serde_json::Value;
use std::cell::RefCell;
use std::sync::Arc;
use strum::VariantArray;

/// Starts the keys of the memory that record which players' names hooks have used as tags.
const NAMESAKE_KEY: &str = ".tag ";

#[derive(Clone, Debug)]
pub(crate) struct HookSet {
    slots: Vec<Slot>,
    ledger: Ledger,
    /// The kinds of decision that a hook has changed or refused in the latest tick.
    overruled: Vec<Topic>,
}

#[derive(Debug)]
struct Slot {
    hooks: Arc<dyn Hooks>,
    topics: Vec<Topic>,
    chat_commands: Vec<ChatCommand>,
    tags: Vec<String>,
}

impl Clone for Slot {
    fn clone(&self) -> Self {
        Self {
            hooks: self.hooks.for_a_clone().unwrap_or_else(|| self.hooks.clone()),
            topics: self.topics.clone(),
            chat_commands: self.chat_commands.clone(),
            tags: self.tags.clone(),
        }
    }
}

/// Why a decision was refused, and the slot of the hooks that refused it.
#[derive(Clone, Debug)]
pub(crate) struct Veto {
    slot: usize,
    pub reason: String,
}

/// What the hooks would answer to a decision, and what that answer depends on.
#[derive(Clone, Debug)]
pub(crate) struct Trial {
    pub decision: Decision,
    pub veto: Option<Veto>,
    reads: Reads,
    memory_revision: u64,
    namesakes: usize,
}

/// The values at the state paths that have been looked up at one moment.
pub(crate) type PathValues = StableMap<String, Option<Value>>;

impl HookSet {
    pub fn new(memory: Memory) -> Self {
        Self { slots: Vec::new(), ledger: Ledger::new(memory), overruled: Vec::new() }
    }

    /// Puts these in place of the hooks that there were. The memory stays.
    pub fn replace(&mut self, hooks: Vec<Arc<dyn Hooks>>) {
        let slot = |hooks: Arc<dyn Hooks>| Slot {
            topics: Topic::VARIANTS.iter().copied().filter(|&topic| hooks.wants(topic)).collect(),
            chat_commands: hooks.chat_commands(),
            tags: hooks.tags(),
            hooks,
        };
        self.slots = hooks.into_iter().map(slot).collect();
        let Ledger { memory, failures, namesakes, .. } = &mut self.ledger;
        failures.forget_places();
        *namesakes = Namesakes::default();
        memory.keys_under(NAMESAKE_KEY).for_each(|key| namesakes.add(&key[NAMESAKE_KEY.len()..]));
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    pub fn memory(&self) -> &Memory {
        &self.ledger.memory
    }

    pub fn memory_mut(&mut self) -> &mut Memory {
        &mut self.ledger.memory
    }

    pub fn overruled(&self) -> &[Topic] {
        &self.overruled
    }

    pub fn failures_this_tick(&self) -> u32 {
        self.ledger.failures.this_tick
    }

    /// How many calls have failed since the game was started or restored.
    pub fn total_failures(&self) -> u64 {
        self.ledger.failures.total
    }

    pub fn wants(&self, topic: Topic) -> bool {
        self.slots.iter().any(|slot| slot.topics.contains(&topic))
    }

    pub fn chat_commands(&self) -> impl Iterator<Item = &ChatCommand> {
        self.slots.iter().flat_map(|slot| &slot.chat_commands)
    }

    pub fn namesakes(&self) -> &Namesakes {
        &self.ledger.namesakes
    }

    /// Finds the players whose names are among the tags that the hooks declare.
    pub fn find_namesakes(&mut self, is_player: impl Fn(&str) -> bool) {
        let declared = self.slots.iter().flat_map(|slot| &slot.tags);
        declared.filter(|tag| is_player(tag)).for_each(|tag| self.ledger.namesakes.add(tag));
    }

    /// Notes that a player's name is in use as a tag. That is saved, since a hook may go on using
    /// the tag after its NPC has gone.
    pub fn add_namesake(&mut self, tag: &str) {
        if !self.is_empty() && !self.ledger.namesakes.contains(tag) {
            self.ledger.namesakes.add(tag);
            let key = format!("{NAMESAKE_KEY}{tag}");
            self.ledger.memory.replace(&key, Some(true.into()));
            self.ledger.memory.mark_changed(key);
        }
    }

    /// Renews the dice, and forgets the last tick's counts.
    pub fn begin_tick(&mut self, seed: u64, now: Tick) {
        self.overruled.clear();
        self.ledger.dice = Pcg32::seed_from_u64(seed ^ now.0.rotate_left(32));
        self.ledger.chains.clear();
        self.ledger.failures.this_tick = 0;
        self.ledger.memory.begin_tick();
    }

    pub fn tick(&mut self, moment: Moment) {
        for slot in 0..self.slots.len() {
            self.call(slot, moment, Purpose::Rule, |hooks, scope| hooks.tick(scope));
        }
    }

    /// Has each hook check its invariants. Nothing that it does is kept.
    pub fn check(&mut self, moment: Moment) {
        for slot in 0..self.slots.len() {
            let reads = RefCell::default();
            self.call(slot, moment, Purpose::Trial(&reads), |hooks, scope| hooks.check(scope));
        }
    }

    pub fn hear(&mut self, moment: Moment, event: &Event) {
        let renamed = self.ledger.namesakes.renamed_event(event);
        let event = renamed.as_ref().unwrap_or(event);
        for slot in 0..self.slots.len() {
            self.call(slot, moment, Purpose::Rule, |hooks, scope| hooks.hear(scope, event));
        }
    }

    /// Puts a decision to each hook in turn, until one refuses it.
    pub fn decide(&mut self, moment: Moment, decision: Decision) -> Result<Decision, String> {
        self.ask(moment, Purpose::Rule, decision).map_err(|veto| veto.reason)
    }

    /// Learns whether the hooks would refuse a decision. Nothing that they do is kept.
    pub fn try_out(&mut self, moment: Moment, decision: Decision) -> Trial {
        let reads = RefCell::default();
        let veto = self.ask(moment, Purpose::Trial(&reads), decision.clone()).err();
        Trial {
            decision,
            veto,
            reads: reads.into_inner(),
            memory_revision: self.ledger.memory.revision(),
            namesakes: self.ledger.namesakes.count(),
        }
    }

    /// Whether all that a trial read is unchanged, so that the hooks would answer the same again.
    pub fn still_holds(&self, trial: &Trial, moment: Moment, known: &mut PathValues) -> bool {
        let Ledger { memory, namesakes, .. } = &self.ledger;
        let is_unchanged = |(path, then): &(String, Option<Value>)| {
            known.get(path).map(|now| now == then).unwrap_or_else(|| {
                let now = namesakes.get(path, |path| moment.state.get(path));
                let is_same = now == *then;
                known.insert(path.clone(), now);
                is_same
            })
        };
        !trial.reads.is_untracked
            && trial.namesakes == namesakes.count()
            && (!trial.reads.has_read_memory || trial.memory_revision == memory.revision())
            && trial.reads.paths.iter().all(is_unchanged)
    }

    fn ask(
        &mut self,
        moment: Moment,
        purpose: Purpose,
        mut decision: Decision,
    ) -> Result<Decision, Veto> {
        let topic = decision.topic();
        self.ledger.namesakes.rename_in_decision(&mut decision);
        for slot in 0..self.slots.len() {
            if !self.slots[slot].topics.contains(&topic) {
                continue;
            }
            let mut changed = decision.clone();
            let answer = self.call(slot, moment, purpose, |hooks, scope| {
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
            let is_real = matches!(purpose, Purpose::Rule);
            let overrules = is_real && (answer.is_err() || changed != decision);
            if overrules && !self.overruled.contains(&topic) {
                self.overruled.push(topic);
            }
            answer.map_err(|why| Veto { slot, reason: one_line(&why, limits::CHAT_CHARS) })?;
            decision = changed;
        }
        Ok(decision)
    }

    /// Passes a line of chat to the first hook whose command it is. Returns whether there was one.
    pub fn obey(&mut self, moment: Moment, player: &Name, line: &str) -> bool {
        let Some((slot, name, text)) = self.find_command(line) else { return false };
        let player = &self.ledger.namesakes.for_hooks(player);
        let purpose = Purpose::ChatCommand { player, name };
        self.call(slot, moment, purpose, |hooks, scope| hooks.obey(scope, player, name, text));
        true
    }

    pub fn has_command(&self, line: &str) -> bool {
        self.find_command(line).is_some()
    }

    fn find_command<'l>(&self, line: &'l str) -> Option<(usize, &'l str, &'l str)> {
        let line = line.strip_prefix('/')?;
        let (name, text) = line.split_once(' ').unwrap_or((line, ""));
        let has_it = |slot: &Slot| slot.chat_commands.iter().any(|command| command.name == name);
        Some((self.slots.iter().position(has_it)?, name, text.trim()))
    }

    /// Takes the oldest command or report that waits. Its chain becomes the [cause](Self::cause).
    pub fn next_queued(&mut self) -> Option<Queued> {
        let (chain, queued) = self.ledger.queue.pop_front()?;
        self.ledger.cause = Some(chain);
        Some(queued)
    }

    /// Tells operators that the game refused a command of the hooks in `slot`.
    pub fn log_refusal(&mut self, slot: usize, command: &Command, why: &CommandError) {
        let name: &str = command.into();
        let line =
            Queued::log(self.slots[slot].hooks.name(), &format!("`{name}` was refused: {why}"));
        self.ledger.enqueue(vec![line]);
    }

    /// Tells operators that a hook keeps a player from an offer. The player's client will not ask
    /// for it, so no `refused` event would ever show that.
    pub fn log_veto(&mut self, decision: &Decision, Veto { slot, reason }: &Veto) {
        let (by, action, player) = match decision {
            Decision::Revive { by, player, .. } => (by, "revive".to_owned(), player),
            Decision::Action { by, action, player: Some(player), .. } => {
                (by, action.to_string(), player)
            }
            _ => return,
        };
        let text = format!("{by} is refused `{action}` on {player}: {reason}");
        let line = Queued::log(self.slots[*slot].hooks.name(), text.trim_end_matches([':', ' ']));
        // A rescuer has an offer for each means of reviving, and one line does for all of them.
        let last = self.ledger.queue.back().map(|(_, last)| last);
        if !matches!((last, &line), (Some(Queued::Report(last)), Queued::Report(new)) if last == new)
        {
            self.ledger.enqueue(vec![line]);
        }
    }

    /// The chain that caused what is now happening, if the hooks caused it.
    pub fn cause(&self) -> Option<Chain> {
        self.ledger.cause
    }

    pub fn set_cause(&mut self, cause: Option<Chain>) {
        self.ledger.cause = cause;
    }

    /// `None` if the call fails.
    fn call<T>(
        &mut self,
        slot: usize,
        moment: Moment,
        purpose: Purpose,
        run: impl FnOnce(&dyn Hooks, &mut Scope) -> T,
    ) -> Option<T> {
        let hooks = &*self.slots[slot].hooks;
        let caller = (slot, hooks.name());
        Scope::run(moment, &mut self.ledger, caller, purpose, |scope| run(hooks, scope))
    }
}
