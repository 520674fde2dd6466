//! Every event of a run, by match.

use secondwind_protocol::{Event, Stamped};

#[derive(Default)]
pub(super) struct EventLog {
    /// Each match's code and events, in the order in which they were first heard from.
    by_match: Vec<(String, Vec<Stamped>)>,
    /// The error of the first script to fail since this was last taken.
    script_failure: Option<String>,
}

impl EventLog {
    pub fn add(&mut self, code: &str, events: Vec<Stamped>) {
        for Stamped { event, .. } in &events {
            if let Event::ScriptFailed { text, .. } = event {
                self.script_failure.get_or_insert_with(|| text.clone());
            }
        }
        match self.by_match.iter_mut().find(|(own, _)| own.eq_ignore_ascii_case(code)) {
            Some((_, earlier)) => earlier.extend(events),
            None => self.by_match.push((code.to_owned(), events)),
        }
    }

    /// The events of the matches that have had this code.
    pub fn of(&self, code: &str) -> &[Stamped] {
        let found = self.by_match.iter().find(|(own, _)| own.eq_ignore_ascii_case(code));
        found.map_or(&[], |(_, events)| events)
    }

    /// Every event, one match after another.
    pub fn all(&self) -> Vec<Stamped> {
        self.by_match.iter().flat_map(|(_, events)| events).cloned().collect()
    }

    pub fn take_script_failure(&mut self) -> Option<String> {
        self.script_failure.take()
    }
}
