//! Timed actions. Digging, every revive, treating, finishing, beacons and dragging are one
//! mechanism, for players and NPCs alike:
//!
//! - one check decides whether it may start, and is made again on every tick until it completes;
//! - a body holds one at a time, and a patient takes one of each kind, but nobody is turned away
//!   for longer than one try;
//! - a hit on whoever holds it interrupts it, unless it is plain labour;
//! - nothing is consumed until it completes.
//!
//! This file only keeps track of them. `life/interrupt.rs` starts and stops them, and `action/`
//! says what each needs and does.

use crate::TimedActionKind;
use crate::entity::{BodyId, NpcId, PlayerId};
use crate::hook::Topic;
use crate::tick::Rewind;
use secondwind_protocol::{Block, BlockPos, Method, Name, TICKS_PER_SECOND, Tick, Ticks};
use std::collections::BTreeMap;

/// A drag has no end to wait for, so carriers queue, and each has the body for this long.
const DRAG_TURN: Ticks = Ticks(5 * TICKS_PER_SECOND);

/// What a body is doing.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum TimedAction {
    Dig(BlockPos, Block),
    Revive(PlayerId, Means),
    /// Treats a player with this item.
    Treat(PlayerId, Name),
    Finish(PlayerId),
    /// Calls a dead teammate back at this pad.
    Beacon(PlayerId, BlockPos),
    Drag(PlayerId),
}

/// How a revive is done.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Means {
    Hands,
    Item(Name),
    /// The cast of the rescuer's class.
    Skill,
    Stone(BlockPos),
    /// The patient's own self-revive.
    Kit,
}

/// A timed action that has started.
#[derive(Clone, Debug)]
pub(crate) struct Underway {
    pub action: TimedAction,
    /// The actor's name in events.
    pub by: Name,
    /// `None` for a drag, which lasts until it is let go.
    pub ends: Option<Tick>,
    /// The action's whole length, counting any progress kept from an earlier try.
    pub total: Ticks,
    /// The number of the request that is waiting for its outcome.
    pub request: Option<u32>,
    /// Range goes on being judged this far back, since its player goes on seeing that late.
    pub rewind: Rewind,
}

/// The timed action of each player or NPC that has one.
#[derive(Clone, Debug, Default)]
pub(crate) struct TimedActions {
    by_actor: BTreeMap<BodyId, Underway>,
    /// For each patient, kind of action and actor who was turned away: when their wait is over.
    waits: BTreeMap<(PlayerId, TimedActionKind, BodyId), Tick>,
    /// NPCs that were stopped short, and have yet to be told.
    interrupted_npcs: Vec<NpcId>,
}

impl TimedAction {
    pub fn kind(&self) -> TimedActionKind {
        match self {
            Self::Dig(..) => TimedActionKind::Dig,
            Self::Revive(_, Means::Kit) => TimedActionKind::SelfRevive,
            Self::Revive(..) => TimedActionKind::Revive,
            Self::Treat(..) => TimedActionKind::Treat,
            Self::Finish(_) => TimedActionKind::Finish,
            Self::Beacon(..) => TimedActionKind::Beacon,
            Self::Drag(_) => TimedActionKind::Drag,
        }
    }

    /// The topic on which hooks are asked before the action starts.
    pub fn topic(&self) -> Topic {
        if matches!(self, Self::Revive(..)) { Topic::Revive } else { Topic::Action }
    }

    /// The player that it is done to.
    pub fn patient(&self) -> Option<PlayerId> {
        match *self {
            Self::Dig(..) => None,
            Self::Revive(id, _)
            | Self::Treat(id, _)
            | Self::Beacon(id, _)
            | Self::Finish(id)
            | Self::Drag(id) => Some(id),
        }
    }

    /// The player whose kept progress it uses. A self-revive always starts afresh.
    pub fn rescued(&self) -> Option<PlayerId> {
        self.patient().filter(|_| self.kind() == TimedActionKind::Revive)
    }

    /// Whether it is plain labour, which goes on through a hit.
    pub fn is_labour(&self) -> bool {
        matches!(self, Self::Dig(..) | Self::Drag(_) | Self::Revive(_, Means::Stone(_)))
    }

    fn clashes_with(&self, other: &Self) -> bool {
        let same_pad = matches!((self, other), (Self::Beacon(_, a), Self::Beacon(_, b)) if a == b);
        let same_patient = self.patient().is_some() && self.patient() == other.patient();
        same_pad || (same_patient && self.kind() == other.kind())
    }
}

impl Means {
    /// The word that events use for these means.
    pub fn method(&self) -> Method {
        match self {
            Self::Hands => Method::Channel,
            Self::Item(_) => Method::Item,
            Self::Skill => Method::Skill,
            Self::Stone(_) => Method::Gravestone,
            Self::Kit => Method::SelfRevive,
        }
    }
}

impl Underway {
    /// How much of it has been done, from 0 to 1.
    pub fn progress(&self, now: Tick) -> f64 {
        let left = self.ends.map_or(self.total, |ends| now.until(ends));
        1.0 - f64::from(left.0) / f64::from(self.total.0.max(1))
    }
}

impl TimedActions {
    pub fn of(&self, actor: impl Into<BodyId>) -> Option<&Underway> {
        self.by_actor.get(&actor.into())
    }

    pub fn is_doing(&self, actor: BodyId, action: &TimedAction) -> bool {
        self.of(actor).is_some_and(|underway| underway.action == *action)
    }

    /// Every action and who holds it, lowest id first.
    pub fn iter(&self) -> impl Iterator<Item = (BodyId, &Underway)> {
        self.by_actor.iter().map(|(&actor, underway)| (actor, underway))
    }

    /// Every action that is being done to a player, and who holds it.
    pub fn on(&self, patient: PlayerId) -> impl Iterator<Item = (BodyId, &TimedAction)> {
        let actions = self.iter().map(|(actor, underway)| (actor, &underway.action));
        actions.filter(move |(_, action)| action.patient() == Some(patient))
    }

    /// Whether `actor` may start an action that someone else may be doing already.
    ///
    /// The first try has its patient to itself. But whoever is turned away waits only until a try
    /// that they met would have ended, and may then work beside any others. So no number of players
    /// who start and let go can keep them out for longer. A body has only one carrier, so those who
    /// are turned away from a drag queue for it.
    pub fn take_turn(&mut self, actor: BodyId, action: &TimedAction, now: Tick) -> bool {
        if let (Some(wait), Some(patient)) = (self.wait(actor, action, now), action.patient()) {
            self.waits.insert((patient, action.kind(), actor), wait);
        }
        self.has_turn(actor, action, now)
    }

    /// What [`Self::take_turn`] would answer. Only asking for a turn starts the wait for one.
    pub fn has_turn(&self, actor: BodyId, action: &TimedAction, now: Tick) -> bool {
        self.wait(actor, action, now).is_none_or(|wait| wait < now)
    }

    /// When an actor's wait is over, if anyone is in their way.
    fn wait(&self, actor: BodyId, action: &TimedAction, now: Tick) -> Option<Tick> {
        let soonest = self.rivals(actor, action).map(|(_, rival)| rival.ends).min()?;
        let patient = action.patient()?;
        let earlier = self.waits.get(&(patient, action.kind(), actor)).copied();
        Some(match (soonest, earlier) {
            (Some(ends), _) => earlier.map_or(ends, |earlier| ends.min(earlier)),
            (None, Some(earlier)) => earlier,
            (None, None) => {
                let last = self.drag_queue(patient).last().map_or(now, |&(turn, _)| turn);
                last.max(now) + DRAG_TURN
            }
        })
    }

    /// The actors who wait to drag a patient, in order, each after the tick on which their wait is over.
    fn drag_queue(&self, patient: PlayerId) -> Vec<(Tick, BodyId)> {
        let waits = self.waits.iter();
        let drags =
            waits.filter(|&(&(on, kind, _), _)| (on, kind) == (patient, TimedActionKind::Drag));
        let mut queue: Vec<_> = drags.map(|(&(.., actor), &turn)| (turn, actor)).collect();
        queue.sort();
        queue
    }

    /// `carrier` has begun a drag. If their turn had come, they keep the body for the whole of it:
    /// those behind them move up, and those ahead have let their own turns go by.
    pub fn begin_drag(&mut self, carrier: BodyId, patient: PlayerId, now: Tick) {
        let queue = self.drag_queue(patient);
        let has_turn = |&(turn, actor): &(Tick, BodyId)| actor == carrier && turn < now;
        let Some(place) = queue.iter().position(has_turn) else { return };
        for &(_, actor) in &queue[..=place] {
            self.waits.remove(&(patient, TimedActionKind::Drag, actor));
        }
        let mut turn = now;
        for &(_, actor) in &queue[place + 1..] {
            turn = turn + DRAG_TURN;
            self.waits.insert((patient, TimedActionKind::Drag, actor), turn);
        }
    }

    /// The other actors whose actions clash with this one.
    pub fn rivals(
        &self,
        actor: BodyId,
        action: &TimedAction,
    ) -> impl Iterator<Item = (BodyId, &Underway)> {
        self.iter().filter(move |(other, underway)| {
            *other != actor && underway.action.clashes_with(action)
        })
    }

    /// An actor has had their turn at this action, so another clash means another wait.
    fn end_turn(&mut self, actor: BodyId, action: &TimedAction) {
        if let Some(patient) = action.patient() {
            self.waits.remove(&(patient, action.kind(), actor));
        }
    }

    /// An actor waits for nothing any more. Those behind them in the queue for a drag move up.
    pub fn forget_waits_of(&mut self, leaver: BodyId) {
        let drag = TimedActionKind::Drag;
        let queued = self.waits.keys().filter(|&&(_, kind, actor)| (kind, actor) == (drag, leaver));
        for patient in queued.map(|&(patient, ..)| patient).collect::<Vec<_>>() {
            let queue = self.drag_queue(patient);
            let from_leaver = queue.iter().skip_while(|&&(_, actor)| actor != leaver);
            for (&(turn, _), &(_, behind)) in from_leaver.clone().zip(from_leaver.skip(1)) {
                self.waits.insert((patient, drag, behind), turn);
            }
        }
        self.waits.retain(|&(.., actor), _| actor != leaver);
    }

    /// Nobody waits for this patient any more.
    pub fn forget_waits_for(&mut self, patient: PlayerId) {
        self.waits.retain(|&(other, ..), _| other != patient);
    }

    pub fn insert(&mut self, actor: BodyId, underway: Underway) {
        self.by_actor.insert(actor, underway);
    }

    /// Changes which request waits for an actor's action, and returns the one that did.
    pub fn replace_request(&mut self, actor: BodyId, request: Option<u32>) -> Option<u32> {
        std::mem::replace(&mut self.by_actor.get_mut(&actor)?.request, request)
    }

    /// Takes an actor's action out if its time is up.
    pub fn take_finished(&mut self, actor: BodyId, now: Tick) -> Option<Underway> {
        let is_finished = self.of(actor)?.ends.is_some_and(|ends| ends <= now);
        if !is_finished {
            return None;
        }
        let underway = self.by_actor.remove(&actor)?;
        self.end_turn(actor, &underway.action);
        Some(underway)
    }

    /// Takes an actor's action out before its time is up.
    pub fn take_unfinished(&mut self, actor: BodyId) -> Option<Underway> {
        let underway = self.by_actor.remove(&actor)?;
        if let BodyId::Npc(npc) = actor {
            self.interrupted_npcs.push(npc);
        }
        Some(underway)
    }

    /// The NPCs that have been stopped short since the last call.
    pub fn take_interrupted_npcs(&mut self) -> Vec<NpcId> {
        std::mem::take(&mut self.interrupted_npcs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::entity::Ids;

    #[test]
    fn whoever_is_turned_away_waits_for_one_try_however_often_it_is_begun_again() {
        let mut ids = Ids::default();
        let [patient, hog, rescuer, latecomer]: [PlayerId; 4] =
            std::array::from_fn(|_| ids.issue());
        let action = TimedAction::Revive(patient, Means::Hands);
        let mut actions = TimedActions::default();
        let mut ask = |actor: PlayerId, now: u64| {
            let ends = Some(Tick(now + 60));
            let begun_again = Underway {
                action: action.clone(),
                by: "hog".into(),
                ends,
                total: Ticks(60),
                request: None,
                rewind: Rewind::NONE,
            };
            actions.insert(hog.into(), begun_again);
            actions.take_turn(actor.into(), &action, Tick(now))
        };
        assert_eq!(
            [0, 30, 60, 61, 500].map(|now| ask(rescuer, now)),
            [false, false, false, true, true]
        );
        assert!(!ask(latecomer, 500));
    }

    #[test]
    fn a_short_try_that_is_met_later_shortens_the_wait() {
        let mut ids = Ids::default();
        let [patient, hog, rescuer]: [PlayerId; 3] = std::array::from_fn(|_| ids.issue());
        let action = TimedAction::Revive(patient, Means::Hands);
        let mut actions = TimedActions::default();
        let answers = [(0, 160), (10, 30), (31, 50)].map(|(now, ends)| {
            let (action, ends) = (action.clone(), Some(Tick(ends)));
            let rival = Underway {
                action,
                by: "hog".into(),
                ends,
                total: Ticks(20),
                request: None,
                rewind: Rewind::NONE,
            };
            actions.insert(hog.into(), rival.clone());
            actions.take_turn(rescuer.into(), &rival.action, Tick(now))
        });
        assert_eq!(answers, [false, false, true]);
    }

    #[test]
    fn a_patient_takes_one_action_of_each_kind_and_a_pad_one_call() {
        let mut ids = Ids::default();
        let [ana, bo]: [PlayerId; 2] = [ids.issue(), ids.issue()];
        let [pad, other_pad] = [BlockPos::new(0, 64, 0), BlockPos::new(9, 64, 0)];
        use TimedAction::*;
        for (first, second, clash) in [
            (Revive(ana, Means::Hands), Revive(ana, Means::Skill), true),
            (Revive(ana, Means::Hands), Revive(bo, Means::Hands), false),
            (Revive(ana, Means::Hands), Revive(ana, Means::Kit), false),
            (Revive(ana, Means::Hands), Finish(ana), false),
            (Beacon(ana, pad), Beacon(bo, pad), true),
            (Beacon(ana, pad), Beacon(ana, other_pad), true),
            (Beacon(ana, pad), Beacon(bo, other_pad), false),
            (Dig(pad, Block::Dirt), Dig(pad, Block::Dirt), false),
        ] {
            assert_eq!(first.clashes_with(&second), clash, "{first:?} and {second:?}");
        }
    }
}
