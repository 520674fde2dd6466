//! Where two states of a game differ.

use serde_json::Value;
use std::collections::BTreeSet;
use std::fmt;

/// A state path whose value is not the one in the recording.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The path.
    pub path: String,
    /// The value in the recording, which is null if it has no such path.
    pub recorded: Value,
    /// The value now, likewise.
    pub now: Value,
}

/// Every path that differs. Those of the players come first, since the rest mostly follows from them.
pub fn differences(recorded: &Value, now: &Value) -> Vec<Difference> {
    let mut found = Vec::new();
    compare(String::new(), recorded, now, &mut found);
    found.sort_by_key(|difference| !difference.path.starts_with("players."));
    found
}

fn compare(path: String, recorded: &Value, now: &Value, found: &mut Vec<Difference>) {
    match (recorded, now) {
        _ if recorded == now => {}
        (Value::Object(recorded_keys), Value::Object(keys)) => {
            for key in recorded_keys.keys().chain(keys.keys()).collect::<BTreeSet<_>>() {
                let below = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
                compare(below, &recorded[key], &now[key], found);
            }
        }
        _ => found.push(Difference { path, recorded: recorded.clone(), now: now.clone() }),
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { path, recorded, now } = self;
        write!(f, "{} is {now}, and was recorded as {recorded}", path.escape_debug())
    }
}
