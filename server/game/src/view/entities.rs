//! What snapshots are made of.

use super::source::Parts;
use crate::action::movement;
use crate::config::Id;
use crate::life::Player;
use glam::DVec3;
use secondwind_protocol::{Entity, EntityId, Look, OwnBody};
use std::collections::BTreeMap;

/// A player's own body, with no count of inputs yet.
pub(crate) fn own_body(game: Parts, player: &Player) -> OwnBody {
    OwnBody {
        teleport: player.teleport_number(),
        input: 0,
        queued: 0,
        body: player.body().motion(),
        gait: movement::gait(player, &game.field.actions, &game.config.rules, game.now),
    }
}

/// Everything that can be seen, lowest id first within each kind. Limbo is out of sight.
pub(crate) fn visible(game: Parts<'_>) -> impl Iterator<Item = Entity> {
    let players = game.field.players.present().filter_map(|player| {
        let body = player.body_in_world()?;
        Some(entity(player.id().entity(), Look::Player, body.pos(), body.facing(), player.health()))
    });
    let npcs = game.npcs.iter().filter_map(move |npc| {
        let look = Look::Npc(index_in(&game.config.npcs, npc.kind_name())?);
        Some(entity(npc.id().entity(), look, npc.pos(), npc.body().facing(), npc.health()))
    });
    let items = game.field.ground.iter().filter_map(move |item| {
        let look = Look::Item(index_in(&game.config.items, &item.stack().item)?);
        Some(entity(item.id().entity(), look, item.pos(), 0, item.stack().count.into()))
    });
    let projectiles = game
        .combat
        .projectiles()
        .map(|(id, pos)| entity(id.entity(), Look::Projectile, pos, 0, 0.0));
    players.chain(npcs).chain(items).chain(projectiles)
}

fn entity(id: EntityId, look: Look, pos: DVec3, facing: u8, amount: f64) -> Entity {
    Entity { id, look, pos: pos.as_vec3(), facing, amount: amount as f32 }
}

/// Clients know a kind or an item by its place in the briefing's table.
fn index_in<T>(table: &BTreeMap<Id, T>, name: &str) -> Option<u16> {
    table.keys().position(|key| **key.get() == *name).map(|at| at as u16)
}
