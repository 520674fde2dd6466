//! The lobby, in which players gather and choose before a round, and who else may come.

use crate::wire::value::{EntityId, Name, Tick};
use serde::{Deserialize, Serialize};

/// The lobby, while it is open. Nobody has a body until it closes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lobby {
    /// How many players are in the lobby.
    pub players: u32,
    /// How many players a round needs.
    pub needed: u32,
    /// When the round starts at the latest. It is not known until there are enough players.
    pub starts: Option<Tick>,
    /// Whether the final countdown is running. It does not wait for players to be ready.
    pub counting_down: bool,
    /// Whether players are asked to say that they are ready.
    pub asks_ready: bool,
    /// The teams that may be chosen.
    pub teams: Vec<Name>,
    /// The most players in a team, if there is a limit.
    pub team_size: Option<u32>,
    /// The classes that may be chosen.
    pub classes: Vec<Name>,
    /// The first [`LOBBY_MEMBERS`](crate::limits::LOBBY_MEMBERS) players, lowest id first.
    pub members: Vec<LobbyMember>,
    /// The maker of this private match, while the lobby waits for them to be ready. An older server
    /// does not send it.
    #[serde(default)]
    pub awaited: Option<Name>,
}

/// What one player in the lobby has chosen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LobbyMember {
    /// The id of their card.
    pub id: EntityId,
    /// Whether they have said that they are ready.
    pub ready: bool,
    /// The team that they chose. With none, they are put in one when the round starts.
    pub team: Option<Name>,
    /// Their class.
    pub class: Option<Name>,
    /// Whether the round would have no place for them if it started now. An older server does not
    /// send it.
    #[serde(default)]
    pub sits_out: bool,
}

impl LobbyMember {
    #[doc(hidden)]
    pub fn new(id: EntityId, ready: bool, team: Option<Name>, class: Option<Name>) -> Self {
        Self { id, ready, team, class, sits_out: false }
    }
}

/// Who else may come to the player's match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Access {
    /// Whether the match is unlisted, so that only its code or a ticket leads to it.
    pub private: bool,
    /// Whether the server lets spectators in.
    pub spectators: bool,
}
