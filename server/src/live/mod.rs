//! The dedicated server: a [`Host`] joined to a clock, a QUIC socket, a save and an admin port.
//!
//! One thread runs the game and QUIC, one the disk, and one each HTTP port. The first never waits
//! for the others.

mod driver;
mod journal;
mod options;
mod overload;
mod recorder;

pub use options::{ServeError, ServerOptions};

use crate::admin::agones::Agones;
use crate::admin::control::Halt;
use crate::admin::events::EventBuffer;
use crate::admin::routes::{self, Api};
use crate::admin::token;
use crate::http::HttpListener;
use crate::metrics::Metrics;
use crate::net::certificate::Credentials;
use crate::net::{self, ConnectionLimits, Network, WebConnections};
use crate::store::folder::{self, ADMIN_ADDR, ADMIN_TOKEN, Folder, Readers};
use crate::store::guard::GuardedStore;
use crate::store::saver::Saver;
use crate::{Control, Host, Store, play};
use driver::{Driver, Outputs};
use recorder::Recorder;
use std::fs::TryLockError;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::panic::resume_unwind;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

/// A running server. Dropping it stops it.
///
/// ```
/// use secondwind::{Admin, Server, ServerOptions, WorldSource};
///
/// let data = tempfile::tempdir()?;
/// let mut options = ServerOptions::new(WorldSource::new("flat"), data.path().into());
/// options.bind = "127.0.0.1:0".parse()?;
/// options.admin = "127.0.0.1:0".parse()?;
/// let server = Server::start(options)?;
/// assert_eq!(Admin::open(data.path())?.command("state blocks.0,0,0")?.result, "stone");
/// server.stop()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Server {
    ready: Ready,
    thread: Option<JoinHandle<Result<(), ServeError>>>,
}

/// What is known once logins work.
struct Ready {
    quic: SocketAddr,
    admin: SocketAddr,
    play: Option<SocketAddr>,
    fingerprint: String,
    token: String,
    control: Control,
}

impl Server {
    /// Starts a server on threads of its own, and returns once logins work.
    pub fn start(options: ServerOptions) -> Result<Self, ServeError> {
        let (announce, announced) = mpsc::channel();
        let thread = thread::spawn(move || run(options, &announce));
        match announced.recv() {
            Ok(ready) => Ok(Self { ready, thread: Some(thread) }),
            Err(_) => Err(join(thread).expect_err("a server ends unannounced only by failing")),
        }
    }

    /// Where clients connect.
    pub fn quic_addr(&self) -> SocketAddr {
        self.ready.quic
    }

    /// Where HTTP is served.
    pub fn admin_addr(&self) -> SocketAddr {
        self.ready.admin
    }

    /// Where the players' page is served, if [`ServerOptions::play`] asked for it.
    pub fn play_addr(&self) -> Option<SocketAddr> {
        self.ready.play
    }

    /// Opens that page on this machine.
    pub fn play_url(&self) -> Option<String> {
        self.ready.play.map(|addr| format!("http://{}/", local(addr)))
    }

    /// What clients pin: the SHA-256 of the certificate, in hex.
    pub fn fingerprint(&self) -> String {
        self.ready.fingerprint.clone()
    }

    /// Opens the dashboard. It holds the admin token, so keep it out of logs.
    pub fn dashboard_url(&self) -> String {
        format!("http://{}/#token={}", local(self.ready.admin), self.ready.token)
    }

    /// A way to command and stop the server from other threads.
    pub fn control(&self) -> Control {
        self.ready.control.clone()
    }

    /// Waits until something else stops the server. An error means that its last save failed.
    pub fn wait(mut self) -> Result<(), ServeError> {
        self.thread.take().map_or(Ok(()), join)
    }

    /// Saves, tells the clients and stops.
    pub fn stop(self) -> Result<(), ServeError> {
        self.ready.control.stop();
        self.wait()
    }

    /// Stops as a kill would, for tests: nobody is told, and all that no save has taken is lost.
    pub fn crash(self) {
        self.ready.control.halt(Halt::Crash);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.ready.control.stop();
        if let Some(Ok(Err(error))) = self.thread.take().map(JoinHandle::join) {
            tracing::error!(%error, "the server did not stop cleanly");
        }
    }
}

fn join<T>(thread: JoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
}

/// Starts a server, announces it, runs it until it halts, and cleans up after it.
fn run(options: ServerOptions, announce: &mpsc::Sender<Ready>) -> Result<(), ServeError> {
    let world = Arc::new(options.world.load()?);
    if let Some(warning) = world.unread_round_keys().filter(|warning| warning.accepted.is_none()) {
        tracing::warn!("{}", warning.text);
    }
    if options.spectators && world.walls_hide_enemies() {
        tracing::warn!("a player can also connect as a spectator, and so see through walls");
    }
    let data = Folder::lock(&options.data).map_err(|error| match error {
        TryLockError::WouldBlock => ServeError::InUse(options.data.clone()),
        TryLockError::Error(error) => ServeError::File(options.data.clone(), error),
    })?;
    let data = Arc::new(data);
    let save_file = data.file(&format!("{}.sqlite", world.name()));
    let store = Store::open(&save_file)?;
    let save = store.load()?;
    let start = if options.record.is_some() { Host::recorded } else { Host::new };
    let mut host = start(world, &save).map_err(|error| ServeError::Restore(save_file, error))?;
    host.set_frozen(options.frozen);

    let Credentials { tls, fingerprint, identity } =
        Credentials::choose(options.certificate.as_ref(), &data, store.identity()?, &save)?;
    let store = GuardedStore::new(store, save, &identity, data.clone())?;
    host.set_fingerprint(&fingerprint);
    host.limit_new_names(options.max_names_per_address);
    host.allow_spectators(options.spectators);
    let no_quic = |error| ServeError::Listen { what: "players (UDP)", addr: options.bind, error };
    let no_http = |error| ServeError::Listen { what: "admins (TCP)", addr: options.admin, error };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(no_quic)?;
    let endpoint = net::listen(options.bind, tls).map_err(no_quic)?;
    let listener = HttpListener::bind(options.admin).map_err(no_http)?;
    let quic = endpoint.local_addr().map_err(no_quic)?;
    let admin = listener.addr().map_err(no_http)?;
    let (play_listener, play) = options.play.map(listen_for_browsers).transpose()?.unzip();
    let token_file = data.file(ADMIN_TOKEN);
    let addr_file = data.file(ADMIN_ADDR);
    let token =
        token::read_or_create(&token_file).map_err(|error| ServeError::File(token_file, error))?;
    folder::replace(&addr_file, &local(admin).to_string(), Readers::Anyone)
        .map_err(|error| ServeError::File(addr_file.clone(), error))?;

    let recorder = match &options.record {
        Some(file) => {
            Recorder::create(file).map_err(|error| ServeError::File(file.clone(), error))?
        }
        None => Recorder::default(),
    };

    let metrics = Arc::new(Metrics::new());
    let events = EventBuffer::default();
    let (control, calls) = Control::new();
    let api = Api {
        control: control.clone(),
        events: events.reader(),
        metrics: metrics.clone(),
        token: token.as_str().into(),
    };
    let http = listener.serve(routes::router(api), control.clone());
    let (web, arrivals) = WebConnections::new(metrics.clone());
    let play_http =
        play_listener.map(|listener| listener.serve(play::router(arrivals), control.clone()));
    let saver = Saver::start(store, metrics.clone());
    let agones =
        options.agones.map(|port| Agones::start(port, fingerprint.clone(), metrics.clone()));
    let limits = ConnectionLimits {
        total: options.max_connections,
        per_address: options.max_connections_per_address,
        handshakes_per_address: options.max_handshakes_per_address,
    };
    let network = Network::new(endpoint, web, limits, metrics.clone());
    tracing::info!(world = host.config().name(), tick = host.now().0, %quic, %admin, "serving");
    let outputs = Outputs { saver, recorder, events, metrics };
    let driver = Driver::new(host, network, outputs, control.clone(), options);
    let _ = announce.send(Ready { quic, admin, play, fingerprint, token, control });

    let halted = runtime.block_on(driver.run(calls));
    drop(runtime);
    let stopped = halted.halt == Halt::Stop;
    let outcome = halted.finish(|| {
        if data.is_ours() {
            // A stale address would do no more harm than the one that a kill leaves.
            let _ = std::fs::remove_file(addr_file);
        }
        drop(data);
    });
    http.finish();
    if let Some(play_http) = play_http {
        play_http.finish();
    }
    if let Some(agones) = agones
        && stopped
    {
        agones.shut_down();
    }
    outcome.map_err(ServeError::Unsaved)
}

fn listen_for_browsers(addr: SocketAddr) -> Result<(HttpListener, SocketAddr), ServeError> {
    let failed = |error| ServeError::Listen { what: "browsers (TCP)", addr, error };
    let listener = HttpListener::bind(addr).map_err(failed)?;
    let bound = listener.addr().map_err(failed)?;
    Ok((listener, bound))
}

/// The address at which this machine reaches a socket that is bound to `addr`.
fn local(mut addr: SocketAddr) -> SocketAddr {
    if addr.ip().is_unspecified() {
        addr.set_ip(if addr.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    addr
}
