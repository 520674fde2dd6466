//! Chat and pings.

use crate::combat::Bodies;
use crate::life::Player;
use crate::tick::{Context, require};
use crate::world::Terrain;
use glam::DVec3;
use secondwind_protocol::Refusal::{self, NoTarget, NotAllowed, NotOperator, OutOfBounds};
use secondwind_protocol::{BlockPos, Event, Ping, PingKind, Request, limits};

/// How far away an enemy can be marked.
const PING_RANGE: f64 = 128.0;
/// About how many bytes of chat and pings one tick passes on. Each goes to many clients, so without
/// a bound a few senders could fill everyone's connection.
pub(super) const BYTES_PER_TICK: usize = 4096;
/// What an event takes, apart from its text.
const EVENT_BYTES: usize = 64;

/// How much of [`BYTES_PER_TICK`] a request uses if it is granted.
pub(super) fn cost(request: &Request) -> usize {
    match request {
        Request::Say(text) => EVENT_BYTES + text.len(),
        Request::Ping(_) => EVENT_BYTES,
        _ => 0,
    }
}

pub(super) fn say(player: &Player, ctx: &mut Context, text: &str) -> Result<(), Refusal> {
    // The host keeps an operator's commands, so one that gets here is someone else's.
    require(!text.starts_with('/'), NotOperator)?;
    require(text.chars().count() <= limits::CHAT_CHARS, NotAllowed)?;
    ctx.announce(Event::Chat { player: Some(player.name().clone()), text: text.to_owned() });
    Ok(())
}

pub(super) fn ping(
    player: &Player,
    bodies: Bodies,
    terrain: &Terrain,
    ctx: &mut Context,
    ping: Ping,
) -> Result<(), Refusal> {
    let (kind, target, place) = match ping {
        Ping::Place(place) => {
            require(BlockPos::of(place).in_bounds(terrain.border()), OutOfBounds)?;
            (PingKind::Place, None, place)
        }
        Ping::Enemy(enemy) => {
            let enemy = bodies.find(enemy).ok_or(NoTarget)?;
            let place = bodies.pos(enemy).ok_or(NoTarget)?;
            terrain.check_range(player.pos(), place, PING_RANGE)?;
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
