//! A game in which something that must hold did not, and the scenario that shows it.

use crate::WorldSource;
use crate::scenario::{Draft, Mismatch, Transcript};
use crate::shrink::shrink;
use secondwind_protocol::Tick;
use secondwind_protocol::text::{escape_controls, escape_to_one_line};
use std::fmt;
use std::path::{Path, absolute};

/// A game in which something that must hold did not.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub struct Violation {
    /// The soak's seed. It is 0 for a race.
    pub seed: u64,
    /// When it was noticed.
    pub tick: Tick,
    /// What was wrong.
    pub what: String,
    /// The world and the keys that were laid over it.
    pub world: String,
    /// The last steps and events before it.
    pub story: Vec<String>,
    /// The shell command that finds it again.
    pub repeat: String,
    pub(crate) fault: Option<String>,
    draft: Draft,
}

/// A [`Violation`] as a scenario file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shrunk {
    /// The file's text.
    pub text: String,
    /// How many steps it has.
    pub steps: usize,
    /// Whether it fails in the same way. If not, it is the whole game, in which only the soak itself
    /// sees anything wrong.
    pub fails: bool,
}

impl Violation {
    pub(crate) fn new(game: Option<&Transcript>, mismatch: Mismatch, repeat: String) -> Self {
        let draft = game.map(Transcript::draft).cloned().unwrap_or_default();
        Self {
            seed: 0,
            tick: game.map(|game| game.sim().now()).unwrap_or_default(),
            what: mismatch.seen,
            world: format!("{} {}", draft.world, draft.keys.join(" ").replace(" = ", "=")),
            story: game.map(Transcript::story).unwrap_or_default(),
            repeat,
            fault: mismatch.fault,
            draft,
        }
    }

    /// The shortest scenario found that fails in the same way, as a file in `folder`. Finding it
    /// plays the game hundreds or thousands of times.
    pub fn shrink(&self, folder: &Path) -> Shrunk {
        let shrunk = self.fault.as_ref().and_then(|fault| shrink(&self.draft, fault));
        let fails = shrunk.is_some();
        let mut draft = shrunk.unwrap_or_else(|| self.draft.clone());
        if !WorldSource::new(&draft.world).is_built_in()
            && let (Ok(world), Ok(folder)) = (absolute(&draft.world), absolute(folder))
            && let Some(from_folder) = pathdiff::diff_paths(world, folder)
        {
            // A bare name could be taken for that of a built-in world.
            let start = if from_folder.starts_with("..") { "" } else { "." };
            draft.world = Path::new(start).join(from_folder).to_string_lossy().into_owned();
        }
        let text = draft.text();
        let steps = text.lines().filter(|line| line.starts_with("  ")).count();
        let [repeat, what] = [&self.repeat, &self.what].map(|line| escape_to_one_line(line));
        Shrunk { text: format!("# Found by `{repeat}`:\n# {what}\n{text}"), steps, fails }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "tick {}: {}", self.tick.0, escape_controls(&self.what))?;
        writeln!(f, "  world: {}\n  before it:", self.world)?;
        for line in &self.story {
            writeln!(f, "    {line}")?;
        }
        write!(f, "  repeat with: {}", self.repeat)
    }
}

/// A world as the argument of a command in a shell.
pub(crate) fn argument(text: &str) -> String {
    shlex::try_quote(text).map_or_else(|_| text.to_owned(), String::from)
}
