//! The list of a server's matches, which other threads read without troubling the game's.

use secondwind_protocol::{Name, Tick};
use serde::Serialize;
use tokio::sync::watch;

/// Gives the latest list.
pub(crate) type Directory = watch::Receiver<Listing>;

/// A server's matches, at most half a second old.
#[derive(Clone, Debug, Default, Serialize, utoipa::ToSchema)]
pub(crate) struct Listing {
    /// The most that may run at once.
    pub limit: usize,
    /// How many more could be started.
    pub free: usize,
    /// Whether the server is waiting for its matches to end, so that it can stop.
    pub draining: bool,
    /// Whether a login needs a ticket.
    pub tickets: bool,
    /// The worlds that players may start a match of. The first is the server's own.
    pub worlds: Vec<String>,
    /// The oldest comes first.
    pub matches: Vec<ListedMatch>,
}

/// One match.
#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub(crate) struct ListedMatch {
    /// Its code.
    #[schema(value_type = String)]
    pub id: Name,
    /// The name of its world.
    pub world: String,
    /// Whether it can be joined only by its code.
    pub private: bool,
    /// How many players are online.
    pub players: usize,
    /// How many more would get a place, or null if there is no limit.
    pub free_places: Option<u32>,
    /// Its round's status, or `starting`, `frozen` or `slow`.
    pub status: String,
    /// Its game time.
    #[schema(value_type = u64)]
    pub tick: Tick,
}
