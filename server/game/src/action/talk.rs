//! Chat and pings.

use crate::combat::Bodies;
use crate::life::{Comeback, Player, Players, Playfield};
use crate::tick::{Audience, Context, require};
use crate::world::Terrain;
use glam::DVec3;
use secondwind_protocol::Refusal::{self, *};
use secondwind_protocol::{
    BlockPos, EntityId, Event, LifeState, Ping, PingKind, Request, Tick, limits,
};
use std::collections::{BTreeMap, BTreeSet};

/// How far a client is shown what is around it, in blocks, and so how far a ping reaches.
pub const SIGHT: f64 = 48.0;
/// About how many bytes of chat and pings one tick passes on. Each goes to many clients, so without
/// a bound a few senders could fill everyone's connection.
const BYTES_PER_TICK: usize = 4096;
/// The size of an event, apart from its text.
const EVENT_BYTES: usize = 64;

/// The places in `requests`, which are sorted by sender, of the chat and pings that do not fit in
/// this tick.
///
/// Calls for help from the downed go first. Then everyone gets one turn before anyone gets a second,
/// and whoever has been quiet for longest leads. So those who talk most are the ones cut off.
pub(super) fn crowded_out(
    players: &mut Players,
    now: Tick,
    requests: &[&(EntityId, u32, Request)],
) -> BTreeSet<usize> {
    let mut queue = Vec::new();
    let mut turns = BTreeMap::<_, u32>::new();
    for (place, (sender, _, request)) in requests.iter().enumerate() {
        let bytes = match request {
            Request::Say(text) | Request::SayToTeam(text) => EVENT_BYTES + text.len(),
            Request::Ping(_) => EVENT_BYTES,
            _ => continue,
        };
        let Some(player) = players.get(*sender) else { continue };
        let is_call =
            matches!(request, Request::Ping(Ping::Help)) && player.state().down().is_some();
        let turn = turns.entry((player.id(), is_call)).or_default();
        queue.push(((*turn, !is_call, player.last_heard(), place), player.id(), bytes));
        *turn += 1;
    }
    queue.sort();

    let mut left = BYTES_PER_TICK;
    let mut crowded_out = BTreeSet::new();
    for ((.., place), id, bytes) in queue {
        if bytes <= left {
            left -= bytes;
            players[id].note_heard(now);
        } else {
            crowded_out.insert(place);
        }
    }
    crowded_out
}

pub(super) fn say(
    field: &Playfield,
    player: &Player,
    ctx: &mut Context,
    text: &str,
) -> Result<(), Refusal> {
    // The host keeps an operator's commands, so one that gets here is someone else's.
    require(!text.starts_with('/'), NotOperator)?;
    require(text.chars().count() <= limits::CHAT_CHARS, NotAllowed)?;
    let event = Event::Chat { player: Some(player.name().clone()), text: printable(text) };
    ctx.tell(audience_of(field, ctx, player), event);
    Ok(())
}

/// A player who is out of a contest between teams may watch it, so only other onlookers hear them.
fn audience_of(field: &Playfield, ctx: &Context, speaker: &Player) -> Audience {
    let is_out = |player: &Player| player.state().comeback() == Some(Comeback::Never);
    let has_rivals = ctx.rules().has_rivals() || field.scoreboard.is_wiped(speaker.team());
    if !(field.scoreboard.is_running() && has_rivals && is_out(speaker)) {
        return Audience::Everyone;
    }
    let onlookers = field.players.online().filter(|player| is_out(player));
    Audience::Onlookers(onlookers.map(|player| player.id().entity()).collect())
}

pub(super) fn say_to_team(player: &Player, ctx: &mut Context, text: &str) -> Result<(), Refusal> {
    require(text.chars().count() <= limits::CHAT_CHARS, NotAllowed)?;
    let event = Event::TeamChat { player: player.name().clone(), text: printable(text) };
    player.tell_team(ctx, None, event);
    Ok(())
}

/// Replaces each character that could break a line, steer a terminal or turn the text round.
pub(crate) fn printable(text: &str) -> String {
    text.replace('\t', " ").replace(limits::steers_text, "\u{fffd}")
}

pub(super) fn ping(
    player: &Player,
    bodies: Bodies,
    terrain: &Terrain,
    ctx: &mut Context,
    ping: Ping,
) -> Result<(), Refusal> {
    // The dead have no eyes in the world, so they can call for help but point at nothing.
    require(matches!(ping, Ping::Help) || player.state().life_state() != LifeState::Dead, Dead)?;
    let (kind, target, place) = match ping {
        Ping::Place(place) => {
            require(BlockPos::of(place).in_bounds(terrain.border()), OutOfBounds)?;
            require(player.rescue_point().distance(place) <= SIGHT, OutOfReach)?;
            (PingKind::Place, None, place)
        }
        Ping::Enemy(enemy) => {
            let enemy = bodies.find(enemy).ok_or(NoTarget)?;
            let place = bodies.pos(enemy).ok_or(NoTarget)?;
            terrain.check_range(player.pos(), place, SIGHT)?;
            (PingKind::Enemy, bodies.label(enemy), place)
        }
        _ => (PingKind::Help, None, player.rescue_point()),
    };
    let DVec3 { x, y, z } = place;
    player.tell_team(
        ctx,
        None,
        Event::Pinged { player: player.name().clone(), kind, target, x, y, z },
    );
    Ok(())
}
