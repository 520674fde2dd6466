//! Works out which offers the hooks would refuse, so that players' prompts can show the reason.
//!
//! It is done inside the tick, and for every player, so that a replay with no clients runs the
//! hooks just as the game did. A crowd has thousands of offers, so each answer is kept until
//! something that the hooks read for it has changed.

use super::hooking::at_this_moment;
use crate::action::{Facts, Foreseen, Offers};
use crate::combat::Combat;
use crate::hook::{Decision, HookSet, Moment, PathValues, Topic, Trial};
use crate::life::Playfield;
use crate::npc::Npcs;
use crate::tick::Context;
use crate::timed_action::TimedAction;
use secondwind_protocol::EntityId;
use std::collections::{BTreeMap, VecDeque};

/// The most offers that are put to the hooks in one tick. The rest keep their last answer, and go
/// first on the next tick.
const MOST_TRIALS: u32 = 128;

#[derive(Clone, Debug, Default)]
pub(super) struct Foresight {
    offers: Foreseen,
    /// The latest trial of each offer, by the player who has the offer.
    trials: BTreeMap<EntityId, VecDeque<Trial>>,
    /// The first player whose offers had to wait for their trials.
    first_in_line: Option<EntityId>,
}

/// One tick's trials.
struct Trials<'a> {
    hooks: &'a mut HookSet,
    moment: Moment<'a>,
    known: PathValues,
    left: u32,
    has_run_out: bool,
}

impl Foresight {
    pub fn offers(&self) -> &Foreseen {
        &self.offers
    }

    /// New hooks may answer otherwise.
    pub fn forget_trials(&mut self) {
        self.trials.clear();
    }

    pub fn update(
        &mut self,
        hooks: &mut HookSet,
        field: &Playfield,
        npcs: &Npcs,
        combat: &Combat,
        ctx: &Context,
    ) {
        let last = std::mem::take(self);
        if !hooks.wants(Topic::Revive) && !hooks.wants(Topic::Action) {
            return;
        }
        let none = Foreseen::default();
        let offers = Offers::new(Facts::of_next_tick(ctx.config, ctx.now, field, combat), &none);
        if offers.are_none() {
            return;
        }
        at_this_moment(field, npcs, ctx, |moment| {
            let known = PathValues::default();
            let trials = Trials { hooks, moment, known, left: MOST_TRIALS, has_run_out: false };
            self.work_out(last, trials, &offers, field);
        });
    }

    fn work_out(&mut self, mut last: Self, mut trials: Trials, offers: &Offers, field: &Playfield) {
        let mut players = Vec::from_iter(field.players.online());
        let first = players.iter().position(|it| Some(it.id().entity()) == last.first_in_line);
        players.rotate_left(first.unwrap_or(0));
        for player in players {
            let id = player.id().entity();
            let mut old = last.trials.remove(&id).unwrap_or_default();
            let mut new = VecDeque::with_capacity(old.len());
            let mut veto = |action: &TimedAction| {
                if !trials.hooks.wants(action.topic()) {
                    return None;
                }
                let decision = offers.start(player, action)?.to_decision(&field.players);
                let earlier = old.iter().position(|trial| trial.decision == decision);
                new.push_back(trials.answer(decision, earlier.and_then(|at| old.remove(at)))?);
                Some(new.back()?.veto.as_ref()?.reason.clone())
            };
            self.offers.insert(id, offers.work_out(id, &mut veto));
            self.trials.insert(id, new);
            if trials.has_run_out {
                self.first_in_line.get_or_insert(id);
            }
        }
    }
}

impl Trials<'_> {
    /// The `earlier` trial of this decision if it still holds or no trial is left, or else a new one.
    fn answer(&mut self, decision: Decision, earlier: Option<Trial>) -> Option<Trial> {
        if self.has_run_out
            || earlier
                .as_ref()
                .is_some_and(|it| self.hooks.still_holds(it, self.moment, &mut self.known))
        {
            return earlier;
        }
        self.left -= 1;
        self.has_run_out = self.left == 0;
        let trial = self.hooks.try_out(self.moment, decision);
        if let Some(veto) =
            trial.veto.as_ref().filter(|_| earlier.is_none_or(|it| it.veto.is_none()))
        {
            self.hooks.log_veto(&trial.decision, veto);
        }
        Some(trial)
    }
}
