//! Taking up the server's offers: going to where one works, and holding its request.

use crate::requests::Intent;
use crate::route::Route;
use crate::view::View;
use secondwind_protocol::hud::{Card, Offer, Vitals, Work};
use secondwind_protocol::limits::OFFER_TARGETS;
use secondwind_protocol::movement::EYES;
use secondwind_protocol::{DVec3, EntityId, Request, WorkKind, sight};
use std::collections::BTreeSet;

/// How far inside its range an interaction is begun, so that a body that crawls stays in range.
const MARGIN: f64 = 0.7;

/// A timed request that works only within sight and range of a place.
#[derive(Clone, Debug)]
pub(crate) struct Interaction {
    pub request: Request,
    pub place: DVec3,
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
            (_, None) => place_of(view, view.players.get(offer.target)?)?,
        };
        Some(Self { request: offer.request.clone(), place, range: offer.range.into() })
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

    /// Goes there, stops, and holds the request. `None` if there is no way.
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

/// Where a player's body is, or their marker if the body is out of sight.
pub(crate) fn place_of(view: &View, player: &Card) -> Option<DVec3> {
    if view.me()?.id == player.id {
        return Some(view.position());
    }
    let marked = || Some(player.mate.as_ref()?.marker?.at.feet());
    let far = || view.teammate_body(player.id).map(|(pos, _)| pos);
    view.entity(player.id).map(|seen| seen.pos).or_else(marked).or_else(far)
}

pub(crate) fn vitals_of(player: &Card) -> Option<&Vitals> {
    player.mate.as_ref()?.vitals.as_ref()
}

/// The timed actions that are helping `patient`.
pub(crate) fn aid_for(patient: &Card) -> impl Iterator<Item = &Work> {
    patient.mate.iter().flat_map(|mate| &mate.work).filter(|work| work.kind != WorkKind::Finish)
}

/// The offers on one player.
pub(crate) fn offers_on(view: &View, target: EntityId) -> impl Iterator<Item = &Offer> {
    view.offers().iter().filter(move |offer| offer.target == target)
}

/// The offer of this kind on a player, if nothing but distance or another's turn is in its way.
pub(crate) fn possible(view: &View, target: EntityId, kind: WorkKind) -> Option<&Offer> {
    offers_on(view, target).find(|offer| offer.kind == kind && offer.is_possible())
}

/// What the server says that a patient needs first, whether or not the player can give it.
pub(crate) fn advice(view: &View, patient: EntityId) -> Option<&Offer> {
    offers_on(view, patient).find(|offer| offer.advised)
}

/// The best thing that the player can do for `patient` now, if there is anything.
pub(crate) fn help(view: &View, patient: &Card) -> Option<Interaction> {
    Interaction::taking(view, advice(view, patient.id).filter(|offer| offer.is_possible())?)
}

/// Whether a patient may have no offers only because others are nearer.
pub(crate) fn is_crowded_out(view: &View, patient: EntityId) -> bool {
    let targets: BTreeSet<EntityId> = view.offers().iter().map(|offer| offer.target).collect();
    targets.len() >= OFFER_TARGETS && !targets.contains(&patient)
}
