//! One match: a game, and the sessions of those who are connected to it.
//!
//! A *tick* moves game time on. A *step* takes the inputs that have arrived, usually runs one tick,
//! and writes what each client is sent. A host has no accounts, and knows of no other match.

// The parts, in layers from the top down. Each imports only from the layers below its own.

mod bots;
mod delay;
mod login;
mod requests;

mod playback;

mod step;

mod commands;

mod session;

mod replication;

mod hold;
mod orders;
mod saves;

pub(crate) use login::replaced;
pub(crate) use saves::GameChanges;
pub(crate) use session::{Connection, Rights};
pub use step::Step;
pub(crate) use step::{Arrival, Input};

use crate::command::{self, Action, Command, Reply};
use crate::dice::DiceSource;
use crate::handle::CommandId;
use crate::recording::{self, Entry};
use crate::scripts;
use bots::Bots;
use commands::{Commands, Origin, ReplyTo};
use hold::Hold;
use orders::PendingOrders;
use playback::Playback;
use replication::{ColumnEdit, ReplicatedCards, Scene, SceneMemory, SnapshotEncoder, TickUpdate};
use saves::Saves;
use secondwind_game::{Game, Hooks, PlayerState, Report, RestoreError, Save, WorldConfig};
use secondwind_protocol::hud::Round;
use secondwind_protocol::state::NoSuchPath;
use secondwind_protocol::{EntityId, Farewell, Goodbye, Message, Name, Tick, Ticks};
use serde_json::Value;
use session::{Session, Sessions};
use std::mem::take;
use std::sync::Arc;
use std::time::Duration;

const UNCHANGEABLE: &str = "this server shows a recording, which cannot be changed";

/// One match. A [`ServerCore`](crate::ServerCore) gives it players.
#[derive(Clone, Debug)]
pub struct Host {
    game: Game,
    /// The hooks in Rust, which follow the world's scripts.
    added_hooks: Vec<Arc<dyn Hooks>>,
    dice: Option<DiceSource>,
    sessions: Sessions,
    bots: Bots,
    commands: Commands,
    orders: PendingOrders,
    cards: ReplicatedCards,
    /// The round as clients were last sent it.
    round: Option<Arc<Round>>,
    scene_memory: SceneMemory,
    briefing: replication::Shared<Message>,
    saves: Saves,
    /// Players who are removed by the next tick, because their accounts have been deleted.
    forgetting: Vec<Name>,
    /// Whether the next tick lets in a player whom the game has never had.
    has_newcomer: bool,
    /// The players whom a resumed game has online, and who have yet to log in.
    awaited: Vec<Name>,
    hold: Hold,
    is_recorded: bool,
    /// Where the orders come from, if not from players.
    playback: Option<Playback>,
    /// The host that shows this match late, while its players fight each other.
    delayed: Option<Box<Host>>,
    spectator_delay: Ticks,
    overloaded: bool,
    /// Output queued since the last step.
    output: Step,
}

impl Host {
    /// Plays on from `save`, or starts the world afresh if `save` is empty.
    pub fn new(world: Arc<WorldConfig>, save: &Save) -> Result<Self, RestoreError> {
        let mut game = Game::restore(world.clone(), save)?;
        game.set_hooks(scripts::start(&world, &[])?);
        Ok(Self::of(game))
    }

    /// Plays on from a game in which nobody has left, under the rules of `world`.
    pub(crate) fn resuming(mut game: Game, world: Arc<WorldConfig>) -> Result<Self, RestoreError> {
        if *game.config() != world {
            game.reconfigure(world.clone())?;
        }
        // Fresh hooks report even a failure that the game had reported just before.
        game.set_hooks(scripts::start(&world, &[])?);
        let online = game.players().into_iter().filter(|player| player.online && !player.bot);
        let awaited = online.map(|player| player.name).collect();
        Ok(Self { awaited, saves: Saves::starting_whole(), ..Self::of(game) })
    }

    fn of(game: Game) -> Self {
        command::prepare_grammar();
        Self {
            briefing: briefing_of(game.config()),
            game,
            added_hooks: Vec::new(),
            dice: None,
            sessions: Sessions::default(),
            bots: Bots::default(),
            commands: Commands::default(),
            orders: PendingOrders::default(),
            cards: ReplicatedCards::default(),
            round: None,
            scene_memory: SceneMemory::default(),
            saves: Saves::default(),
            forgetting: Vec::new(),
            has_newcomer: false,
            awaited: Vec::new(),
            hold: Hold::default(),
            is_recorded: false,
            playback: None,
            delayed: None,
            spectator_delay: Ticks::ZERO,
            overloaded: false,
            output: Step::default(),
        }
    }

    /// [`Self::new`], but its steps also give a recording that [`Replay`](crate::Replay) plays.
    pub fn recorded(world: Arc<WorldConfig>, save: &Save) -> Result<Self, RestoreError> {
        let mut host = Self::new(world, save)?;
        host.start_recording(None, save);
        Ok(host)
    }

    /// Begins the recording of a host that has just been made from `save`, for the match `code`.
    pub(crate) fn start_recording(&mut self, code: Option<Name>, save: &Save) {
        self.is_recorded = true;
        recording::write_header(&mut self.output.recording, code, self.game.config().clone(), save);
    }

    /// Adds rules in Rust, which are called after the world's scripts. It fails if one of their
    /// chat commands is taken.
    pub fn add_hooks(&mut self, hooks: &[Arc<dyn Hooks>]) -> Result<(), RestoreError> {
        if hooks.is_empty() {
            return Ok(());
        }
        let added = [&self.added_hooks, hooks].concat();
        self.game.set_hooks(scripts::start(self.game.config(), &added)?);
        self.record(Entry::Hooks(added.iter().map(|hooks| hooks.name().to_owned()).collect()));
        self.added_hooks = added;
        Ok(())
    }

    /// Keeps game time still for up to `longest`, until all who were online in the save are back.
    pub(crate) fn hold_for_players(&mut self, longest: Ticks) {
        self.hold = Hold::new(self.game.take_cut_off(), longest);
    }

    /// Gives this game, and each that a `reset` starts, dice of its own from `source`.
    pub(crate) fn use_dice(&mut self, source: Option<DiceSource>) {
        self.dice = source;
        self.offer_dice();
    }

    /// A game that has dice keeps them. A frozen one is a test, which must repeat exactly.
    fn offer_dice(&mut self) {
        if let Some(source) = self.dice.as_mut().filter(|_| !self.commands.clock.is_frozen()) {
            let seed = source.next_seed();
            self.game.give_dice(seed);
            self.record(Entry::Dice(seed));
        }
    }

    /// Queues a command about the game, and logs that `by` gave it. A later step has the reply.
    pub fn submit(&mut self, by: &str, command: Command) {
        self.take(Input::Command(CommandId::default(), by.to_owned(), Box::new(command)));
    }

    /// Counts the real time since the last step. Call it before that time's inputs are taken.
    pub(crate) fn pass_time(&mut self, elapsed: Duration) {
        self.sessions.pass_time(elapsed);
        self.delayed.iter_mut().for_each(|host| host.pass_time(elapsed));
    }

    /// Takes one input for the next step.
    pub(crate) fn take(&mut self, input: Input) {
        if let Some(host) = self.delayed_host_for(&input) {
            return host.take(input);
        }
        match input {
            Input::Command(id, _, ref command)
                if self.playback.is_some() && command.changes_game() =>
            {
                self.commands.answer(ReplyTo::Server(id), Err(UNCHANGEABLE.into()));
            }
            Input::Reload(id, _) if self.playback.is_some() => {
                self.commands.answer(ReplyTo::Server(id), Err(UNCHANGEABLE.into()));
            }
            Input::Packet(conn, packet, early) => {
                if let Err(goodbye) = self.receive(conn, packet, early) {
                    self.sessions.close(conn, goodbye, &mut self.orders);
                }
            }
            Input::Closed(conn, goodbye) => self.sessions.remove(conn, &goodbye, &mut self.orders),
            Input::Arrival(arrival) => self.admit(*arrival),
            Input::RoundTrip(conn, time) => self.sessions.with(conn, |it| it.round_trip = time),
            Input::Loss(conn, percent) => self.sessions.with(conn, |it| it.loss_percent = percent),
            Input::Rights(conn, rights) => self.sessions.with(conn, |it| it.set_rights(rights)),
            Input::Notice(conn, text) => self.sessions.notify(conn, text),
            Input::Command(id, by, command) => match command.action() {
                Action::Match(action) => {
                    let origin = Origin::new(&by, &command, ReplyTo::Server(id));
                    self.commands.queue(origin, action.clone());
                }
                Action::Server(_) => {
                    let why = "this is a command for a server, and not for one of its matches";
                    self.commands.answer(ReplyTo::Server(id), Err(why.into()));
                }
            },
            Input::Reload(id, world) => {
                let reply = self.reload(world).map_err(command::old_rules_stay);
                self.commands.answer(ReplyTo::Server(id), reply);
            }
            Input::Expel(name) => self.orders.expel(name),
            Input::Forget(name) => {
                self.orders.forget(name.clone());
                self.forgetting.push(name);
            }
            Input::Freeze(true) => self.commands.clock.freeze(),
            Input::Freeze(false) => self.commands.resume(),
            Input::Overloaded(overloaded) => self.overloaded = overloaded,
            Input::Announcement(text) => {
                self.delayed.iter_mut().for_each(|host| host.sessions.announce(text));
                self.sessions.announce(text);
            }
        }
    }

    /// Runs one step: one tick, or none while frozen, or several for a `tick step`. Snapshots go
    /// out and commands are answered on every step.
    pub fn step(&mut self) -> Step {
        self.step_timed(|_| {})
    }

    /// [`Self::step`], telling `ended` as each phase ends, for a caller that has a clock.
    pub(crate) fn step_timed(&mut self, mut ended: impl FnMut(&'static str)) -> Step {
        self.commands.begin_step(&mut self.sessions, &mut self.orders);
        self.hold.count_step();
        if self.is_frozen() {
            self.hold = Hold::default();
        }
        let is_held = self.hold.is_on();
        let is_busy = || self.orders.has_backlog();
        self.output.ticks = if is_held { 0 } else { self.commands.clock.take_ticks(is_busy) };
        self.sessions.begin_step(self.output.ticks > 0, &mut self.orders);
        if self.playback.is_some() {
            self.play_back(self.output.ticks > 0);
        } else {
            self.run_ticks(&mut ended);
        }
        self.commands.finish_step(&self.game, &self.cards, &self.sessions);
        for (reply_to, seed) in take(&mut self.commands.resets) {
            let reply = self.reset(seed);
            self.commands.answer(reply_to, reply);
        }
        self.deliver_replies();

        self.lend_latecomers();
        self.send_terrain();
        ended("terrain");
        self.flush_sessions();
        self.step_delayed();
        ended("snapshots");
        self.run_bots();
        ended("bots");

        if self.saves.is_due(self.now()) && self.playback.is_none() {
            self.output.save = self.take_save();
        }
        ended("save");
        self.take_output()
    }

    /// A bot answers each tick before the next, so a step ends with the first tick that has one.
    fn run_ticks(&mut self, ended: &mut impl FnMut(&'static str)) {
        for ran in 1..=self.output.ticks {
            self.tick(ended);
            if !self.bots.is_empty() {
                self.commands.clock.put_back(self.output.ticks - ran);
                self.output.ticks = ran;
                break;
            }
        }
    }

    fn tick(&mut self, ended: &mut impl FnMut(&'static str)) {
        let moves = self.sessions.iter_mut().filter_map(|(_, session)| session.next_move());
        let moves = moves.collect();
        let has_requests = self.orders.has_requests();
        let inputs =
            if has_requests { self.by_player(Session::input_progress) } else { Vec::new() };
        let orders = self.orders.take(moves, &inputs, self.commands.clock.is_frozen());
        if let Some(playback) = Self::playback_of(&mut self.delayed) {
            playback.push(&self.game, orders.clone());
        }
        let report = self.game.tick(&orders, &mut *ended);
        self.output.script_failures += u64::from(report.script_failures);
        self.saves.is_urgent |=
            take(&mut self.has_newcomer) || report.save_now || !self.forgetting.is_empty();
        self.saves.forgotten.append(&mut self.forgetting);
        if self.is_recorded {
            recording::write_tick(&mut self.output.recording, orders, &self.game, &report);
        }
        self.review_bots();
        self.replicate_live(&report);
        self.scene_memory.cues = report.cues;
        self.commands.finish_tick(report.replies);
        self.output.events.extend(report.events.into_iter().map(|(_, event)| event));
        ended("replicate");
    }

    fn replicate_live(&mut self, report: &Report) {
        let has_delay = self.delayed.is_some();
        self.replicate(report, |session, game, update, edits| {
            // A bot that waits for a place tells nobody what it sees.
            let is_bot = session.player.is_some_and(|id| game.bot(id).is_some());
            session.replicate(game, update, edits, has_delay && !is_bot);
        });
    }

    /// Works out once what a tick has changed, and has `send` give it to each session.
    fn replicate(
        &mut self,
        report: &Report,
        send: impl Fn(&mut Session, &Game, &TickUpdate, &[ColumnEdit]),
    ) {
        let update = TickUpdate::new(&self.game, report, &mut self.cards, &mut self.round);
        let edits = ColumnEdit::all_in(report);
        for (_, session) in self.sessions.iter_mut() {
            send(session, &self.game, &update, &edits);
        }
    }

    fn send_terrain(&mut self) {
        let sessions = self.sessions.receivers(self.output.ticks > 0);
        let streams = sessions.filter_map(|(_, session)| session.centre_terrain(&self.game));
        replication::send_columns(&self.game, streams.collect(), self.overloaded);
    }

    fn flush_sessions(&mut self) {
        if self.sessions.is_empty() {
            return;
        }
        let aims = self.by_player(Session::aim).into_iter().collect();
        let memory = &mut self.scene_memory;
        let scene = Scene::new(&self.game, &self.cards, &aims, memory, self.overloaded);
        let mut snapshots = SnapshotEncoder::new(scene);
        let packets = &mut self.output.packets;
        packets.reserve(2 * aims.len());
        for (conn, session) in self.sessions.receivers(self.output.ticks > 0) {
            session.flush(&self.game, &mut snapshots, |packet| packets.push((conn, packet)));
        }
    }

    /// One fact about each player who is logged in, lowest id first.
    fn by_player<T>(&self, fact: fn(&Session) -> Option<(EntityId, T)>) -> Vec<(EntityId, T)> {
        let mut facts: Vec<_> = self.sessions.iter().filter_map(|(_, it)| fact(it)).collect();
        facts.sort_unstable_by_key(|&(player, _)| player);
        facts
    }

    fn deliver_replies(&mut self) {
        for (reply_to, reply) in take(&mut self.commands.replies) {
            match reply_to {
                ReplyTo::Server(id) => self.output.replies.push((id, reply)),
                ReplyTo::Chat(conn) => self.sessions.notify(conn, command::chat_text(reply)),
            }
        }
    }

    fn take_output(&mut self) -> Step {
        Step {
            goodbyes: take(&mut self.sessions.goodbyes),
            traces: self.sessions.take_traces(self.game.now()),
            queued: self.commands.take_newly_queued(),
            for_server: take(&mut self.commands.for_server),
            ..take(&mut self.output)
        }
    }

    /// Adds all that is unsaved to `step`, which is this host's latest or an empty one.
    pub(crate) fn save_into(&mut self, step: &mut Step) {
        step.save = step.save.take().or_else(|| self.take_save());
    }

    /// While the game is held, the save that it came from still stands. A new one would have
    /// everybody offline, and then a second restart would wait for nobody.
    fn take_save(&mut self) -> Option<GameChanges> {
        (!self.hold.is_on()).then(|| self.saves.take(&mut self.game))
    }

    /// Refuses the commands that still wait, and makes the last save. Whoever is online counts as
    /// having left when that save is restored.
    pub(crate) fn stop(&mut self, why: &str) -> Step {
        self.commands.abandon_queued(why);
        self.deliver_replies();
        if self.is_recorded {
            recording::write_state(&mut self.output.recording, &self.game);
        }
        self.output.save = self.take_save();
        self.take_output()
    }

    /// Plays on under new rules without dropping anyone. If it fails, nothing has changed.
    fn reload(&mut self, world: Arc<WorldConfig>) -> Result<Value, RestoreError> {
        let hooks = scripts::start(&world, &self.added_hooks)?;
        let deferred = self.game.deferred_changes(&world);
        self.game.reconfigure(world.clone())?;
        self.game.set_hooks(hooks);
        self.output.reloaded = Some(world.clone());
        self.record(Entry::Reload(world));
        self.resend_world();
        self.review_delay();
        if deferred.is_empty() {
            return Ok("reloaded".into());
        }
        Ok(format!("reloaded, but {}", deferred.join(", and ")).into())
    }

    fn resend_world(&mut self) {
        self.briefing = briefing_of(self.game.config());
        for (_, session) in self.sessions.iter_mut() {
            session.resend_world(&self.briefing);
        }
    }

    /// Starts the world afresh. Everyone is disconnected, since no client expects time to go back.
    fn reset(&mut self, seed: Option<u64>) -> Reply {
        let mut fresh = self.game.afresh(seed)?;
        let hooks = scripts::start(fresh.config(), &self.added_hooks);
        fresh.set_hooks(hooks.map_err(|why| why.to_string())?);

        self.commands.abandon_queued("the game was reset first");
        let goodbye = Goodbye::new(Farewell::Stopping, "the game has been reset: join it again");
        self.sessions.close_all(&goodbye, &mut self.orders);
        self.game = fresh;
        self.orders = Default::default();
        self.cards = Default::default();
        self.scene_memory = Default::default();
        self.saves = Default::default();
        self.forgetting.clear();
        self.awaited.clear();
        self.hold = Hold::default();
        self.output.was_reset = true;
        self.record(Entry::Reset(seed));
        self.offer_dice();
        Ok("reset".into())
    }

    /// Notes a change to the game that is not a tick.
    fn record(&mut self, entry: Entry) {
        Self::playback_of(&mut self.delayed).into_iter().for_each(Playback::note_cut);
        if self.is_recorded {
            recording::write_line(&mut self.output.recording, &entry);
        }
    }

    /// Whether game time stands still.
    pub fn is_frozen(&self) -> bool {
        self.commands.clock.is_frozen()
    }

    /// Whether a `tick step` has ticks left, which need not wait for the clock.
    pub(crate) fn has_ticks_to_run(&self) -> bool {
        self.commands.clock.has_runs()
    }

    /// The latest tick that has run.
    pub fn now(&self) -> Tick {
        self.game.now()
    }

    /// How many players are logged in.
    pub fn online(&self) -> usize {
        self.sessions.online()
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

    /// The main facts about each player who is online, or whose body or place is kept.
    pub fn players(&self) -> Vec<PlayerState> {
        self.game.players()
    }

    /// The whole state as JSON, but for blocks.
    pub fn state(&self) -> Value {
        commands::state(&self.game, &self.sessions)
    }

    /// The value at a state path, such as `players.ana.health`.
    pub fn lookup(&self, path: &str) -> Result<Value, NoSuchPath> {
        commands::lookup(&self.game, &self.sessions, path)
    }

    /// How each player's connection is doing, by name.
    pub(crate) fn connections(&self) -> Value {
        self.sessions.connections()
    }
}

fn briefing_of(world: &WorldConfig) -> replication::Shared<Message> {
    replication::Shared::new(Message::Briefing(world.briefing()))
}
