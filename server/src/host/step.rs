//! What a match is given before a step, and what the step gives back.

use super::saves::GameChanges;
use super::session::{Connection, Rights};
use crate::command::{Command, Reply};
use crate::handle::{CommandId, ConnId};
use secondwind_game::WorldConfig;
use secondwind_protocol::hud::Access;
use secondwind_protocol::{Goodbye, Name, Packet, Stamped};
use serde_json::Value;
use std::sync::Arc;
use std::time::Duration;
use uuid::Uuid;

/// Something that the server tells a match.
#[derive(Clone, Debug)]
pub(crate) enum Input {
    Arrival(Box<Arrival>),
    /// A packet, and how long before the step it arrived.
    Packet(ConnId, Packet, Duration),
    /// Either end has closed the connection, for this reason.
    Closed(ConnId, Goodbye),
    /// A connection's round trip, which bounds how far into the past its attacks are judged.
    RoundTrip(ConnId, Duration),
    /// The percentage of a connection's latest packets that were lost.
    Loss(ConnId, u8),
    Rights(ConnId, Rights),
    Notice(ConnId, String),
    /// A notice for everyone.
    Announcement(&'static str),
    /// A command, after the name of whoever gave it.
    Command(CommandId, String, Box<Command>),
    /// The world as `reload` has read it again.
    Reload(CommandId, Arc<WorldConfig>),
    /// This player's account has been deleted.
    Forget(Name),
    /// This player has been banned.
    Expel(Name),
    Freeze(bool),
    /// While the server is short of time, clients see half as far, terrain comes more slowly and
    /// newcomers are refused. The rules do not change.
    Overloaded(bool),
}

/// A connection whose hello the server has accepted. The match may still have no room for it.
#[derive(Clone, Debug)]
pub(crate) struct Arrival {
    pub conn: ConnId,
    pub connection: Connection,
    /// A spectator has none.
    pub name: Option<Name>,
    pub uuid: Uuid,
    pub display_name: Option<String>,
    /// The team that the player's ticket names.
    pub team: Option<Name>,
    pub rights: Rights,
    /// The code to tell the client, by which it can come back to this match.
    pub match_code: Option<Name>,
    /// Whether the player made this private match.
    pub is_maker: bool,
    /// Whether the player, if they are the maker, wants the lobby to wait for them.
    pub holds_lobby: bool,
    pub access: Access,
}

/// What one step of a [`Host`](super::Host) produced.
#[derive(Clone, Debug, Default)]
pub struct Step {
    /// Everything that happened.
    pub events: Vec<Stamped>,
    /// The replies to commands.
    pub replies: Vec<(CommandId, Reply)>,
    /// The next bytes of the recording, if the host keeps one.
    pub recording: Vec<u8>,
    pub(crate) ticks: u32,
    /// How many calls to scripts failed. Only a few of them are events.
    pub(crate) script_failures: u64,
    pub(crate) packets: Vec<(ConnId, Packet)>,
    /// The next lines of the players' traces.
    pub(crate) traces: Vec<(Name, Value)>,
    /// The arrivals that got a session, and those that did not.
    pub(crate) admitted: Vec<ConnId>,
    pub(crate) refused: Vec<(ConnId, Goodbye)>,
    /// The sessions that the match has ended.
    pub(crate) goodbyes: Vec<(ConnId, Goodbye)>,
    /// Commands that wait for a frozen game to tick. Their replies come when it does.
    pub(crate) queued: Vec<CommandId>,
    /// Commands from operators' chat that only the server can carry out.
    pub(crate) for_server: Vec<(ConnId, Name, Command)>,
    /// Whether the game was thrown away, so that `save` holds the whole of a new one.
    pub(crate) was_reset: bool,
    /// The world that a `reload` has put in play.
    pub(crate) reloaded: Option<Arc<WorldConfig>>,
    pub(crate) save: Option<GameChanges>,
}
