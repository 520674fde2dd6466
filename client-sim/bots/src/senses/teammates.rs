//! Where the teammates are, and whom the bot follows.

use super::distance::nearest;
use secondwind_client::{Seen, View};
use secondwind_protocol::hud::Card;
use secondwind_protocol::{DVec3, EntityState, LifeState};

/// The bodies of the standing teammates who are nearby.
pub fn bodies(view: &View) -> impl Iterator<Item = &Seen> {
    view.standing_teammates().filter_map(|card| view.entity(card.id))
}

/// How many standing teammates who are `able` are nearer to `place` than the bot is. Every bot works
/// out the same order from the same snapshots, so they share out jobs without talking.
pub fn count_nearer(view: &View, place: DVec3, able: impl Fn(&Card) -> bool) -> usize {
    let Some(me) = view.status() else { return 0 };
    // Snapshots round positions, and every bot must compare the same numbers.
    let own_pos = EntityState::round(view.confirmed_body().unwrap_or_default().pos);
    let order = |id, pos| (place.distance(pos), id);
    let candidates = view.standing_teammates().filter(|card| able(card));
    let bodies = candidates.filter_map(|card| view.entity(card.id));
    bodies.filter(|body| order(body.id, body.pos) < order(me.id, own_pos)).count()
}

/// The place of the teammate whom the bot stays with: a leader, or else the first of the team.
pub fn anchor(view: &View) -> Option<DVec3> {
    leader(view).or_else(|| first_of_team(view))
}

/// The place of the nearest standing leader.
pub fn leader(view: &View) -> Option<DVec3> {
    let standing = view.leaders().filter(|card| card.online && card.state == LifeState::Alive);
    let places = standing.filter_map(|card| view.teammate_body(card.id)).map(|(pos, _)| pos);
    nearest(view.position(), places, |&place| place)
}

/// The place of the standing teammate with the lowest id, if that is lower than the bot's. So every
/// bot picks the same teammate, who follows nobody.
pub fn first_of_team(view: &View) -> Option<DVec3> {
    let me = view.status()?;
    let first = view.standing_teammates().next().filter(|card| card.id < me.id)?;
    view.teammate_body(first.id).map(|(pos, _)| pos)
}
