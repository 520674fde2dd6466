//! `secondwind-sim`: bots and a test bed for Secondwind.

mod cli;

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, value_parser};
use secondwind_sim::protocol::limits::check_name;
use secondwind_sim::{Behaviour, Fingerprint, Keyring, Swarm};
use std::io::{Write, stdout};
use std::process::ExitCode;
use std::time::Duration;
use strum::VariantNames;

const MOST_BOTS: u32 = 10_000;

/// Bots and a test bed for the Secondwind game server.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run scenario files, in virtual time or over QUIC
    Run(cli::run::Args),
    /// Play random games under random faults, and check what must always hold
    Soak(cli::soak::Args),
    /// Play many seeded games for each setting, and compare them
    Study(cli::study::Args),
    /// Connect many bots to a running server, and report how well it served them
    Swarm(SwarmArgs),
    /// Measure a real server on one core under a load, beside a bare QUIC server
    #[cfg(target_os = "linux")]
    Bench(cli::bench::Args),
    /// The bare QUIC server that `bench` starts
    #[cfg(target_os = "linux")]
    #[command(hide = true)]
    Floor(cli::bench::Floor),
}

#[derive(Args)]
struct SwarmArgs {
    /// The server, such as 127.0.0.1:5520
    #[arg(value_parser = host_and_port)]
    addr: String,
    /// How many bots join
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MOST_BOTS)))]
    bots: u32,
    /// How long they play once all have joined
    #[arg(long, value_name = "S", value_parser = seconds)]
    seconds: Duration,
    /// How they play
    #[arg(long, value_name = "NAME", default_value = "wander", value_parser = behaviour())]
    behave: Behaviour,
    /// The server's fingerprint, from its `ready` line [default: remembered from first use]
    #[arg(long, value_name = "HEX")]
    fingerprint: Option<Fingerprint>,
    /// Name the bots PREFIX1, PREFIX2 and so on [default: random]
    #[arg(long, value_parser = prefix)]
    prefix: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Run(args) => args.run(),
        Command::Soak(args) => args.run(),
        Command::Study(args) => args.run(),
        Command::Swarm(args) => swarm(args),
        #[cfg(target_os = "linux")]
        Command::Bench(args) => args.run(),
        #[cfg(target_os = "linux")]
        Command::Floor(args) => args.run(),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

#[tokio::main]
async fn swarm(args: SwarmArgs) -> anyhow::Result<ExitCode> {
    let server = secondwind_sim::resolve(&args.addr).await;
    let server = server.with_context(|| format!("cannot find {}", args.addr))?;
    let mut swarm = Swarm::new(server, args.bots, args.seconds);
    (swarm.behaviour, swarm.fingerprint, swarm.prefix) =
        (args.behave, args.fingerprint, args.prefix);
    let report = swarm.run(&Keyring::of_user()?).await?;
    for (why, count) in &report.failures {
        eprintln!("{count} failed: {why}");
    }
    let line = if args.json { serde_json::to_string(&report)? } else { report.to_string() };
    writeln!(stdout(), "{line}")?;
    Ok(if report.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn host_and_port(text: &str) -> Result<String, &'static str> {
    let has_port = text.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    has_port.then(|| text.into()).ok_or("an address is HOST:PORT, such as 127.0.0.1:5520")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let span = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    span.ok_or("it must be a number of seconds, 0 or more")
}

fn behaviour() -> impl TypedValueParser<Value = Behaviour> {
    PossibleValuesParser::new(Behaviour::VARIANTS).try_map(|name| name.parse())
}

fn prefix(text: &str) -> Result<String, String> {
    let longest = format!("{text}{MOST_BOTS}");
    check_name(&longest).map(|()| text.into()).map_err(|why| format!("with a bot's number, {why}"))
}
