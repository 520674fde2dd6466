//! The server in this thread, in virtual time.

use super::backend::{Backend, ConnectionId, Faults, SimError, broken};
use super::link::Pipe;
use super::{Link, Setup, WorldSource};
use rand::SeedableRng;
use rand_pcg::Pcg32;
use secondwind::hooks::Hooks;
use secondwind::{
    Chore, Command, ConnId, Host, Reel, Reply, Save, Step, Store, Ticket, WorldConfig,
};
use secondwind_protocol::{Packet, Stamped, TICK, Tick};
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

/// The host hands out work such as a save on one step, and answers the command on the next.
const STEPS_TO_ANSWER: usize = 2;

pub(super) struct Memory {
    world: WorldSource,
    hooks: Vec<Arc<dyn Hooks>>,
    host: Host,
    /// It is opened when it is first read, since most games never restart.
    store: Option<Store>,
    /// What counts as committed. SQLite is slow beside a tick, so it gets this only when it is read.
    committed: Save,
    /// What a full disk has kept from being committed.
    unsaved: Save,
    faults: Faults,
    seeds: Pcg32,
    connections: BTreeMap<ConnectionId, Connection>,
    clock: Duration,
    replies: Vec<(Ticket, Reply)>,
    events: Vec<Stamped>,
    recording: Option<Vec<u8>>,
}

struct Connection {
    /// `None` once the host has closed it, or has been told that the client has.
    id: Option<ConnId>,
    up: Pipe,
    down: Pipe,
}

impl Memory {
    pub fn start(setup: &Setup) -> Result<Self, SimError> {
        Ok(Self {
            world: setup.world.clone(),
            hooks: setup.hooks.clone(),
            host: start_host(setup.config.clone(), &Save::default(), &setup.hooks, setup.record)?,
            store: None,
            committed: Save::default(),
            unsaved: Save::default(),
            faults: Faults { link: setup.link, disk_full: false },
            seeds: Pcg32::seed_from_u64(setup.seed),
            connections: BTreeMap::new(),
            clock: Duration::ZERO,
            replies: Vec::new(),
            events: Vec::new(),
            recording: setup.record.then(Vec::new),
        })
    }

    /// The host steps half way between two of the clients' turns, so a quick link costs no tick.
    fn step_host(&mut self, frozen: bool) -> Result<(), SimError> {
        self.clock += TICK / 2;
        self.connections.retain(|_, Connection { id, up, .. }| {
            while let (Some(id), Some(packet)) = (*id, up.receive(self.clock)) {
                let closed = matches!(packet, Packet::Close(_));
                self.host.set_round_trip(id, self.faults.link.round_trip());
                self.host.receive(id, packet);
                if closed {
                    return false;
                }
            }
            true
        });
        self.host.set_wall_time(UNIX_EPOCH + self.clock);
        self.host.set_frozen(frozen);
        let step = self.host.step();
        self.carry_out(step)?;
        self.clock += TICK / 2;
        Ok(())
    }

    fn carry_out(&mut self, step: Step) -> Result<(), SimError> {
        for (to, packet) in step.packets {
            if let Some(connection) = self.connections.values_mut().find(|c| c.id == Some(to)) {
                if matches!(packet, Packet::Close(_)) {
                    connection.id = None;
                }
                connection.down.send(self.faults.link, self.clock, packet);
            }
        }
        self.events.extend(step.events);
        self.replies.extend(step.replies);
        if let Some(recording) = &mut self.recording {
            recording.extend(step.recording);
        }
        if let Some(batch) = step.save {
            self.unsaved.merge(batch.save);
        }
        if !self.faults.disk_full && self.unsaved.rows().next().is_some() {
            self.committed.merge(std::mem::take(&mut self.unsaved));
        }
        for (ticket, chore) in step.chores {
            let reply = self.chore(chore);
            self.host.finish(ticket, reply.map(Value::from).map_err(|error| error.to_string()));
        }
        Ok(())
    }

    /// The store, with all that has been committed.
    fn store(&mut self) -> Result<&Store, SimError> {
        let store = self.store.take().map_or_else(Store::in_memory, Ok).map_err(broken)?;
        let store = self.store.insert(store);
        store.commit(&std::mem::take(&mut self.committed)).map_err(broken)?;
        Ok(store)
    }

    fn chore(&mut self, chore: Chore) -> Result<&'static str, SimError> {
        match chore {
            Chore::Save if self.faults.disk_full => Err(broken("the disk is full")),
            Chore::Save => Ok("saved"),
            Chore::Backup(path) => {
                self.store()?.backup(&path).map(|()| "backed up").map_err(broken)
            }
            Chore::Reload => {
                let config = Arc::new(self.world.load().map_err(broken)?);
                self.host.reload(config).map(|()| "reloaded").map_err(broken)
            }
            _ => Err(broken("the test bed decides when its server stops")),
        }
    }
}

fn start_host(
    world: Arc<WorldConfig>,
    save: &Save,
    hooks: &[Arc<dyn Hooks>],
    record: bool,
) -> Result<Host, SimError> {
    let start = if record { Host::recorded } else { Host::new };
    let mut host = start(world, save).map_err(broken)?;
    host.add_hooks(hooks).map_err(broken)?;
    Ok(host)
}

impl Backend for Memory {
    fn connect(&mut self, conn: ConnectionId) -> Result<(), SimError> {
        let up = Pipe::new(&mut self.seeds);
        let down = Pipe::new(&mut self.seeds);
        self.connections.insert(conn, Connection { id: Some(self.host.connect()), up, down });
        Ok(())
    }

    fn send(&mut self, conn: ConnectionId, packet: Packet) {
        if let Some(connection) = self.connections.get_mut(&conn) {
            connection.up.send(self.faults.link, self.clock, packet);
        }
    }

    fn receive(&mut self, deliver: &mut dyn FnMut(ConnectionId, Packet)) {
        self.connections.retain(|&conn, connection| {
            while let Some(packet) = connection.down.receive(self.clock) {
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
        self.step_host(true)
    }

    fn tick(&mut self) -> Result<Vec<String>, SimError> {
        self.step_host(false)?;
        Ok(self.replies.drain(..).filter_map(|(_, reply)| reply.err()).collect())
    }

    fn submit(&mut self, command: Command) -> Result<Value, SimError> {
        let waits = command.needs_tick();
        let ticket = self.host.submit("testbed", command);
        if waits {
            return Ok(Value::Null);
        }
        for _ in 0..STEPS_TO_ANSWER {
            self.step()?;
            if let Some((_, reply)) = self.replies.extract_if(.., |(to, _)| *to == ticket).next() {
                return reply.map_err(SimError::Refused);
            }
        }
        Err(SimError::Stalled("the answer to a command"))
    }

    fn state(&mut self, path: Option<&str>) -> Result<Value, SimError> {
        let Some(path) = path else { return Ok(self.host.state()) };
        self.host.lookup(path).map_err(|missing| SimError::Refused(missing.to_string()))
    }

    fn online(&self) -> usize {
        self.host.online()
    }

    fn restart(&mut self, crash: bool) -> Result<(), SimError> {
        if !crash {
            let last = self.host.stop();
            self.carry_out(last)?;
        }
        self.unsaved = Save::default();
        self.connections.clear();
        self.replies.clear();
        let save = self.store()?.load().map_err(broken)?;
        self.host =
            start_host(self.host.config().clone(), &save, &self.hooks, self.recording.is_some())?;
        if let Some(recording) = &mut self.recording {
            recording.clear();
        }
        Ok(())
    }

    fn now(&self) -> Tick {
        self.host.now()
    }

    fn events(&self) -> &[Stamped] {
        &self.events
    }

    fn film(&self, reel: &mut Reel, from: usize) -> Result<(), SimError> {
        reel.watch(self.host.game(), &self.events[from..]);
        Ok(())
    }

    fn recording(&self) -> Option<&[u8]> {
        self.recording.as_deref()
    }

    fn clock(&self) -> Duration {
        self.clock
    }

    fn link(&self) -> Link {
        self.faults.link
    }

    fn faults(&mut self) -> Option<&mut Faults> {
        Some(&mut self.faults)
    }

    fn host(&self) -> Option<&Host> {
        Some(&self.host)
    }
}
