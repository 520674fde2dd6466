//! `swarm`: many bots on a server that is already running.

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;
use secondwind_sim::protocol::limits::check_name;
use secondwind_sim::{Behaviour, Fingerprint, Keyring, Skill, Swarm};
use std::io::{Write, stdout};
use std::process::ExitCode;
use std::time::Duration;
use strum::VariantNames;

const MOST_BOTS: u32 = 10_000;

#[derive(clap::Args)]
pub struct Args {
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
    /// How well bots react and aim: weak, normal, strong, or SECONDS/DEGREES
    #[arg(long, value_name = "SKILL", default_value = "normal")]
    skill: Skill,
    /// The server's fingerprint, from its `ready` line [default: remembered from first use]
    #[arg(long, value_name = "HEX")]
    fingerprint: Option<Fingerprint>,
    /// Name the bots PREFIX1, PREFIX2 and so on [default: random]
    #[arg(long, value_parser = prefix)]
    prefix: Option<String>,
    /// The match to join, on a server of many [default: the server places each bot]
    #[arg(long = "match", value_name = "ID")]
    match_code: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    #[tokio::main]
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let server = secondwind_sim::resolve(&self.addr).await;
        let server = server.with_context(|| format!("cannot find {}", self.addr))?;
        let mut swarm = Swarm::new(server, self.bots, self.seconds);
        swarm.behaviour = self.behave;
        swarm.skill = self.skill;
        swarm.fingerprint = self.fingerprint;
        swarm.match_code = self.match_code;
        swarm.prefix = self.prefix;
        let report = swarm.run(&Keyring::of_user()?).await?;
        for (why, count) in &report.failures {
            eprintln!("{count} failed: {why}");
        }
        let line = if self.json { serde_json::to_string(&report)? } else { report.to_string() };
        writeln!(stdout(), "{line}")?;
        Ok(if report.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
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
