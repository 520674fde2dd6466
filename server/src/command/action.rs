//! What a command asks for, sorted by which part of the server carries it out.

use super::Command;
use secondwind_protocol::Name;
use std::path::PathBuf;
use std::time::Duration;

/// The meaning of a command. Spellings that mean the same thing give the same value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    Match(MatchAction),
    Server(ServerAction),
}

/// A command that one match carries out.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum MatchAction {
    /// Changes nothing.
    Query(Query),
    /// Changes the game, at the start of the next tick.
    Game(secondwind_game::Command),
    /// Stops game time.
    Freeze,
    /// Runs this many ticks of a frozen game.
    RunTicks(u32),
    /// Lets game time run.
    Resume,
    /// Starts the world afresh, with this seed if there is one.
    Reset(Option<u64>),
}

/// A command that needs the accounts, the other matches, files or the process.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ServerAction {
    /// Is about who may log in, chat or give commands.
    Moderate(Moderation),
    Match(MatchCommand),
    /// Saves every match, and copies the save to any `backup`.
    Save {
        backup: Option<PathBuf>,
    },
    Reload,
    Stop,
}

/// A question about the game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Query {
    State {
        path: Option<String>,
    },
    List,
    Stats {
        player: Option<String>,
    },
    MissionStatus,
    /// The grammar has already written the answer.
    Help(String),
}

/// A command about accounts and what they may do. Each lone string is a player's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Moderation {
    Op(String),
    Deop(String),
    Kick { player: String, reason: String },
    Ban { player: String, terms: Terms, address_too: bool },
    Unban(String),
    Mute { player: String, terms: Terms },
    Unmute(String),
    ListBans,
    ResetAccount(String),
    DeleteAccount(String),
    AllowlistOn,
    AllowlistOff,
    AllowlistAdd(String),
    AllowlistRemove(String),
}

/// A command about matches. Each lone string is a match's code.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum MatchCommand {
    List,
    Create { world: String, id: Option<Name>, private: bool },
    Close(String),
    Run { id: String, command: Box<Command> },
    Drain,
}

/// How long a ban or a mute lasts, and why it was given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Terms {
    /// `None` is until it is lifted.
    pub duration: Option<Duration>,
    /// Empty if none was given.
    pub reason: String,
}
