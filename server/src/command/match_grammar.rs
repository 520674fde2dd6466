//! How the commands about matches are typed.

use super::action::MatchCommand;
use super::{Command, values};

#[derive(clap::Subcommand)]
pub(super) enum MatchSyntax {
    /// Show each match, running or asleep, with its world and players
    List,
    /// Start a match, and answer with its code
    Create {
        /// A built-in world, or a folder on the server's machine
        world: String,
        /// Its code [default: one is made up]
        #[arg(long, value_parser = values::name)]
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

impl TryFrom<MatchSyntax> for MatchCommand {
    type Error = String;

    fn try_from(syntax: MatchSyntax) -> Result<Self, String> {
        Ok(match syntax {
            MatchSyntax::List => Self::List,
            MatchSyntax::Create { world, id, private } => {
                Self::Create { world, id: id.map(Into::into), private }
            }
            MatchSyntax::Close { id } => Self::Close(id),
            MatchSyntax::Drain => Self::Drain,
            MatchSyntax::Run { id, command: words } => {
                let line = match words[0].trim_start_matches('/') {
                    "match" => return Err("`match run` takes a command for one game".into()),
                    "say" => words.join(" "),
                    _ => shlex::try_join(words.iter().map(String::as_str))
                        .map_err(|why| why.to_string())?,
                };
                Self::Run {
                    id,
                    command: Box::new(Command::parse(&line).map_err(|bad| bad.to_string())?),
                }
            }
        })
    }
}
