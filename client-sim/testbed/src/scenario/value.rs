//! Compares the values that a scenario writes with those that the game has.

use serde_json::Value;
use std::cmp::Ordering::{self, Equal};

/// Numbers this close are equal.
const TOLERANCE: f64 = 0.001;

/// Whether `seen` is the value written. It is an error if they are of different kinds.
pub(super) fn equal(seen: &Value, written: &str) -> Result<bool, String> {
    match (seen, seen.as_f64()) {
        (_, Some(seen)) => Ok(order(seen, number(written)?) == Equal),
        (Value::String(seen), _) => Ok(seen == written),
        (Value::Null, _) => Ok(written == "none"),
        (Value::Bool(seen), _) => match written.parse::<bool>() {
            Ok(written) => Ok(*seen == written),
            Err(_) => Err(format!("`{written}` is neither `true` nor `false`")),
        },
        _ => Err(format!("{seen} is not a single value")),
    }
}

/// Parses a finite number.
pub(super) fn number(text: &str) -> Result<f64, String> {
    let finite = text.parse().ok().filter(|number: &f64| number.is_finite());
    finite.ok_or_else(|| format!("`{text}` is not a number"))
}

/// Compares two numbers, within the tolerance.
pub(super) fn order(seen: f64, written: f64) -> Ordering {
    if (seen - written).abs() <= TOLERANCE { Equal } else { seen.total_cmp(&written) }
}

/// Says that there is no such `what`, and what there is.
pub(super) fn unknown<'a>(
    what: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let known = if known.is_empty() { "none".into() } else { known.join(", ") };
    format!("there is no {what} `{name}`; there are {known}")
}
