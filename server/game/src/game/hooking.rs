//! Joins the hooks to the parts: what they read, when they hear, and how their commands run.

use crate::admin;
use crate::combat::{Combat, damage};
use crate::hook::{Decision, HookSet, Moment, Queued, Topic};
use crate::life::Playfield;
use crate::life::place::put_near;
use crate::npc::{HookCaller, Npcs};
use crate::tick::{Audience, Command, Context};
use crate::view::Parts;
use secondwind_protocol::{Event, Name};
use std::collections::VecDeque;

/// Whether the tick's damage has been dealt. A hook's hit must not be left for the next tick.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Damage {
    ToCome,
    Dealt,
}

/// Calls `call` with the game as it stands.
pub(super) fn at_this_moment<T>(
    field: &Playfield,
    npcs: &Npcs,
    ctx: &Context,
    call: impl FnOnce(Moment) -> T,
) -> T {
    let (config, now) = (ctx.config, ctx.now);
    // No state path shows a projectile.
    let state = &Parts { config, now, field, npcs, projectiles: &[], totals: ctx.totals() };
    call(Moment { config, now, state })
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

pub(super) fn tick(hooks: &mut HookSet, field: &Playfield, npcs: &mut Npcs, ctx: &Context) {
    find_namesakes(hooks, field, npcs);
    at_this_moment(field, npcs, ctx, |moment| hooks.tick(moment));
}

/// Has the hooks check their invariants, and passes on the reports that this and their trials leave.
pub(super) fn end_tick(hooks: &mut HookSet, field: &Playfield, npcs: &Npcs, ctx: &mut Context) {
    at_this_moment(field, npcs, ctx, |moment| hooks.check(moment));
    while let Some(Queued::Report(event)) = hooks.next_queued() {
        ctx.tell(Audience::OPERATORS, event);
    }
    hooks.set_cause(None);
}

/// Finds the tags that are also players' names, so that neither is taken for the other.
fn find_namesakes(hooks: &mut HookSet, field: &Playfield, npcs: &mut Npcs) {
    let is_player = |name: &str| field.players.named(name).is_some();
    hooks.find_namesakes(is_player);
    for id in npcs.ids(|npc| npc.tag().is_some_and(|tag| is_player(tag))) {
        if let Some(npc) = npcs.get_mut(id) {
            npc.note_namesake();
            hooks.add_namesake(&npc.label());
        }
    }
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
    // For each event that the hooks have yet to hear, the chain of their commands that caused it.
    let mut causes = VecDeque::new();
    loop {
        causes.resize(ctx.unheard(), hooks.cause());
        if let Some(queued) = hooks.next_queued() {
            carry_out(queued, hooks, field, npcs, combat, ctx);
        } else if damage == Damage::Dealt && combat.has_hits() {
            damage::deal(combat, field, npcs, ctx, hooks);
        } else if let Some(event) = ctx.next_unheard() {
            hooks.set_cause(causes.pop_front().flatten());
            review_stand_up(hooks, field, npcs, ctx, &event);
            at_this_moment(field, npcs, ctx, |moment| hooks.hear(moment, &event));
        } else {
            return hooks.set_cause(None);
        }
    }
}

fn carry_out(
    queued: Queued,
    hooks: &mut HookSet,
    field: &mut Playfield,
    npcs: &mut Npcs,
    combat: &mut Combat,
    ctx: &mut Context,
) {
    let (slot, command) = match queued {
        Queued::Report(event) => return ctx.tell(Audience::OPERATORS, event),
        Queued::Command(slot, command) => (slot, command),
    };
    let namesake = match &command {
        Command::Summon { tag: Some(tag), .. } => field.players.named(tag).map(|_| tag),
        _ => None,
    };
    if let Some(tag) = namesake {
        hooks.add_namesake(tag);
    }
    if let Err(why) = admin::run(field, npcs, combat, ctx, &command, hooks.namesakes(), None) {
        hooks.log_refusal(slot, &command, &why);
    }
    if namesake.is_some() {
        find_namesakes(hooks, field, npcs);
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
            put_near(field, ctx, id, place.into());
        }
    }
}
