//! Why a file is not a scenario.

use crate::LoadError;
use secondwind_protocol::text::escape_controls;
use std::path::{Path, PathBuf};

/// Why a file cannot be run as a scenario.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BadScenario {
    /// The file cannot be read, is not TOML, or tests nothing.
    #[error("{}: {why}", file.display())]
    File {
        /// Which file.
        file: PathBuf,
        /// What is wrong with it.
        why: String,
    },
    /// A step means nothing, or names something that does not exist.
    #[error("{}:{line}: `{}`: {}", file.display(), printable(step), printable(why))]
    Step {
        /// Which file.
        file: PathBuf,
        /// The step's line, counting from 1.
        line: usize,
        /// The step as written.
        step: String,
        /// What is wrong with it.
        why: String,
    },
    /// The scenario's world cannot be loaded.
    #[error("{}", located(file, why))]
    World {
        /// Which file.
        file: PathBuf,
        /// What is wrong with the world.
        why: Box<LoadError>,
    },
}

/// A fault in the scenario's own tables names the file already.
fn located(file: &Path, why: &LoadError) -> String {
    let file = file.display().to_string();
    let why = why.to_string();
    if why.starts_with(&file) { why } else { format!("{file}: {why}") }
}

pub(super) fn bad_file(file: &Path, why: impl ToString) -> BadScenario {
    BadScenario::File { file: file.into(), why: printable(why.to_string().trim_end()) }
}

/// Makes text from a scenario file safe to print. Carriage returns are dropped, so that a file with
/// Windows line endings is quoted cleanly.
pub(super) fn printable(text: &str) -> String {
    escape_controls(&text.replace('\r', ""))
}
