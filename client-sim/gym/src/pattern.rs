//! Reads the event patterns of expectations and rewards, which are those of scenarios.

use crate::error::Error;
use secondwind_sim::protocol::event::FieldKind;
use secondwind_sim::testbed::{Field, Pattern};

/// Reads an event's name and `key=value` words. It refuses a value that its field could never
/// have, since the pattern would then quietly match nothing.
pub fn parse(words: &[&str]) -> Result<Pattern, Error> {
    let Some((_, pairs)) = words.split_first() else {
        return Err(Error::value("it names no event"));
    };
    if let Some(word) = pairs.iter().find(|word| !word.contains('=')) {
        return Err(Error::Value(format!("`{word}` is not `key=value`")));
    }
    let pattern = Pattern::parse(words).map_err(Error::Value)?;
    for Field { name, kind, value } in &pattern.fields {
        let wanted = match kind {
            FieldKind::Word(words) if !words.contains(&value.as_str()) => {
                format!("one of {}", words.join(", "))
            }
            FieldKind::Number if !value.parse().is_ok_and(f64::is_finite) => "a number".into(),
            _ => continue,
        };
        return Err(Error::Value(format!("`{name}` is {wanted}, not `{value}`")));
    }
    Ok(pattern)
}
