//! `secondwind serve`.

use super::console::Console;
use super::signals::{Signal, Signals};
use super::{DEFAULT_WORLD, Data, Failure, Settings, WORLD_HELP, log, say};
use clap::value_parser;
use secondwind::{Certificate, IpNet, ServeError, Server, ServerOptions, WorldSource};
use std::io::{self, IsTerminal};
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

/// An Agones list holds no more than this.
const MOST_MATCHES: i64 = 1000;

#[derive(clap::Parser)]
pub struct Serve {
    #[arg(default_value = DEFAULT_WORLD, help = WORLD_HELP)]
    world: String,
    #[command(flatten)]
    data: Data,
    /// The UDP address for players. 0.0.0.0:5520 lets other machines in; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:5520", value_parser = address)]
    bind: SocketAddr,
    /// The TCP address of the dashboard, the admin API and the metrics
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:5521", value_parser = address)]
    admin: SocketAddr,
    /// Also serve the players' page at http://ADDR/, and its WebSocket at /ws
    #[arg(long, value_name = "ADDR", value_parser = address)]
    play: Option<SocketAddr>,
    /// Believe X-Forwarded-For from these addresses, as from loopback. It may be repeated
    #[arg(long, value_name = "CIDR", value_parser = address_range)]
    trusted_proxy: Vec<IpNet>,
    /// Let anyone watch through the players' eyes, as at http://ADDR/?spectate
    #[arg(long)]
    spectators: bool,
    #[command(flatten)]
    settings: Settings,
    /// Run up to N matches at once, in place of one game
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=MOST_MATCHES))]
    matches: Option<u16>,
    /// Other worlds that players may start a match of. --set does not change them
    #[arg(long, value_name = "WORLD,...", value_delimiter = ',', requires = "matches")]
    worlds: Vec<String>,
    /// Close a match, or put it to sleep, this long after its last player has left [default: 30]
    #[arg(long, value_name = "SECONDS", requires = "matches")]
    close_when_empty: Option<u64>,
    /// Let in only those with a JWT that was signed for one of the public keys in this PEM file
    #[arg(long, value_name = "FILE")]
    ticket_key: Option<PathBuf>,
    /// The `aud` that a ticket must have [default: the certificate's fingerprint]
    #[arg(long, value_name = "TEXT", requires = "ticket_key")]
    ticket_audience: Option<String>,
    /// Record the game to this new file, for `secondwind replay`. With --matches it is a folder
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// The most connections at a time, logged in or not
    #[arg(long, value_name = "N", default_value = "4096")]
    max_connections: NonZeroUsize,
    /// The most of those from one IPv4 address or IPv6 /64. Loopback has no such limits
    #[arg(long, value_name = "N", default_value = "32")]
    max_connections_per_address: NonZeroUsize,
    /// The most new connections from one address in a minute
    #[arg(long, value_name = "N", default_value = "120")]
    max_handshakes_per_address: NonZeroU32,
    /// The most new names that one address claims in a day
    #[arg(long, value_name = "N", default_value = "64")]
    max_names_per_address: u32,
    /// Start with time stopped, to be driven by `tick step`
    #[arg(long)]
    frozen: bool,
    /// Set the world's seed and throw each new game's dice with it, so that a test repeats
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<i64>,
    /// How to write the log. RUST_LOG=secondwind=debug adds every hit and refusal
    #[arg(long, value_name = "FORMAT", value_enum, default_value = "text")]
    log_format: log::Format,
    /// Your own certificate chain, as PEM, in place of a self-signed one
    #[arg(long, value_name = "FILE", requires = "key")]
    cert: Option<PathBuf>,
    /// Its private key, as PEM
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
    /// Stop this long after the last player has left
    #[arg(long, value_name = "SECONDS")]
    stop_when_empty: Option<u64>,
    /// Report to the Agones sidecar on this port
    #[arg(long, value_name = "PORT", env = "AGONES_SDK_HTTP_PORT")]
    agones: Option<u16>,
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let found = text.to_socket_addrs().ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    found.ok_or_else(|| "expected a host and a port, as in 127.0.0.1:5520".into())
}

fn address_range(text: &str) -> Result<IpNet, &'static str> {
    let range = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
    range.map_err(|_| "expected an address or a range, as in 10.0.0.7 or 10.0.0.0/8")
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
        let mut options = ServerOptions::new(self.settings.apply_to(&self.world), data.clone());
        options.bind = self.bind;
        options.admin = self.admin;
        options.play = self.play;
        options.trusted_proxies = self.trusted_proxy;
        options.spectators = self.spectators;
        if let Some(seed) = self.seed {
            options.world = options.world.set_by("--seed", &format!("seed={seed}"));
            options.seeded_dice = true;
        }
        options.frozen = self.frozen;
        options.agones = self.agones;
        options.record = self.record;
        options.matches = self.matches.and_then(|most| NonZeroUsize::new(most.into()));
        options.more_worlds = self.worlds.iter().map(|world| WorldSource::new(world)).collect();
        options.close_empty_after =
            self.close_when_empty.map_or(options.close_empty_after, Duration::from_secs);
        options.ticket_key = self.ticket_key;
        options.ticket_audience = self.ticket_audience;
        options.max_connections = self.max_connections.get();
        options.max_connections_per_address = self.max_connections_per_address.get();
        options.max_handshakes_per_address = self.max_handshakes_per_address.get();
        options.max_names_per_address = self.max_names_per_address;
        options.stop_when_empty = self.stop_when_empty.map(Duration::from_secs);
        options.certificate =
            self.cert.zip(self.key).map(|(chain, key)| Certificate::from_pem_files(chain, key));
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

        // Docker and systemd kill a server that takes long to stop. A fleet can be told to wait.
        let drains = self.matches.is_some() && self.agones.is_some();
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
