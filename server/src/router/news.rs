//! What a driver is told of the matches.

use crate::handle::MatchKey;
use secondwind_protocol::{Name, Stamped, Tick};
use serde::Serialize;

/// Something that has happened to one match.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct News {
    /// The match.
    pub key: MatchKey,
    /// The match's code.
    pub code: Name,
    /// What happened.
    pub what: Happening,
}

/// The kinds of [`News`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Happening {
    /// The match is new, or has woken.
    Opened,
    /// The match's game has been built or restored, so a new recording begins.
    Started,
    /// The match has run a step.
    Stepped {
        /// The game's events.
        events: Vec<Stamped>,
        /// The next bytes of the recording, if the server records.
        recording: Vec<u8>,
    },
    /// The match's game has been thrown away for a fresh one.
    Reset,
    /// The match has fallen asleep or been deleted, for this reason.
    Closed(&'static str),
}

/// A server's matches.
#[derive(Clone, Debug, Default, Serialize, utoipa::ToSchema)]
#[non_exhaustive]
pub struct Listing {
    /// The most that may run at once.
    pub limit: usize,
    /// How many more could run.
    pub free: usize,
    /// Whether the server is waiting for its matches to end, so that it can stop.
    pub draining: bool,
    /// Whether a login needs a ticket.
    pub tickets: bool,
    /// The worlds that players may start a match of. The first is the server's own.
    pub worlds: Vec<String>,
    /// The matches that are running, oldest first.
    pub matches: Vec<ListedMatch>,
    /// The matches that wait in the save, oldest first.
    pub sleeping: Vec<ListedMatch>,
}

/// One match.
#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
#[non_exhaustive]
pub struct ListedMatch {
    /// The match's code.
    #[schema(value_type = String)]
    pub id: Name,
    /// The name of its world.
    pub world: String,
    /// Whether the match can be joined only by its code.
    pub private: bool,
    /// How many players are online.
    pub players: usize,
    /// How many more would get a place, or null if there is no limit or the match sleeps.
    pub free_places: Option<u32>,
    /// The round's status, or `starting`, `frozen`, `slow`, `asleep` or `unavailable`.
    pub status: String,
    /// The game time, or 0 while the match sleeps.
    #[schema(value_type = u64)]
    pub tick: Tick,
}
