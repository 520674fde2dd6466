//! State paths, such as `players.ana.health`.
//!
//! The server and a client describe a player, an NPC and the round from the same messages with
//! the same functions, so a path means the same at both ends.

use crate::hud::{Card, ClosingRing, Effect, Lobby, NpcCard, Round, Status};
use crate::{Block, BlockPos, Tick};
use glam::DVec3;
use serde_json::{Map, Value, json};

/// Why a path has no value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{}` does not exist: {why}", path.escape_debug())]
pub struct NoSuchPath {
    path: String,
    why: String,
}

/// The value under `players.NAME`. `body` is the position and health, where they are known.
#[doc(hidden)]
pub fn player(now: Tick, card: &Card, body: Option<(DVec3, f32)>, own: Option<&Status>) -> Value {
    let mut out = json!({
        "state": card.state, "online": card.online,
        "bot": card.bot, "team": card.team, "points": card.points,
        "downs": card.downs, "deaths": card.deaths, "second_chances": card.second_chances,
    });
    place(&mut out, body);
    if let Some(score) = card.score {
        out["kills"] = score.kills.into();
        out["revives"] = score.revives.into();
        out["round_downs"] = score.downs.into();
        out["round_deaths"] = score.deaths.into();
    }
    if let Some(mate) = &card.mate {
        let countdown = mate.marker.and_then(|marker| marker.countdown);
        let left = countdown.map_or(0.0, |countdown| countdown.left_of_total(now).0.seconds());
        out["seconds_left"] = left.into();
        if let Some(pool) = mate.marker.and_then(|marker| marker.pool) {
            out["down_health"] = number(pool);
        }
        if let Some(vitals) = &mate.vitals {
            out["health"] = number(vitals.health);
            out["blood"] = number(vitals.blood);
            out["resilience"] = number(vitals.resilience);
            out["bleeding"] = number(vitals.bleeding);
            let zones = vitals.zones.iter().map(|(zone, &left)| (zone.to_string(), number(left)));
            out["zones"] = zones.collect();
        }
    }
    if let Some(own) = own {
        out["invulnerable"] = (now < own.invulnerable_until).into();
        out["wounded"] = (now < own.wounded_until).into();
        out["effects"] = effects(now, &own.effects);
        out["self_revives"] = own.self_revives.into();
        out["watching"] = own.watching.into();
        out["class"] = own.class.as_deref().unwrap_or("none").into();
        let (mut items, mut durability) = (Map::new(), Map::new());
        for stack in &own.inventory {
            let held = items.entry(&*stack.item).or_insert(0.into());
            *held = (held.as_u64().unwrap_or(0) + u64::from(stack.count)).into();
            if let Some(left) = stack.durability {
                durability.entry(&*stack.item).or_insert(left.into());
            }
        }
        out["items"] = items.into();
        out["durability"] = durability.into();
    }
    out
}

/// The seconds left of each effect. One that lasts for as long as its cause has a day.
#[doc(hidden)]
pub fn effects(now: Tick, effects: &[Effect]) -> Value {
    let left = |effect: &Effect| effect.ends.map_or(86_400.0, |ends| now.until(ends).seconds());
    effects.iter().map(|effect| (effect.name.to_string(), left(effect))).collect()
}

/// The value under `npcs.TAG`. `body` is the position and health, where they are known.
#[doc(hidden)]
pub fn npc(card: &NpcCard, body: Option<(DVec3, f32)>) -> Value {
    let mut out = json!({ "target": card.target.as_deref().unwrap_or("none") });
    place(&mut out, body);
    out
}

/// The value under `round`.
#[doc(hidden)]
pub fn round(now: Tick, round: &Round, lobby: Option<&Lobby>, ring: Option<&ClosingRing>) -> Value {
    let mut out = json!({
        "number": round.number,
        "status": round.status,
        "why": round.why,
        "lives": round.lives.unwrap_or(0),
        "seconds_left": round.ends.map_or(0.0, |ends| now.until(ends).seconds()),
        "phase": round.objective.as_ref().map_or("none", |objective| &objective.phase),
    });
    if let Some(lobby) = lobby {
        let ready = lobby.members.iter().filter(|member| member.ready).count();
        out["lobby"] = json!({
            "players": lobby.players, "needed": lobby.needed, "ready": ready,
            "counting_down": lobby.counting_down,
        });
    }
    if let Some(ring) = ring {
        out["ring"] = json!(ring.at(now));
        out["ring"]["phase"] = ring.phase.into();
    }
    out
}

fn place(out: &mut Value, body: Option<(DVec3, f32)>) {
    if let Some((pos, health)) = body {
        (out["x"], out["y"], out["z"]) = (pos.x.into(), pos.y.into(), pos.z.into());
        out["health"] = number(health);
    }
}

/// Widens without the noise that a plain cast leaves in the last digits.
#[doc(hidden)]
pub fn number(value: f32) -> Value {
    ((f64::from(value) * 1e4).round() / 1e4).into()
}

/// Finds `path` in `state`. Blocks are asked of `block`, and an item or an effect that a body lacks
/// counts 0 if `is_known` has it in its table, `items` or `effects`.
#[doc(hidden)]
pub fn lookup(
    state: &Value,
    path: &str,
    block: impl Fn(BlockPos) -> Option<Block>,
    is_known: impl Fn(&str, &str) -> bool,
) -> Result<Value, NoSuchPath> {
    let missing = |why: String| NoSuchPath { path: path.to_owned(), why };
    if let Some(cell) = path.strip_prefix("blocks.") {
        let numbers: Result<Vec<i32>, _> = cell.split(',').map(str::parse).collect();
        let Ok(&[x, y, z]) = numbers.as_deref() else {
            return Err(missing("a block is written `blocks.X,Y,Z`, in whole numbers".into()));
        };
        let found = block(BlockPos::new(x, y, z));
        return found
            .map(|block| json!(block))
            .ok_or_else(|| missing("no such cell is known".into()));
    }
    let keys: Vec<&str> = path.split('.').collect();
    let mut value = state;
    for (depth, key) in keys.iter().enumerate() {
        value = match (value.get(key), keys.as_slice()) {
            (Some(inner), _) => inner,
            (None, ["players" | "npcs", _, table @ ("items" | "effects"), name])
                if depth == 3 && is_known(table, name) =>
            {
                return Ok(0.into());
            }
            (None, _) => {
                let known = value.as_object().into_iter().flat_map(Map::keys).take(30);
                let known: Vec<&str> = known.map(String::as_str).collect();
                let key = key.escape_debug();
                return Err(missing(format!("there is no `{key}` among [{}]", known.join(", "))));
            }
        };
    }
    Ok(value.clone())
}
