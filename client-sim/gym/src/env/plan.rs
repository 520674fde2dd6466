//! An environment's options, checked and loaded once for all its episodes.

use super::reward::{RewardOptions, Rewards};
use super::task::Task;
use super::yard;
use crate::error::Error;
use crate::world;
use pyo3::FromPyObject;
use secondwind_sim::Action;
use secondwind_sim::protocol::Ticks;
use secondwind_sim::protocol::event::FieldKind;
use secondwind_sim::testbed::{Field, Setup, WorldSource};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use strum::VariantNames;

/// The name of the bot whose behaviour is drawn for each episode.
pub const PARTNER: &str = "partner";

/// The options as Python gives them. `python/secondwind_sim/options.py` documents each.
#[derive(Debug, FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    task: String,
    world: Option<String>,
    settings: Vec<String>,
    link: String,
    agents: usize,
    bots: Vec<String>,
    partners: Vec<String>,
    teams: Vec<(String, String)>,
    commands: Vec<String>,
    rewards: RewardOptions,
    ticks_per_step: Option<u32>,
    max_ticks: Option<u32>,
    max_episode_steps: Option<u32>,
    autopilot: Option<String>,
}

#[derive(Debug)]
pub struct Plan {
    pub task: Task,
    pub setup: Setup,
    /// The agents, then the bots, any partner, and the patients.
    pub players: Vec<String>,
    agents: usize,
    /// The `behave` action of each bot, and of each agent who is on autopilot.
    pub behaviours: Vec<(String, Action)>,
    /// The `behave` actions from which each episode draws the partner's.
    pub partners: Vec<Action>,
    /// Players, and the teams that they are put in.
    pub teams: Vec<(String, String)>,
    pub commands: Vec<String>,
    pub rewards: Rewards,
    pub ticks_per_step: u32,
    pub max_ticks: Ticks,
    pub is_on_autopilot: bool,
}

impl Plan {
    pub fn new(options: Options) -> Result<Self, Error> {
        let task: Task = options.task.parse().map_err(|_| {
            let known = Task::VARIANTS.join(", ");
            Error::Value(format!("there is no task `{}`; there are {known}", options.task))
        })?;
        let names = |prefix, count| (0..count).map(move |number| format!("{prefix}_{number}"));
        let agents = names("agent", options.agents);
        let bots = names("bot", options.bots.len());
        let patients = names("patient", task.patients());

        let mut behaviours = Vec::new();
        if let Some(autopilot) = &options.autopilot {
            let action = behaviour("autopilot", autopilot)?;
            behaviours.extend(agents.clone().map(|name| (name, action.clone())));
        }
        for (name, text) in bots.clone().zip(&options.bots) {
            behaviours.push((name, behaviour("bots", text)?));
        }
        let partners = options.partners.iter().map(|text| behaviour("partners", text));
        let partners = partners.collect::<Result<Vec<_>, _>>()?;
        let partner = (!partners.is_empty()).then(|| PARTNER.to_owned());
        let ticks_per_step = options.ticks_per_step.unwrap_or(task.ticks_per_step());
        let ticks_of_steps = options.max_episode_steps.map(|it| it.saturating_mul(ticks_per_step));
        let max_ticks = [options.max_ticks, ticks_of_steps].into_iter().flatten().min();
        let plan = Self {
            task,
            setup: load(task, &options)?,
            players: agents.chain(bots).chain(partner).chain(patients).collect(),
            agents: options.agents,
            behaviours,
            teams: options.teams,
            commands: options.commands,
            partners,
            rewards: Rewards::new(task, &options.rewards)?,
            ticks_per_step,
            max_ticks: max_ticks.map_or(task.max_ticks(), Ticks),
            is_on_autopilot: options.autopilot.is_some(),
        };
        plan.check_places()?;
        plan.check_rewards()?;
        Ok(plan)
    }

    pub fn agents(&self) -> &[String] {
        &self.players[..self.agents]
    }

    /// The agents, the bots and any partner.
    pub fn rescuers(&self) -> &[String] {
        &self.players[..self.players.len() - self.task.patients()]
    }

    pub fn patients(&self) -> &[String] {
        &self.players[self.rescuers().len()..]
    }

    fn check_places(&self) -> Result<(), Error> {
        let config = self.setup.config();
        let wanted = self.players.len();
        if let Some(places) = config.places().filter(|&places| wanted > places as usize) {
            return Err(Error::Value(format!(
                "`{}` has {places} places, and the agents and bots are {wanted}",
                config.name()
            )));
        }
        let players = Vec::from_iter(self.players.iter().map(String::as_str));
        for (player, team) in &self.teams {
            among("teams", player, &players)?;
            among("teams", team, &config.team_names())?;
        }
        Ok(())
    }

    /// A reward that names nobody would never be paid, and nothing would say why.
    fn check_rewards(&self) -> Result<(), Error> {
        let world = json!(self.setup.config());
        let keys = |table: &str| {
            let entries = world[table].as_object().into_iter().flatten();
            entries.map(|(key, _)| key.as_str()).collect::<Vec<_>>()
        };
        let mut bodies = vec!["me", "ally", "us", "them"];
        bodies.extend(self.players.iter().map(String::as_str));
        bodies.extend(keys("npcs"));
        collect_tags(&world, &mut bodies);
        let words = self.commands.iter().flat_map(|command| command.split_whitespace());
        let pairs = words.clone().zip(words.skip(1));
        bodies.extend(pairs.filter(|(flag, _)| *flag == "--tag").map(|(_, tag)| tag));
        let teams = [vec!["us", "them"], self.setup.config().team_names()].concat();

        for Field { name, kind, value } in self.rewards.names() {
            match kind {
                FieldKind::Who => among("rewards", value, &bodies)?,
                FieldKind::Item => among("rewards", value, &keys("items"))?,
                _ if *name == "team" => among("rewards", value, &teams)?,
                _ => {}
            }
        }
        Ok(())
    }
}

fn load(task: Task, options: &Options) -> Result<Setup, Error> {
    let world = match (task, &options.world) {
        (Task::Round, world) => WorldSource::new(world.as_deref().unwrap_or("outpost")),
        (_, None) => yard::world(),
        (_, Some(_)) => {
            let why = format!("the task `{}` has a world of its own: omit `world`", options.task);
            return Err(Error::Value(why));
        }
    };
    let mut world = task.settings().iter().fold(world, |world, setting| world.set(setting));
    if !options.teams.is_empty() {
        // Only a team that is given in a lobby brings its own spawn and loadout, so this opens one.
        world = world.set_by("teams", "rules.round.min_players=1");
    }
    world::load(world, &options.settings, &options.link)
}

fn behaviour(option: &str, text: &str) -> Result<Action, Error> {
    format!("behave {text}").parse().map_err(|why| Error::Value(format!("{option}: {why}")))
}

fn among(option: &str, name: &str, known: &[&str]) -> Result<(), Error> {
    if known.contains(&name) {
        return Ok(());
    }
    let mut seen = BTreeSet::new();
    let known = Vec::from_iter(known.iter().copied().filter(|name| seen.insert(*name)));
    let known = if known.is_empty() { "none".into() } else { known.join(", ") };
    Err(Error::Value(format!("{option}: there is no `{name}`; there are {known}")))
}

/// Adds the tag of every NPC that a world spawns, at the start or in any phase.
fn collect_tags<'a>(value: &'a Value, tags: &mut Vec<&'a str>) {
    tags.extend(value["tag"].as_str());
    let tables = value.as_object().into_iter().flat_map(|table| table.values());
    for inner in tables.chain(value.as_array().into_iter().flatten()) {
        collect_tags(inner, tags);
    }
}
