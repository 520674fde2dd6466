//! The `EVENT k=v…` of an `expect`.

use super::value::{equal, unknown};
use secondwind_protocol::Event;
use secondwind_protocol::event::{FieldKind, Record};
use serde_json::Value;
use std::fmt;

/// Matches the events of one name whose fields have the values given.
#[derive(Debug)]
#[doc(hidden)]
pub struct Pattern {
    pub event: &'static str,
    pub fields: Vec<Field>,
}

#[derive(Debug)]
#[doc(hidden)]
pub struct Field {
    pub name: &'static str,
    pub kind: FieldKind,
    pub value: String,
}

#[doc(hidden)]
impl Pattern {
    pub fn parse(words: &[&str]) -> Result<Self, String> {
        let (name, pairs) = words.split_first().ok_or("it is written `expect EVENT key=value…`")?;
        let (event, schema) = Event::schema()
            .find(|(known, _)| known == name)
            .ok_or_else(|| unknown("event", name, Event::schema().map(|(known, _)| known)))?;
        let field = |pair: &&str| {
            let (name, value) = pair.split_once('=').ok_or_else(|| {
                format!(
                    "`{pair}` is not `key=value`; `expect` may end with `within D` or `after D`, \
                     and `expect no` with `for D`"
                )
            })?;
            let &(name, kind) =
                schema.iter().find(|(known, _)| *known == name).ok_or_else(|| {
                    unknown(
                        &format!("`{event}` field"),
                        name,
                        schema.iter().map(|(known, _)| *known),
                    )
                })?;
            Ok(Field { name, kind, value: value.into() })
        };
        Ok(Self { event, fields: pairs.iter().map(field).collect::<Result<_, String>>()? })
    }

    pub fn matches(&self, record: &Record) -> bool {
        let holds = |field: &Field| record.fields.get(field.name).is_some_and(|v| field.matches(v));
        record.event == self.event && self.fields.iter().all(holds)
    }
}

impl Field {
    fn matches(&self, seen: &Value) -> bool {
        match seen {
            Value::Null => self.value == "none",
            Value::Array(list) if list.is_empty() => self.value == "none",
            Value::Array(list) => list.iter().any(|each| self.matches(each)),
            Value::String(label) if self.kind == FieldKind::Who => {
                *label == self.value || label.split('#').next() == Some(&self.value)
            }
            _ => equal(seen, &self.value) == Ok(true),
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.event)?;
        self.fields.iter().try_for_each(|field| write!(f, " {}={}", field.name, field.value))
    }
}
