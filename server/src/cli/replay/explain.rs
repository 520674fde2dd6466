//! Says how a replay differs from its recording.

use super::FileReplay;
use secondwind::protocol::{Stamped, Tick};
use secondwind::{Difference, ReplayError, differences};
use std::fmt::Display;

/// The most paths or events that are listed.
const MOST_LISTED: usize = 12;

/// The lines that follow the news of a mismatch.
pub fn mismatch(replay: &mut FileReplay) -> String {
    let Some(mismatch) = replay.mismatch() else { return String::new() };
    let mut text =
        list("what differs", &mismatch.parts) + &list("its events now", &mismatch.events);
    if mismatch.parts.is_empty() {
        text += "\n  no part of the game is known to differ, so the file itself may be damaged";
    }
    if let Ok(Some(paths)) = replay.compare_next_state() {
        let tick = replay.position().0;
        text +=
            &list(&format!("paths that differ on tick {tick}, whose state was recorded"), &paths);
    }
    text
}

/// The recorded game, played beside one under another world until a state path differs.
pub struct Comparison {
    pub recorded: FileReplay,
    /// The first tick that differs in any way, with its recorded events and its events now.
    first: Option<(Tick, Vec<Stamped>, Vec<Stamped>)>,
    /// The first tick on which a state path differs.
    paths: Option<(Tick, Vec<Difference>)>,
}

impl Comparison {
    pub fn new(recorded: FileReplay) -> Self {
        Self { recorded, first: None, paths: None }
    }

    /// Plays the tick that `changed` has just played, which gave it `events`.
    pub fn follow(
        &mut self,
        changed: &FileReplay,
        events: Vec<Stamped>,
    ) -> Result<(), ReplayError> {
        if self.paths.is_some() {
            return Ok(());
        }
        let recorded_events = self.recorded.next_tick()?.unwrap_or_default();
        if self.recorded.hash() != changed.hash() {
            self.first.get_or_insert((changed.position(), recorded_events, events));
            let paths = differences(&self.recorded.game().state(), &changed.game().state());
            self.paths = (!paths.is_empty()).then(|| (changed.position(), paths));
        }
        Ok(())
    }

    /// What differed, if anything did.
    pub fn describe(self) -> Option<String> {
        let (first, recorded_events, events) = self.first?;
        let mut text = format!("tick {} is the first that differs", first.0);
        let paths = self.paths.map_or("\n  no state path ever differs".into(), |(tick, paths)| {
            list(&format!("the first paths to differ, on tick {}", tick.0), &paths)
        });
        if recorded_events != events {
            text +=
                &(list("its recorded events", &recorded_events) + &list("its events now", &events));
        }
        Some(text + &paths)
    }
}

fn list(title: &str, items: &[impl Display]) -> String {
    let mut text = format!("\n  {title}:{}", if items.is_empty() { " none" } else { "" });
    text.extend(items.iter().take(MOST_LISTED).map(|item| format!("\n    {item}")));
    if items.len() > MOST_LISTED {
        text += &format!("\n    and {} more", items.len() - MOST_LISTED);
    }
    text
}
