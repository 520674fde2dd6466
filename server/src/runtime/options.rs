//! What a live server is started with, and why it may fail.

use crate::link::Link;
use crate::net::{Certificate, CertificateError};
use crate::recording::Timeline;
use crate::store::{StoreError, StoreFault};
use crate::world::{LoadError, WorldSource};
use axum::http::Uri;
use clap::Parser;
use clap::builder::{RangedU64ValueParser, StringValueParser, TypedValueParser};
use instant_acme::LetsEncrypt;
use ipnet::IpNet;
use rustls::pki_types::DnsName;
use secondwind_game::{Hooks, RestoreError};
use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

/// An Agones list holds no more than this.
const MOST_MATCHES: u64 = 1000;
pub(super) const HTTPS_PORT: u16 = 443;

/// How to run a [`Server`](crate::Server). Most fields are also flags of `secondwind serve`, with the
/// same default and description.
#[derive(Clone, Debug, Parser)]
#[non_exhaustive]
pub struct ServerOptions {
    /// The world, which `reload` reads again.
    #[arg(skip = WorldSource::new("flat"))]
    pub world: WorldSource,
    /// Rules of the program's own, for the game or for every match. They follow the world's scripts.
    #[arg(skip)]
    pub hooks: Vec<Arc<dyn Hooks>>,
    /// The folder for the save, the certificate and the admin token. It is made if need be.
    #[arg(skip)]
    pub data: PathBuf,
    /// The UDP address for players. 0.0.0.0:5520 lets other machines in; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:5520", value_parser = address)]
    pub bind: SocketAddr,
    /// The TCP address of the dashboard, the admin API and the metrics
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:5521", value_parser = address)]
    pub admin: SocketAddr,
    /// Also serve the players' page at http://ADDR/, and its WebSocket at /ws
    #[arg(long, value_name = "ADDR", value_parser = address)]
    pub play: Option<SocketAddr>,
    /// Serve that page at https://NAME/, with a certificate by ACME, whose authority's terms this
    /// accepts. --play is then 0.0.0.0:443 by default
    #[arg(long, value_name = "NAME", value_parser = domain)]
    pub domain: Option<String>,
    /// The ACME authority that --domain asks
    #[arg(long, value_name = "URL", requires = "domain", value_parser = https_url)]
    #[arg(default_value = LetsEncrypt::Production.url())]
    pub acme_directory: String,
    /// The operator's certificate for the page, in place of one for `domain`. Its files are watched.
    #[arg(skip)]
    pub play_certificate: Option<Certificate>,
    /// Believe X-Forwarded-For from these addresses, as from loopback. It may be repeated
    #[arg(long = "trusted-proxy", value_name = "CIDR", value_parser = address_range)]
    pub trusted_proxies: Vec<IpNet>,
    /// Let anyone watch through the players' eyes, as at http://ADDR/?spectate
    #[arg(long)]
    pub spectators: bool,
    /// Show a match between players this late to spectators and latecomers, so that neither can scout
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = delay)]
    pub spectator_delay: Duration,
    /// A recording to show to spectators, in place of a game.
    #[doc(hidden)]
    #[arg(skip)]
    pub playback: Option<Arc<Timeline>>,
    /// Record the game to this new file, for `secondwind replay`. With --matches it is a folder
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Run up to N matches at once, in place of one game
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::from(1..=MOST_MATCHES).try_map(NonZeroUsize::try_from))]
    pub matches: Option<NonZeroUsize>,
    /// Other worlds that players may start a match of. --set does not change them
    #[arg(long = "worlds", value_name = "WORLD,...", value_delimiter = ',', requires = "matches")]
    #[arg(value_parser = StringValueParser::new().map(|world| WorldSource::new(&world)))]
    pub more_worlds: Vec<WorldSource>,
    /// Close a match, or put it to sleep, this long after its last player has left
    #[arg(long = "close-when-empty", value_name = "SECONDS", requires = "matches")]
    #[arg(default_value = "30", value_parser = seconds)]
    pub close_empty_after: Duration,
    /// Let in only those with a JWT that was signed for one of the public keys in this PEM file
    #[arg(long, value_name = "FILE")]
    pub ticket_key: Option<PathBuf>,
    /// The `aud` that a ticket must have. By default it is the certificate's fingerprint
    #[arg(long, value_name = "TEXT", requires = "ticket_key")]
    pub ticket_audience: Option<String>,
    /// The most connections at a time, logged in or not
    #[arg(long, value_name = "N", default_value = "4096", value_parser = at_least_one::<usize>)]
    pub max_connections: usize,
    /// The most of those from one IPv4 address or IPv6 /64. Loopback has no such limits
    #[arg(long, value_name = "N", default_value = "32", value_parser = at_least_one::<usize>)]
    pub max_connections_per_address: usize,
    /// The most new connections from one address in a minute
    #[arg(long, value_name = "N", default_value = "120", value_parser = at_least_one::<u32>)]
    pub max_handshakes_per_address: u32,
    /// The most new names that one address claims in a day
    #[arg(long, value_name = "N", default_value = "64")]
    pub max_names_per_address: u32,
    /// For tests: put a bad network before every client. It is lan, wifi, far, awful or dire, or
    /// numbers such as rtt=120,jitter=20,loss=5
    #[arg(long, value_name = "NAME", default_value_t = Link::PERFECT)]
    pub link: Link,
    /// Start with time stopped, to be driven by `tick step`
    #[arg(long)]
    pub frozen: bool,
    /// Whether the world's `seed` throws each new game's dice, so that a test repeats.
    #[arg(skip)]
    pub seeded_dice: bool,
    /// The operator's certificate. Without it, a self-signed one is kept in the data folder.
    #[arg(skip)]
    pub certificate: Option<Certificate>,
    /// The HTTP port of an Agones sidecar on this machine, to report to.
    #[arg(skip)]
    pub agones: Option<u16>,
    /// Stop this long after the last player has left
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub stop_when_empty: Option<Duration>,
}

impl ServerOptions {
    /// As with no flag: it listens on `127.0.0.1:5520` for players and `127.0.0.1:5521` for admins.
    pub fn new(world: WorldSource, data: PathBuf) -> Self {
        Self { world, data, ..Self::parse_from(["secondwind"]) }
    }

    /// Where the players' page is served, if it is.
    pub(super) fn page_addr(&self) -> Option<SocketAddr> {
        let is_https = self.domain.is_some() || self.play_certificate.is_some();
        self.play.or(is_https.then_some((Ipv4Addr::UNSPECIFIED, HTTPS_PORT).into()))
    }
}

fn at_least_one<T: FromStr + PartialOrd + From<u8>>(text: &str) -> Result<T, &'static str> {
    text.parse().ok().filter(|count| *count >= T::from(1)).ok_or("expected a whole number above 0")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse().map(Duration::from_secs).or(Err("expected a whole number of seconds"))
}

/// A match keeps the orders of that long in memory.
fn delay(text: &str) -> Result<Duration, &'static str> {
    let is_short = |delay: &Duration| delay.as_secs() <= 600;
    seconds(text).ok().filter(is_short).ok_or("expected a whole number of seconds, up to 600")
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let found = text.to_socket_addrs().ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    found.ok_or("expected a host and a port, as in 127.0.0.1:5520")
}

fn domain(text: &str) -> Result<String, &'static str> {
    let name = DnsName::try_from(text.strip_suffix('.').unwrap_or(text));
    let name = name.map_err(|_| "expected only a domain's name, as in play.example.com")?;
    Ok(name.as_ref().to_ascii_lowercase())
}

fn https_url(text: &str) -> Result<String, &'static str> {
    let url = text.parse::<Uri>().ok().filter(|url| url.scheme_str() == Some("https"));
    url.map(|_| text.to_owned()).ok_or("expected an address that starts with https://")
}

fn address_range(text: &str) -> Result<IpNet, &'static str> {
    let range = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
    range.map_err(|_| "expected an address or a range, as in 10.0.0.7 or 10.0.0.0/8")
}

/// Why a server did not start, or did not stop cleanly.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ServeError {
    /// The world is bad.
    #[error(transparent)]
    World(#[from] LoadError),
    /// Another server has this data folder.
    #[error("{}: the data folder is in use by another server; stop it, or use another folder", .0.display())]
    InUse(PathBuf),
    /// This file of the data folder cannot be used.
    #[error("{}: {}", .0.display(), .1)]
    File(PathBuf, io::Error),
    /// The save cannot be opened.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// This save opens, but the game cannot go on from it.
    #[error("{}: {}", .0.display(), .1)]
    Restore(PathBuf, RestoreError),
    /// The certificate or its key is bad.
    #[error(transparent)]
    Certificate(#[from] CertificateError),
    /// This file is not a key for tickets.
    #[error("{}: {}", .0.display(), .1)]
    TicketKey(PathBuf, String),
    /// Two of the worlds for matches have this name.
    #[error("two of the worlds are called `{0}`; give each a `name` of its own")]
    SameWorld(String),
    /// A port is busy, or an address is not this machine's.
    #[error("cannot listen for {what} on {addr}: {error}; {}", listening_advice(error))]
    Listen {
        /// Whom it was for.
        what: &'static str,
        /// The address.
        addr: SocketAddr,
        /// The system's reason.
        error: io::Error,
    },
    /// The server stopped, and what had changed since its last good save is lost.
    #[error("the last save failed: {0}")]
    Unsaved(StoreError),
    /// The server stopped because its only match failed. The next start plays on from its last save.
    #[error("{0}")]
    MatchFailed(String),
}

impl ServeError {
    /// Whether the same start may work later, as after a busy port, a locked save or a full disk.
    /// If not, a file or an option has to be changed first.
    pub fn may_pass(&self) -> bool {
        match self {
            Self::InUse(_) | Self::Listen { .. } | Self::Unsaved(_) | Self::MatchFailed(_) => true,
            Self::World(_) | Self::Restore(..) | Self::TicketKey(..) | Self::SameWorld(_) => false,
            Self::Store(error) => matches!(error.fault, StoreFault::Disk(_)),
            Self::File(_, error) => is_passing(error),
            Self::Certificate(error) => error.io_error().as_ref().is_some_and(is_passing),
        }
    }
}

fn listening_advice(error: &io::Error) -> &'static str {
    match error.kind() {
        io::ErrorKind::PermissionDenied => "a port below 1024 takes root or CAP_NET_BIND_SERVICE",
        _ => "choose another address, or port 0",
    }
}

/// Whether the system failed, rather than a path or a file's text being wrong.
fn is_passing(error: &io::Error) -> bool {
    use io::ErrorKind::*;
    let wrong_paths =
        [NotFound, PermissionDenied, AlreadyExists, NotADirectory, IsADirectory, InvalidFilename];
    error.raw_os_error().is_some() && !wrong_paths.contains(&error.kind())
}
