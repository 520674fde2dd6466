//! The command line. It uses only what the library makes public.

mod check;
mod console;
mod log;
mod replay;
mod serve;
mod signals;

use clap::{Args, CommandFactory, Parser, Subcommand};
use secondwind::{Admin, AdminError, Answer, Command, LoadError, WorldSource};
use secondwind_protocol::text::escape_controls;
use serde_json::Value;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const DEFAULT_WORLD: &str = "graveyard";
const WORLD_HELP: &str = "A folder with a world.toml, or a built-in world: graveyard, outpost, ridge, overrun, prison, arena, island, flat";

/// A headless voxel game server over QUIC, where being downed and revived is part of the engine.
#[derive(Parser)]
#[command(
    name = "secondwind",
    version,
    after_help = "\
Examples:
  secondwind serve                                  start the graveyard world
  secondwind serve --set rules.down.seconds=30      the same, with one rule changed
  secondwind serve ridge --matches 100              host up to a hundred raids
  secondwind init my-world --from outpost           get a world to edit
  secondwind ctl list                               ask the running server who is online

Exit status: 0 success, 1 a command was refused or the run broke, 2 bad usage or a bad file."
)]
struct Cli {
    #[command(subcommand)]
    job: Option<Job>,
}

#[derive(Subcommand)]
enum Job {
    /// Run a server (the default)
    ///
    /// Once logins work it prints `ready quic=ADDR admin=ADDR fingerprint=HEX`. It reads admin
    /// commands from standard input. Ctrl-C, SIGTERM or SIGHUP saves, tells the clients and stops it.
    /// Under Agones, with --matches, SIGTERM first lets the matches end.
    Serve(Box<serve::Serve>),
    /// Write a world folder to edit, with every rule listed and explained
    Init {
        /// The folder to make. No file is ever overwritten
        dir: PathBuf,
        #[arg(long, value_name = "WORLD", default_value = DEFAULT_WORLD, help = WORLD_HELP)]
        from: String,
        /// Take the settings of a GlymeraRevive plugin from its config.json
        #[arg(long, value_name = "FILE")]
        import: Option<PathBuf>,
    },
    /// Validate a world, and warn of tuning that is likely to play badly
    Check {
        #[arg(help = WORLD_HELP)]
        world: String,
        #[command(flatten)]
        settings: Settings,
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
    },
    /// Run an admin command on a running server; `ctl help` lists them
    Ctl {
        #[command(flatten)]
        data: Data,
        /// The match that it is for, on a server of many
        #[arg(long = "match", value_name = "ID")]
        match_code: Option<String>,
        /// The command, as in `give ana bandage 3`. Options go before it
        #[arg(required = true, trailing_var_arg = true)]
        command: Vec<String>,
    },
    /// Run a recording again, and verify it tick by tick
    Replay(replay::ReplayArgs),
    /// Print a script that completes this program's options in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
struct Data {
    /// The server's folder, for its save, certificate and admin token
    #[arg(
        long = "data",
        value_name = "DIR",
        env = "SECONDWIND_DATA",
        default_value = "secondwind-data"
    )]
    folder: PathBuf,
}

#[derive(Args)]
struct Settings {
    /// Change one key of world.toml, as in rules.down.seconds=30. It may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl Settings {
    fn apply_to(&self, world: &str) -> WorldSource {
        self.set.iter().fold(WorldSource::new(world), |world, setting| world.set(setting))
    }
}

/// Why the program gives up. Each kind has its exit status.
enum Failure {
    Runtime(String),
    BadInput(String),
}

impl From<LoadError> for Failure {
    fn from(error: LoadError) -> Self {
        Self::BadInput(error.to_string())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Runtime(error.to_string())
    }
}

impl From<AdminError> for Failure {
    fn from(error: AdminError) -> Self {
        Self::Runtime(error.to_string())
    }
}

pub fn main() -> ExitCode {
    let done = match Cli::parse().job.unwrap_or_else(|| Job::Serve(Parser::parse_from([""]))) {
        Job::Serve(serve) => serve.run(),
        Job::Init { dir, from, import } => init(&dir, &from, import.as_deref()),
        Job::Check { world, settings, json } => check::run(&settings.apply_to(&world), json),
        Job::Replay(replay) => replay.run(),
        Job::Ctl { data, match_code, command } => {
            ctl(&data.folder, match_code.as_deref(), &command)
        }
        Job::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "secondwind", &mut script);
            say(io::stdout(), &String::from_utf8_lossy(&script));
            Ok(())
        }
    };
    let (status, why) = match done {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Runtime(why)) => (1, why),
        Err(Failure::BadInput(why)) => (2, why),
    };
    say(io::stderr(), &format!("error: {}", why.trim_start_matches("error: ")));
    ExitCode::from(status)
}

fn init(dir: &Path, from: &str, import: Option<&Path>) -> Result<(), Failure> {
    let _log = log::start(log::Format::Text, io::stderr());
    let file = secondwind::init_world(dir, from, import)?;
    let file = file.display();
    let dir = dir.to_string_lossy();
    let dir = shlex::try_quote(&dir).expect("a path holds no NUL");
    say(io::stderr(), &format!("Wrote {file}. Edit it, then run: secondwind serve {dir}"));
    Ok(())
}

fn ctl(data: &Path, match_code: Option<&str>, words: &[String]) -> Result<(), Failure> {
    // One word is a whole line. Several have been split by the shell, and must stay as it left them.
    let command = match words {
        [line] => Command::parse(line),
        words => Command::from_words(words),
    };
    let line = command.map_err(|bad| Failure::BadInput(bad.to_string()))?.to_string();
    let mut admin = Admin::open(data)?;
    if let Some(code) = match_code {
        admin = admin.in_match(code);
    }
    say(io::stdout(), &render(&admin.command(&line)?));
    Ok(())
}

/// An answer as text for a terminal.
fn render(answer: &Answer) -> String {
    match &answer.result {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        data => format!("{data:#}"),
    }
}

/// Prints lines in which nothing can steer a terminal. JSON stays JSON.
fn say(mut out: impl Write, text: &str) {
    let text = escape_controls(text.trim_end());
    if !text.is_empty() {
        // A reader that has gone, as `head` does, is no reason to fail.
        let _ = out.write_all((text + "\n").as_bytes());
    }
}
