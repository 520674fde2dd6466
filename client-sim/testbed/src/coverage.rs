//! Counts of the paths that games have taken.

use secondwind_protocol::event::{FieldKind, Record};
use secondwind_protocol::{Event, Stamped};
use std::collections::BTreeMap;
use std::fmt;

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

/// How often each path through the game was taken. It prints as a table, unreached paths included.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage(BTreeMap<String, u64>);

impl Coverage {
    /// How often a path was taken, such as `revived method=channel` or `fault crash`.
    pub fn count(&self, path: &str) -> u64 {
        self.0.get(path).copied().unwrap_or(0)
    }

    /// Each path that was taken, and how often.
    pub fn reached(&self) -> impl Iterator<Item = (&str, u64)> {
        self.0.iter().filter(|(_, count)| **count > 0).map(|(path, &count)| (&**path, count))
    }

    /// Adds another seed's counts to these.
    pub fn merge(&mut self, other: Coverage) {
        for (path, count) in other.0 {
            self.add(path, count);
        }
    }

    pub(crate) fn add(&mut self, path: impl Into<String>, count: u64) {
        *self.0.entry(path.into()).or_default() += count;
    }

    pub(crate) fn add_event(&mut self, event: &Stamped) {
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
