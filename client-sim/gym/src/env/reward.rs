//! Rewards, as weights on events.

use crate::error::Error;
use crate::pattern;
use secondwind_sim::View;
use secondwind_sim::protocol::Event;
use secondwind_sim::protocol::event::{FieldKind, Record};
use secondwind_sim::testbed::{Field, Pattern};
use serde_json::Value;

/// The reward that an agent earns each time that a pattern matches.
#[derive(Debug)]
pub struct Reward {
    pattern: Pattern,
    /// The fields that are matched by who they are to the agent.
    roles: Vec<(&'static str, Role)>,
    /// The field that the weight is multiplied by.
    per: Option<String>,
    weight: f64,
}

/// Who a player, an NPC or a team is to an agent.
#[derive(Clone, Copy, Debug, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
enum Role {
    Me,
    /// Another player of the agent's team.
    Ally,
    /// The agent, an ally, or their team.
    Us,
    /// Any other player or team, or an NPC.
    Them,
}

impl Reward {
    /// Reads a pattern such as `damaged by=me per=amount`.
    pub fn parse(text: &str, weight: f64) -> Result<Self, Error> {
        Self::read(text, weight).map_err(|why| Error::Value(format!("the reward `{text}`: {why}")))
    }

    fn read(text: &str, weight: f64) -> Result<Self, Error> {
        let mut words: Vec<&str> = text.split_whitespace().collect();
        let per = words.extract_if(.., |word| word.starts_with("per=")).last();
        let per = per.and_then(|word| word.strip_prefix("per="));
        let mut pattern = pattern::parse(&words)?;
        if let Some(per) = per.filter(|per| !is_number(pattern.event, per)) {
            return Err(Error::Value(format!("`{}` has no number `{per}`", pattern.event)));
        }
        let mut roles = Vec::new();
        pattern.fields.retain(|field| {
            let role = role_in(field);
            roles.extend(role.map(|role| (field.name, role)));
            role.is_none()
        });
        Ok(Self { pattern, roles, per: per.map(String::from), weight })
    }

    /// The names that the pattern matches literally, for checking against the world's.
    pub fn names(&self) -> impl Iterator<Item = &Field> {
        self.pattern.fields.iter().filter(|field| field.value != "none")
    }

    /// Whether an event is of the kind that the pattern matches.
    pub fn is_for(&self, event: &Event) -> bool {
        event.name() == self.pattern.event
    }

    /// The reward that `event` earns the player whose view this is.
    pub fn value(&self, event: &Record, view: &View) -> f64 {
        let plays = |&(field, role): &(&str, Role)| {
            event.fields.get(field).is_some_and(|value| role.fits(field, value, view))
        };
        if !self.pattern.matches(event) || !self.roles.iter().all(plays) {
            return 0.0;
        }
        let times = self.per.as_ref().and_then(|per| event.fields.get(per)?.as_f64());
        self.weight * times.unwrap_or(1.0)
    }
}

impl Role {
    fn fits(self, field: &str, value: &Value, view: &View) -> bool {
        if let Value::Array(list) = value {
            return list.iter().any(|each| self.fits(field, each, view));
        }
        let Some((name, me)) = value.as_str().zip(view.me()) else { return false };
        let is_me = field != "team" && name == &*me.name;
        let is_ours = if field == "team" {
            name == &*me.team
        } else {
            view.player(name).is_some_and(|card| card.team == me.team)
        };
        match self {
            Role::Me => is_me,
            Role::Ally => is_ours && !is_me,
            Role::Us => is_ours,
            Role::Them => !is_ours,
        }
    }
}

fn role_in(field: &Field) -> Option<Role> {
    match field.value.parse().ok()? {
        role if field.kind == FieldKind::Who => Some(role),
        role @ (Role::Us | Role::Them) if field.name == "team" => Some(role),
        _ => None,
    }
}

fn is_number(event: &str, field: &str) -> bool {
    Event::schema()
        .any(|(name, fields)| name == event && fields.contains(&(field, FieldKind::Number)))
}
