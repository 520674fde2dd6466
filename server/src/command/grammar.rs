//! How commands are typed. Each variant's doc comment is its help text.

use super::action::{Action, MatchAction, Query, ServerAction};
use super::game_grammar::GameSyntax;
use super::match_grammar::MatchSyntax;
use super::moderation_grammar::ModerationSyntax;
use crate::lock::lock;
use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, MutexGuard};

/// Building the grammar costs far more than parsing a line, so it is built once. clap needs `&mut`
/// to parse, hence the lock, which is held only while one line is read.
static GRAMMAR: LazyLock<Mutex<clap::Command>> = LazyLock::new(|| {
    let mut grammar = Syntax::command().mut_subcommands(|verb| verb.allow_negative_numbers(true));
    // clap finishes building each command when a line first reaches it, so reach them all now.
    // Its own `build` would do that too, but also changes what `help help` says.
    for mut words in all_commands(&grammar) {
        words.push("--help".into());
        let _ = grammar.try_get_matches_from_mut(words);
    }
    Mutex::new(grammar)
});

/// The words that lead to each command under `parent`, at any depth.
fn all_commands(parent: &clap::Command) -> Vec<Vec<String>> {
    let mut paths = Vec::new();
    for command in parent.get_subcommands() {
        let name = command.get_name().to_owned();
        for mut path in all_commands(command) {
            path.insert(0, name.clone());
            paths.push(path);
        }
        paths.push(vec![name]);
    }
    paths
}

fn grammar() -> MutexGuard<'static, clap::Command> {
    lock(&GRAMMAR)
}

/// Builds the grammar now, so that the first command in chat does not build it on the game's time.
pub(crate) fn prepare_grammar() {
    LazyLock::force(&GRAMMAR);
}

/// The first word of every command.
pub(super) fn names() -> Vec<String> {
    grammar().get_subcommands().map(|verb| verb.get_name().to_owned()).collect()
}

/// What a line's words ask for, or what is wrong with them.
pub(super) fn parse(words: Vec<String>) -> Result<Action, String> {
    let matches = grammar().try_get_matches_from_mut(words);
    match matches.and_then(|matches| Syntax::from_arg_matches(&matches)) {
        Ok(syntax) => syntax.try_into(),
        Err(help) if help.kind() == ErrorKind::DisplayHelp => {
            Ok(Action::Match(MatchAction::Query(Query::Help(help.to_string().trim().to_owned()))))
        }
        Err(error) => Err(shorten(&error.to_string())),
    }
}

/// clap's message, without the heading and the footer that suit only a shell.
fn shorten(message: &str) -> String {
    let message = message.split("For more information").next().unwrap_or_default();
    message.trim_start_matches("error: ").trim().replace("\n\n", "\n")
}

/// Admin commands. WHO is a player's name or an NPC's tag.
#[derive(Parser)]
#[command(multicall = true, color = clap::ColorChoice::Never, help_template = "{about}\n\n{all-args}")]
#[command(subcommand_help_heading = "Commands", subcommand_value_name = "COMMAND")]
enum Syntax {
    /// Show the state as JSON, or one path of it such as players.ana.health
    State { path: Option<String> },
    /// Show who is online
    List,
    /// Show totals of downs, revives and deaths
    Stats { player: Option<String> },
    #[command(flatten)]
    Game(GameSyntax),
    /// Ask how the round stands, or give it up
    #[command(subcommand)]
    Mission(Mission),
    /// `esc mission ...` is the same as `mission ...`
    #[command(subcommand)]
    Esc(Esc),
    #[command(flatten)]
    Moderation(ModerationSyntax),
    /// List, start or close matches, on a server started with --matches
    #[command(subcommand)]
    Match(MatchSyntax),
    /// Stop game time, or move it by hand
    #[command(subcommand)]
    Tick(Tick),
    /// Save now, and answer once it is on disk
    Save,
    /// Write a consistent copy of the save to a new file
    Backup { file: PathBuf },
    /// Read the world's files again, keeping the old rules if they are bad
    Reload,
    /// Throw the game away and start the world afresh. Everyone must join again, and accounts stay
    Reset {
        /// Start it with this seed, in place of the one it has
        #[arg(long, value_name = "N")]
        seed: Option<u64>,
    },
    /// Save, tell the clients and exit
    Stop,
}

#[derive(Subcommand)]
enum Mission {
    /// Say which state holds, and why
    Status,
    /// Fail the round
    Abandon,
}

#[derive(Subcommand)]
enum Esc {
    /// Ask how the round stands, or give it up
    #[command(subcommand)]
    Mission(Mission),
}

#[derive(Subcommand)]
enum Tick {
    /// Stop game time. Connections stay up, and commands and requests wait
    Freeze,
    /// Run this many ticks of a frozen game
    Step {
        #[arg(default_value_t = 1, value_parser = clap::value_parser!(u32).range(..=1_000_000))]
        ticks: u32,
    },
    /// Let game time run
    Resume,
}

impl TryFrom<Syntax> for Action {
    type Error = String;

    fn try_from(syntax: Syntax) -> Result<Self, String> {
        let query = |query| Self::Match(MatchAction::Query(query));
        let game = |command| Self::Match(MatchAction::Game(command));
        Ok(match syntax {
            Syntax::State { path } => query(Query::State { path }),
            Syntax::List => query(Query::List),
            Syntax::Stats { player } => query(Query::Stats { player }),
            Syntax::Game(command) => game(command.into()),
            Syntax::Mission(mission) | Syntax::Esc(Esc::Mission(mission)) => match mission {
                Mission::Status => query(Query::MissionStatus),
                Mission::Abandon => game(secondwind_game::Command::Abandon),
            },
            Syntax::Tick(Tick::Freeze) => Self::Match(MatchAction::Freeze),
            Syntax::Tick(Tick::Step { ticks }) => Self::Match(MatchAction::RunTicks(ticks)),
            Syntax::Tick(Tick::Resume) => Self::Match(MatchAction::Resume),
            Syntax::Reset { seed } => Self::Match(MatchAction::Reset(seed)),
            Syntax::Moderation(command) => {
                Self::Server(ServerAction::Moderate(command.try_into()?))
            }
            Syntax::Match(command) => Self::Server(ServerAction::Match(command.try_into()?)),
            Syntax::Save => Self::Server(ServerAction::Save { backup: None }),
            Syntax::Backup { file } => Self::Server(ServerAction::Save { backup: Some(file) }),
            Syntax::Reload => Self::Server(ServerAction::Reload),
            Syntax::Stop => Self::Server(ServerAction::Stop),
        })
    }
}
