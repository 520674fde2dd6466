//! One down. It owns all that must go when it ends.

use crate::body::{Blow, HitPoints};
use crate::save::v1;
use crate::tick::add_one;
use crate::timed_action::Actor;
use glam::DVec3;
use secondwind_protocol::{Block, BlockPos, Name, Tick, Ticks};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Down {
    since: Tick,
    /// The hit that caused it, which a death will name.
    blow: Blow,
    fell_at: DVec3,
    timer: Option<Timer>,
    /// Whether the timer has already stood still on this tick. It is never set between ticks.
    is_held: bool,
    /// What is left of `down.health`.
    pool: Option<f64>,
    /// The share of a revive, from 0 to 1, kept from an interrupted try.
    progress: f64,
    /// The rescuer who made that progress. It is not saved, so after a restart anyone can forfeit
    /// the progress.
    progress_by: Option<Actor>,
    /// For how long revives have been under way, over all tries.
    helped_for: Ticks,
    /// Who gets the revive if the player wakes.
    medic: Option<Name>,
    stone: Option<BlockPos>,
    limbo: Option<Limbo>,
}

/// The bleed-out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Timer {
    pub ends: Tick,
    pub total: Ticks,
}

/// A downed player's place in limbo.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Limbo {
    /// The block that they stand on. Only a world with no free column has none to give.
    pub floor: Option<BlockPos>,
}

impl Down {
    pub(super) fn new(
        since: Tick,
        blow: Blow,
        fell_at: DVec3,
        timer: Option<Timer>,
        pool: Option<f64>,
    ) -> Self {
        Self {
            since,
            blow,
            fell_at,
            timer,
            is_held: false,
            pool,
            progress: 0.0,
            progress_by: None,
            helped_for: Ticks::ZERO,
            medic: None,
            stone: None,
            limbo: None,
        }
    }

    pub fn since(&self) -> Tick {
        self.since
    }

    pub fn blow(&self) -> &Blow {
        &self.blow
    }

    pub(super) fn set_blow(&mut self, blow: Blow) {
        self.blow = blow;
    }

    pub(super) fn medic(&self) -> Option<&Name> {
        self.medic.as_ref()
    }

    pub(super) fn set_medic(&mut self, medic: Name) {
        self.medic = Some(medic);
    }

    pub fn fell_at(&self) -> DVec3 {
        self.fell_at
    }

    pub fn timer(&self) -> Option<Timer> {
        self.timer
    }

    pub fn pool(&self) -> Option<f64> {
        self.pool
    }

    pub fn progress(&self) -> f64 {
        self.progress
    }

    pub fn stone(&self) -> Option<BlockPos> {
        self.stone
    }

    pub fn is_in_limbo(&self) -> bool {
        self.limbo.is_some()
    }

    pub fn limbo_floor(&self) -> Option<BlockPos> {
        self.limbo?.floor
    }

    /// Where the down is marked in the world while its owner is in limbo.
    pub fn grave(&self) -> Option<DVec3> {
        self.limbo.map(|_| self.stone.map_or(self.fell_at, BlockPos::feet))
    }

    /// The blocks that it lays over the terrain.
    pub fn overlays(&self) -> impl Iterator<Item = (BlockPos, Block)> {
        let stone = self.stone.map(|cell| (cell, Block::Gravestone));
        let floor = self.limbo_floor().map(|cell| (cell, Block::Bedrock));
        [stone, floor].into_iter().flatten()
    }

    /// Takes a hit from the pool, if there is one. Returns whether that has emptied it.
    pub fn drain_pool(&mut self, amount: f64) -> bool {
        let Some(pool) = &mut self.pool else { return false };
        *pool -= amount;
        *pool <= 0.0
    }

    /// Takes a share of the timer's whole length off it. Returns whether no time is left, which is
    /// so of a down that has no timer.
    pub fn shorten(&mut self, share: f64, now: Tick) -> bool {
        let Some(timer) = &mut self.timer else { return true };
        let left = now.until(timer.ends).0.saturating_sub(timer.total.scaled(share).0);
        timer.ends = now + Ticks(left);
        left == 0
    }

    /// Sets the bleed-out, even on a down that had none.
    pub fn set_time_left(&mut self, now: Tick, left: Ticks) {
        let total = self.timer.map_or(left, |timer| timer.total.max(left));
        self.timer = Some(Timer { ends: now + left, total });
    }

    /// Adds to the pool, up to `full`. Returns the gain, if there is one.
    pub(super) fn refill_pool(&mut self, amount: f64, full: f64) -> Option<f64> {
        let pool = self.pool.as_mut()?;
        let mut points = HitPoints::new(*pool);
        let gain = points.raise_to(*pool + amount, full)?;
        *pool = points.get();
        Some(gain)
    }

    pub(super) fn helped_for(&self) -> Ticks {
        self.helped_for
    }

    pub(super) fn count_help(&mut self) {
        add_one(&mut self.helped_for.0);
    }

    /// Notes what is kept of a rescuer's interrupted try. Nobody can lessen what another has earned.
    pub(super) fn keep_progress(&mut self, rescuer: Actor, share: f64) {
        if share > self.progress || self.progress_by.is_none_or(|earner| earner == rescuer) {
            self.progress = share;
            self.progress_by = Some(rescuer);
        }
    }

    /// Makes up for an absence that lasted from `since` up to and including this tick.
    pub(super) fn postpone(&mut self, since: Tick, by: Ticks) {
        if let Some(timer) = self.timer.as_mut().filter(|timer| timer.ends > since) {
            timer.ends = timer.ends + by;
            self.is_held |= by > Ticks::ZERO;
        }
    }

    /// Runs the timer for this tick, and returns whether it has run out. An absence and a revive
    /// may both hold it still on one tick, which must not wind it back.
    pub(super) fn run_timer(&mut self, now: Tick, is_paused: bool) -> bool {
        let was_held = std::mem::take(&mut self.is_held);
        let Some(timer) = &mut self.timer else { return false };
        if is_paused && !was_held {
            timer.ends = timer.ends + Ticks(1);
        }
        timer.ends <= now
    }

    pub(super) fn set_grave(
        &mut self,
        fell_at: DVec3,
        stone: Option<BlockPos>,
        limbo: Option<Limbo>,
    ) {
        self.fell_at = fell_at;
        self.stone = stone;
        self.limbo = limbo;
    }

    pub(super) fn without_grave(&self) -> Self {
        Self { stone: None, limbo: None, ..self.clone() }
    }

    pub(super) fn to_row(&self) -> v1::Down {
        v1::Down {
            since: self.since,
            blow: self.blow.to_row(),
            fell_at: self.fell_at,
            timer: self.timer.map(|Timer { ends, total }| v1::Timer { ends, total }),
            pool: self.pool,
            progress: self.progress,
            helped_for: self.helped_for,
            medic: self.medic.clone(),
            stone: self.stone,
            limbo: self.limbo.map(|Limbo { floor }| v1::Limbo { floor }),
        }
    }

    pub(super) fn from_row(row: v1::Down) -> Self {
        Self {
            since: row.since,
            blow: Blow::from_row(row.blow),
            fell_at: row.fell_at,
            timer: row.timer.map(|v1::Timer { ends, total }| Timer { ends, total }),
            is_held: false,
            pool: row.pool,
            progress: row.progress,
            progress_by: None,
            helped_for: row.helped_for,
            medic: row.medic,
            stone: row.stone,
            limbo: row.limbo.map(|v1::Limbo { floor }| Limbo { floor }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_return_and_a_revive_hold_the_timer_once_between_them() {
        let timer = Timer { ends: Tick(100), total: Ticks(100) };
        let mut down = Down::new(Tick(0), Blow::NONE, DVec3::ZERO, Some(timer), None);
        down.postpone(Tick(10), Ticks(5));
        for now in [Tick(15), Tick(16)] {
            assert!(!down.run_timer(now, true));
            assert_eq!(now.until(down.timer().unwrap().ends), Ticks(90));
        }
    }
}
