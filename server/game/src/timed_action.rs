//! Timed actions. Digging, every revive, treating, finishing, beacons, dragging, pinning and
//! freeing are one mechanism, for players and NPCs alike:
//!
//! - one check decides whether it may start, and is made again on every tick until it completes;
//! - a body holds one at a time, and a patient takes one of each kind, but nobody is turned away
//!   for longer than one try, and `revive.helpers` may share a revive;
//! - a hit on whoever holds it interrupts it, unless it is plain labour;
//! - nothing is consumed until it completes.
//!
//! This file only keeps track of them. `life/interrupt.rs` starts and stops them, and `action/`
//! says what each needs and does.

use crate::TimedActionKind;
use crate::entity::{BodyId, NpcId, PlayerId};
use crate::hook::Topic;
use crate::tick::Rewind;
use secondwind_protocol::{Block, BlockPos, EntityId, Method, Name, TICKS_PER_SECOND, Tick, Ticks};
use std::collections::BTreeMap;

/// A drag has no end to wait for, so carriers queue, and each has the body for this long.
const DRAG_TURN: Ticks = Ticks(5 * TICKS_PER_SECOND);

/// Who holds a timed action. A player also has a second, which a script starts and which leaves their
/// hands free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Actor {
    body: BodyId,
    is_hands_free: bool,
}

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
    /// An NPC holds a player.
    Pin(PlayerId),
    /// Frees a player who is pinned.
    Free(PlayerId),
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
    /// Whatever a script says. It works at any distance, and through hits on the rescuer.
    Script,
}

/// A timed action that has started.
#[derive(Clone, Debug)]
pub(crate) struct Underway {
    pub action: TimedAction,
    /// The actor's name in events.
    pub by: Name,
    /// `None` for a drag or a pin, which lasts until it is let go.
    pub ends: Option<Tick>,
    /// The action's whole length, counting any progress kept from an earlier try.
    pub total: Ticks,
    /// The number of the request that is waiting for its outcome.
    pub request: Option<u32>,
    /// Range goes on being judged this far back, since its player goes on seeing that late.
    pub rewind: Rewind,
    /// Its part in a revive that helpers share. `ends` and `total` are then those of them all.
    pub share: Option<Share>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Share {
    pub since: Tick,
    /// How long this helper would take alone.
    pub alone: Ticks,
}

/// The timed action of each player or NPC that has one.
#[derive(Clone, Debug, Default)]
pub(crate) struct TimedActions {
    by_actor: BTreeMap<Actor, Underway>,
    /// For each patient, kind of action and actor who was turned away: when their wait is over.
    waits: BTreeMap<(PlayerId, TimedActionKind, Actor), Tick>,
    /// NPCs that were stopped short, and have yet to be told.
    interrupted_npcs: Vec<(NpcId, TimedActionKind)>,
}

impl Actor {
    pub fn hands_free(player: PlayerId) -> Self {
        Self { body: player.into(), is_hands_free: true }
    }

    pub fn body(self) -> BodyId {
        self.body
    }

    pub fn player(self) -> Option<PlayerId> {
        self.body.player()
    }

    pub fn entity(self) -> EntityId {
        self.body.entity()
    }
}

impl<T: Into<BodyId>> From<T> for Actor {
    fn from(body: T) -> Self {
        Self { body: body.into(), is_hands_free: false }
    }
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
            Self::Pin(_) => TimedActionKind::Pin,
            Self::Free(_) => TimedActionKind::Free,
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
            | Self::Drag(id)
            | Self::Pin(id)
            | Self::Free(id) => Some(id),
        }
    }

    /// The player whose kept progress it uses. A self-revive always starts afresh.
    pub fn rescued(&self) -> Option<PlayerId> {
        self.patient().filter(|_| self.kind() == TimedActionKind::Revive)
    }

    /// Whether it is plain labour, which goes on through a hit.
    pub fn is_labour(&self) -> bool {
        matches!(
            self,
            Self::Dig(..) | Self::Drag(_) | Self::Pin(_) | Self::Revive(_, Means::Stone(_))
        )
    }

    /// Whether it lasts until it is stopped.
    pub fn is_endless(&self) -> bool {
        matches!(self, Self::Drag(_) | Self::Pin(_))
    }

    /// Whether helpers can share it. An item or a cast is paid for only as it completes, so its user
    /// could otherwise lend their speed for nothing.
    pub fn can_be_shared(&self) -> bool {
        matches!(self, Self::Revive(_, Means::Hands | Means::Stone(_) | Means::Script))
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
            Self::Script => Method::Script,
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
    pub fn of(&self, actor: impl Into<Actor>) -> Option<&Underway> {
        self.by_actor.get(&actor.into())
    }

    pub fn is_doing(&self, actor: Actor, action: &TimedAction) -> bool {
        self.of(actor).is_some_and(|underway| underway.action == *action)
    }

    /// Every action and who holds it, lowest id first.
    pub fn iter(&self) -> impl Iterator<Item = (Actor, &Underway)> {
        self.by_actor.iter().map(|(&actor, underway)| (actor, underway))
    }

    /// Every action that is being done to a player, and who holds it.
    pub fn on(&self, patient: PlayerId) -> impl Iterator<Item = (Actor, &TimedAction)> {
        let actions = self.iter().map(|(actor, underway)| (actor, &underway.action));
        actions.filter(move |(_, action)| action.patient() == Some(patient))
    }

    /// Each NPC that holds a player, and that player.
    pub fn pins(&self) -> impl Iterator<Item = (Actor, PlayerId)> {
        self.iter().filter_map(|(actor, underway)| match underway.action {
            TimedAction::Pin(victim) => Some((actor, victim)),
            _ => None,
        })
    }

    pub fn holder_of(&self, victim: PlayerId) -> Option<Actor> {
        self.pins().find(|&(_, held)| held == victim).map(|(holder, _)| holder)
    }

    pub fn victim_of(&self, npc: NpcId) -> Option<PlayerId> {
        let action = &self.of(npc)?.action;
        action.patient().filter(|_| action.kind() == TimedActionKind::Pin)
    }

    /// The helpers who share a revive of this patient, in the order in which they began.
    pub fn helpers(&self, patient: PlayerId) -> Vec<Actor> {
        let revives = self.iter().filter(|(_, it)| it.action.rescued() == Some(patient));
        let mut helpers =
            Vec::from_iter(revives.filter_map(|(by, it)| Some((it.share?.since, by))));
        helpers.sort();
        helpers.into_iter().map(|(_, helper)| helper).collect()
    }

    /// Plans a shared revive again, from this `progress`, after a helper has come or gone. Their
    /// speeds add up.
    pub fn share_out(&mut self, patient: PlayerId, progress: f64, now: Tick) {
        let helpers = self.helpers(patient);
        let shares = helpers.iter().filter_map(|&helper| self.of(helper)?.share);
        let per_tick: f64 = shares.map(|share| 1.0 / f64::from(share.alone.0.max(1))).sum();
        let total = Ticks((1.0 / per_tick).round() as u32).max(Ticks(1));
        let ends = now + total.scaled(1.0 - progress).max(Ticks(1));
        for helper in helpers {
            self.by_actor.entry(helper).and_modify(|it| (it.total, it.ends) = (total, Some(ends)));
        }
    }

    /// Whether `actor` may start an action that someone else may be doing already.
    ///
    /// The first try has its patient to itself. But whoever is turned away waits only until a try
    /// that they met would have ended, and may then work beside any others. So no number of players
    /// who start and let go can keep them out for longer. A body has only one carrier, so those who
    /// are turned away from a drag queue for it.
    pub fn take_turn(&mut self, actor: Actor, action: &TimedAction, now: Tick) -> bool {
        if let (Some(wait), Some(patient)) = (self.wait(actor, action, now), action.patient()) {
            self.waits.insert((patient, action.kind(), actor), wait);
        }
        self.has_turn(actor, action, now)
    }

    /// What [`Self::take_turn`] would answer. Only asking for a turn starts the wait for one.
    pub fn has_turn(&self, actor: Actor, action: &TimedAction, now: Tick) -> bool {
        self.wait(actor, action, now).is_none_or(|wait| wait < now)
    }

    /// When an actor's wait is over, if anyone is in their way.
    fn wait(&self, actor: Actor, action: &TimedAction, now: Tick) -> Option<Tick> {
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
    fn drag_queue(&self, patient: PlayerId) -> Vec<(Tick, Actor)> {
        let waits = self.waits.iter();
        let drags =
            waits.filter(|&(&(on, kind, _), _)| (on, kind) == (patient, TimedActionKind::Drag));
        let mut queue: Vec<_> = drags.map(|(&(.., actor), &turn)| (turn, actor)).collect();
        queue.sort();
        queue
    }

    /// `carrier` has begun a drag. If their turn had come, they keep the body for the whole of it:
    /// those behind them move up, and those ahead have let their own turns go by.
    pub fn begin_drag(&mut self, carrier: Actor, patient: PlayerId, now: Tick) {
        let queue = self.drag_queue(patient);
        let has_turn = |&(turn, actor): &(Tick, Actor)| actor == carrier && turn < now;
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
        actor: Actor,
        action: &TimedAction,
    ) -> impl Iterator<Item = (Actor, &Underway)> {
        self.iter().filter(move |(other, underway)| {
            *other != actor && underway.action.clashes_with(action)
        })
    }

    /// An actor has had their turn at this action, so another clash means another wait.
    fn end_turn(&mut self, actor: Actor, action: &TimedAction) {
        if let Some(patient) = action.patient() {
            self.waits.remove(&(patient, action.kind(), actor));
        }
    }

    /// An actor waits for nothing any more. Those behind them in the queue for a drag move up.
    pub fn forget_waits_of(&mut self, leaver: Actor) {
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

    pub fn insert(&mut self, actor: Actor, underway: Underway) {
        self.by_actor.insert(actor, underway);
    }

    /// Changes which request waits for an actor's action, and returns the one that did.
    pub fn replace_request(&mut self, actor: Actor, request: Option<u32>) -> Option<u32> {
        std::mem::replace(&mut self.by_actor.get_mut(&actor)?.request, request)
    }

    /// Takes an actor's action out if its time is up.
    pub fn take_finished(&mut self, actor: Actor, now: Tick) -> Option<Underway> {
        let is_finished = self.of(actor)?.ends.is_some_and(|ends| ends <= now);
        if !is_finished {
            return None;
        }
        let underway = self.by_actor.remove(&actor)?;
        self.end_turn(actor, &underway.action);
        Some(underway)
    }

    /// Takes an actor's action out before its time is up.
    pub fn take_unfinished(&mut self, actor: Actor) -> Option<Underway> {
        let underway = self.by_actor.remove(&actor)?;
        if let BodyId::Npc(npc) = actor.body {
            self.interrupted_npcs.push((npc, underway.action.kind()));
        }
        Some(underway)
    }

    /// The NPCs that have been stopped short since the last call, and in what.
    pub fn take_interrupted_npcs(&mut self) -> Vec<(NpcId, TimedActionKind)> {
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
                share: None,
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
                share: None,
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
