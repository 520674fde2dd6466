//! The `[NAME:]PATH OP VALUE` of a `check`.

use super::value::{equal, number, order, unknown};
use serde_json::Value;
use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::fmt;

/// Each comparison, and the orders of the value seen and the value written for which it holds.
const OPERATORS: [(&str, &[Ordering]); 6] = [
    ("==", &[Equal]),
    ("!=", &[Less, Greater]),
    ("<", &[Less]),
    ("<=", &[Less, Equal]),
    (">", &[Greater]),
    (">=", &[Greater, Equal]),
];

#[derive(Debug)]
pub(super) struct Check {
    /// Whose client to ask, if not the server.
    pub bot: Option<String>,
    pub path: String,
    operator: &'static str,
    orders: &'static [Ordering],
    pub value: String,
}

impl Check {
    pub fn parse(words: &[&str]) -> Result<Self, String> {
        let &[path, operator, value] = words else {
            return Err("it is written `check PATH OP VALUE` or `check NAME:PATH OP VALUE`".into());
        };
        let (operator, orders) = OPERATORS
            .into_iter()
            .find(|(known, _)| *known == operator)
            .ok_or_else(|| unknown("comparison", operator, OPERATORS.map(|(known, _)| known)))?;
        if orders.contains(&Less) != orders.contains(&Greater) {
            number(value)?;
        }
        let (bot, path) =
            path.split_once(':').map_or((None, path), |(bot, path)| (Some(bot), path));
        let bot = bot.map(String::from);
        let path = path.into();
        let value = value.into();
        Ok(Self { bot, path, operator, orders, value })
    }

    /// Comparing values of different kinds is an error, and so never a pass.
    pub fn holds(&self, seen: &Value) -> Result<bool, String> {
        match (seen.as_f64(), self.operator) {
            (Some(seen), _) => Ok(self.orders.contains(&order(seen, number(&self.value)?))),
            (None, "==") => equal(seen, &self.value),
            (None, "!=") => equal(seen, &self.value).map(|equal| !equal),
            (None, _) => Err(format!("{seen} is not a number")),
        }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.path, self.operator, self.value)
    }
}
