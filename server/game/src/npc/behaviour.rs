//! What an NPC does on its turn: the first of an ordered list of behaviours that applies.
//!
//! A behaviour only chooses an input, and perhaps an attack. To add one, write a function like those
//! below and put it in [`BEHAVIOURS`], above whatever it should overrule.

use super::mind::Mind;
use super::record::Npc;
use super::route::ARRIVED;
use super::targeting;
use crate::body::Attacker;
use crate::config::{NpcKind, Weapon};
use crate::entity::{NpcId, PlayerId};
use crate::life::Playfield;
use crate::tick::Context;
use crate::timed_action::TimedAction;
use glam::DVec3;
use secondwind_protocol::movement::{self, Input, MIDDLE};
use secondwind_protocol::sight;
use std::collections::VecDeque;

/// How fast an NPC turns to look about, in 256ths of a turn per tick.
const TURN_RATE: u8 = 4;

/// It returns the NPC's input for this tick, or `None` to leave the choice to the next in the list.
type Behaviour = fn(&mut Turn) -> Option<Input>;

/// The most urgent comes first. An NPC to which none applies is [`idle`].
const BEHAVIOURS: &[Behaviour] = &[keep_finishing, chase, finish, attack, search, go_home];

/// What a behaviour may look at and change.
pub(super) struct Turn<'a, 'c> {
    pub npc: &'a mut Npc,
    pub kind: &'c NpcKind,
    pub field: &'a Playfield,
    pub ctx: &'a Context<'c>,
    pub path_queue: &'a mut VecDeque<NpcId>,
    /// The player that it hunts, if it does.
    pub target: Option<Target>,
    /// What it does beside moving.
    pub intent: Option<Intent<'c>>,
}

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub id: PlayerId,
    pub pos: DVec3,
    pub is_down: bool,
}

pub(super) enum Intent<'c> {
    Attack(Attack<'c>),
    Start(TimedAction),
}

/// An attack that an NPC has made, for `combat/` to carry out.
pub(crate) struct Attack<'c> {
    pub by: Attacker,
    /// Where its feet were.
    pub from: DVec3,
    pub weapon: &'c Weapon,
    pub kind: AttackKind,
}

pub(crate) enum AttackKind {
    Swing(PlayerId),
    ShootAt(DVec3),
}

pub(super) fn choose(turn: &mut Turn) -> Input {
    BEHAVIOURS.iter().find_map(|behaviour| behaviour(turn)).unwrap_or_else(|| idle(turn))
}

/// It stands still through the wind-up of its finisher.
fn keep_finishing(turn: &mut Turn) -> Option<Input> {
    let target = turn.target?;
    turn.field.actions.of(turn.npc.id()).map(|_| turn.face(target.pos))
}

/// It closes in on a target that is out of its range or its sight.
fn chase(turn: &mut Turn) -> Option<Input> {
    let target = turn.target?;
    let from = turn.npc.pos();
    let in_range = from.distance(target.pos) <= turn.attack_range(target);
    if in_range && sight::sees(&turn.field.terrain, from, target.pos) {
        return None;
    }
    Some(turn.travel(target.pos).unwrap_or_else(|| turn.face(target.pos)))
}

/// It begins to execute a target who is down.
fn finish(turn: &mut Turn) -> Option<Input> {
    let target = turn.target.filter(|&target| turn.would_finish(target))?;
    if turn.is_ready() {
        turn.intent = Some(Intent::Start(TimedAction::Finish(target.id)));
    }
    Some(turn.face(target.pos))
}

/// It strikes or shoots its target, as often as its weapon allows.
fn attack(turn: &mut Turn) -> Option<Input> {
    let target = turn.target?;
    if let Some(weapon) = &turn.kind.weapon
        && turn.is_ready()
    {
        let kind = match weapon.shot {
            Some(_) => AttackKind::ShootAt(target.pos + MIDDLE),
            None => AttackKind::Swing(target.id),
        };
        let attack = Attack { by: turn.npc.as_attacker(), from: turn.npc.pos(), weapon, kind };
        turn.intent = Some(Intent::Attack(attack));
        turn.npc.start_cooldown(turn.ctx);
    }
    Some(turn.face(target.pos))
}

/// It goes to where it last saw its target, and sets off home when its time is up.
fn search(turn: &mut Turn) -> Option<Input> {
    let Mind::Search { at, until } = turn.npc.mind else { return None };
    let mut goal = at;
    if until <= turn.ctx.now {
        turn.npc.mind = Mind::Return;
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

/// It looks about, unless it is of a kind that cannot move.
fn idle(turn: &mut Turn) -> Input {
    turn.npc.mind = Mind::Idle;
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

    /// The input that takes it on towards `goal`, or `None` while it has no path to follow. It asks
    /// for a new path when it needs one.
    fn travel(&mut self, goal: DVec3) -> Option<Input> {
        let pos = self.npc.pos();
        let input = self.npc.route.follow(&self.field.terrain, pos);
        let is_lost = input.is_none() && pos.distance(goal) > ARRIVED;
        if self.npc.route.aim(goal, is_lost, self.ctx.now) {
            self.path_queue.push_back(self.npc.id());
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
        match self.kind.weapon.as_ref().and_then(|weapon| weapon.shot.as_ref()) {
            _ if self.would_finish(target) => self.ctx.rules().revive.range.get(),
            Some(shot) => shot.range.get() - 1.0,
            None => self.kind.strike_range.get(),
        }
    }
}
