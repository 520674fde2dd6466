//! When a game is saved, and what goes with its rows.

use secondwind_game::{Game, Save};
use secondwind_protocol::{EntityId, Name, TICKS_PER_SECOND, Tick, Ticks};
use std::collections::BTreeMap;

/// The longest that a change waits to be saved.
const SAVE_EVERY: Ticks = Ticks(5 * TICKS_PER_SECOND);
/// A save holds every NPC that has moved, so in a big battle one for each down would cost more than
/// the game. An urgent save therefore holds the next off for a tick for each this many of its rows.
const ROWS_PER_TICK: usize = 100;
/// The longest that an urgent save is held off.
const LONGEST_HOLD: Ticks = Ticks(TICKS_PER_SECOND);

/// All of a game that has changed since its last save, as it stood after one tick.
#[derive(Clone, Debug)]
pub(crate) struct GameChanges {
    pub rows: Save,
    /// Everyone who was down on that tick.
    pub downed: Vec<Name>,
    /// The players of deleted accounts whom these rows delete.
    pub forgotten: Vec<Name>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Saves {
    due: Tick,
    /// Whether something has happened that a crash should not undo, such as a down.
    pub is_urgent: bool,
    next_urgent: Tick,
    /// Everyone who quit while down stays on this list, so it is amended rather than made again.
    downed: BTreeMap<EntityId, Name>,
    /// The players of deleted accounts whom a tick has removed since the last save.
    pub forgotten: Vec<Name>,
    /// Whether the next save must have every row, since the game has not come from a save.
    is_whole: bool,
}

impl Saves {
    pub fn starting_whole() -> Self {
        Self { is_whole: true, ..Self::default() }
    }

    /// Takes all that `game` has not saved yet.
    pub fn take(&mut self, game: &mut Game) -> GameChanges {
        for (id, name_if_down) in game.unsaved_downs() {
            match name_if_down {
                Some(name) => self.downed.insert(id, name.clone()),
                None => self.downed.remove(&id),
            };
        }
        let (changes, downed) = (game.take_changes(), self.downed.values().cloned().collect());
        let rows = if std::mem::take(&mut self.is_whole) { game.save() } else { changes };
        self.note_save(game.now(), rows.rows().count());
        GameChanges { rows, downed, forgotten: std::mem::take(&mut self.forgotten) }
    }

    pub fn is_due(&self, now: Tick) -> bool {
        self.due <= now || (self.is_urgent && self.next_urgent <= now)
    }

    fn note_save(&mut self, now: Tick, rows: usize) {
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
        let mut schedule = Saves::default();
        let saves = (1..=41).filter(|&now| {
            schedule.is_urgent = true;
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
        let mut schedule = Saves::default();
        schedule.note_save(Tick(100), 1_000_000);
        schedule.is_urgent = true;
        assert!(schedule.is_due(Tick(101)));
    }
}
