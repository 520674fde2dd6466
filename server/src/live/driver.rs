//! The loop of a live server: it steps the host twenty times a second, and in between it answers
//! calls and keeps QUIC going.

use super::overload::{self, Overload};
use super::recorder::Recorder;
use super::{ServerOptions, journal};
use crate::admin::control::{AnswerSender, Call, Halt};
use crate::admin::events::EventBuffer;
use crate::metrics::Metrics;
use crate::net::Network;
use crate::store::saver::Saver;
use crate::{
    Answer, Batch, Chore, Control, Host, LoadError, Reply, Step, StoreError, Ticket, WorldConfig,
};
use secondwind_protocol::{TICK, TICKS_PER_SECOND};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::Instant;

/// Late steps are made up for, unless they are later than this: the game would visibly race.
const CATCH_UP: Duration = Duration::from_secs(1);

/// What the loop has been woken for.
enum Work {
    TimedStep,
    /// A frozen game has commands to answer, which need not wait for the clock.
    FrozenStep,
    Network,
    Call(Call),
    Chore(Ticket, ChoreResult),
}

/// What a chore that ran on another thread hands back to this one.
enum ChoreResult {
    Finished(Reply),
    /// The world's files have been read again, and the host has yet to take them.
    WorldLoaded(Result<Arc<WorldConfig>, LoadError>),
}

/// Where a step's results go, other than to the clients.
pub(super) struct Outputs {
    pub saver: Saver,
    pub recorder: Recorder,
    pub events: EventBuffer,
    pub metrics: Arc<Metrics>,
}

/// A command that the host has not answered yet.
struct PendingCommand {
    reply_to: AnswerSender,
    needs_tick: bool,
}

/// Joins a host to the clock, the network and the disk.
pub(super) struct Driver {
    host: Host,
    network: Network,
    overload: Overload,
    saver: Saver,
    recorder: Recorder,
    events: EventBuffer,
    metrics: Arc<Metrics>,
    control: Control,
    options: ServerOptions,
    pending: BTreeMap<Ticket, PendingCommand>,
    /// Those who asked for `stop`.
    awaiting_stop: Vec<AnswerSender>,
    chores: JoinSet<Option<(Ticket, ChoreResult)>>,
    last_occupied: Option<Instant>,
    last_step: Instant,
    /// The time that QUIC has taken since that step. It is counted as part of the next.
    between_steps: Duration,
    steps: u64,
}

impl Driver {
    pub fn new(
        host: Host,
        network: Network,
        outputs: Outputs,
        control: Control,
        options: ServerOptions,
    ) -> Self {
        let Outputs { saver, recorder, events, metrics } = outputs;
        Self {
            host,
            network,
            overload: Overload::new(),
            saver,
            recorder,
            events,
            metrics,
            control,
            options,
            pending: BTreeMap::new(),
            awaiting_stop: Vec::new(),
            chores: JoinSet::new(),
            last_occupied: None,
            last_step: Instant::now(),
            between_steps: Duration::ZERO,
            steps: 0,
        }
    }

    /// Runs the game until it is told to halt.
    pub async fn run(mut self, mut calls: mpsc::Receiver<Call>) -> Halted {
        let mut due = Instant::now();
        let control = self.control.clone();
        let mut alarm = self.network.alarm();
        let halt = loop {
            let resting_since = Instant::now();
            let work = tokio::select! {
                halt = control.halted() => break halt,
                () = tokio::time::sleep_until(due) => Work::TimedStep,
                () = async {}, if self.host.wants_step() => Work::FrozenStep,
                () = alarm.wait(self.network.next_wake()) => Work::Network,
                Some(call) = calls.recv() => Work::Call(call),
                Some(Ok(Some((ticket, result)))) = self.chores.join_next() => {
                    Work::Chore(ticket, result)
                }
            };
            // Time past `due` is no rest: the thread was kept waiting for a core.
            self.overload.count_rest(due.min(Instant::now()) - resting_since);
            match work {
                Work::TimedStep => due = self.step_on_time(due),
                Work::FrozenStep => self.step(),
                Work::Network => self.work_between_steps(),
                Work::Call(call) => self.handle_call(call),
                Work::Chore(ticket, result) => self.finish_chore(ticket, result),
            }
            tokio::task::yield_now().await;
        };
        let mut last_batch = None;
        if halt == Halt::Stop {
            let mut step = self.host.stop();
            last_batch = step.save.take();
            self.dispatch(step);
            self.network.close(&mut alarm).await;
        }
        Halted { halt, last_batch, driver: self }
    }

    fn is_crowded(&self) -> bool {
        self.metrics.players.get() >= overload::CROWD as i64 && !self.host.is_frozen()
    }

    /// Runs the step that was `due`, and returns when the next is.
    fn step_on_time(&mut self, mut due: Instant) -> Instant {
        if due.elapsed() > CATCH_UP {
            tracing::warn!(behind = ?due.elapsed(), "cannot keep up; skipping steps");
            due = Instant::now();
            if self.is_crowded() {
                self.overload.fell_behind();
            }
        }
        self.step();
        let overloaded = self.overload.is_overloaded_after_step(self.is_crowded());
        self.host.set_overloaded(overloaded);
        self.network.set_busy(self.overload.is_busy());
        self.metrics.overloaded_ticks.inc_by(overloaded.into());
        due + TICK
    }

    fn work_between_steps(&mut self) {
        let began = Instant::now();
        self.network.work_between_steps();
        self.between_steps += began.elapsed();
    }

    fn handle_call(&mut self, call: Call) {
        match call {
            Call::Look(look) => look(&self.host),
            Call::Command { by, command, reply_to } => {
                let needs_tick = command.needs_tick();
                let ticket = self.host.submit(&by, command);
                self.pending.insert(ticket, PendingCommand { reply_to, needs_tick });
            }
        }
    }

    fn step(&mut self) {
        let began = Instant::now();
        let tick_before = self.host.now();
        let metrics = self.metrics.clone();
        let mut phase_began = began;
        let mut end_phase = |phase| {
            let now = Instant::now();
            metrics.phase(phase, now - phase_began);
            phase_began = now;
        };
        self.host.pass_time(began - self.last_step);
        self.last_step = began;
        self.host.set_wall_time(SystemTime::now());
        self.network.receive(&mut self.host);
        end_phase("receive");
        let step = self.host.step_timed(&mut end_phase);
        self.dispatch(step);
        end_phase("send");
        self.release_queued();
        self.update_metrics();
        self.stop_if_empty();
        let between_steps = std::mem::take(&mut self.between_steps);
        metrics.phase("between_steps", between_steps);
        let ticks = tick_before.until(self.host.now()).0.into();
        metrics.step(between_steps + began.elapsed(), ticks);
    }

    fn dispatch(&mut self, Step { packets, events, replies, save, chores, recording }: Step) {
        self.recorder.write(recording);
        self.network.send(packets);
        for stamped in &events {
            journal::write(stamped);
            self.metrics.count(&stamped.event);
        }
        self.events.publish(events);
        if let Some(batch) = save {
            self.saver.save(batch);
        }
        for (ticket, reply) in replies {
            let Some(PendingCommand { reply_to, .. }) = self.pending.remove(&ticket) else {
                continue;
            };
            let answer = reply.map(|result| self.answer(result));
            if self.host.is_frozen() {
                // A driver in lockstep may crash the server next. The answer waits for the save, so
                // that what survives is the same on every run.
                self.saver.then(move |_| {
                    let _ = reply_to.send(answer);
                });
            } else {
                let _ = reply_to.send(answer);
            }
        }
        for (ticket, chore) in chores {
            self.begin_chore(ticket, chore);
        }
    }

    fn answer(&self, result: serde_json::Value) -> Answer {
        Answer { result, queued: false, tick: self.host.now(), last_event: self.events.last_id() }
    }

    /// A frozen game may never tick again, so commands that need a tick are answered as queued.
    /// That is known only after a step, which has refused those that there was no room for.
    fn release_queued(&mut self) {
        if self.host.is_frozen() && !self.pending.is_empty() {
            let text = "queued until the next `tick step` or `tick resume`";
            let answer = Answer { queued: true, ..self.answer(text.into()) };
            for (_, command) in self.pending.extract_if(.., |_, command| command.needs_tick) {
                let _ = command.reply_to.send(Ok(answer.clone()));
            }
        }
    }

    fn begin_chore(&mut self, ticket: Ticket, chore: Chore) {
        let (done, result) = tokio::sync::oneshot::channel();
        self.chores.spawn(async move { Some((ticket, result.await.ok()?)) });
        let unsaved = |error: &StoreError| format!("cannot save, and will keep trying: {error}");
        match chore {
            Chore::Save => self.saver.then(move |store| {
                let reply = store.map(|_| "saved".into()).map_err(unsaved);
                let _ = done.send(ChoreResult::Finished(reply));
            }),
            Chore::Backup(file) => self.saver.then(move |store| {
                let file = std::path::absolute(&file).unwrap_or(file);
                let copied = store
                    .map_err(unsaved)
                    .and_then(|store| store.backup(&file).map_err(|error| error.to_string()));
                let reply = copied.map(|()| format!("backed up to {}", file.display()).into());
                let _ = done.send(ChoreResult::Finished(reply));
            }),
            Chore::Reload => {
                let source = self.options.world.clone();
                tokio::task::spawn_blocking(move || {
                    let _ = done.send(ChoreResult::WorldLoaded(source.load().map(Arc::new)));
                });
            }
            Chore::Stop => {
                if let Some(command) = self.pending.remove(&ticket) {
                    self.awaiting_stop.push(command.reply_to);
                }
                self.control.stop();
            }
        }
    }

    fn finish_chore(&mut self, ticket: Ticket, result: ChoreResult) {
        let reply = match result {
            ChoreResult::Finished(reply) => reply,
            ChoreResult::WorldLoaded(loaded) => {
                self.reload(loaded).map_err(|why| format!("the old rules stay: {why}"))
            }
        };
        self.host.finish(ticket, reply);
    }

    fn reload(&mut self, loaded: Result<Arc<WorldConfig>, LoadError>) -> Reply {
        let world = loaded.map_err(|error| error.to_string())?;
        self.host.reload(world).map_err(|error| error.to_string())?;
        Ok("reloaded".into())
    }

    fn update_metrics(&mut self) {
        self.steps += 1;
        if self.steps.is_multiple_of(TICKS_PER_SECOND.into()) {
            self.network.count_traffic();
        }
        self.metrics.players.set(self.host.online() as i64);
    }

    fn stop_if_empty(&mut self) {
        if self.metrics.players.get() > 0 {
            self.last_occupied = Some(Instant::now());
        } else if let Some(last) = self.last_occupied
            && let Some(limit) = self.options.stop_when_empty
            && last.elapsed() >= limit
        {
            tracing::info!("everyone has left");
            self.control.stop();
        }
    }
}

/// A game that has halted, and what is left to do once its network has gone.
pub(super) struct Halted {
    pub halt: Halt,
    last_batch: Option<Batch>,
    driver: Driver,
}

impl Halted {
    /// Makes the last save and calls `release_folder`. Only then is `stop` answered, so that
    /// whoever asked can start another server at once.
    pub fn finish(self, release_folder: impl FnOnce()) -> Result<(), StoreError> {
        let answer = self.driver.answer("stopped".into());
        let Driver { network, saver, recorder, awaiting_stop, .. } = self.driver;
        drop(network);
        drop(recorder);
        let saved = saver.finish(self.last_batch);
        release_folder();
        let reply = match &saved {
            Ok(()) => Ok(answer),
            Err(error) => Err(format!("stopped, but the last save failed: {error}")),
        };
        for reply_to in awaiting_stop {
            let _ = reply_to.send(reply.clone());
        }
        saved
    }
}
