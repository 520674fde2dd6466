//! Taking up the server's offers: going to where one works, and holding its request.

use super::intent::Intent;
use super::route::Route;
use crate::view::{View, rescue};
use secondwind_protocol::hud::{Card, Offer};
use secondwind_protocol::movement::EYES;
use secondwind_protocol::{DVec3, Request, sight};

/// How far inside its range an interaction is begun, so that a body that crawls stays in range.
const MARGIN: f64 = 0.7;

/// A timed request that works only within sight and range of a place.
#[derive(Clone, Debug)]
pub struct Interaction {
    /// The request to hold.
    pub request: Request,
    /// The place that the player must be near.
    pub place: DVec3,
    /// How near, in blocks from the player's feet.
    pub range: f64,
}

impl Interaction {
    /// `request`, made from within the rules' usual range of `place`.
    pub fn beside(view: &View, place: DVec3, request: Request) -> Self {
        Self { request, place, range: view.briefing().rules.revive.range }
    }

    /// An offer's request, made from within the offer's range.
    pub fn taking(view: &View, offer: &Offer) -> Option<Self> {
        let place = match (&offer.request, offer.cell) {
            // Reach is measured from the eyes, and an interaction's range from the feet.
            (Request::Break(stone), _) => stone.centre() - EYES,
            (_, Some(pad)) => pad.feet(),
            (_, None) => rescue::place_of(view, view.players.get(offer.target)?)?,
        };
        Some(Self { request: offer.request.clone(), place, range: offer.range.into() })
    }

    /// The best thing that the player can do for `patient` now, if there is anything.
    pub fn helping(view: &View, patient: &Card) -> Option<Self> {
        Self::taking(view, rescue::advice(view, patient.id).filter(|offer| offer.is_possible())?)
    }

    /// Whether the request would be in range from where the player stands.
    pub fn is_in_range(&self, view: &View) -> bool {
        self.works_from(view, view.position(), self.range)
    }

    /// Whether the request would work from `from`. Every request but digging needs a line of sight.
    fn works_from(&self, view: &View, from: DVec3, range: f64) -> bool {
        let digs = matches!(self.request, Request::Break(_));
        from.distance(self.place) <= range
            && (digs || sight::sees(view.terrain(), from, self.place))
    }

    /// Goes to the place, stops, and holds the request. `None` if there is no way.
    pub fn run(self, view: &View, route: &mut Route, held: Option<&Request>) -> Option<Intent> {
        let close = (self.range - MARGIN).max(self.range / 2.0);
        let close_enough = |from| self.works_from(view, from, close);
        if held == Some(&self.request) {
            return Some(Intent::ask(self.request));
        }
        if !close_enough(view.position()) {
            let input = route.hurry(view, self.place, |cell| close_enough(cell.feet()));
            if input.is_some() || !self.is_in_range(view) {
                return input.map(Intent::go);
            }
        }
        // The server judges range from its own copy of the body, which is some inputs behind.
        Some(if view.prediction.is_settled() { Intent::ask(self.request) } else { Intent::WAIT })
    }
}
