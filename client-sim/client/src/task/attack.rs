//! Aiming one attack.

use crate::view::View;
use secondwind_protocol::movement::MIDDLE;
use secondwind_protocol::{EntityId, Request};

/// The request that attacks `target` with whatever is in hand, leading a target that moves.
pub fn attack_request(view: &View, target: EntityId) -> Request {
    match (view.weapon().and_then(|weapon| weapon.shot.as_ref()), view.entity(target)) {
        (Some(shot), Some(seen)) => {
            let flight = view.position().distance(seen.pos) / shot.speed.max(1.0);
            Request::Shoot(seen.pos + MIDDLE + seen.velocity.with_y(0.0) * flight)
        }
        _ => Request::Strike(target),
    }
}
