//! Sets the scene of the races: ana is down, bo stands by with all that could help, and cy is a
//! rival if the world has any.

use crate::scenario::{Mismatch, Transcript};
use secondwind::CensusPlayer;
use secondwind_protocol::{DVec3, LifeState, TICKS_PER_SECOND};
use serde_json::{Value, json};

pub(super) const PLAYERS: [&str; 3] = ["ana", "bo", "cy"];
/// The longest wait for a lobby to close, in seconds.
const LONGEST_LOBBY: u32 = 600;
/// The hits that are tried, in the search for one that downs. Under medical rules most do not.
const HITS: [u32; 6] = [5000, 500, 150, 100, 60, 30];
/// How often a hit is repeated, since a second chance may take the first.
const MOST_HITS: u32 = 5;

/// The steps that depend on the world.
pub(super) struct Cast {
    /// What follows a player's name in the command that downs or kills them.
    pub lethal: String,
    /// The steps that begin a timed action on ana, each with how many ticks that takes.
    pub timed: Vec<(String, u32)>,
    pub has_rounds: bool,
}

impl Cast {
    /// No deadline that is further away than this many ticks is waited for.
    pub fn horizon(&self) -> u32 {
        self.timed.iter().map(|&(_, ticks)| ticks).max().unwrap_or(0) + 3
    }
}

/// Plays up to ana's down. In a world with no downs, ana is left standing.
pub(super) fn set(game: &mut Transcript) -> Result<Cast, Mismatch> {
    let config = game.sim().host().expect("races run in memory").config().clone();
    let world = json!(config);
    let teams = config.team_names();
    let own = teams.first().copied().unwrap_or("players");
    let other = if config.has_rivals() { teams.get(1).copied().unwrap_or("rivals") } else { own };
    for name in PLAYERS {
        game.play(format!("{name}: join"))?;
    }
    for (name, team) in PLAYERS.into_iter().zip([own, own, other]) {
        if player(game, name).team != team || game.census().lobby.is_some() {
            game.play(format!("/team {name} {team}"))?;
        }
    }
    leave_the_lobby(game)?;
    let DVec3 { x, y, z } = player(game, "ana").pos;
    game.play(format!("/tp bo {x} {y} {z}"))?;
    game.play(format!("/tp cy {x} {y} {z}"))?;
    equip(game, &world)?;
    game.play("/tick freeze")?;

    let by = if other == own { "" } else { " --by cy" };
    let lethal = knock_down(game, by)?;
    let kit = world["rules"]["self_revive"]["item"].as_str().map(|kit| format!("ana: use {kit}"));
    // A rescue uses the best that bo has, which may be the same as a plain revive.
    let starts = ["bo: revive ana", "bo: rescue ana", "cy: finish ana"].map(String::from);
    let starts = starts.into_iter().chain(kit);
    let mut timed: Vec<_> =
        starts.filter_map(|step| Some((step.clone(), length_of(game, step)?))).collect();
    timed.dedup_by(|later, earlier| later.0 == "bo: rescue ana" && later.1 == earlier.1);
    Ok(Cast { lethal, timed, has_rounds: config.has_rounds() })
}

pub(super) fn player(game: &Transcript, name: &str) -> CensusPlayer {
    let census = game.census();
    census.players.iter().find(|player| player.name == name).expect("all three have joined").clone()
}

fn leave_the_lobby(game: &mut Transcript) -> Result<(), Mismatch> {
    if game.census().lobby.is_some() {
        PLAYERS.iter().try_for_each(|name| game.play(format!("{name}: ready")))?;
    }
    for _ in 0..LONGEST_LOBBY {
        if game.census().lobby.is_some() {
            game.wait(TICKS_PER_SECOND)?;
        }
    }
    match PLAYERS.iter().all(|name| player(game, name).in_world) {
        true => Ok(()),
        false => Err(Mismatch::new("a round", "this world gives no round to three players")),
    }
}

/// Gives bo each item that can revive or treat, and ana any kit.
fn equip(game: &mut Transcript, world: &Value) -> Result<(), Mismatch> {
    let items = world["items"].as_object().into_iter().flatten();
    let aids = items.filter(|(_, item)| !item["revive"].is_null() || !item["treatment"].is_null());
    let rules = &world["rules"];
    let supplies = aids.map(|(name, _)| &**name).chain(rules["revive"]["item"].as_str());
    let gifts = supplies.map(|item| format!("send /give bo {item} 3"));
    let kit = rules["self_revive"]["item"].as_str().map(|kit| format!("send /give ana {kit} 1"));
    gifts.chain(kit).try_for_each(|step| game.play(step))?;
    game.wait(1)
}

/// Returns the arguments of the hit that did it.
fn knock_down(game: &mut Transcript, by: &str) -> Result<String, Mismatch> {
    for amount in HITS {
        let mut trial = game.try_clone()?;
        for _ in 0..MOST_HITS {
            trial.play(format!("send /damage ana {amount}{by}"))?;
            if let Err(mismatch) = trial.wait(1) {
                *game = trial;
                return Err(mismatch);
            }
            if player(&trial, "ana").state == LifeState::Downed {
                *game = trial;
                return Ok(format!("{amount}{by}"));
            }
        }
    }
    Ok(format!("{}{by}", HITS[0]))
}

/// How long the timed action lasts that a step begins, unless the world has no such action.
fn length_of(game: &Transcript, step: String) -> Option<u32> {
    let mut trial = game.try_clone().ok()?;
    trial.play(step).and_then(|()| trial.wait(1)).ok()?;
    let census = trial.census();
    Some(census.tick.until(census.actions.first()?.ends?).0)
}
