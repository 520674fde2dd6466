//! Counts the calls that fail, and picks the few that are reported.
//!
//! A player can often make a call fail as fast as they can type, and a fault in a busy handler
//! repeats on every tick. Neither may flood the log.

use secondwind_protocol::{TICKS_PER_SECOND, Tick, Ticks};
use std::collections::BTreeMap;

/// A place whose failure was reported is not reported again for this long.
const QUIET: Ticks = Ticks(60 * TICKS_PER_SECOND);
/// The most places of one source that are reported within [`QUIET`].
const MOST_PLACES: usize = 10;

/// Whose failures are limited together. Chat commands are apart, so that what players type cannot
/// hide the failure of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Source {
    pub slot: usize,
    pub is_chat_command: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Failures {
    pub this_tick: u32,
    /// Since the game was started or restored.
    pub total: u64,
    /// The places that were reported lately, and when each may be reported again.
    quiet: BTreeMap<Source, Vec<(String, Tick)>>,
}

impl Failures {
    /// Counts a failure, and returns whether to report it. The place of a failure is what comes
    /// before the first `: `, which for a script is the file and line.
    pub fn count(&mut self, source: Source, why: &str, now: Tick) -> bool {
        self.this_tick = self.this_tick.saturating_add(1);
        self.total += 1;
        let place = why.split_once(": ").map_or(why, |(place, _)| place);
        let quiet = self.quiet.entry(source).or_default();
        quiet.retain(|&(_, until)| now < until);
        let is_news = quiet.len() < MOST_PLACES && quiet.iter().all(|(known, _)| known != place);
        if is_news {
            quiet.push((place.to_owned(), now + QUIET));
        }
        is_news
    }

    /// New hooks have new faults, so their first failures are reported.
    pub fn forget_places(&mut self) {
        self.quiet.clear();
    }
}
