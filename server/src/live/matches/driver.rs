//! The loop of a server of many matches. Twenty times a second it hands each match what has arrived,
//! and in between it sends what they have made of that.

use super::commands::{Commands, Continuation};
use super::messages::{Job, Report};
use super::open_match::OpenMatch;
use super::router::Router;
use super::workers::PATIENCE;
use crate::admin::control::{Addressed, Halt};
use crate::live::halted::{EmptyTimer, Halted};
use crate::live::outputs::Outputs;
use crate::live::overload::{self, Overload};
use crate::net::Network;
use crate::{Batch, ConnId, Control, Save};
use secondwind_protocol::{Farewell, Goodbye, Packet, TICK, TICKS_PER_SECOND, Tick};
use std::time::Duration;
use tokio::sync::mpsc;
use tokio::time::Instant;

/// While some matches are still at their step, what the others have made is sent this often. The
/// same look finds any worker that a slow match is holding up.
const SEND_EVERY: Duration = PATIENCE;
/// How long a stopping server waits for its matches' last rows.
const STOP_PATIENCE: Duration = Duration::from_secs(5);

/// What the loop has been woken for.
enum Work {
    Step,
    Reports,
    Network,
    Call(Addressed),
    Continue(Continuation),
}

/// Joins a router to the clock, the network and the disk.
pub(in crate::live) struct MatchesDriver {
    router: Router,
    network: Network,
    outputs: Outputs,
    commands: Commands,
    control: Control,
    overload: Overload,
    empty: EmptyTimer,
    last_step: Instant,
    /// Whether the metrics have yet to be told how long that step took.
    is_step_timed: bool,
    steps: u64,
}

impl MatchesDriver {
    pub fn new(router: Router, network: Network, outputs: Outputs, control: Control) -> Self {
        Self {
            router,
            network,
            outputs,
            commands: Commands::new(control.clone()),
            control,
            overload: Overload::new(),
            empty: EmptyTimer::default(),
            last_step: Instant::now(),
            is_step_timed: false,
            steps: 0,
        }
    }

    /// Runs the matches until it is told to halt.
    pub async fn run(mut self, mut calls: mpsc::Receiver<Addressed>) -> Halted {
        let mut due = Instant::now();
        let mut last_sent = Instant::now();
        let control = self.control.clone();
        let mailbox = self.router.pool().mailbox.clone();
        let mut alarm = self.network.alarm();
        let halt = loop {
            let stepping = self.stepping();
            let resting_since = Instant::now();
            let work = tokio::select! {
                halt = control.halted() => break halt,
                () = tokio::time::sleep_until(due) => Work::Step,
                () = mailbox.wait() => Work::Reports,
                () = tokio::time::sleep_until(last_sent + SEND_EVERY), if stepping > 0 => Work::Reports,
                () = alarm.wait(self.network.next_wake()) => Work::Network,
                Some(call) = calls.recv() => Work::Call(call),
                Some(Ok(rest)) = self.commands.waiting.join_next() => Work::Continue(rest),
            };
            if self.are_few(stepping) {
                self.overload.count_rest(due.min(Instant::now()) - resting_since);
            }
            match work {
                Work::Step => {
                    due = self.step(due);
                    last_sent = Instant::now();
                }
                Work::Reports => {
                    self.take_reports();
                    last_sent = Instant::now();
                }
                Work::Network => {
                    let mut end_phase = self.outputs.metrics.time_phases(Instant::now().into());
                    self.network.work_between_steps();
                    end_phase("between_steps");
                }
                Work::Call((code, call)) => {
                    self.commands.handle(code.as_deref(), call, &mut self.router, &self.outputs)
                }
                Work::Continue(rest) => rest(&mut self.router, &self.outputs),
            }
            self.router.pool().workers.wake();
            self.save_changes();
            tokio::task::yield_now().await;
        };
        if halt == Halt::Stop {
            self.stop_matches().await;
            self.network.close(&mut alarm).await;
        }
        let last_batch = (halt == Halt::Stop).then(Batch::default);
        Halted {
            halt,
            last_batch,
            outputs: self.outputs,
            tick: Tick(0),
            awaiting_stop: self.commands.awaiting_stop,
        }
    }

    /// How many matches are still at a step.
    fn stepping(&self) -> usize {
        self.router.pool().iter().filter(|open| open.is_stepping()).count()
    }

    /// A few slow matches do not mean that the server is short of time, so nobody is turned away for them.
    fn are_few(&self, stepping: usize) -> bool {
        stepping <= self.router.pool().iter().len() / 10 + 1
    }

    /// Runs the step that was `due`, and returns when the next is.
    fn step(&mut self, mut due: Instant) -> Instant {
        let players = self.router.pool().iter().map(OpenMatch::players).sum();
        let is_crowded = players >= overload::CROWD;
        due = self.overload.catch_up(due, is_crowded);
        self.take_reports();
        self.time_step();

        let metrics = self.outputs.metrics.clone();
        let began = Instant::now();
        let mut end_phase = metrics.time_phases(began.into());
        self.router.begin_step(began - std::mem::replace(&mut self.last_step, began));
        self.is_step_timed = true;
        self.network.receive(&mut self.router);
        self.close_ended_matches();
        self.send(Vec::new());
        end_phase("receive");

        let pool = self.router.pool_mut();
        let asked = pool.iter().filter(|open| open.takes_steps()).count();
        metrics.skipped_ticks.inc_by((pool.iter().len() - asked) as u64);
        pool.mailbox.expect_steps(asked);
        pool.iter_mut().for_each(OpenMatch::ask_for_step);
        if asked == 0 {
            self.time_step();
        }

        self.router.is_overloaded = self.overload.is_overloaded_after_step(is_crowded);
        self.network.set_busy(self.overload.is_busy());
        metrics.overloaded_ticks.inc_by(self.router.is_overloaded.into());
        metrics.players.set(players as i64);
        self.steps += 1;
        if self.steps.is_multiple_of((TICKS_PER_SECOND / 2).into()) {
            self.network.count_traffic();
            self.router.pool().publish();
        }
        let pool = self.router.pool();
        let is_drained = pool.is_draining && pool.iter().len() == 0;
        if self.empty.has_run_out(players, pool.options.stop_when_empty) || is_drained {
            self.control.stop();
        }
        due + TICK
    }

    /// A step has taken from its start until all but a few matches' packets had been sent.
    fn time_step(&mut self) {
        if std::mem::take(&mut self.is_step_timed) {
            self.outputs.metrics.step(self.last_step.elapsed());
        }
    }

    fn close_ended_matches(&mut self) {
        let pool = self.router.pool();
        let empty_after = pool.options.close_empty_after;
        let ending = |open: &OpenMatch| {
            if open.is_stuck() {
                tracing::error!(
                    id = &**open.id(),
                    "a match has stopped responding, and its thread is left behind"
                );
                Some((Farewell::MatchClosed, "the match has stopped responding", "stuck", true))
            } else if pool.is_draining && (open.is_idle(empty_after) || open.has_played_out()) {
                Some((
                    Farewell::Stopping,
                    "the server is stopping",
                    "draining",
                    !open.has_played_out(),
                ))
            } else if open.is_abandoned(empty_after) {
                Some((Farewell::MatchClosed, "every player has left this match", "empty", false))
            } else {
                None
            }
        };
        let ended: Vec<_> =
            pool.iter().filter_map(|open| Some((open.serial, ending(open)?))).collect();
        for (serial, (kind, why, reason, keeps_save)) in ended {
            self.router.close_match(serial, &Goodbye::new(kind, why), reason, keeps_save, None);
        }
    }

    fn take_reports(&mut self) {
        let reports = self.router.pool().mailbox.take();
        if reports.is_empty() {
            return;
        }
        let metrics = self.outputs.metrics.clone();
        let mut end_phase = metrics.time_phases(Instant::now().into());
        let mut packets = Vec::new();
        for mut report in reports {
            packets.append(&mut report.packets);
            self.take_report(report);
        }
        self.router.note_closes(&packets);
        self.send(packets);
        end_phase("send");
        if self.are_few(self.stepping()) {
            self.time_step();
        }
    }

    /// A match that has been closed may still report, with its last rows.
    fn take_report(&mut self, mut report: Report) {
        let pool = self.router.pool_mut();
        let is_draining = pool.is_draining;
        if let Some(open) = pool.get_mut(report.serial) {
            let is_news = !open.has_started();
            open.hear(&mut report, is_draining);
            let (id, jobs) = (open.id().clone(), open.sender());
            let on_start = open.on_start.take();
            // A fault of the server's must not cost a match its last good save.
            let keeps_save = open.is_restored || open.has_started();
            if is_news {
                pool.publish();
            }
            if let Some(respond) = on_start {
                respond(report.failure.clone().map_or(Ok(id.to_string().into()), Err));
            }
            if let Some(why) = &report.failure {
                tracing::error!(id = &*id, why, "a match has failed");
                let goodbye = Goodbye::new(
                    Farewell::MatchClosed,
                    "the match has failed, through a fault in the server",
                );
                self.router.close_match(report.serial, &goodbye, "failed", keeps_save, None);
            }
            self.outputs.events.publish(Some(&id), std::mem::take(&mut report.events));
            for (ticket, chore) in std::mem::take(&mut report.chores) {
                let jobs = jobs.clone();
                let respond = move |reply| jobs.send(Job::Finish(ticket, reply));
                self.commands.run_chore(chore, Box::new(respond), &mut self.router);
            }
        }
        if let Some(rows) = report.rows {
            self.save(rows);
        }
        self.outputs.send_answers(report.answers);
        // Only now may whoever waits for these rows go on.
        drop(report.receipt);
    }

    fn send(&mut self, mut packets: Vec<(ConnId, Packet)>) {
        // A match that is being closed says goodbye too, and only the router knows the reason.
        let mut all = self.router.take_goodbyes();
        all.append(&mut packets);
        self.network.send(all);
    }

    fn save_changes(&mut self) {
        for rows in self.router.take_changes() {
            self.save(rows);
        }
    }

    fn save(&self, save: Save) {
        self.outputs.saver.save(Batch { save, downed: Vec::new() });
    }

    /// Says goodbye to everyone, and gathers each match's last rows.
    async fn stop_matches(&mut self) {
        let goodbye = Goodbye::new(Farewell::Stopping, "the server is stopping");
        let (receipt, mut all_stopped) = mpsc::channel(1);
        self.router.close_reception(&goodbye);
        for serial in self.router.pool().iter().map(|open| open.serial).collect::<Vec<_>>() {
            self.router.close_match(serial, &goodbye, "stopping", true, Some(receipt.clone()));
        }
        drop(receipt);
        self.send(Vec::new());
        let mailbox = self.router.pool().mailbox.clone();
        let deadline = Instant::now() + STOP_PATIENCE;
        loop {
            self.router.pool().workers.wake();
            tokio::select! {
                () = mailbox.wait() => self.take_reports(),
                () = tokio::time::sleep(PATIENCE) => {}
                _ = all_stopped.recv() => break,
                () = tokio::time::sleep_until(deadline) => {
                    tracing::error!("a match did not stop in time, and keeps only its last save");
                    break;
                }
            }
        }
        self.take_reports();
        self.save_changes();
    }
}
