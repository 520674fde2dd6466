//! What hooks remember. Each entry is a row of the save, so a tick, a hash and a save cost only as
//! much as the entries that changed.

use secondwind_protocol::state::{self, NoSuchPath};
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// The most bytes of keys and of values as JSON: over 600 for each of 100,000 players.
pub(super) const MOST_BYTES: usize = 64 << 20;
/// The most entries that the state path `memory` lists.
const ENTRIES_LISTED: usize = 1000;
/// Keys that start with this hold the game's own notes for hooks, such as timers, and are not
/// listed. The next character in order is a slash.
const PRIVATE: std::ops::Range<&str> = ".".."/";

#[derive(Clone, Debug, Default)]
pub(crate) struct Memory {
    values: BTreeMap<String, Value>,
    bytes: usize,
    /// Rises with every change.
    revision: u64,
    changed_this_tick: BTreeSet<String>,
    unsaved: BTreeSet<String>,
}

/// The bytes that one entry counts for against the memory's limit.
fn size(key: &str, value: Option<&Value>) -> usize {
    value.map_or(0, |value| key.len() + value.to_string().len())
}

impl Memory {
    /// `from_world_row` are the entries of a save older than version 3. They get rows of their own
    /// in the next save.
    pub fn restore(rows: BTreeMap<String, Value>, from_world_row: Map<String, Value>) -> Self {
        let unsaved = from_world_row.keys().cloned().collect();
        let mut values = rows;
        values.extend(from_world_row);
        let bytes = values.iter().map(|(key, value)| size(key, Some(value))).sum();
        Self { values, bytes, unsaved, ..Self::default() }
    }

    pub fn entries(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.values.iter()
    }

    /// The entries that the latest tick changed, with `None` for a forgotten entry.
    pub fn changed_this_tick(&self) -> impl Iterator<Item = (&String, Option<&Value>)> {
        self.changed_this_tick.iter().map(|key| (key, self.values.get(key)))
    }

    /// The entries that changed since the last call, with `None` for a forgotten entry.
    pub fn take_changes(&mut self) -> impl Iterator<Item = (String, Option<&Value>)> {
        std::mem::take(&mut self.unsaved).into_iter().map(|key| {
            let value = self.values.get(&key);
            (key, value)
        })
    }

    pub(super) fn begin_tick(&mut self) {
        self.changed_this_tick.clear();
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn revision(&self) -> u64 {
        self.revision
    }

    pub(super) fn entry(&self, key: &str) -> Option<&Value> {
        self.values.get(key)
    }

    /// The keys that start with `prefix`, in order.
    pub(super) fn keys_under(
        &self,
        prefix: &str,
    ) -> impl DoubleEndedIterator<Item = &str> + use<'_> {
        let range = prefix.to_owned()..format!("{prefix}{}", char::MAX);
        self.values.range(range).map(|(key, _)| key.as_str())
    }

    /// The entries that are not private, in order.
    pub(super) fn listed(&self) -> impl Iterator<Item = (&String, &Value)> {
        let before = self.values.range(..PRIVATE.start.to_owned());
        before.chain(self.values.range(PRIVATE.end.to_owned()..))
    }

    /// Puts a value under a key, and returns the old one. A change that is to last must also be
    /// [marked](Self::mark_changed).
    pub(super) fn replace(&mut self, key: &str, value: Option<Value>) -> Option<Value> {
        self.bytes += size(key, value.as_ref());
        let old = match value {
            Some(value) => self.values.insert(key.to_owned(), value),
            None => self.values.remove(key),
        };
        self.bytes -= size(key, old.as_ref());
        old
    }

    pub(super) fn mark_changed(&mut self, key: String) {
        self.revision += 1;
        self.changed_this_tick.insert(key.clone());
        self.unsaved.insert(key);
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
        let listed = self.listed().take(ENTRIES_LISTED);
        let shown: Value = match keys.next().map(|key| self.values.get_key_value(key)) {
            Some(Some((key, value))) => json!({ key: value }),
            // The error says which keys there are.
            Some(None) => listed.map(|(key, _)| (key.clone(), Value::Null)).collect(),
            None => listed.map(|(key, value)| (key.clone(), value.clone())).collect(),
        };
        Some(state::lookup(&json!({ "memory": shown }), path, |_| None, |_, _| false))
    }

    /// How many entries the state path `memory` leaves out.
    pub fn left_out(&self) -> usize {
        let private = self.keys_under(PRIVATE.start).count();
        (self.values.len() - private).saturating_sub(ENTRIES_LISTED)
    }
}
