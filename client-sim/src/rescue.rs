//! What it takes to bring a player back under the rules in force, and going there to do it.

use crate::briefing::{Rescuers, Treatment};
use crate::requests::Intent;
use crate::route::Route;
use crate::view::{View, nearest};
use secondwind_protocol::hud::{Card, Comeback, Revives, Vitals, Work};
use secondwind_protocol::movement::EYES;
use secondwind_protocol::{DVec3, LifeState, Name, Request, WorkKind, sight};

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
    view.entity(player.id).map(|seen| seen.pos).or_else(marked)
}

pub(crate) fn vitals_of(player: &Card) -> Option<&Vitals> {
    player.mate.as_ref()?.vitals.as_ref()
}

/// The timed actions that are helping `patient`.
pub(crate) fn aid_for(patient: &Card) -> impl Iterator<Item = &Work> {
    patient.mate.iter().flat_map(|mate| &mate.work).filter(|work| work.kind != WorkKind::Finish)
}

/// The best thing that the player can do for `patient` now, if the rules allow anything.
pub(crate) fn help(view: &View, patient: &Card) -> Option<Interaction> {
    if view.round()?.revives == Revives::Off && patient.state != LifeState::Alive {
        return None;
    }
    match patient.state {
        LifeState::Dead => beacon(view, patient),
        LifeState::Downed => revive(view, patient).or_else(|| treat(view, patient)),
        _ => treat(view, patient),
    }
}

fn revive(view: &View, patient: &Card) -> Option<Interaction> {
    let rules = &view.briefing().rules;
    match rules.revive.by {
        Rescuers::Anyone => {}
        Rescuers::Team if patient.team == view.me()?.team => {}
        _ => return None,
    }
    if let Some(stone) = patient.stun.and_then(|stun| stun.stone) {
        // Reach is measured from the eyes, and an interaction's range from the feet.
        let place = stone.centre() - EYES;
        let range = rules.player.reach;
        return Some(Interaction { request: Request::Break(stone), place, range });
    }
    let channel = Interaction::beside(view, place_of(view, patient)?, Request::Revive(patient.id));
    if let Some((stack, _)) = view.usable().find(|(_, item)| item.revive.is_some()) {
        return Some(Interaction {
            request: Request::Use(stack.item.clone(), Some(patient.id)),
            ..channel
        });
    }
    if let Some(cast) = view.cast() {
        let ready = view.status()?.cast_ready <= view.now();
        return ready.then_some(Interaction { range: cast.range, ..channel });
    }
    let equipped = rules.revive.item.as_ref().is_none_or(|item| view.carries(item));
    (rules.revive.channel_seconds > 0.0 && equipped).then_some(channel)
}

fn beacon(view: &View, patient: &Card) -> Option<Interaction> {
    if patient.mate.as_ref()?.comeback != Some(Comeback::Beacon) {
        return None;
    }
    let team = &view.me()?.team;
    let ours = view.round()?.pads.iter().filter(|pad| pad.held_by.iter().all(|by| by == team));
    let pad = nearest(view.position(), ours, |pad| pad.at.feet())?;
    Some(Interaction::beside(view, pad.at.feet(), Request::Revive(patient.id)))
}

fn treat(view: &View, patient: &Card) -> Option<Interaction> {
    let item = remedy(view, triage(view, patient)?)?;
    let other = Some(patient.id).filter(|&id| view.me().is_some_and(|me| me.id != id));
    Some(Interaction::beside(view, place_of(view, patient)?, Request::Use(item, other)))
}

/// What a body needs first under medical rules, as a test for the treatment that gives it. The
/// order is that of what a dose requires: no bleeding, enough blood to wake, enough health.
pub(crate) fn triage(view: &View, patient: &Card) -> Option<fn(&Treatment) -> bool> {
    let vitals = vitals_of(patient)?;
    let rules = &view.briefing().rules.medical;
    let unconscious = patient.state == LifeState::Downed;
    if vitals.bleeding > 0.0 {
        Some(|treatment| treatment.stops_bleeding)
    } else if vitals.blood + vitals.blood_due < rules.wake_blood {
        Some(|treatment| treatment.blood.is_some())
    } else if !unconscious || vitals.dosed || vitals.resilience > rules.wake_resilience {
        None
    } else if vitals.health < rules.weak_health {
        Some(|treatment| treatment.heal > 0.0)
    } else {
        Some(|treatment| treatment.resilience.is_some())
    }
}

/// A carried item whose treatment passes `test`.
pub(crate) fn remedy(view: &View, test: fn(&Treatment) -> bool) -> Option<Name> {
    let (stack, _) = view.usable().find(|(_, item)| item.treatment.as_ref().is_some_and(test))?;
    Some(stack.item.clone())
}
