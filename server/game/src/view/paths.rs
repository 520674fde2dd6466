//! The state as JSON: all of it, or the one value at a path such as `players.ana.health`.

use super::source::Parts;
use super::{hud, lobby, round};
use crate::config::limits::{ABSENT_PLAYERS_LISTED, NAMES_LISTED};
use crate::hook::{PlayerState, State};
use crate::life::{Player, place};
use crate::npc::Npc;
use crate::ring;
use glam::DVec3;
use secondwind_protocol::state::{self, NoSuchPath};
use secondwind_protocol::{BlockPos, Blocks, Name};
use serde_json::{Value, json};
use std::ops::RangeInclusive;

/// The first word of every path but a block's.
const SECTIONS: [&str; 6] = ["tick", "world", "round", "stats", "players", "npcs"];

/// The whole state, but for blocks. It says so if it leaves out some players who are not present.
pub(crate) fn whole(game: Parts) -> Value {
    let mut state: Value = SECTIONS.into_iter().map(|name| (name, section(game, name))).collect();
    let left_out = game.field.players.archived().len().saturating_sub(ABSENT_PLAYERS_LISTED);
    if left_out > 0 {
        state["players_left_out"] = left_out.into();
    }
    state
}

/// The value at a path. Only what the path goes through is described, so the cost of a path does
/// not depend on how many others there are.
pub(crate) fn lookup(game: Parts, path: &str) -> Result<Value, NoSuchPath> {
    let mut keys = path.split('.');
    let first = keys.next().unwrap_or_default();
    // A block is read from the terrain, and needs no outline.
    let sections = SECTIONS.into_iter().filter(|_| !path.starts_with("blocks."));
    let mut outline: Value = sections.map(|name| (name, Value::Null)).collect();
    if let Some(value) = outline.get_mut(first) {
        *value = match (first, keys.next()) {
            ("players", Some(name)) => match game.field.players.named(name) {
                Some(id) => json!({ name: player(game, &game.field.players[id]) }),
                None => only_names(game.field.players.names().cloned()),
            },
            ("npcs", Some(label)) => match game.npcs.labelled(label) {
                Some(found) => json!({ label: npc(game, found) }),
                None => only_names(game.npcs.iter().map(Npc::label)),
            },
            _ => section(game, first),
        };
    }
    let terrain = &game.field.terrain;
    let block = |cell: BlockPos| cell.in_bounds(terrain.border()).then(|| terrain.block(cell));
    state::lookup(&outline, path, block, |table, name| match table {
        "items" => game.config.has_item(name),
        _ => game.config.effect(name).is_some(),
    })
}

/// Enough of a section for the error to say what it does have.
fn only_names(names: impl Iterator<Item = Name>) -> Value {
    names.take(NAMES_LISTED).map(|name| (name.to_string(), Value::Null)).collect()
}

fn section(game: Parts, name: &str) -> Value {
    match name {
        "tick" => json!(game.now),
        "world" => json!(game.config.name()),
        "round" => describe_round(game),
        "stats" => game.totals.describe(),
        "players" => {
            let absent = game.field.players.archived().take(ABSENT_PLAYERS_LISTED);
            let players = game.field.players.present().chain(absent);
            players.map(|each| (each.name().to_string(), player(game, each))).collect()
        }
        "npcs" => {
            game.npcs.iter().map(|each| (each.label().to_string(), npc(game, each))).collect()
        }
        _ => Value::Null,
    }
}

fn player(game: Parts, player: &Player) -> Value {
    let card = hud::card(game, player, Vec::new());
    let body = (player.pos(), player.health() as f32);
    let status = hud::status(game, player);
    let mut value = state::player(player.state().clock(game.now), &card, Some(body), Some(&status));
    value["holding"] = player.inventory().in_hand(game.config).map_or("none", |item| item).into();
    value["life_downs"] = player.downs_this_life().into();
    value["line"] = player.choices().line.as_deref().unwrap_or("none").into();
    value
}

fn main_facts(game: Parts, player: &Player) -> PlayerState {
    PlayerState {
        name: player.name().clone(),
        team: player.team().clone(),
        state: player.state().life_state(),
        online: player.state().is_online(),
        bot: player.bot().is_some(),
        pos: player.pos(),
        health: player.health(),
        holding: player.inventory().in_hand(game.config).cloned(),
    }
}

/// The paths that hooks read most, without describing the whole player. `None` for any other.
fn common_fact(game: Parts, path: &str) -> Option<Value> {
    let (name, field) = path.strip_prefix("players.")?.split_once('.')?;
    let player = &game.field.players[game.field.players.named(name)?];
    Some(match field {
        "health" => state::number(player.health() as f32),
        "state" => json!(player.state().life_state()),
        "team" => json!(player.team()),
        "online" => player.state().is_online().into(),
        "x" => player.pos().x.into(),
        "y" => player.pos().y.into(),
        "z" => player.pos().z.into(),
        _ => return None,
    })
}

impl State for Parts<'_> {
    fn get(&self, path: &str) -> Option<Value> {
        common_fact(*self, path).or_else(|| lookup(*self, path).ok())
    }

    fn period(&self) -> u64 {
        self.field.scoreboard.period()
    }

    fn hidden_spot(&self, distances: RangeInclusive<f64>, pick: f64) -> Option<DVec3> {
        place::hidden_spots(self.field, distances, pick, 1).pop()
    }

    fn player(&self, name: &str) -> Option<PlayerState> {
        Some(main_facts(*self, &self.field.players[self.field.players.named(name)?]))
    }

    fn players(&self) -> Vec<PlayerState> {
        self.field.players.present().map(|player| main_facts(*self, player)).collect()
    }
}

fn npc(game: Parts, npc: &Npc) -> Value {
    let mut value = state::npc(&hud::npc_card(game, npc), Some((npc.pos(), npc.health() as f32)));
    value["effects"] = state::effects(game.now, &npc.effects().describe());
    value["kind"] = json!(npc.kind_name());
    value
}

fn describe_round(game: Parts) -> Value {
    let (mut round, team_lives) = round::describe(game);
    round.lives = team_lives.values().copied().min().or(round.lives);
    let ring = ring::current(&game.field.scoreboard, game.config, game.now);
    let mut value = state::round(game.now, &round, lobby::describe(game).as_ref(), ring.as_ref());
    value["pressure"] = state::number(game.field.scoreboard.pressure().level() as f32);
    value["lull"] = game.field.scoreboard.pressure().is_in_lull().into();
    value["team_lives"] = json!(team_lives);
    value
}
