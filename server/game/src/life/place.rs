//! Where a player's body is put. `world/safety.rs` finds ground, and this adds the ring and the
//! other bodies.

use super::playfield::Playfield;
use crate::entity::PlayerId;
use crate::ring;
use crate::tick::Context;
use crate::world::{Grid, Terrain};
use glam::DVec3;
use secondwind_protocol::hud::{Circle, ClosingRing};
use secondwind_protocol::movement::{self, WIDTH};
use secondwind_protocol::path::Path;
use secondwind_protocol::{Block, BlockPos, TICKS_PER_SECOND, Tick, Ticks, WORLD_HEIGHT};
use std::iter::{once, once_with};
use std::ops::RangeInclusive;

/// No client is sent an NPC that is farther off than this.
const FARTHEST_SEEN: f64 = 64.0;

/// How far apart bodies are put. It is just over their width, so that a squad stays within reach.
const GAP: f64 = 0.625;
/// How many spots are tried. A larger crowd shares the first.
const SPOTS: usize = 256;
/// A new body has this long before a ring that is closing reaches it.
const HEAD_START: Ticks = Ticks(5 * TICKS_PER_SECOND);
/// The last circle may have no room at all, and then this near to its middle will do.
const LEAST_RADIUS: f64 = 1.5;
/// How many cells are searched for a way into the ring.
const PATH_BUDGET: usize = 4_000;

/// Puts a new body on dry ground inside the ring, as near to `spawn` as can be.
pub(super) fn put_new(field: &mut Playfield, ctx: &Context, id: PlayerId, spawn: DVec3) {
    let terrain = &field.terrain;
    let nearest = terrain.nearest_safe(spawn);
    let mut spot = terrain.shores(nearest).next().unwrap_or(nearest);
    if let Some(ring) = ring_over(field, ctx, id) {
        spot = into_ring(terrain, &ring, ctx.now, spot);
    }
    take_spot_by(field, ctx, id, spot);
}

/// Moves a player to the safe position that is nearest to any place at all. It takes nobody into
/// the ring, and nobody out of it if there is a shore inside.
pub(crate) fn put_near(field: &mut Playfield, ctx: &Context, id: PlayerId, place: DVec3) {
    let terrain = &field.terrain;
    let place = terrain.confine(place);
    let is_inside = is_in_ring(field, ctx, id);
    let mut spot = terrain.nearest_safe(place);
    if is_inside(place) && !is_inside(spot) {
        spot = terrain.shores(place).find(|&shore| is_inside(shore)).unwrap_or(spot);
    }
    take_spot_by(field, ctx, id, spot);
}

/// Moves a body to the nearest safe position, unless it is in one.
pub(crate) fn move_to_safety(field: &mut Playfield, ctx: &Context, id: PlayerId) {
    let pos = field.players[id].pos();
    if !field.terrain.is_safe(pos) {
        put_near(field, ctx, id, pos);
    }
}

/// Lets go of a dragged body where it is, unless that would leave it in harm or drop it into harm.
pub(super) fn set_down(field: &mut Playfield, ctx: &Context, id: PlayerId) {
    let pos = field.players[id].pos();
    if field.terrain.is_harmful(pos) || field.terrain.is_over_harm(pos) {
        put_near(field, ctx, id, pos);
    } else {
        // A teleport discards the inputs that were made while being carried.
        field.players[id].teleport_to(pos);
    }
}

/// Moves a body that comes back to the world out of what was built or poured over it meanwhile. A
/// swim, a fall or a burn goes on as it was, and a down that goes back to limbo keeps its place.
pub(super) fn move_out_of_new_harm(field: &mut Playfield, ctx: &Context, id: PlayerId) {
    let (player, terrain) = (&field.players[id], &field.terrain);
    let (state, pos) = (player.state(), player.pos());
    if !state.has_body() || (state.down().is_some() && ctx.rules().down.limbo) {
        return;
    }
    let is_buried = terrain.ground_has(movement::cells(pos), Block::is_solid);
    if is_buried || (terrain.is_harmful(pos) && !player.body().was_in_lava()) {
        put_near(field, ctx, id, pos);
    }
}

/// Puts a player on `first`, or on the nearest spot beside it that no other body is on.
fn take_spot_by(field: &mut Playfield, ctx: &Context, id: PlayerId, first: DVec3) {
    let others = field.players.present().filter(|other| other.id() != id);
    let players = others.filter_map(|other| Some(other.body_in_world()?.pos()));
    let bodies = players.chain(field.npc_places.iter().copied());
    let farthest = GAP * SPOTS as f64 + WIDTH;
    let near = bodies.filter(|pos| (*pos - first).with_y(0.0).length() <= farthest);
    let taken = Grid::with_side(1, near.map(|pos| (pos, ())));

    let is_inside = is_in_ring(field, ctx, id);
    let will_do = |&spot: &DVec3| {
        taken.within(spot, WIDTH).next().is_none() && (is_inside(spot) || !is_inside(first))
    };
    let spot = field.terrain.spots_beside(first, GAP).take(SPOTS).find(will_do);
    field.players[id].teleport_to(spot.unwrap_or(first));
}

/// The ring, unless the player is in a duel, which is fought off the field.
fn ring_over(field: &Playfield, ctx: &Context, id: PlayerId) -> Option<ClosingRing> {
    let is_on_field = field.players[id].state().opponent().is_none();
    ring::current(&field.scoreboard, ctx.config, ctx.now).filter(|_| is_on_field)
}

/// Tells whether the ring would spare the player at a position now.
fn is_in_ring(field: &Playfield, ctx: &Context, id: PlayerId) -> impl Fn(DVec3) -> bool + use<> {
    let circle = ring_over(field, ctx, id).map(|ring| ring.at(ctx.now));
    move |pos| circle.is_none_or(|circle| circle.depth(pos) > 0.0)
}

/// Where a body at `from` would first be clear of the ring if it walked inwards. If it has no way
/// in, it is put at the middle: at its own height, or else on top of what is there.
fn into_ring(terrain: &Terrain, ring: &ClosingRing, now: Tick, from: DVec3) -> DVec3 {
    let soon = ring.at(if now < ring.closes { now } else { now + HEAD_START });
    let goal = Circle { radius: soon.radius.max(LEAST_RADIUS), ..soon };
    let is_inside = |pos: DVec3| ring.at(now).depth(pos) > 0.0;
    if soon.depth(from) > 0.0 {
        return from;
    }
    let arrived = |cell: BlockPos| goal.depth(cell.feet()) > 0.0 && terrain.is_safe(cell.feet());
    let toward = DVec3::new(soon.x, from.y, soon.z);
    let path = Path::find(terrain, from, toward, PATH_BUDGET, arrived);
    let walked = terrain.nearest_safe(path.remaining().next_back().map_or(from, BlockPos::feet));

    let middle = terrain.confine(DVec3::new(ring.to.x, from.y, ring.to.z));
    let on_top = once_with(|| terrain.landing(middle.with_y(WORLD_HEIGHT.into())));
    let at_middle = once(middle).chain(on_top).map(|place| terrain.nearest_safe(place));
    once(walked).chain(at_middle).find(|&spot| is_inside(spot)).unwrap_or(walked)
}

/// Up to `count` places that no player can see, from which a body could walk to one who stands. Each is
/// at least the nearer of the `distances` from everyone, and at most the farther from that player.
/// `pick`, from 0 to 1, chooses the player and the places.
pub(crate) fn hidden_spots(
    field: &Playfield,
    distances: RangeInclusive<f64>,
    pick: f64,
    count: usize,
) -> Vec<DVec3> {
    let standing = field.players.present().filter(|player| player.state().stands());
    let standing: Vec<DVec3> = standing.map(|player| player.pos()).collect();
    let share = pick * standing.len() as f64;
    let Some(&from) = standing.get(share as usize) else { return Vec::new() };
    let watchers = field.players.near(from, distances.end() + FARTHEST_SEEN);
    let watchers = Vec::from_iter(watchers.map(|(_, player)| player.pos()));
    field.terrain.hidden_spots(from, &watchers, distances, share.fract(), count)
}
