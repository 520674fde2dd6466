//! A game that is played by a scenario's steps as they are made up, so that a file can play it again.

use super::error::BadScenario;
use super::header::Header;
use super::play::{Mismatch, Runner};
use super::step::Step;
use crate::{Setup, Sim, SimError};
use secondwind::Census;
use secondwind_protocol::{Event, Ticks};
use std::path::Path;
use std::sync::Arc;
use toml::Value;

/// How many lines of its story a game tells.
const STORY_LINES: usize = 25;

/// The parts of a scenario file.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Draft {
    /// A built-in world, or a path from the working folder.
    pub world: String,
    /// Lines of TOML, each of which sets one key.
    pub keys: Vec<String>,
    pub steps: Vec<String>,
}

impl Draft {
    /// The name that messages give to a draft. It is in the working folder.
    pub const FILE: &str = "scenario";

    /// Sets a key, which is given as `--set` takes it.
    pub fn set(&mut self, setting: &str) {
        let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
        let value = value.parse::<Value>().map_or_else(|_| quoted(value), |_| value.to_owned());
        let start = format!("{} = ", key.trim());
        self.keys.retain(|line| !line.starts_with(&start));
        self.keys.push(start + &value);
    }

    /// Adds a step. Two waits in a row become one.
    pub fn push(&mut self, step: String) {
        match (self.steps.last_mut(), ticks_of(&step)) {
            (Some(last), Some(more)) if let Some(ticks) = ticks_of(last) => {
                *last = wait(ticks + more)
            }
            _ => self.steps.push(step),
        }
    }

    /// The file's text. Its last step makes sure that it asserts something.
    pub fn text(&self) -> String {
        let last = "check invariants".to_owned();
        let steps = self.steps.iter().chain((self.steps.last() != Some(&last)).then_some(&last));
        let steps: String = steps.map(|step| format!("  {},\n", quoted(step))).collect();
        let keys: String = self.keys.iter().map(|line| format!("{line}\n")).collect();
        format!("world = {}\n{keys}\nsteps = [\n{steps}]\n", quoted(&self.world))
    }

    pub fn setup(&self) -> Result<Setup, BadScenario> {
        let (file, text) = (Path::new(Self::FILE), self.text());
        Ok(Header::parse(file, &text)?.setup(file, &text)?.0)
    }
}

/// The step that waits this many ticks.
pub(crate) fn wait(ticks: u32) -> String {
    format!("wait {ticks}t")
}

/// The reverse of [`wait`].
pub(crate) fn ticks_of(step: &str) -> Option<u32> {
    step.strip_prefix("wait ")?.strip_suffix('t')?.parse().ok()
}

fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

/// A game, and the scenario that has played it so far.
pub(crate) struct Transcript {
    runner: Runner,
    draft: Draft,
    /// How many events there were before each step.
    events_before: Vec<usize>,
}

impl Transcript {
    /// Starts the game of a draft that has no steps yet. `setup` is that draft's.
    pub fn start(draft: Draft, setup: &Setup) -> Result<Self, SimError> {
        Ok(Self { runner: Runner::new(setup.start()?), draft, events_before: Vec::new() })
    }

    pub fn try_clone(&self) -> Result<Self, SimError> {
        let (draft, events_before) = (self.draft.clone(), self.events_before.clone());
        Ok(Self { runner: self.runner.try_clone()?, draft, events_before })
    }

    pub fn play(&mut self, text: impl Into<String>) -> Result<(), Mismatch> {
        let text = text.into();
        let step =
            text.parse().map_err(|why| Mismatch::new(format!("`{text}` to be a step"), why))?;
        self.run(text, &step)
    }

    pub fn wait(&mut self, ticks: u32) -> Result<(), Mismatch> {
        if ticks == 0 { Ok(()) } else { self.run(wait(ticks), &Step::Wait(Ticks(ticks))) }
    }

    fn run(&mut self, text: String, step: &Step) -> Result<(), Mismatch> {
        self.draft.push(text);
        self.events_before.resize(self.draft.steps.len(), self.runner.sim.events().len());
        Mismatch::catching(|| self.runner.play(step, &mut |_| {}))
    }

    pub fn sim(&self) -> &Sim {
        &self.runner.sim
    }

    /// The game, to look into its clients. Whatever changes it must be a step.
    pub fn sim_mut(&mut self) -> &mut Sim {
        &mut self.runner.sim
    }

    /// The selected match after its latest tick.
    pub fn census(&self) -> Arc<Census> {
        let checked = self.sim().checker.as_ref().and_then(|it| it.census(self.sim().selected()));
        checked.expect("a transcript is checked, and its match has ticked").clone()
    }

    pub fn clients_compared(&self) -> u64 {
        self.runner.clients_compared
    }

    pub fn draft(&self) -> &Draft {
        &self.draft
    }

    /// The last steps, and the events that say what became of anyone.
    pub fn story(&self) -> Vec<String> {
        let events = self.sim().events();
        let ends = self.events_before.iter().skip(1).copied().chain([events.len()]);
        let mut story = Vec::new();
        for ((step, &start), end) in self.draft.steps.iter().zip(&self.events_before).zip(ends) {
            story.extend(ticks_of(step).is_none().then(|| step.clone()));
            let notable = events[start..end].iter().filter(|stamped| !is_routine(&stamped.event));
            story.extend(notable.map(ToString::to_string));
        }
        story.split_off(story.len().saturating_sub(STORY_LINES))
    }
}

/// Bots cause so many of these that they would crowd out the rest.
fn is_routine(event: &Event) -> bool {
    ["pinged", "chat", "team_chat", "refused", "target_acquired", "target_lost"]
        .contains(&event.name())
}
