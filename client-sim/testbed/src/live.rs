//! A real server on loopback: QUIC for the bots, and its HTTP API to step it.

use crate::backend::{Backend, ConnectionId, MAIN, SimError, broken};
use crate::events::EventLog;
use secondwind::Link;
use secondwind::{
    Admin, AdminError, Command, ReportBuilder, Server, ServerCore, ServerOptions, Settings,
};
use secondwind_client::Dialer;
use secondwind_protocol::event::Record;
use secondwind_protocol::quic::Wire;
use secondwind_protocol::{Packet, Stamped, TICK, Tick};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};
use tempfile::TempDir;
use tokio::runtime::{self, Runtime};

/// About how long a packet takes from one end's queue to the other's, on loopback.
const FLIGHT: Duration = Duration::from_micros(100);

/// How long an event may take to follow the answer that counted it.
const EVENT_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) struct Live {
    settings: Settings,
    link: Link,
    /// Whether any connection may be behind a bad link.
    has_delays: bool,
    wires: BTreeMap<ConnectionId, Wire>,
    /// The wires on which nothing has been sent since the last tick.
    quiet: BTreeSet<ConnectionId>,
    /// `None` only if a restart failed.
    running: Option<Running>,
    /// The latest tick of each match that is running, by its code in lowercase.
    ticks: BTreeMap<String, Tick>,
    online: usize,
    events: EventLog,
    began: Instant,
    last_step: Instant,
    dialer: Dialer,
    runtime: Runtime,
    /// Last, so that it outlives the server.
    data: TempDir,
}

struct Running {
    server: Server,
    admin: Admin,
    feed: Receiver<Result<(u64, Record), AdminError>>,
    /// How many events have been taken from the feed.
    taken: u64,
}

/// The answer to `tick step`.
#[derive(serde::Deserialize)]
struct Stepped {
    online: usize,
    refused: Vec<String>,
}

impl Running {
    fn start(settings: &Settings, link: Link, data: &Path) -> Result<Self, SimError> {
        let mut options = ServerOptions::new(settings.world.source.clone(), data.to_owned());
        options.hooks = settings.hooks.clone();
        options.matches = settings.matches;
        options.close_empty_after = settings.close_empty_after;
        options.bind = (Ipv4Addr::LOCALHOST, 0).into();
        options.admin = options.bind;
        options.frozen = true;
        options.link = link;
        let server = Server::start(options).map_err(broken)?;
        let admin = Admin::open(data).map_err(broken)?;
        let mut stream = admin.events(0).map_err(broken)?;
        let (sender, feed) = mpsc::channel();
        // The stream, and so the thread, ends with the server.
        thread::spawn(move || stream.try_for_each(|event| sender.send(event)));
        Ok(Self { server, admin, feed, taken: 0 })
    }
}

impl Live {
    pub fn start(settings: Settings, link: Link) -> Result<Self, SimError> {
        let runtime = runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = runtime.map_err(broken)?;
        let data = TempDir::new().map_err(broken)?;
        Ok(Self {
            link,
            has_delays: link != Link::PERFECT,
            wires: BTreeMap::new(),
            quiet: BTreeSet::new(),
            running: Some(Running::start(&settings, link, data.path())?),
            settings,
            ticks: BTreeMap::new(),
            online: 0,
            events: EventLog::default(),
            began: Instant::now(),
            last_step: Instant::now(),
            dialer: runtime.block_on(async { Dialer::new() }).map_err(broken)?,
            runtime,
            data,
        })
    }

    /// Runs a command, and takes in every event up to its answer.
    fn ask(&mut self, code: Option<&str>, command: &str) -> Result<Value, SimError> {
        let running = self.running.as_mut().ok_or_else(stopped)?;
        let admin = code.map_or_else(|| running.admin.clone(), |code| running.admin.in_match(code));
        let answer = admin.command(command).map_err(|error| match error {
            AdminError::Refused(why) => SimError::Refused(why),
            other => broken(other),
        })?;
        self.ticks.extend(code.map(|code| (code.to_ascii_lowercase(), answer.tick)));
        while running.taken < answer.last_event {
            let next = running.feed.recv_timeout(EVENT_TIMEOUT);
            let (_, mut record) =
                next.map_err(|_| SimError::Stalled("the server's events"))?.map_err(broken)?;
            let code = record.fields.remove("match").unwrap_or_default();
            let event = Stamped::try_from(record).map_err(broken)?;
            self.events.add(code.as_str().unwrap_or(MAIN), vec![event]);
            running.taken += 1;
        }
        Ok(if answer.queued { Value::Null } else { answer.result })
    }

    /// The codes of the matches that are running.
    fn running_matches(&mut self) -> Result<Vec<String>, SimError> {
        if self.settings.matches.is_none() {
            return Ok(vec![MAIN.into()]);
        }
        // The first line begins with how many run, and those are listed first.
        let list = self.ask(None, "match list")?;
        let mut words =
            list.as_str().unwrap_or_default().lines().flat_map(|it| it.split(' ').next());
        let count = words.next().unwrap_or_default().parse().map_err(broken)?;
        Ok(words.take(count).map(str::to_ascii_lowercase).collect())
    }

    /// Has the server run `ticks` ticks. On a link with delays each step takes a tick's real time,
    /// so that the delays count. On a perfect link it runs as fast as it can, unless a bot has
    /// vanished: the server counts silence in real time.
    fn step_server(&mut self, ticks: u32) -> Result<Vec<String>, SimError> {
        let vanished = ticks > 0 && self.wires.keys().any(|conn| self.quiet.contains(conn));
        let pace = if !self.has_delays && !vanished { Duration::ZERO } else { TICK };
        thread::sleep(pace.saturating_sub(self.last_step.elapsed()).max(FLIGHT));
        self.last_step = Instant::now();
        let (codes, mut all_refused) = (self.running_matches()?, Vec::new());
        self.ticks.retain(|code, _| codes.contains(code));
        self.online = 0;
        for code in codes {
            let answer = self.ask(Some(&code), &format!("tick step {ticks}"))?;
            let Stepped { online, refused } = serde_json::from_value(answer).map_err(broken)?;
            self.online += online;
            all_refused.extend(refused);
        }
        thread::sleep(FLIGHT.max(pace / 2));
        Ok(all_refused)
    }
}

fn stopped() -> SimError {
    broken("the server is not running")
}

impl Backend for Live {
    fn connect(&mut self, conn: ConnectionId, _: Option<u64>) -> Result<(), SimError> {
        let server = &self.running.as_ref().ok_or_else(stopped)?.server;
        let fingerprint = server.fingerprint().parse().map_err(broken)?;
        let dialled =
            self.runtime.block_on(self.dialer.dial(server.quic_addr(), Some(fingerprint)));
        self.wires.insert(conn, dialled.map_err(broken)?.0);
        Ok(())
    }

    fn send(&mut self, conn: ConnectionId, packet: Packet) {
        if let Some(wire) = self.wires.get_mut(&conn) {
            wire.send(packet);
            self.quiet.remove(&conn);
        }
    }

    fn receive(&mut self, deliver: &mut dyn FnMut(ConnectionId, Packet)) {
        self.wires.retain(|&conn, wire| {
            let mut open = true;
            wire.receive(|packet| {
                open &= !matches!(packet, Packet::Close(_));
                deliver(conn, packet);
            });
            open
        });
    }

    fn step(&mut self) -> Result<(), SimError> {
        self.step_server(0)?;
        Ok(())
    }

    fn tick(&mut self) -> Result<Vec<String>, SimError> {
        let refused = self.step_server(1)?;
        self.quiet = self.wires.keys().copied().collect();
        Ok(refused)
    }

    fn submit(&mut self, code: Option<&str>, command: Command) -> Result<Value, SimError> {
        self.has_delays |= command.changes_link();
        self.ask(code, &command.to_string())
    }

    fn state(&mut self, code: Option<&str>, path: Option<&str>) -> Result<Value, SimError> {
        let words = ["state"].into_iter().chain(path);
        self.ask(code, &shlex::try_join(words).map_err(broken)?)
    }

    fn online(&self) -> usize {
        self.online
    }

    fn restart(&mut self, crash: bool) -> Result<(), SimError> {
        let Running { server, .. } = self.running.take().ok_or_else(stopped)?;
        if crash {
            server.crash();
        } else {
            server.stop().map_err(broken)?;
        }
        self.wires.clear();
        self.running = Some(Running::start(&self.settings, self.link, self.data.path())?);
        self.step()
    }

    fn now(&self, code: &str) -> Tick {
        self.ticks.get(&code.to_ascii_lowercase()).copied().unwrap_or(Tick(0))
    }

    fn events(&self) -> &EventLog {
        &self.events
    }

    fn take_script_failure(&mut self) -> Option<String> {
        self.events.take_script_failure()
    }

    fn capture(
        &self,
        code: &str,
        report: &mut ReportBuilder,
        events: &[Stamped],
    ) -> Result<(), SimError> {
        // A look would wake a match that sleeps.
        if code != MAIN && !self.ticks.contains_key(&code.to_ascii_lowercase()) {
            return Ok(());
        }
        let control = self.running.as_ref().ok_or_else(stopped)?.server.control().in_match(code);
        let (mut lent, events) = (std::mem::take(report), events.to_vec());
        let look = control.look(move |host| {
            lent.watch(host.game(), &events);
            lent
        });
        *report = self.runtime.block_on(look).map_err(broken)?;
        Ok(())
    }

    fn clock(&self) -> Duration {
        self.began.elapsed()
    }

    fn is_instant(&self) -> bool {
        !self.has_delays
    }

    fn server(&self) -> Option<&ServerCore> {
        None
    }
}
