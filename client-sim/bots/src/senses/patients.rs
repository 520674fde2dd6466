//! Where the downed teammates are, and whether a rescue is worth its risk.

use super::distance::nearest;
use super::{danger, ring};
use secondwind_client::{Interaction, View, rescue};
use secondwind_protocol::hud::Card;
use secondwind_protocol::{DVec3, LifeState};

/// A low estimate of a rescuer's speed, in blocks per second.
pub const RESCUE_PACE: f64 = 4.0;
/// A rescue is risked, whatever the danger, once the bleed-out has only this much to spare.
const LAST_CHANCE_SECONDS: f64 = 8.0;
/// With no bleed-out to force it, a rescue is risked after this long, or a bot could hide for ever.
const LONGEST_WAIT_SECONDS: f64 = 20.0;

/// The place of the nearest `wanted` downed teammate who is being helped, or could be.
pub fn nearest_place(view: &View, wanted: impl Fn(&Card) -> bool) -> Option<DVec3> {
    let can_recover = |card: &&Card| {
        let is_mending =
            rescue::vitals_of(card).is_some_and(|body| body.dosed || body.blood_due > 0.0);
        is_mending
            || rescue::aid_for(card).next().is_some()
            || Interaction::helping(view, card).is_some()
    };
    let downed = view.teammates().filter(|card| card.state == LifeState::Downed && wanted(card));
    let places = downed.filter(can_recover).filter_map(|card| rescue::place_of(view, card));
    let reachable = places.filter(|&place| !ring::is_far_outside(view, place));
    nearest(view.position(), reachable, |&place| place)
}

/// Whether `interaction` is safe enough to try now, or `patient` can wait no longer.
pub fn is_worth_the_risk(view: &View, patient: &Card, interaction: &Interaction) -> bool {
    let (pos, now) = (view.position(), view.now());
    let distance = (pos.distance(interaction.place) - interaction.range).max(0.0);
    let spot = if distance > 0.0 { interaction.place } else { pos };
    if ring::is_far_outside(view, spot) || danger::is_under_fire(view) {
        return false;
    }
    let countdown = patient.mate.as_ref().and_then(|mate| mate.marker?.countdown);
    let left = countdown.map(|countdown| countdown.left_of_total(now).0.seconds());
    let needed = distance / RESCUE_PACE + view.briefing().rules.revive.channel_seconds;
    let waited = patient.stun.map_or(0.0, |stun| stun.since.until(now).seconds());
    if left.map_or(waited > LONGEST_WAIT_SECONDS, |left| left < needed + LAST_CHANCE_SECONDS) {
        return true;
    }
    // A standing teammate can draw the fire of one enemy.
    let covered = u32::from(view.standing_teammates().next().is_some());
    danger::at(view, spot) <= covered
}
