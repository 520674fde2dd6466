//! What must hold of every tick, given the game before it, its events and the game after it.

use super::change::{Change, is_over};
use super::ledger::Ledger;
use super::pins::Pins;
use super::places::Places;
use super::progress::Progress;
use super::room::Room;
use super::rounds::Rounds;
use super::scores::Scores;
use super::walls::Walls;
use super::{Checked, ensure};
use secondwind::{Census, CensusPlayer};
use secondwind_protocol::{
    Block, BlockPos, Blocks, Event, LifeState, Stamped, Tick, Ticks, WORLD_HEIGHT,
};
use serde_json::Value;

/// The facts of a world that the checks need, and what they remember.
#[derive(Clone)]
pub(super) struct Invariants {
    gravestones: bool,
    pauses: Pauses,
    ledger: Ledger,
    pins: Pins,
    places: Places,
    progress: Progress,
    rounds: Rounds,
    scores: Scores,
    walls: Walls,
}

/// What the rules let hold a bleed-out still.
#[derive(Clone, Copy)]
struct Pauses {
    by_revive: bool,
    by_leaving: bool,
}

impl Invariants {
    pub fn new(world: &Value, blocks: &impl Blocks) -> Self {
        Self {
            gravestones: world["rules"]["down"]["gravestone"] == true,
            pauses: Pauses {
                by_revive: world["rules"]["revive"]["pauses_timer"] == true,
                by_leaving: world["rules"]["down"]["on_disconnect"] == "pause",
            },
            ledger: Ledger::new(world),
            pins: Pins::default(),
            places: Places::default(),
            progress: Progress::new(world),
            rounds: Rounds::new(world),
            scores: Scores::new(world),
            walls: Walls::new(Room::all_in(world, blocks)),
        }
    }

    /// The server has started again, from the save of this tick.
    pub fn restart(&mut self, restored: Tick) {
        self.pins.restart();
        self.places.restart(restored);
        self.progress.restart(restored);
        self.rounds.restart(restored);
        self.walls.restart();
    }

    pub fn check(&mut self, change: &Change) -> Checked {
        for (before, after) in change.players() {
            each_down_has_one_outcome(change, before, after)?;
        }
        self.overlays_match_their_owners(change.after)?;
        everything_is_inside_the_world(change.after, change.border)?;
        a_finished_round_is_final(change)?;
        self.progress.every_down_ends(change)?;
        self.rounds.check(change)?;
        self.scores.check(change)?;
        self.progress.every_rescuer_succeeds(change)?;
        for (before, after) in change.players() {
            if let Some(before) = before {
                nothing_improves_unannounced(change, before, after, self.pauses)?;
            }
        }
        self.pins.check(change)?;
        self.places.check(change)?;
        self.walls.check(change)?;
        self.ledger.check(change)
    }

    fn overlays_match_their_owners(&self, census: &Census) -> Checked {
        let mut owned = Vec::new();
        for CensusPlayer { name, state, away, stone, floor, .. } in &census.players {
            let lies_here = *state == LifeState::Downed && !away;
            ensure!(
                stone.is_some() == (lies_here && self.gravestones),
                "{name}'s stone is {stone:?}"
            );
            ensure!(floor.is_none() || lies_here, "{name} has a limbo floor, and is not in limbo");
            owned.extend(stone.map(|cell| (cell, Block::Gravestone)));
            owned.extend(floor.map(|cell| (cell, Block::Bedrock)));
        }
        let standing = &census.overlays;
        let matched = owned.len() == standing.len() && standing.iter().all(|f| owned.contains(f));
        ensure!(matched, "the terrain has {standing:?}, and the downed own {owned:?}");
        Ok(())
    }
}

fn everything_is_inside_the_world(census: &Census, border: i32) -> Checked {
    let lying = census.ground.iter().map(|stack| BlockPos::of(stack.pos));
    for cell in census.overlays.iter().map(|&(cell, _)| cell).chain(lying) {
        ensure!(cell.in_bounds(border), "something was put at {cell}, outside the world");
    }
    // A body may fall below the world, or jump from the top of it.
    let npcs = census.npcs.iter().map(|(_, pos)| pos);
    for pos in census.players.iter().map(|player| &player.pos).chain(npcs) {
        let inside = BlockPos::of(*pos).within_border(border);
        ensure!(inside && pos.y < f64::from(WORLD_HEIGHT + 2), "a body is at {pos}");
    }
    Ok(())
}

/// Walks a player through the life cycle by the events alone, and must end where the game did.
fn each_down_has_one_outcome(
    change: &Change,
    before: Option<&CensusPlayer>,
    after: &CensusPlayer,
) -> Checked {
    use LifeState::{Alive, Dead, Downed};
    let name = &after.name;
    // The events may be about the name's last owner.
    if change.deleted().any(|player| player.name == *name) {
        return Ok(());
    }
    // A first body comes with no event, and a standing one goes with none when the round does.
    let newcomer = !before.is_some_and(|before| before.admitted);
    // A watcher who gets a place at the end of the tick, from the lobby or a leaver, respawns.
    let joins_with_body = newcomer
        && after.admitted
        && (!change.respawns(name) || (change.is_new_round() && !change.leaves_lobby()));
    let swept = change.is_new_round();
    let mut state = before.map_or(Dead, |before| before.state);
    for Stamped { event, .. } in change.events {
        let (player, from, to): (_, &[_], _) = match event {
            Event::Downed { player, .. } => (player, &[Alive], Downed),
            Event::Revived { player, .. } => (player, &[Downed], Alive),
            Event::Died { player, .. } | Event::Removed { player } => {
                (player, &[Alive, Downed], Dead)
            }
            Event::Respawned { player } if swept => (player, &[Alive, Dead], Alive),
            Event::Respawned { player } => (player, &[Dead], Alive),
            Event::Joined { player } if joins_with_body => (player, &[Dead, Alive], Alive),
            _ => continue,
        };
        if player == name {
            ensure!(from.contains(&state), "{name} was {state}, and yet: {event:?}");
            state = to;
        }
    }
    let explained = state == after.state || (swept && state == Alive && after.state == Dead);
    let has_no_body = after.state == Dead && after.opponent.is_none();
    ensure!(!has_no_body || after.effects.is_empty(), "{name} is dead, with {:?}", after.effects);
    ensure!(explained, "the events leave {name} {state}, and the game has them {}", after.state);
    Ok(())
}

/// Health, charges and time left never rise without an event that explains it, so nobody gains
/// by reconnecting or by a restart.
fn nothing_improves_unannounced(
    change: &Change,
    before: &CensusPlayer,
    after: &CensusPlayer,
    pauses: Pauses,
) -> Checked {
    let name = &after.name;
    if change.admits(Some(before), after) || change.respawns(name) || change.is_new_round() {
        return Ok(());
    }
    let healed = |event: &Event| matches!(event, Event::Healed { target, .. } if target == name);
    let restored = change.has(healed) || change.starts_duel(name);
    // A down or a second chance leaves 1 health, even to someone who had less.
    let was = before.health;
    let is = after.health;
    ensure!(is <= was.max(1.0) || restored, "{name}'s health rose from {was} to {is}");
    ensure!(after.charges <= before.charges, "{name} got a charge back");

    let falls = |event: &Event| matches!(event, Event::Downed { player, .. } if player == name);
    if let (Some(was), Some(is)) = (before.time_left, after.time_left)
        && !change.has(falls)
        && !change.sets_timer(name)
    {
        // A revive may begin, hold the timer and be stopped, all in one tick.
        let tried = |e: &Event| matches!(e, Event::ReviveStarted { player, .. } if player == name);
        let paused = before.paused || after.paused || (pauses.by_revive && change.has(tried));
        // A match that is woken takes its players out and lets one back in before any census.
        let joins = |e: &Event| matches!(e, Event::Joined { player } if player == name);
        let was_away = before.away || (pauses.by_leaving && change.has(joins));
        let may_stand = was_away || after.away || paused;
        ensure!(is < was || (may_stand && is == was), "{name}'s timer went from {was:?} to {is:?}");
        ensure!(is > Ticks::ZERO || after.away, "{name}'s timer ran out, and they are still down");
    }
    Ok(())
}

fn a_finished_round_is_final(change: &Change) -> Checked {
    let before = &change.before.round;
    let after = &change.after.round;
    if is_over(change.before) && !change.is_new_round() {
        let same =
            (before.number, before.status, &before.why) == (after.number, after.status, &after.why);
        ensure!(same, "the round was {before:?}, and became {after:?}");
        let goes_on =
            |event: &Event| matches!(event, Event::RoundEnded { .. } | Event::Respawned { .. });
        ensure!(!change.has(goes_on), "a finished round ended again, or someone came back into it");
    }
    Ok(())
}
