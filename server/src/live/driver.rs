//! The loop of a server of one game: it steps the host twenty times a second, and in between it answers
//! calls and keeps QUIC going.

use super::ServerOptions;
use super::halted::{EmptyTimer, Halted};
use super::outputs::{Outputs, PendingCommands, note_events};
use super::overload::{self, Overload};
use super::recorder::Recorder;
use crate::admin::control::{Addressed, AnswerSender, Halt};
use crate::command::NO_MATCHES;
use crate::net::Network;
use crate::{Chore, Control, Host, LoadError, Reply, Step, Ticket, WorldConfig};
use secondwind_protocol::{TICK, TICKS_PER_SECOND};
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::Instant;

/// What the loop has been woken for.
enum Work {
    TimedStep,
    /// A frozen game has commands to answer, which need not wait for the clock.
    FrozenStep,
    Network,
    Call(Addressed),
    Chore(Ticket, ChoreResult),
}

/// What a chore that ran on another thread hands back to this one.
enum ChoreResult {
    Finished(Reply),
    /// The world's files have been read again, and the host has yet to take them.
    WorldLoaded(Result<Arc<WorldConfig>, LoadError>),
}

/// Joins a host to the clock, the network and the disk.
pub(super) struct Driver {
    host: Host,
    network: Network,
    overload: Overload,
    outputs: Outputs,
    recorder: Recorder,
    control: Control,
    options: Arc<ServerOptions>,
    pending: PendingCommands,
    /// Those who asked for `stop`.
    awaiting_stop: Vec<AnswerSender>,
    chores: JoinSet<Option<(Ticket, ChoreResult)>>,
    empty: EmptyTimer,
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
        recorder: Recorder,
        control: Control,
        options: Arc<ServerOptions>,
    ) -> Self {
        Self {
            host,
            network,
            overload: Overload::new(),
            outputs,
            recorder,
            control,
            options,
            pending: PendingCommands::default(),
            awaiting_stop: Vec::new(),
            chores: JoinSet::new(),
            empty: EmptyTimer::default(),
            last_step: Instant::now(),
            between_steps: Duration::ZERO,
            steps: 0,
        }
    }

    /// Runs the game until it is told to halt.
    pub async fn run(mut self, mut calls: mpsc::Receiver<Addressed>) -> Halted {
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
                Work::Call((None, call)) => self.pending.handle(&mut self.host, call),
                Work::Call((Some(_), call)) => call.refuse(NO_MATCHES.into()),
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
        Halted {
            halt,
            last_batch,
            tick: self.host.now(),
            outputs: self.outputs,
            awaiting_stop: self.awaiting_stop,
        }
    }

    fn is_crowded(&self) -> bool {
        self.outputs.metrics.players.get() >= overload::CROWD as i64 && !self.host.is_frozen()
    }

    /// Runs the step that was `due`, and returns when the next is.
    fn step_on_time(&mut self, mut due: Instant) -> Instant {
        due = self.overload.catch_up(due, self.is_crowded());
        self.step();
        let overloaded = self.overload.is_overloaded_after_step(self.is_crowded());
        self.host.set_overloaded(overloaded);
        self.network.set_busy(self.overload.is_busy());
        self.outputs.metrics.overloaded_ticks.inc_by(overloaded.into());
        due + TICK
    }

    fn work_between_steps(&mut self) {
        let began = Instant::now();
        self.network.work_between_steps();
        self.between_steps += began.elapsed();
    }

    fn step(&mut self) {
        let began = Instant::now();
        let tick_before = self.host.now();
        let metrics = self.outputs.metrics.clone();
        let mut end_phase = metrics.time_phases(began.into());
        self.host.pass_time(began - self.last_step);
        self.last_step = began;
        self.host.set_wall_time(SystemTime::now());
        self.network.receive(&mut self.host);
        end_phase("receive");
        let step = self.host.step_timed(&mut end_phase);
        self.dispatch(step);
        end_phase("send");
        self.update_metrics();
        if self.empty.has_run_out(self.host.online(), self.options.stop_when_empty) {
            self.control.stop();
        }
        let between_steps = std::mem::take(&mut self.between_steps);
        metrics.phase("between_steps", between_steps);
        metrics.ticks.inc_by(tick_before.until(self.host.now()).0.into());
        metrics.step(between_steps + began.elapsed());
    }

    fn dispatch(&mut self, Step { packets, events, replies, save, chores, recording }: Step) {
        self.recorder.write(recording);
        self.network.send(packets);
        note_events(&events, &self.outputs.metrics);
        self.outputs.events.publish(None, events);
        if let Some(batch) = save {
            self.outputs.saver.save(batch);
        }
        self.outputs.send_answers(self.pending.answer(&self.host, replies));
        for (ticket, chore) in chores {
            self.begin_chore(ticket, chore);
        }
    }

    fn begin_chore(&mut self, ticket: Ticket, chore: Chore) {
        let (done, result) = tokio::sync::oneshot::channel();
        self.chores.spawn(async move { Some((ticket, result.await.ok()?)) });
        match chore {
            Chore::Save => {
                self.outputs.save(None, |reply| _ = done.send(ChoreResult::Finished(reply)))
            }
            Chore::Backup(file) => {
                self.outputs.save(Some(file), |reply| _ = done.send(ChoreResult::Finished(reply)))
            }
            Chore::Reload => {
                let source = self.options.world.clone();
                tokio::task::spawn_blocking(move || {
                    let _ = done.send(ChoreResult::WorldLoaded(source.load().map(Arc::new)));
                });
            }
            Chore::Stop => {
                self.awaiting_stop.extend(self.pending.take(ticket));
                self.control.stop();
            }
            Chore::Server(_) => self.host.finish(ticket, Err(NO_MATCHES.into())),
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
        self.outputs.metrics.players.set(self.host.online() as i64);
    }
}
