//! Where every body was on the last few ticks, so that a player can be judged by what they saw.

use super::motion::Body;
use crate::config::Rules;
use crate::entity::BodyId;
use crate::tick::Rewind;
use glam::DVec3;
use std::collections::VecDeque;

/// Where bodies were on recent ticks. It is not saved: after a restart no client has seen any.
#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    /// The bodies of each tick, latest tick first, sorted by id.
    ticks: VecDeque<Vec<Footprint>>,
}

#[derive(Clone, Debug)]
struct Footprint {
    id: BodyId,
    pos: DVec3,
    teleports: u8,
}

impl History {
    /// Notes where a tick has left the bodies, and forgets what no rewind can reach.
    pub fn record<'a>(&mut self, rules: &Rules, bodies: impl Iterator<Item = (BodyId, &'a Body)>) {
        let kept = Rewind::longest(rules).ticks().ceil() as usize;
        self.ticks.truncate(kept);
        if kept == 0 {
            return;
        }
        let oldest = if self.ticks.len() == kept { self.ticks.pop_back() } else { None };
        let mut footprints = oldest.unwrap_or_default();
        footprints.clear();
        let footprint =
            |(id, body): (_, &Body)| Footprint { id, pos: body.pos(), teleports: body.teleports() };
        footprints.extend(bodies.map(footprint));
        footprints.sort_by_key(|footprint| footprint.id);
        self.ticks.push_front(footprints);
    }

    /// Where a body was, between the two ticks on either side of that moment. It looks back no
    /// further than the body's latest teleport, so nobody is hit where they stood before a respawn.
    pub fn pos(&self, id: BodyId, body: &Body, rewind: Rewind) -> DVec3 {
        let mut pos = body.pos();
        let mut left = rewind.ticks();
        for footprints in &self.ticks {
            if left <= 0.0 {
                break;
            }
            let Ok(at) = footprints.binary_search_by_key(&id, |footprint| footprint.id) else {
                break;
            };
            if footprints[at].teleports != body.teleports() {
                break;
            }
            pos = pos.lerp(footprints[at].pos, left.min(1.0));
            left -= 1.0;
        }
        pos
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::example;
    use crate::entity::{Ids, PlayerId};
    use secondwind_protocol::Tick;

    #[test]
    fn a_rewind_stops_at_the_rules_bound_and_at_a_teleport() {
        let rules = example("combat.rewind_seconds = 0.25").rules;
        let id = BodyId::Player(Ids::default().issue::<PlayerId>());
        let mut body = Body::at(DVec3::ZERO);
        let mut history = History::default();
        for tick in 1..=10 {
            history.record(&rules, [(id, &body)].into_iter());
            body.carry(DVec3::X * f64::from(tick));
        }
        let seen =
            |body: &Body, moment| history.pos(id, body, Rewind::to(moment, Tick(10), &rules));
        assert_eq!(
            [12.0, 10.0, 7.5, 0.0].map(|moment| seen(&body, moment).x),
            [10.0, 10.0, 7.5, 5.0]
        );
        body.teleport(DVec3::X * 99.0);
        assert_eq!(seen(&body, 7.5).x, 99.0);
    }
}
