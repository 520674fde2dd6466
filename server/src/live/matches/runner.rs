//! One match, as a worker runs it. Whatever goes wrong in it ends that match alone.

use super::messages::{Input, Job, Mailbox, Report, Status};
use super::saves::MatchRows;
use super::workers::Task;
use crate::live::ServerOptions;
use crate::live::outputs::{PendingCommands, note_events};
use crate::live::recorder::Recorder;
use crate::metrics::Metrics;
use crate::{Chore, Host, Reply, Save, Step, WorldConfig, WorldSource};
use secondwind_protocol::{Event, Name, Stamped, TICKS_PER_SECOND};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};
use tracing::Span;

/// How often players are told that their match is still slow.
const REMIND_EVERY: Duration = Duration::from_secs(30);

/// All that a match starts from.
pub(super) struct Plan {
    pub serial: u64,
    pub id: Name,
    pub source: WorldSource,
    pub config: Arc<WorldConfig>,
    pub save: Save,
    pub options: Arc<ServerOptions>,
    pub metrics: Arc<Metrics>,
    pub mailbox: Arc<Mailbox>,
}

/// A match from its plan to its end.
pub(super) struct Match {
    serial: u64,
    mailbox: Arc<Mailbox>,
    span: Span,
    stage: Stage,
}

enum Stage {
    Planned(Box<Plan>),
    Running(Box<Runner>),
    Ended,
}

struct Runner {
    plan: Plan,
    host: Host,
    rows: MatchRows,
    recorder: Recorder,
    pending: PendingCommands,
    last_step: Instant,
    /// The arrivals that the host has been given, and those that a tick has seen.
    arrivals: u64,
    arrivals_placed: u64,
    was_frozen: bool,
    last_reminder: Option<Instant>,
}

impl Match {
    pub fn new(plan: Plan) -> Self {
        Self {
            serial: plan.serial,
            mailbox: plan.mailbox.clone(),
            span: tracing::error_span!("match", id = &*plan.id),
            stage: Stage::Planned(Box::new(plan)),
        }
    }

    /// Starts the match if it has not started, and lets `play` move it on. Reports any failure.
    fn advance(&mut self, play: impl FnOnce(Box<Runner>) -> Stage) {
        let _in_match = self.span.enter();
        let stage = std::mem::replace(&mut self.stage, Stage::Ended);
        // Nothing that a panic may have left half done is used again.
        let played = catch_unwind(AssertUnwindSafe(|| match stage {
            Stage::Planned(plan) => Runner::start(*plan).map(Box::new).map(play),
            Stage::Running(runner) => Ok(play(runner)),
            Stage::Ended => Ok(Stage::Ended),
        }));
        match played.unwrap_or_else(|_| Err("it panicked".into())) {
            Ok(stage) => self.stage = stage,
            Err(why) => {
                self.mailbox.post(Report {
                    serial: self.serial,
                    failure: Some(why),
                    ..Report::default()
                });
            }
        }
    }
}

impl Task<Job> for Match {
    fn take(&mut self, job: Job) {
        self.advance(|runner| runner.do_job(job));
    }

    fn work_alone(&mut self) -> bool {
        match &self.stage {
            Stage::Planned(_) => self.advance(Stage::Running),
            // A frozen game answers commands without waiting for the clock.
            Stage::Running(runner) if runner.host.wants_step() => self.advance(|mut runner| {
                let report = runner.step(Vec::new());
                // A long `tick step` reports hundreds of times a second.
                let can_wait = runner.host.wants_step() && report.answers.is_empty();
                runner.post(Report { can_wait, ..report });
                Stage::Running(runner)
            }),
            _ => return false,
        }
        true
    }
}

impl Runner {
    fn start(mut plan: Plan) -> Result<Self, String> {
        let options = &plan.options;
        let save = std::mem::take(&mut plan.save);
        let rows = MatchRows::new(plan.serial, &save);
        let host =
            Host::of_match(plan.id.clone(), plan.config.clone(), &save, options.record.is_some());
        let mut host = host.map_err(|why| why.to_string())?;
        host.add_hooks(&options.hooks).map_err(|why| why.to_string())?;
        host.set_frozen(options.frozen);
        host.allow_spectators(options.spectators);
        let recorder = match &options.record {
            Some(folder) => {
                let started = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
                let file = folder.join(format!("{}-{}.jsonl", plan.id, started.as_millis()));
                Recorder::create(&file).map_err(|why| format!("{}: {why}", file.display()))?
            }
            None => Recorder::default(),
        };
        let runner = Self {
            was_frozen: host.is_frozen(),
            plan,
            host,
            rows,
            recorder,
            pending: PendingCommands::default(),
            last_step: Instant::now(),
            arrivals: 0,
            arrivals_placed: 0,
            last_reminder: None,
        };
        runner.post(Report { present: Some(runner.present()), ..Report::default() });
        Ok(runner)
    }

    fn do_job(mut self: Box<Self>, job: Job) -> Stage {
        match job {
            Job::Step { inputs, is_behind } => {
                self.tell_of_trouble(is_behind);
                let report = self.step(inputs);
                self.post(Report { ends_step: true, ..report });
            }
            Job::Call(call) => self.pending.handle(&mut self.host, call),
            Job::Finish(ticket, reply) => self.host.finish(ticket, reply),
            Job::Save(receipt) => {
                let rows = Some(self.rows.file(self.host.take_batch().save));
                self.post(Report { rows, receipt: Some(receipt), ..Report::default() });
            }
            Job::Stop { keeps_save, receipt } => {
                let step = self.host.stop();
                let mut report = Report { receipt, ..self.report(step) };
                if !keeps_save {
                    report.rows = Some(self.rows.delete_all());
                }
                // The recording is whole before anyone hears that the match has stopped.
                self.recorder = Recorder::default();
                self.post(report);
                return Stage::Ended;
            }
        }
        Stage::Running(self)
    }

    fn step(&mut self, inputs: Vec<Input>) -> Report {
        let metrics = self.plan.metrics.clone();
        let began = Instant::now();
        let mut end_phase = metrics.time_phases(began);
        self.host.pass_time(began - std::mem::replace(&mut self.last_step, began));
        self.host.set_wall_time(SystemTime::now());
        for input in inputs {
            self.take(input);
        }
        end_phase("inputs");
        let before = self.host.now();
        let step = self.host.step_timed(&mut end_phase);
        let ticks = before.until(self.host.now()).0;
        metrics.ticks.inc_by(ticks.into());
        if ticks > 0 {
            self.arrivals_placed = self.arrivals;
        }
        let report = self.report(step);
        end_phase("report");
        report
    }

    fn take(&mut self, input: Input) {
        match input {
            Input::Arrival(arrival) => {
                self.arrivals += 1;
                self.host.take_in(*arrival);
            }
            Input::Packet(conn, packet) => self.host.receive(conn, packet),
            Input::RoundTrip(conn, time) => self.host.set_round_trip(conn, time),
            Input::Notice(conn, text) => self.host.notify(Some(conn), text),
            Input::Forget(name) => self.host.forget(name),
            Input::Access(access) => self.host.set_access(access),
        }
    }

    /// Tells the players why their match does not run as it should.
    fn tell_of_trouble(&mut self, is_behind: bool) {
        let is_frozen = self.host.is_frozen();
        if std::mem::replace(&mut self.was_frozen, is_frozen) != is_frozen {
            let news = if is_frozen {
                "an operator has frozen this match"
            } else {
                "this match is running again"
            };
            self.host.notify(None, news.into());
        }
        if is_behind
            && !is_frozen
            && self.last_reminder.is_none_or(|last| last.elapsed() > REMIND_EVERY)
        {
            self.last_reminder = Some(Instant::now());
            tracing::warn!("this match cannot keep up, and is skipping ticks");
            self.host.notify(
                None,
                "this match is running slowly, because the server cannot keep up with it".into(),
            );
        }
    }

    fn report(
        &mut self,
        Step { packets, events, replies, save, mut chores, recording }: Step,
    ) -> Report {
        self.recorder.write(recording);
        note_events(&events, &self.plan.metrics);
        for (ticket, _) in chores.extract_if(.., |(_, chore)| *chore == Chore::Reload) {
            let reply = self.reload().map_err(|why| format!("the old rules stay: {why}"));
            self.host.finish(ticket, reply);
        }
        let is_coming_or_going =
            |it: &Stamped| matches!(it.event, Event::Joined { .. } | Event::Left { .. });
        // A place may also lapse, which is not urgent.
        let may_differ = events.iter().any(is_coming_or_going)
            || self.host.now().0.is_multiple_of(TICKS_PER_SECOND.into());
        Report {
            present: may_differ.then(|| self.present()),
            rows: save.map(|batch| self.rows.file(batch.save)),
            answers: self.pending.answer(&self.host, replies),
            packets,
            events,
            chores,
            ..Report::default()
        }
    }

    fn reload(&mut self) -> Reply {
        let world = self.plan.source.load().map_err(|error| error.to_string())?;
        self.host.reload(Arc::new(world)).map_err(|error| error.to_string())?;
        Ok("reloaded".into())
    }

    fn present(&self) -> Vec<Name> {
        self.host.game().present_names().cloned().collect()
    }

    fn post(&self, report: Report) {
        let game = self.host.game();
        let status = Status {
            tick: game.now(),
            round: game.round_status(),
            is_frozen: self.host.is_frozen(),
            free_places: game.free_places(),
            arrivals: self.arrivals_placed,
        };
        self.plan.mailbox.post(Report { serial: self.plan.serial, status: Some(status), ..report });
    }
}
