//! `secondwind-sim run`: scenarios from files and folders.

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use secondwind_sim::testbed::{Link, Scenario};
use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

/// How often a long scenario says where it has got to, when there is no terminal to draw on.
const PROGRESS_EVERY: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Args {
    /// Scenario files, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run against a real server on loopback, rather than in memory
    #[arg(long)]
    quic: bool,
    /// The network between the bots and the server: perfect, lan, wifi or awful
    #[arg(long, value_name = "NAME", default_value_t = Link::PERFECT)]
    link: Link,
    /// Write every event here, one JSON object a line
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
    /// Write the results here as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        // Both are made first, so that a bad path does not cost a whole run.
        let prepared = self.files().and_then(|files| {
            Ok((files, create(self.events.as_deref())?, create(self.junit.as_deref())?))
        });
        let (files, mut events, mut junit) = match prepared {
            Ok(prepared) => prepared,
            Err(error) => {
                eprintln!("error: {error:#}");
                return Ok(ExitCode::from(2));
            }
        };
        let style = ProgressStyle::with_template("{pos}/{len} {elapsed} {wide_msg}")?;
        let bar = ProgressBar::new(files.len() as u64).with_style(style);
        let mut suite = TestSuite::new("scenarios");
        for file in &files {
            let began = Instant::now();
            let status = self.one(file, &bar, &mut events)?;
            let mut case = TestCase::new(file.display().to_string(), status);
            case.set_time(began.elapsed());
            suite.add_test_case(case);
            bar.inc(1);
        }
        bar.finish_and_clear();

        let (failed, bad) = (suite.failures, suite.errors);
        Report::new("secondwind-sim").add_test_suite(suite).serialize(&mut junit)?;
        events.flush().and_then(|()| junit.flush())?;
        let passed = files.len() - failed - bad;
        writeln!(io::stdout(), "{passed} passed, {failed} failed, {bad} bad")?;
        Ok(ExitCode::from(if bad > 0 { 2 } else { u8::from(failed > 0) }))
    }

    fn files(&self) -> anyhow::Result<Vec<PathBuf>> {
        let found: Result<Vec<_>, _> = self.paths.iter().map(Scenario::find).collect();
        Ok(found?.concat())
    }

    fn one(
        &self,
        file: &Path,
        bar: &ProgressBar,
        events: &mut dyn Write,
    ) -> io::Result<TestCaseStatus> {
        let scenario = match Scenario::load(file) {
            Ok(scenario) => scenario.link(self.link).quic(self.quic),
            Err(bad) => {
                bar.suspend(|| eprintln!("error: {bad}"));
                return Ok(unsuccessful(NonSuccessKind::Error, &bad.to_string()));
            }
        };
        let began = Instant::now();
        let drawn = io::stderr().is_terminal();
        let (every, mut told) = (if drawn { PROGRESS_EVERY / 100 } else { PROGRESS_EVERY }, began);
        let run = scenario.run_watched(|sim, step| {
            if told.elapsed() >= every {
                told = Instant::now();
                let progress = format!("{}: tick {}, {step:?}", file.display(), sim.now().0);
                if drawn { bar.set_message(progress) } else { eprintln!("{progress}") }
            }
        });
        run.events.iter().try_for_each(|event| writeln!(events, "{event}"))?;
        let (line, status) = match run.failure.map(|failure| failure.to_string()) {
            None => {
                let seconds = began.elapsed().as_secs_f64();
                (format!("pass {} ({seconds:.3} s)", file.display()), TestCaseStatus::success())
            }
            Some(report) => {
                (format!("FAIL {report}"), unsuccessful(NonSuccessKind::Failure, &report))
            }
        };
        bar.suspend(|| writeln!(io::stdout(), "{line}")).map(|()| status)
    }
}

fn create(file: Option<&Path>) -> anyhow::Result<Box<dyn Write>> {
    let Some(file) = file else { return Ok(Box::new(io::sink())) };
    let created = File::create(file).with_context(|| format!("cannot write {}", file.display()))?;
    Ok(Box::new(BufWriter::new(created)))
}

fn unsuccessful(kind: NonSuccessKind, report: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_message(report.lines().next().unwrap_or_default()).set_description(report);
    status
}
