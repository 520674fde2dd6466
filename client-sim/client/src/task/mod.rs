//! An action under way, and the means to carry one out: routes, interactions and requests.

mod attack;
mod autopilot;
mod intent;
mod interaction;
mod requests;
mod route;

pub use attack::attack_request;
pub use autopilot::Autopilot;
pub use intent::Intent;
pub use interaction::Interaction;
pub(crate) use requests::{Requests, is_repeatable};
pub use route::Route;

use crate::action::{Action, ActionError, Skill};
use crate::view::{View, rescue};
use secondwind_protocol::hud::Card;
use secondwind_protocol::movement::{self, Input};
use secondwind_protocol::{
    BlockPos, DVec3, EntityId, Event, Interruption, LifeState, Name, Outcome, Ping, Refusal,
    Request, TICKS_PER_SECOND,
};
use std::ops::ControlFlow::{self, Break, Continue};

/// The most ticks spent on the last steps of a `goto`, which a wall may block.
const LAST_STEPS: u32 = 30;

/// The end of a task, or how it wants the body moved on this tick.
pub(crate) type Progress = ControlFlow<Result<(), ActionError>, Option<Input>>;

#[derive(Clone, Debug)]
pub(crate) enum Task<A> {
    /// Waiting for the outcome of the request with this number.
    Request(u32),
    Walk(Input),
    Goto(Goto),
    Rescue(Rescue),
    Behave(Box<A>),
}

impl<A: Autopilot> Task<A> {
    /// Queues the first request of `action`, if it begins with one.
    pub fn start(
        action: Action,
        view: &View,
        requests: &mut Requests,
        seed: u64,
    ) -> Result<Self, ActionError> {
        let find = |who: Name| view.find(&who).ok_or(ActionError::Unknown(who));
        let request = match action {
            Action::Goto(point) => return Ok(Task::Goto(Goto { point, ..Goto::default() })),
            Action::Walk(direction) => return Ok(Task::Walk(Input::toward(direction))),
            Action::Behave(behaviour) => {
                return Ok(Task::Behave(A::new(behaviour, Skill::NORMAL, seed).into()));
            }
            Action::BehaveWith(behaviour, skill) => {
                return Ok(Task::Behave(A::new(behaviour, skill, seed).into()));
            }
            Action::Rescue(who) => match view.player(&who) {
                Some(patient)
                    if patient.state != LifeState::Alive || rescue::pin_on(patient).is_some() =>
                {
                    return Ok(Task::Rescue(Rescue::of(patient, requests)));
                }
                _ => Request::Revive(find(who)?),
            },
            Action::Attack(who) => attack_request(view, find(who)?),
            Action::Use(item, who) => Request::Use(item, who.map(find).transpose()?),
            Action::Revive(who) => Request::Revive(find(who)?),
            Action::Finish(who) => Request::Finish(find(who)?),
            Action::Drag(who) => Request::Drag(find(who)?),
            Action::Ping(who) => Request::Ping(Ping::Enemy(find(who)?)),
            Action::Follow(who) => Request::Follow(find(who)?),
            Action::Request(request) => request,
        };
        Ok(Task::Request(requests.send(request)))
    }

    pub fn tick(&mut self, view: &View, requests: &mut Requests) -> Progress {
        match self {
            Task::Request(_) => Continue(None),
            Task::Walk(input) => Continue(Some(*input)),
            Task::Goto(goto) => goto.tick(view),
            Task::Rescue(rescue) => rescue.tick(view, requests),
            Task::Behave(autopilot) => {
                let intent = autopilot.decide(view, requests.held());
                requests.pursue(intent.request, view.now());
                if let Some(remark) = autopilot.take_remark() {
                    requests.send(remark);
                }
                Continue(intent.input)
            }
        }
    }

    /// The task's result, if the outcome of request `number` ends it.
    pub fn result(&self, number: u32, outcome: Outcome) -> Option<Result<(), ActionError>> {
        let result = match outcome {
            Outcome::Done => Ok(()),
            Outcome::Refused(why) => Err(ActionError::Refused(why)),
            Outcome::Interrupted(why) => Err(ActionError::Interrupted(why)),
        };
        let ends = match self {
            Task::Request(awaited) => number == *awaited,
            // A rescuer who is interrupted, or has to wait for a turn, tries again.
            Task::Rescue(rescue) => {
                number > rescue.after
                    && matches!(outcome, Outcome::Refused(why) if why != Refusal::Busy)
            }
            _ => false,
        };
        ends.then_some(result)
    }

    /// Whether `event` completes the task. A patient who is offline leaves the world on
    /// being revived, so no card ever shows them standing.
    pub fn is_completed_by(&self, event: &Event) -> bool {
        match (self, event) {
            (
                Task::Rescue(rescue),
                Event::Revived { player, .. } | Event::Freed { player, by: Some(_) },
            ) => *player == rescue.name,
            _ => false,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Goto {
    point: DVec3,
    route: Route,
    last_steps: u32,
}

impl Goto {
    fn tick(&mut self, view: &View) -> Progress {
        let goal = BlockPos::of(self.point);
        let pos = view.position();
        let there = |at: BlockPos| (at.x, at.z) == (goal.x, goal.z) && at.y.abs_diff(goal.y) <= 1;
        if self.last_steps == 0 && !there(BlockPos::of(pos)) {
            let input = self.route.steer(view, goal.feet(), there);
            return input.map_or(Break(Err(ActionError::NoPath)), |input| Continue(Some(input)));
        }
        self.last_steps += 1;
        let speed = view.prediction.gait.map_or(0.0, |gait| f64::from(gait.walk));
        let strides = (self.point - pos).with_y(0.0) * f64::from(TICKS_PER_SECOND) / speed;
        let push = (strides.clamp_length_max(1.0) * 127.0).round();
        let (x, z) = (push.x as i8, push.z as i8);
        if (x, z) != (0, 0) && self.last_steps <= LAST_STEPS {
            let facing = movement::facing_of(strides);
            return Continue(Some(Input { x, z, facing, ..Input::default() }));
        }
        // The next action counts on the server having the body here too.
        if view.prediction.is_settled() { Break(Ok(())) } else { Continue(None) }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Rescue {
    patient: EntityId,
    name: Name,
    /// The patient's deaths at the start, which tell a respawn from a revive.
    deaths: u32,
    /// The number of the last request that is not this rescue's.
    after: u32,
    route: Route,
}

impl Rescue {
    fn of(patient: &Card, requests: &Requests) -> Self {
        let deaths = patient.deaths;
        let after = requests.count;
        Self {
            patient: patient.id,
            name: patient.name.clone(),
            deaths,
            after,
            route: Route::default(),
        }
    }

    fn tick(&mut self, view: &View, requests: &mut Requests) -> Progress {
        let Some(patient) =
            view.players.get(self.patient).filter(|card| card.deaths == self.deaths)
        else {
            return Break(Err(ActionError::Interrupted(Interruption::Moot)));
        };
        if patient.state == LifeState::Alive {
            return Break(Ok(()));
        }
        let standing = view.me().is_some_and(|me| me.state == LifeState::Alive);
        let revive_from = |place| Interaction::beside(view, place, Request::Revive(patient.id));
        let interaction = match Interaction::helping(view, patient) {
            Some(interaction) => interaction,
            None if rescue::is_crowded_out(view, patient.id) => {
                revive_from(rescue::place_of(view, patient).unwrap_or(view.position()))
            }
            None if standing && rescue::vitals_of(patient).is_some() => {
                let refusal = rescue::advice(view, patient.id).and_then(|offer| offer.refusal);
                return match refusal {
                    Some(Refusal::NoItem) => Break(Err(ActionError::NoSupplies)),
                    _ => Continue(None),
                };
            }
            // Nothing can help, so ask anyway: the refusal says why.
            None => revive_from(view.position()),
        };
        let Some(intent) = interaction.run(view, &mut self.route, requests.held()) else {
            return Break(Err(ActionError::NoPath));
        };
        requests.pursue(intent.request, view.now());
        Continue(intent.input)
    }
}
