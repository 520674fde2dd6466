//! Bots and a server, kept in step.

use crate::backend::{Backend, ConnectionId, MAIN, SimError};
use crate::invariants::{Checker, agreement};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use secondwind::Link;
use secondwind::{Command, Host, ReportBuilder};
use secondwind_bots::Client;
use secondwind_client::{Action, ActionError, ActionId, Identity, View};
use secondwind_protocol::{Event, Farewell, Goodbye, Packet, Stamped, Tick, Ticks};
use serde_json::Value;
use std::collections::BTreeMap;
use std::time::Duration;

/// How much of the network's time the two ends get to catch up with each other.
const SETTLE_TIMEOUT: Duration = Duration::from_secs(60);

/// A running game and its bots. [`Setup::start`](crate::Setup::start) makes one.
///
/// The game moves only when a method here says so, and each says how many ticks it takes. Waiting
/// for the network takes none, so a test counts the same ticks on every link, and over QUIC.
///
/// "One tick" below means none while the game is [frozen](Self::freeze).
///
/// With [several matches](crate::Setup::matches), a tick moves them all. Commands, state, events and
/// the time are those of the [selected](Self::select) one.
pub struct Sim {
    pub(super) backend: Box<dyn Backend>,
    /// In the order in which they first joined.
    pub(super) bots: Vec<SimBot>,
    /// The packets that wait for each client that is driven from outside.
    guests: BTreeMap<ConnectionId, Vec<Packet>>,
    seeds: Pcg32,
    connections_made: u32,
    frozen: bool,
    /// The code of the selected match. A server of many starts with none.
    selected: Option<String>,
    /// The report, if one is being made, and how many events it has been shown.
    report: Option<(ReportBuilder, usize)>,
    /// What checks the invariants on each tick, if they are checked.
    pub(super) checker: Option<Checker>,
    /// Whether the next tick may refuse a command without failing.
    pub(super) excuses_refusals: bool,
}

/// A client that a [`Sim`] drives, and its connection.
pub(super) struct SimBot {
    pub name: String,
    pub client: Client,
    conn: ConnectionId,
}

impl Sim {
    pub(super) fn new(backend: Box<dyn Backend>, seed: u64, has_many_matches: bool) -> Self {
        Self {
            backend,
            bots: Vec::new(),
            guests: BTreeMap::new(),
            // The link has another seed, so that the bots' choices are independent of packet loss.
            seeds: Pcg32::seed_from_u64(!seed),
            connections_made: 0,
            frozen: false,
            selected: (!has_many_matches).then(|| MAIN.to_owned()),
            report: None,
            checker: None,
            excuses_refusals: false,
        }
    }

    /// The server, the bots and the packets between them, to be played on independently. Given the
    /// same calls, the two go on alike. It is refused over QUIC, and if a bot has a
    /// [brain](secondwind_client::Brain::try_clone) that has no clone. No tick.
    pub fn try_clone(&self) -> Result<Self, SimError> {
        let refuse = |why: &str| SimError::Refused(why.into());
        let clone_bot = |bot: &SimBot| {
            let no_clone = || refuse(&format!("{}'s brain has no `try_clone`", bot.name));
            let client = bot.client.try_clone().ok_or_else(no_clone)?;
            Ok(SimBot { name: bot.name.clone(), client, conn: bot.conn })
        };
        Ok(Self {
            backend: self
                .backend
                .try_clone()
                .ok_or_else(|| refuse("over QUIC there is no clone"))?,
            bots: self.bots.iter().map(clone_bot).collect::<Result<_, SimError>>()?,
            guests: self.guests.clone(),
            seeds: self.seeds.clone(),
            selected: self.selected.clone(),
            report: self.report.clone(),
            checker: self.checker.clone(),
            ..*self
        })
    }

    /// Gives a bot to each player who is online in a game that has come from a recording. No tick.
    pub(super) fn take_over_players(&mut self) -> Result<(), SimError> {
        let players = self.host().map(Host::players).unwrap_or_default();
        for player in players.iter().filter(|player| player.online) {
            let bot = self.connect(&player.name, |identity| identity, None)?;
            self.catch_up(bot)?;
        }
        Ok(())
    }

    /// Logs a bot in, and returns when it can play. If it is connected already, this is a second
    /// login, which replaces the first. Its match is selected, if none is yet. One tick.
    pub fn join(&mut self, name: &str) -> Result<(), SimError> {
        self.join_with(name, |identity| identity)
    }

    /// The same, with the choices that `choose` adds, such as [`Identity::in_match`].
    pub fn join_with(
        &mut self,
        name: &str,
        choose: impl FnOnce(Identity) -> Identity,
    ) -> Result<(), SimError> {
        let bot = self.connect(name, choose, None)?;
        self.finish_joining(bot)
    }

    pub(super) fn finish_joining(&mut self, bot: usize) -> Result<(), SimError> {
        self.wait_for("a welcome", bot, |client, _| client.is_welcomed())?;
        self.end_turn()?;
        self.catch_up(bot)?;
        self.selected.get_or_insert(self.bots[bot].match_code().to_owned());
        Ok(())
    }

    /// Makes the match with this code the one that commands, state and events are about. No tick.
    pub fn select(&mut self, code: &str) {
        self.selected = Some(code.to_owned());
        let seen = self.events().len();
        self.report.iter_mut().for_each(|(_, shown)| *shown = seen);
    }

    /// The code of the match that a bot last joined.
    pub fn match_of(&self, name: &str) -> Result<&str, SimError> {
        Ok(self.bots[self.find(name)?].match_code())
    }

    /// The code of the selected match, which is empty until there is one.
    pub(super) fn selected(&self) -> &str {
        self.selected.as_deref().unwrap_or_default()
    }

    /// Has a bot begin `action`, once its client has all that was sent so far, and waits until the
    /// server has the request. A long action goes on as later ticks run. One tick.
    pub fn act(&mut self, name: &str, action: Action) -> Result<ActionId, SimError> {
        let bot = self.find(name)?;
        self.catch_up(bot)?;
        let id = self.bots[bot].client.act(action);
        self.wait_for("the server to have a request", bot, |client, _| client.is_heard())?;
        self.end_turn()?;
        Ok(id)
    }

    /// [Acts](Self::act), and runs until the action ends. `None` if it has not after `limit`.
    pub fn perform(
        &mut self,
        name: &str,
        action: Action,
        limit: Ticks,
    ) -> Result<Option<Result<(), ActionError>>, SimError> {
        let id = self.act(name, action)?;
        let end = self.now() + limit;
        loop {
            let result = self.result(name, id)?;
            if result.is_some() || self.now() >= end {
                return Ok(result);
            }
            self.tick()?;
        }
    }

    /// Closes a bot's connection, without letting go of anything first. One tick.
    pub fn quit(&mut self, name: &str) -> Result<(), SimError> {
        let bot = self.find(name)?;
        self.catch_up(bot)?;
        let online = self.backend.online();
        self.bots[bot].client.quit();
        self.settle("the server to see a bot leave", |sim| Ok(sim.backend.online() < online))?;
        self.end_turn()
    }

    /// Makes a bot fall silent, so that the server has to find out for itself. One tick.
    pub fn vanish(&mut self, name: &str) -> Result<(), SimError> {
        let bot = self.find(name)?;
        self.catch_up(bot)?;
        self.bots[bot].cut_off("it vanished");
        self.end_turn()
    }

    /// Runs an admin command, written with no slash. Queries return their answer, and commands
    /// that change the game return null. One tick.
    pub fn command(&mut self, text: &str) -> Result<Value, SimError> {
        let command = Command::parse(text).map_err(|bad| SimError::Refused(bad.to_string()));
        let answer = command.and_then(|command| self.submit(command));
        self.end_turn().and(answer)
    }

    /// While the game is frozen, commands and actions queue up, to run together on the next tick.
    pub fn freeze(&mut self, frozen: bool) {
        self.frozen = frozen;
    }

    /// Runs one tick, frozen or not. Each bot makes one move. It fails if the tick refuses a
    /// command that was waiting for it, reports that a script failed, or breaks an
    /// [invariant](crate::Setup::invariants).
    pub fn tick(&mut self) -> Result<(), SimError> {
        for bot in &mut self.bots {
            bot.client.tick();
        }
        // A perfect link has no delay, so over QUIC the tick waits for what is still on its way.
        let instant = self.backend.is_instant();
        if instant && self.backend.server().is_none() {
            let heard = |client: &Client, _| client.is_heard() && client.are_inputs_heard();
            self.settle("the bots' moves", |sim| Ok(sim.all(heard)))?;
        }
        self.transmit();
        let refused = self.backend.tick()?;
        self.capture_tick()?;
        self.deliver();
        self.check_tick()?;
        if instant {
            self.settle(
                "the tick's news",
                |sim| Ok(sim.all(|client, now| client.is_current(now))),
            )?;
        }
        if let Some(text) = self.backend.take_script_failure() {
            return Err(SimError::Script(text));
        }
        let is_excused = std::mem::take(&mut self.excuses_refusals) || refused.is_empty();
        if is_excused { Ok(()) } else { Err(SimError::Refused(refused.join("; "))) }
    }

    fn check_tick(&mut self) -> Result<(), SimError> {
        let saves_work = self.checker.is_some() && self.saves_work();
        if let (Some(checker), Some(server)) = (&mut self.checker, self.backend.server()) {
            checker.check_tick(server, self.backend.events(), saves_work)?;
        }
        Ok(())
    }

    /// Lets each bot that is playing in the selected match catch up, and compares what it knows with
    /// the server. Returns how many there were. It is refused over QUIC. No tick.
    pub fn check_clients(&mut self) -> Result<u64, SimError> {
        if self.backend.server().is_none() {
            return Err(SimError::Refused("over QUIC, the invariants cannot be checked".into()));
        }
        let mut compared = 0;
        for bot in 0..self.bots.len() {
            let name = self.bots[bot].name.clone();
            let is_here = self.bots[bot].match_code().eq_ignore_ascii_case(self.selected());
            if is_here
                && self.bots[bot].client.is_playing()
                && self.client(&name)?.is_playing()
                && let Some(host) = self.host()
            {
                agreement::check(host.game(), &name, self.bots[bot].client.view())?;
                compared += 1;
            }
        }
        Ok(compared)
    }

    /// Fills the server's disk, so that no save commits, or frees it. It is refused over QUIC. No tick.
    pub fn set_disk_full(&mut self, is_full: bool) -> Result<(), SimError> {
        let real = || SimError::Refused("over QUIC, the disk is a real one".into());
        *self.backend.disk_full().ok_or_else(real)? = is_full;
        Ok(())
    }

    pub(super) fn saves_work(&mut self) -> bool {
        self.backend.disk_full().is_none_or(|is_full| !*is_full)
    }

    /// Runs this many ticks.
    pub fn run(&mut self, time: Ticks) -> Result<(), SimError> {
        for _ in 0..time.0 {
            self.tick()?;
        }
        Ok(())
    }

    /// Runs until a new event is `wanted` and returns it, or returns `None` after `limit`.
    pub fn run_until(
        &mut self,
        limit: Ticks,
        mut wanted: impl FnMut(&Event) -> bool,
    ) -> Result<Option<Stamped>, SimError> {
        for _ in 0..limit.0 {
            let seen = self.events().len();
            self.tick()?;
            if let Some(found) = self.events()[seen..].iter().find(|new| wanted(&new.event)) {
                return Ok(Some(found.clone()));
            }
        }
        Ok(None)
    }

    /// Stops the server cleanly and starts it again from its save. Bots must join again.
    pub fn restart(&mut self) -> Result<(), SimError> {
        for bot in &mut self.bots {
            bot.cut_off("the server restarted");
        }
        let note = if self.saves_work() { Checker::note_save } else { Checker::note_crash };
        self.checker.iter_mut().for_each(note);
        self.backend.restart(false)
    }

    /// The same, but all that the server had not committed is lost, and time goes back with it.
    pub fn crash(&mut self) -> Result<(), SimError> {
        for bot in &mut self.bots {
            bot.cut_off("the server crashed");
        }
        self.checker.iter_mut().for_each(Checker::note_crash);
        self.backend.restart(true)
    }

    /// The latest tick that has run.
    pub fn now(&self) -> Tick {
        self.backend.now(self.selected())
    }

    /// Every event so far, from before restarts and crashes too.
    pub fn events(&self) -> &[Stamped] {
        &self.backend.events().of(self.selected()).events
    }

    /// The value at one of the server's state paths, such as `players.ana.health`.
    pub fn lookup(&mut self, path: &str) -> Result<Value, SimError> {
        self.backend.state(self.selected.as_deref(), Some(path))
    }

    /// The server's whole state.
    pub fn state(&mut self) -> Result<Value, SimError> {
        self.backend.state(self.selected.as_deref(), None)
    }

    /// What a bot knows, once it has all that was sent so far or has lost its connection.
    pub fn view(&mut self, name: &str) -> Result<&View, SimError> {
        Ok(self.client(name)?.view())
    }

    /// A bot's client, caught up likewise. What it is told to do goes out with the next tick.
    pub fn client(&mut self, name: &str) -> Result<&mut Client, SimError> {
        let bot = self.find(name)?;
        match self.catch_up(bot) {
            Ok(()) | Err(SimError::Disconnected(..)) => Ok(&mut self.bots[bot].client),
            Err(error) => Err(error),
        }
    }

    /// A bot's client as it is now, as far behind the server as its link leaves it. No packet moves,
    /// so this is the one to use for a test of lag.
    pub fn lagging_client(&mut self, name: &str) -> Result<&mut Client, SimError> {
        let bot = self.find(name)?;
        Ok(&mut self.bots[bot].client)
    }

    /// The selected match itself, unless it sleeps or is behind QUIC.
    pub fn host(&self) -> Option<&Host> {
        self.backend.server()?.host(self.selected.as_deref())
    }

    /// The game since the server last started, as a file that `secondwind replay` plays. `None`
    /// unless [`Setup::record`](crate::Setup::record) asked for it.
    pub fn recording(&self) -> Option<&[u8]> {
        self.backend.recording(self.selected())
    }

    /// Changes every bot's link from now on. It is refused over QUIC. No tick. The commands `link`
    /// and `stall` change one bot's.
    pub fn set_link(&mut self, link: Link) -> Result<(), SimError> {
        self.backend.set_link(link)
    }

    /// Captures the selected match from now on, for [`report`](Self::report). No tick.
    #[doc(hidden)]
    pub fn start_report(&mut self) -> Result<(), SimError> {
        self.report = Some((ReportBuilder::default(), self.events().len()));
        self.capture_tick()
    }

    /// The captured game, from which [`ReportBuilder::html`] makes a page.
    #[doc(hidden)]
    pub fn report(&self) -> Option<&ReportBuilder> {
        self.report.as_ref().map(|(report, _)| report)
    }

    fn capture_tick(&mut self) -> Result<(), SimError> {
        let (Some((report, shown)), Some(code)) = (&mut self.report, &self.selected) else {
            return Ok(());
        };
        let events = &self.backend.events().of(code).events;
        self.backend.capture(code, report, &events[std::mem::replace(shown, events.len())..])
    }

    pub(super) fn is_frozen(&self) -> bool {
        self.frozen
    }

    /// Opens a connection for a new client, and returns its place among the bots. A `seed` of its own
    /// makes its choices and its link independent of who has connected before.
    pub(super) fn connect(
        &mut self,
        name: &str,
        choose: impl FnOnce(Identity) -> Identity,
        seed: Option<u64>,
    ) -> Result<usize, SimError> {
        let conn = self.open_connection(seed.map(|seed| !seed))?;
        // Only this process can reach the server, so a fixed secret will do.
        let client = Client::new(
            &choose(Identity::new(name, [0; 32])),
            seed.unwrap_or_else(|| self.seeds.random()),
        );
        let bot = SimBot { name: name.to_owned(), client, conn };
        if let Ok(index) = self.find(name) {
            self.bots[index] = bot;
            return Ok(index);
        }
        self.bots.push(bot);
        Ok(self.bots.len() - 1)
    }

    /// Opens a connection for a client that is driven from outside, and that no method here waits for.
    pub(super) fn connect_guest(&mut self) -> Result<ConnectionId, SimError> {
        let conn = self.open_connection(None)?;
        self.guests.insert(conn, Vec::new());
        Ok(conn)
    }

    /// The packets that have reached such a client since the last call.
    pub(super) fn take_packets_for(&mut self, guest: ConnectionId) -> Vec<Packet> {
        self.guests.get_mut(&guest).map(std::mem::take).unwrap_or_default()
    }

    fn open_connection(&mut self, seed: Option<u64>) -> Result<ConnectionId, SimError> {
        self.connections_made += 1;
        let conn = ConnectionId(self.connections_made);
        self.backend.connect(conn, seed).map(|()| conn)
    }

    pub(super) fn submit(&mut self, command: Command) -> Result<Value, SimError> {
        let (words, saves_work) = (words(&command), self.saves_work());
        let words = Vec::from_iter(words.iter().map(String::as_str));
        let (code, verb) = match words[..] {
            ["match", "run", code, verb, ..] => (Some(code), verb),
            ["match", ..] | [] => (None, ""),
            [verb, ..] => (self.selected.as_deref(), verb),
        };
        if matches!(verb, "tick" | "stop") {
            let why = "the test bed runs the clock: use `freeze`, `run`, `restart` or `crash`";
            return Err(SimError::Refused(why.into()));
        }
        let answer = self.backend.submit(code, command)?;
        match (&mut self.checker, &words[..]) {
            (Some(checker), ["save"]) => checker.note_save(),
            (Some(checker), ["match", "close", code, ..]) => checker.note_closing(code),
            (Some(checker), ["account", "delete", name]) if saves_work => {
                checker.note_deletion(name)
            }
            _ => {}
        }
        let is_reset =
            |own: &str| verb == "reset" && code.is_some_and(|it| it.eq_ignore_ascii_case(own));
        for bot in self.bots.iter_mut().filter(|bot| is_reset(bot.match_code())) {
            bot.cut_off("the game was reset");
        }
        Ok(answer)
    }

    /// How the action `id` ended, if it has.
    pub(super) fn result(
        &mut self,
        name: &str,
        id: ActionId,
    ) -> Result<Option<Result<(), ActionError>>, SimError> {
        let mut finished = self.client(name)?.take_finished().into_iter();
        Ok(finished.find(|(ended, _)| *ended == id).map(|(_, result)| result))
    }

    pub(super) fn end_turn(&mut self) -> Result<(), SimError> {
        if self.frozen { Ok(()) } else { self.tick() }
    }

    /// A bot, if it is connected or believes that it is.
    pub(super) fn connected(&mut self, name: &str) -> Option<&mut SimBot> {
        self.bots.iter_mut().find(|bot| bot.name == name && bot.client.goodbye().is_none())
    }

    fn find(&self, name: &str) -> Result<usize, SimError> {
        let found = self.bots.iter().position(|bot| bot.name == name);
        found.ok_or_else(|| SimError::NoSuchBot(name.to_owned()))
    }

    /// Whether every connected bot is `ready`, which is given the time in the bot's match.
    fn all(&self, ready: impl Fn(&Client, Tick) -> bool) -> bool {
        self.bots.chunk_by(|a, b| a.match_code() == b.match_code()).all(|of_one_match| {
            let now = self.backend.now(of_one_match[0].match_code());
            of_one_match.iter().all(|bot| bot.client.goodbye().is_some() || ready(&bot.client, now))
        })
    }

    fn catch_up(&mut self, bot: usize) -> Result<(), SimError> {
        self.wait_for("a bot to catch up", bot, |client, now| client.is_current(now))
    }

    fn wait_for(
        &mut self,
        what: &'static str,
        bot: usize,
        ready: impl Fn(&Client, Tick) -> bool,
    ) -> Result<(), SimError> {
        self.settle(what, |sim| {
            let bot = &sim.bots[bot];
            match bot.client.goodbye() {
                Some(goodbye) => Err(SimError::Disconnected(bot.name.clone(), goodbye.clone())),
                None => Ok(ready(&bot.client, sim.backend.now(bot.match_code()))),
            }
        })
    }

    /// Lets packets travel, with no tick, until `done`.
    fn settle(
        &mut self,
        what: &'static str,
        mut done: impl FnMut(&mut Self) -> Result<bool, SimError>,
    ) -> Result<(), SimError> {
        let deadline = self.backend.clock() + SETTLE_TIMEOUT;
        while !done(self)? {
            if self.backend.clock() > deadline {
                return Err(SimError::Stalled(what));
            }
            self.step_frozen()?;
        }
        Ok(())
    }

    /// Lets packets travel and the server answer them, for one step with no tick.
    pub(super) fn step_frozen(&mut self) -> Result<(), SimError> {
        self.transmit();
        self.backend.step()?;
        self.deliver();
        Ok(())
    }

    fn transmit(&mut self) {
        for bot in &mut self.bots {
            for packet in bot.client.transmit() {
                self.backend.send(bot.conn, packet);
            }
        }
    }

    fn deliver(&mut self) {
        self.backend.receive(&mut |conn, packet| {
            if let Some(bot) = self.bots.iter_mut().find(|bot| bot.conn == conn) {
                bot.client.receive(packet);
            } else if let Some(waiting) = self.guests.get_mut(&conn) {
                waiting.push(packet);
            }
        });
    }
}

/// A command's words, with no slash and no quotes.
pub(super) fn words(command: &Command) -> Vec<String> {
    shlex::split(&command.to_string()).unwrap_or_default()
}

impl SimBot {
    /// The code of its match. A server of one game gives none.
    pub fn match_code(&self) -> &str {
        self.client.view().match_code().unwrap_or(MAIN)
    }

    /// Ends the connection at this end only: the client sends nothing more.
    pub fn cut_off(&mut self, why: &str) {
        self.client.receive(Packet::Close(Goodbye::new(Farewell::Lost, why)));
    }
}
