//! Timed actions. Digging, every revive, treating, finishing, beacons and dragging are one
//! mechanism, for players and NPCs alike:
//!
//! - one check decides whether it may start, and is made again on every tick until it completes;
//! - a body holds one at a time, and a patient takes one of each kind;
//! - a hit on whoever holds it interrupts it, unless it is plain labour;
//! - nothing is consumed until it completes.
//!
//! What each [`Task`] needs and does is in `task.rs`.

use crate::Game;
use crate::task::{Means, Task};
use secondwind_protocol::{
    BlockPos, EntityId, Event, Interruption, Outcome, PlayerOption, Refusal, Tick, Ticks, WorkKind,
};
use std::collections::btree_map::Entry;

#[derive(Clone, Debug)]
pub(crate) struct Channel {
    pub task: Task,
    /// `None` for a drag, which lasts until it is let go.
    pub ends: Option<Tick>,
    /// Its whole length, counting any progress kept from an earlier try.
    pub total: Ticks,
    /// The request that is waiting for its outcome.
    request: Option<u32>,
}

impl Game {
    /// Starts `task` in place of whatever `actor` was doing. If it is refused, that goes on.
    pub(crate) fn begin(
        &mut self,
        actor: EntityId,
        task: Task,
        request: Option<u32>,
    ) -> Result<(), Refusal> {
        let total = self.check(actor, &task)?;
        if self
            .channels
            .iter()
            .any(|(&other, held)| other != actor && held.task.clashes_with(&task))
        {
            return Err(Refusal::Busy);
        }
        // Asking again for what is under way must not lose its progress.
        if let Some(held) = self.channels.get_mut(&actor).filter(|held| held.task == task) {
            let earlier = std::mem::replace(&mut held.request, request);
            self.conclude(actor, earlier, Outcome::Interrupted(Interruption::Released));
            return Ok(());
        }
        self.interrupt(actor, Interruption::Released);

        let down = task.rescued().and_then(|patient| self.players[patient].down());
        let left = total.scaled(1.0 - down.map_or(0.0, |down| down.progress));
        let ends = (task.kind() != WorkKind::Drag).then(|| self.now + left);
        self.tell_of(actor, &task, None);
        self.channels.insert(actor, Channel { task, ends, total, request });
        Ok(())
    }

    /// The phase in which timed actions complete: finishers after all the rest.
    pub(crate) fn complete_channels(&mut self) {
        let mut actors: Vec<EntityId> = self.channels.keys().copied().collect();
        actors.sort_by_key(|actor| self.channels[actor].task.kind() == WorkKind::Finish);
        for actor in actors {
            self.recheck(actor);
            if let Entry::Occupied(held) = self.channels.entry(actor)
                && held.get().ends.is_some_and(|ends| ends <= self.now)
            {
                let Channel { task, request, .. } = held.remove();
                self.complete(actor, task);
                self.conclude(actor, request, Outcome::Done);
            }
        }
    }

    /// Interrupts whatever the rules no longer allow, without waiting for the next tick.
    pub(crate) fn recheck_channels(&mut self) {
        self.channels
            .keys()
            .copied()
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|actor| self.recheck(actor));
    }

    fn recheck(&mut self, actor: EntityId) {
        let reason = match self.channels.get(&actor).map(|held| self.check(actor, &held.task)) {
            None | Some(Ok(_)) => return,
            Some(Err(Refusal::OutOfReach)) => Interruption::OutOfRange,
            Some(Err(Refusal::RevivesDisabled)) => Interruption::RevivesDisabled,
            Some(Err(_)) => Interruption::Moot,
        };
        self.interrupt(actor, reason);
    }

    /// Stops whatever `actor` is doing.
    pub(crate) fn interrupt(&mut self, actor: EntityId, reason: Interruption) {
        let Some(Channel { task, ends, total, request }) = self.channels.remove(&actor) else {
            return;
        };
        // Progress survives a blow, even one that fells the rescuer, but not giving up or leaving.
        let beaten = match reason {
            Interruption::Damaged | Interruption::Suppressed => true,
            Interruption::RescuerLost => {
                self.players.get(actor).is_some_and(|player| player.is_online())
            }
            _ => false,
        };
        let kept = if beaten { self.world.rules.revive.progress_kept_percent.share() } else { 0.0 };
        if let Some(down) = task.rescued().and_then(|patient| self.players[patient].down_mut()) {
            let left = ends.map_or(total, |ends| self.now.until(ends));
            down.progress = kept * (1.0 - f64::from(left.0) / f64::from(total.0.max(1)));
        }
        if let Task::Drag(patient) = task {
            // Inputs made while being carried must not move the body afterwards.
            let body = &mut self.players[patient];
            body.teleport_to(self.terrain.nearest_safe(body.pos()));
        }
        if task.kind() == WorkKind::Finish && self.npcs.get(actor).is_some() {
            self.stagger(actor);
        }
        self.tell_of(actor, &task, Some(reason));
        self.conclude(actor, request, Outcome::Interrupted(reason));
    }

    /// A hit or a near miss interrupts anything that takes care, but not digging or dragging.
    pub(crate) fn shake(&mut self, actor: EntityId, reason: Interruption) {
        if self.channels.get(&actor).is_some_and(|channel| !channel.task.is_labour()) {
            self.interrupt(actor, reason);
        }
    }

    /// A player lets go. With `tap_revive`, that does not end a revive.
    pub(crate) fn release(&mut self, id: EntityId) {
        let taps = self.players[id].has_option(PlayerOption::TapRevive, &self.world.rules);
        let reviving = |channel: &Channel| matches!(channel.task, Task::Revive(..));
        if !(taps && self.channels.get(&id).is_some_and(reviving)) {
            self.interrupt(id, Interruption::Released);
        }
    }

    /// A player has left: what they were doing ends, and nobody is waiting for its outcome.
    pub(crate) fn abandon_channel(&mut self, id: EntityId) {
        if let Some(channel) = self.channels.get_mut(&id) {
            channel.request = None;
        }
        self.interrupt(id, Interruption::RescuerLost);
    }

    /// A body's state is about to change: what it is doing ends, and so does what is being done
    /// to it. Only a treatment goes on, if its own check still passes.
    pub(crate) fn end_channels_around(&mut self, id: EntityId) {
        let others =
            self.channels.iter().filter(|(_, channel)| channel.task.kind() != WorkKind::Treat);
        let aimed = others.filter(|(_, channel)| channel.task.patient() == Some(id));
        for actor in aimed.map(|(&actor, _)| actor).collect::<Vec<_>>() {
            self.interrupt(actor, Interruption::Moot);
        }
        self.interrupt(id, Interruption::RescuerLost);
    }

    /// Every timed action aimed at a player, and who holds it.
    pub(crate) fn channels_on(&self, id: EntityId) -> impl Iterator<Item = (EntityId, &Channel)> {
        let aimed =
            self.channels.iter().filter(move |(_, channel)| channel.task.patient() == Some(id));
        aimed.map(|(&actor, channel)| (actor, channel))
    }

    pub(crate) fn timer_is_paused(&self, id: EntityId) -> bool {
        self.world.rules.revive.pauses_timer
            && self.channels_on(id).any(|(_, channel)| matches!(channel.task, Task::Revive(..)))
    }

    fn conclude(&mut self, actor: EntityId, request: Option<u32>, outcome: Outcome) {
        self.report.outcomes.extend(request.map(|number| (actor, number, outcome)));
    }

    /// Announces that a task has begun, or has stopped short for a reason.
    fn tell_of(&mut self, actor: EntityId, task: &Task, stopped: Option<Interruption>) {
        let Some(patient) = task.patient() else { return };
        let (player, by) = (self.label(patient), self.label(actor));
        let event = match (task.clone(), stopped) {
            (Task::Dig(..), _) => return,
            (Task::Revive(..), None) => Event::ReviveStarted { player, by },
            (Task::Revive(..), Some(reason)) => Event::ReviveInterrupted { player, by, reason },
            (Task::Treat(_, item), None) => Event::TreatmentStarted { player, by, item },
            (Task::Treat(_, item), Some(reason)) => {
                Event::TreatmentInterrupted { player, by, item, reason }
            }
            (Task::Finish(_), None) => Event::FinisherStarted { player, by },
            (Task::Finish(_), Some(reason)) => Event::FinisherInterrupted { player, by, reason },
            (Task::Drag(_), None) => Event::DragStarted { player, by },
            (Task::Drag(_), Some(reason)) => Event::DragEnded { player, by, reason },
            (Task::Beacon(_, BlockPos { x, y, z }), None) => {
                Event::BeaconStarted { player, by, x, y, z }
            }
            (Task::Beacon(..), Some(reason)) => Event::BeaconInterrupted { player, by, reason },
        };
        match task {
            Task::Beacon(..) => self.announce(event),
            _ => self.tell_team(patient, Some(actor), event),
        }
    }
}

impl Task {
    fn is_labour(&self) -> bool {
        matches!(self, Task::Dig(..) | Task::Drag(_) | Task::Revive(_, Means::Stone(_)))
    }

    /// The body whose kept progress this task uses. A self-revive always starts afresh.
    fn rescued(&self) -> Option<EntityId> {
        self.patient().filter(|_| self.kind() == WorkKind::Revive)
    }

    fn clashes_with(&self, other: &Task) -> bool {
        let same_pad = matches!((self, other), (Task::Beacon(_, a), Task::Beacon(_, b)) if a == b);
        let same_patient = self.patient().is_some() && self.patient() == other.patient();
        same_pad || (same_patient && self.kind() == other.kind())
    }
}
