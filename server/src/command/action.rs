//! What a command asks for, sorted by which part of the server carries it out. Doc comments on
//! variants and fields are the commands' help text.

use super::moderation::Moderation;
use super::values::{checked, on_or_off, player_and_input, stall};
use crate::link::Link;
use crate::names::check_code;
use clap::Subcommand;
use secondwind_protocol::limits::check_name;
use std::path::PathBuf;
use std::time::Duration;

/// The meaning of a command. Spellings that mean the same thing give the same value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    Match(MatchAction),
    Server(ServerAction),
}

/// A command that one match carries out.
#[derive(Clone, Debug, PartialEq, Subcommand)]
pub(crate) enum MatchAction {
    #[command(flatten)]
    Query(Query),
    /// Changes the game, at the start of the next tick.
    #[command(skip)]
    Game(secondwind_game::Command),
    /// Stop game time, or move it by hand
    #[command(subcommand)]
    Tick(TickCommand),
    /// Throw the game away and start the world afresh. Everyone must join again, and accounts stay
    Reset {
        /// Start it with this seed, in place of the one it has
        #[arg(long, value_name = "N")]
        seed: Option<u64>,
    },
}

/// A question about the game, which changes nothing.
#[derive(Clone, Debug, PartialEq, Subcommand)]
pub(crate) enum Query {
    /// Show the state as JSON, or one path of it such as players.ana.health
    State { path: Option<String> },
    /// Show who is online
    List,
    /// Show totals of downs, revives and deaths
    Stats { player: Option<String> },
    #[command(skip)]
    MissionStatus,
    /// The grammar has already written the answer.
    #[command(skip)]
    Help(String),
}

#[derive(Clone, Debug, PartialEq, Subcommand)]
pub(crate) enum TickCommand {
    /// Stop game time. Connections stay up, and commands and requests wait
    Freeze,
    /// Run this many ticks of a frozen game
    Step {
        #[arg(default_value_t = 1, value_parser = clap::value_parser!(u32).range(..=1_000_000))]
        ticks: u32,
        /// Run none unless this player's input of this number has arrived. It may be repeated
        #[arg(long, value_name = "PLAYER=INPUT", value_parser = player_and_input)]
        if_heard: Vec<(String, u32)>,
    },
    /// Let game time run
    Resume,
}

/// A command that needs the accounts, the other matches, files or the process.
#[derive(Clone, Debug, PartialEq, Subcommand)]
pub(crate) enum ServerAction {
    #[command(flatten)]
    Moderate(Moderation),
    /// List, start or close matches, on a server started with --matches
    #[command(subcommand)]
    Match(MatchCommand),
    /// Put a bad network before a player, for as long as their connection lasts
    Link {
        #[arg(value_parser = checked(check_name))]
        player: String,
        /// perfect, lan, wifi, far, awful or dire, or numbers such as rtt=120,jitter=20,loss=5
        link: Link,
    },
    /// Hold up all of a player's packets, both ways, and then let them through at once
    Stall {
        #[arg(value_parser = checked(check_name))]
        player: String,
        #[arg(value_parser = stall)]
        seconds: Duration,
    },
    /// Write a player's packets, decoded, to a file of JSON lines in the data folder
    Trace {
        #[arg(value_parser = checked(check_name))]
        player: String,
        #[arg(value_name = "on|off", value_parser = on_or_off(), action = clap::ArgAction::Set)]
        is_on: bool,
    },
    /// Save now, and answer once it is on disk
    Save,
    /// Write a consistent copy of the save to a new file
    Backup { file: PathBuf },
    /// Read the world's files again, keeping the old rules if they are bad
    Reload,
    /// Save, tell the clients and exit
    Stop,
}

#[derive(Clone, Debug, PartialEq, Subcommand)]
pub(crate) enum MatchCommand {
    /// Show each match, running or asleep, with its world and players
    List,
    /// Start a match, and answer with its code
    Create {
        /// A built-in world, or a folder on the server's machine
        world: String,
        /// Its code [default: one is made up]
        #[arg(long, value_parser = checked(check_code))]
        id: Option<String>,
        /// Let players in only by its code, or where tickets are needed, by one that names it
        #[arg(long)]
        private: bool,
    },
    /// End a match, tell its players and delete its save
    Close { id: String },
    /// Run a command in one match
    Run {
        id: String,
        #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        command: Vec<String>,
    },
    /// Start no new match, and stop once the others have ended
    Drain,
}
