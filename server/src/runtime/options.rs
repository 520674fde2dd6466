//! What a live server is started with, and why it may fail.

use crate::net::{Certificate, CertificateError};
use crate::store::{StoreError, StoreFault};
use crate::world::{LoadError, WorldSource};
use ipnet::IpNet;
use secondwind_game::{Hooks, RestoreError};
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

/// How to run a [`Server`](crate::Server).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ServerOptions {
    /// The world, which `reload` reads again.
    pub world: WorldSource,
    /// Rules of the program's own, for the game or for every match. They follow the world's scripts.
    pub hooks: Vec<Arc<dyn Hooks>>,
    /// The folder for the save, the certificate and the admin token. It is made if need be.
    pub data: PathBuf,
    /// The UDP address for players. Port 0 picks a free one.
    pub bind: SocketAddr,
    /// The TCP address for HTTP. Port 0 picks a free one.
    pub admin: SocketAddr,
    /// The TCP address for the players' page and its WebSocket, if they are to be served.
    pub play: Option<SocketAddr>,
    /// The proxies, beside those on this machine, whose `X-Forwarded-For` is believed there.
    pub trusted_proxies: Vec<IpNet>,
    /// Whether anyone may watch without playing.
    pub spectators: bool,
    /// A new file to record the game to or, with [`Self::matches`], a folder for a file of each.
    pub record: Option<PathBuf>,
    /// The most matches to run at once. With `None` the server runs one game.
    pub matches: Option<NonZeroUsize>,
    /// The worlds beside [`Self::world`] that players may start a match of.
    pub more_worlds: Vec<WorldSource>,
    /// How much game time a match runs on for once its last player has left.
    pub close_empty_after: Duration,
    /// A file of public keys in PEM. With it, a login needs a ticket that was signed for one of them.
    pub ticket_key: Option<PathBuf>,
    /// The `aud` that a ticket must have. By default it is the certificate's fingerprint.
    pub ticket_audience: Option<String>,
    /// The most connections, logged in or not. More are refused before their handshake.
    pub max_connections: usize,
    /// The most of those from one address: an IPv4 address or an IPv6 /64, other than loopback.
    pub max_connections_per_address: usize,
    /// The most new connections from one address in a minute.
    pub max_handshakes_per_address: u32,
    /// The most new names that one address claims in a day.
    pub max_names_per_address: u32,
    /// Whether to start as after `tick freeze`.
    pub frozen: bool,
    /// Whether the world's `seed` throws each new game's dice, so that a test repeats.
    pub seeded_dice: bool,
    /// The operator's certificate. Without it, a self-signed one is kept in the data folder.
    pub certificate: Option<Certificate>,
    /// The HTTP port of an Agones sidecar on this machine, to report to.
    pub agones: Option<u16>,
    /// Stops the server once it has had players and then been empty for this long.
    pub stop_when_empty: Option<Duration>,
}

impl ServerOptions {
    /// Listens on `127.0.0.1:5520` for players and `127.0.0.1:5521` for admins.
    pub fn new(world: WorldSource, data: PathBuf) -> Self {
        Self {
            world,
            hooks: Vec::new(),
            data,
            bind: (Ipv4Addr::LOCALHOST, 5520).into(),
            admin: (Ipv4Addr::LOCALHOST, 5521).into(),
            play: None,
            trusted_proxies: Vec::new(),
            spectators: false,
            record: None,
            matches: None,
            more_worlds: Vec::new(),
            close_empty_after: Duration::from_secs(30),
            ticket_key: None,
            ticket_audience: None,
            max_connections: 4096,
            max_connections_per_address: 32,
            max_handshakes_per_address: 120,
            max_names_per_address: 64,
            frozen: false,
            seeded_dice: false,
            certificate: None,
            agones: None,
            stop_when_empty: None,
        }
    }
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
    #[error("cannot listen for {what} on {addr}: {error}; choose another address, or port 0")]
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

/// Whether the system failed, rather than a path or a file's text being wrong.
fn is_passing(error: &io::Error) -> bool {
    use io::ErrorKind::*;
    let wrong_paths =
        [NotFound, PermissionDenied, AlreadyExists, NotADirectory, IsADirectory, InvalidFilename];
    error.raw_os_error().is_some() && !wrong_paths.contains(&error.kind())
}
