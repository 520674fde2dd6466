//! The server in this thread, in virtual time.

use crate::backend::{Backend, ConnectionId, MAIN, SimError, broken};
use crate::disk::Disk;
use crate::events::EventLog;
use rand::SeedableRng;
use rand_pcg::Pcg32;
use secondwind::{
    Batch, Command, CommandId, ConnId, Happening, Host, Link, LinkChange, LinkEmulator, Output,
    Reply, ReportBuilder, ServerCore, Settings, Task, World,
};
use secondwind_protocol::{Packet, Stamped, TICK, Tick};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

/// The server may hand out a task such as a reload on one step, and answer the command on the next.
const STEPS_TO_ANSWER: usize = 2;

#[derive(Clone)]
pub(super) struct Memory {
    server: ServerCore,
    disk: Disk,
    /// The changes that a full disk has kept from being committed.
    unsaved: Batch,
    is_disk_full: bool,
    /// The link that each new connection gets.
    link: Link,
    seeds: Pcg32,
    connections: BTreeMap<ConnectionId, Connection>,
    clock: Duration,
    replies: Vec<(CommandId, Reply)>,
    events: EventLog,
    /// By each match's code in lowercase.
    recordings: BTreeMap<String, Vec<u8>>,
}

#[derive(Clone)]
struct Connection {
    /// `None` once the server has closed it, or has been told that the client has.
    id: Option<ConnId>,
    link: LinkEmulator,
}

impl Memory {
    pub fn start(mut settings: Settings, link: Link, seed: u64) -> Result<Self, SimError> {
        settings.code_seed[..8].copy_from_slice(&seed.to_le_bytes());
        Ok(Self {
            server: ServerCore::new(settings).map_err(broken)?,
            disk: Disk::default(),
            unsaved: Batch::default(),
            is_disk_full: false,
            link,
            seeds: Pcg32::seed_from_u64(seed),
            connections: BTreeMap::new(),
            clock: Duration::ZERO,
            replies: Vec::new(),
            events: EventLog::default(),
            recordings: BTreeMap::new(),
        })
    }

    /// The server steps half way between two of the clients' turns, so a quick link costs no tick.
    fn step_server(&mut self, frozen: bool) {
        self.clock += TICK / 2;
        self.server.set_wall_time(UNIX_EPOCH + self.clock);
        self.connections.retain(|_, Connection { id, link }| {
            let Some(id) = *id else { return true };
            let (sent, lost) = link.take_datagram_counts();
            self.server.count_packets(id, sent, lost);
            while let Some((packet, early)) = link.receive_up(self.clock) {
                let closed = matches!(packet, Packet::Close(_));
                self.server.set_round_trip(id, link.round_trip());
                self.server.receive_timed(id, packet, early);
                if closed {
                    return false;
                }
            }
            true
        });
        self.server.set_frozen(frozen);
        let output = self.server.step();
        self.carry_out(output);
        self.clock += TICK / 2;
    }

    fn carry_out(&mut self, output: Output) {
        let Output { link_changes, packets, news, save, answers, tasks, .. } = output;
        for (to, change) in link_changes {
            for connection in self.connections.values_mut().filter(|it| it.id == Some(to)) {
                connection.link.change(self.clock, change);
            }
        }
        for (to, packet) in packets {
            if let Some(connection) = self.connections.values_mut().find(|c| c.id == Some(to)) {
                if matches!(packet, Packet::Close(_)) {
                    connection.id = None;
                }
                connection.link.send_down(self.clock, packet);
            }
        }
        for news in news {
            match news.what {
                Happening::Started => {
                    self.events.of_mut(&news.code).starts += 1;
                    self.recordings.remove(&news.code.to_ascii_lowercase());
                }
                Happening::Reset => self.events.of_mut(&news.code).resets += 1,
                Happening::Stepped { events, recording } => {
                    self.events.add(&news.code, events);
                    if !recording.is_empty() {
                        let code = news.code.to_ascii_lowercase();
                        self.recordings.entry(code).or_default().extend(recording);
                    }
                }
                _ => {}
            }
        }
        self.unsaved.merge(save);
        if !self.is_disk_full {
            self.disk.commit(std::mem::take(&mut self.unsaved));
        }
        let answers = answers.into_iter().filter(|answer| !answer.queued);
        self.replies.extend(answers.map(|answer| (answer.id, answer.reply)));
        for (id, task) in tasks {
            match task {
                Task::Save { backup } => {
                    let reply = self.save(backup).map(Value::from).map_err(|why| why.to_string());
                    self.server.finish_task(id, reply);
                }
                Task::Load(sources) => {
                    self.server.finish_load(id, sources.into_iter().map(World::load).collect());
                }
                Task::Trace { .. } => {
                    let why =
                        "a server in memory has no folder for a trace: use `secondwind serve`";
                    self.server.finish_task(id, Err(why.into()));
                }
                _ => self
                    .server
                    .finish_task(id, Err("the test bed decides when its server stops".into())),
            }
        }
    }

    fn save(&mut self, backup: Option<PathBuf>) -> Result<&'static str, SimError> {
        match backup {
            Some(path) => self.disk.store()?.backup(&path).map(|()| "backed up").map_err(broken),
            None if self.is_disk_full => Err(broken("the disk is full")),
            None => Ok("saved"),
        }
    }

    /// A match's host. A command wakes a match that sleeps, and says why if there is no such match.
    fn woken_host(&mut self, code: Option<&str>) -> Result<&Host, SimError> {
        if self.server.host(code).is_none() {
            self.submit(code, Command::parse("stats").map_err(broken)?)?;
        }
        self.server.host(code).ok_or(SimError::Stalled("a match to wake"))
    }
}

impl Backend for Memory {
    fn connect(&mut self, conn: ConnectionId, seed: Option<u64>) -> Result<(), SimError> {
        let mut own_seeds = seed.map(Pcg32::seed_from_u64);
        let seeds = own_seeds.as_mut().unwrap_or(&mut self.seeds);
        let link = LinkEmulator::new(self.link, seeds);
        self.connections.insert(conn, Connection { id: Some(self.server.connect(None)), link });
        Ok(())
    }

    fn try_clone(&self) -> Option<Box<dyn Backend>> {
        Some(Box::new(self.clone()))
    }

    fn send(&mut self, conn: ConnectionId, packet: Packet) {
        self.send_early(conn, packet, TICK / 2);
    }

    fn send_early(&mut self, conn: ConnectionId, packet: Packet, early: Duration) {
        if let Some(connection) = self.connections.get_mut(&conn) {
            connection.link.send_up((self.clock + TICK / 2).saturating_sub(early), packet);
        }
    }

    fn receive(&mut self, deliver: &mut dyn FnMut(ConnectionId, Packet)) {
        self.connections.retain(|&conn, connection| {
            while let Some(packet) = connection.link.receive_down(self.clock) {
                let closed = matches!(packet, Packet::Close(_));
                deliver(conn, packet);
                if closed {
                    return false;
                }
            }
            true
        });
    }

    fn step(&mut self) -> Result<(), SimError> {
        self.step_server(true);
        Ok(())
    }

    fn tick(&mut self) -> Result<Vec<String>, SimError> {
        self.step_server(false);
        Ok(self.replies.drain(..).filter_map(|(_, reply)| reply.err()).collect())
    }

    fn submit(&mut self, code: Option<&str>, command: Command) -> Result<Value, SimError> {
        let waits = command.needs_tick();
        let id = self.server.submit("testbed", code, command);
        if waits {
            return Ok(Value::Null);
        }
        for _ in 0..STEPS_TO_ANSWER {
            self.step()?;
            if let Some((_, reply)) = self.replies.extract_if(.., |(to, _)| *to == id).next() {
                return reply.map_err(SimError::Refused);
            }
        }
        Err(SimError::Stalled("the answer to a command"))
    }

    fn state(&mut self, code: Option<&str>, path: Option<&str>) -> Result<Value, SimError> {
        let host = self.woken_host(code)?;
        let Some(path) = path else { return Ok(host.state()) };
        host.lookup(path).map_err(|missing| SimError::Refused(missing.to_string()))
    }

    fn online(&self) -> usize {
        self.server.online()
    }

    fn restart(&mut self, crash: bool) -> Result<(), SimError> {
        let mut settings = self.server.settings().clone();
        settings.frozen = true;
        // Another seed, so that the codes which it makes up are new ones.
        settings.code_seed[8..24].copy_from_slice(&self.clock.as_nanos().to_le_bytes());
        // A real server would read the files that `main` has reloaded.
        if let Some(main) = self.server.host(Some(MAIN)) {
            settings.world.config = main.config().clone();
        }
        if !crash {
            let last = self.server.stop();
            self.carry_out(last);
        }
        self.unsaved = Batch::default();
        self.connections.clear();
        self.replies.clear();
        self.recordings.clear();
        let save = self.disk.store()?.load().map_err(broken)?;
        self.server = ServerCore::restore(settings, save, World::load).map_err(broken)?;
        // Every match that was running has its game again before anything looks at it.
        for turn in self.server.take_turns() {
            self.server.finish_turn(turn.run(|_| {}));
        }
        Ok(())
    }

    fn now(&self, code: &str) -> Tick {
        self.server.host(Some(code)).map_or(Tick(0), Host::now)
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
        self.server.host(Some(code)).inspect(|host| report.watch(host.game(), events));
        Ok(())
    }

    fn recording(&self, code: &str) -> Option<&[u8]> {
        let recording = self.recordings.get(&code.to_ascii_lowercase());
        self.server.settings().record.then(|| recording.map_or(&[][..], Vec::as_slice))
    }

    fn clock(&self) -> Duration {
        self.clock
    }

    fn is_instant(&self) -> bool {
        let mut links = self.connections.values().map(|connection| &connection.link);
        self.link == Link::PERFECT && links.all(|link| link.is_instant(self.clock))
    }

    fn set_link(&mut self, link: Link) -> Result<(), SimError> {
        self.link = link;
        for connection in self.connections.values_mut() {
            connection.link.change(self.clock, LinkChange::To(link));
        }
        Ok(())
    }

    fn disk_full(&mut self) -> Option<&mut bool> {
        Some(&mut self.is_disk_full)
    }

    fn server(&self) -> Option<&ServerCore> {
        Some(&self.server)
    }
}
