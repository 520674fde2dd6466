//! Carrying out admin commands, and the frozen clock that lets a program drive the game.

use super::{Chore, ConnId, Host, Reply, Ticket};
use crate::Command;
use crate::command::{Allowlist, Clock, Verb};
use secondwind_game::{CommandError, Order};
use secondwind_protocol::hud::Card;
use secondwind_protocol::{Farewell, Goodbye, Message, limits};
use serde_json::{Value, json};

/// The most ticks that one beat runs for a `tick step`, so that connections are still served.
const TICKS_PER_BEAT: u32 = 100;
/// The most commands that wait for a frozen game.
const MOST_WAITING: usize = 10_000;
/// The longest answer that goes to chat.
const NOTICE_CHARS: usize = 8000;

/// Who is waiting for a command's reply.
#[derive(Clone, Copy, Debug)]
pub(super) enum Asker {
    Driver(Ticket),
    Chat(ConnId),
}

/// A `tick step` under way.
#[derive(Debug)]
pub(super) struct Stepping {
    asker: Asker,
    left: u32,
    refused: Vec<String>,
}

impl Host {
    /// Queues a command, and logs that `by` gave it. Its reply comes out of a later step.
    pub fn submit(&mut self, by: &str, command: Command) -> Ticket {
        let ticket = Ticket(self.issue());
        self.queue(by, Asker::Driver(ticket), command);
        ticket
    }

    /// Reports how a [`Chore`] went.
    pub fn finish(&mut self, ticket: Ticket, reply: Reply) {
        if let Some(asker) = self.chores.remove(&ticket) {
            self.reply(asker, reply);
        }
    }

    /// Stops game time or lets it run, as `tick freeze` and `tick resume` do.
    pub fn set_frozen(&mut self, frozen: bool) {
        if frozen {
            self.frozen.get_or_insert_default();
        } else {
            for step in self.frozen.take().into_iter().flatten() {
                self.reply(step.asker, Err("game time was resumed first".into()));
            }
        }
    }

    /// Whether game time stands still.
    pub fn is_frozen(&self) -> bool {
        self.frozen.is_some()
    }

    /// Whether a frozen game has work waiting, for which a driver need not wait on its clock.
    pub fn wants_beat(&self) -> bool {
        let waiting = !self.inbox.is_empty() || !self.out.replies.is_empty();
        self.frozen.as_ref().is_some_and(|steps| waiting || !steps.is_empty())
    }

    /// Takes a line of chat if it is a command that this player may give.
    pub(super) fn chat_command(&mut self, conn: ConnId, name: &str, line: &str) -> bool {
        let Some(words) = line.strip_prefix('/') else { return false };
        // Parsing is slow, so it is not done for whatever anyone types.
        let words: Vec<&str> = words.split_whitespace().collect();
        let open_to_all = matches!(words[..], ["mission", "status"] | ["esc", "mission", "status"]);
        if !(open_to_all || self.accounts.is_operator(name))
            || line.chars().count() > limits::CHAT_CHARS
        {
            return false;
        }
        match Command::parse(line) {
            Ok(command) => self.queue(name, Asker::Chat(conn), command),
            Err(error) => self.reply(Asker::Chat(conn), Err(error.to_string())),
        }
        true
    }

    fn queue(&mut self, by: &str, asker: Asker, command: Command) {
        // Looking changes nothing, and a driver in lockstep steps many times a second.
        match command.verb.is_question() || matches!(command.verb, Verb::Tick(Clock::Step { .. })) {
            true => tracing::debug!(by, command = command.to_string(), "admin command"),
            false => tracing::info!(by, command = command.to_string(), "admin command"),
        }
        self.inbox.push((asker, command));
    }

    /// Carries out what must come before the beat's ticks, and returns the questions, which are
    /// answered after them.
    pub(super) fn take_commands(&mut self) -> Vec<(Asker, Verb)> {
        let mut questions = Vec::new();
        for (asker, Command { verb, .. }) in std::mem::take(&mut self.inbox) {
            match (verb, &mut self.frozen) {
                (Verb::Game(_), _) if self.askers.len() >= MOST_WAITING => {
                    self.reply(
                        asker,
                        Err(format!("{MOST_WAITING} commands already wait for a tick")),
                    );
                }
                (Verb::Game(command), _) => {
                    self.orders.admin.push(Order::Command(command));
                    self.askers.push(asker);
                }
                (Verb::Tick(Clock::Step { ticks }), Some(steps)) => {
                    steps.push_back(Stepping { asker, left: ticks, refused: Vec::new() });
                }
                (verb, _) if verb.is_question() => questions.push((asker, verb)),
                (verb, _) => self.answer(asker, verb),
            }
        }
        questions
    }

    pub(super) fn answer(&mut self, asker: Asker, verb: Verb) {
        let chore = match verb {
            Verb::Save => Chore::Save,
            Verb::Backup { file } => Chore::Backup(file),
            Verb::Reload => Chore::Reload,
            Verb::Stop => Chore::Stop,
            verb => {
                let reply = self.carry_out(verb);
                return self.reply(asker, reply);
            }
        };
        self.save_due = self.now();
        let ticket = if let Asker::Driver(ticket) = asker { ticket } else { Ticket(self.issue()) };
        self.chores.insert(ticket, asker);
        self.out.chores.push((ticket, chore));
    }

    fn carry_out(&mut self, verb: Verb) -> Reply {
        let nobody =
            |name: &str| format!("nobody called `{}` has ever joined", name.escape_debug());
        let changed = |did: bool, name: &str, otherwise: &str| {
            did.then_some(()).ok_or(format!("{name} {otherwise}"))
        };
        match verb {
            Verb::Help(text) => return Ok(text.into()),
            Verb::State { path: None } => return Ok(self.state()),
            Verb::State { path: Some(path) } => {
                return self.lookup(&path).map_err(|why| why.to_string());
            }
            Verb::List => return Ok(self.list().into()),
            Verb::Stats { player } => {
                return self
                    .game
                    .stats(player.as_deref())
                    .ok_or_else(|| nobody(&player.unwrap_or_default()));
            }
            Verb::Mission(_) | Verb::Esc(_) => return Ok(self.mission().into()),
            // Otherwise whoever first claimed the name would be an operator.
            Verb::Op { player } if self.accounts.uuid(&player).is_none() => {
                return Err(nobody(&player));
            }
            Verb::Op { player } => drop(self.accounts.change_access().operators.insert(player)),
            Verb::Deop { player } => {
                changed(
                    self.accounts.change_access().operators.remove(&player),
                    &player,
                    "is no operator",
                )?;
            }
            Verb::Kick { player } => {
                changed(self.kick(&player, "kicked"), &player, "is not online")?
            }
            Verb::Ban { player } => {
                self.kick(&player, "banned");
                self.accounts.change_access().banned.insert(player);
            }
            Verb::Unban { player } => {
                changed(
                    self.accounts.change_access().banned.remove(&player),
                    &player,
                    "is not banned",
                )?;
            }
            Verb::Allowlist(change) => match (change, self.accounts.change_access()) {
                (Allowlist::On, access) => access.allowlist_on = true,
                (Allowlist::Off, access) => access.allowlist_on = false,
                (Allowlist::Add { player }, access) => drop(access.allowed.insert(player)),
                (Allowlist::Remove { player }, access) => {
                    changed(access.allowed.remove(&player), &player, "is not on the allowlist")?;
                }
            },
            Verb::Tick(Clock::Freeze) => self.set_frozen(true),
            Verb::Tick(Clock::Resume) => self.set_frozen(false),
            Verb::Tick(Clock::Step { .. }) => {
                return Err("game time is running: `tick freeze` first".into());
            }
            Verb::Game(_) | Verb::Save | Verb::Backup { .. } | Verb::Reload | Verb::Stop => {
                unreachable!("a tick or the driver carries these out")
            }
        }
        Ok("done".into())
    }

    fn kick(&mut self, name: &str, how: &str) -> bool {
        let conn = self.connection_of(name);
        conn.inspect(|&conn| {
            self.close(conn, Goodbye::new(Farewell::Kicked, format!("{how} by an operator")))
        })
        .is_some()
    }

    fn list(&self) -> String {
        let online = self.game.cards().filter(|card| card.online);
        let line = |card: Card| match self.game.status(card.id).is_some_and(|own| own.watching) {
            true => format!("\n{} (watching, with no place in this round)", card.name),
            false => format!("\n{} ({}, team {})", card.name, card.state, card.team),
        };
        let lines: Vec<String> = online.map(line).collect();
        format!("{} online{}", lines.len(), lines.concat())
    }

    fn mission(&self) -> String {
        let (round, _) = self.game.round();
        let left = round.ends.map(|ends| format!(" ({} s left)", self.now().until(ends).seconds()));
        format!("{}: {}{}", round.status, round.why, left.unwrap_or_default())
    }

    /// How many ticks this beat runs.
    pub(super) fn ticks_due(&mut self) -> u32 {
        let Some(steps) = &mut self.frozen else { return 1 };
        let Some(step) = steps.front_mut() else { return 0 };
        let ticks = step.left.min(TICKS_PER_BEAT);
        step.left -= ticks;
        ticks
    }

    pub(super) fn finish_stepping(&mut self) {
        if let Some(step) =
            self.frozen.as_mut().and_then(|steps| steps.pop_front_if(|step| step.left == 0))
        {
            let (tick, online) = (self.now(), self.online());
            let result = json!({ "tick": tick, "online": online, "refused": step.refused });
            self.reply(step.asker, Ok(result));
        }
    }

    /// Hands a tick's replies to those who gave its commands.
    pub(super) fn pass_on(&mut self, replies: Vec<Result<String, CommandError>>) {
        for (asker, reply) in std::mem::take(&mut self.askers).into_iter().zip(replies) {
            let reply = reply.map(Value::from).map_err(|why| why.to_string());
            if let (Err(why), Some(step)) =
                (&reply, self.frozen.as_mut().and_then(|steps| steps.front_mut()))
            {
                step.refused.push(why.clone());
            }
            self.reply(asker, reply);
        }
    }

    fn reply(&mut self, asker: Asker, reply: Reply) {
        match asker {
            Asker::Driver(ticket) => self.out.replies.push((ticket, reply)),
            Asker::Chat(conn) => {
                let text = match reply {
                    Ok(Value::String(text)) | Err(text) => text,
                    Ok(value) => value.to_string(),
                };
                self.send(conn, &Message::Notice(text.chars().take(NOTICE_CHARS).collect()));
            }
        }
    }
}

impl Verb {
    fn is_question(&self) -> bool {
        matches!(
            self,
            Verb::State { .. } | Verb::List | Verb::Stats { .. } | Verb::Mission(_) | Verb::Help(_)
        )
    }
}
