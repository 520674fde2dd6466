//! `demo`: a real server, real bots, and a story told from the server's events.

mod story;

use super::session::Session;
use secondwind::WorldSource;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// graveyard, outpost, ridge, overrun, prison, arena, island, flat, or a world's folder
    #[arg(default_value = "graveyard")]
    world: String,
    /// Keep playing after the story, until Ctrl-C
    #[arg(long)]
    watch: bool,
}

impl Args {
    #[tokio::main(flavor = "current_thread")]
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let world = WorldSource::new(&self.world);
        if let Err(error) = world.load() {
            eprintln!("error: {error}");
            return Ok(ExitCode::from(2));
        }
        let mut session = Session::start(world, None)?;
        let server = session.server();
        eprintln!("A server is running at {}.", server.quic_addr());
        eprintln!("To watch it, open {} (--watch keeps it running).", server.dashboard_url());
        let mut told = false;
        let show = async {
            story::tell(&mut session).await?;
            told = true;
            if self.watch { story::play_on(&mut session).await } else { Ok(()) }
        };
        // Ctrl-C is caught so that the server stops and its temporary folder goes.
        let ending = tokio::select! {
            biased;
            signal = tokio::signal::ctrl_c() => signal.map_err(Into::into),
            ending = show => ending,
        };
        session.stop()?;
        ending?;
        anyhow::ensure!(told || self.watch, "the demo was stopped before its end");
        Ok(ExitCode::SUCCESS)
    }
}
