//! The loop of a live server: it beats twenty times a second, and answers calls in between.

use super::pace::{self, Pace};
use super::recorder::Recorder;
use super::{ServerOptions, journal};
use crate::admin::control::{Asker, Call, Halt};
use crate::admin::feed::Feed;
use crate::metrics::Metrics;
use crate::net::Wires;
use crate::store::saver::Saver;
use crate::{Answer, Batch, Chore, Control, Host, Reply, Step, StoreError, Ticket};
use secondwind_protocol::{TICK, TICKS_PER_SECOND};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::Instant;

/// Late beats are made up for, but not more than this: the game would race.
const CATCH_UP: Duration = Duration::from_secs(1);

/// What a chore that ran on another thread leaves for this one to do.
type Sequel = Box<dyn FnOnce(&mut Host) -> Reply + Send>;

pub(super) struct Driver {
    host: Host,
    wires: Wires,
    pace: Pace,
    saver: Saver,
    recorder: Recorder,
    feed: Feed,
    metrics: Arc<Metrics>,
    control: Control,
    options: ServerOptions,
    /// Who waits for each command, and whether it needs a tick.
    askers: BTreeMap<Ticket, (Asker, bool)>,
    /// Those who asked for `stop`.
    stoppers: Vec<Asker>,
    chores: JoinSet<Option<(Ticket, Sequel)>>,
    last_occupied: Option<Instant>,
    beats: u64,
}

impl Driver {
    pub fn new(
        host: Host,
        (wires, pace): (Wires, Pace),
        (saver, recorder): (Saver, Recorder),
        feed: Feed,
        metrics: Arc<Metrics>,
        control: Control,
        options: ServerOptions,
    ) -> Self {
        Self {
            host,
            wires,
            pace,
            saver,
            recorder,
            feed,
            metrics,
            control,
            options,
            askers: BTreeMap::new(),
            stoppers: Vec::new(),
            chores: JoinSet::new(),
            last_occupied: None,
            beats: 0,
        }
    }

    pub async fn run(mut self, mut calls: mpsc::Receiver<Call>) -> Ending {
        let mut due = Instant::now();
        let control = self.control.clone();
        let halt = loop {
            tokio::select! {
                halt = control.halted() => break halt,
                () = tokio::time::sleep_until(due) => due = self.beat_on_time(due).await,
                () = self.pace.lull(), if self.is_crowded() => {
                    self.pace.sleep_until(due);
                    due = self.beat_on_time(due).await;
                }
                () = async {}, if self.host.wants_beat() => self.beat(),
                Some(call) = calls.recv() => self.take(call),
                Some(Ok(Some((ticket, sequel)))) = self.chores.join_next() => {
                    let reply = sequel(&mut self.host);
                    self.host.finish(ticket, reply);
                }
            }
            tokio::task::yield_now().await;
        };
        let mut last = None;
        if halt == Halt::Stop {
            let mut step = self.host.stop();
            last = step.save.take();
            self.carry_out(step);
            self.wires.close().await;
        }
        Ending { halt, last, driver: self }
    }

    fn is_crowded(&self) -> bool {
        self.metrics.players.get() >= pace::CROWD as i64 && !self.host.is_frozen()
    }

    /// Runs the beat that was `due`, and returns when the next is.
    async fn beat_on_time(&mut self, mut due: Instant) -> Instant {
        if due.elapsed() > CATCH_UP {
            tracing::warn!(behind = ?due.elapsed(), "cannot keep up; skipping beats");
            due = Instant::now();
            if self.is_crowded() {
                self.pace.fell_behind();
            }
        }
        if self.is_crowded() {
            self.pace.catch_up().await;
        }
        self.beat();
        let overloaded = self.pace.is_overloaded_after_beat(self.is_crowded());
        self.host.set_overloaded(overloaded);
        self.metrics.overloaded_ticks.inc_by(overloaded.into());
        due + TICK
    }

    fn take(&mut self, call: Call) {
        match call {
            Call::Look(look) => look(&self.host),
            Call::Command { by, command, asker } => {
                let needs_tick = command.needs_tick();
                self.askers.insert(self.host.submit(&by, command), (asker, needs_tick));
                self.release_queued();
            }
        }
    }

    fn beat(&mut self) {
        let (began, before) = (Instant::now(), self.host.now());
        let (metrics, mut mark) = (self.metrics.clone(), began);
        let mut lap = |phase| {
            let now = Instant::now();
            metrics.phase(phase, now - std::mem::replace(&mut mark, now));
        };
        self.wires.receive(&mut self.host);
        lap("receive");
        let step = self.host.step_timed(&mut lap);
        self.carry_out(step);
        lap("send");
        self.release_queued();
        self.keep_count();
        metrics.beat(began.elapsed(), before.until(self.host.now()).0.into());
    }

    fn carry_out(&mut self, Step { packets, events, replies, save, chores, recording }: Step) {
        self.recorder.write(recording);
        self.wires.send(packets);
        for stamped in &events {
            journal::write(stamped);
            self.metrics.count(&stamped.event);
        }
        self.feed.publish(events);
        if let Some(batch) = save {
            self.saver.save(batch);
        }
        for (ticket, reply) in replies {
            let Some((asker, _)) = self.askers.remove(&ticket) else { continue };
            let answer = reply.map(|result| self.answer(result));
            if self.host.is_frozen() {
                // Whoever drives the game in lockstep may crash it next, and must find it repeatable.
                self.saver.then(move |_| drop(asker.send(answer)));
            } else {
                let _ = asker.send(answer);
            }
        }
        for (ticket, chore) in chores {
            self.begin(ticket, chore);
        }
    }

    fn answer(&self, result: serde_json::Value) -> Answer {
        Answer { result, queued: false, tick: self.host.now(), last_event: self.feed.last_id() }
    }

    /// A frozen game may never tick again, so nobody is kept waiting for that.
    fn release_queued(&mut self) {
        if self.host.is_frozen() && !self.askers.is_empty() {
            let text = "queued until the next `tick step` or `tick resume`";
            let answer = Answer { queued: true, ..self.answer(text.into()) };
            for (_, (asker, _)) in self.askers.extract_if(.., |_, (_, needs_tick)| *needs_tick) {
                let _ = asker.send(Ok(answer.clone()));
            }
        }
    }

    fn begin(&mut self, ticket: Ticket, chore: Chore) {
        let (done, sequel) = tokio::sync::oneshot::channel::<Sequel>();
        self.chores.spawn(async move { Some((ticket, sequel.await.ok()?)) });
        let unsaved = |error: &StoreError| format!("cannot save, and will keep trying: {error}");
        match chore {
            Chore::Save => self.saver.then(move |store| {
                let reply = store.map(|_| "saved".into()).map_err(unsaved);
                let _ = done.send(Box::new(|_| reply));
            }),
            Chore::Backup(file) => self.saver.then(move |store| {
                let file = std::path::absolute(&file).unwrap_or(file);
                let copied = store
                    .map_err(unsaved)
                    .and_then(|store| store.backup(&file).map_err(|error| error.to_string()));
                let reply = copied.map(|()| format!("backed up to {}", file.display()).into());
                let _ = done.send(Box::new(|_| reply));
            }),
            Chore::Reload => {
                let source = self.options.world.clone();
                tokio::task::spawn_blocking(move || {
                    let loaded = source.load().map_err(|error| error.to_string());
                    let _ = done.send(Box::new(|host| {
                        let applied = loaded.and_then(|world| reload(host, world));
                        applied.map_err(|why| format!("the old rules stay: {why}"))
                    }));
                });
            }
            Chore::Stop => {
                self.stoppers.extend(self.askers.remove(&ticket).map(|(asker, _)| asker));
                self.control.stop();
            }
        }
    }

    fn keep_count(&mut self) {
        self.beats += 1;
        if self.beats.is_multiple_of(TICKS_PER_SECOND.into()) {
            self.wires.count();
        }
        let online = self.host.online();
        self.metrics.players.set(online as i64);
        if online > 0 {
            self.last_occupied = Some(Instant::now());
        } else if let (Some(last), Some(limit)) = (self.last_occupied, self.options.stop_when_empty)
            && last.elapsed() >= limit
        {
            tracing::info!("everyone has left");
            self.control.stop();
        }
    }
}

fn reload(host: &mut Host, world: crate::WorldConfig) -> Reply {
    host.reload(Arc::new(world)).map_err(|error| error.to_string())?;
    Ok("reloaded".into())
}

/// A game that has halted, and what is left to do once its network has gone.
pub(super) struct Ending {
    pub halt: Halt,
    last: Option<Batch>,
    driver: Driver,
}

impl Ending {
    /// Makes the last save and calls `vacate`. Only then is `stop` answered, so that whoever asked
    /// can start another server at once.
    pub fn finish(self, vacate: impl FnOnce()) -> Result<(), StoreError> {
        let answer = self.driver.answer("stopped".into());
        let Driver { wires, saver, recorder, stoppers, .. } = self.driver;
        drop((wires, recorder));
        let saved = saver.finish(self.last);
        vacate();
        let reply = match &saved {
            Ok(()) => Ok(answer),
            Err(error) => Err(format!("stopped, but the last save failed: {error}")),
        };
        stoppers.into_iter().for_each(|asker| drop(asker.send(reply.clone())));
        saved
    }
}
