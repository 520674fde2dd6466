//! What went wrong in a script, and on which of its lines.

use crate::budget::out_of_bytes;
use crate::error::{LIBRARY, SCRIPT};

/// Why a script does not load, or a call to it has failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}: {why}")]
pub struct Fault {
    /// From 1.
    pub line: usize,
    /// What is wrong there.
    pub why: String,
}

impl Fault {
    /// Blames the innermost line of the script that Lua names, or else `otherwise`.
    pub(crate) fn new(error: &mlua::Error, otherwise: usize) -> Self {
        let whole = error.to_string();
        let line = whole.split(SCRIPT).skip(1).find_map(|rest| Some(split_line(rest)?.0));
        Self { line: line.unwrap_or(otherwise), why: cause(error) }
    }
}

/// What went wrong, without where.
pub(crate) fn cause(error: &mlua::Error) -> String {
    let text = match error {
        mlua::Error::CallbackError { cause: inner, .. } => return cause(inner),
        mlua::Error::MemoryError(_) => return out_of_bytes(),
        mlua::Error::SyntaxError { message, .. } | mlua::Error::RuntimeError(message) => {
            message.clone()
        }
        other => other.to_string(),
    };
    let text = text.split("\nstack traceback:").next().unwrap_or_default();
    let placed = [SCRIPT, LIBRARY].iter().find_map(|chunk| split_line(text.strip_prefix(chunk)?));
    placed.map_or(text, |(_, why)| why).trim().to_owned()
}

/// Reads `:12: rest`.
fn split_line(text: &str) -> Option<(usize, &str)> {
    let (line, rest) = text.strip_prefix(':')?.split_once(':')?;
    Some((line.parse().ok()?, rest))
}
