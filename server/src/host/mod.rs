//! The server as a pure state machine: packets and commands in; packets, events and saves out.
//!
//! The dedicated server drives a [`Host`] from a clock and real sockets, and the test bed drives
//! the same one in virtual time.

mod accounts;
mod feed;
mod intake;
mod login;
mod operate;
mod replicate;
mod session;
mod snapshot;

use crate::{Command, recording};
use accounts::Accounts;
use operate::{Asker, Stepping};
use replicate::Told;
use secondwind_game::{Game, Orders, RestoreError, Save, WorldConfig};
use secondwind_protocol::state::NoSuchPath;
use secondwind_protocol::{
    Farewell, Goodbye, Message, Packet, Stamped, TICKS_PER_SECOND, Tick, Ticks,
};
use serde_json::Value;
use session::{Peer, Session};
use std::collections::{BTreeMap, VecDeque};
use std::{path::PathBuf, sync::Arc};
use uuid::Uuid;

/// The longest that a change waits to be saved.
const SAVE_EVERY: Ticks = Ticks(5 * TICKS_PER_SECOND);

/// One connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnId(u64);

/// Matches a [`Reply`] to the command that it answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(u64);

/// A command's result, or why it was refused. A JSON string is plain text for people.
pub type Reply = Result<Value, String>;

/// What one beat of a [`Host`] produced.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Step {
    /// To be sent in this order. [`Packet::Close`] ends its connection.
    pub packets: Vec<(ConnId, Packet)>,
    /// Everything that happened.
    pub events: Vec<Stamped>,
    /// Answers to commands.
    pub replies: Vec<(Ticket, Reply)>,
    /// To be committed as one transaction, after any earlier batch.
    pub save: Option<Batch>,
    /// Commands that only the driver can carry out. It reports each to [`Host::finish`].
    pub chores: Vec<(Ticket, Chore)>,
    /// The next bytes of the recording, from a host made by [`Host::recorded`].
    pub recording: Vec<u8>,
}

/// All that has changed since the last batch, as it stood after one tick.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Batch {
    /// The rows.
    pub save: Save,
    /// Everyone who was down on that tick.
    pub downed: Vec<Uuid>,
}

/// A command that needs files or the process.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Chore {
    /// Report once this step's batch has committed.
    Save,
    /// Copy the save, with this step's batch in it, to a new file.
    Backup(PathBuf),
    /// Load the world again and give it to [`Host::reload`].
    Reload,
    /// Call [`Host::stop`], and exit.
    Stop,
}

/// A game, and everyone who is connected to it.
#[derive(Debug)]
pub struct Host {
    game: Game,
    accounts: Accounts,
    briefing: Message,
    peers: BTreeMap<ConnId, Peer>,
    told: Told,
    /// What the next tick will be given.
    orders: Orders,
    /// Who is waiting for each command in `orders`.
    askers: Vec<Asker>,
    /// Commands that the next beat will look at.
    inbox: Vec<(Asker, Command)>,
    chores: BTreeMap<Ticket, Asker>,
    /// `Some` while frozen, with the `tick step`s still to run.
    frozen: Option<VecDeque<Stepping>>,
    /// Counts connections and tickets.
    issued: u64,
    save_due: Tick,
    records: bool,
    overloaded: bool,
    out: Step,
}

impl Host {
    /// Plays on from `save`, or starts the world afresh if it is empty.
    pub fn new(world: Arc<WorldConfig>, save: &Save) -> Result<Self, RestoreError> {
        Ok(Self {
            briefing: Message::Briefing(world.briefing()),
            accounts: Accounts::restore(save)?,
            game: Game::restore(world, save)?,
            peers: BTreeMap::new(),
            told: Told::default(),
            orders: Orders::default(),
            askers: Vec::new(),
            inbox: Vec::new(),
            chores: BTreeMap::new(),
            frozen: None,
            issued: 0,
            save_due: Tick(0),
            records: false,
            overloaded: false,
            out: Step::default(),
        })
    }

    /// [`Self::new`], but its steps also give a recording that [`Replay`](crate::Replay) plays.
    pub fn recorded(world: Arc<WorldConfig>, save: &Save) -> Result<Self, RestoreError> {
        let mut host = Self { records: true, ..Self::new(world.clone(), save)? };
        recording::write_header(&mut host.out.recording, world, save);
        Ok(host)
    }

    /// Runs one beat: one tick, or none while frozen, or several for a `tick step`. Snapshots go
    /// out and commands are answered on every beat.
    pub fn step(&mut self) -> Step {
        self.step_timed(|_| {})
    }

    /// [`Self::step`], telling `ended` as each phase ends, for a caller that has a clock.
    pub fn step_timed(&mut self, mut ended: impl FnMut(&'static str)) -> Step {
        let questions = self.take_commands();
        let ticks = self.ticks_due();
        self.drop_the_silent(ticks > 0);
        for _ in 0..ticks {
            self.tick(&mut ended);
        }
        self.finish_stepping();
        questions.into_iter().for_each(|(asker, verb)| self.answer(asker, verb));

        self.stream_terrain();
        ended("terrain");
        self.send_snapshots();
        ended("snapshots");

        if self.save_due <= self.now() || self.accounts.has_changes() {
            self.out.save = Some(self.batch());
        }
        ended("save");
        std::mem::take(&mut self.out)
    }

    fn tick(&mut self, ended: &mut impl FnMut(&'static str)) {
        self.take_inputs();
        let orders = std::mem::take(&mut self.orders);
        let mut report = self.game.tick(&orders, &mut *ended);
        if report.save_now {
            self.save_due = self.now();
        }
        if self.records {
            recording::write_tick(&mut self.out.recording, orders, &self.game, &report);
        }
        self.replicate(&report);
        self.pass_on(std::mem::take(&mut report.replies));
        self.out.events.extend(report.events.into_iter().map(|(_, event)| event));
        ended("replicate");
    }

    fn batch(&mut self) -> Batch {
        self.save_due = self.now() + SAVE_EVERY;
        let mut save = self.game.take_changes();
        self.accounts.take_changes(&mut save);
        Batch {
            save,
            downed: self.game.downed().filter_map(|name| self.accounts.uuid(name)).collect(),
        }
    }

    /// Says goodbye to everyone and makes the last save. The next start counts them as having left.
    pub fn stop(&mut self) -> Step {
        for conn in self.peers.keys().copied().collect::<Vec<_>>() {
            self.close(conn, Goodbye::new(Farewell::Stopping, "the server is stopping"));
        }
        self.out.save = Some(self.batch());
        std::mem::take(&mut self.out)
    }

    /// Plays on under new rules without dropping anyone. If it fails, nothing has changed.
    pub fn reload(&mut self, world: Arc<WorldConfig>) -> Result<(), RestoreError> {
        self.game.reconfigure(world.clone())?;
        self.briefing = Message::Briefing(world.briefing());
        if self.records {
            recording::write_reload(&mut self.out.recording, world);
        }
        for session in self.peers.values_mut().filter_map(Peer::session) {
            session.send(&self.briefing);
            session.feed.outdate();
        }
        Ok(())
    }

    /// Tells the host whether its driver is short of time. While it is, clients see half as far,
    /// terrain comes more slowly, and new players are refused with the reason. The game itself is
    /// unchanged.
    pub fn set_overloaded(&mut self, overloaded: bool) {
        match (std::mem::replace(&mut self.overloaded, overloaded), overloaded) {
            (false, true) => {
                tracing::warn!("overloaded: shedding distant updates and refusing logins")
            }
            (true, false) => tracing::info!("no longer overloaded"),
            _ => {}
        }
    }

    /// The latest tick that has run.
    pub fn now(&self) -> Tick {
        self.game.now()
    }

    /// How many players are logged in.
    pub fn online(&self) -> usize {
        self.sessions().count()
    }

    /// The world being played.
    pub fn config(&self) -> &Arc<WorldConfig> {
        self.game.config()
    }

    /// The game itself, to look at.
    #[doc(hidden)]
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The whole state as JSON, but for blocks.
    pub fn state(&self) -> Value {
        self.game.state()
    }

    /// The value at a state path, such as `players.ana.health`.
    pub fn lookup(&self, path: &str) -> Result<Value, NoSuchPath> {
        self.game.lookup(path)
    }

    fn sessions(&self) -> impl Iterator<Item = (ConnId, &Session)> {
        self.peers.iter().filter_map(|(&conn, peer)| Some((conn, &**peer.session.as_ref()?)))
    }

    fn issue(&mut self) -> u64 {
        self.issued += 1;
        self.issued
    }
}
