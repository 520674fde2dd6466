//! The loop. It steps the server twenty times a second, and in between it answers calls, takes back
//! the matches' turns and keeps QUIC going.

use super::outputs::Outputs;
use super::overload::{self, Overload};
use super::turns::Turns;
use crate::control::{Addressed, Call, Control, Halt};
use crate::handle::CommandId;
use crate::huge_pages;
use crate::net::Network;
use crate::router::Listing;
use crate::server::{Output, ServerCore, Task};
use crate::world::World;
use secondwind_protocol::quic::Alarm;
use secondwind_protocol::{TICK, TICKS_PER_SECOND};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};
use tokio::sync::{mpsc, watch};
use tokio::time::Instant;

/// How long a stopping server waits for its matches' last rows.
const STOP_PATIENCE: Duration = Duration::from_secs(5);
/// How often the list of matches and the traffic metrics are brought up to date, in steps.
const PUBLISH_EVERY: u32 = TICKS_PER_SECOND / 2;

/// What the loop has been woken for.
enum Wake {
    Step,
    /// A frozen match has commands to answer, which need not wait for the clock.
    EarlyStep,
    Turns,
    Network,
    Call(Addressed),
    TaskDone(TaskResult),
}

/// Hands the server the result of a task that ran on another thread.
type TaskResult = Box<dyn FnOnce(&mut ServerCore) + Send>;

/// Joins the pure server to the clock, the network, the disk and threads.
pub(super) struct Driver {
    server: ServerCore,
    network: Network,
    turns: Turns,
    outputs: Outputs,
    control: Control,
    listing: watch::Sender<Listing>,
    /// Each task answers one command, so these are as few as the commands that wait.
    task_sender: mpsc::UnboundedSender<TaskResult>,
    task_results: mpsc::UnboundedReceiver<TaskResult>,
    overload: Overload,
    stop_when_empty: Option<Duration>,
    last_occupied: Option<Instant>,
    /// When the server was last told the time.
    last_clock: Instant,
    last_exchange: Instant,
    /// When the latest step began, until the metrics have been told how long it took.
    step_began: Option<Instant>,
    /// The time that QUIC has taken since that step. It is counted as part of the next.
    between_steps: Duration,
    steps: u32,
}

impl Driver {
    pub fn new(
        server: ServerCore,
        network: Network,
        outputs: Outputs,
        control: Control,
        listing: watch::Sender<Listing>,
        stop_when_empty: Option<Duration>,
    ) -> Self {
        let (task_sender, task_results) = mpsc::unbounded_channel();
        let mut driver = Self {
            turns: Turns::new(server.listing().limit, outputs.metrics.clone()),
            server,
            network,
            outputs,
            control,
            listing,
            task_sender,
            task_results,
            overload: Overload::new(),
            stop_when_empty,
            last_occupied: None,
            last_clock: Instant::now(),
            last_exchange: Instant::now(),
            step_began: None,
            between_steps: Duration::ZERO,
            steps: 0,
        };
        driver.server.set_wall_time(SystemTime::now());
        driver.publish();
        driver
    }

    /// Runs the server until it is told to halt. The network ends with it.
    pub async fn run(
        mut self,
        mut calls: mpsc::Receiver<Addressed>,
    ) -> (Halt, ServerCore, Outputs) {
        let mut due = Instant::now();
        let control = self.control.clone();
        let mut alarm = Alarm::new(&self.network.endpoint);
        self.exchange();
        let halt = loop {
            let (away, resting_since) = (self.server.router().turns_away(), Instant::now());
            let wake = tokio::select! {
                halt = control.halted() => break halt,
                () = tokio::time::sleep_until(due) => Wake::Step,
                () = async {}, if self.server.router().wants_step() => Wake::EarlyStep,
                () = async {}, if self.server.router().has_turns() => Wake::Turns,
                () = self.turns.wait(self.last_exchange), if away > 0 => Wake::Turns,
                () = alarm.wait(self.network.endpoint.next_wake()) => Wake::Network,
                () = sleep_until(self.network.links.next_due()) => Wake::Network,
                Some(call) = calls.recv() => Wake::Call(call),
                Some(result) = self.task_results.recv() => Wake::TaskDone(result),
            };
            if self.are_few(away) {
                // Time past `due` is no rest: the thread was kept waiting for a core.
                self.overload.count_rest(due.min(Instant::now()) - resting_since);
            }
            let is_network = matches!(wake, Wake::Network);
            match wake {
                Wake::Step => due = self.begin_step(due),
                Wake::EarlyStep => {
                    self.receive();
                    self.server.begin_early_step();
                }
                Wake::Turns => {}
                Wake::Network => self.work_between_steps(),
                Wake::Call(call) => self.take_call(call),
                Wake::TaskDone(result) => result(&mut self.server),
            }
            if !is_network {
                self.exchange();
            }
            tokio::task::yield_now().await;
        };
        if halt == Halt::Stop {
            self.stop_matches().await;
            self.network.close(&mut alarm).await;
        }
        (halt, self.server, self.outputs)
    }

    /// A few slow matches do not mean that the server is short of time, so nobody is turned away
    /// for them.
    fn are_few(&self, turns_away: usize) -> bool {
        turns_away == 0 || turns_away <= self.server.router().running_count() / 10 + 1
    }

    /// Whether all but a few slow matches have taken the latest step.
    fn has_stepped(&self) -> bool {
        let away = self.server.router().turns_away();
        away == 0 || (away < self.server.router().running_count() && self.are_few(away))
    }

    /// Begins the step that was `due`, and returns when the next is.
    fn begin_step(&mut self, mut due: Instant) -> Instant {
        let players = self.server.online();
        self.last_occupied = (players > 0).then(Instant::now).or(self.last_occupied);
        let is_crowded = players >= overload::CROWD && !self.server.router().is_frozen();
        if is_crowded {
            huge_pages::allow();
        }
        due = self.overload.catch_up(due, is_crowded);
        self.time_step();
        self.step_began = Some(Instant::now());
        let is_overloaded = self.overload.is_overloaded_after_step(is_crowded);
        self.server.set_overloaded(is_overloaded);
        self.network.handshakes.is_busy = self.overload.is_busy();
        self.receive();
        let skipped = self.server.begin_step();

        let metrics = &self.outputs.metrics;
        metrics.skipped_ticks.inc_by(skipped);
        metrics.overloaded_ticks.inc_by(is_overloaded.into());
        self.steps = self.steps.wrapping_add(1);
        if self.steps.is_multiple_of(PUBLISH_EVERY) {
            self.network.count_traffic(&mut self.server);
            self.publish();
        }
        let router = self.server.router();
        // To stop while saves fail would throw away what a backup can still rescue.
        let is_finished = !self.outputs.metrics.are_saves_failing()
            && (router.is_drained() || self.has_been_left(players));
        if is_finished || router.failure().is_some() {
            self.control.stop();
        }
        due + TICK
    }

    /// Hands the server the time, and then all that has arrived in it.
    fn receive(&mut self) {
        let began = Instant::now();
        self.server.pass_time(began - std::mem::replace(&mut self.last_clock, began));
        self.server.set_wall_time(SystemTime::now());
        self.network.receive(&mut self.server);
        self.outputs.metrics.phase("receive", began.elapsed());
    }

    fn work_between_steps(&mut self) {
        let began = Instant::now();
        self.network.work_between_steps();
        self.between_steps += began.elapsed();
    }

    fn take_call(&mut self, (code, call): Addressed) {
        match call {
            Call::Look(look) => self.server.look(code.as_deref(), look),
            Call::Command { by, command, reply_to } => {
                let id = self.server.submit(&by, code.as_deref(), command);
                self.outputs.askers.insert(id, reply_to);
            }
        }
    }

    /// Runs or collects the matches' turns, and hands on all that the server has to say.
    fn exchange(&mut self) {
        self.turns.exchange(&mut self.server);
        self.last_exchange = Instant::now();
        let Output { link_changes, packets, traces, news, save, answers, tasks } =
            self.server.take_output();
        link_changes.into_iter().for_each(|(conn, change)| self.network.change_link(conn, change));
        traces.into_iter().for_each(|(player, line)| self.outputs.tracer.write(player, line));
        for player in self.outputs.tracer.take_stopped() {
            self.server.set_traced(player, false);
        }
        let ends_step = self.step_began.is_some() && self.has_stepped();
        if !packets.is_empty() || ends_step {
            self.network.send(packets);
        }
        let changes = news.into_iter().map(|news| self.outputs.take_news(news));
        if changes.filter(|&is_change| is_change).count() > 0 {
            self.publish();
        }
        self.outputs.metrics.players.set(self.server.online() as i64);
        self.outputs.saver.save(save);
        answers.into_iter().for_each(|answer| self.outputs.answer(answer));
        tasks.into_iter().for_each(|(id, task)| self.begin_task(id, task));
        self.outputs.metrics.phase("send", self.last_exchange.elapsed());
        if ends_step {
            self.time_step();
        }
    }

    /// A step lasts from its start until its matches' packets have been sent, or the next begins.
    fn time_step(&mut self) {
        if let Some(began) = self.step_began.take() {
            let between_steps = std::mem::take(&mut self.between_steps);
            self.outputs.metrics.phase("between_steps", between_steps);
            self.outputs.metrics.step(between_steps + began.elapsed());
        }
    }

    fn begin_task(&mut self, id: CommandId, task: Task) {
        let results = self.task_sender.clone();
        let done = move |result: TaskResult| _ = results.send(result);
        match task {
            Task::Save { backup } => self.outputs.save(backup, move |reply| {
                done(Box::new(move |server| server.finish_task(id, reply)));
            }),
            Task::Trace { player, is_on } => {
                let traced = player.clone();
                let switched = move |file: Result<PathBuf, String>| {
                    done(Box::new(move |server| {
                        server.set_traced(traced, is_on && file.is_ok());
                        server.finish_task(id, file.map(|file| file.to_string_lossy().into()));
                    }));
                };
                self.outputs.tracer.switch(player, is_on, Box::new(switched));
            }
            Task::Load(sources) => {
                tokio::task::spawn_blocking(move || {
                    let worlds = sources.into_iter().map(World::load).collect();
                    done(Box::new(move |server| server.finish_load(id, worlds)));
                });
            }
            Task::Stop => {
                self.outputs.awaiting_stop.extend(self.outputs.askers.remove(id));
                self.control.stop();
            }
        }
    }

    fn publish(&mut self) {
        let listing = self.server.listing();
        self.outputs.metrics.set_matches(listing.matches.iter().map(|listed| &*listed.world));
        self.listing.send_replace(listing);
        if let Some(recorder) = &mut self.outputs.recorder {
            recorder.retain(|key| self.server.router().has_game(key));
        }
    }

    /// Whether the server has had players, and has then been empty for `--stop-when-empty`.
    fn has_been_left(&self, players: usize) -> bool {
        let waited = self.last_occupied.filter(|_| players == 0).zip(self.stop_when_empty);
        let has_been_left = waited.is_some_and(|(last, limit)| last.elapsed() >= limit);
        if has_been_left {
            tracing::info!("everyone has left");
        }
        has_been_left
    }

    /// Says goodbye to everyone, and gathers each match's last rows.
    async fn stop_matches(&mut self) {
        self.server.begin_stop();
        let deadline = Instant::now() + STOP_PATIENCE;
        self.exchange();
        while self.server.router().turns_away() > 0 && Instant::now() < deadline {
            self.turns.wait(self.last_exchange).await;
            self.exchange();
        }
        if self.server.router().turns_away() > 0 {
            tracing::error!("a match did not stop in time, and keeps only its last save");
        }
    }
}

async fn sleep_until(time: Option<std::time::Instant>) {
    match time {
        Some(time) => tokio::time::sleep_until(time.into()).await,
        None => std::future::pending().await,
    }
}
