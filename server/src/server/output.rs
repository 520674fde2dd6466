//! What the pure server hands its driver.

use crate::command::Reply;
use crate::handle::{CommandId, ConnId};
use crate::link::LinkChange;
use crate::router::News;
use crate::save::Batch;
use crate::world::WorldSource;
use secondwind_protocol::{Name, Packet, Tick};
use serde_json::Value;
use std::path::PathBuf;

/// Output queued since the driver last asked. The driver acts on the fields in their order.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// What `link` and `stall` ask of the network before these connections.
    pub link_changes: Vec<(ConnId, LinkChange)>,
    /// To be sent in this order. [`Packet::Close`] ends its connection.
    pub packets: Vec<(ConnId, Packet)>,
    /// The next lines of the players' traces.
    pub traces: Vec<(Name, Value)>,
    /// What has happened to the matches.
    pub news: Vec<News>,
    /// What is to be saved. It is often empty.
    pub save: Batch,
    /// The answers to commands.
    pub answers: Vec<Answered>,
    /// Work that needs files or the process, for these commands.
    pub tasks: Vec<(CommandId, Task)>,
}

/// The answer to a command.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answered {
    /// The command.
    pub id: CommandId,
    /// The command's result, or why it was refused.
    pub reply: Reply,
    /// The match is frozen, so the command has not run yet. A second answer comes when it has.
    pub queued: bool,
    /// The time in the match that it was for, or 0.
    pub tick: Tick,
    /// Whether to hold the answer until all saves so far are on the disk. Whoever drives a frozen
    /// match may crash the server next, and a ban should outlast a kill once it has been answered.
    pub waits_for_save: bool,
}

/// Work that only a driver can do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Task {
    /// Commit every batch so far, copy the save to any `backup`, and tell
    /// [`ServerCore::finish_task`](crate::ServerCore::finish_task).
    Save {
        /// A file that does not exist yet.
        backup: Option<PathBuf>,
    },
    /// Open or close a place for a player's trace. Tell
    /// [`ServerCore::set_traced`](crate::ServerCore::set_traced), and then `finish_task`.
    Trace {
        /// The player.
        player: Name,
        /// Whether it begins.
        is_on: bool,
    },
    /// Load these worlds, and tell [`ServerCore::finish_load`](crate::ServerCore::finish_load).
    Load(Vec<WorldSource>),
    /// Call [`ServerCore::stop`](crate::ServerCore::stop), make the last save and exit.
    Stop,
}
