//! Going down, being revived, dying and respawning: what each does beside its transition.

use super::down::{Down, Timer};
use super::player::transition::transition;
use super::player::{Player, ThisLife};
use super::playfield::Playfield;
use super::state::{Change, Comeback, Life};
use super::{credit, grave, interrupt, place, score};
use crate::body::{Blow, HitPoints};
use crate::config::{INVULNERABLE, LostItems, Respawn, Rules, WOUNDED};
use crate::entity::{BodyId, PlayerId};
use crate::scoreboard::Scoreboard;
use crate::tick::{Context, add_one};
use crate::timed_action::TimedAction;
use crate::world::Stack;
use glam::DVec3;
use secondwind_protocol::{DeathReason, Event, LifeState, Method, Outcome, PlayerOption, Ticks};
use std::cell::LazyCell;

/// Alive → Downed.
pub(crate) fn go_down(field: &mut Playfield, ctx: &mut Context, id: PlayerId, blow: Blow) {
    let attacker = blow.by.as_ref().and_then(|label| field.players.named(label));
    let player = &mut field.players[id];
    let timer = bleed_out(player, ctx.rules()).map(|total| Timer { ends: ctx.now + total, total });
    add_one(&mut player.this_life.downs);
    player.timers.heal = None;

    let DVec3 { x, y, z } = player.pos();
    let event = Event::Downed {
        player: player.name().clone(),
        cause: blow.cause,
        by: blow.by.clone(),
        x,
        y,
        z,
    };
    score::count(&mut field.players, ctx, &event);
    let player = &field.players[id];
    player.tell_team(ctx, attacker.map(BodyId::Player), event);

    let down = Down::new(ctx.now, blow, player.pos(), timer, ctx.rules().down_pool());
    transition(field, ctx, id, Change::GoDown(Box::new(down)));
    grave::place(field, ctx, id);
}

/// How long a player's next down lasts, if downs have a timer.
fn bleed_out(player: &Player, rules: &Rules) -> Option<Ticks> {
    let first = rules.down.seconds.nonzero()?;
    let repeats = f64::from(player.this_life.downs);
    let mut factor = libm::pow(rules.down.repeat_timer_percent.share(), repeats);
    if player.has_option(PlayerOption::ExtendedBleedOut, rules) {
        factor *= rules.accessibility.bleed_out_factor.get();
    }
    Some(first.scaled(factor).max(Ticks(1)))
}

/// Who revives a player, and how.
pub(crate) struct Revival {
    pub by: Option<PlayerId>,
    pub method: Method,
    /// The health given in place of `revive.health_percent`, if the item or skill sets its own.
    pub health: Option<f64>,
}

impl Revival {
    /// A revive that no player carries out.
    pub fn unaided(method: Method) -> Self {
        Self { by: None, method, health: None }
    }
}

/// Downed → Alive. It does nothing to someone who is not down.
pub(crate) fn revive(field: &mut Playfield, ctx: &mut Context, id: PlayerId, revival: Revival) {
    let Revival { by, method, health } = revival;
    let rescuer = by.map(|by| (by, field.players[by].name().clone()));
    let player = &field.players[id];
    let Some(down) = player.state().open_down() else { return };
    let event = Event::Revived {
        player: player.name().clone(),
        by: rescuer.as_ref().map(|(_, name)| name.clone()),
        method,
        seconds: down.since().until(ctx.now).seconds(),
    };
    score::count(&mut field.players, ctx, &event);
    ctx.announce(event);
    transition(field, ctx, id, Change::Revive);

    let rules = &ctx.rules().revive;
    let player = &mut field.players[id];
    let now = player.state().clock(ctx.now);
    player.effects.extend(INVULNERABLE, now, rules.invulnerable_seconds.ticks());
    player.effects.extend(WOUNDED, now, rules.wounded_seconds.ticks());
    player.effects.give(&rules.effects, now, None);
    if rules.refill {
        player.timers.attack_ready = now;
        player.timers.cast_ready = now;
        player.inventory.refill(ctx.config);
    }
    player.vitals.wake();
    if method != Method::Woke {
        player.vitals.stabilise();
        let health = health.unwrap_or(rules.health_percent.of(ctx.rules().player.health.get()));
        match rules.heal_delay_seconds.nonzero() {
            Some(delay) => player.timers.heal = Some((now + delay, health)),
            None => player.raise_health(ctx, health, rescuer),
        }
    }
    place::move_to_safety(field, ctx, id);
}

/// Alive or Downed → Dead: the one route, whatever the reason. Nothing can block it, and it does
/// nothing to someone who is dead already. `blow` is named only if there is no down to name its own.
pub(crate) fn die(
    field: &mut Playfield,
    ctx: &mut Context,
    id: PlayerId,
    reason: DeathReason,
    blow: Option<Blow>,
) {
    use DeathReason::{Disconnected, GaveUp, Rejoined};
    if matches!(reason, GaveUp | Disconnected | Rejoined) && concede(field, ctx, id) {
        return;
    }
    let player = &field.players[id];
    let Blow { cause, by } = match player.state().life() {
        Some(Life::Alive) => blow.unwrap_or(Blow::NONE),
        Some(Life::Downed(down)) => down.blow().clone(),
        Some(Life::Dead(_)) | None => return,
    };
    let back = comeback(player, &field.scoreboard, ctx);
    transition(field, ctx, id, Change::Die(back));
    apply_losses(field, ctx, id);

    let player = &field.players[id];
    field.scoreboard.count_death(player.team(), cause);
    let event = Event::Died { player: player.name().clone(), cause, by, reason };
    score::count(&mut field.players, ctx, &event);
    ctx.announce(event);
}

/// A player executes someone who is down, and scores for it.
pub(crate) fn execute(field: &mut Playfield, ctx: &mut Context, by: PlayerId, victim: PlayerId) {
    let player = field.players[by].name().clone();
    credit::note_attacker(&mut field.players, ctx, victim, &player);
    die(field, ctx, victim, DeathReason::Finished, None);
    let points = ctx.rules().finisher.points.get();
    if points > 0 && ctx.is_counting() {
        field.players[by].add_points(points);
        let target = field.players[victim].name().clone();
        ctx.announce(Event::Scored { player, target, points });
    }
}

/// Completes a player's execution of someone who would otherwise cheat it by dying first. Returns
/// whether one was under way.
pub(crate) fn concede(field: &mut Playfield, ctx: &mut Context, victim: PlayerId) -> bool {
    let executions =
        field.actions.iter().filter(|(_, it)| it.action == TimedAction::Finish(victim));
    let by_players = executions.filter_map(|(actor, it)| Some((it.ends, actor.player()?)));
    let Some((_, by)) = by_players.min() else { return false };
    let request = field.actions.take_unfinished(by.into()).and_then(|underway| underway.request);
    execute(field, ctx, by, victim);
    interrupt::answer(ctx, by.into(), request, Outcome::Done);
    true
}

/// Takes a body out of the game with no death, so with no losses and no life spent.
pub(crate) fn remove_body(field: &mut Playfield, ctx: &mut Context, id: PlayerId) {
    let player = &field.players[id];
    if player.state().life_state() != LifeState::Dead {
        ctx.announce(Event::Removed { player: player.name().clone() });
        let back = comeback(player, &field.scoreboard, ctx);
        transition(field, ctx, id, Change::Die(back));
    }
}

/// Dead → Alive, near `at` or else at the player's spawn.
pub(crate) fn respawn(field: &mut Playfield, ctx: &mut Context, id: PlayerId, at: Option<DVec3>) {
    let point = ctx.rules().death.respawn_point.get().map(|point| point.get());
    let spawn = field.scoreboard.spawn_of(ctx.config, field.players[id].team());
    stand_up(field, ctx, id, at.or(point).unwrap_or(spawn));
    ctx.announce(Event::Respawned { player: field.players[id].name().clone() });
}

/// Begins a life, at the safe position that is nearest to `near`.
pub(super) fn stand_up(field: &mut Playfield, ctx: &mut Context, id: PlayerId, near: DVec3) {
    transition(field, ctx, id, Change::StandUp);
    place::put_new(field, ctx, id, near);
    let player = &mut field.players[id];
    player.body.refresh();
    player.health = HitPoints::new(ctx.rules().player.health.get());
    player.this_life = ThisLife::default();
    if !ctx.rules().round.enabled {
        player.this_round.self_revives_used = 0;
    }
}

/// Changes how a dead player comes back.
pub(crate) fn reschedule(field: &mut Playfield, ctx: &mut Context, id: PlayerId, back: Comeback) {
    transition(field, ctx, id, Change::Reschedule(back));
}

/// How a player who died now would come back.
pub(crate) fn comeback(player: &Player, scoreboard: &Scoreboard, ctx: &Context) -> Comeback {
    let rules = ctx.rules();
    // Never on the tick of the death, which must be judged first: it may have wiped the team.
    let after = |wait: Ticks| ctx.now + wait.max(Ticks(1));
    match rules.death.respawn {
        _ if scoreboard.is_wiped(player.team()) || scoreboard.is_sudden_death() => Comeback::Never,
        Respawn::Timer => Comeback::At(after(rules.death.respawn_seconds.ticks())),
        Respawn::Beacon => Comeback::Beacon,
        Respawn::Duel if player.this_round.duelled && rules.round.enabled => Comeback::Never,
        Respawn::Duel => Comeback::Duel(after(rules.duel.wait_seconds.ticks())),
        Respawn::Never => Comeback::Never,
    }
}

fn apply_losses(field: &mut Playfield, ctx: &mut Context, id: PlayerId) {
    let player = &mut field.players[id];
    // The search may be long, so it is made once, and only if something is dropped.
    let pos = player.pos();
    let safe_ground = LazyCell::new(|| field.terrain.nearest_safe(pos));
    for loss in player.inventory.take_losses(ctx.config) {
        let event = Event::Lost {
            player: player.name().clone(),
            item: loss.item.clone(),
            count: loss.count,
            durability: loss.durability,
        };
        player.tell_team(ctx, None, event);
        if loss.count > 0 && ctx.rules().death.lost_items == LostItems::Drop {
            let stack = Stack::new(ctx.config, &loss.item, loss.count);
            field.ground.drop_stack(ctx, stack, *safe_ground, None);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::example;
    use crate::entity::Ids;

    #[test]
    fn each_down_of_a_life_is_shorter_but_never_ends_at_once() {
        let config = example("down.seconds = 10\ndown.repeat_timer_percent = 50");
        let mut player = Player::new(Ids::default().issue(), "ana".into(), &config);
        let timers = [0, 1, 2, 40].map(|downs| {
            player.this_life.downs = downs;
            bleed_out(&player, &config.rules)
        });
        assert_eq!(timers, [200, 100, 50, 1].map(|ticks| Some(Ticks(ticks))));
    }
}
