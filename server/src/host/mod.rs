//! The server as a pure state machine: packets and commands in; packets, events and saves out.
//!
//! The dedicated server drives a [`Host`] from a clock and real sockets, and the test bed drives
//! the same one in virtual time. A *tick* moves game time on. A *step* is one pass of the host's
//! loop, and usually runs one tick.
//!
//! Only this file, `in_match` and `reset` see all the parts. Each keeps its state private, and
//! imports only from its own line of this list or those below it:
//!
//! - what comes in: `reception`, `login`, `requests`, `player_commands`
//! - admin commands: `operate`, `moderation`, `queries`, `queued`, `clock`, `replies`
//! - who is there: `connections`, `connection`, `session`, `members`, `accounts`, `access`,
//!   `ticket`
//! - what goes out: `snapshot`, `scene`, `walls`, `cues`, `spectator`, `replicate`, `cards`,
//!   `terrain`
//! - queues: `orders`, `inputs`, `lane`, `save_schedule`

mod access;
mod accounts;
mod cards;
mod clock;
mod connection;
mod connections;
mod cues;
mod downed;
mod in_match;
mod inputs;
mod lane;
mod login;
mod members;
mod moderation;
mod operate;
mod orders;
mod player_commands;
mod queries;
mod queued;
mod reception;
mod replicate;
mod replies;
mod requests;
mod reset;
mod save_schedule;
mod scene;
mod session;
mod snapshot;
mod spectator;
mod terrain;
mod ticket;
mod walls;

pub use connections::ConnId;
pub use replies::{Reply, Ticket};
pub(crate) use {
    access::Access,
    members::Members,
    moderation::Roster,
    reception::{Arrival, Reception},
    ticket::TicketKey,
};

use crate::command::{self, Chore, Command};
use crate::{recording, scripts};
use cards::ReplicatedCards;
use connection::{ClientMessage, Greeting};
use connections::Connections;
use downed::DownedList;
use lane::Shared;
use login::Login;
use operate::Commands;
use orders::PendingOrders;
use replicate::TickUpdate;
use save_schedule::SaveSchedule;
use scene::{Scene, SceneMemory};
use secondwind_game::{Game, Hooks, PlayerState, Report, RestoreError, Save, WorldConfig};
use secondwind_protocol::state::NoSuchPath;
use secondwind_protocol::{
    EntityId, Farewell, Goodbye, Message, Name, Packet, Stamped, TICK, Tick,
};
use serde_json::Value;
use session::Session;
use snapshot::SnapshotEncoder;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use terrain::ColumnEdit;
use uuid::Uuid;

/// What one step of a [`Host`] produced.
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

/// A game, and everyone who is connected to it.
#[derive(Debug)]
pub struct Host {
    game: Game,
    /// The hooks that it has beside the world's scripts.
    added_hooks: Vec<Arc<dyn Hooks>>,
    /// The rows of a game that has been reset, which the next batch deletes.
    to_delete: Save,
    members: Members,
    /// Its code, if it is one of a server's many matches.
    match_code: Option<Name>,
    connections: Connections,
    commands: Commands,
    orders: PendingOrders,
    cards: ReplicatedCards,
    scene_memory: SceneMemory,
    briefing: Shared<Message>,
    downed: DownedList,
    saves: SaveSchedule,
    /// `Some` while recording, with the bytes that the next step will hand over.
    recording: Option<Vec<u8>>,
    overloaded: bool,
    allows_spectators: bool,
    /// Whether the driver has said how much real time comes before the next step.
    time_passed: bool,
}

impl Host {
    /// Plays on from `save`, or starts the world afresh if it is empty.
    pub fn new(world: Arc<WorldConfig>, save: &Save) -> Result<Self, RestoreError> {
        command::prepare_grammar();
        let members = Members::restore(save)?;
        let mut orders = PendingOrders::default();
        for name in members.access.to_forget() {
            orders.forget(name.into());
        }
        let mut game = Game::restore(world.clone(), save)?;
        game.set_hooks(scripts::start(&world, &[])?);
        Ok(Self {
            briefing: Shared::new(Message::Briefing(world.briefing())),
            members,
            match_code: None,
            game,
            added_hooks: Vec::new(),
            to_delete: Save::default(),
            connections: Connections::default(),
            commands: Commands::default(),
            orders,
            cards: ReplicatedCards::default(),
            scene_memory: SceneMemory::default(),
            downed: DownedList::default(),
            saves: SaveSchedule::default(),
            recording: None,
            overloaded: false,
            allows_spectators: false,
            time_passed: false,
        })
    }

    /// [`Self::new`], but its steps also give a recording that [`Replay`](crate::Replay) plays.
    pub fn recorded(world: Arc<WorldConfig>, save: &Save) -> Result<Self, RestoreError> {
        let mut host = Self::new(world.clone(), save)?;
        recording::write_header(host.recording.insert(Vec::new()), None, world, save);
        Ok(host)
    }

    /// Adds rules of the program's own, which are called after the world's scripts. It fails if one
    /// of their commands in chat is taken.
    pub fn add_hooks(&mut self, hooks: &[Arc<dyn Hooks>]) -> Result<(), RestoreError> {
        if hooks.is_empty() {
            return Ok(());
        }
        let added = [&self.added_hooks, hooks].concat();
        self.game.set_hooks(scripts::start(self.game.config(), &added)?);
        if let Some(out) = &mut self.recording {
            recording::write_hooks(out, &added);
        }
        self.added_hooks = added;
        Ok(())
    }

    /// Tells the host how much real time has passed since its last step began. A driver with a
    /// clock calls this before it hands over the packets for the next step.
    ///
    /// Silence and rate limits are counted in this time. Without the call, a step takes one tick.
    pub fn pass_time(&mut self, elapsed: Duration) {
        self.connections.pass_time(elapsed);
        self.time_passed = true;
    }

    /// Tells the host the date and time, by which bans and mutes end. Until it is told, none ends,
    /// and none can be given a duration.
    pub fn set_wall_time(&mut self, now: SystemTime) {
        self.members.access.set_time(now.duration_since(UNIX_EPOCH).unwrap_or_default());
    }

    /// Tells the host its certificate's fingerprint, in lowercase hex. With that, players keep
    /// their names when the certificate changes.
    pub fn set_fingerprint(&mut self, fingerprint: &str) {
        self.members.accounts.set_fingerprint(fingerprint);
    }

    /// Lets each IPv4 address or IPv6 /64, other than loopback, claim only so many new names in a
    /// day of [wall time](Self::set_wall_time).
    pub fn limit_new_names(&mut self, per_address: u32) {
        self.members.accounts.limit_new_names(per_address);
    }

    pub(crate) fn members_mut(&mut self) -> &mut Members {
        &mut self.members
    }

    /// Lets anyone watch without playing, or stops new ones from doing so. It starts off.
    pub fn allow_spectators(&mut self, allowed: bool) {
        self.allows_spectators = allowed;
    }

    /// Runs one step: one tick, or none while frozen, or several for a `tick step`. Snapshots go
    /// out and commands are answered on every step.
    pub fn step(&mut self) -> Step {
        self.step_timed(|_| {})
    }

    /// [`Self::step`], telling `ended` as each phase ends, for a caller that has a clock.
    pub fn step_timed(&mut self, mut ended: impl FnMut(&'static str)) -> Step {
        if !std::mem::take(&mut self.time_passed) {
            self.connections.pass_time(TICK);
        }
        let ticks = self.commands.begin_step(
            self.match_code.is_none().then_some(&mut self.members),
            &mut self.connections,
            &mut self.orders,
        );
        self.connections.begin_step(ticks > 0, &mut self.orders);
        let mut events = Vec::new();
        for _ in 0..ticks {
            self.tick(&mut events, &mut ended);
        }
        self.commands.finish_step(&self.game, &self.cards, &mut self.connections);
        for (reply_to, seed) in self.commands.take_resets() {
            let reply = self.reset(seed);
            self.commands.answer(reply_to, reply, &mut self.connections);
        }
        let mut step = Step { events, ..self.take_output() };

        self.send_terrain();
        ended("terrain");
        self.flush_sessions(&mut step.packets);
        ended("snapshots");

        let urgent = self.members.has_changes();
        // A chore such as `backup` must find everything up to this step in the save.
        if self.saves.is_due(self.now()) || urgent || !step.chores.is_empty() {
            step.save = Some(self.take_batch());
        }
        ended("save");
        step
    }

    fn tick(&mut self, events: &mut Vec<Stamped>, ended: &mut impl FnMut(&'static str)) {
        let moves = self.connections.sessions_mut().filter_map(|(_, session)| session.next_move());
        let moves = moves.collect();
        let has_requests = self.orders.has_requests();
        let inputs =
            if has_requests { self.by_player(Session::input_progress) } else { Vec::new() };
        let orders = self.orders.take(moves, &inputs, self.commands.is_frozen());
        let report = self.game.tick(&orders, &mut *ended);
        self.members.access.note_tick();
        if report.save_now {
            self.saves.hurry();
        }
        if let Some(out) = &mut self.recording {
            recording::write_tick(out, orders, &self.game, &report);
        }
        self.replicate(&report);
        self.scene_memory.cues = report.cues;
        self.commands.finish_tick(report.replies, &mut self.connections);
        events.extend(report.events.into_iter().map(|(_, event)| event));
        ended("replicate");
    }

    fn replicate(&mut self, report: &Report) {
        let update = TickUpdate::new(&self.game, report, &mut self.cards);
        let edits = ColumnEdit::all_in(report);
        for (_, session) in self.connections.sessions_mut() {
            session.replicate(&self.game, &update, &edits);
        }
    }

    fn send_terrain(&mut self) {
        let sessions = self.connections.sessions_mut();
        let streams = sessions.filter_map(|(_, session)| session.centre_terrain(&self.game));
        terrain::send_columns(&self.game, streams.collect(), self.overloaded);
    }

    fn flush_sessions(&mut self, packets: &mut Vec<(ConnId, Packet)>) {
        if self.connections.is_empty() {
            return;
        }
        let aims = self.by_player(Session::aim).into_iter().collect();
        let memory = &mut self.scene_memory;
        let scene = Scene::new(&self.game, &self.cards, &aims, memory, self.overloaded);
        let mut snapshots = SnapshotEncoder::new(scene);
        for (conn, session) in self.connections.sessions_mut() {
            session.flush(&self.game, &mut snapshots, |packet| packets.push((conn, packet)));
        }
    }

    /// One fact about each player who is logged in, lowest id first.
    fn by_player<T>(&self, fact: fn(&Session) -> Option<(EntityId, T)>) -> Vec<(EntityId, T)> {
        let sessions = self.connections.sessions();
        let mut facts: Vec<_> = sessions.filter_map(|(_, session)| fact(session)).collect();
        facts.sort_unstable_by_key(|&(player, _)| player);
        facts
    }

    /// What the parts have put by for the driver since the last step.
    fn take_output(&mut self) -> Step {
        Step {
            packets: self.connections.take_goodbyes(),
            replies: self.commands.take_replies(),
            chores: self.commands.take_chores(),
            recording: self.recording.as_mut().map(std::mem::take).unwrap_or_default(),
            ..Step::default()
        }
    }

    pub(crate) fn take_batch(&mut self) -> Batch {
        let downed = self.downed.update(&self.game, &self.members.accounts);
        let mut save = std::mem::take(&mut self.to_delete);
        save.merge(self.game.take_changes());
        self.members.take_changes(&mut save);
        self.saves.note_save(self.now(), save.rows().count());
        Batch { save, downed }
    }

    /// A connection has been made. It has a few seconds to say hello.
    pub fn connect(&mut self) -> ConnId {
        self.connections.open(None)
    }

    /// [`Self::connect`], for a driver that knows the client's address. Bans of an address and
    /// [`Self::limit_new_names`] apply only to these connections.
    pub fn connect_from(&mut self, ip: IpAddr) -> ConnId {
        self.connections.open(Some(ip.into()))
    }

    /// Tells the host how long a connection's round trip takes, as its transport has measured it.
    /// It bounds how far into the past that player's attacks are judged. Until then it counts as 0.
    pub fn set_round_trip(&mut self, conn: ConnId, round_trip: Duration) {
        if let Some(session) = self.connections.session_mut(conn) {
            session.set_round_trip(round_trip);
        }
    }

    /// Takes what has arrived on a connection. One that breaks the protocol is closed with the
    /// reason, and the game goes on.
    pub fn receive(&mut self, conn: ConnId, packet: Packet) {
        if matches!(packet, Packet::Close(_)) {
            return self.connections.remove(conn, &mut self.orders);
        }
        let Some(connection) = self.connections.get_mut(conn) else { return };
        let has_messages = matches!(packet, Packet::Control(_));
        let result = connection
            .receive(packet)
            .and_then(|()| if has_messages { self.read_messages(conn) } else { Ok(()) });
        if let Err(goodbye) = result {
            self.connections.close(conn, goodbye, &mut self.orders);
        }
    }

    fn read_messages(&mut self, conn: ConnId) -> Result<(), Goodbye> {
        while let Some(connection) = self.connections.get_mut(conn)
            && let Some(message) = connection.next_message()?
        {
            match message {
                ClientMessage::Hello(mut greeting) => {
                    self.members.read_ticket(&mut greeting)?;
                    self.log_in(conn, *greeting, None)?;
                }
                ClientMessage::Request(request) => requests::route(
                    conn,
                    request,
                    requests::Facts {
                        game: &self.game,
                        access: &self.members.access,
                        cards: &self.cards,
                    },
                    &mut self.connections,
                    &mut self.commands,
                    &mut self.orders,
                )?,
            }
        }
        Ok(())
    }

    /// `uuid` is the player's account, if they have been authenticated already.
    fn log_in(
        &mut self,
        conn: ConnId,
        greeting: Greeting,
        uuid: Option<Uuid>,
    ) -> Result<(), Goodbye> {
        let login = Login {
            game: &self.game,
            briefing: &self.briefing,
            match_code: self.match_code.as_ref(),
            uuid,
            overloaded: self.overloaded,
            allows_spectators: self.allows_spectators,
        };
        let Self { members, cards, connections, orders, .. } = self;
        login.log_in(conn, greeting, members, cards, connections, orders)
    }

    /// Who has logged in on a connection.
    pub(crate) fn name_on(&self, conn: ConnId) -> Option<Name> {
        self.connections.session(conn)?.name().cloned()
    }

    /// Queues a command, and logs that `by` gave it. Its reply comes out of a later step.
    pub fn submit(&mut self, by: &str, command: Command) -> Ticket {
        self.commands.submit(by, command)
    }

    /// Reports how a [`Chore`] went.
    pub fn finish(&mut self, ticket: Ticket, reply: Reply) {
        self.commands.finish_chore(ticket, reply, &mut self.connections);
    }

    /// Stops game time or lets it run, as `tick freeze` and `tick resume` do.
    pub fn set_frozen(&mut self, frozen: bool) {
        if frozen {
            self.commands.freeze();
        } else {
            self.commands.resume(&mut self.connections);
        }
    }

    /// Whether game time stands still.
    pub fn is_frozen(&self) -> bool {
        self.commands.is_frozen()
    }

    /// Whether a frozen game has work waiting, for which a driver need not wait on its clock.
    pub fn wants_step(&self) -> bool {
        self.is_frozen() && self.commands.has_work()
    }

    /// Another name for [`Self::wants_step`].
    pub fn wants_beat(&self) -> bool {
        self.wants_step()
    }

    /// Says goodbye to everyone and makes the last save. The next start counts them as having left.
    pub fn stop(&mut self) -> Step {
        let goodbye = Goodbye::new(Farewell::Stopping, "the server is stopping");
        self.commands.abandon_queued("the server stopped first", &mut self.connections);
        self.connections.close_all(&goodbye, &mut self.orders);
        Step { save: Some(self.take_batch()), ..self.take_output() }
    }

    /// Plays on under new rules without dropping anyone. If it fails, nothing has changed.
    pub fn reload(&mut self, world: Arc<WorldConfig>) -> Result<(), RestoreError> {
        let hooks = scripts::start(&world, &self.added_hooks)?;
        self.game.reconfigure(world.clone())?;
        self.game.set_hooks(hooks);
        self.briefing = Shared::new(Message::Briefing(world.briefing()));
        if let Some(out) = &mut self.recording {
            recording::write_reload(out, world);
        }
        for (_, session) in self.connections.sessions_mut() {
            session.resend_world(&self.briefing);
        }
        Ok(())
    }

    /// Tells the host whether its driver is short of time. While it is, clients see half as far,
    /// terrain comes more slowly, and new players are refused with the reason. The game itself is
    /// unchanged.
    pub fn set_overloaded(&mut self, overloaded: bool) {
        if overloaded && !self.overloaded {
            tracing::warn!("overloaded: shedding distant updates and refusing logins");
        } else if !overloaded && self.overloaded {
            tracing::info!("no longer overloaded");
        }
        self.overloaded = overloaded;
    }

    /// The latest tick that has run.
    pub fn now(&self) -> Tick {
        self.game.now()
    }

    /// How many players are logged in.
    pub fn online(&self) -> usize {
        self.connections.online()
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

    /// The main facts about a player who has ever joined.
    pub fn player(&self, name: &str) -> Option<PlayerState> {
        self.game.player(name)
    }

    /// The same for all who are online, or have a body or a place kept for them.
    pub fn players(&self) -> Vec<PlayerState> {
        self.game.players()
    }

    /// The whole state as JSON, but for blocks.
    pub fn state(&self) -> Value {
        self.game.state()
    }

    /// The value at a state path, such as `players.ana.health`.
    pub fn lookup(&self, path: &str) -> Result<Value, NoSuchPath> {
        self.game.lookup(path)
    }
}
