//! Admin commands on their way through the host, from being queued to being answered.

use super::cards::ReplicatedCards;
use super::clock::Clock;
use super::connections::Connections;
use super::members::Members;
use super::moderation::{GameRoster, Moderator};
use super::orders::PendingOrders;
use super::queries;
use super::queued::{Origin, QueuedCommands};
use super::replies::{Replies, Reply, ReplyTo, Ticket};
use crate::command::{Action, Chore, Command, NO_MATCHES, Query};
use secondwind_game::{CommandError, Game};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// The commands that have not been answered yet, and the clock that some of them set.
#[derive(Debug, Default)]
pub(super) struct Commands {
    /// Those that the next step will begin with.
    inbox: Vec<(Origin, Action)>,
    /// Those that are answered once this step's ticks have run.
    queries: Vec<(ReplyTo, Query)>,
    /// Each `reset` and its seed, which the host carries out after those.
    resets: Vec<(ReplyTo, Option<u64>)>,
    awaiting_tick: QueuedCommands,
    /// Those that the driver has yet to be given.
    new_chores: Vec<(Ticket, Chore)>,
    awaiting_driver: BTreeMap<Ticket, ReplyTo>,
    clock: Clock,
    replies: Replies,
}

impl Commands {
    /// Queues a command whose reply goes to the driver.
    pub fn submit(&mut self, by: &str, command: Command) -> Ticket {
        let ticket = self.replies.new_ticket();
        self.queue(by, ReplyTo::Driver(ticket), command);
        ticket
    }

    /// Queues a command, and logs that `by` gave it.
    pub fn queue(&mut self, by: &str, reply_to: ReplyTo, command: Command) {
        let line = command.to_string();
        // Looking changes nothing, and a driver in lockstep steps many times a second.
        if matches!(command.action(), Action::Query(_) | Action::RunTicks(_)) {
            tracing::debug!(by, command = line, "admin command");
        } else {
            tracing::info!(by, command = line, "admin command");
        }
        self.inbox.push((Origin { by: by.to_owned(), line, reply_to }, command.into_action()));
    }

    /// Begins a step: carries out each queued command, or hands it to whatever will. Returns how
    /// many ticks the step runs. One of many matches has no `members`, since those are the server's.
    pub fn begin_step(
        &mut self,
        mut members: Option<&mut Members>,
        connections: &mut Connections,
        orders: &mut PendingOrders,
    ) -> u32 {
        for (origin, action) in std::mem::take(&mut self.inbox) {
            let reply_to = origin.reply_to;
            let reply =
                match self.start(origin, action, members.as_deref_mut(), connections, orders) {
                    Ok(Progress::Waiting) => continue,
                    Ok(Progress::Done(text)) => Ok(text.into()),
                    Err(why) => Err(why),
                };
            self.replies.send(reply_to, reply, connections);
        }
        self.clock.take_ticks(|| orders.has_backlog())
    }

    fn start(
        &mut self,
        origin: Origin,
        action: Action,
        members: Option<&mut Members>,
        connections: &mut Connections,
        orders: &mut PendingOrders,
    ) -> Result<Progress, String> {
        let reply_to = origin.reply_to;
        match action {
            Action::Query(query) => {
                self.queries.push((reply_to, query));
                Ok(Progress::Waiting)
            }
            Action::Game(command) => {
                self.awaiting_tick.check_room().inspect_err(|why| origin.log_refusal(why))?;
                orders.command(command);
                self.awaiting_tick.push(origin);
                Ok(Progress::Waiting)
            }
            Action::Moderate(_) | Action::Match(_) => match (action, members) {
                (_, None) => Ok(self.hand_to_driver(Chore::Server(origin.line), reply_to)),
                (Action::Moderate(command), Some(members)) => {
                    let roster = &mut GameRoster { connections, orders };
                    Moderator { members, roster }.carry_out(command).map(Progress::Done)
                }
                (_, Some(_)) => Err(NO_MATCHES.into()),
            },
            Action::Freeze => {
                self.freeze();
                Ok(Progress::Done("done".into()))
            }
            Action::Resume => {
                self.resume(connections);
                self.awaiting_tick.watch(reply_to);
                Ok(Progress::Waiting)
            }
            Action::RunTicks(ticks) => {
                self.clock.queue_run(ticks, reply_to)?;
                Ok(Progress::Waiting)
            }
            Action::Reset(seed) => {
                self.resets.push((reply_to, seed));
                Ok(Progress::Waiting)
            }
            Action::Chore(chore) => Ok(self.hand_to_driver(chore, reply_to)),
        }
    }

    fn hand_to_driver(&mut self, chore: Chore, reply_to: ReplyTo) -> Progress {
        let ticket = match reply_to {
            ReplyTo::Driver(ticket) => ticket,
            ReplyTo::Chat(_) => self.replies.new_ticket(),
        };
        self.awaiting_driver.insert(ticket, reply_to);
        self.new_chores.push((ticket, chore));
        Progress::Waiting
    }

    /// Hands a tick's results to those who gave its commands.
    pub fn finish_tick(
        &mut self,
        results: Vec<Result<String, CommandError>>,
        connections: &mut Connections,
    ) {
        for result in results {
            let reply = result.map(Value::from).map_err(|why| why.to_string());
            if let Err(why) = &reply {
                self.clock.note_refusal(why);
            }
            if let Some(reply_to) = self.awaiting_tick.finish_oldest(&reply) {
                self.replies.send(reply_to, reply, connections);
            }
        }
    }

    /// Refuses the commands that still wait for a tick, since none will come.
    pub fn abandon_queued(&mut self, why: &str, connections: &mut Connections) {
        let reply = Err(why.to_owned());
        while let Some(reply_to) = self.awaiting_tick.finish_oldest(&reply) {
            self.replies.send(reply_to, reply.clone(), connections);
        }
        self.answer_resumes(connections);
    }

    fn answer_resumes(&mut self, connections: &mut Connections) {
        for (reply_to, report) in self.awaiting_tick.take_resumes(self.clock.is_frozen()) {
            self.replies.send(reply_to, Ok(report.into()), connections);
        }
    }

    /// Answers what waited for the step's ticks: a `tick resume`, a `tick step` and the queries.
    pub fn finish_step(
        &mut self,
        game: &Game,
        cards: &ReplicatedCards,
        connections: &mut Connections,
    ) {
        self.answer_resumes(connections);
        if let Some(run) = self.clock.take_finished_run() {
            let online = connections.online();
            let result = json!({ "tick": game.now(), "online": online, "refused": run.refused });
            self.replies.send(run.reply_to, Ok(result), connections);
        }
        for (reply_to, query) in self.queries.drain(..) {
            self.replies.send(reply_to, queries::answer(game, cards, query), connections);
        }
    }

    pub fn take_resets(&mut self) -> Vec<(ReplyTo, Option<u64>)> {
        std::mem::take(&mut self.resets)
    }

    pub fn answer(&mut self, reply_to: ReplyTo, reply: Reply, connections: &mut Connections) {
        self.replies.send(reply_to, reply, connections);
    }

    pub fn finish_chore(&mut self, ticket: Ticket, reply: Reply, connections: &mut Connections) {
        if let Some(reply_to) = self.awaiting_driver.remove(&ticket) {
            self.replies.send(reply_to, reply, connections);
        }
    }

    pub fn freeze(&mut self) {
        self.clock.freeze();
    }

    pub fn resume(&mut self, connections: &mut Connections) {
        for run in self.clock.resume() {
            self.answer(run.reply_to, Err("game time was resumed first".into()), connections);
        }
    }

    pub fn is_frozen(&self) -> bool {
        self.clock.is_frozen()
    }

    /// Whether another step would move any command along, even with time frozen.
    pub fn has_work(&self) -> bool {
        !self.inbox.is_empty() || !self.replies.is_empty() || self.clock.has_runs()
    }

    pub fn take_replies(&mut self) -> Vec<(Ticket, Reply)> {
        self.replies.take()
    }

    pub fn take_chores(&mut self) -> Vec<(Ticket, Chore)> {
        std::mem::take(&mut self.new_chores)
    }
}

/// How far a command has got when a step begins.
enum Progress {
    /// With its reply.
    Done(String),
    /// A tick, the end of the step or the driver will answer it.
    Waiting,
}
