//! A new body is safe: out of blocks and lava, inside the ring, and on nobody else's spot. Getting
//! up takes nobody over a wall, and logging in again takes nobody out of lava.
//!
//! A world may have no better place to offer, so each check first looks for one in the blocks.

use super::change::Change;
use super::{Checked, ensure};
use secondwind::CensusPlayer;
use secondwind_protocol::movement::{self, WIDTH};
use secondwind_protocol::{
    Block, BlockPos, Blocks, DVec3, EntityId, Event, LifeState, Tick, WORLD_HEIGHT, Zone,
};
use std::collections::BTreeMap;

/// Level ground for this many blocks all round has room for everyone, however they stand.
const ELBOW_ROOM: i32 = 2;

/// What the checks of places remember from tick to tick.
#[derive(Clone, Default)]
pub(super) struct Places {
    /// The players who are out of the world, if it is certain how they left.
    departures: BTreeMap<EntityId, Departure>,
}

#[derive(Clone, Copy)]
struct Departure {
    tick: Tick,
    was_in_lava: bool,
}

impl Places {
    /// Forgets what came after the save.
    pub fn restart(&mut self, restored: Tick) {
        self.departures.retain(|_, departure| departure.tick <= restored);
    }

    pub fn check(&mut self, change: &Change) -> Checked {
        for (before, after) in change.players() {
            let departure = self.note_departure(change, before, after);
            if !after.in_world || is_disturbed(change, after) {
                continue;
            }
            if is_new(change, before, after) {
                is_clear_of_blocks(change, after)?;
                ensure!(!is_in_lava(change, after.pos), "{} began in lava", after.name);
                is_inside_the_ring(change, after)?;
                has_a_spot_to_itself(change, after)?;
            } else if let Some(before) = before {
                if is_revived(change, after) {
                    is_clear_of_blocks(change, after)?;
                    is_lifted_from_lava(change, before, after)?;
                    stays_in_its_pen(change, before, after)?;
                } else if change.joins(&after.name) && !before.in_world {
                    is_clear_of_blocks(change, after)?;
                    comes_back_as_it_left(change, departure, before, after)?;
                }
            }
        }
        Ok(())
    }

    /// Brings a player's departure up to date, and returns it as it was when the tick began.
    fn note_departure(
        &mut self,
        change: &Change,
        before: Option<&CensusPlayer>,
        after: &CensusPlayer,
    ) -> Option<Departure> {
        let earlier = self.departures.remove(&after.id);
        let is_untouched =
            after.away && !change.teleports(&after.name) && !change.joins(&after.name);
        let Some(before) = before.filter(|before| is_untouched && before.state == after.state)
        else {
            return earlier;
        };
        if before.away {
            self.departures.extend(earlier.map(|departure| (after.id, departure)));
        } else if before.in_world && !change.is_edited() && !is_dragged(change, after) {
            let was_in_lava = is_in_lava(change, before.pos);
            if was_in_lava == is_in_lava(change, after.pos) && !is_under_overlay(change, after.pos)
            {
                self.departures
                    .insert(after.id, Departure { tick: change.after.tick, was_in_lava });
            }
        }
        earlier
    }
}

fn is_new(change: &Change, before: Option<&CensusPlayer>, after: &CensusPlayer) -> bool {
    change.admits(before, after) || change.respawns(&after.name) || change.starts_duel(&after.name)
}

fn is_revived(change: &Change, body: &CensusPlayer) -> bool {
    change.has(|event| matches!(event, Event::Revived { player, .. } if *player == body.name))
}

/// Whether an operator or a carrier may have undone, later in the tick, what the rules did.
fn is_disturbed(change: &Change, body: &CensusPlayer) -> bool {
    change.has_building()
        || change.teleports(&body.name)
        || (change.joins(&body.name) && is_dragged(change, body))
}

fn is_dragged(change: &Change, body: &CensusPlayer) -> bool {
    change.carriers(body).next().is_some()
        || change.has(|it| matches!(it, Event::DragStarted { player, .. } if *player == body.name))
}

fn is_in_lava(change: &Change, pos: DVec3) -> bool {
    movement::cells(pos).cells().any(|cell| change.game.blocks().block(cell) == Block::Lava)
}

/// A gravestone may hide lava.
fn is_under_overlay(change: &Change, pos: DVec3) -> bool {
    let mut overlays = change.before.overlays.iter().chain(&change.after.overlays);
    overlays.any(|&(cell, _)| movement::cells(pos).contains(cell))
}

fn is_in_a_block(change: &Change, pos: DVec3) -> bool {
    movement::cells(pos).cells().filter_map(|cell| change.block(cell)).any(Block::is_solid)
}

/// Every world of the soak has a safe place somewhere.
fn is_clear_of_blocks(change: &Change, CensusPlayer { name, pos, .. }: &CensusPlayer) -> Checked {
    ensure!(!is_in_a_block(change, *pos), "{name} was left inside a block, at {pos}");
    Ok(())
}

/// Whether the blocks are as they were when a body was placed on this tick.
fn are_blocks_known(change: &Change) -> bool {
    !change.is_edited() || change.is_new_round()
}

/// The middle of the ring's next circle is a place inside the ring, if it has solid ground on top.
fn is_inside_the_ring(change: &Change, CensusPlayer { name, pos, .. }: &CensusPlayer) -> Checked {
    let Some(ring) = change.after.ring else { return Ok(()) };
    let circle = ring.at(change.after.tick);
    if circle.depth(*pos) > 0.0 || change.starts_duel(name) || !are_blocks_known(change) {
        return Ok(());
    }
    let middle = DVec3::new(ring.to.x, 0.0, ring.to.z);
    let from_the_sky = (0..WORLD_HEIGHT).rev().map(|y| BlockPos { y, ..BlockPos::of(middle) });
    let top = from_the_sky
        .map(|cell| (cell.y, change.block(cell)))
        .find(|(_, block)| *block != Some(Block::Air));
    let has_ground =
        matches!(top, Some((y, Some(block))) if block.is_solid() && y < WORLD_HEIGHT - 2);
    let has_room = has_ground && circle.depth(middle) >= f64::from(ELBOW_ROOM);
    ensure!(!has_room, "{name} began outside the ring, at {pos}");
    Ok(())
}

fn has_a_spot_to_itself(change: &Change, body: &CensusPlayer) -> Checked {
    // Someone who came or moved later in the tick may have stepped onto the spot.
    let was_there = |before: Option<&CensusPlayer>, other: &CensusPlayer| {
        let stood_still = before.is_some_and(|before| before.in_world && before.pos == other.pos);
        is_new(change, before, other) || (stood_still && !change.joins(&other.name))
    };
    let shares_the_spot = |&(before, other): &(Option<&CensusPlayer>, &CensusPlayer)| {
        other.id != body.id
            && other.in_world
            && other.pos.distance(body.pos) < WIDTH
            && was_there(before, other)
            && !is_disturbed(change, other)
    };
    let Some((_, other)) = change.players().find(shares_the_spot) else { return Ok(()) };

    let feet = BlockPos::of(body.pos);
    let (low, high) =
        (feet.offset(-ELBOW_ROOM, 0, -ELBOW_ROOM), feet.offset(ELBOW_ROOM, 0, ELBOW_ROOM));
    let is_level_ground = |cell: BlockPos| {
        let [floor, feet, head] = [-1, 0, 1].map(|up| change.block(cell.offset(0, up, 0)));
        floor.is_some_and(Block::is_solid) && [feet, head] == [Some(Block::Air); 2]
    };
    let is_clear_of_the_ring = change
        .after
        .ring
        .is_none_or(|ring| ring.at(change.after.tick).depth(body.pos) > f64::from(2 * ELBOW_ROOM));
    // A ring that has just gone with its round may have left one spot for everyone.
    let has_room = are_blocks_known(change)
        && is_clear_of_the_ring
        && (change.after.ring.is_some() || change.before.ring.is_none())
        && Zone::between(low, high).cells().all(is_level_ground);
    ensure!(!has_room, "{} began on {}'s spot, at {}", body.name, other.name, body.pos);
    Ok(())
}

fn is_lifted_from_lava(change: &Change, before: &CensusPlayer, after: &CensusPlayer) -> Checked {
    // Within the tick, a body may fall into lava from where it was, or sink a little into it.
    let is_deep = |pos| change.block(BlockPos::of(pos + DVec3::Y / 4.0)) == Some(Block::Lava);
    let CensusPlayer { name, pos, .. } = after;
    ensure!(!(is_deep(before.place) && is_deep(*pos)), "{name} got up in lava, at {pos}");
    Ok(())
}

/// Someone who gets up in a puddle, with high walls of any block on every side, is still in it.
fn stays_in_its_pen(change: &Change, before: &CensusPlayer, after: &CensusPlayer) -> Checked {
    let Zone { min: feet, max } = movement::cells(before.place);
    let is_solid = |x, y, z| change.block(feet.offset(x, y, z)).is_some_and(Block::is_solid);
    let is_walled =
        |up| [(1, 0), (-1, 0), (0, 1), (0, -1)].iter().all(|&(x, z)| is_solid(x, up, z));
    let is_penned = || {
        change.block(feet) == Some(Block::Water)
            && (1..3).all(|up| change.block(feet.offset(0, up, 0)) == Some(Block::Air))
            && is_solid(0, -1, 0)
            && (0..3).all(is_walled)
    };
    let lay_still = before.state == LifeState::Downed
        && (feet.x, feet.z) == (max.x, max.z)
        && !is_dragged(change, after);
    let (name, was, is) = (&after.name, before.place, after.pos);
    let has_left = was.distance(is) > 1.5;
    let has_crossed = has_left && lay_still && !change.is_edited() && is_penned();
    ensure!(!has_crossed, "{name} got up over a wall, from {was} to {is}");
    Ok(())
}

/// Whoever left in lava is back in it, and whoever left on dry land is not.
fn comes_back_as_it_left(
    change: &Change,
    departure: Option<Departure>,
    before: &CensusPlayer,
    after: &CensusPlayer,
) -> Checked {
    let (name, was, is) = (&after.name, before.pos, after.pos);
    let Some(departure) = departure.filter(|_| !change.is_edited()) else { return Ok(()) };
    if departure.was_in_lava {
        // A downed body is also moved out of the void.
        let is_unchanged = is_in_lava(change, was) && !is_in_a_block(change, was) && was.y >= 1.0;
        let was_moved = was.with_y(0.0) != is.with_y(0.0) || is.y > was.y + 0.5;
        ensure!(
            !(is_unchanged && was_moved),
            "a login took {name} out of lava, from {was} to {is}"
        );
    } else {
        // A body that left in the air may fall into lava at once.
        let is_left = is_in_lava(change, was) && is_in_lava(change, is);
        ensure!(!is_left, "{name} came back in lava that was not there before, at {is}");
    }
    Ok(())
}
