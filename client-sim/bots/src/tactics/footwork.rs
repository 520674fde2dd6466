//! Short steps that need no path: dodging, backing off, and keeping apart from teammates.

use crate::senses::{danger, enemies, teammates};
use crate::turn::{Plan, Turn};
use rand::RngExt;
use secondwind_client::{Intent, Seen};
use secondwind_protocol::movement::{self, Input};
use secondwind_protocol::{DVec3, Ticks, sight};

/// How far one step goes.
const STRIDE: f64 = 2.0;
/// Teammates keep this far apart, so that one blast or one burst does not take them all.
const SPACING: f64 = 3.0;
/// A bot that can shoot backs away from a melee enemy that is this near.
const BACK_OFF: f64 = 7.0;
/// How far a fight may carry a bot from its patient or its anchor.
const TETHER: f64 = 7.0;

/// Sidesteps during a fight, to places from which the bot can still hit its target. A bot that
/// fights hand to hand stands still: no step dodges a blow, and each may cost the bot one of its own.
pub fn sidestep(turn: &mut Turn, target: &Seen, can_hit: impl Fn(DVec3) -> bool) -> Option<Input> {
    turn.view.weapon()?.shot.as_ref()?;
    step(turn, can_hit, |turn, spot| {
        let toward = (target.pos - turn.pos).with_y(0.0).normalize_or_zero();
        // A step across the line of fire is the hardest to hit.
        let sideways = 1.0 - toward.dot((spot - turn.pos).with_y(0.0) / STRIDE).abs();
        let melee = enemies::melee(turn.view);
        let pressure: f64 = melee.map(|enemy| (BACK_OFF - enemy.pos.distance(spot)).max(0.0)).sum();
        let beyond = |place: DVec3| (place.distance(spot) - TETHER).max(0.0);
        let strayed = match turn.nearest_patient() {
            // A bot that is chased lures melee enemies away from the patient, so that another can help.
            Some(patient) if pressure > 0.0 && danger::is_chased(turn.view) => {
                -beyond(patient).min(TETHER) / 2.0
            }
            Some(patient) => beyond(patient) / 2.0,
            None => teammates::anchor(turn.view).map_or(0.0, beyond) / 2.0,
        };
        Some(sideways - pressure - strayed - crowding(turn, spot))
    })
}

/// Walks to within `range` of `place`, and there keeps apart from teammates. `None` if there is no way.
pub fn stay_near(turn: &mut Turn, place: DVec3, range: f64) -> Option<Intent> {
    match turn.approach(place, range)?.input {
        Some(input) => Some(in_file(turn, input)),
        None => Some(keep_apart(turn, |spot| spot.distance(place) < range)),
    }
}

/// Waits, and steps away from any teammate who is too near.
pub fn spread_out(turn: &mut Turn) -> Intent {
    keep_apart(turn, |_| true)
}

fn keep_apart(turn: &mut Turn, may_go: impl Fn(DVec3) -> bool) -> Intent {
    let here = crowding(turn, turn.pos);
    if here < SPACING / 3.0 {
        return Intent::WAIT;
    }
    let input = step(turn, may_go, |turn, spot| {
        Some(here - crowding(turn, spot)).filter(|&gain| gain > 0.0)
    });
    Intent { input, request: None }
}

/// Walks in single file: waits until a teammate who is going the same way is a little ahead.
pub fn in_file(turn: &Turn, input: Input) -> Intent {
    let heading = movement::direction_of(input.facing);
    let is_in_the_way = |mate: &Seen| {
        mate.id < turn.me.id
            && mate.velocity.dot(heading) > 2.0
            && mate.pos.distance(turn.pos) < SPACING
    };
    if teammates::bodies(turn.view).any(is_in_the_way) { Intent::WAIT } else { Intent::go(input) }
}

/// The input towards the spot nearby that scores best. `score` gives `None` to rule a spot out.
/// `may_go` does so too, and may be slow, since it is asked only about the best spot so far.
fn step(
    turn: &mut Turn,
    may_go: impl Fn(DVec3) -> bool,
    score: impl Fn(&Turn, DVec3) -> Option<f64>,
) -> Option<Input> {
    if turn.memory.step.is_none_or(|plan| plan.until <= turn.now) {
        let mut best: Option<(f64, DVec3)> = None;
        for eighth in 0..8 {
            // Chance breaks ties, so that an enemy cannot tell which way the bot will go.
            let noise = turn.memory.rng.random_range(0.0..0.6);
            let Some(spot) = footing(turn, movement::direction_of(eighth * 32)) else { continue };
            if let Some(score) = score(turn, spot).map(|score| score + noise)
                && best.is_none_or(|(most, _)| most < score)
                && may_go(spot)
            {
                best = Some((score, spot));
            }
        }
        let until = turn.now + Ticks(turn.memory.rng.random_range(10..18));
        turn.memory.step = Some(Plan { choice: best.map(|(_, spot)| spot), until });
    }
    let way = turn.memory.step?.choice? - turn.pos;
    let is_ahead = (0.3..=STRIDE + 0.5).contains(&way.with_y(0.0).length());
    is_ahead.then(|| Input { jump: way.y > 0.5, ..Input::toward(way) })
}

/// Where a step in a direction ends, if it is on dry ground all the way and inside the ring.
fn footing(turn: &Turn, direction: DVec3) -> Option<DVec3> {
    let terrain = turn.view.terrain();
    let ground = |distance: f64| {
        let level = (turn.pos + direction * distance).with_y(turn.pos.y.floor());
        let heights = [0.0, 1.0, -1.0].map(|rise| level + DVec3::Y * rise);
        heights.into_iter().find(|&spot| movement::is_safe(terrain, spot))
    };
    ground(STRIDE / 2.0)?;
    let spot = ground(STRIDE)?;
    let is_no_worse = turn
        .view
        .ring()
        .map(|ring| ring.at(turn.now))
        .is_none_or(|circle| circle.depth(spot) > circle.depth(turn.pos).min(STRIDE));
    (is_no_worse && sight::sees(terrain, turn.pos, spot)).then_some(spot)
}

/// The sum, over the teammates, of how much nearer than [`SPACING`] each is to `spot`.
fn crowding(turn: &Turn, spot: DVec3) -> f64 {
    teammates::bodies(turn.view).map(|mate| (SPACING - mate.pos.distance(spot)).max(0.0)).sum()
}
