//! Admin commands, from being given to being answered. Those about a game go to its match.

use super::ServerCore;
use super::output::{Answered, Task};
use super::routes::Seat;
use crate::accounts::Effect;
use crate::command::{
    self, Action, Command, MatchAction, MatchCommand, Moderation, NO_MATCHES, Query, Reply,
    ServerAction,
};
use crate::handle::{CommandId, ConnId, MatchKey};
use crate::host::Input;
use crate::link::LinkChange;
use crate::router::{Cause, Ending, Entry, ListedMatch, MatchRecord, Running};
use crate::world::{LoadError, World, WorldSource};
use secondwind_protocol::{Farewell, Goodbye, Name, TICKS_PER_SECOND, Tick};
use serde_json::Value;
use std::path::PathBuf;

/// How many steps `save` and `backup` wait for every match to hand over its rows.
const SAVE_PATIENCE: u32 = 5 * TICKS_PER_SECOND;
const NAME_A_MATCH: &str = "this server runs many matches, so name one: `ctl --match ID`, \
                            `?match=ID` or `match run ID COMMAND`; `match list` has them";

/// A command that has not been answered.
#[derive(Clone)]
pub(super) struct Waiting {
    /// The connection of the operator who typed it in chat. Otherwise the driver gets the answer.
    chat: Option<ConnId>,
    /// The match that it was given in.
    target: Option<MatchKey>,
    awaits: Awaits,
}

#[derive(Clone)]
enum Awaits {
    /// The server itself, or a save.
    Server,
    /// The reply of its match.
    Match,
    /// The world of `match create`.
    NewWorld { code: Option<String>, entry: Entry },
    /// The worlds of `reload`.
    Reloaded,
}

/// A `save` or `backup` that waits for the matches' rows.
#[derive(Clone)]
pub(super) struct PendingSave {
    id: CommandId,
    number: u64,
    backup: Option<PathBuf>,
    steps_left: u32,
}

/// A command's result, or `None` if something else will answer it.
type Progress = Result<Option<Value>, String>;

impl ServerCore {
    /// Takes a command, for the match with this code if there is one, and logs that `by` gave it.
    /// Its answer comes out of [`Self::take_output`], now or after a later step.
    pub fn submit(&mut self, by: &str, code: Option<&str>, command: Command) -> CommandId {
        let id = self.waiting.insert(Waiting { chat: None, target: None, awaits: Awaits::Server });
        let progress = self.addressee(code).and_then(|target| self.start(id, by, target, command));
        self.note_progress(id, progress);
        id
    }

    /// Takes a command from an operator's chat in the match `key`.
    pub(super) fn submit_from_chat(&mut self, key: MatchKey, chat: (ConnId, Name, Command)) {
        let (conn, name, command) = chat;
        // The match may not have heard yet of a `deop`.
        if self.accounts.access.is_operator(&name) {
            let waiting = Waiting { chat: Some(conn), target: None, awaits: Awaits::Server };
            let id = self.waiting.insert(waiting);
            let progress = self.start(id, &name, Some(key), command);
            self.note_progress(id, progress);
        }
    }

    /// The match with this code or, with no code, that of a server which has only one.
    pub(super) fn addressee(&self, code: Option<&str>) -> Result<Option<MatchKey>, String> {
        let Some(code) = code else { return Ok(self.router.default_match()) };
        let found = self.router.find(code);
        if !self.has_many_matches() && found != self.router.default_match() {
            return Err(NO_MATCHES.into());
        }
        let missing =
            || format!("there is no match `{}`; `match list` has them", code.escape_debug());
        found.map(Some).ok_or_else(missing)
    }

    /// Wakes the match that something is for, if it sleeps.
    pub(super) fn wake(&mut self, target: Option<MatchKey>) -> Result<&mut Running, String> {
        let key = target.ok_or(NAME_A_MATCH)?;
        self.router.wake(key)?;
        self.clear_ended_matches();
        Ok(self.router.running(key).ok_or("the match has ended")?)
    }

    fn start(
        &mut self,
        id: CommandId,
        by: &str,
        target: Option<MatchKey>,
        command: Command,
    ) -> Progress {
        self.waiting[id].target = target;
        let action = match (command.action(), target) {
            (Action::Match(MatchAction::Query(Query::Help(text))), _) => return done(&**text),
            (Action::Match(MatchAction::Query(Query::List)), None) => {
                return done(self.list_players());
            }
            (Action::Match(_), _) => {
                let input = Input::Command(id, by.to_owned(), Box::new(command));
                return self.hand_to_match(id, input);
            }
            (Action::Server(action), _) => action.clone(),
        };
        if !matches!(action, ServerAction::Match(MatchCommand::Run { .. })) {
            command.log(by);
        }
        match action {
            ServerAction::Moderate(command) => done(self.moderate(command)?),
            ServerAction::Match(_) if !self.has_many_matches() => Err(NO_MATCHES.into()),
            ServerAction::Match(command) => self.start_match_command(id, by, command),
            ServerAction::Link { player, link } => {
                self.change_link(&player, LinkChange::To(link))?;
                done(format!("{player}'s link is {link}"))
            }
            ServerAction::Stall { player, seconds } => {
                self.change_link(&player, LinkChange::Stall(seconds))?;
                done(format!("{player} is stalled for {} s", seconds.as_secs_f64()))
            }
            ServerAction::Trace { player, is_on } => self.hand_to_driver(
                id,
                Awaits::Server,
                Task::Trace { player: player.into(), is_on },
            ),
            ServerAction::Save => self.save(id, None),
            ServerAction::Backup { file } => self.save(id, Some(file)),
            ServerAction::Reload => {
                let sources = match target {
                    Some(key) => vec![self.router.world(key)?.source.clone()],
                    None => self.router.settings().worlds().map(|it| it.source.clone()).collect(),
                };
                self.hand_to_driver(id, Awaits::Reloaded, Task::Load(sources))
            }
            ServerAction::Stop => self.hand_to_driver(id, Awaits::Server, Task::Stop),
        }
    }

    fn save(&mut self, id: CommandId, backup: Option<PathBuf>) -> Progress {
        let number = self.router.ask_for_save();
        self.saves.push(PendingSave { id, number, backup, steps_left: SAVE_PATIENCE });
        Ok(None)
    }

    fn hand_to_match(&mut self, id: CommandId, input: Input) -> Progress {
        self.wake(self.waiting[id].target)?.queue(input);
        self.waiting[id].awaits = Awaits::Match;
        Ok(None)
    }

    fn hand_to_driver(&mut self, id: CommandId, awaits: Awaits, task: Task) -> Progress {
        self.waiting[id].awaits = awaits;
        self.output.tasks.push((id, task));
        Ok(None)
    }

    fn start_match_command(&mut self, id: CommandId, by: &str, command: MatchCommand) -> Progress {
        match command {
            MatchCommand::List => done(self.list_matches()),
            MatchCommand::Run { id: code, command } => {
                let target = self.addressee(Some(&code))?;
                let command = Command::for_one_match(&command).map_err(|bad| bad.to_string())?;
                self.start(id, by, target, command)
            }
            MatchCommand::Create { world, id: code, private } => {
                let entry = match (private, self.accounts.tickets.is_some()) {
                    (false, _) => Entry::Public,
                    (true, false) => Entry::ByCode,
                    (true, true) => Entry::ByTicket,
                };
                if let Some(world) = self.router.settings().offered(&world).cloned() {
                    return self.create(id, code, entry, world, None);
                }
                let load = Task::Load(vec![WorldSource::new(&world)]);
                self.hand_to_driver(id, Awaits::NewWorld { code, entry }, load)
            }
            MatchCommand::Close { id: code } => {
                let key = self.addressee(Some(&code))?.ok_or(NAME_A_MATCH)?;
                let text = "an operator has closed this match";
                self.router.end(key, Ending::new("operator", Farewell::MatchClosed, text, true));
                let kept = self
                    .router
                    .code(key)
                    .map(|_| "; `main` is never deleted, but `reset` wipes it");
                done(format!("closed{}", kept.unwrap_or_default()))
            }
            MatchCommand::Drain => {
                self.router.drain();
                done("the server stops once its matches have ended")
            }
        }
    }

    /// Opens a match. The command is answered with its code once its game has been built.
    fn create(
        &mut self,
        id: CommandId,
        code: Option<String>,
        entry: Entry,
        world: World,
        source: Option<String>,
    ) -> Progress {
        let code = code.map_or_else(|| self.router.new_code(), Name::from);
        let record = MatchRecord { source, ..MatchRecord::new(&code, world.name(), entry) };
        let key = self.router.open(record, world, Cause::Booked)?;
        (self.waiting[id].target, self.waiting[id].awaits) = (Some(key), Awaits::Match);
        self.creating.insert(key, id);
        Ok(None)
    }

    /// Takes the worlds of a [`Task::Load`], in their order.
    pub fn finish_load(&mut self, id: CommandId, loaded: Result<Vec<World>, LoadError>) {
        let Some(waiting) = self.waiting.get_mut(id) else { return };
        let target = waiting.target;
        let progress = match (std::mem::replace(&mut waiting.awaits, Awaits::Server), loaded) {
            (Awaits::NewWorld { .. }, Err(why)) => Err(why.to_string()),
            (_, Err(why)) => Err(command::old_rules_stay(why)),
            (_, Ok(worlds)) if worlds.is_empty() => Err("no world was loaded".into()),
            (Awaits::NewWorld { code, entry }, Ok(mut worlds)) => {
                let source = worlds[0].source.absolute();
                self.create(id, code, entry, worlds.swap_remove(0), Some(source))
            }
            (_, Ok(mut worlds)) if target.is_some() => {
                self.hand_to_match(id, Input::Reload(id, worlds.swap_remove(0).config))
            }
            (_, Ok(worlds)) => match self.router.replace_worlds(worlds) {
                Ok(()) => {
                    done("reloaded, for new matches; one that is running takes its own `reload`")
                }
                Err(why) => Err(command::old_rules_stay(why)),
            },
        };
        self.note_progress(id, progress);
    }

    /// Takes the outcome of a [`Task::Save`] or a [`Task::Trace`].
    pub fn finish_task(&mut self, id: CommandId, reply: Reply) {
        self.answer(id, reply, false);
    }

    /// Hands the driver each save that every match has given its rows to.
    pub(super) fn hand_over_saves(&mut self) {
        for save in self.saves.extract_if(.., |save| self.router.has_saved(save.number)) {
            self.output.tasks.push((save.id, Task::Save { backup: save.backup }));
        }
    }

    /// Counts a step against each waiting save, and refuses those that have waited too long.
    pub(super) fn refuse_late_saves(&mut self) {
        self.saves.iter_mut().for_each(|save| save.steps_left -= 1);
        let late: Vec<_> = self.saves.extract_if(.., |save| save.steps_left == 0).collect();
        for save in late {
            let why = "a match is too busy to save; `match list` shows which";
            self.answer(save.id, Err(why.into()), false);
        }
    }

    fn moderate(&mut self, command: Moderation) -> Result<String, String> {
        let (reply, effect) = self.accounts.moderate(command)?;
        match effect {
            Effect::None => {}
            Effect::Kick(name, why) => {
                if !self.kick(&name, &why) {
                    return Err(format!("{name} is not online; for a bot, use `bot remove`"));
                }
            }
            Effect::Notice(name, text) => {
                for conn in self.routes.find(|seat| seat.name.as_deref() == Some(&name)) {
                    self.notify(conn, text.clone());
                }
            }
            Effect::Reset(name) => {
                self.kick(&name, "an operator has reset this account; log in again to claim it");
            }
            Effect::Banned(name) => self.router.expel(&name.into()),
            Effect::Deleted(name) => {
                self.kick(&name, "an operator has deleted this account");
                self.router.forget(&name.into());
            }
        }
        self.enforce_access();
        if self.accounts.has_changes() {
            // An operator who then kills the server expects to find the games as they were now.
            self.router.ask_for_save();
        }
        Ok(reply)
    }

    /// Returns whether the player was online.
    fn kick(&mut self, name: &str, why: &str) -> bool {
        let is_theirs = |seat: &Seat| seat.identity.as_deref() == Some(name);
        self.close_seats(is_theirs, &Goodbye::new(Farewell::Kicked, why)) > 0
    }

    fn notify(&mut self, conn: ConnId, text: String) {
        self.routes.tell_match(conn, Input::Notice(conn, text), &mut self.router);
    }

    fn list_players(&self) -> String {
        let line = |(_, seat): (_, &Seat)| {
            let name = seat.name.as_ref().filter(|_| seat.is_admitted)?;
            Some(format!("\n{name} (match {})", self.router.code(seat.key)?))
        };
        let mut lines: Vec<_> = self.routes.seats().filter_map(line).collect();
        lines.sort();
        format!("{} online{}", lines.len(), lines.concat())
    }

    fn list_matches(&self) -> String {
        let listing = self.listing();
        let mut text = format!("{} of {} matches", listing.matches.len(), listing.limit);
        if listing.draining {
            text += ", and draining";
        }
        for listed in listing.matches.iter().chain(&listing.sleeping) {
            let ListedMatch { id, world, status, players, .. } = listed;
            let free = listed.free_places.map(|free| format!(", {free} free")).unwrap_or_default();
            let private = if listed.private { ", private" } else { "" };
            text += &format!("\n{id} ({world}, {status}, {players} online{free}{private})");
        }
        text
    }

    fn note_progress(&mut self, id: CommandId, progress: Progress) {
        if let Some(reply) = progress.transpose() {
            self.answer(id, reply, true);
        }
        self.clear_ended_matches();
    }

    pub(super) fn answer(&mut self, id: CommandId, reply: Reply, waits_for_save: bool) {
        let Some(Waiting { chat, target, .. }) = self.waiting.remove(id) else { return };
        match chat {
            Some(conn) => self.notify(conn, command::chat_text(reply)),
            None => {
                let tick = target.map_or(Tick(0), |key| self.router.tick(key));
                let answered = Answered { id, reply, queued: false, tick, waits_for_save };
                self.output.answers.push(answered);
            }
        }
    }

    /// Tells the driver that a command waits for a frozen match to tick.
    pub(super) fn answer_as_queued(&mut self, id: CommandId, tick: Tick) {
        if self.waiting.get(id).is_some_and(|waiting| waiting.chat.is_none()) {
            let reply = Ok("queued until the next `tick step` or `tick resume`".into());
            let answered = Answered { id, reply, queued: true, tick, waits_for_save: false };
            self.output.answers.push(answered);
        }
    }

    /// Refuses the commands that wait for a match which has stopped running.
    pub(super) fn refuse_commands_of(&mut self, key: MatchKey, why: &str) {
        let is_for_it = |it: &Waiting| it.target == Some(key) && matches!(it.awaits, Awaits::Match);
        let ids = self.waiting.iter().filter(|(_, it)| is_for_it(it)).map(|(id, _)| id);
        for id in ids.collect::<Vec<_>>() {
            self.answer(id, Err(why.to_owned()), false);
        }
    }
}

fn done(text: impl Into<Value>) -> Progress {
    Ok(Some(text.into()))
}
