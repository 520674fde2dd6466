//! Every event of a run, by match.

use secondwind_protocol::{Event, Stamped};

#[derive(Clone, Default)]
pub(super) struct EventLog {
    /// Each match's code and log, in the order in which they were first heard from.
    by_match: Vec<(String, MatchLog)>,
    /// The error of the first script to fail since this was last taken.
    script_failure: Option<String>,
}

/// What has happened in the matches that have had one code.
#[derive(Clone, Default)]
pub(super) struct MatchLog {
    pub events: Vec<Stamped>,
    /// How often a game has been built or restored, and how often one has been reset.
    pub starts: u32,
    pub resets: u32,
}

impl EventLog {
    pub fn add(&mut self, code: &str, events: Vec<Stamped>) {
        for Stamped { event, .. } in &events {
            if let Event::ScriptFailed { text, .. } = event {
                self.script_failure.get_or_insert_with(|| text.clone());
            }
        }
        self.of_mut(code).events.extend(events);
    }

    pub fn of(&self, code: &str) -> &MatchLog {
        static EMPTY: MatchLog = MatchLog { events: Vec::new(), starts: 0, resets: 0 };
        self.find(code).map_or(&EMPTY, |at| &self.by_match[at].1)
    }

    pub fn of_mut(&mut self, code: &str) -> &mut MatchLog {
        let at = self.find(code).unwrap_or_else(|| {
            self.by_match.push((code.to_owned(), MatchLog::default()));
            self.by_match.len() - 1
        });
        &mut self.by_match[at].1
    }

    fn find(&self, code: &str) -> Option<usize> {
        self.by_match.iter().position(|(own, _)| own.eq_ignore_ascii_case(code))
    }

    /// Every event, one match after another.
    pub fn all(&self) -> Vec<Stamped> {
        self.by_match.iter().flat_map(|(_, log)| &log.events).cloned().collect()
    }

    pub fn take_script_failure(&mut self) -> Option<String> {
        self.script_failure.take()
    }
}
