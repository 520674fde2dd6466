//! What each step does to a running game.

use super::check::Check;
use super::pattern::Pattern;
use super::step::{BotStep, Destination, Step, When};
use crate::{BrokenInvariant, Sim, SimError};
use secondwind_client::{ActionError, Identity};
use secondwind_protocol::event::Record;
use secondwind_protocol::{TICKS_PER_SECOND, Tick, Ticks};
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// How a step failed.
#[derive(Debug)]
pub(crate) struct Mismatch {
    pub expected: String,
    pub seen: String,
    /// If the game is at fault whatever the steps expect, what tells this kind of fault from others.
    pub fault: Option<String>,
}

impl Mismatch {
    pub fn new(expected: impl ToString, seen: impl ToString) -> Self {
        Self { expected: expected.to_string(), seen: seen.to_string(), fault: None }
    }

    /// Runs `play`, and takes a panic for a fault of the game's.
    pub fn catching<T>(play: impl FnOnce() -> Result<T, Self>) -> Result<T, Self> {
        catch_unwind(AssertUnwindSafe(play)).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref().copied()).unwrap_or_default();
            let kind = text.lines().next().unwrap_or_default().replace(char::is_numeric, "");
            Err(Self { fault: Some(kind), ..Self::new("no panic", format!("a panic: {text}")) })
        })
    }
}

impl From<SimError> for Mismatch {
    fn from(error: SimError) -> Self {
        let fault = match &error {
            SimError::Refused(why) => return Mismatch::new("the command to be carried out", why),
            SimError::Invariant(broken) => return broken.clone().into(),
            // The script's file and line.
            SimError::Script(text) => text.split(": ").next().map(String::from),
            SimError::Stalled(_) | SimError::Broken(_) => Some(error.to_string()),
            SimError::NoSuchBot(_) | SimError::Disconnected(..) => None,
        };
        Self { fault, ..Mismatch::new("the step to run", error) }
    }
}

impl From<BrokenInvariant> for Mismatch {
    fn from(broken: BrokenInvariant) -> Self {
        Self { fault: Some(broken.check.into()), ..Self::new("every invariant to hold", broken) }
    }
}

type Watch<'a> = &'a mut dyn FnMut(&Sim);

/// Runs the steps of one scenario.
pub(super) struct Runner {
    pub sim: Sim,
    /// How many clients `check invariants` has compared with the server.
    pub clients_compared: u64,
    /// By each match's code in lowercase.
    expectations: BTreeMap<String, Expectations>,
}

/// One match's events, less those that an `expect` has matched.
#[derive(Clone, Default)]
struct Expectations {
    /// A slot for each event so far. An `expect` empties the slot that it matches.
    untaken: Vec<Option<Record>>,
    /// The tick of the event that was taken last.
    last_taken: Tick,
}

impl Runner {
    pub fn new(sim: Sim) -> Self {
        Self { sim, clients_compared: 0, expectations: BTreeMap::new() }
    }

    pub fn try_clone(&self) -> Result<Self, SimError> {
        Ok(Self { sim: self.sim.try_clone()?, expectations: self.expectations.clone(), ..*self })
    }

    /// The selected match's expectations, with all its events so far.
    fn expectations(&mut self) -> &mut Expectations {
        let own = self.expectations.entry(self.sim.selected().to_ascii_lowercase()).or_default();
        let fresh = &self.sim.events()[own.untaken.len()..];
        own.untaken.extend(fresh.iter().map(|event| Some(event.into())));
        own
    }

    pub fn play(&mut self, step: &Step, watch: Watch) -> Result<(), Mismatch> {
        watch(&self.sim);
        match step {
            Step::Command { command, reject: false } => {
                self.sim.command(&command.to_string())?;
            }
            Step::Command { command, reject: true } => self.reject(&command.to_string())?,
            Step::Freeze => self.sim.freeze(true),
            Step::Resume => {
                self.sim.freeze(false);
                self.sim.tick()?;
            }
            Step::Wait(time) => {
                self.poll(*time, watch, |_| Ok(None::<()>))?;
            }
            Step::Bot(name, bot_step) => self.run_bot_step(name, bot_step)?,
            Step::Expect(pattern, when) => self.expect(pattern, *when, watch)?,
            Step::ExpectNo(pattern, time) => {
                if let Some(record) = self.take(pattern, *time, watch)? {
                    return Err(Mismatch::new(format!("no `{pattern}`"), line(&record)));
                }
            }
            Step::Check(check) => self.check(check, watch)?,
            Step::Select(code) => self.sim.select(code),
            Step::SelectMatchOf(name) => {
                let code = self.sim.match_of(name)?.to_owned();
                self.sim.select(&code);
            }
            Step::Restart => self.sim.restart()?,
            Step::Crash => self.sim.crash()?,
            Step::Send(step) => self.send(step)?,
            Step::Link(link) => self.sim.set_link(*link)?,
            Step::Disk { is_full } => self.sim.set_disk_full(*is_full)?,
            Step::CheckInvariants => self.clients_compared += self.sim.check_clients()?,
        }
        Ok(())
    }

    fn send(&mut self, step: &Step) -> Result<(), SimError> {
        match step {
            Step::Command { command, .. } => {
                self.sim.excuses_refusals = true;
                match self.sim.submit(command.clone()) {
                    Ok(_) | Err(SimError::Refused(_)) => {}
                    Err(error) => return Err(error),
                }
            }
            Step::Bot(name, BotStep::Join(destination, seed)) => {
                self.connect(name, destination, *seed)?;
            }
            Step::Bot(name, bot_step) => match (self.sim.connected(name), bot_step) {
                (Some(bot), BotStep::Quit) => bot.client.quit(),
                (Some(bot), BotStep::Vanish) => bot.cut_off("it vanished"),
                (Some(bot), BotStep::Act(action)) => _ = bot.client.act(action.clone()),
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    fn connect(
        &mut self,
        name: &str,
        to: &Destination,
        seed: Option<u64>,
    ) -> Result<usize, SimError> {
        let choose = |bot: Identity| match to {
            Destination::Anywhere => bot,
            Destination::Match(code) => bot.in_match(code),
            Destination::Private => bot.in_private_match(),
        };
        self.sim.connect(name, choose, seed)
    }

    fn reject(&mut self, command: &str) -> Result<(), Mismatch> {
        let expected = "the command to be refused";
        match self.sim.command(command) {
            Err(SimError::Refused(_)) => Ok(()),
            Err(other) => Err(other.into()),
            Ok(_) if self.sim.is_frozen() => Err(Mismatch::new(expected, "time is frozen")),
            Ok(_) => Err(Mismatch::new(expected, "it was carried out")),
        }
    }

    fn run_bot_step(&mut self, name: &str, bot_step: &BotStep) -> Result<(), Mismatch> {
        match bot_step {
            BotStep::Join(destination, seed) => {
                let bot = self.connect(name, destination, *seed)?;
                self.sim.finish_joining(bot)?;
            }
            BotStep::Quit => self.sim.quit(name)?,
            BotStep::Vanish => self.sim.vanish(name)?,
            BotStep::Act(action) => {
                let id = self.sim.act(name, action.clone())?;
                // Nothing was sent, so a later `expect no` would pass for the wrong reason.
                if let Some(Err(error @ ActionError::Unknown(_))) = self.sim.result(name, id)? {
                    return Err(Mismatch::new(format!("{name} to send the request"), error));
                }
            }
        }
        Ok(())
    }

    fn expect(&mut self, pattern: &Pattern, when: When, watch: Watch) -> Result<(), Mismatch> {
        let (time, due) = match when {
            When::Soon => (self.default_wait(), None),
            When::Within(time) => (time, None),
            When::After(time) => {
                let due = self.expectations().last_taken + time;
                (self.sim.now().until(due), Some(due))
            }
        };
        let expected = match due {
            Some(due) => format!("`{pattern}` on tick {}", due.0),
            None => format!("`{pattern}` by tick {}", (self.sim.now() + time).0),
        };
        let Some(record) = self.take(pattern, time, watch)? else {
            let mut untaken = self.expectations().untaken.iter().flatten();
            let near = untaken.rfind(|record| record.event == pattern.event);
            let seen = near.map_or(format!("no untaken `{}`", pattern.event), |near| {
                format!("no match; the latest of that name is {}", line(near))
            });
            return Err(Mismatch::new(expected, seen));
        };
        if due.is_some_and(|due| due != record.tick) {
            return Err(Mismatch::new(expected, line(&record)));
        }
        self.expectations().last_taken = record.tick;
        Ok(())
    }

    /// Takes the earliest match, waiting up to `time` for one.
    fn take(
        &mut self,
        pattern: &Pattern,
        time: Ticks,
        watch: Watch,
    ) -> Result<Option<Record>, Mismatch> {
        let mut searched = 0;
        self.poll(time, watch, |runner| {
            let untaken = &mut runner.expectations().untaken;
            let from = std::mem::replace(&mut searched, untaken.len());
            Ok(untaken[from..].iter_mut().find_map(|slot| slot.take_if(|r| pattern.matches(r))))
        })
    }

    fn check(&mut self, check: &Check, watch: Watch) -> Result<(), Mismatch> {
        let time = if check.bot.is_some() { self.default_wait() } else { Ticks::ZERO };
        let mut seen = String::new();
        let held = self.poll(time, watch, |Runner { sim, .. }| {
            let value = match &check.bot {
                Some(bot) => sim.view(bot)?.lookup(&check.path).map_err(|why| why.to_string()),
                None => sim.lookup(&check.path).map_err(|why| why.to_string()),
            };
            seen = match value.and_then(|value| Ok((check.holds(&value)?, value))) {
                Ok((true, _)) => return Ok(Some(())),
                Ok((false, value)) => format!("{value} on tick {}", sim.now().0),
                Err(why) => why,
            };
            Ok(None)
        })?;
        held.ok_or_else(|| Mismatch::new(check, seen))
    }

    /// Looks now and after each tick of `time`, until `look` finds something.
    fn poll<T>(
        &mut self,
        time: Ticks,
        watch: Watch,
        mut look: impl FnMut(&mut Self) -> Result<Option<T>, Mismatch>,
    ) -> Result<Option<T>, Mismatch> {
        for _ in 0..time.0 {
            if let Some(found) = look(self)? {
                return Ok(Some(found));
            }
            self.sim.tick()?;
            watch(&self.sim);
        }
        look(self)
    }

    /// How long a step waits if it names no time. A frozen game moves only when told how far.
    fn default_wait(&self) -> Ticks {
        if self.sim.is_frozen() { Ticks::ZERO } else { Ticks(TICKS_PER_SECOND) }
    }
}

fn line(record: &Record) -> String {
    serde_json::to_string(record).unwrap_or_default()
}
