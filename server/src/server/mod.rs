//! The whole server as a pure state machine: packets and commands in; packets, events and saves out.
//!
//! Only this part sees the accounts, the router and the matches together. It has no socket, clock,
//! file or thread, so the runtime and the test bed drive the same code.

// The parts, in layers from the top down. Each imports only from the layers below its own.

mod commands;
mod login;

mod netcode;

mod output;
mod routes;

pub use output::{Answered, Output, Task};

use crate::accounts::{Accounts, TicketKey};
use crate::handle::{CommandId, ConnId, MatchKey};
use crate::host::Host;
use crate::router::{FinishedTurn, Listing, Look, MAIN, Router, Turn};
use crate::save::{Batch, ServerSave};
use crate::settings::Settings;
use crate::world::{LoadError, World, WorldSource};
use commands::{PendingSave, Waiting};
use routes::{Route, Routes, Seat};
use secondwind_game::RestoreError;
use secondwind_protocol::{Goodbye, Name, Packet, TICK};
use slotmap::{SecondaryMap, SlotMap};
use std::collections::BTreeSet;
use std::mem::take;
use std::net::IpAddr;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// Accounts, a router and the matches. A server of one game is one with a single match.
///
/// A driver hands it connections, packets and commands, and calls [`step`](Self::step) twenty times
/// a second. A driver that runs matches on threads calls the parts of a step itself.
///
/// A clone plays on by itself. It must be made while no [turn](Self::take_turns) is away.
///
/// ```
/// use secondwind::{Command, ServerCore, Settings, World, WorldSource};
///
/// let mut server = ServerCore::new(Settings::new(World::load(WorldSource::new("flat"))?))?;
/// server.submit("me", None, Command::parse("setblock 0 70 0 dirt")?);
/// assert!(server.step().answers[0].reply.is_ok());
/// assert_eq!(server.host(None).unwrap().lookup("blocks.0,70,0")?, "dirt");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct ServerCore {
    accounts: Accounts,
    router: Router,
    routes: Routes,
    waiting: SlotMap<CommandId, Waiting>,
    saves: Vec<PendingSave>,
    /// The `match create` that waits for each new match's game to be built.
    creating: SecondaryMap<MatchKey, CommandId>,
    /// Whether the driver has said how much real time comes before the next step.
    time_passed: bool,
    /// The players whose packets are traced.
    traced: BTreeSet<Name>,
    output: Output,
}

impl ServerCore {
    /// A server with nothing saved.
    pub fn new(settings: Settings) -> Result<Self, RestoreError> {
        Self::restore(settings, ServerSave::default(), World::load)
    }

    /// Plays on from `save`. `load` is given each world that an operator chose for a saved match,
    /// and that the settings do not offer.
    pub fn restore(
        settings: Settings,
        save: ServerSave,
        load: impl FnMut(WorldSource) -> Result<World, LoadError>,
    ) -> Result<Self, RestoreError> {
        let mut server = Self {
            accounts: Accounts::new(save.accounts, settings.max_names_per_address),
            router: Router::new(settings, save.matches, load)?,
            routes: Routes::default(),
            waiting: SlotMap::default(),
            saves: Vec::new(),
            creating: SecondaryMap::new(),
            time_passed: false,
            traced: BTreeSet::new(),
            output: Output::default(),
        };
        // A server does not start without its `main`, which is the game that most owners have.
        if let Some(turn) = server.router.find(MAIN).and_then(|main| server.router.take_turn(main))
        {
            server.router.finish_turn(turn.run(|_| {}))?;
        }
        Ok(server)
    }

    /// Takes the fingerprint of the driver's certificate, in lowercase hex. With that, players keep
    /// their names when the certificate changes.
    pub fn set_fingerprint(&mut self, fingerprint: &str) {
        self.accounts.names.set_fingerprint(fingerprint);
    }

    /// The settings, with the worlds as the latest `reload` has left them.
    pub fn settings(&self) -> &Settings {
        self.router.settings()
    }

    pub(crate) fn require_tickets(&mut self, key: TicketKey) {
        self.accounts.tickets = Some(key);
    }

    /// A connection has been made. It has a few seconds to say hello. Bans of an address and the
    /// limits for one apply only if the driver knows where it is `from`.
    pub fn connect(&mut self, from: Option<IpAddr>) -> ConnId {
        self.routes.open(from.map(Into::into))
    }

    /// Takes a connection's round trip, as its transport has measured it. It bounds how far into the
    /// past that player's attacks are judged. Until then it counts as 0.
    pub fn set_round_trip(&mut self, conn: ConnId, round_trip: Duration) {
        self.routes.set_round_trip(conn, round_trip, &mut self.router);
    }

    /// Takes how many packets a connection has been `sent` since the last call, and how many of those
    /// were `lost`. It is only shown, in the state.
    pub fn count_packets(&mut self, conn: ConnId, sent: u64, lost: u64) {
        self.routes.count_packets(conn, sent, lost, &mut self.router);
    }

    /// Takes what has arrived on a connection. A client that breaks the protocol is closed with the
    /// reason, and the server goes on. The packet counts as half a tick early.
    pub fn receive(&mut self, conn: ConnId, packet: Packet) {
        self.receive_timed(conn, packet, TICK / 2);
    }

    /// [`Self::receive`], for a driver that knows how `early` the packet was for the coming step.
    /// Clients are told, and time their inputs by it.
    pub fn receive_timed(&mut self, conn: ConnId, packet: Packet, early: Duration) {
        let result = match (self.routes.get_mut(conn), packet) {
            (_, Packet::Close(goodbye)) => {
                return self.routes.close(conn, goodbye, true, &mut self.router);
            }
            (Some(Route::InMatch(seat)), packet) => {
                seat.forward(conn, packet, early, &mut self.router)
            }
            (Some(Route::AwaitingHello(connection, _)), packet) => {
                match connection.receive(packet).and_then(|_| connection.hello()) {
                    Ok(Some((hello, profile))) => {
                        let result = self.log_in(conn, &hello, profile.clone());
                        self.trace_login(conn, &hello, &profile, result.as_ref().err());
                        result
                    }
                    incomplete => incomplete.map(drop),
                }
            }
            (None | Some(Route::Closed), _) => Ok(()),
        };
        if let Err(goodbye) = result {
            self.close(conn, goodbye);
        }
    }

    /// Takes the real time since the last step began. A driver with a clock calls this before it
    /// hands over the packets for the next step.
    ///
    /// Silence and rate limits are counted in this time. Without the call, a step takes one tick.
    pub fn pass_time(&mut self, elapsed: Duration) {
        self.time_passed = true;
        self.router.pass_time(elapsed);
        self.routes.awaiting_hello().for_each(|(_, connection)| connection.pass_time(elapsed));
    }

    /// Takes the date and time, by which bans, mutes and tickets end. It starts at the Unix epoch.
    pub fn set_wall_time(&mut self, now: SystemTime) {
        if self.accounts.access.set_time(now.duration_since(UNIX_EPOCH).unwrap_or_default()) {
            self.update_rights();
        }
    }

    /// Stops or restarts game time in every match, and in those that open from now on.
    pub fn set_frozen(&mut self, frozen: bool) {
        self.router.set_frozen(frozen);
    }

    /// Says whether the driver is short of time. While it is, clients see half as far, terrain
    /// comes more slowly, and new players are refused with the reason. The rules do not change.
    pub fn set_overloaded(&mut self, overloaded: bool) {
        self.router.set_overloaded(overloaded);
    }

    /// Runs one step of every match on this thread, and returns all output so far.
    pub fn step(&mut self) -> Output {
        self.begin_step();
        self.run_turns();
        // A match that has just opened needs one turn to build its game, and another for its step.
        while self.router.has_steps_due() {
            self.run_turns();
        }
        self.take_output()
    }

    fn run_turns(&mut self) {
        for turn in self.take_turns() {
            self.finish_turn(turn.run(|_| {}));
        }
    }

    /// Makes a step due in every match. Returns how many are so far behind that they skip it.
    pub fn begin_step(&mut self) -> u64 {
        if !self.time_passed {
            self.pass_time(TICK);
        }
        self.time_passed = false;
        let late = self.routes.awaiting_hello();
        let late = late.filter_map(|(conn, it)| Some((conn, it.begin_step(true).err()?)));
        for (conn, goodbye) in late.collect::<Vec<_>>() {
            self.close(conn, goodbye);
        }
        let skipped = self.router.begin_step();
        self.clear_ended_matches();
        self.refuse_late_saves();
        skipped
    }

    /// Makes a step due in only the frozen matches that have a command, which need not wait.
    pub(crate) fn begin_early_step(&mut self) {
        self.time_passed = false;
        self.router.hurry();
    }

    /// One turn for each match that has work, and no turn away already. Each must come back through
    /// [`Self::finish_turn`] or [`Self::fail`].
    pub fn take_turns(&mut self) -> Vec<Turn> {
        self.router.take_turns()
    }

    /// Takes back a turn that has been run.
    pub fn finish_turn(&mut self, turn: FinishedTurn) {
        let key = turn.key();
        let mut step = match self.router.finish_turn(turn) {
            Ok(Some(step)) => step,
            Ok(None) => return,
            Err(error) => return self.fail(key, &error.to_string()),
        };
        if self.output.packets.is_empty() {
            self.output.packets = step.packets;
        } else {
            self.output.packets.append(&mut step.packets);
        }
        self.output.traces.append(&mut step.traces);
        step.refused.iter().for_each(|&(conn, _)| self.accounts.cancel_login(conn));
        for (conn, goodbye) in step.refused.into_iter().chain(step.goodbyes) {
            self.close(conn, goodbye);
        }
        step.admitted.into_iter().for_each(|conn| self.confirm_login(conn, key));

        if let (Some(id), Some(code)) = (self.creating.remove(key), self.router.code(key)) {
            self.answer(id, Ok(code.to_string().into()), false);
        }
        let is_frozen = self.router.host(key).is_some_and(Host::is_frozen);
        step.replies.into_iter().for_each(|(id, reply)| self.answer(id, reply, is_frozen));
        step.queued.into_iter().for_each(|id| self.answer_as_queued(id, self.router.tick(key)));
        step.for_server.into_iter().for_each(|chat| self.submit_from_chat(key, chat));
        self.router.end_if_due(key);
        self.clear_ended_matches();
    }

    /// Gives up on a match whose turn has panicked. The match keeps its last save.
    pub fn fail(&mut self, key: MatchKey, why: &str) {
        self.router.fail(key, why);
        self.clear_ended_matches();
    }

    /// Says goodbye to everyone, and gives each match a last turn, which makes its last save. The
    /// next start counts those who were online as having left.
    pub(crate) fn begin_stop(&mut self) {
        let goodbye = Goodbye::server_stop();
        for conn in Vec::from_iter(self.routes.awaiting_hello().map(|(conn, _)| conn)) {
            self.close(conn, goodbye.clone());
        }
        self.router.stop();
        self.clear_ended_matches();
    }

    /// Says goodbye to everyone, and makes the last save. Returns all output so far.
    pub fn stop(&mut self) -> Output {
        self.begin_stop();
        self.run_turns();
        self.take_output()
    }

    /// Output queued since the last call.
    pub fn take_output(&mut self) -> Output {
        self.hand_over_saves();
        let downed = self.router.take_downed().map(|names| {
            let uuids: BTreeSet<_> =
                names.filter_map(|name| self.accounts.names.uuid(name)).collect();
            uuids.into_iter().collect()
        });
        let (accounts, matches) = (self.accounts.take_changes(), take(&mut self.router.unsaved));
        self.output.save = Batch { accounts, matches, downed };
        self.output.news = take(&mut self.router.news);
        self.output.packets.extend(self.routes.take_goodbyes());
        self.output.traces.append(&mut self.routes.traces);
        take(&mut self.output)
    }

    fn close(&mut self, conn: ConnId, goodbye: Goodbye) {
        self.routes.close(conn, goodbye, false, &mut self.router);
    }

    /// Closes the connections of the seats that are `wanted`, and returns how many there were.
    fn close_seats(&mut self, wanted: impl Fn(&Seat) -> bool, goodbye: &Goodbye) -> usize {
        let conns = self.routes.find(wanted);
        conns.iter().for_each(|&conn| self.close(conn, goodbye.clone()));
        conns.len()
    }

    /// Ends the connections, logins and commands of each match that has stopped running. It follows
    /// every call that may end one, before that match can be woken again.
    fn clear_ended_matches(&mut self) {
        for ended in take(&mut self.router.ended) {
            self.close_seats(|seat| seat.key == ended.key, &ended.goodbye);
            match ended.unanswered {
                Some(conns) => conns.into_iter().for_each(|conn| self.accounts.cancel_login(conn)),
                None => self.accounts.cancel_logins_to(ended.key),
            }
            self.refuse_commands_of(ended.key, &ended.refusal);
        }
    }

    /// Has `look` called with a match's host, in that match's next turn.
    pub(crate) fn look(&mut self, code: Option<&str>, look: Look) {
        match self.addressee(code).and_then(|target| self.wake(target)) {
            Ok(running) => running.looks.0.push(look),
            Err(why) => look(Err(why)),
        }
    }

    /// The host of the match with this code or, with no code, of a server's only match. `None` if
    /// there is no such match, it sleeps, or its turn is away.
    pub fn host(&self, code: Option<&str>) -> Option<&Host> {
        self.router.host(self.addressee(code).ok()??)
    }

    /// The code and the host of each match that is neither asleep nor in a turn.
    #[doc(hidden)]
    pub fn hosts(&self) -> impl Iterator<Item = (&Name, &Host)> {
        self.router.hosts()
    }

    /// How the matches stand, for a driver that paces them itself.
    pub(crate) fn router(&self) -> &Router {
        &self.router
    }

    /// Who has logged in on a connection.
    pub(crate) fn name_on(&self, conn: ConnId) -> Option<Name> {
        self.routes.seat(conn)?.name.clone()
    }

    /// How many players are connected.
    pub fn online(&self) -> usize {
        self.router.online()
    }

    /// The matches, running and asleep.
    pub fn listing(&self) -> Listing {
        self.router.listing(self.accounts.tickets.is_some())
    }

    fn has_many_matches(&self) -> bool {
        self.router.default_match().is_none()
    }
}
