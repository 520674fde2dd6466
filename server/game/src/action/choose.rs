//! Which timed action a request means. It has yet to pass its check.

use super::check::check_player;
use super::facts::Facts;
use crate::entity::PlayerId;
use crate::life::{Comeback, Player};
use crate::timed_action::{Means, TimedAction};
use secondwind_protocol::Refusal::{self, *};
use secondwind_protocol::{BlockPos, Blocks, Name, Request};

/// `None` if the request is not a timed one.
pub(super) fn timed_action(
    facts: Facts,
    player: &Player,
    request: &Request,
) -> Result<Option<TimedAction>, Refusal> {
    // An id from a client may be anything.
    let other = |entity| facts.field.players.find(entity).ok_or(NoTarget);
    Ok(Some(match *request {
        Request::Break(cell) => choose_break(facts, player, cell)?,
        Request::Use(ref item, on) => {
            choose_use(facts, player, item, on.map_or(Ok(player.id()), other)?)?
        }
        Request::Revive(patient) => choose_revive(facts, player, other(patient)?)?,
        Request::Finish(victim) => TimedAction::Finish(other(victim)?),
        Request::Drag(patient) => TimedAction::Drag(other(patient)?),
        _ => return Ok(None),
    }))
}

/// Breaking a block is digging, but breaking a stone is a revive.
fn choose_break(facts: Facts, player: &Player, cell: BlockPos) -> Result<TimedAction, Refusal> {
    let field = facts.field;
    if field.terrain.has_overlay(cell) {
        if let Some(owner) = field.players.present().find(|other| other.stone() == Some(cell)) {
            return Ok(TimedAction::Revive(owner.id(), Means::Stone(cell)));
        }
    } else {
        // This is checked first, so that no request makes the server generate a distant column.
        player.check_able(facts.config)?;
        field.terrain.check_reach(player.pos(), cell)?;
    }
    Ok(TimedAction::Dig(cell, field.terrain.block(cell)))
}

/// Using an item is a self-revive, a revive or a treatment, by the item and the patient's state.
fn choose_use(
    facts: Facts,
    player: &Player,
    item: &Name,
    patient: PlayerId,
) -> Result<TimedAction, Refusal> {
    let rules = &facts.config.rules;
    let is_kit = rules.self_revive.item.get().is_some_and(|kit| kit.get() == item)
        && rules.self_revive.charges.get() > 0
        && patient == player.id();
    if is_kit && player.state().down().is_some() {
        return Ok(TimedAction::Revive(patient, Means::Kit));
    }
    player.check_able(facts.config)?;
    let kind = facts.config.item(item);
    let means = if kind.revive.is_some() {
        Some(Means::Item(item.clone()))
    } else {
        let hands_need_it = rules.revive.item.get().is_some_and(|needed| needed.get() == item);
        hands_need_it.then_some(Means::Hands)
    };
    let is_down = facts.field.players[patient].state().down().is_some();
    match means {
        Some(means) if kind.treatment.is_none() || is_down => {
            Ok(TimedAction::Revive(patient, means))
        }
        _ if kind.treatment.is_some() => Ok(TimedAction::Treat(patient, item.clone())),
        _ if !player.inventory().has(item) => Err(NoItem),
        _ if is_kit => Err(NotDowned),
        _ => Err(NotAllowed),
    }
}

/// `revive` means freeing the pinned and the beacon for the dead. Otherwise it is the class's cast, or
/// else the hands.
fn choose_revive(facts: Facts, player: &Player, patient: PlayerId) -> Result<TimedAction, Refusal> {
    if facts.field.actions.holder_of(patient).is_some() {
        return Ok(TimedAction::Free(patient));
    }
    if facts.field.players[patient].state().comeback() == Some(Comeback::Beacon) {
        let distance = |pad: &BlockPos| pad.feet().distance(player.pos());
        let pads = facts.field.scoreboard.free_pads(facts.config);
        let nearest = pads.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        return Ok(TimedAction::Beacon(patient, nearest.ok_or(NoTarget)?));
    }
    let cast = TimedAction::Revive(patient, Means::Skill);
    let hands = TimedAction::Revive(patient, Means::Hands);
    let check = |action| check_player(facts, player.id(), action);
    let by_hand = player.cast(facts.config).is_none()
        || (check(&cast) == Err(Cooldown) && check(&hands).is_ok());
    Ok(if by_hand { hands } else { cast })
}
