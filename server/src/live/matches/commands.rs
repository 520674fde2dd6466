//! Admin commands on a server of many matches. Those about a game go to its match, and the rest
//! are the server's own.

use super::messages::Job;
use super::open_match::Respond;
use super::pool::{Pool, World};
use super::router::Router;
use super::saves::Entry;
use crate::admin::control::{AnswerSender, Call};
use crate::command::{Action, MatchCommand, Query};
use crate::live::outputs::Outputs;
use crate::{Answer, Chore, Command, Control, LoadError, Reply, WorldSource};
use secondwind_protocol::{Farewell, Goodbye, Name, Tick};
use std::path::PathBuf;
use std::time::Duration;
use tokio::sync::mpsc;
use tokio::task::{JoinSet, spawn_blocking};

/// How long `save` and `backup` wait for every match to hand over its rows.
const SAVE_PATIENCE: Duration = Duration::from_secs(5);
const NAME_A_MATCH: &str = "this server runs many matches, so name one: `ctl --match ID`, `?match=ID` or `match run ID COMMAND`; `match list` has them";

/// The rest of a command, once what it waited for has happened.
pub(super) type Continuation = Box<dyn FnOnce(&mut Router, &Outputs) + Send>;

/// The commands that have begun, and wait for something.
pub(super) struct Commands {
    pub waiting: JoinSet<Continuation>,
    pub awaiting_stop: Vec<AnswerSender>,
    control: Control,
}

impl Commands {
    pub fn new(control: Control) -> Self {
        Self { waiting: JoinSet::new(), awaiting_stop: Vec::new(), control }
    }

    /// Takes a call from another thread, which may name the match that it is for.
    pub fn handle(
        &mut self,
        code: Option<&str>,
        mut call: Call,
        router: &mut Router,
        outputs: &Outputs,
    ) {
        if let Call::Command { command, .. } = &mut call
            && let Action::Match(MatchCommand::Run { id, command: inner }) =
                command.action().clone()
        {
            *command = *inner;
            return self.handle(Some(&id), call, router, outputs);
        }
        let target = match code {
            Some(code) => router.pool().find(code).ok_or_else(|| no_such_match(code)),
            None => Err(NAME_A_MATCH.to_owned()),
        };
        match (call, target) {
            (call, Err(why)) if code.is_some() => call.refuse(why),
            (Call::Command { by, command, reply_to }, _)
                if code.is_none() || is_the_servers(command.action()) =>
            {
                if !matches!(command.action(), Action::Query(_) | Action::Match(MatchCommand::List))
                {
                    tracing::info!(by, command = command.to_string(), "admin command");
                }
                if *command.action() == Action::Chore(Chore::Stop) {
                    self.awaiting_stop.push(reply_to);
                    return self.control.stop();
                }
                let last_event = outputs.events.last_id();
                let respond = move |reply: Reply| {
                    let answer =
                        |result| Answer { result, queued: false, tick: Tick(0), last_event };
                    let _ = reply_to.send(reply.map(answer));
                };
                self.run(command.into_action(), Box::new(respond), router);
            }
            (call, Ok(open)) => open.send(Job::Call(call)),
            (call, Err(why)) => call.refuse(why),
        }
    }

    /// Carries out a command that an operator has typed in a match, which has logged it.
    pub fn run_chore(&mut self, chore: Chore, respond: Respond, router: &mut Router) {
        match chore {
            Chore::Server(line) => match Command::parse(&line) {
                Ok(command) => self.run(command.into_action(), respond, router),
                Err(bad) => respond(Err(bad.to_string())),
            },
            chore => self.run(Action::Chore(chore), respond, router),
        }
    }

    fn run(&mut self, action: Action, respond: Respond, router: &mut Router) {
        match action {
            Action::Moderate(command) => respond(router.moderate(command).map(Into::into)),
            Action::Query(Query::Help(text)) => respond(Ok(text.into())),
            Action::Query(Query::List) => respond(Ok(list_players(router).into())),
            Action::Match(MatchCommand::List) => respond(Ok(list_matches(router.pool()).into())),
            Action::Match(MatchCommand::Create { world, id, private }) => {
                self.create(world, id, private, respond, router.pool_mut())
            }
            Action::Match(MatchCommand::Close(id)) => respond(close(&id, router)),
            Action::Match(MatchCommand::Run { id, command }) => self.relay(&id, *command, respond),
            Action::Match(MatchCommand::Drain) => {
                router.pool_mut().is_draining = true;
                router.pool().publish();
                respond(Ok("the server stops once its matches have ended".into()));
            }
            Action::Chore(Chore::Save) => self.save(None, respond, router.pool()),
            Action::Chore(Chore::Backup(file)) => self.save(Some(file), respond, router.pool()),
            Action::Chore(Chore::Reload) => self.reload(respond, router.pool()),
            Action::Chore(Chore::Stop) => self.control.stop(),
            _ => respond(Err(NAME_A_MATCH.into())),
        }
    }

    /// Runs a command from one match's chat in another match.
    fn relay(&mut self, id: &str, command: Command, respond: Respond) {
        let control = self.control.in_match(id);
        self.waiting.spawn(async move {
            let answer = control.command("chat", &command.to_string()).await;
            respond(answer.map(|answer| answer.result).map_err(|why| why.to_string()));
            Box::new(|_: &mut Router, _: &Outputs| {}) as Continuation
        });
    }

    fn create(
        &mut self,
        world: String,
        id: Option<Name>,
        private: bool,
        respond: Respond,
        pool: &mut Pool,
    ) {
        let entry = match (private, &pool.options.ticket_key) {
            (false, _) => Entry::Public,
            (true, None) => Entry::ByCode,
            (true, Some(_)) => Entry::ByTicket,
        };
        let offered = pool.offered(&world).cloned();
        let load = move || offered.map_or_else(|| World::load(WorldSource::new(&world)), Ok);
        self.after_loading(load, move |world, pool| {
            match world.and_then(|world| pool.create(id, world, entry)) {
                Ok(open) => open.on_start = Some(respond),
                Err(why) => respond(Err(why)),
            }
        });
    }

    /// Reads the offered worlds again, for the matches that start from now on.
    fn reload(&mut self, respond: Respond, pool: &Pool) {
        let sources: Vec<_> = pool.worlds.iter().map(|world| world.source.clone()).collect();
        let load = || sources.into_iter().map(World::load).collect();
        self.after_loading(load, |worlds: Result<Vec<World>, String>, pool| {
            let names = |worlds: &[World]| {
                Vec::from_iter(worlds.iter().map(|it| it.config.name().to_owned()))
            };
            let reply = worlds.and_then(|worlds| {
                if names(&worlds) != names(&pool.worlds) {
                    return Err(crate::RestoreError::OtherName.to_string());
                }
                pool.worlds = worlds;
                Ok("reloaded, for new matches; one that is running takes its own `reload`".into())
            });
            respond(reply.map_err(|why| format!("the old rules stay: {why}")));
        });
    }

    /// Loading takes too long for this thread.
    fn after_loading<T: Send + 'static>(
        &mut self,
        load: impl FnOnce() -> Result<T, LoadError> + Send + 'static,
        then: impl FnOnce(Result<T, String>, &mut Pool) + Send + 'static,
    ) {
        self.waiting.spawn(async move {
            let loaded = spawn_blocking(load).await.map_err(|why| why.to_string());
            let loaded = loaded.and_then(|loaded| loaded.map_err(|why| why.to_string()));
            Box::new(|router: &mut Router, _: &Outputs| then(loaded, router.pool_mut()))
                as Continuation
        });
    }

    fn save(&mut self, backup: Option<PathBuf>, respond: Respond, pool: &Pool) {
        let (receipt, mut all_saved) = mpsc::channel(1);
        for open in pool.iter() {
            open.send(Job::Save(receipt.clone()));
        }
        self.waiting.spawn(async move {
            let is_late = tokio::time::timeout(SAVE_PATIENCE, all_saved.recv()).await.is_err();
            Box::new(move |_: &mut Router, outputs: &Outputs| match is_late {
                true => {
                    respond(Err("a match is too busy to save; `match list` shows which".into()))
                }
                false => outputs.save(backup, respond),
            }) as Continuation
        });
    }
}

/// Whether a command means the same whichever match it is given in.
fn is_the_servers(action: &Action) -> bool {
    let is_chore = matches!(action, Action::Chore(chore) if *chore != Chore::Reload);
    is_chore || matches!(action, Action::Moderate(_) | Action::Match(_))
}

fn close(id: &str, router: &mut Router) -> Reply {
    let serial = router.pool().find(id).ok_or_else(|| no_such_match(id))?.serial;
    let goodbye = Goodbye::new(Farewell::MatchClosed, "an operator has closed this match");
    router.close_match(serial, &goodbye, "operator", false, None);
    Ok("closed".into())
}

fn no_such_match(id: &str) -> String {
    format!("there is no match `{}`; `match list` has them", id.escape_debug())
}

fn list_players(router: &Router) -> String {
    let mut lines: Vec<_> =
        router.players().map(|(name, id)| format!("\n{name} (match {id})")).collect();
    lines.sort();
    format!("{} online{}", lines.len(), lines.concat())
}

fn list_matches(pool: &Pool) -> String {
    let mut text = format!("{} of {} matches", pool.iter().len(), pool.limit());
    if pool.is_draining {
        text += ", and draining";
    }
    for listed in pool.iter().map(|open| open.describe()) {
        let free = listed.free_places.map(|free| format!(", {free} free")).unwrap_or_default();
        let private = if listed.private { ", private" } else { "" };
        text += &format!(
            "\n{} ({}, {}, {} online{free}{private})",
            listed.id, listed.world, listed.status, listed.players
        );
    }
    text
}
