//! What snapshots are made of.

use super::source::Parts;
use crate::action::movement;
use crate::body::Body;
use crate::combat::Projectile;
use crate::entity::BodyId;
use crate::life::Player;
use secondwind_protocol::movement::Aim;
use secondwind_protocol::{EntityState, Flight, Look, OwnBody, Stance, TICKS_PER_SECOND};

/// A player's own body, with no count of inputs yet.
pub(crate) fn own_body(game: Parts, player: &Player) -> OwnBody {
    OwnBody::builder()
        .teleport(player.teleport_number())
        .input(0)
        .queued(0)
        .body(player.body().motion())
        .gait(movement::gait(player, &game.field.actions, &game.config.rules))
        .build()
}

/// Everything that can be seen, lowest id first within each kind. Limbo is out of sight.
pub(crate) fn visible(game: Parts<'_>) -> impl Iterator<Item = EntityState> {
    let players = game.field.players.present().filter_map(move |player| of_player(game, player));
    let npcs = game.npcs.iter().map(move |npc| {
        let look = Look::Npc(npc.place_and_kind(game.config).0);
        of_body(game, npc.id().into(), look, npc.body(), npc.health())
    });
    let items = game.field.ground.iter().filter_map(move |item| {
        let look = Look::Item(game.config.items.place_of(&item.stack().item)?);
        let mut entity = EntityState::new(item.id().entity(), look, item.pos());
        entity.amount = item.stack().count as f32;
        Some(entity)
    });
    let projectiles = game.projectiles.iter().map(move |shot| of_projectile(game, shot));
    players.chain(npcs).chain(items).chain(projectiles)
}

fn of_player(game: Parts, player: &Player) -> Option<EntityState> {
    let body = player.body_in_world()?;
    let mut entity = of_body(game, player.id().into(), Look::Player, body, player.health());
    entity.held = player.inventory().place_in_hand(game.config);
    if player.state().down().is_some() {
        let gait = movement::gait(player, &game.field.actions, &game.config.rules);
        entity.stance = match gait {
            None => Stance::Dragged,
            Some(gait) if gait.walk > 0.0 => Stance::Crawling,
            Some(_) => Stance::Lying,
        };
    }
    Some(entity)
}

fn of_body(game: Parts, id: BodyId, look: Look, body: &Body, health: f64) -> EntityState {
    let mut entity = EntityState::new(id.entity(), look, body.pos());
    entity.amount = health as f32;
    entity.aim = Aim::level(body.facing());
    entity.teleports = body.teleports();
    entity.work = game.field.actions.of(id).map(|underway| underway.action.kind());
    entity
}

fn of_projectile(game: Parts, projectile: &Projectile) -> EntityState {
    let name = &projectile.fired_from;
    let weapon = match projectile.by.id {
        BodyId::Player(_) => game.config.items.place_of(name).map(Look::Item),
        BodyId::Npc(_) => game.config.npcs.place_of(name).map(Look::Npc),
    };
    let velocity = projectile.velocity * f64::from(TICKS_PER_SECOND);
    let mut entity = EntityState::new(projectile.id.entity(), Look::Projectile, projectile.pos);
    entity.flight = weapon.map(|weapon| Flight::new(weapon, projectile.by.id.entity(), velocity));
    entity
}
