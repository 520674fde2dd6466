//! What an NPC does on its turn: the first of an ordered list of behaviours that applies.
//!
//! A behaviour only chooses an input, and perhaps an attack. To add one, write a function like those
//! below and put it in [`BEHAVIOURS`], above whatever it should overrule.

use super::mind::Mind;
use super::pathfinder::Pathfinder;
use super::record::Npc;
use super::route::ARRIVED;
use super::targeting;
use crate::body::Attacker;
use crate::config::{NpcKind, Weapon};
use crate::entity::PlayerId;
use crate::life::Playfield;
use crate::tick::Context;
use glam::DVec3;
use secondwind_protocol::Name;
use secondwind_protocol::movement::feet_cell;
use secondwind_protocol::movement::{self, Input, MIDDLE};
use secondwind_protocol::{IdMap, TICKS_PER_SECOND, Ticks, sight};

/// How fast an NPC turns to look about, in 256ths of a turn per tick.
const TURN_RATE: u8 = 4;

/// An NPC that has had no way home for this long is put there.
const TRAPPED_TIME: Ticks = Ticks(2 * TICKS_PER_SECOND);
/// A withdrawing NPC picks its way this many blocks at a time.
const RETREAT_STEP: f64 = 8.0;

/// Returns the NPC's input for this tick, or `None` to leave the choice to the next behaviour.
type Behaviour = fn(&mut Turn) -> Option<Input>;

/// The most urgent comes first. An NPC to which none applies is [`idle`].
const BEHAVIOURS: &[Behaviour] =
    &[keep_pinning, keep_finishing, chase, finish, attack, escape_trap, withdraw, search, go_home];

/// What a behaviour may look at and change.
pub(super) struct Turn<'a, 'c> {
    pub npc: &'a mut Npc,
    pub kind: &'c NpcKind,
    pub field: &'a Playfield,
    pub ctx: &'a Context<'c>,
    pub pathfinder: &'a mut Pathfinder,
    /// Where each player who has been chased on this tick would land. A whole pack asks.
    pub footings: &'a mut IdMap<PlayerId, DVec3>,
    /// The player that the NPC hunts. A passive NPC never has a target.
    pub target: Option<Target>,
    /// The NPC's action besides moving.
    pub intent: Option<Intent<'c>>,
}

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub id: PlayerId,
    pub pos: DVec3,
    pub is_down: bool,
}

/// An action that a behaviour cannot take by itself. `turn.rs` carries it out.
pub(super) enum Intent<'c> {
    Attack(Attack<'c>),
    /// Begins to execute this player.
    Finish(PlayerId),
    /// Regains this much health.
    Recover(f64),
}

/// An attack that an NPC has made, for `combat/` to carry out.
pub(crate) struct Attack<'c> {
    pub by: Attacker,
    /// Where its feet were.
    pub from: DVec3,
    pub weapon: &'c Weapon,
    /// The name of the NPC's kind.
    pub kind_name: Name,
    pub kind: AttackKind,
}

pub(crate) enum AttackKind {
    Swing(PlayerId),
    ShootAt(DVec3),
}

pub(super) fn choose(turn: &mut Turn) -> Input {
    BEHAVIOURS.iter().find_map(|behaviour| behaviour(turn)).unwrap_or_else(|| idle(turn))
}

/// Stays where it is, and goes on attacking the player whom it holds.
fn keep_pinning(turn: &mut Turn) -> Option<Input> {
    turn.field.actions.victim_of(turn.npc.id())?;
    turn.npc.route.arrive();
    attack(turn)
}

/// Stands still through the wind-up of a finisher.
fn keep_finishing(turn: &mut Turn) -> Option<Input> {
    let target = turn.target?;
    turn.field.actions.of(turn.npc.id()).map(|_| turn.face(target.pos))
}

/// Closes in on a target that is out of range or out of sight.
fn chase(turn: &mut Turn) -> Option<Input> {
    let target = turn.target?;
    let from = turn.npc.pos();
    let in_range = from.distance(target.pos) <= turn.attack_range(target);
    if in_range && sight::sees(&turn.field.terrain, from, target.pos) {
        turn.npc.route.arrive();
        return None;
    }
    // No path leads to the top of a jump.
    let goal = turn.footings.get(target.id).copied().unwrap_or_else(|| {
        let footing = turn.field.terrain.landing(target.pos);
        turn.footings.insert(target.id, footing);
        footing
    });
    Some(turn.travel(goal).unwrap_or_else(|| turn.face(target.pos)))
}

/// Begins to execute a target who is down.
fn finish(turn: &mut Turn) -> Option<Input> {
    let target = turn.target.filter(|&target| turn.would_finish(target))?;
    if turn.is_ready() && turn.npc.effects().can_act(turn.ctx.config) {
        turn.intent = Some(Intent::Finish(target.id));
    }
    Some(turn.face(target.pos))
}

/// Strikes or shoots the target, as often as the weapon allows.
fn attack(turn: &mut Turn) -> Option<Input> {
    let target = turn.target?;
    if let Some(weapon) = &turn.kind.weapon
        && turn.is_ready()
        && turn.npc.effects().can_attack(turn.ctx.config)
    {
        let kind = match weapon.shot {
            Some(_) => AttackKind::ShootAt(target.pos + MIDDLE),
            None => AttackKind::Swing(target.id),
        };
        let by = Attacker { effects: weapon.effects.clone(), ..turn.npc.as_attacker() };
        let kind_name = turn.npc.kind_name().clone();
        let attack = Attack { by, from: turn.npc.pos(), weapon, kind_name, kind };
        turn.intent = Some(Intent::Attack(attack));
        turn.npc.start_cooldown(turn.ctx);
    }
    Some(turn.face(target.pos))
}

/// Puts the NPC back at its home if it is shut in, or cannot walk there. A wall still holds it.
fn escape_trap(turn: &mut Turn) -> Option<Input> {
    let route = &turn.npc.route;
    let is_trapped = route.is_shut_in() || (turn.npc.mind == Mind::Return && route.has_no_way());
    if !is_trapped || route.blocked_for() < TRAPPED_TIME {
        return None;
    }
    let terrain = &turn.field.terrain;
    let home = terrain.nearest_safe(turn.npc.home);
    if !terrain.are_sealed_apart(feet_cell(turn.npc.pos()), feet_cell(home)) {
        turn.npc.relocate(home);
    } else {
        // The NPC makes its home here, rather than search for a way out for ever.
        turn.npc.relocate(turn.npc.pos());
    }
    None
}

/// Gets out of a threat's sight or range, recovers there, and then sets off home.
fn withdraw(turn: &mut Turn) -> Option<Input> {
    let Mind::Withdraw { from, distance, until } = turn.npc.mind else { return None };
    let full = turn.kind.health.get();
    let per_second = turn.kind.recovery_percent.of(full);
    let is_recovering = per_second > 0.0 && turn.npc.health() < full;
    if !is_recovering && until <= turn.ctx.now {
        turn.npc.change_mind(Mind::Return);
        return None;
    }
    if is_recovering && turn.ctx.now.0.is_multiple_of(TICKS_PER_SECOND.into()) {
        turn.intent = Some(Intent::Recover(per_second));
    }
    let pos = turn.npc.pos();
    if pos.distance(from) >= distance || !sight::sees(&turn.field.terrain, from, pos) {
        return Some(turn.face(from));
    }
    let away = (pos - from).with_y(0.0).normalize_or(DVec3::X);
    Some(turn.travel(pos + away * RETREAT_STEP).unwrap_or_else(|| turn.face(from)))
}

/// Goes to where the target was last seen, and sets off home when the search time is up.
fn search(turn: &mut Turn) -> Option<Input> {
    let Mind::Search { at, until } = turn.npc.mind else { return None };
    let mut goal = at;
    if until <= turn.ctx.now {
        turn.npc.change_mind(Mind::Return);
        goal = turn.npc.home;
    }
    Some(turn.travel(goal).unwrap_or_else(|| turn.look_about()))
}

fn go_home(turn: &mut Turn) -> Option<Input> {
    let home = turn.npc.home;
    if turn.npc.mind != Mind::Return || turn.npc.pos().distance(home) <= ARRIVED {
        return None;
    }
    Some(turn.travel(home).unwrap_or_else(|| turn.look_about()))
}

/// Looks about, unless the NPC is of a kind that cannot move.
fn idle(turn: &mut Turn) -> Input {
    turn.npc.change_mind(Mind::Idle);
    if turn.kind.speed.get() > 0.0 { turn.look_about() } else { Input::default() }
}

impl Turn<'_, '_> {
    /// The input that stands still, turned towards a place.
    fn face(&self, place: DVec3) -> Input {
        Input { facing: movement::facing_of(place - self.npc.pos()), ..Input::default() }
    }

    /// The input that stands still and turns a little.
    fn look_about(&self) -> Input {
        Input { facing: self.npc.body.facing().wrapping_add(TURN_RATE), ..Input::default() }
    }

    /// The input that moves the NPC towards `goal`, or `None` while it has no path. A new path is
    /// requested when needed.
    fn travel(&mut self, goal: DVec3) -> Option<Input> {
        let pos = self.npc.pos();
        let input = self.npc.route.follow(&self.field.terrain, pos, goal);
        if self.npc.route.wants_search(pos, goal, self.ctx.now) {
            self.pathfinder.ask(self.npc.id());
        }
        input
    }

    /// Whether its weapon's cooldown has passed.
    fn is_ready(&self) -> bool {
        self.npc.attack_ready <= self.ctx.now
    }

    fn would_finish(&self, target: Target) -> bool {
        target.is_down && targeting::finishes(self.kind, self.ctx.rules())
    }

    /// How near it must be to do what it would to this target.
    fn attack_range(&self, target: Target) -> f64 {
        if self.would_finish(target) {
            self.ctx.rules().revive.range.get()
        } else {
            self.kind.attack_range()
        }
    }
}
