//! What a command asks for, sorted by which part of the server carries it out.

use std::path::PathBuf;

/// The meaning of a command. Spellings that mean the same thing give the same value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    /// Changes nothing.
    Query(Query),
    /// Changes the game, at the start of the next tick.
    Game(secondwind_game::Command),
    /// Changes who may log in, or give commands.
    Access(AccessChange),
    /// Disconnects the player of this name.
    Kick(String),
    /// Stops game time.
    Freeze,
    /// Runs this many ticks of a frozen game.
    RunTicks(u32),
    /// Lets game time run.
    Resume,
    /// Is handed to the host's driver.
    Chore(Chore),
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

/// A change to the operators, the bans or the allowlist. Each string is a player's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum AccessChange {
    Op(String),
    Deop(String),
    Ban(String),
    Unban(String),
    AllowlistOn,
    AllowlistOff,
    AllowlistAdd(String),
    AllowlistRemove(String),
}

/// A command that needs files or the process.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Chore {
    /// Report once this step's batch has committed.
    Save,
    /// Copy the save, with this step's batch in it, to a new file.
    Backup(PathBuf),
    /// Load the world again and give it to [`Host::reload`](crate::Host::reload).
    Reload,
    /// Call [`Host::stop`](crate::Host::stop), and exit.
    Stop,
}
