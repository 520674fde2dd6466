//! Joins the hooks to the parts: what they read, when they hear, and how their commands run.

use crate::action::{Facts, Offers, Refusals};
use crate::admin;
use crate::combat::{Combat, damage};
use crate::hook::{Decision, HookSet, Moment, Topic};
use crate::life::{Playfield, cycle};
use crate::npc::{HookCaller, Npcs};
use crate::tick::{Audience, Context};
use crate::view::Parts;
use secondwind_protocol::{Event, Name};

/// Whether the tick's damage has been dealt. A hook's hit must not be left for the next tick.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Damage {
    ToCome,
    Dealt,
}

/// Calls `call` with the game as it stands.
fn at_this_moment<T>(
    field: &Playfield,
    npcs: &Npcs,
    ctx: &Context,
    call: impl FnOnce(Moment) -> T,
) -> T {
    let (config, now) = (ctx.config, ctx.now);
    // No state path shows a projectile.
    let state = &Parts { config, now, field, npcs, projectiles: &[], totals: ctx.totals() };
    call(Moment { config, now, state, is_trial: false })
}

impl HookCaller for HookSet {
    fn wants(&self, topic: Topic) -> bool {
        HookSet::wants(self, topic)
    }

    fn ask(
        &mut self,
        field: &Playfield,
        npcs: &Npcs,
        ctx: &Context,
        decision: Decision,
    ) -> Result<Decision, String> {
        at_this_moment(field, npcs, ctx, |moment| self.decide(moment, decision))
    }

    fn pass_command(
        &mut self,
        field: &Playfield,
        npcs: &Npcs,
        ctx: &Context,
        player: &Name,
        line: &str,
    ) -> bool {
        at_this_moment(field, npcs, ctx, |moment| self.obey(moment, player, line))
    }
}

pub(super) fn tick(hooks: &mut HookSet, field: &Playfield, npcs: &Npcs, ctx: &Context) {
    at_this_moment(field, npcs, ctx, |moment| hooks.tick(moment));
}

/// Runs the hooks' commands and tells them each new event, until neither is left.
///
/// It is called between phases, where every invariant holds, and commands go the way that an
/// operator's do. So no hook can catch the life cycle half way through a change.
pub(super) fn settle(
    hooks: &mut HookSet,
    field: &mut Playfield,
    npcs: &mut Npcs,
    combat: &mut Combat,
    ctx: &mut Context,
    damage: Damage,
) {
    if hooks.is_empty() {
        return;
    }
    loop {
        tell_reports(hooks, ctx);
        if hooks.run_next(|command| admin::run(field, npcs, combat, ctx, command)) {
            continue;
        }
        if damage == Damage::Dealt && combat.has_hits() {
            damage::deal(combat, field, npcs, ctx, hooks);
            continue;
        }
        let Some(event) = ctx.next_unheard() else { return };
        review_stand_up(hooks, field, npcs, ctx, &event);
        at_this_moment(field, npcs, ctx, |moment| hooks.hear(moment, &event));
    }
}

fn tell_reports(hooks: &mut HookSet, ctx: &mut Context) {
    for report in hooks.take_reports() {
        ctx.tell(Audience::OPERATORS, report);
    }
}

/// A player can be stood up from deep inside any phase, so this is decided as that phase ends.
fn review_stand_up(
    hooks: &mut HookSet,
    field: &mut Playfield,
    npcs: &Npcs,
    ctx: &mut Context,
    event: &Event,
) {
    let (name, method) = match event {
        Event::Revived { player, method, .. } => (player, Some(*method)),
        Event::Respawned { player } => (player, None),
        _ => return,
    };
    let id = field.players.named(name).filter(|&id| field.players[id].state().stands());
    let Some(id) = id.filter(|_| hooks.wants(Topic::StandUp)) else { return };
    let (due, pos) = (field.players[id].health_to_come(), field.players[id].pos());
    let asked = Decision::StandUp { player: name.clone(), method, health: due, place: pos.into() };
    if let Ok(Decision::StandUp { health, place, .. }) = hooks.ask(field, npcs, ctx, asked) {
        if health != due {
            field.players[id].set_health(ctx, health);
        }
        if place != pos.into() {
            cycle::put_near(&mut field.players[id], &field.terrain, place.into());
        }
    }
}

/// Puts all that players would be offered to the hooks. It is done inside the tick, and for every
/// player, so that a replay with no clients runs the hooks just as the game did.
pub(super) fn foresee_refusals(
    hooks: &mut HookSet,
    field: &Playfield,
    npcs: &Npcs,
    combat: &Combat,
    ctx: &mut Context,
) -> Refusals {
    let mut refusals = Refusals::default();
    if !hooks.wants(Topic::Revive) && !hooks.wants(Topic::Action) {
        return refusals;
    }
    let none = Refusals::default();
    let offers = Offers::new(Facts::of_next_tick(ctx.config, ctx.now, field, combat), &none);
    for player in field.players.online() {
        for start in offers.starts(player) {
            let decision = start.to_decision(&field.players);
            let try_out =
                |moment: Moment| hooks.decide(Moment { is_trial: true, ..moment }, decision);
            if let Err(reason) = at_this_moment(field, npcs, ctx, try_out) {
                refusals.entry(player.id()).or_default().push((start.action, reason));
            }
        }
    }
    tell_reports(hooks, ctx);
    refusals
}
