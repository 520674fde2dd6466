//! Rewards, as weights on events.

use super::task::Task;
use crate::error::Error;
use crate::pattern;
use pyo3::FromPyObject;
use secondwind_sim::View;
use secondwind_sim::protocol::event::{FieldKind, Record};
use secondwind_sim::protocol::{Event, Stamped};
use secondwind_sim::testbed::{Field, Pattern};
use serde_json::Value;

/// The options about rewards, as Python gives them. What is `None` is the task's own choice.
#[derive(Debug, FromPyObject)]
#[pyo3(from_item_all)]
pub struct RewardOptions {
    rewards: Option<Vec<(String, f64)>>,
    approach_reward: Option<f64>,
}

/// All that an agent is paid for.
#[derive(Debug)]
pub struct Rewards {
    for_events: Vec<Reward>,
    /// For each block by which the agent nears the nearest downed teammate.
    for_approach: f64,
}

impl Rewards {
    pub fn new(task: Task, options: &RewardOptions) -> Result<Self, Error> {
        let weights = match &options.rewards {
            Some(own) => own.iter().map(|(text, weight)| (text.as_str(), *weight)).collect(),
            None => task.rewards(),
        };
        let for_events = weights.into_iter().map(|(text, weight)| Reward::parse(text, weight));
        Ok(Self {
            for_events: for_events.collect::<Result<_, _>>()?,
            for_approach: options.approach_reward.unwrap_or(task.approach_reward()),
        })
    }

    /// The names that the patterns match literally, for checking against the world's.
    pub fn names(&self) -> impl Iterator<Item = &Field> {
        let fields = self.for_events.iter().flat_map(|reward| &reward.pattern.fields);
        fields.filter(|field| field.value != "none")
    }

    /// The events that some agent may be paid for. Only these are worth making records of.
    pub fn select(&self, events: &[Stamped]) -> Vec<Record> {
        let is_rewarded = |stamped: &&Stamped| {
            self.for_events.iter().any(|reward| reward.pattern.event == stamped.event.name())
        };
        events.iter().filter(is_rewarded).map(Record::from).collect()
    }

    /// What a step earns the player whose view this is, and who has come `nearer` by some blocks.
    pub fn total(&self, events: &[Record], view: &View, nearer: f64) -> f64 {
        let value = |event| self.for_events.iter().map(|it| it.value(event, view)).sum::<f64>();
        events.iter().map(value).fold(self.for_approach * nearer, |total, value| total + value)
    }
}

/// The reward that an agent earns each time that a pattern matches.
#[derive(Debug)]
struct Reward {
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
    fn parse(text: &str, weight: f64) -> Result<Self, Error> {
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

    /// The reward that `event` earns the player whose view this is.
    fn value(&self, event: &Record, view: &View) -> f64 {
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
