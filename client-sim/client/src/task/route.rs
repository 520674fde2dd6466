//! Walking to a place that may move, over terrain that may change or not have arrived.

use crate::view::View;
use secondwind_protocol::movement::Input;
use secondwind_protocol::path::Path;
use secondwind_protocol::{BlockPos, DVec3, Tick, Ticks};

/// How many cells one search may look at: enough to get round a building.
const BUDGET: usize = 5000;
/// A goal that has moved less than this is the same goal.
const DRIFT: f64 = 1.5;
/// A goal is given up after this many searches in a row that began no nearer to it.
const TRIES: u32 = 4;
/// How long a goal with no way to it is left alone, because a failed search costs the most.
const RETRY_AFTER: Ticks = Ticks(60);

/// The path being followed, and the goals that could not be reached lately.
#[derive(Clone, Debug, Default)]
pub struct Route {
    trip: Option<Trip>,
    dead_ends: Vec<(DVec3, Tick)>,
}

#[derive(Clone, Debug)]
struct Trip {
    goal: DVec3,
    path: Path,
    /// The least distance from the goal at which a search has begun.
    nearest: f64,
    tries: u32,
}

impl Route {
    /// This tick's input on the way to a cell near `goal` that `arrived` accepts, or `None` if
    /// there is no way. The caller decides when it has arrived.
    pub fn steer(
        &mut self,
        view: &View,
        goal: DVec3,
        arrived: impl Fn(BlockPos) -> bool,
    ) -> Option<Input> {
        let terrain = view.terrain();
        let pos = view.position();
        let gait = view.prediction.gait?;
        self.dead_ends.retain(|&(_, until)| view.now() < until);
        if self.dead_ends.iter().any(|(end, _)| end.distance(goal) < DRIFT) {
            return None;
        }
        if self.trip.as_ref().is_some_and(|trip| trip.goal.distance(goal) >= DRIFT) {
            self.trip = None;
        }
        let fresh = Trip { goal, path: Path::default(), nearest: f64::INFINITY, tries: 0 };
        let trip = self.trip.get_or_insert(fresh);
        let input = trip.path.steer(terrain, pos).or_else(|| {
            if arrived(BlockPos::of(pos)) {
                return Some(Input::toward(BlockPos::of(pos).feet() - pos));
            }
            let distance = pos.distance(goal);
            trip.tries = if distance < trip.nearest - 0.5 { 0 } else { trip.tries + 1 };
            trip.nearest = trip.nearest.min(distance);
            trip.path = Path::find(terrain, pos, goal, BUDGET, &arrived);
            trip.path.steer(terrain, pos).filter(|_| trip.tries < TRIES)
        });
        if input.is_none() {
            self.trip = None;
            self.dead_ends.push((goal, view.now() + RETRY_AFTER));
        }
        input.map(|input| Input { jump: input.jump && gait.jumps, ..input })
    }

    /// [`Self::steer`] at a sprint, if the body may sprint.
    pub fn hurry(
        &mut self,
        view: &View,
        goal: DVec3,
        arrived: impl Fn(BlockPos) -> bool,
    ) -> Option<Input> {
        let sprint = view.prediction.gait?.jumps;
        self.steer(view, goal, arrived).map(|input| Input { sprint, ..input })
    }
}
