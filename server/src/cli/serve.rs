//! `secondwind serve`.

use super::console::Console;
use super::signals::{Signal, Signals};
use super::{DEFAULT_WORLD, Data, Failure, Settings, WORLD_HELP, log, say};
use secondwind::{Certificate, ServeError, Server, ServerOptions};
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::thread;

#[derive(clap::Parser)]
pub struct Serve {
    #[arg(default_value = DEFAULT_WORLD, help = WORLD_HELP)]
    world: String,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    options: ServerOptions,
    /// Set the world's seed and throw each new game's dice with it, so that a test repeats
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<i64>,
    /// How to write the log. RUST_LOG=secondwind=debug adds every hit and refusal
    #[arg(long, value_name = "FORMAT", value_enum, default_value = "text")]
    log_format: log::Format,
    /// Your own certificate chain for QUIC, as PEM, in place of a self-signed one
    #[arg(long, value_name = "FILE", requires = "key")]
    cert: Option<PathBuf>,
    /// Its private key, as PEM
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
    /// Serve the players' page by HTTPS with this certificate chain, as PEM. A renewal is picked up
    #[arg(long, value_name = "FILE", requires = "play_key", conflicts_with = "domain")]
    play_cert: Option<PathBuf>,
    /// Its private key, as PEM
    #[arg(long, value_name = "FILE", requires = "play_cert")]
    play_key: Option<PathBuf>,
    /// Report to the Agones sidecar on this port
    #[arg(long, value_name = "PORT", env = "AGONES_SDK_HTTP_PORT")]
    agones: Option<u16>,
}

/// Each browser takes a file descriptor, and the usual soft limit is 1,024. If this fails, the
/// server keeps within the limit that it has.
fn raise_descriptor_limit() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let maximum = getrlimit(Resource::Nofile).maximum;
        let _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
    }
}

impl From<ServeError> for Failure {
    fn from(error: ServeError) -> Self {
        let why = error.to_string();
        if error.may_pass() { Self::Runtime(why) } else { Self::BadInput(why) }
    }
}

impl Serve {
    pub fn run(self) -> Result<(), Failure> {
        let data = self.data.folder;
        let mut options = self.options;
        (options.world, options.data) = (self.settings.apply_to(&self.world), data.clone());
        if let Some(seed) = self.seed {
            options.world = options.world.set_by("--seed", &format!("seed={seed}"));
            options.seeded_dice = true;
        }
        options.agones = self.agones;
        let certificate = |(chain, key)| Certificate::from_pem_files(chain, key);
        options.certificate = self.cert.zip(self.key).map(certificate);
        options.play_certificate = self.play_cert.zip(self.play_key).map(certificate);
        // Docker and systemd kill a server that takes long to stop. A fleet can be told to wait.
        let drains = options.matches.is_some() && self.agones.is_some();
        let first_start = options.world.is_built_in() && !data.exists();

        // From here on a signal is held until the server is up, so even an early one ends in a
        // clean stop.
        let signals = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let mut signal = signals.block_on(async { Signals::listen() })?;
        let (mut console, _terminal) = Console::open();
        let _log = log::start(self.log_format, console.log());
        raise_descriptor_limit();
        let server = Server::start(options)?;

        let quic = server.quic_addr();
        let admin = server.admin_addr();
        let fingerprint = server.fingerprint();
        if first_start {
            let world = &self.world;
            tracing::info!(
                "for a copy of the rules to edit, run `secondwind init my-world --from {world}`, then `secondwind serve my-world`"
            );
        }
        if io::stderr().is_terminal() {
            tracing::info!("the dashboard is at {}", server.dashboard_url());
        } else {
            let token = data.join("admin.token");
            tracing::info!(
                "the dashboard is at http://{admin}/ and its token is in {}",
                token.display()
            );
        }
        if let Some(url) = server.play_url() {
            tracing::info!("people can play at {url}");
        }
        let play = server.play_addr().map(|play| format!(" play={play}")).unwrap_or_default();
        let ready = format!("ready quic={quic} admin={admin} fingerprint={fingerprint}{play}");
        say(io::stdout(), &ready);

        let control = server.control();
        thread::spawn(move || {
            signals.block_on(async {
                if signal.next().await == Signal::Terminate && drains {
                    tracing::info!(
                        "letting the matches end; another signal stops the server at once"
                    );
                    // It fails only if the server is stopping already.
                    let _ = control.command("SIGTERM", "match drain").await;
                    signal.next().await;
                }
            });
            control.stop();
        });
        let control = server.control();
        thread::spawn(move || console.run(&control, &data.join("console.history")));
        server.wait()?;
        tracing::info!("saved and stopped");
        Ok(())
    }
}
