//! What hooks remember. It is a part of the world's row, so it is saved with each tick that is.

use secondwind_protocol::state::{self, NoSuchPath};
use serde_json::{Map, Value, json};

/// The most bytes of keys and of values as JSON. Every save of the game writes them all.
pub(super) const MOST_BYTES: usize = 64 * 1024;

#[derive(Debug, Default)]
pub(crate) struct Memory {
    values: Map<String, Value>,
    bytes: usize,
}

/// The bytes that one entry counts for against the memory's limit.
pub(super) fn size(key: &str, value: Option<&Value>) -> usize {
    value.map_or(0, |value| key.len() + value.to_string().len())
}

impl Memory {
    pub fn new(values: Map<String, Value>) -> Self {
        let bytes = values.iter().map(|(key, value)| size(key, Some(value))).sum();
        Self { values, bytes }
    }

    pub fn values(&self) -> &Map<String, Value> {
        &self.values
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Takes the entries that a hook has changed, after which all of them come to `bytes`.
    pub(super) fn write(
        &mut self,
        changes: impl IntoIterator<Item = (String, Option<Value>)>,
        bytes: usize,
    ) {
        for (key, value) in changes {
            match value {
                Some(value) => self.values.insert(key, value),
                None => self.values.remove(&key),
            };
        }
        self.bytes = bytes;
    }

    /// The value at a path of keys, such as `scores.ana`. Unlike `lookup`, a miss costs nothing.
    pub(super) fn get(&self, keys: &str) -> Option<&Value> {
        let mut keys = keys.split('.');
        let first = self.values.get(keys.next()?)?;
        keys.try_fold(first, |value, key| value.get(key))
    }

    /// The value at a state path, if that path is under `memory`.
    pub fn lookup(&self, path: &str) -> Option<Result<Value, NoSuchPath>> {
        let mut keys = path.split('.');
        keys.next().filter(|&first| first == "memory")?;
        let outline = match keys.next().and_then(|key| self.values.get_key_value(key)) {
            Some((key, value)) => json!({ "memory": { key: value } }),
            None => json!({ "memory": self.values }),
        };
        Some(state::lookup(&outline, path, |_| None, |_| false))
    }
}
