//! Nobody can stall a down or deny a rescue.

use super::change::Change;
use super::{Checked, ensure};
use secondwind::hooks::Topic;
use secondwind::{CensusPlayer, GameCommand as Command};
use secondwind_protocol::hud::{Offer, Vitals, Work};
use secondwind_protocol::{
    EntityId, Event, LifeState, Name, Refusal, Stamped, TICKS_PER_SECOND, Tick, Ticks, WorkKind,
};
use serde_json::Value;
use std::collections::BTreeMap;

/// How long a drag, which has no end of its own, may keep the next in its queue waiting.
const DRAG_WAIT: Ticks = Ticks(5 * TICKS_PER_SECOND);

/// A down with no timer counts as endless once scripts have refused all aid for this long.
pub(crate) const LONGEST_DENIAL: Ticks = Ticks(60 * TICKS_PER_SECOND);

/// What the checks of progress remember from tick to tick.
#[derive(Clone)]
pub(super) struct Progress {
    longest_revive: Ticks,
    shares_revives: bool,
    /// The ticks on which the timer of each player's latest down has stood still.
    pauses: Vec<(EntityId, Tick)>,
    waits: Vec<Wait>,
    /// For how many ticks each player has been denied aid, with vitals that stayed as they are.
    denials: BTreeMap<EntityId, (u32, Option<Vitals>)>,
    /// Whether the server has just started, which ends every timed action with no event.
    restarted: bool,
}

/// Someone has been refused as `busy`, and may be until a tick.
#[derive(Clone)]
struct Wait {
    player: Name,
    patient: Name,
    kind: WorkKind,
    until: Tick,
}

impl Progress {
    pub fn new(world: &Value) -> Self {
        let rules = &world["rules"];
        let usual = [
            &rules["revive"]["channel_seconds"],
            &rules["down"]["gravestone_seconds"],
            &rules["self_revive"]["seconds"],
        ];
        let tables = ["items", "classes"].into_iter().filter_map(|key| world[key].as_object());
        let special = tables.flatten().map(|(_, means)| &means["revive"]["seconds"]);
        let longest = special.chain(usual).filter_map(Value::as_f64).fold(0.0, f64::max);
        Self {
            longest_revive: Ticks::from_seconds(longest),
            shares_revives: rules["revive"]["helpers"].as_u64() > Some(1),
            pauses: Vec::new(),
            waits: Vec::new(),
            denials: BTreeMap::new(),
            restarted: false,
        }
    }

    /// Forgets what the server has: who was waiting, and all that came after the save.
    pub fn restart(&mut self, restored: Tick) {
        self.pauses.retain(|&(_, tick)| tick <= restored);
        self.waits.clear();
        self.restarted = true;
    }

    /// A timer that is not paused runs down, so a bound on its pauses is a bound on the down.
    pub fn every_down_ends(&mut self, change: &Change) -> Checked {
        let is_scripted = change.has_command(|it| matches!(it, Command::StartRevive { .. }));
        if change.overrules(Topic::Revive) || is_scripted {
            let lengths = change.after.actions.iter().map(|work| work.total);
            let scripted = change.game.commands().iter().filter_map(|command| match command {
                Command::StartRevive { seconds, .. } => Some(Ticks::from_seconds(*seconds)),
                _ => None,
            });
            let lengths = lengths.chain(scripted);
            self.longest_revive = lengths.fold(self.longest_revive, Ticks::max);
        }
        self.no_script_keeps_anyone_down(change)?;
        for (before, after) in change.players() {
            let CensusPlayer { id, name, .. } = after;
            let (Some(before), Some(total)) = (before, after.timer_total) else { continue };
            if change.has(|event| matches!(event, Event::Downed { player, .. } if player == name)) {
                self.pauses.retain(|(other, _)| other != id);
            } else if before.time_left == after.time_left
                && !before.away
                && !after.away
                && !change.sets_timer(name)
            {
                self.pauses.push((*id, change.after.tick));
                let paused = self.pauses.iter().filter(|(other, _)| other == id).count();
                let most = total.max(self.longest_revive).0 as usize;
                ensure!(paused <= most, "{name}'s timer has been paused for over {most} ticks");
            }
        }
        Ok(())
    }

    /// Without a timer, a down ends only by aid or as its vitals change.
    fn no_script_keeps_anyone_down(&mut self, change: &Change) -> Checked {
        let mut earlier = std::mem::take(&mut self.denials);
        let has_no_timer =
            |it: &&CensusPlayer| it.state == LifeState::Downed && it.time_left.is_none();
        let patients = change.after.players.iter().filter(has_no_timer);
        for CensusPlayer { id, name, .. } in patients.filter(|_| change.game.has_hooks()) {
            let offers = change.game.offers();
            let is_aid = |offer: &Offer| {
                offer.target == *id && !matches!(offer.kind, WorkKind::Drag | WorkKind::Finish)
            };
            let helpers = change.after.players.iter().filter(|helper| helper.online);
            let aid: Vec<_> = helpers.flat_map(|it| offers.to(it.id)).filter(is_aid).collect();
            // Only a script's refusal leaves an offer that is not allowed.
            let vetoed = aid.iter().find(|offer| offer.refusal == Some(Refusal::NotAllowed));
            let Some(vetoed) = vetoed.filter(|_| !aid.iter().any(Offer::is_possible)) else {
                continue;
            };
            let vitals =
                change.game.cards().find(|card| card.id == *id).and_then(|card| card.mate?.vitals);
            let ticks =
                earlier.remove(id).filter(|(_, was)| *was == vitals).map_or(0, |it| it.0) + 1;
            ensure!(
                ticks < LONGEST_DENIAL.0,
                "{name} is down for ever: there is no timer, and a script has refused all aid for \
                 {} s, with the reason {:?}",
                LONGEST_DENIAL.seconds(),
                vetoed.reason.as_deref().unwrap_or_default()
            );
            self.denials.insert(*id, (ticks, vitals));
        }
        Ok(())
    }

    pub fn every_rescuer_succeeds(&mut self, change: &Change) -> Checked {
        if !std::mem::take(&mut self.restarted) {
            self.revives_end_on_time(change)?;
        }
        // Whoever a script refuses loses their turn.
        if change.overrules(Topic::Revive) || change.overrules(Topic::Action) {
            self.waits.clear();
        }
        self.waits.retain(|wait| !wait.is_over(change));
        for Stamped { tick, event } in change.events {
            if let Event::Refused { player, action, reason: Refusal::Busy } = event
                && let Some(new) = Wait::of(change, player, action)
                && !new.is_over(change)
            {
                let Wait { patient, kind, .. } = &new;
                let same =
                    |old: &&Wait| (&old.player, &old.patient, old.kind) == (player, patient, *kind);
                match self.waits.iter().find(same).map(|old| old.until) {
                    Some(until) => ensure!(
                        *tick <= until,
                        "{player} is still kept from {patient} ({kind}), after tick {}",
                        until.0
                    ),
                    None => self.waits.push(new),
                }
            }
        }
        Ok(())
    }

    /// A revive takes no longer than the rules say, and ends early or late only with a reason.
    fn revives_end_on_time(&self, change: &Change) -> Checked {
        let now = change.after.tick;
        let is_revive = |work: &&Work| matches!(work.kind, WorkKind::Revive | WorkKind::SelfRevive);
        for work in change.after.actions.iter().filter(is_revive) {
            let in_time = work.ends.is_some_and(|at| now < at && at <= now + self.longest_revive);
            ensure!(in_time, "a revive will not end on time: {work:?}");
        }
        for work in change.before.actions.iter().filter(is_revive) {
            let is_ours = |player: &Name, by: &Name| {
                change.id_of(player) == work.target && change.id_of(by) == Some(work.by)
            };
            let ended = change.has(|event| match event {
                Event::ReviveInterrupted { player, by, .. } => is_ours(player, by),
                Event::Revived { player, by: Some(by), .. }
                | Event::ReviveShared { player, by } => {
                    is_ours(player, by) && work.ends == Some(now)
                }
                _ => false,
            });
            // A helper who comes or goes changes the time for the others.
            let is_shared_out = self.shares_revives && change.has(|event| {
                matches!(event, Event::ReviveStarted { player, .. } | Event::ReviveInterrupted { player, .. }
                    if change.id_of(player) == work.target)
            });
            let is_same = |later: &Work| (later.by, later.target) == (work.by, work.target);
            let goes_on = change.after.actions.contains(work)
                || (is_shared_out && change.after.actions.iter().any(is_same));
            ensure!(ended || goes_on, "a revive was changed or lost, with no reason: {work:?}");
        }
        Ok(())
    }
}

impl Wait {
    /// What a refusal was about. The event names no patient, so it is `None` unless all the tries
    /// that could have been in the way are of one kind and on one patient.
    fn of(change: &Change, player: &Name, action: &str) -> Option<Self> {
        let kinds: &[WorkKind] = match action {
            "break" => &[WorkKind::Revive],
            "revive" => &[WorkKind::Revive, WorkKind::Beacon, WorkKind::Free],
            "use" => &[WorkKind::Revive, WorkKind::Treat],
            "finish" => &[WorkKind::Finish],
            _ => &[WorkKind::Drag],
        };
        // A try that began and ended within the tick is in neither census.
        let is_unseen = |event: &Event| match event {
            Event::ReviveStarted { player, by }
            | Event::TreatmentStarted { player, by, .. }
            | Event::FinisherStarted { player, by }
            | Event::DragStarted { player, by }
            | Event::BeaconStarted { player, by, .. } => {
                let parties = (change.id_of(by), change.id_of(player));
                change.after.actions.iter().all(|work| (Some(work.by), work.target) != parties)
            }
            _ => false,
        };
        let me = change.id_of(player)?;
        let tries = change.before.actions.iter().chain(&change.after.actions);
        // A revive that leaves the player's hands free may be in their own way.
        let is_rival = |work: &&Work| work.by != me || work.kind == WorkKind::Revive;
        let tries: Vec<_> = tries.filter(is_rival).filter(|w| kinds.contains(&w.kind)).collect();
        let &&Work { kind, target, .. } = tries.first()?;
        // A pad is busy for whoever else is dead too.
        let dead = change.before.players.iter().filter(|other| other.state == LifeState::Dead);
        // A try to free someone has no event, so one may have come and gone wherever there is a pin.
        let has_pin = change.before.actions.iter().any(|work| work.kind == WorkKind::Pin);
        let is_unclear = change.has(is_unseen)
            || (has_pin && action == "revive" && kind != WorkKind::Free)
            || tries.iter().any(|work| work.by == me)
            || tries.iter().any(|work| (work.kind, work.target) != (kind, target))
            || (kind == WorkKind::Beacon && dead.count() > 1);
        let patient = change.after.players.iter().find(|other| Some(other.id) == target)?;
        // Everyone but the patient may be in the queue for a drag.
        let whole_queue = Ticks(DRAG_WAIT.0 * (change.after.players.len() as u32 - 1));
        let ends = tries.iter().map(|work| work.ends.unwrap_or(change.after.tick + whole_queue));
        let until = ends.max().filter(|_| !is_unclear)?;
        Some(Self { player: player.clone(), patient: patient.name.clone(), kind, until })
    }

    /// Whether a refusal from now on begins a new wait.
    fn is_over(&self, change: &Change) -> bool {
        let Self { player: waiter, patient, kind, .. } = self;
        let ends_it = |event: &Event| match event {
            // Someone who comes back to their body does not inherit their stand-in's turn.
            Event::Left { player } | Event::Joined { player } => {
                player == waiter || player == patient
            }
            Event::Downed { player, .. }
            | Event::Revived { player, .. }
            | Event::Died { player, .. }
            | Event::Removed { player }
            | Event::Freed { player, .. }
            | Event::Respawned { player } => player == patient,
            Event::Treated { player, by, .. } => {
                (player, by, *kind) == (patient, waiter, WorkKind::Treat)
            }
            // The queue for a drag moves up whenever a turn begins.
            Event::DragStarted { player, .. } => (player, *kind) == (patient, WorkKind::Drag),
            _ => false,
        };
        change.is_new_round() || change.has(ends_it)
    }
}
