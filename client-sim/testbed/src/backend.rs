//! What a [`Sim`](super::Sim) needs of a server and the network to it.

use crate::events::EventLog;
use crate::invariants::BrokenInvariant;
use secondwind::Link;
use secondwind::{Command, ReportBuilder, ServerCore};
use secondwind_protocol::{Goodbye, Packet, Stamped, Tick};
use serde_json::Value;
use std::error::Error;
use std::time::Duration;

/// Why a [`Sim`](super::Sim) could not do what it was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SimError {
    /// The server would not run a command, or has no such state path.
    #[error("{0}")]
    Refused(String),
    /// No bot of this name has joined.
    #[error("no bot called `{}` has joined", .0.escape_debug())]
    NoSuchBot(String),
    /// The bot's connection has ended, or the server never let it in.
    #[error("{0} is not connected: {1}")]
    Disconnected(String, Goodbye),
    /// A call to a script or a hook failed, and was undone. The game can go on.
    #[error("{0}")]
    Script(String),
    /// Something that must hold of every game did not.
    #[error("an invariant is broken: {0}")]
    Invariant(#[from] BrokenInvariant),
    /// The bots and the server never caught up with each other.
    #[error("gave up waiting for {0}")]
    Stalled(&'static str),
    /// The server, its save or a socket failed.
    #[error(transparent)]
    Broken(Box<dyn Error + Send + Sync>),
}

pub(super) fn broken(error: impl Into<Box<dyn Error + Send + Sync>>) -> SimError {
    SimError::Broken(error.into())
}

/// One connection. No two of a run share a number, even across restarts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ConnectionId(pub u32);

/// The code of the only match of a server that has one.
pub(super) const MAIN: &str = "main";

/// A server whose matches move only when they are told to, and all together. Each `code` names one.
pub(super) trait Backend: Send {
    /// With no `seed` for the connection's link, it gets the next of the backend's own.
    fn connect(&mut self, conn: ConnectionId, seed: Option<u64>) -> Result<(), SimError>;

    /// A server and a network that go on just as these would, if they are in this thread.
    fn try_clone(&self) -> Option<Box<dyn Backend>> {
        None
    }

    fn send(&mut self, conn: ConnectionId, packet: Packet);

    /// The same, for a packet that was sent this long before the coming step. A real network times its own.
    fn send_early(&mut self, conn: ConnectionId, packet: Packet, _early: Duration) {
        self.send(conn, packet);
    }

    /// Hands over what has reached the clients' ends.
    fn receive(&mut self, deliver: &mut dyn FnMut(ConnectionId, Packet));

    /// Lets packets travel and the server answer them, while the game stands still.
    fn step(&mut self) -> Result<(), SimError>;

    /// Runs one tick. Returns the reason for each waiting command that the tick refused.
    fn tick(&mut self) -> Result<Vec<String>, SimError>;

    /// Runs a command and returns its answer, or null if it has to wait for a tick.
    fn submit(&mut self, code: Option<&str>, command: Command) -> Result<Value, SimError>;

    /// The value at a state path, or the whole state.
    fn state(&mut self, code: Option<&str>, path: Option<&str>) -> Result<Value, SimError>;

    /// How many players were connected at the last step, whether or not the game knows yet.
    fn online(&self) -> usize;

    /// Stops or crashes the server, and starts it again from its save.
    fn restart(&mut self, crash: bool) -> Result<(), SimError>;

    /// A match's latest tick, or 0 if it is not running.
    fn now(&self, code: &str) -> Tick;

    fn events(&self) -> &EventLog;

    /// The error of the first script to fail since the last call.
    fn take_script_failure(&mut self) -> Option<String>;

    /// Shows `report` a match as it is now, with these events.
    fn capture(
        &self,
        code: &str,
        report: &mut ReportBuilder,
        events: &[Stamped],
    ) -> Result<(), SimError>;

    /// A match's recording since it last started, if one is being kept.
    fn recording(&self, _code: &str) -> Option<&[u8]> {
        None
    }

    /// The network's time, which goes on while the game's stands still.
    fn clock(&self) -> Duration;

    /// Whether every packet arrives at once.
    fn is_instant(&self) -> bool;

    /// The server, if it is in this thread.
    fn server(&self) -> Option<&ServerCore>;

    /// Changes the link of every connection, and of those to come.
    fn set_link(&mut self, _link: Link) -> Result<(), SimError> {
        Err(SimError::Refused("over QUIC, only `/link PLAYER NAME` changes a link".into()))
    }

    /// The switch that keeps any save from committing, if there is one.
    fn disk_full(&mut self) -> Option<&mut bool> {
        None
    }
}
