//! Which enemies a player could see or hear, under `visibility.walls`.
//!
//! A client shows its own body a round trip ahead of the server's. So sight is judged from wherever
//! the viewer could be by then, and an enemy is sent just before a corner uncovers them.

use secondwind_protocol::movement::{EYES, HEIGHT, HIPS, direction_of};
use secondwind_protocol::{Blocks, DVec3, EntityId, StableMap, Tick, Ticks, sight};
use std::cell::OnceCell;
use std::time::Duration;

/// An enemy who was seen or heard goes on being sent for this long, so that none flickers.
const LINGER: Ticks = Ticks(10);
/// An enemy in sight is checked again after this long.
const RECHECK: Ticks = Ticks(7);
/// How far to either side an enemy is looked for: half a body, and a couple of ticks of running.
const ENEMY_LEAD: f64 = 1.0;
/// Inputs also wait in the server's queue, which adds to the round trip.
const QUEUE_ALLOWANCE: Duration = Duration::from_millis(150);
/// A client can make its round trip seem long, so no more than this is allowed for.
const LONGEST_LEAD: Duration = Duration::from_millis(500);
/// How high a jump lifts the eyes.
const JUMP_HEIGHT: f64 = 1.25;
/// The hidden are looked for on every tick until there are more than this. Then they take turns.
const HIDDEN_PER_TICK: u32 = 8;
/// The most enemies that are looked for in one snapshot. The rest stay as they were.
const CHECKS_PER_SNAPSHOT: u32 = 64;

/// Which enemies one client was last found to see.
#[derive(Clone, Debug, Default)]
pub struct Sightings {
    by_enemy: StableMap<EntityId, Sighting>,
    /// How many were hidden in the latest snapshot.
    hidden: u32,
}

#[derive(Clone, Debug, Default)]
struct Sighting {
    shown_until: Tick,
    next_check: Tick,
}

/// A body's eyes, and where they could soon be.
pub struct Eyes {
    at: DVec3,
    lead: f64,
    /// How far above the eyes the highest point that counts could soon be.
    lift: f64,
    /// The places are found only if the straight line is blocked.
    leads: OnceCell<Leads>,
}

struct Leads {
    around: [DVec3; 8],
    above: DVec3,
}

/// The line-of-sight checks for one client's snapshot.
pub struct Survey<'a, B> {
    blocks: &'a B,
    now: Tick,
    eyes: Eyes,
    sightings: &'a mut Sightings,
    hidden_interval: Ticks,
    checks_left: u32,
}

impl Sightings {
    /// `lead` is how far the viewer may have moved by the time that they are shown the snapshot.
    pub fn survey<'a, B: Blocks>(
        &'a mut self,
        blocks: &'a B,
        now: Tick,
        feet: DVec3,
        lead: f64,
    ) -> Survey<'a, B> {
        self.by_enemy.retain(|_, sighting| now < sighting.next_check + LINGER);
        let hidden_interval = Ticks(std::mem::take(&mut self.hidden).div_ceil(HIDDEN_PER_TICK));
        Survey {
            blocks,
            now,
            eyes: Eyes::new(feet, lead, JUMP_HEIGHT),
            sightings: self,
            hidden_interval: hidden_interval.max(Ticks(1)),
            checks_left: CHECKS_PER_SNAPSHOT,
        }
    }
}

/// How far ahead of the server's copy a player at `speed` blocks a second may see themselves.
pub fn lead(speed: f64, round_trip: Duration) -> f64 {
    speed * round_trip.saturating_add(QUEUE_ALLOWANCE).min(LONGEST_LEAD).as_secs_f64()
}

impl<B: Blocks> Survey<'_, B> {
    /// Whether an enemy is to be sent.
    pub fn shows(&mut self, id: EntityId, enemy: &Eyes, is_heard: bool) -> bool {
        let now = self.now;
        let sighting = self.sightings.by_enemy.entry(id).or_default();
        let is_due = sighting.next_check <= now && self.checks_left > 0;
        if is_heard || is_due {
            self.checks_left -= u32::from(!is_heard);
            if is_heard || self.eyes.could_see(self.blocks, enemy) {
                sighting.shown_until = now + LINGER;
                sighting.next_check = now + RECHECK;
            } else {
                sighting.next_check = now + self.hidden_interval;
            }
        }
        let is_shown = now < sighting.shown_until;
        self.sightings.hidden += u32::from(!is_shown);
        is_shown
    }
}

impl Eyes {
    pub fn of_enemy(feet: DVec3) -> Self {
        // The top of a head gives an enemy away, though it sees nothing.
        Self::new(feet, ENEMY_LEAD, JUMP_HEIGHT + HEIGHT - EYES.y)
    }

    fn new(feet: DVec3, lead: f64, lift: f64) -> Self {
        Self { at: feet + EYES, lead, lift, leads: OnceCell::new() }
    }

    /// Whether any part of the other is in sight, or would be if either moved a little or jumped.
    fn could_see(&self, blocks: &impl Blocks, other: &Eyes) -> bool {
        let is_clear = |(from, to)| sight::obstruction(blocks, from, to).is_none();
        let legs = other.at - EYES + DVec3::Y * HIPS / 2.0;
        if [(self.at, other.at), (self.at, legs)].into_iter().any(is_clear) {
            return true;
        }
        let (mine, theirs) = (self.leads(blocks), other.leads(blocks));
        let right = (other.at - self.at).cross(DVec3::Y);
        let sideways = [right, -right].into_iter().flat_map(|side| {
            let (from, to) = (mine.furthest(side), theirs.furthest(side));
            // Both steps together clear a corner, but only one of them may line up with a doorway.
            [(from, to), (from, other.at), (self.at, to)]
        });
        // A step forward looks over a ledge.
        let forward = (mine.furthest(other.at - self.at), other.at);
        sideways.chain([forward, (mine.above, theirs.above)]).any(is_clear)
    }

    fn leads(&self, blocks: &impl Blocks) -> &Leads {
        // Nobody can step into a wall, so each lead stops just short of the first that it meets.
        let reach = |step: DVec3| {
            let wall = sight::obstruction(blocks, self.at, self.at + step);
            self.at + step * wall.map_or(1.0, |along| along * 0.95)
        };
        self.leads.get_or_init(|| Leads {
            around: std::array::from_fn(|eighth| {
                reach(direction_of(eighth as u8 * 32) * self.lead)
            }),
            above: reach(DVec3::Y * self.lift),
        })
    }
}

impl Leads {
    fn furthest(&self, towards: DVec3) -> DVec3 {
        let further = |a: DVec3, b: DVec3| if b.dot(towards) > a.dot(towards) { b } else { a };
        self.around.into_iter().fold(self.around[0], further)
    }
}
