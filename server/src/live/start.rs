//! Starts a server from its options, runs it until it halts, and cleans up after it.

use super::driver::Driver;
use super::matches::{MatchesDriver, Pool, Router, SavedMatches, World};
use super::outputs::Outputs;
use super::recorder::Recorder;
use super::{ServeError, ServerOptions};
use crate::admin::agones::Agones;
use crate::admin::control::Halt;
use crate::admin::events::EventBuffer;
use crate::admin::routes::{self, Api};
use crate::admin::token;
use crate::host::{Members, Reception, TicketKey};
use crate::http::HttpListener;
use crate::metrics::Metrics;
use crate::net::certificate::Credentials;
use crate::net::{self, ConnectionLimits, Network, WebConnections};
use crate::store::folder::{self, ADMIN_ADDR, ADMIN_TOKEN, Folder, Readers};
use crate::store::guard::GuardedStore;
use crate::store::saver::Saver;
use crate::{Control, Host, RestoreError, Save, Shelf, Store, play};
use std::fs::TryLockError;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, mpsc};

/// What is known once logins work.
pub(super) struct Ready {
    pub quic: SocketAddr,
    pub admin: SocketAddr,
    pub play: Option<SocketAddr>,
    pub fingerprint: String,
    pub token: String,
    pub control: Control,
}

/// What a save has been read into.
enum Restored {
    Game(Box<Host>),
    Matches(Box<Members>, SavedMatches),
}

/// What is about to be run.
enum Games {
    One(Box<Host>, Recorder),
    Many(Box<Router>),
}

impl Restored {
    fn from(save: &Save, world: &World, options: &ServerOptions) -> Result<Self, RestoreError> {
        if options.matches.is_some() {
            return Ok(Self::Matches(Box::new(Members::restore(save)?), SavedMatches::read(save)));
        }
        if save.rows().any(|(shelf, ..)| shelf == Shelf::Match) {
            tracing::warn!(
                "the save also has matches, which wait there for a start with --matches"
            );
        }
        let start = if options.record.is_some() { Host::recorded } else { Host::new };
        let mut host = start(world.config.clone(), save)?;
        host.add_hooks(&options.hooks)?;
        host.set_frozen(options.frozen);
        host.allow_spectators(options.spectators);
        Ok(Self::Game(Box::new(host)))
    }

    fn members(&mut self) -> &mut Members {
        match self {
            Self::Game(host) => host.members_mut(),
            Self::Matches(members, _) => members,
        }
    }

    /// Opens the recordings, and starts the matches' threads.
    fn start(
        self,
        worlds: Vec<World>,
        options: &Arc<ServerOptions>,
        metrics: &Arc<Metrics>,
    ) -> Result<Games, ServeError> {
        let record = options.record.as_ref();
        let failed = |error| ServeError::File(record.cloned().unwrap_or_default(), error);
        match self {
            Self::Game(host) => {
                let recorder =
                    record.map(|file| Recorder::create(file)).transpose().map_err(failed)?;
                Ok(Games::One(host, recorder.unwrap_or_default()))
            }
            Self::Matches(members, saved) => {
                record.map(std::fs::create_dir_all).transpose().map_err(failed)?;
                let reception = Reception::new(*members);
                let mut pool =
                    Pool::new(worlds, reception.access(), options.clone(), metrics.clone());
                pool.restore(saved);
                Ok(Games::Many(Box::new(Router::new(reception, pool))))
            }
        }
    }
}

/// Announces the server once logins work.
pub(super) fn run(
    options: ServerOptions,
    announce: &mpsc::Sender<Ready>,
) -> Result<(), ServeError> {
    let options = Arc::new(options);
    let worlds = load_worlds(&options)?;
    let world = worlds[0].config.name().to_owned();
    let data = Folder::lock(&options.data).map_err(|error| match error {
        TryLockError::WouldBlock => ServeError::InUse(options.data.clone()),
        TryLockError::Error(error) => ServeError::File(options.data.clone(), error),
    })?;
    let data = Arc::new(data);
    let save_file = data.file(&format!("{world}.sqlite"));
    let store = Store::open(&save_file)?;
    let save = store.load()?;
    let mut restored = Restored::from(&save, &worlds[0], &options)
        .map_err(|error| ServeError::Restore(save_file, error))?;

    let Credentials { tls, fingerprint, identity } =
        Credentials::choose(options.certificate.as_ref(), &data, store.identity()?, &save)?;
    let store = GuardedStore::new(store, save, &identity, data.clone())?;
    let tickets = load_ticket_key(&options, &fingerprint)?;
    restored.members().configure(&fingerprint, options.max_names_per_address, tickets);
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

    let metrics = Arc::new(Metrics::new());
    let games = restored.start(worlds, &options, &metrics)?;
    let directory = match &games {
        Games::One(..) => None,
        Games::Many(router) => Some(router.directory()),
    };
    let events = EventBuffer::default();
    let (control, calls) = Control::new();
    let api = Api {
        control: control.clone(),
        events: events.reader(),
        metrics: metrics.clone(),
        token: token.as_str().into(),
        directory: directory.clone(),
    };
    let http = listener.serve(routes::router(api), control.clone());
    let (web, arrivals) = WebConnections::new(metrics.clone());
    let play_http = play_listener
        .map(|listener| listener.serve(play::router(arrivals, directory.clone()), control.clone()));
    let saver = Saver::start(store, metrics.clone());
    let matches = directory.map(|directory| (control.clone(), directory));
    let agones = options
        .agones
        .map(|port| Agones::start(port, fingerprint.clone(), metrics.clone(), matches));
    let limits = ConnectionLimits {
        total: options.max_connections,
        per_address: options.max_connections_per_address,
        handshakes_per_address: options.max_handshakes_per_address,
    };
    let network = Network::new(endpoint, web, limits, metrics.clone());
    let outputs = Outputs { saver, events, metrics };
    let ready = Ready { quic, admin, play, fingerprint, token, control: control.clone() };
    let halted = match games {
        Games::One(host, recorder) => {
            tracing::info!(world, tick = host.now().0, %quic, %admin, "serving");
            let _ = announce.send(ready);
            runtime.block_on(
                Driver::new(*host, network, outputs, recorder, control, options).run(calls),
            )
        }
        Games::Many(router) => {
            tracing::info!(world, matches = options.matches, %quic, %admin, "serving");
            let _ = announce.send(ready);
            runtime.block_on(MatchesDriver::new(*router, network, outputs, control).run(calls))
        }
    };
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

/// The server's own world, and then the others that it offers.
fn load_worlds(options: &ServerOptions) -> Result<Vec<World>, ServeError> {
    let mut worlds = Vec::<World>::new();
    for source in std::iter::once(&options.world).chain(&options.more_worlds) {
        let world = World::load(source.clone())?;
        let config = &world.config;
        if worlds.iter().any(|other| other.config.name() == config.name()) {
            return Err(ServeError::SameWorld(config.name().into()));
        }
        if let Some(warning) = config.unread_round_keys().filter(|it| it.accepted.is_none()) {
            tracing::warn!("{}", warning.text);
        }
        if options.spectators && config.walls_hide_enemies() {
            tracing::warn!("a player can also connect as a spectator, and so see through walls");
        }
        worlds.push(world);
    }
    Ok(worlds)
}

fn load_ticket_key(
    options: &ServerOptions,
    fingerprint: &str,
) -> Result<Option<TicketKey>, ServeError> {
    let Some(file) = &options.ticket_key else { return Ok(None) };
    let pem = std::fs::read_to_string(file).map_err(|why| ServeError::File(file.clone(), why))?;
    let key = TicketKey::from_pem(&pem, options.ticket_audience.as_deref().unwrap_or(fingerprint));
    key.map(Some).map_err(|why| ServeError::TicketKey(file.clone(), why.into()))
}

/// The address at which this machine reaches a socket that is bound to `addr`.
pub(super) fn local(mut addr: SocketAddr) -> SocketAddr {
    if addr.ip().is_unspecified() {
        addr.set_ip(if addr.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    addr
}
