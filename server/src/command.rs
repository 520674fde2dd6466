//! The one parser of admin commands. The console, `ctl`, HTTP, chat and scenarios all use it.

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use secondwind_protocol::limits;
use std::{fmt, path::PathBuf};

/// The longest command.
pub(crate) const COMMAND_BYTES: usize = 2048;

/// An admin command that has been understood, and may yet be refused.
#[derive(Clone, Debug)]
pub struct Command {
    line: String,
    pub(crate) verb: Verb,
}

/// Why a line is not a command.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadCommand(String);

/// Admin commands. WHO is a player's name or an NPC's tag.
#[derive(Clone, Debug, Parser)]
#[command(multicall = true, color = clap::ColorChoice::Never, help_template = "{about}\n\n{all-args}")]
#[command(subcommand_help_heading = "Commands", subcommand_value_name = "COMMAND")]
pub(crate) enum Verb {
    /// Show the state as JSON, or one path of it such as players.ana.health
    State { path: Option<String> },
    /// Show who is online
    List,
    /// Show totals of downs, revives and deaths
    Stats { player: Option<String> },
    #[command(flatten)]
    Game(secondwind_game::Command),
    /// Ask how the round stands, or give it up
    #[command(subcommand)]
    Mission(Mission),
    /// `esc mission ...` is the same as `mission ...`
    #[command(subcommand)]
    Esc(Esc),
    /// Let a player run commands in chat
    Op {
        #[arg(value_parser = name)]
        player: String,
    },
    /// Take that away
    Deop {
        #[arg(value_parser = name)]
        player: String,
    },
    /// Disconnect a player
    Kick {
        #[arg(value_parser = name)]
        player: String,
    },
    /// Disconnect a player and refuse their logins
    Ban {
        #[arg(value_parser = name)]
        player: String,
    },
    /// Lift a ban
    Unban {
        #[arg(value_parser = name)]
        player: String,
    },
    /// Admit only listed players and operators
    #[command(subcommand)]
    Allowlist(Allowlist),
    /// Stop game time, or move it by hand
    #[command(subcommand)]
    Tick(Clock),
    /// Save now, and answer once it is on disk
    Save,
    /// Write a consistent copy of the save to a new file
    Backup { file: PathBuf },
    /// Read the world's files again, keeping the old rules if they are bad
    Reload,
    /// Save, tell the clients and exit
    Stop,
    #[command(skip)]
    Help(String),
}

#[derive(Clone, Debug, Subcommand)]
pub(crate) enum Mission {
    /// Say which state holds, and why
    Status,
    /// Fail the round
    Abandon,
}

#[derive(Clone, Debug, Subcommand)]
pub(crate) enum Esc {
    /// Ask how the round stands, or give it up
    #[command(subcommand)]
    Mission(Mission),
}

#[derive(Clone, Debug, Subcommand)]
pub(crate) enum Allowlist {
    /// Refuse logins that are not listed. Those who are online stay
    On,
    /// Admit anyone
    Off,
    /// List a player
    Add {
        #[arg(value_parser = name)]
        player: String,
    },
    /// Take a player off the list
    Remove {
        #[arg(value_parser = name)]
        player: String,
    },
}

#[derive(Clone, Debug, Subcommand)]
pub(crate) enum Clock {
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

fn name(text: &str) -> Result<String, String> {
    limits::check_name(text).map(|()| text.to_owned())
}

fn grammar() -> clap::Command {
    Verb::command().mut_subcommands(|verb| verb.allow_negative_numbers(true))
}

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
        // clap reads the first word as a program's path, and would take `notes/stop.txt` for `stop`.
        if first.contains(['/', '\\', '.']) {
            return Err(BadCommand(format!("`{first}` is no command; `help` lists them")));
        }
        let parsed =
            grammar().try_get_matches_from(words).and_then(|found| Verb::from_arg_matches(&found));
        let verb = match parsed {
            Ok(Verb::Mission(mission) | Verb::Esc(Esc::Mission(mission))) => match mission {
                Mission::Status => Verb::Mission(Mission::Status),
                Mission::Abandon => Verb::Game(secondwind_game::Command::Abandon),
            },
            Ok(verb) => verb,
            Err(help) if help.kind() == ErrorKind::DisplayHelp => {
                Verb::Help(help.to_string().trim().into())
            }
            Err(error) => {
                let text = error.to_string();
                let text = text.split("For more information").next().unwrap_or_default();
                return Err(BadCommand(
                    text.trim_start_matches("error: ").trim().replace("\n\n", "\n"),
                ));
            }
        };
        Ok(Self { line: line.to_owned(), verb })
    }

    /// The first word of every command.
    pub fn names() -> Vec<String> {
        let grammar = grammar();
        grammar
            .get_subcommands()
            .map(clap::Command::get_name)
            .chain(["help"])
            .map(String::from)
            .collect()
    }

    /// Whether it changes the game, and so waits for a tick.
    pub fn needs_tick(&self) -> bool {
        matches!(self.verb, Verb::Game(_))
    }
}

/// The line as it was typed.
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
        let Verb::Game(secondwind_game::Command::Say { text }) =
            Command::parse("say --don't  go").unwrap().verb
        else {
            panic!("not speech")
        };
        assert_eq!(text, ["--don't  go"]);
    }

    #[test]
    fn both_spellings_abandon_the_mission() {
        for line in ["mission abandon", "/esc mission abandon"] {
            assert!(matches!(
                Command::parse(line).unwrap().verb,
                Verb::Game(secondwind_game::Command::Abandon)
            ));
        }
    }

    #[test]
    fn a_line_that_is_too_long_or_empty_is_refused() {
        assert!(refusal(&"x".repeat(COMMAND_BYTES + 1)).contains("at most"));
        assert!(refusal(" ").contains("help"));
    }
}
