//! Random games under random faults, checked against what must always hold.

mod agreement;
mod change;
mod checker;
mod draw;
mod invariants;
mod ledger;
mod moves;
mod neighbours;
mod places;
mod progress;
mod room;
mod rounds;
mod scores;
mod trial;
mod walls;

use super::{LoadError, SimError, WorldSource};
use secondwind_protocol::event::{FieldKind, Record};
use secondwind_protocol::{Event, Stamped, Tick};
use std::collections::BTreeMap;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use trial::Trial;

/// The events that are counted by one of their fields rather than as a whole.
const COUNTED_BY: [(&str, &str); 7] = [
    ("died", "reason"),
    ("downed", "cause"),
    ("refused", "reason"),
    ("revive_interrupted", "reason"),
    ("revived", "method"),
    ("round_ended", "reason"),
    ("target_lost", "reason"),
];

/// Plays one random game for each seed that it is given.
///
/// A seed draws a world, rules and bots, and then a series of bad links, disconnects, restarts,
/// crashes, failed saves and admin commands. Invariants are checked on every tick. Then the faults
/// stop, and every down must end and every client must agree with the server.
#[derive(Clone, Debug, Default)]
pub struct Soak {
    world: Option<String>,
}

/// How often each path through the game was taken. It prints as a table, unreached paths included.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage(BTreeMap<String, u64>);

/// A seed under which something that must hold did not.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub struct Violation {
    /// The seed.
    pub seed: u64,
    /// When it was noticed.
    pub tick: Tick,
    /// What was wrong.
    pub what: String,
    /// The world and the keys that the seed drew.
    pub world: String,
    /// The last events and faults before it.
    pub story: Vec<String>,
    /// The shell command that plays the seed again.
    pub repeat: String,
}

/// A failed check, without the seed that it failed under.
struct CheckFailed(String);

impl From<SimError> for CheckFailed {
    fn from(error: SimError) -> Self {
        CheckFailed(error.to_string())
    }
}

type Checked<T = ()> = Result<T, CheckFailed>;

/// Returns from a check, with a message, unless a condition holds.
macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => {
        if !$holds {
            return Err($crate::soak::CheckFailed(format!($($message)+)));
        }
    };
}
use ensure;

impl Soak {
    /// Each seed draws its world too.
    pub fn new() -> Self {
        Self::default()
    }

    /// Every seed plays in `world`, a built-in name or a folder, under rules that it draws.
    pub fn in_world(world: &str) -> Result<Self, LoadError> {
        WorldSource::new(world).load().map(|_| Self { world: Some(world.to_owned()) })
    }

    /// Plays one seed. The same seed always plays the same game.
    pub fn run(&self, seed: u64) -> Result<Coverage, Box<Violation>> {
        let mut trial = None;
        let played = catch_unwind(AssertUnwindSafe(|| {
            trial.insert(Trial::new(seed, self.world.as_deref())?).play()
        }));
        let what = match played {
            Ok(Ok(coverage)) => return Ok(coverage),
            Ok(Err(CheckFailed(what))) => what,
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                format!("a panic: {}", text.or(panic.downcast_ref().copied()).unwrap_or_default())
            }
        };
        let (tick, world, story) = trial.map(Trial::into_report).unwrap_or_default();
        let mut repeat = format!("secondwind-sim soak --seeds {seed}..={seed}");
        if let Some(world) = &self.world {
            repeat += &format!(" --world {}", shlex::try_quote(world).unwrap_or(world.into()));
        }
        Err(Box::new(Violation { seed, tick, what, world, story, repeat }))
    }
}

impl Coverage {
    /// How often a path was taken, such as `revived method=channel` or `fault crash`.
    pub fn count(&self, path: &str) -> u64 {
        self.0.get(path).copied().unwrap_or(0)
    }

    /// Adds another seed's counts to these.
    pub fn merge(&mut self, other: Coverage) {
        for (path, count) in other.0 {
            self.add(path, count);
        }
    }

    fn add(&mut self, path: impl Into<String>, count: u64) {
        *self.0.entry(path.into()).or_default() += count;
    }

    fn add_event(&mut self, event: &Stamped) {
        let Record { event, fields, .. } = event.into();
        let by = COUNTED_BY.iter().find(|(name, _)| *name == event);
        match by.and_then(|&(_, field)| Some((field, fields.get(field)?.as_str()?))) {
            Some((field, word)) => self.add(format!("{event} {field}={word}"), 1),
            None => self.add(event, 1),
        }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut all = self.clone();
        for (event, fields) in Event::schema() {
            match fields.iter().find(|&&(field, _)| COUNTED_BY.contains(&(event, field))) {
                Some((field, FieldKind::Word(words))) => {
                    for word in *words {
                        all.add(format!("{event} {field}={word}"), 0);
                    }
                }
                _ => all.add(event, 0),
            }
        }
        all.0.iter().try_for_each(|(path, count)| writeln!(f, "{count:>12}  {path}"))
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "seed {}, tick {}: {}", self.seed, self.tick.0, self.what)?;
        writeln!(f, "  world: {}\n  before it:", self.world)?;
        for line in &self.story {
            writeln!(f, "    {line}")?;
        }
        write!(f, "  repeat with: {}", self.repeat)
    }
}
