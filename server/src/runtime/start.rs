//! Starts a server from its options, runs it until it halts, and cleans up after it.

use super::driver::Driver;
use super::options::{HTTPS_PORT, ServeError, ServerOptions};
use super::outputs::Outputs;
use super::recorder::Recorder;
use super::tracer::Tracer;
use crate::accounts::TicketKey;
use crate::admin::agones::Agones;
use crate::admin::events::EventBuffer;
use crate::admin::{Api, routes, token};
use crate::control::{Control, Halt};
use crate::http::{Descriptors, HttpListener, Proxies};
use crate::https::Https;
use crate::link::Link;
use crate::metrics::Metrics;
use crate::net::certificate::Credentials;
use crate::net::{self, ConnectionLimits, Links, Network};
use crate::play;
use crate::server::ServerCore;
use crate::settings::{Opening, Settings};
use crate::store::folder::{self, ADMIN_ADDR, ADMIN_TOKEN, Folder, Readers, TRACES};
use crate::store::guard::GuardedStore;
use crate::store::import;
use crate::store::saver::Saver;
use crate::world::World;
use std::fs::TryLockError;
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, mpsc};
use std::time::Duration;
use tokio::sync::watch;

/// The most new WebSockets that wait for a step.
const BROWSERS_PER_STEP: usize = 256;
/// Clients try to come back at least once a second. Those who are back wait this long for the rest.
const HOLD_AFTER_RESTART: Duration = Duration::from_secs(2);

/// A server's addresses and secrets, which are known once logins work.
pub(super) struct Ready {
    pub quic: SocketAddr,
    pub admin: SocketAddr,
    pub play: Option<SocketAddr>,
    pub play_url: Option<String>,
    pub fingerprint: String,
    pub token: String,
    pub control: Control,
}

/// Announces the server once logins work.
pub(super) fn run(
    options: ServerOptions,
    announce: &mpsc::Sender<Ready>,
) -> Result<(), ServeError> {
    let settings = settings_of(&options)?;
    let world = settings.world.name().to_owned();
    let data = Arc::new(Folder::lock(&options.data).map_err(|error| match error {
        TryLockError::WouldBlock => ServeError::InUse(options.data.clone()),
        TryLockError::Error(error) => ServeError::File(options.data.clone(), error),
    })?);
    let (server, store, Credentials { tls, fingerprint, .. }) = restore(settings, &options, &data)?;

    let no_quic = |error| ServeError::Listen { what: "players (UDP)", addr: options.bind, error };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(no_quic)?;
    let endpoint = net::listen(options.bind, tls).map_err(no_quic)?;
    let quic = endpoint.local_addr().map_err(no_quic)?;
    let (listener, admin) = listen("admins (TCP)", options.admin)?;
    let browsers = options.page_addr().map(|addr| listen("browsers (TCP)", addr));
    let (play_listener, play) = browsers.transpose()?.unzip();
    let https = https_of(&options, &data)?;
    let play_url = play.map(|addr| page_url(addr, https.is_some(), options.domain.as_deref()));
    if https.is_none() && play.is_some_and(|addr| !addr.ip().is_loopback()) {
        tracing::warn!(
            "the page is plain HTTP, which shows players' secrets to the network; beyond a LAN, use --domain or --play-cert"
        );
    }
    let (token_file, addr_file) = (data.file(ADMIN_TOKEN), data.file(ADMIN_ADDR));
    let token =
        token::read_or_create(&token_file).map_err(|error| ServeError::File(token_file, error))?;
    folder::replace(&addr_file, &local(admin).to_string(), Readers::Anyone)
        .map_err(|error| ServeError::File(addr_file.clone(), error))?;
    let has_many = options.matches.is_some();
    let recorder = options.record.as_ref().map(|path| {
        Recorder::create(path, has_many).map_err(|error| ServeError::File(path.clone(), error))
    });
    let recorder = recorder.transpose()?;

    let metrics = Arc::new(Metrics::new());
    let (listing, directory) = watch::channel(server.listing());
    let directory = has_many.then_some(directory);
    let events = EventBuffer::default();
    let (control, calls) = Control::new();
    let tls = https.map(|https| https.start(control.clone())).transpose().map_err(no_quic)?;
    let api = Api {
        control: control.clone(),
        events: events.reader(),
        metrics: metrics.clone(),
        token: token.as_str().into(),
        directory: directory.clone(),
    };
    let descriptors = share_descriptors(&options);
    let http = listener.serve(routes::router(api), None, descriptors.admin, control.clone());
    let (arrivals, web) = tokio::sync::mpsc::channel(BROWSERS_PER_STEP);
    let play_http = play_listener.map(|listener| {
        let proxies = Proxies::new(options.trusted_proxies.clone());
        let routes = play::router(arrivals, proxies, directory.clone(), options.playback.is_some());
        listener.serve(routes, tls, descriptors.play, control.clone())
    });
    let matches = directory.map(|directory| (control.clone(), directory));
    let agones = options
        .agones
        .map(|port| Agones::start(port, fingerprint.clone(), metrics.clone(), matches));
    let limits = ConnectionLimits {
        total: options.max_connections,
        per_address: options.max_connections_per_address,
        handshakes_per_address: options.max_handshakes_per_address,
    };
    let links = Links::new(options.link, server.settings().world.config.seed_bits());
    let network = Network::new(endpoint, web, limits, links, metrics.clone());
    let saver = Saver::start(store, metrics.clone());
    let (askers, awaiting_stop) = Default::default();
    let tracer = Tracer::start(data.file(TRACES));
    let outputs = Outputs { saver, events, recorder, tracer, metrics, askers, awaiting_stop };

    tracing::info!(world, tick = server.router().default_tick().0, matches = options.matches, %quic, %admin, "serving");
    let ready = Ready { quic, admin, play, play_url, fingerprint, token, control: control.clone() };
    let driver = Driver::new(server, network, outputs, control, listing, options.stop_when_empty);
    let _ = announce.send(ready);
    let (halt, server, outputs) = runtime.block_on(driver.run(calls));
    drop(runtime);

    let saved = outputs.finish(halt == Halt::Stop, server.router().default_tick(), || {
        if data.is_ours() {
            // A stale address would do no more harm than the one that a kill leaves.
            let _ = std::fs::remove_file(addr_file);
        }
        drop(data);
    });
    [http].into_iter().chain(play_http).for_each(|http| http.finish());
    if let Some(agones) = agones.filter(|_| halt == Halt::Stop) {
        agones.shut_down();
    }
    saved.map_err(ServeError::Unsaved)?;
    server.router().failure().map_or(Ok(()), |why| Err(ServeError::MatchFailed(why)))
}

/// Loads the worlds, and warns of settings that are likely to be mistakes.
fn settings_of(options: &ServerOptions) -> Result<Settings, ServeError> {
    let more_worlds = options.more_worlds.iter().cloned().map(World::load);
    let mut settings = Settings {
        hooks: options.hooks.clone(),
        matches: options.matches,
        close_empty_after: options.close_empty_after,
        frozen: options.frozen,
        hold_after_restart: HOLD_AFTER_RESTART,
        spectators: options.spectators,
        spectator_delay: options.spectator_delay,
        opening: options.playback.clone().map(Opening::Playback),
        record: options.record.is_some(),
        max_names_per_address: options.max_names_per_address,
        ..Settings::new(World::load(options.world.clone())?)
    };
    if let Some(timeline) = &options.playback {
        settings.world.config = timeline.game_at(timeline.first()).config().clone();
    }
    settings.more_worlds = more_worlds.collect::<Result<_, _>>()?;
    getrandom::fill(&mut settings.code_seed)
        .and_then(|()| getrandom::fill(settings.dice_seed.insert([0; 32])))
        .map_err(|error| ServeError::File(options.data.clone(), io::Error::other(error)))?;
    settings.dice_seed.take_if(|_| options.seeded_dice);
    for (at, world) in settings.worlds().enumerate() {
        if settings.worlds().take(at).any(|other| other.name() == world.name()) {
            return Err(ServeError::SameWorld(world.name().into()));
        }
        if let Some(warning) = world.config.unread_round_keys().filter(|it| it.accepted.is_none()) {
            tracing::warn!("{}", warning.text);
        }
        let is_late = world.config.has_rivals() && !options.spectator_delay.is_zero();
        let is_live = options.spectators && options.playback.is_none() && !is_late;
        if is_live && world.config.walls_hide_enemies() {
            tracing::warn!("a player can also connect as a spectator, and so see through walls");
        }
    }
    if options.link != Link::PERFECT {
        tracing::warn!(link = %options.link, "every client is behind a bad link, on purpose");
    }
    Ok(settings)
}

/// Reads the data folder. Nothing is written until the save and the worlds are known to fit.
fn restore(
    settings: Settings,
    options: &ServerOptions,
    data: &Arc<Folder>,
) -> Result<(ServerCore, GuardedStore, Credentials), ServeError> {
    let worlds: Vec<_> = settings.worlds().map(World::name).collect();
    let mut opened = import::open(data, &worlds, options.ticket_key.is_some())?;
    let mut server = ServerCore::restore(settings, opened.save.clone(), World::load)
        .map_err(|error| ServeError::Restore(opened.source.clone(), error))?;
    let has_accounts = !opened.save.accounts.by_name.is_empty();
    let credentials =
        Credentials::choose(options.certificate.as_ref(), data, opened.identity, has_accounts)?;
    opened.identity = credentials.identity.clone();
    server.set_fingerprint(&credentials.fingerprint);
    if let Some(file) = &options.ticket_key {
        let pem =
            std::fs::read_to_string(file).map_err(|why| ServeError::File(file.clone(), why))?;
        let audience = options.ticket_audience.as_deref().unwrap_or(&credentials.fingerprint);
        let key = TicketKey::from_pem(&pem, audience);
        server.require_tickets(key.map_err(|why| ServeError::TicketKey(file.clone(), why))?);
    }
    Ok((server, GuardedStore::new(opened, data.clone())?, credentials))
}

fn https_of(options: &ServerOptions, data: &Folder) -> Result<Option<Https>, ServeError> {
    Ok(match (&options.play_certificate, &options.domain) {
        (Some(files), _) => Some(Https::from_files(files)?),
        (None, Some(domain)) => Some(Https::by_acme(domain, &options.acme_directory, data)?),
        (None, None) => None,
    })
}

fn page_url(addr: SocketAddr, is_https: bool, domain: Option<&str>) -> String {
    match domain {
        Some(domain) if addr.port() == HTTPS_PORT => format!("https://{domain}/"),
        Some(domain) => format!("https://{domain}:{}/", addr.port()),
        None if is_https => format!("https://{}/", local(addr)),
        None => format!("http://{}/", local(addr)),
    }
}

fn share_descriptors(options: &ServerOptions) -> Descriptors {
    let recordings = options.matches.filter(|_| options.record.is_some()).map_or(0, Into::into);
    let descriptors = Descriptors::share_out(recordings);
    let browsers = descriptors.play.streams;
    if options.page_addr().is_some() && browsers < options.max_connections {
        tracing::warn!(browsers, "the limit on open files has room for only this many browsers");
    }
    descriptors
}

fn listen(what: &'static str, addr: SocketAddr) -> Result<(HttpListener, SocketAddr), ServeError> {
    let failed = |error| ServeError::Listen { what, addr, error };
    let listener = HttpListener::bind(addr).map_err(failed)?;
    let bound = listener.addr().map_err(failed)?;
    Ok((listener, bound))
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
