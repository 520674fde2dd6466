//! The one parser of admin commands. The console, `ctl`, HTTP, chat and scenarios all use it.

// The parts, in layers from the top down. Each imports only from the layers below its own.
mod grammar;

mod action;
mod game_grammar;

mod moderation;

mod reply;
mod values;

pub(crate) use action::{Action, MatchAction, MatchCommand, Query, ServerAction, TickCommand};
pub(crate) use grammar::prepare_grammar;
pub(crate) use moderation::{AccountCommand, AllowlistCommand, Moderation, Player, Terms};
pub use reply::Reply;
pub(crate) use reply::{NO_MATCHES, chat_text, never_joined, old_rules_stay};

use std::fmt;

/// The longest command.
const COMMAND_BYTES: usize = 2048;

/// An admin command that has been understood, and may yet be refused.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    line: String,
    action: Action,
}

/// Why a line is not a command.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadCommand(String);

impl Command {
    /// Reads a line, with or without a leading `/`.
    pub fn parse(line: &str) -> Result<Self, BadCommand> {
        if line.len() > COMMAND_BYTES {
            return Err(BadCommand(format!("a command is at most {COMMAND_BYTES} bytes")));
        }
        let line = line.trim();
        let line = line.strip_prefix('/').unwrap_or(line);
        if line.chars().any(|char| char.is_control() && char != '\t') {
            return Err(BadCommand("a command is one line, with no control characters".into()));
        }
        let words = match line.strip_prefix("say ") {
            // Speech is not shell words: it has apostrophes.
            Some(text) => vec!["say".into(), "--".into(), text.into()],
            None => shlex::split(line).ok_or(BadCommand("a quote is not closed".into()))?,
        };
        let Some(first) = words.first() else {
            return Err(BadCommand("there is no command; `help` lists them".into()));
        };
        // clap reads the first word as a program's path, and would take `notes/stop.txt` for
        // `stop`.
        if first.contains(['/', '\\', '.']) {
            return Err(BadCommand(format!("`{first}` is no command; `help` lists them")));
        }
        let action = grammar::parse(words).map_err(BadCommand)?;
        if let Action::Server(ServerAction::Match(MatchCommand::Run { command, .. })) = &action {
            Self::for_one_match(command)?;
        }
        Ok(Self { line: line.to_owned(), action })
    }

    /// Reads a command that is already split into words, as by a shell.
    pub fn from_words(words: &[impl AsRef<str>]) -> Result<Self, BadCommand> {
        let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
        match words[..] {
            ["say" | "/say", ..] => Self::parse(&words.join(" ")),
            _ => Self::parse(&shlex::try_join(words).map_err(|why| BadCommand(why.to_string()))?),
        }
    }

    /// Reads the words that follow `match run ID`.
    pub(crate) fn for_one_match(words: &[String]) -> Result<Self, BadCommand> {
        match words[0].trim_start_matches('/') {
            "match" => Err(BadCommand("`match run` takes a command for one game".into())),
            _ => Self::from_words(words),
        }
    }

    /// The first word of every command.
    pub fn names() -> Vec<String> {
        grammar::names()
    }

    /// Whether it changes a match's game, by a tick or by starting it afresh.
    pub(crate) fn changes_game(&self) -> bool {
        matches!(self.action, Action::Match(MatchAction::Game(_) | MatchAction::Reset { .. }))
    }

    /// Whether it is `link` or `stall`.
    #[doc(hidden)]
    pub fn changes_link(&self) -> bool {
        matches!(
            self.action,
            Action::Server(ServerAction::Link { .. } | ServerAction::Stall { .. })
        )
    }

    /// Whether it changes the game, and so waits for a tick.
    pub fn needs_tick(&self) -> bool {
        match &self.action {
            Action::Match(action) => matches!(action, MatchAction::Game(_)),
            Action::Server(ServerAction::Match(MatchCommand::Run { command, .. })) => {
                Self::for_one_match(command).is_ok_and(|command| command.needs_tick())
            }
            Action::Server(_) => false,
        }
    }

    pub(crate) fn action(&self) -> &Action {
        &self.action
    }

    /// Logs that `by` has given it.
    pub(crate) fn log(&self, by: &str) {
        // Looking changes nothing, and a driver in lockstep steps many times a second.
        match self.action {
            Action::Match(MatchAction::Query(_) | MatchAction::Tick(TickCommand::Step { .. }))
            | Action::Server(ServerAction::Match(MatchCommand::List)) => {
                tracing::debug!(by, command = self.line, "admin command");
            }
            _ => tracing::info!(by, command = self.line, "admin command"),
        }
    }
}

impl From<secondwind_game::Command> for Command {
    fn from(command: secondwind_game::Command) -> Self {
        Self { line: format!("{command:?}"), action: Action::Match(MatchAction::Game(command)) }
    }
}

/// The line as it was typed, if it was.
impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(line: &str) -> String {
        Command::parse(line).unwrap_err().to_string()
    }

    #[test]
    fn an_unknown_command_suggests_the_nearest() {
        assert!(refusal("reviv ana").contains("'revive'"), "{}", refusal("reviv ana"));
    }

    #[test]
    fn a_path_that_ends_in_a_command_is_not_one() {
        for line in ["stop.txt", "notes/stop", "//stop", "stop/", "stop."] {
            assert!(refusal(line).contains("is no command"), "{line}");
        }
    }

    #[test]
    fn a_bad_word_lists_those_allowed() {
        assert!(refusal("damage ana 5 --cause magic").contains("melee, projectile"));
    }

    #[test]
    fn numbers_may_be_negative_but_must_be_finite() {
        assert!(Command::parse("/tp ana -1.5 64 -2").unwrap().needs_tick());
        assert!(refusal("tp ana NaN 64 0").contains("must be a number"));
        assert!(refusal("damage ana -5").contains("from 0"));
    }

    #[test]
    fn speech_is_taken_as_typed() {
        let Action::Match(MatchAction::Game(secondwind_game::Command::Say { text })) =
            Command::parse("say --don't  go").unwrap().action
        else {
            panic!("not speech")
        };
        assert_eq!(text, ["--don't  go"]);
    }

    #[test]
    fn both_spellings_abandon_the_mission() {
        for line in ["mission abandon", "/esc mission abandon"] {
            assert!(matches!(
                Command::parse(line).unwrap().action,
                Action::Match(MatchAction::Game(secondwind_game::Command::Abandon))
            ));
        }
    }

    #[test]
    fn one_line_leaves_nothing_behind_for_the_next() {
        let first = refusal("damage ana");
        Command::parse("damage ana 5 --cause fall --by bo").unwrap();
        Command::parse("help damage").unwrap();
        assert_eq!(refusal("damage ana"), first);
    }

    #[test]
    fn a_line_that_is_too_long_or_empty_is_refused() {
        assert!(refusal(&"x".repeat(COMMAND_BYTES + 1)).contains("at most"));
        assert!(refusal(" ").contains("help"));
    }
}
