//! The one check of a timed action. It is made at the start, and again on every tick.

use super::facts::Facts;
use super::revive;
use crate::config::WorldConfig;
use crate::entity::{BodyId, PlayerId};
use crate::life::{Comeback, Player, medical};
use crate::npc::{Npcs, pin};
use crate::tick::require;
use crate::timed_action::{Actor, Means, TimedAction};
use glam::DVec3;
use secondwind_protocol::Refusal::{self, *};
use secondwind_protocol::{Block, Blocks, Ticks};

/// Whether `actor` may do `action` now.
pub(super) fn check(
    facts: Facts,
    npcs: &Npcs,
    actor: Actor,
    action: &TimedAction,
) -> Result<(), Refusal> {
    match (actor.body(), action) {
        (BodyId::Player(id), _) => check_player(facts, id, action),
        (BodyId::Npc(id), &TimedAction::Finish(victim)) => {
            let Facts { config, .. } = facts;
            let npc = npcs
                .get(id)
                .filter(|npc| config.rules.npcs_may_finish() && npc.effects().can_act(config));
            check_finish(facts, npc.ok_or(NotAllowed)?.pos(), victim)
        }
        (BodyId::Npc(id), &TimedAction::Pin(victim)) => {
            pin::check(facts.field, npcs, facts.config, id, victim)
        }
        (BodyId::Npc(_), _) => Err(NotAllowed),
    }
}

pub(crate) fn check_player(
    facts: Facts,
    id: PlayerId,
    action: &TimedAction,
) -> Result<(), Refusal> {
    let Facts { config, field, .. } = facts;
    let rules = &config.rules;
    let player = &field.players[id];
    match action {
        TimedAction::Revive(_, Means::Kit) => require(player.effects().can_act(config), Helpless)?,
        TimedAction::Revive(_, Means::Script) => player.check_standing()?,
        _ => player.check_able(config)?,
    }
    let check_place =
        |place| field.terrain.check_range(player.pos(), place, rules.revive.range.get());
    match *action {
        TimedAction::Dig(cell, block) => {
            field.terrain.check_reach(player.pos(), cell)?;
            require(field.terrain.block(cell) == block && !block.is_free(), NoTarget)?;
            require(block != Block::Bedrock, NotAllowed)
        }
        TimedAction::Revive(patient, ref means) => {
            revive::check(facts, player, &field.players[patient], means)
        }
        TimedAction::Treat(patient, ref item) => {
            let treatment = config.item(item).treatment.as_ref().ok_or(NotAllowed)?;
            let patient = &field.players[patient];
            require(patient.state().stands() || patient.state().down().is_some(), NoTarget)?;
            require(
                field.scoreboard.revives_work() || treatment.resilience.is_none(),
                RevivesDisabled,
            )?;
            require(player.inventory().has(item), NoItem)?;
            facts.check_range(player.pos(), patient, rules.revive.range.get())?;
            medical::check_patient(patient, rules, treatment)
        }
        TimedAction::Finish(victim) => {
            let is_enemy = field.players[victim].team() != player.team();
            require(rules.players_may_finish() && is_enemy, NotAllowed)?;
            check_finish(facts, player.pos(), victim)
        }
        TimedAction::Beacon(patient, pad) => {
            let dead = &field.players[patient];
            let waits = dead.state().comeback() == Some(Comeback::Beacon);
            require(waits && !field.scoreboard.is_over(), NotAllowed)?;
            require(dead.team() == player.team(), NotTeammate)?;
            let is_free = field.scoreboard.free_pads(config).any(|free| free == pad);
            let is_playing = dead.state().is_online() && dead.state().holds_place();
            require(is_playing && is_free, NoTarget)?;
            check_place(pad.feet())
        }
        TimedAction::Drag(patient) => {
            let patient = &field.players[patient];
            require(rules.down.drag_percent.get() > 0.0, NotAllowed)?;
            require(patient.state().down().is_some(), NotDowned)?;
            require(patient.team() == player.team(), NotTeammate)?;
            check_place(patient.pos())
        }
        TimedAction::Free(victim) => {
            require(rules.pin.free_seconds.nonzero().is_some(), NotAllowed)?;
            require(field.actions.holder_of(victim).is_some(), NoTarget)?;
            require(field.players[victim].team() == player.team(), NotTeammate)?;
            check_place(field.players[victim].pos())
        }
        TimedAction::Pin(_) => Err(NotAllowed),
    }
}

fn check_finish(facts: Facts, from: DVec3, victim: PlayerId) -> Result<(), Refusal> {
    let rules = &facts.config.rules;
    let victim = &facts.field.players[victim];
    require(victim.state().down().is_some(), NotDowned)?;
    // The downed who are in limbo are beyond any blade, though their grave is not.
    require(!victim.state().in_limbo(), OutOfReach)?;
    facts.check_range(from, victim, rules.revive.range.get())
}

/// How long all of an action takes. `None` if the rules have no such action for this player.
pub(super) fn length(config: &WorldConfig, player: &Player, action: &TimedAction) -> Option<Ticks> {
    let rules = &config.rules;
    Some(match action {
        TimedAction::Dig(..) => rules.player.break_seconds.ticks(),
        TimedAction::Revive(_, means) => revive::terms(config, player, means)?.ticks,
        TimedAction::Treat(_, item) => config.item(item).treatment.as_ref()?.seconds.ticks(),
        TimedAction::Finish(_) => rules.finisher.windup_seconds.ticks(),
        TimedAction::Beacon(..) => rules.beacon.seconds.ticks(),
        TimedAction::Free(_) => rules.pin.free_seconds.ticks(),
        TimedAction::Drag(_) | TimedAction::Pin(_) => Ticks::ZERO,
    })
}
