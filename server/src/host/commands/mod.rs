//! A match's admin commands, from being queued to being answered.

mod player_commands;

mod clock;
mod queries;
mod queued;

mod origin;

pub(super) use origin::{Origin, ReplyTo};
pub(super) use player_commands::answer as answer_player;
pub(super) use queries::{lookup, state};

use super::orders::PendingOrders;
use super::replication::ReplicatedCards;
use super::session::Sessions;
use crate::command::{Action, Command, MatchAction, Query, Reply, TickCommand};
use crate::handle::{CommandId, ConnId};
use clock::Clock;
use queued::QueuedCommands;
use secondwind_game::{CommandError, Game};
use secondwind_protocol::Name;
use serde_json::{Value, json};

/// The commands that have not been answered yet, and the clock that some of them set.
#[derive(Clone, Debug, Default)]
pub(super) struct Commands {
    /// Commands queued for the next step.
    inbox: Vec<(Origin, MatchAction)>,
    /// Queries, which are answered once this step's ticks have run.
    queries: Vec<(ReplyTo, Query)>,
    /// Each `reset` and its seed. The host carries them out after the queries.
    pub resets: Vec<(ReplyTo, Option<u64>)>,
    awaiting_tick: QueuedCommands,
    pub for_server: Vec<(ConnId, Name, Command)>,
    pub clock: Clock,
    pub replies: Vec<(ReplyTo, Reply)>,
}

impl Commands {
    pub fn queue(&mut self, origin: Origin, action: MatchAction) {
        self.inbox.push((origin, action));
    }

    /// Queues a line of an operator's chat, here or for the server.
    pub fn queue_from_chat(&mut self, conn: ConnId, operator: Name, line: &str) {
        let reply_to = ReplyTo::Chat(conn);
        match Command::parse(line) {
            Ok(command) => match command.action() {
                Action::Match(action) => {
                    self.queue(Origin::new(&operator, &command, reply_to), action.clone());
                }
                Action::Server(_) => self.for_server.push((conn, operator, command)),
            },
            Err(bad) => self.answer(reply_to, Err(bad.to_string())),
        }
    }

    /// Starts each queued command.
    pub fn begin_step(&mut self, sessions: &mut Sessions, orders: &mut PendingOrders) {
        let was_frozen = self.clock.is_frozen();
        for (origin, action) in std::mem::take(&mut self.inbox) {
            let reply_to = origin.reply_to;
            if let Err(why) = self.start(origin, action, sessions, orders) {
                self.answer(reply_to, Err(why));
            }
        }
        match (was_frozen, self.clock.is_frozen()) {
            (false, true) => sessions.announce("an operator has frozen this match"),
            (true, false) => sessions.announce("this match is running again"),
            _ => {}
        }
    }

    fn start(
        &mut self,
        origin: Origin,
        action: MatchAction,
        sessions: &Sessions,
        orders: &mut PendingOrders,
    ) -> Result<(), String> {
        let reply_to = origin.reply_to;
        match action {
            MatchAction::Query(query) => self.queries.push((reply_to, query)),
            MatchAction::Game(command) => {
                self.awaiting_tick.push(origin)?;
                orders.command(command);
            }
            MatchAction::Tick(TickCommand::Freeze) => {
                self.clock.freeze();
                self.answer(reply_to, Ok("done".into()));
            }
            MatchAction::Tick(TickCommand::Resume) => {
                self.resume();
                self.awaiting_tick.watch(reply_to);
            }
            MatchAction::Tick(TickCommand::Step { ticks, if_heard }) => {
                let is_heard =
                    if_heard.iter().all(|(name, input)| sessions.has_heard(name, *input));
                self.clock.queue_run(if is_heard { ticks } else { 0 }, reply_to)?
            }
            MatchAction::Reset { seed } => self.resets.push((reply_to, seed)),
        }
        Ok(())
    }

    /// Hands a tick's results to whoever gave its commands.
    pub fn finish_tick(&mut self, results: Vec<Result<String, CommandError>>) {
        for result in results {
            let reply = result.map(Value::from).map_err(|why| why.to_string());
            if let Err(why) = &reply {
                self.clock.note_refusal(why);
            }
            if let Some(reply_to) = self.awaiting_tick.finish_oldest(&reply) {
                self.answer(reply_to, reply);
            }
        }
    }

    /// Answers what waited for the step's ticks: a `tick resume`, a `tick step` and the queries.
    pub fn finish_step(&mut self, game: &Game, cards: &ReplicatedCards, sessions: &Sessions) {
        self.answer_resumes();
        if let Some(run) = self.clock.take_finished_run() {
            let online = sessions.online();
            let result = json!({ "tick": game.now(), "online": online, "ran": run.ticks, "refused": run.refused });
            self.answer(run.reply_to, Ok(result));
        }
        for (reply_to, query) in self.queries.drain(..) {
            self.replies.push((reply_to, queries::answer(game, cards, sessions, query)));
        }
    }

    /// Refuses the commands that wait for a tick, since none will come.
    pub fn abandon_queued(&mut self, why: &str) {
        let reply = Err(why.to_owned());
        while let Some(reply_to) = self.awaiting_tick.finish_oldest(&reply) {
            self.answer(reply_to, reply.clone());
        }
        self.answer_resumes();
    }

    fn answer_resumes(&mut self) {
        for (reply_to, report) in self.awaiting_tick.take_resumes(self.clock.is_frozen()) {
            self.answer(reply_to, Ok(report.into()));
        }
    }

    pub fn answer(&mut self, reply_to: ReplyTo, reply: Reply) {
        self.replies.push((reply_to, reply));
    }

    pub fn resume(&mut self) {
        for run in self.clock.resume() {
            self.answer(run.reply_to, Err("game time was resumed first".into()));
        }
    }

    /// A frozen game may never tick again, so each command that waits for a tick is reported once.
    pub fn take_newly_queued(&mut self) -> Vec<CommandId> {
        if self.clock.is_frozen() { self.awaiting_tick.take_unreported() } else { Vec::new() }
    }
}
