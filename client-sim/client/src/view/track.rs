//! One entity as a client has seen it, and where it was at any moment in between.

use super::clock::{MOST_AHEAD, MOST_BEHIND};
use secondwind_protocol::movement::Aim;
use secondwind_protocol::{
    DVec3, EntityId, EntityState, Flight, Look, Stance, TICKS_PER_SECOND, Tick, WorkKind,
};
use std::collections::VecDeque;

/// A track has about one point for each tick that it keeps.
const USUAL_POINTS: usize = MOST_BEHIND as usize + 4;

/// An entity near the player, as of the last snapshot that had it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Seen {
    /// The entity's id.
    pub id: EntityId,
    /// The kind of entity.
    pub look: Look,
    /// The entity's position. To draw the entity, ask [`View::position_at`](super::View::position_at).
    pub pos: DVec3,
    /// The velocity between the last two sightings, in blocks per second.
    pub velocity: DVec3,
    /// Which way the entity faces, in 256ths of a turn from +x towards +z.
    pub facing: u8,
    /// A body's health, or the size of a stack on the ground.
    pub amount: f32,
    /// The tick of the last sighting. In a crowd, entities take turns.
    pub tick: Tick,
    /// Which way a body looks, more finely than `facing` and with its pitch.
    pub aim: Aim,
    /// The item in a player's hand, by its index in the briefing's `items`.
    pub held: Option<u16>,
    /// How a body holds itself.
    pub stance: Stance,
    /// The timed action that a body is doing.
    pub work: Option<WorkKind>,
    /// A projectile's kind, shooter and velocity.
    pub flight: Option<Flight>,
}

#[derive(Clone, Debug)]
pub(crate) struct Track {
    pub seen: Seen,
    /// Oldest first. The last point is the position in `seen`.
    points: VecDeque<Point>,
}

#[derive(Clone, Copy, Debug)]
struct Point {
    moment: f64,
    pos: DVec3,
    teleports: u8,
}

impl Track {
    pub fn new(state: &EntityState, tick: Tick) -> Self {
        let velocity = state.flight.map_or(DVec3::ZERO, |flight| flight.velocity);
        let mut points = VecDeque::with_capacity(USUAL_POINTS);
        points.push_back(Point::new(state, tick));
        Self { seen: Seen::new(state, velocity, tick), points }
    }

    /// Adds a sighting, while the client is drawing the moment `shown`.
    pub fn extend(&mut self, state: &EntityState, tick: Tick, shown: f64) {
        let point = Point::new(state, tick);
        let Some(&last) = self.points.back().filter(|last| last.moment < point.moment) else {
            // A frozen game shows the same tick again.
            self.seen = Seen::new(state, self.seen.velocity, tick);
            return;
        };
        // Most entities lie or stand still, and two points say all that there is to say of that.
        if self.seen.velocity == DVec3::ZERO && self.has_rested_at(point) {
            self.points.back_mut().into_iter().for_each(|last| last.moment = point.moment);
            self.seen = Seen::new(state, DVec3::ZERO, tick);
            return;
        }
        // The entity was drawn at a guess since its last sighting. Start from there, with no jump.
        if last.moment < shown && shown < point.moment {
            self.points.push_back(Point { moment: shown, pos: self.extrapolate(shown), ..last });
        }
        self.points.push_back(point);
        while self.points.get(1).is_some_and(|next| next.moment <= point.moment - MOST_BEHIND) {
            self.points.pop_front();
        }
        let travelled =
            if last.teleports == point.teleports { point.pos - last.pos } else { DVec3::ZERO };
        self.seen = Seen::new(state, travelled / self.seen.tick.until(tick).seconds(), tick);
    }

    /// Whether the last two points are where `point` is.
    fn has_rested_at(&self, point: Point) -> bool {
        let is_there = |it: &&Point| (it.pos, it.teleports) == (point.pos, point.teleports);
        self.points.iter().rev().take(2).filter(is_there).count() == 2
    }

    pub fn position_at(&self, moment: f64) -> DVec3 {
        let next = self.points.partition_point(|point| point.moment <= moment);
        let before = next.checked_sub(1).and_then(|at| self.points.get(at));
        match (before, self.points.get(next)) {
            (Some(before), Some(after)) if before.teleports == after.teleports => {
                let share = (moment - before.moment) / (after.moment - before.moment);
                before.pos.lerp(after.pos, share)
            }
            (Some(held), Some(_)) | (None, Some(held)) => held.pos,
            (_, None) => self.extrapolate(moment),
        }
    }

    /// Past the last sighting, the entity goes on as it was for a short time.
    fn extrapolate(&self, moment: f64) -> DVec3 {
        let ticks = (moment - self.seen.tick.0 as f64).min(MOST_AHEAD);
        self.seen.pos + self.seen.velocity * (ticks / f64::from(TICKS_PER_SECOND))
    }
}

impl Seen {
    fn new(state: &EntityState, velocity: DVec3, tick: Tick) -> Self {
        let &EntityState { id, look, pos, amount, aim, held, stance, work, flight, .. } = state;
        let facing = aim.facing();
        Self { id, look, pos, velocity, facing, amount, tick, aim, held, stance, work, flight }
    }
}

impl Point {
    fn new(state: &EntityState, tick: Tick) -> Self {
        Self { moment: tick.0 as f64, pos: state.pos, teleports: state.teleports }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(x: f64, teleports: u8) -> EntityState {
        let mut state = EntityState::new(EntityId(1), Look::Player, DVec3::X * x);
        state.teleports = teleports;
        state
    }

    #[test]
    fn an_entity_glides_between_sightings_and_a_little_past_the_last() {
        let mut track = Track::new(&at(0.0, 0), Tick(10));
        track.extend(&at(1.0, 0), Tick(12), 9.0);
        let places = [9.0, 10.5, 12.0, 13.0, 99.0].map(|moment| track.position_at(moment).x);
        assert_eq!(places, [0.0, 0.25, 1.0, 1.5, 2.0]);
    }

    #[test]
    fn an_entity_does_not_slide_across_a_teleport_however_short() {
        let mut track = Track::new(&at(0.0, 0), Tick(10));
        track.extend(&at(0.5, 1), Tick(11), 10.0);
        assert_eq!([10.9, 11.0, 12.0].map(|moment| track.position_at(moment).x), [0.0, 0.5, 0.5]);
    }

    #[test]
    fn an_entity_that_has_rested_sets_off_from_its_last_sighting() {
        let mut track = Track::new(&at(0.0, 0), Tick(10));
        (11..=20).for_each(|tick| track.extend(&at(0.0, 0), Tick(tick), tick as f64 - 1.0));
        track.extend(&at(1.0, 0), Tick(21), 20.0);
        assert_eq!([15.0, 20.0, 20.5].map(|moment| track.position_at(moment).x), [0.0, 0.0, 0.5]);
    }

    #[test]
    fn a_late_sighting_does_not_move_what_is_being_drawn() {
        let mut track = Track::new(&at(0.0, 0), Tick(10));
        track.extend(&at(1.0, 0), Tick(11), 10.0);
        let drawn = track.position_at(12.0);
        track.extend(&at(0.0, 0), Tick(14), 12.0);
        assert_eq!((track.position_at(12.0), track.position_at(14.0).x), (drawn, 0.0));
    }
}
