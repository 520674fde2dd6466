//! The arguments of a function of `game`, read in order, with errors that name them.

use secondwind_protocol::limits::CHAT_CHARS;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::vec;

pub(crate) struct Arguments<'a> {
    function: &'a str,
    rest: vec::IntoIter<Value>,
}

impl<'a> Arguments<'a> {
    pub fn new(function: &'a str, values: Vec<Value>) -> Self {
        Self { function, rest: values.into_iter() }
    }

    pub fn left(&self) -> usize {
        self.rest.len()
    }

    pub fn optional<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>, String> {
        let value = match self.rest.next().unwrap_or_default() {
            // Division always gives a float, and `6 / 2` is as good a count as `3`.
            Value::Number(number) => match number.as_f64() {
                Some(float) if float == float as i64 as f64 => (float as i64).into(),
                _ => number.into(),
            },
            other => other,
        };
        serde_json::from_value(value).map_err(|why| self.blame(name, why))
    }

    pub fn required<T: DeserializeOwned>(&mut self, name: &str) -> Result<T, String> {
        self.optional(name)?.ok_or_else(|| self.blame(name, "it is nil"))
    }

    /// Text to show. A number is converted, and `nil` is empty. The text may quote a player, so
    /// text that is too long is cut short rather than refused.
    pub fn text(&mut self) -> Result<String, String> {
        match self.optional("text")? {
            Some(Value::String(text)) => Ok(text.chars().take(CHAT_CHARS).collect()),
            Some(Value::Number(number)) => Ok(number.to_string()),
            Some(_) => Err(self.blame("text", "it must be text or a number")),
            None => Ok(String::new()),
        }
    }

    /// Refuses any that nothing has read.
    pub fn finish(mut self) -> Result<(), String> {
        if self.rest.all(|value| value.is_null()) {
            return Ok(());
        }
        Err(format!("`game.{}` was given too many arguments", self.function))
    }

    pub fn blame(&self, name: &str, why: impl ToString) -> String {
        format!("`{name}` of `game.{}`: {}", self.function, why.to_string())
    }
}
