//! `secondwind-sim`: bots and a test bed for Secondwind.

mod cli;

use clap::{CommandFactory, Parser, Subcommand};
use secondwind_sim::protocol::text::escape_controls;
use std::io::{Write, stdout};
use std::process::ExitCode;

/// Bots and a test bed for the Secondwind game server.
#[derive(Parser)]
#[command(name = "secondwind-sim", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Start a real server and a squad of bots, and narrate their game
    Demo(cli::demo::Args),
    /// Start a server and a squad of bots, and play with them in a browser
    Play(cli::play::Args),
    /// Run scenario files, in virtual time or over QUIC
    Run(cli::run::Args),
    /// Play random games under random faults, and check what must always hold
    Soak(cli::soak::Args),
    /// Try every order and timing of the moves round one down, and check the invariants
    Races(cli::races::Args),
    /// Grade a client in any language against the protocol's rules
    Conform(cli::conform::Args),
    /// The Rust client, as a COMMAND for `conform`
    Adapter,
    /// Play many seeded games for each setting, and compare them
    Study(cli::study::Args),
    /// Connect many bots to a running server, and report how well it served them
    Swarm(cli::swarm::Args),
    /// Measure a real server on one core under a load, beside its QUIC driver with no game
    #[cfg(target_os = "linux")]
    Bench(cli::bench::Bench),
    /// Print a script that completes this program's options in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// The QUIC server with no game that `bench` starts
    #[cfg(target_os = "linux")]
    #[command(hide = true)]
    Floor(cli::bench::Floor),
}

/// A tick makes many small allocations, for which this is quicker than the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Adapter => cli::adapter::run(),
        Command::Conform(args) => args.run(),
        Command::Demo(args) => args.run(),
        Command::Play(args) => args.run(),
        Command::Races(args) => args.run(),
        Command::Run(args) => args.run(),
        Command::Soak(args) => args.run(),
        Command::Study(args) => args.run(),
        Command::Swarm(args) => args.run(),
        Command::Completions { shell } => completions(shell),
        #[cfg(target_os = "linux")]
        Command::Bench(args) => args.run(),
        #[cfg(target_os = "linux")]
        Command::Floor(args) => args.run(),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {}", escape_controls(&format!("{error:#}")));
        ExitCode::FAILURE
    })
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "secondwind-sim", &mut script);
    stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}
