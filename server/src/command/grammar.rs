//! Reads a command's words, with one grammar for all commands.

use super::action::{Action, MatchAction, Query, ServerAction};
use super::game_grammar::GameSyntax;
use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use parking_lot::Mutex;
use std::sync::LazyLock;

/// Building the grammar costs far more than parsing a line, so it is built once. clap needs `&mut`
/// to parse, hence the lock, which is held only while one line is read.
static GRAMMAR: LazyLock<Mutex<clap::Command>> = LazyLock::new(|| {
    let mut grammar = Syntax::command().mut_subcommands(|verb| verb.allow_negative_numbers(true));
    // clap would otherwise finish building each command when a line first reaches it.
    grammar.build();
    Mutex::new(grammar)
});

/// Builds the grammar now, so that the first command in chat does not build it on the game's time.
pub(crate) fn prepare_grammar() {
    LazyLock::force(&GRAMMAR);
}

/// The first word of every command.
pub(super) fn names() -> Vec<String> {
    GRAMMAR.lock().get_subcommands().map(|verb| verb.get_name().to_owned()).collect()
}

/// What a line's words ask for, or what is wrong with them.
pub(super) fn parse(words: Vec<String>) -> Result<Action, String> {
    let matches = GRAMMAR.lock().try_get_matches_from_mut(words);
    match matches.and_then(|matches| Syntax::from_arg_matches(&matches)) {
        Ok(syntax) => Ok(syntax.into()),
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
    #[command(flatten)]
    Match(MatchAction),
    #[command(flatten)]
    Game(GameSyntax),
    /// Ask how the round stands, or give it up
    #[command(subcommand)]
    Mission(Mission),
    /// `esc mission ...` is the same as `mission ...`
    #[command(subcommand)]
    Esc(Esc),
    #[command(flatten)]
    Server(ServerAction),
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

impl From<Syntax> for Action {
    fn from(syntax: Syntax) -> Self {
        Self::Match(match syntax {
            Syntax::Match(action) => action,
            Syntax::Game(command) => MatchAction::Game(command.into()),
            Syntax::Mission(mission) | Syntax::Esc(Esc::Mission(mission)) => match mission {
                Mission::Status => MatchAction::Query(Query::MissionStatus),
                Mission::Abandon => MatchAction::Game(secondwind_game::Command::Abandon),
            },
            Syntax::Server(action) => return Self::Server(action),
        })
    }
}
