//! Carrying out the goal or the marker that a script or an operator has set.

use crate::senses::nearest;
use crate::turn::Turn;
use secondwind_client::{Intent, Seen, View};
use secondwind_protocol::bot::Goal;
use secondwind_protocol::{DVec3, LifeState, Name, Request};

/// How near a bot stays to whomever it follows or fetches for.
const BESIDE: f64 = 3.0;
/// How near to a place a bot goes.
const ARRIVED: f64 = 1.0;

/// A bot with a goal goes nowhere else, so it waits when it has arrived or has no way.
pub fn pursue(turn: &mut Turn) -> Option<Intent> {
    let goal = turn.memory.goal.clone().filter(|_| turn.me.state == LifeState::Alive)?;
    let intent = match goal {
        Goal::Follow(who) => place_of(turn.view, &who).and_then(|it| turn.approach(it, BESIDE)),
        Goal::Goto(place) => turn.approach(place, ARRIVED),
        Goal::Fetch { item, to } => fetch(turn, &item, to.as_ref()),
        _ => None,
    };
    Some(intent.unwrap_or(Intent::WAIT))
}

/// Goes to the nearest of the team's markers, and waits there for as long as it is marked.
pub fn go_to_marker(turn: &mut Turn) -> Option<Intent> {
    let places = turn.view.round()?.markers.iter().map(|marker| marker.at.feet());
    turn.approach(nearest(turn.pos, places, |&place| place)?, ARRIVED)
}

fn fetch(turn: &mut Turn, item: &Name, to: Option<&Name>) -> Option<Intent> {
    let view = turn.view;
    let destination = to.and_then(|who| place_of(view, who));
    let carried = turn.status.inventory.iter().find(|stack| stack.item == *item);
    if let (Some(place), Some(stack)) = (destination, carried) {
        if place.distance(turn.pos) > ARRIVED {
            return turn.approach(place, ARRIVED);
        }
        return Some(Intent::ask(Request::Drop(item.clone(), stack.count)));
    }
    // A stack that lies beside the player has been delivered.
    let is_wanted = |seen: &&Seen| {
        view.item_kind(seen).is_some_and(|(kind, _)| kind == item)
            && destination.is_none_or(|place| place.distance(seen.pos) > BESIDE)
    };
    let stack = nearest(turn.pos, view.entities().filter(is_wanted), |seen| seen.pos)?;
    turn.approach(stack.pos, ARRIVED)
}

/// A teammate's place is known at any distance, and anyone else's only in sight.
fn place_of(view: &View, who: &str) -> Option<DVec3> {
    let id = view.find(who)?;
    view.teammate_body(id).map(|(pos, _)| pos).or_else(|| Some(view.entity(id)?.pos))
}
