//! `play`: a server, bots for the other places, and a link to open.

use super::session::Session;
use secondwind::WorldSource;
use secondwind_sim::Skill;
use secondwind_sim::protocol::Event;
use std::io::{Write, stdout};
use std::net::SocketAddr;
use std::process::ExitCode;

/// With one person, these make a squad of four, or two teams of three.
const BOTS_IN_A_SQUAD: u32 = 3;
const BOTS_IN_TWO_TEAMS: u32 = 5;
const MOST_BOTS: u32 = 100;

#[derive(clap::Args)]
pub struct Args {
    /// outpost, ridge, island, overrun, graveyard, prison, arena, flat, or a world's folder
    #[arg(default_value = "outpost")]
    world: String,
    /// How many bots play too [default: all other places, or else 3, or 5 where players fight]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=i64::from(MOST_BOTS)))]
    bots: Option<u32>,
    /// How well bots react and aim: weak, normal, strong, or SECONDS/DEGREES
    #[arg(long, value_name = "SKILL", default_value = "normal")]
    skill: Skill,
    /// Where the page is served. 0.0.0.0:5522 lets other machines in; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:5522")]
    play: SocketAddr,
}

impl Args {
    #[tokio::main(flavor = "current_thread")]
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let world = WorldSource::new(&self.world);
        let other_places = match world.load() {
            Ok(config) => match config.places() {
                Some(places) => (places - 1).min(MOST_BOTS),
                None if config.has_rivals() => BOTS_IN_TWO_TEAMS,
                None => BOTS_IN_A_SQUAD,
            },
            Err(error) => {
                eprintln!("error: {error}");
                return Ok(ExitCode::from(2));
            }
        };
        let bots = self.bots.unwrap_or(other_places);
        let mut session = Session::start(world, Some(self.play))?;
        let link = session.server().play_url().unwrap_or_default();
        writeln!(stdout(), "To play, open {link}")?;
        eprintln!("Others can watch at {link}?spectate. Nothing is kept. Press Ctrl-C to stop.");
        // Ctrl-C is caught so that the server stops and its temporary folder goes.
        let ending = tokio::select! {
            biased;
            signal = tokio::signal::ctrl_c() => signal.map_err(Into::into),
            ending = host(&mut session, bots, self.skill) => ending,
        };
        session.stop()?;
        ending.map(|()| ExitCode::SUCCESS)
    }
}

/// The bots wait for the first person, or they would be half way through the round by then.
async fn host(session: &mut Session, bots: u32, skill: Skill) -> anyhow::Result<()> {
    while !matches!(session.next().await?, Event::Joined { .. }) {}
    let add = format!("bot add --skill {}", String::from(skill));
    for _ in 0..bots {
        session.command(&add).await?;
    }
    loop {
        session.next().await?;
    }
}
