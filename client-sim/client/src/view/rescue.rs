//! Questions about downed players and the server's offers, which the HUD, actions and bots all ask.

use super::View;
use secondwind_protocol::hud::{Card, Offer, Vitals, Work};
use secondwind_protocol::limits::OFFER_TARGETS;
use secondwind_protocol::{DVec3, EntityId, WorkKind};
use std::collections::BTreeSet;

/// Where a player's body is, or their marker if the body is out of sight.
pub fn place_of(view: &View, player: &Card) -> Option<DVec3> {
    if view.me()?.id == player.id {
        return Some(view.position());
    }
    let marked = || Some(player.mate.as_ref()?.marker?.at.feet());
    let far = || view.teammate_body(player.id).map(|(pos, _)| pos);
    view.entity(player.id).map(|seen| seen.pos).or_else(marked).or_else(far)
}

/// A teammate's vitals, under medical rules.
pub fn vitals_of(player: &Card) -> Option<&Vitals> {
    player.mate.as_ref()?.vitals.as_ref()
}

/// The timed actions that are helping `patient`.
pub fn aid_for(patient: &Card) -> impl Iterator<Item = &Work> {
    let is_aid = |work: &&Work| !matches!(work.kind, WorkKind::Finish | WorkKind::Pin);
    patient.mate.iter().flat_map(|mate| &mate.work).filter(is_aid)
}

/// The hold that an NPC has on a teammate, or on the player.
pub fn pin_on(player: &Card) -> Option<&Work> {
    player.mate.as_ref()?.work.iter().find(|work| work.kind == WorkKind::Pin)
}

/// The offers on one player.
fn offers_on(view: &View, target: EntityId) -> impl Iterator<Item = &Offer> {
    view.offers().iter().filter(move |offer| offer.target == target)
}

/// The offer of this kind on a player, if nothing but distance or another rescuer is in its way.
pub fn possible(view: &View, target: EntityId, kind: WorkKind) -> Option<&Offer> {
    offers_on(view, target).find(|offer| offer.kind == kind && offer.is_possible())
}

/// The offer that the server advises first for a patient, whether or not the player can take it.
pub fn advice(view: &View, patient: EntityId) -> Option<&Offer> {
    offers_on(view, patient).find(|offer| offer.advised)
}

/// Whether a patient may have no offers only because others are nearer.
pub(crate) fn is_crowded_out(view: &View, patient: EntityId) -> bool {
    let targets: BTreeSet<EntityId> = view.offers().iter().map(|offer| offer.target).collect();
    targets.len() >= OFFER_TARGETS && !targets.contains(&patient)
}
