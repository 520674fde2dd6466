//! Players' requests. Each is checked against the rules, and gets exactly one outcome.

use super::check::{check_player, length};
use super::facts::Facts;
use super::{choose, items, lobby, talk};
use crate::combat::{Bodies, Combat, attack};
use crate::entity::PlayerId;
use crate::life::interrupt::{self, Start};
use crate::life::{Player, Playfield};
use crate::npc::{HookCaller, Npcs};
use crate::tick::{Context, Orders, Rewind, require};
use crate::timed_action::TimedAction;
use secondwind_protocol::Refusal::{self, *};
use secondwind_protocol::{Outcome, Request, Ticks, limits};
use std::collections::BTreeMap;

/// The result of a request that is not refused.
enum Granted {
    Done,
    /// A timed action of this length, which has yet to get its turn.
    Timed(TimedAction, Ticks),
    /// The player dies later in the tick, unless they are revived first.
    GivesUp,
}

/// Takes a tick's requests, lowest player id first. Returns the players who asked to give up.
pub(crate) fn take_all(
    field: &mut Playfield,
    combat: &mut Combat,
    npcs: &Npcs,
    ctx: &mut Context,
    hooks: &mut dyn HookCaller,
    orders: &Orders,
) -> Vec<PlayerId> {
    let mut requests: Vec<_> = orders.requests.iter().collect();
    let moments: BTreeMap<_, _> =
        orders.moments.iter().map(|&(sender, number, moment)| ((sender, number), moment)).collect();
    requests.sort_by_key(|(sender, ..)| sender);
    let mut giving_up = Vec::new();
    let crowded_out = talk::crowded_out(&mut field.players, ctx.now, &requests);
    for (place, &(sender, number, ref request)) in requests.into_iter().enumerate() {
        let moment = moments.get(&(sender, number));
        let rewind = moment.map_or(Rewind::NONE, |&seen| Rewind::to(seen, ctx.now, ctx.rules()));
        let sender = field.players.get(sender).filter(|player| player.state().is_online());
        let Some(id) = sender.map(Player::id) else { continue };
        let granted = if crowded_out.contains(&place) {
            Err(Cooldown)
        } else if pass_to_hooks(field, npcs, ctx, hooks, id, request) {
            Ok(Granted::Done)
        } else {
            grant(field, combat, npcs, ctx, hooks, (id, rewind), request)
        };
        let result = granted.and_then(|granted| {
            match granted {
                Granted::Timed(action, total) => {
                    let (actor, by) = (id.into(), field.players[id].name().clone());
                    let mut start =
                        Start { actor, by, action, total, request: Some(number), rewind };
                    if let Err(reason) = hooks.approve(field, npcs, ctx, &mut start) {
                        field.players[id].tell(ctx, reason);
                        return Err(NotAllowed);
                    }
                    return interrupt::start(field, ctx, start);
                }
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

/// Returns whether the request was a command in chat that a hook has taken.
fn pass_to_hooks(
    field: &Playfield,
    npcs: &Npcs,
    ctx: &Context,
    hooks: &mut dyn HookCaller,
    id: PlayerId,
    request: &Request,
) -> bool {
    let Request::Say(line) = request else { return false };
    line.starts_with('/')
        && line.chars().count() <= limits::CHAT_CHARS
        && hooks.pass_command(field, npcs, ctx, field.players[id].name(), &talk::printable(line))
}

fn grant(
    field: &mut Playfield,
    combat: &mut Combat,
    npcs: &Npcs,
    ctx: &mut Context,
    hooks: &mut dyn HookCaller,
    (id, rewind): (PlayerId, Rewind),
    request: &Request,
) -> Result<Granted, Refusal> {
    let player = &field.players[id];
    // Breaking one's own stone is giving up, from any distance.
    if matches!(*request, Request::Break(cell) if player.stone() == Some(cell)) {
        return give_up(player, ctx);
    }
    let facts = Facts::new(field, combat.history(), ctx, rewind);
    if let Some(action) = choose::timed_action(facts, player, request)? {
        check_player(facts, id, &action)?;
        let total = length(ctx.config, player, &action).ok_or(NotAllowed)?;
        return Ok(Granted::Timed(action, total));
    }
    match *request {
        Request::GiveUp => return give_up(player, ctx),
        Request::Release => interrupt::release(field, ctx, id),
        Request::Place(cell, block) => {
            items::place_block(&mut field.players, &mut field.terrain, npcs, ctx, id, cell, block)?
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
        Request::Strike(target) => {
            attack::strike(combat, field, npcs, ctx, hooks, (id, rewind), target)?
        }
        Request::Shoot(at) => attack::shoot(combat, field, npcs, ctx, hooks, (id, rewind), at)?,
        Request::Ping(ping) => {
            talk::ping(player, Bodies::new(&field.players, npcs), &field.terrain, ctx, ping)?
        }
        Request::Say(ref text) => talk::say(field, player, ctx, text)?,
        Request::SayToTeam(ref text) => talk::say_to_team(player, ctx, text)?,
        Request::Option(option, on) => {
            require(!on || ctx.rules().accessibility.allowed, NotAllowed)?;
            field.players[id].set_option(option, on);
        }
        Request::Ready(ready) => {
            lobby::set_ready(&mut field.players[id], &field.scoreboard, ctx, ready)?
        }
        Request::ChooseTeam(ref team) => {
            lobby::choose_team(&mut field.players, &field.scoreboard, ctx, id, team.as_ref())?
        }
        Request::ChooseClass(ref class) => {
            lobby::choose_class(&mut field.players[id], &field.scoreboard, ctx, class)?
        }
        Request::AddBot(ref team) => lobby::add_bot(field, npcs, ctx, team.as_ref())?,
        Request::RemoveBot(bot) => lobby::remove_bot(field, ctx, bot)?,
        Request::Lead(leads) => field.players[id].choices_mut().leads = leads,
        _ => return Err(NotAllowed),
    }
    Ok(Granted::Done)
}

fn give_up(player: &Player, ctx: &Context) -> Result<Granted, Refusal> {
    require(player.state().down().is_some(), NotDowned)?;
    require(ctx.rules().down.give_up, NotAllowed)?;
    Ok(Granted::GivesUp)
}
