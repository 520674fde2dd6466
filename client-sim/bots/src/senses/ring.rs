//! Whether the closing ring rules a place out.

use secondwind_client::View;
use secondwind_protocol::{DVec3, Ticks};

/// A bot goes no further than this out of the ring for a teammate.
const FURTHEST_OUTSIDE: f64 = 6.0;
/// How long a bot expects to spend at a place that it goes to.
const STAY_SECONDS: f64 = 10.0;

/// Whether `place` is too far outside the ring to go to, even for a teammate.
pub fn is_far_outside(view: &View, place: DVec3) -> bool {
    view.ring().is_some_and(|ring| ring.at(view.now()).depth(place) < -FURTHEST_OUTSIDE)
}

/// Whether the bot could get to `place` at `pace`, and stay a while, before the ring passes it.
pub fn has_time_to_visit(view: &View, place: DVec3, pace: f64) -> bool {
    let seconds = view.position().distance(place) / pace + STAY_SECONDS;
    let done = view.now() + Ticks::from_seconds(seconds);
    view.ring().is_none_or(|ring| ring.at(done).depth(place) > 0.0)
}
