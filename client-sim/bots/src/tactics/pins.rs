//! Being pinned, and freeing a teammate who is.

use super::fight;
use crate::senses::{nearest, weapons};
use crate::turn::Turn;
use secondwind_client::{Intent, Interaction, rescue};

/// A pinned player can do nothing, so asking would only bring refusals.
pub fn wait_to_be_freed(turn: &mut Turn) -> Option<Intent> {
    rescue::pin_on(turn.me).map(|_| Intent::WAIT)
}

/// Attacks whatever holds the nearest pinned teammate. A bot with no weapon frees them by hand.
pub fn free_teammate(turn: &mut Turn) -> Option<Intent> {
    let view = turn.view;
    let pinned = view
        .teammates()
        .filter_map(|card| Some((card, rescue::pin_on(card)?, rescue::place_of(view, card)?)));
    let (victim, pin, place) = nearest(turn.pos, pinned, |&(.., place)| place)?;
    let is_armed = weapons::usable(view).next().is_some();
    match (view.entity(pin.by), Interaction::helping(view, victim)) {
        (Some(holder), by_hand) if is_armed || by_hand.is_none() => fight::fight(turn, holder),
        (_, Some(by_hand)) => turn.run(by_hand),
        _ => turn.approach(place, 2.0),
    }
}
