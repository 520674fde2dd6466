//! Hands a [`Node`] to serde. The innermost node that an error passes through takes the blame.

use super::LoadError;
use super::node::{Node, Value};
use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, Error, Visitor};
use std::collections::btree_map;
use std::fmt::Display;

impl de::Error for LoadError {
    fn custom<T: Display>(why: T) -> Self {
        Self::new("", why)
    }

    fn unknown_field(key: &str, allowed: &'static [&'static str]) -> Self {
        Self::custom(format!("unknown key; {}", choices(key, allowed)))
    }

    fn unknown_variant(word: &str, allowed: &'static [&'static str]) -> Self {
        Self::custom(format!(
            "`{}` is not allowed; {}",
            word.escape_debug(),
            choices(word, allowed)
        ))
    }

    fn missing_field(key: &'static str) -> Self {
        Self::custom(format!("the key `{key}` is missing"))
    }
}

fn choices(written: &str, allowed: &[&str]) -> String {
    let written: String = written.to_lowercase().chars().take(64).collect();
    let likeness = allowed.iter().map(|word| (strsim::jaro(&written, word), word));
    let nearest = likeness.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|&(alike, _)| alike > 0.8);
    let hint = nearest.map(|(_, word)| format!(" (did you mean `{word}`?)"));
    format!("expected one of {}{}", allowed.join(", "), hint.unwrap_or_default())
}

impl Node {
    fn blame<T>(&self, result: Result<T, LoadError>) -> Result<T, LoadError> {
        result.map_err(|error| if error.place.is_empty() { self.error(error.why) } else { error })
    }
}

impl<'de> Deserializer<'de> for &Node {
    type Error = LoadError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, LoadError> {
        self.blame(match &self.value {
            Value::Bool(on) => visitor.visit_bool(*on),
            Value::Whole(number) => visitor.visit_i64(*number),
            Value::Number(number) => visitor.visit_f64(*number),
            Value::Text(text) => visitor.visit_str(text),
            Value::Table(table) => visitor.visit_map(Entries { rest: table.iter(), current: self }),
            Value::List(list) => {
                let mut items = Items(list.iter());
                visitor.visit_seq(&mut items).and_then(|value| match list.len() - items.0.len() {
                    read if read == list.len() => Ok(value),
                    read => Err(Error::invalid_length(list.len(), &&*format!("a list of {read}"))),
                })
            }
        })
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, LoadError> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        visitor: V,
    ) -> Result<V::Value, LoadError> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, LoadError> {
        match self.value {
            Value::Table(_) => self.deserialize_any(visitor),
            _ => Err(self.error(format!("expected a table, with keys among {}", keys.join(", ")))),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        words: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, LoadError> {
        self.blame(match &self.value {
            Value::Text(word) => visitor.visit_enum(StrDeserializer::new(word)),
            Value::Table(table) if table.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(Entries {
                    rest: table.iter(),
                    current: self,
                }))
            }
            _ => Err(Error::unknown_variant(&self.to_string(), words)),
        })
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        seq tuple tuple_struct map identifier ignored_any
    }
}

struct Items<'a>(std::slice::Iter<'a, Node>);

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = LoadError;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, LoadError> {
        self.0.next().map(|node| node.blame(seed.deserialize(node))).transpose()
    }
}

/// What is left of a table, and the value whose key was read last.
struct Entries<'a> {
    rest: btree_map::Iter<'a, String, Node>,
    current: &'a Node,
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = LoadError;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, LoadError> {
        let Some((name, node)) = self.rest.next() else { return Ok(None) };
        self.current = node;
        node.blame(seed.deserialize(StrDeserializer::new(name))).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, LoadError> {
        self.current.blame(seed.deserialize(self.current))
    }
}
