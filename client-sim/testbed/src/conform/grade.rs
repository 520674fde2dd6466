//! What comes of a case.

use std::fmt;
use std::time::Duration;

/// A part of the protocol that a client may do without. Its cases are then skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Feature {
    /// Connecting by QUIC. A client that uses a WebSocket lacks it.
    Quic,
    /// Stepping its own body ahead of the server.
    Prediction,
    /// Giving back the delay of a stall.
    Timing,
    /// Keeping the blocks.
    Terrain,
    /// Keeping the entities of snapshots.
    Entities,
    /// Filling in `saw` and `after_input`.
    LagCompensation,
    /// Keeping the offers.
    Offers,
    /// The lobby, the ring and following.
    Rounds,
    /// Logging in as a spectator.
    Spectating,
    /// Match codes and tickets.
    Matches,
    /// Sending and keeping display names.
    DisplayNames,
}

/// One case's result.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Grade {
    /// The case.
    pub name: &'static str,
    /// The page and the section of the manual that have its rule.
    pub rule: &'static str,
    /// How it went.
    pub verdict: Verdict,
    /// How long it took.
    pub time: Duration,
}

/// How a case went.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// The client followed the rule.
    Passed,
    /// It did not.
    Failed(Finding),
    /// The client has said that it lacks this.
    Skipped(Feature),
}

/// Why a case failed. It prints as a report.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// What the adapter and the client were sent, and what was done to the game, in order.
    pub sent: Vec<String>,
    /// What should have followed.
    pub expected: String,
    /// What did.
    pub seen: String,
}

impl Finding {
    pub(super) fn new(sent: Vec<String>, expected: impl ToString, seen: impl ToString) -> Self {
        Self { sent, expected: expected.to_string(), seen: seen.to_string() }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The client wrote some of this, so it must not steer a terminal.
        let indented = |text: &str| {
            let lines = text.lines().map(|line| line.replace(char::is_control, " "));
            lines.collect::<Vec<_>>().join("\n            ")
        };
        writeln!(f, "  sent:     {}", indented(&self.sent.join("\n")))?;
        writeln!(f, "  expected: {}", indented(&self.expected))?;
        write!(f, "  seen:     {}", indented(&self.seen))
    }
}
