//! What a trial has read of the game. Its answer holds for as long as none of that changes.

use serde_json::Value;

/// Checking more paths than this on every tick would cost about as much as a new trial.
const MOST_PATHS: usize = 8;

#[derive(Clone, Debug, Default)]
pub(super) struct Reads {
    /// State paths, each with the value that it had.
    pub paths: Vec<(String, Option<Value>)>,
    pub has_read_memory: bool,
    /// Whether the trial read what is not worth tracking, such as the time or the dice.
    pub is_untracked: bool,
}

impl Reads {
    pub fn add_path(&mut self, path: &str, value: Option<&Value>) {
        let is_table = value.is_some_and(|value| value.is_object() || value.is_array());
        if is_table || self.paths.len() == MOST_PATHS {
            self.is_untracked = true;
        } else if self.paths.iter().all(|(known, _)| known != path) {
            self.paths.push((path.to_owned(), value.cloned()));
        }
    }
}
