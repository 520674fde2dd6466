//! The damage pipeline: gather → filter → hooks → lethal decision → apply → react.
//!
//! Anything that hurts only adds a [`Hit`]. They are all dealt in one phase, by [`deal`]. They
//! land together: who joined first decides nothing, so lethal hits that are traded are a draw.

use super::bodies::Bodies;
use super::effects;
use super::state::Combat;
use crate::body::{Blow, Hit};
use crate::config::{Rules, WhenAlone};
use crate::entity::{BodyId, PlayerId};
use crate::hook::{Decision, Lethal, Topic};
use crate::life::{Player, Playfield, credit, cycle, duel, interrupt, medical, place};
use crate::npc::{self, HookCaller, Npcs};
use crate::tick::{Audience, Context, DONE, nothing_happened};
use secondwind_protocol::movement::{self, MIDDLE};
use secondwind_protocol::{Cause, CueKind, DeathReason, Event, Interruption, Name, Tick};
use std::cmp::Ordering;

pub(crate) fn deal(
    combat: &mut Combat,
    field: &mut Playfield,
    npcs: &mut Npcs,
    ctx: &mut Context,
    hooks: &mut dyn HookCaller,
) {
    let mut hits = std::mem::take(&mut combat.hits);
    if hits.is_empty() {
        return;
    }
    hits.sort_by(|a, b| a.target.cmp(&b.target).then_with(|| precedence(a, b, ctx.now)));
    // What a hit depends on in other players is read before any of them can fall.
    for hit in hits.iter_mut().filter(|hit| !hit.is_drain()) {
        let attacker = hit.attacker().and_then(|id| Bodies::new(&field.players, npcs).effects(id));
        hit.amount = attacker.map_or(hit.amount, |it| it.damage_dealt(ctx.config, hit.amount));
    }
    let standing = standing_helpers(field, ctx.rules());
    for mut hit in hits {
        let bodies = Bodies::new(&field.players, npcs);
        // An earlier hit may have killed an NPC.
        let Some(target) = bodies.label(hit.target) else { continue };
        let pos = bodies.pos(hit.target);
        let filtered = filter(field, npcs, ctx, &hit);
        hit.amount = filtered.unwrap_or(0.0);
        if hit.amount > 0.0 && hit.cause != Cause::Void && hooks.wants(Topic::Damage) {
            put_to_hooks(field, npcs, ctx, hooks, &mut hit, target.clone());
        }
        if let Some(reply) = hit.reply {
            let answer = match filtered {
                Ok(_) if hit.amount > 0.0 => DONE.to_owned(),
                Ok(_) => nothing_happened(format!("a script spared {target}")),
                Err(why) => nothing_happened(format!("{target} {why}")),
            };
            ctx.amend_reply(reply, answer);
        }
        if hit.amount > 0.0 {
            let audience =
                Audience::Parties(Some(hit.target.entity()), hit.attacker().map(BodyId::entity));
            let by = hit.blow().by;
            ctx.tell(audience, Event::Damaged { target, amount: hit.amount, cause: hit.cause, by });
            if let (Some(pos), Some(from)) = (pos, hit.from) {
                ctx.cue(CueKind::Hit, pos + MIDDLE, Some(hit.target));
                if let BodyId::Player(id) = hit.target {
                    ctx.show_hurt(id, from, hit.zone);
                }
            }
            // An effect waits for a leaver, so it need not keep their body in the world.
            if let Some(attacker) = hit.attacker().filter(|_| !hit.is_drain()) {
                for id in [attacker, hit.target].into_iter().filter_map(BodyId::player) {
                    field.players[id].note_fight(ctx);
                }
            }
            match hit.target {
                BodyId::Player(id) => hurt_player(field, npcs, ctx, hooks, id, &hit, &standing),
                BodyId::Npc(id) => npc::death::hurt(npcs, field, ctx, hooks, id, &hit),
            }
            if let Some(by) = &hit.by {
                effects::inflict(field, npcs, ctx, hit.target, by);
            }
            // A hazard starts no fight, but leaving must not be a way out of it either.
            if let Some(id) = hit.target.player()
                && !hit.is_violent()
                && !hit.is_drain()
                && field.players[id].state().stands()
            {
                field.players[id].note_fight(ctx);
            }
            // The ring and an effect never let up, so nobody could revive if they interrupted.
            if hit.cause != Cause::Ring && !hit.is_drain() {
                interrupt::flinch(field, ctx, hit.target.into(), Interruption::Damaged);
            }
            npc::pin::follow_hit(field, npcs, ctx, hooks, &hit);
        }
    }
    end_duel_if_beaten(field, ctx);
}

/// Which of two hits on one target is dealt first, and so has the first claim to a down or a kill.
/// A drain comes first, since it was sized for the health that the tick began with. Then players' hits
/// come before all others, the hardest first. Equal ones go by name, in an order that
/// turns round on every tick so that no name is better.
fn precedence(a: &Hit, b: &Hit, now: Tick) -> Ordering {
    let player = |hit: &Hit| {
        hit.by.as_ref().filter(|by| by.id.player().is_some()).map(|by| by.label.clone())
    };
    b.is_drain().cmp(&a.is_drain()).then_with(|| match (player(a), player(b)) {
        (Some(first), Some(second)) => {
            let by_name = first.cmp(&second);
            let by_name = if now.0.is_multiple_of(2) { by_name } else { by_name.reverse() };
            b.amount.total_cmp(&a.amount).then(by_name)
        }
        (first, second) => second.is_some().cmp(&first.is_some()),
    })
}

/// The players who are online and standing, if `down.when_alone` needs to know them.
fn standing_helpers(field: &Playfield, rules: &Rules) -> Vec<PlayerId> {
    if rules.down.when_alone != WhenAlone::Die {
        return Vec::new();
    }
    field.players.present_ids(|player| player.state().is_online() && player.state().stands())
}

/// A fighter with no health left loses, and if both have none it is a draw.
fn end_duel_if_beaten(field: &mut Playfield, ctx: &mut Context) {
    let is_beaten = |player: &Player| player.state().opponent().is_some() && player.health() <= 0.0;
    match field.players.present_ids(is_beaten)[..] {
        [loser] => duel::lose(field, ctx, loser),
        [first, second] => duel::end(field, ctx, [first, second], None),
        _ => {}
    }
}

/// How much of a hit gets through, or else why none does, in words that follow the target's name.
fn filter(field: &Playfield, npcs: &Npcs, ctx: &Context, hit: &Hit) -> Result<f64, &'static str> {
    let any_of = |amount: f64, why_none| if amount > 0.0 { Ok(amount) } else { Err(why_none) };
    let rules = ctx.rules();
    any_of(hit.amount, "was dealt a hit of 0")?;
    let bodies = Bodies::new(&field.players, npcs);
    if hit.by.as_ref().is_some_and(|attacker| !bodies.may_hurt(rules, attacker, hit.target)) {
        return Err("cannot be hurt by that attacker");
    }
    if let (BodyId::Npc(id), Some(BodyId::Player(attacker))) = (hit.target, hit.attacker())
        && npcs
            .get(id)
            .is_some_and(|npc| npc::evades(npc, &field.players[attacker], &field.terrain, ctx))
    {
        return Err("evades an attacker whom it cannot reach");
    }
    let taken =
        bodies.effects(hit.target).map_or(0.0, |it| it.damage_taken(ctx.config, hit.amount));
    let mut amount = match hit.cause {
        Cause::Ring => hit.amount,
        // More than was drained could take a body under its effect's `least_health`.
        Cause::Effect => taken.min(hit.amount),
        _ => taken,
    };
    any_of(amount, "is immune")?;
    let squad = field.scoreboard.squad();
    let BodyId::Player(target) = hit.target else {
        let is_by_player = matches!(hit.attacker(), Some(BodyId::Player(_)));
        return Ok(if is_by_player { rules.scaling.damage_to_npc(amount, squad) } else { amount });
    };
    if matches!(hit.attacker(), Some(BodyId::Npc(_))) {
        amount = any_of(rules.scaling.damage_by_npc(amount, squad), "takes no damage from NPCs")?;
    }
    let player = &field.players[target];
    let has_nothing_to_lose = player.state().down().is_some_and(|down| {
        down.pool().is_none()
            && !rules.downed_keep_health()
            && !matches!(hit.cause, Cause::Void | Cause::Ring)
    });
    if !player.state().has_body() {
        return Err("has no body");
    }
    if has_nothing_to_lose {
        return Err("is down, and has no health to lose");
    }
    let armour = if hit.is_violent() { player.inventory().protection(ctx.config) } else { 0.0 };
    any_of(amount - amount * armour / 100.0, "has armour that stops it all")
}

/// A hit that they refuse is left with no amount.
fn put_to_hooks(
    field: &Playfield,
    npcs: &Npcs,
    ctx: &Context,
    hooks: &mut dyn HookCaller,
    hit: &mut Hit,
    target: Name,
) {
    let Hit { amount, cause, zone, .. } = *hit;
    let angle = angle_of(Bodies::new(&field.players, npcs), hit);
    let asked = Decision::Damage { target, amount, cause, by: hit.blow().by, zone, angle };
    match hooks.ask(field, npcs, ctx, asked) {
        Ok(Decision::Damage { amount, cause, zone, .. }) => {
            (hit.amount, hit.cause, hit.zone) = (amount, cause, zone);
        }
        _ => hit.amount = 0.0,
    }
}

/// How many degrees from straight ahead of its target a hit came from, if it came from anywhere.
fn angle_of(bodies: Bodies, hit: &Hit) -> Option<f64> {
    let body = bodies.get(hit.target)?;
    let from = hit.from.or_else(|| Some(bodies.pos(hit.attacker()?)? - body.pos()))?;
    let ahead = movement::direction_of(body.facing()).dot(from.with_y(0.0).try_normalize()?);
    Some(libm::acos(ahead.clamp(-1.0, 1.0)).to_degrees())
}

fn hurt_player(
    field: &mut Playfield,
    npcs: &Npcs,
    ctx: &mut Context,
    hooks: &mut dyn HookCaller,
    id: PlayerId,
    hit: &Hit,
    standing: &[PlayerId],
) {
    let rules = ctx.rules();
    if let Some(attacker) = &hit.by {
        credit::note_attacker(&mut field.players, ctx, id, &attacker.label);
    }
    let player = &mut field.players[id];
    if player.state().stands() && hit.is_violent() {
        player.inventory_mut().wear_armour(ctx.config);
    }
    let is_down = player.state().down().is_some();
    let is_lethal = hit.amount >= player.health();
    let skips_the_down = rules.down.skip_causes.contains(&hit.cause);

    if player.state().opponent().is_some() {
        player.lose_health(hit.amount.min(player.health()));
    } else if is_down && hit.cause == Cause::Void {
        // Nobody could reach a body in the void, so it is never left there.
        if skips_the_down {
            kill(field, ctx, id, hit)
        } else {
            place::move_to_safety(field, ctx, id)
        }
    } else if let Some(medical) = rules.medical() {
        if is_lethal && skips_the_down {
            kill(field, ctx, id, hit)
        } else {
            let blow = blow_of(field, ctx, id, hit);
            medical::wound(field, ctx, medical, id, hit, blow)
        }
    } else if let Some(down) = player.down_mut() {
        // Only the ring gets to a down that has no pool. It takes the same share of the timer as it
        // would of full health.
        let is_over = match down.pool() {
            Some(_) => down.drain_pool(hit.amount),
            None => down.shorten(hit.amount / rules.player.health.get(), ctx.now),
        };
        if is_over {
            kill(field, ctx, id, hit);
        }
    } else if is_lethal {
        take_lethal_hit(field, npcs, ctx, hooks, id, hit, standing);
    } else {
        player.lose_health(hit.amount);
    }
}

fn take_lethal_hit(
    field: &mut Playfield,
    npcs: &Npcs,
    ctx: &mut Context,
    hooks: &mut dyn HookCaller,
    id: PlayerId,
    hit: &Hit,
    standing: &[PlayerId],
) {
    let blow = blow_of(field, ctx, id, hit);
    let by_the_rules = decide(field, ctx.rules(), &field.players[id], hit.cause, standing);
    let mut outcome = by_the_rules;
    if hit.cause != Cause::Void && hooks.wants(Topic::Lethal) {
        let (player, Hit { amount, cause, .. }) = (field.players[id].name().clone(), hit);
        let asked = Decision::Lethal {
            player,
            amount: *amount,
            cause: *cause,
            by: blow.by.clone(),
            outcome,
        };
        outcome = match hooks.ask(field, npcs, ctx, asked) {
            Ok(Decision::Lethal { outcome, .. }) => outcome,
            _ => Lethal::Survive,
        };
    }
    let player = &mut field.players[id];
    match outcome {
        Lethal::Die => kill(field, ctx, id, hit),
        Lethal::Survive => {
            player.survive_lethal_hit();
            // Someone whom only a hook has spared has no charge to spend.
            if by_the_rules == Lethal::Survive {
                player.spend_second_chance();
                ctx.announce(Event::SecondChance { player: player.name().clone() });
            }
        }
        Lethal::Down => {
            player.survive_lethal_hit();
            cycle::go_down(field, ctx, id, blow);
        }
    }
}

/// The lethal decision. It spends at most one thing.
fn decide(
    field: &Playfield,
    rules: &Rules,
    player: &Player,
    cause: Cause,
    standing: &[PlayerId],
) -> Lethal {
    let could_help =
        |&id: &PlayerId| id != player.id() && field.players[id].team() == player.team();
    if rules.down.skip_causes.contains(&cause) {
        Lethal::Die
    } else if player.second_chances_left(rules) > 0 {
        Lethal::Survive
    } else if !rules.down.enabled
        || !field.scoreboard.revives_work()
        || !player.has_downs_left(rules)
        || (rules.down.when_alone == WhenAlone::Die && !standing.iter().any(could_help))
    {
        Lethal::Die
    } else {
        Lethal::Down
    }
}

fn kill(field: &mut Playfield, ctx: &mut Context, id: PlayerId, hit: &Hit) {
    let is_down = field.players[id].state().down().is_some();
    let is_by_enemy = hit.attacker().is_some_and(|attacker| {
        let is_rival =
            |by: PlayerId| credit::are_rivals(ctx.config, &field.players[by], &field.players[id]);
        attacker.player().is_none_or(is_rival)
    });
    if !is_by_enemy && cycle::concede(field, ctx, id) {
        return;
    }
    let reason = if is_down { DeathReason::Finished } else { DeathReason::Outright };
    let blow = blow_of(field, ctx, id, hit);
    cycle::die(field, ctx, id, reason, Some(blow));
}

/// A hit on a player, with the attacker who gets the credit for it.
fn blow_of(field: &Playfield, ctx: &Context, id: PlayerId, hit: &Hit) -> Blow {
    credit::assign(&field.players, ctx, id, hit.blow())
}
