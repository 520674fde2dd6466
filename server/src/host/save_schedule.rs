//! When the game is next saved.

use secondwind_protocol::{TICKS_PER_SECOND, Tick, Ticks};

/// The longest that a change waits to be saved.
const SAVE_EVERY: Ticks = Ticks(5 * TICKS_PER_SECOND);
/// A save holds every NPC that has moved, so in a big battle one for each down would cost more than
/// the game. An urgent save therefore holds the next off for a tick for each this many of its rows.
const ROWS_PER_TICK: usize = 100;
/// It does so for no longer than this.
const LONGEST_HOLD: Ticks = Ticks(TICKS_PER_SECOND);

#[derive(Debug, Default)]
pub(super) struct SaveSchedule {
    due: Tick,
    is_urgent: bool,
    next_urgent: Tick,
}

impl SaveSchedule {
    /// Something has happened that a crash should not undo, such as a down.
    pub fn hurry(&mut self) {
        self.is_urgent = true;
    }

    pub fn is_due(&self, now: Tick) -> bool {
        self.due <= now || (self.is_urgent && self.next_urgent <= now)
    }

    pub fn note_save(&mut self, now: Tick, rows: usize) {
        self.due = now + SAVE_EVERY;
        if std::mem::take(&mut self.is_urgent) {
            let hold = (rows / ROWS_PER_TICK).min(LONGEST_HOLD.0 as usize);
            self.next_urgent = now + Ticks(hold as u32);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The ticks on which it saves, if there is a down on every tick.
    fn saves(rows: usize) -> Vec<u64> {
        let mut schedule = SaveSchedule::default();
        let saves = (1..=41).filter(|&now| {
            schedule.hurry();
            let is_due = schedule.is_due(Tick(now));
            if is_due {
                schedule.note_save(Tick(now), rows);
            }
            is_due
        });
        saves.collect()
    }

    #[test]
    fn every_down_is_saved_at_once_in_a_small_game_and_within_a_second_in_any() {
        assert_eq!(saves(199).len(), 41);
        assert_eq!(saves(1500), [1, 16, 31]);
        assert_eq!(saves(1_000_000), [1, 21, 41]);
    }

    #[test]
    fn a_routine_save_holds_no_down_back() {
        let mut schedule = SaveSchedule::default();
        schedule.note_save(Tick(100), 1_000_000);
        schedule.hurry();
        assert!(schedule.is_due(Tick(101)));
    }
}
