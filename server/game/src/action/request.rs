//! Players' requests. Each is checked against the rules, and gets exactly one outcome.

use super::check::check_player;
use super::{items, talk};
use crate::combat::{Bodies, Combat, attack};
use crate::entity::PlayerId;
use crate::life::interrupt::{self, Start};
use crate::life::{Comeback, Player, Players, Playfield};
use crate::npc::Npcs;
use crate::tick::{Context, require};
use crate::timed_action::{Means, TimedAction};
use secondwind_protocol::Refusal::{self, *};
use secondwind_protocol::{BlockPos, Blocks, EntityId, Name, Outcome, Request};

/// What comes of a request that is not refused.
enum Granted {
    Done,
    /// It is a timed action, which has yet to pass its check.
    Timed(TimedAction),
    /// The player dies later in the tick, unless they are revived first.
    GivesUp,
}

/// Takes a tick's requests, lowest player id first. Returns those who asked to give up.
pub(crate) fn take_all(
    field: &mut Playfield,
    combat: &mut Combat,
    npcs: &Npcs,
    ctx: &mut Context,
    requests: &[(EntityId, u32, Request)],
) -> Vec<PlayerId> {
    let mut requests: Vec<_> = requests.iter().collect();
    requests.sort_by_key(|(sender, ..)| sender);
    let mut giving_up = Vec::new();
    let crowded_out = talk::crowded_out(&mut field.players, ctx.now, &requests);
    for (place, &(sender, number, ref request)) in requests.into_iter().enumerate() {
        let sender = field.players.get(sender).filter(|player| player.state().is_online());
        let Some(id) = sender.map(Player::id) else { continue };
        let granted = require(!crowded_out.contains(&place), Cooldown)
            .and_then(|()| grant(field, combat, npcs, ctx, id, request));
        let result = granted.and_then(|granted| {
            match granted {
                Granted::Timed(action) => return start(field, ctx, id, action, number),
                Granted::GivesUp => giving_up.push(id),
                Granted::Done => {}
            }
            ctx.answer(id, number, Outcome::Done);
            Ok(())
        });
        if let Err(reason) = result {
            field.players[id].refuse(ctx, request.action(), reason);
            ctx.answer(id, number, Outcome::Refused(reason));
        }
    }
    giving_up
}

fn grant(
    field: &mut Playfield,
    combat: &mut Combat,
    npcs: &Npcs,
    ctx: &mut Context,
    id: PlayerId,
    request: &Request,
) -> Result<Granted, Refusal> {
    let player = &field.players[id];
    // An id from a client may be anything.
    let other = |entity| field.players.find(entity).ok_or(NoTarget);
    match *request {
        Request::Break(cell) => return choose_break(field, ctx, player, cell),
        Request::Use(ref item, on) => {
            let patient = on.map_or(Ok(id), other)?;
            return choose_use(&field.players, ctx, player, item, patient).map(Granted::Timed);
        }
        Request::Revive(patient) => {
            return choose_revive(field, ctx, player, other(patient)?).map(Granted::Timed);
        }
        Request::Finish(victim) => return Ok(Granted::Timed(TimedAction::Finish(other(victim)?))),
        Request::Drag(patient) => return Ok(Granted::Timed(TimedAction::Drag(other(patient)?))),
        Request::GiveUp => return give_up(player, ctx),
        Request::Release => interrupt::release(field, ctx, id),
        Request::Place(cell, block) => {
            items::place_block(&mut field.players, &mut field.terrain, npcs, id, cell, block)?
        }
        Request::Equip(ref item) => items::equip(&mut field.players[id], ctx, item)?,
        Request::Drop(ref item, count) => {
            items::drop_items(
                &mut field.players[id],
                &mut field.ground,
                &field.terrain,
                ctx,
                item,
                count,
            )?;
        }
        Request::Strike(target) => attack::strike(combat, field, npcs, ctx, id, target)?,
        Request::Shoot(at) => attack::shoot(combat, field, ctx, id, at)?,
        Request::Ping(ping) => {
            talk::ping(player, Bodies::new(&field.players, npcs), &field.terrain, ctx, ping)?
        }
        Request::Say(ref text) => talk::say(player, ctx, text)?,
        Request::Option(option, on) => {
            require(!on || ctx.rules().accessibility.allowed, NotAllowed)?;
            field.players[id].set_option(option, on);
        }
        _ => return Err(NotAllowed),
    }
    Ok(Granted::Done)
}

fn start(
    field: &mut Playfield,
    ctx: &mut Context,
    id: PlayerId,
    action: TimedAction,
    request: u32,
) -> Result<(), Refusal> {
    let total = check_player(field, ctx, id, &action)?;
    let by = field.players[id].name().clone();
    interrupt::start(
        field,
        ctx,
        Start { actor: id.into(), by, action, total, request: Some(request) },
    )
}

fn give_up(player: &Player, ctx: &Context) -> Result<Granted, Refusal> {
    require(player.state().down().is_some(), NotDowned)?;
    require(ctx.rules().down.give_up, NotAllowed)?;
    Ok(Granted::GivesUp)
}

/// Breaking a block is digging, but breaking a stone is a revive, and one's own is giving up.
fn choose_break(
    field: &Playfield,
    ctx: &Context,
    player: &Player,
    cell: BlockPos,
) -> Result<Granted, Refusal> {
    if field.terrain.has_overlay(cell) {
        let owns_stone =
            |other: &&Player| other.state().down().is_some_and(|down| down.stone() == Some(cell));
        match field.players.present().find(owns_stone).map(Player::id) {
            Some(owner) if owner == player.id() => return give_up(player, ctx),
            Some(owner) => {
                return Ok(Granted::Timed(TimedAction::Revive(owner, Means::Stone(cell))));
            }
            None => {}
        }
    } else {
        // This is checked first, so that no request makes the server generate a distant column.
        player.check_able()?;
        field.terrain.check_reach(player.pos(), cell)?;
    }
    Ok(Granted::Timed(TimedAction::Dig(cell, field.terrain.block(cell))))
}

/// Using an item is a self-revive, a revive or a treatment, by the item and the patient's state.
fn choose_use(
    players: &Players,
    ctx: &Context,
    player: &Player,
    item: &Name,
    patient: PlayerId,
) -> Result<TimedAction, Refusal> {
    let rules = ctx.rules();
    let is_kit = rules.self_revive.item.get().is_some_and(|kit| kit.get() == item)
        && rules.self_revive.charges.get() > 0
        && patient == player.id();
    if is_kit && player.state().down().is_some() {
        return Ok(TimedAction::Revive(patient, Means::Kit));
    }
    player.check_able()?;
    let facts = ctx.config.item(item);
    let means = if facts.revive.is_some() {
        Some(Means::Item(item.clone()))
    } else {
        let hands_need_it = rules.revive.item.get().is_some_and(|needed| needed.get() == item);
        hands_need_it.then_some(Means::Hands)
    };
    match means {
        Some(means) if facts.treatment.is_none() || players[patient].state().down().is_some() => {
            Ok(TimedAction::Revive(patient, means))
        }
        _ if facts.treatment.is_some() => Ok(TimedAction::Treat(patient, item.clone())),
        _ if !player.inventory().has(item) => Err(NoItem),
        _ if is_kit => Err(NotDowned),
        _ => Err(NotAllowed),
    }
}

/// `revive` means the beacon for the dead, and otherwise the class's cast or else the hands.
fn choose_revive(
    field: &Playfield,
    ctx: &Context,
    player: &Player,
    patient: PlayerId,
) -> Result<TimedAction, Refusal> {
    if field.players[patient].state().comeback() == Some(Comeback::Beacon) {
        let distance = |pad: &BlockPos| pad.feet().distance(player.pos());
        let pads = field.scoreboard.free_pads(ctx.config);
        let nearest = pads.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        return Ok(TimedAction::Beacon(patient, nearest.ok_or(NoTarget)?));
    }
    let cast = TimedAction::Revive(patient, Means::Skill);
    let hands = TimedAction::Revive(patient, Means::Hands);
    let check = |action| check_player(field, ctx, player.id(), action);
    let by_hand = player.cast(ctx.config).is_none()
        || (check(&cast) == Err(Cooldown) && check(&hands).is_ok());
    Ok(if by_hand { hands } else { cast })
}
