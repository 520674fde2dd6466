//! `secondwind-sim run`: scenarios from files and folders.

use super::junit::{self, create, unsuccessful};
use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use secondwind_sim::testbed::{Link, Scenario};
use std::collections::BTreeSet;
use std::fs;
use std::io::{self, IsTerminal, Write};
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
    /// The network between the bots and the server: lan, wifi, far, awful or dire, or numbers such as
    /// rtt=120,jitter=20,loss=5
    #[arg(long, value_name = "NAME", default_value_t = Link::PERFECT)]
    link: Link,
    /// Write every event here, one JSON object a line
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
    /// Write the results here as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a page of HTML here for each scenario: its map, a time slider and its events
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let prepared = self.files().and_then(|files| {
            if let Some(folder) = &self.report {
                fs::create_dir_all(folder).with_context(|| cannot_write(folder))?;
            }
            Ok((files, create(self.events.as_deref())?, create(self.junit.as_deref())?))
        });
        let (files, mut events, junit) = match prepared {
            Ok(prepared) => prepared,
            Err(error) => {
                eprintln!("error: {error:#}");
                return Ok(ExitCode::from(2));
            }
        };
        let style = ProgressStyle::with_template("{pos}/{len} {elapsed} {wide_msg}")?;
        let bar = ProgressBar::new(files.len() as u64).with_style(style);
        let mut suite = TestSuite::new("scenarios");
        for (file, page) in files.iter().zip(page_names(&files)) {
            let began = Instant::now();
            let page = self.report.as_ref().map(|folder| folder.join(page));
            let status = self.run_scenario(file, page, &bar, &mut events)?;
            let mut case = TestCase::new(file.display().to_string(), status);
            case.set_time(began.elapsed());
            suite.add_test_case(case);
            bar.inc(1);
        }
        bar.finish_and_clear();

        let failed = suite.failures;
        let bad = suite.errors;
        junit::write(suite, junit)?;
        events.flush()?;
        let passed = files.len() - failed - bad;
        writeln!(io::stdout(), "{passed} passed, {failed} failed, {bad} bad")?;
        Ok(ExitCode::from(if bad > 0 { 2 } else { u8::from(failed > 0) }))
    }

    fn files(&self) -> anyhow::Result<Vec<PathBuf>> {
        let found: Result<Vec<_>, _> = self.paths.iter().map(Scenario::find).collect();
        Ok(found?.concat())
    }

    fn run_scenario(
        &self,
        file: &Path,
        page: Option<PathBuf>,
        bar: &ProgressBar,
        events: &mut dyn Write,
    ) -> anyhow::Result<TestCaseStatus> {
        let scenario = match Scenario::load(file) {
            Ok(scenario) => scenario.link(self.link).quic(self.quic).report(page.is_some()),
            Err(bad) => {
                bar.suspend(|| eprintln!("error: {bad}"));
                return Ok(unsuccessful(NonSuccessKind::Error, &bad.to_string()));
            }
        };
        let began = Instant::now();
        let drawn = io::stderr().is_terminal();
        let every = if drawn { PROGRESS_EVERY / 100 } else { PROGRESS_EVERY };
        let mut told = began;
        let run = scenario.run_watched(|sim, step| {
            if told.elapsed() >= every {
                told = Instant::now();
                let progress = format!("{}: tick {}, {step:?}", file.display(), sim.now().0);
                if drawn { bar.set_message(progress) } else { eprintln!("{progress}") }
            }
        });
        for event in &run.events {
            writeln!(events, "{event}")?;
        }
        if let Some((page, html)) = page.zip(run.report) {
            fs::write(&page, html).with_context(|| cannot_write(&page))?;
        }
        let (line, status) = match run.failure.map(|failure| failure.to_string()) {
            None => {
                let seconds = began.elapsed().as_secs_f64();
                (format!("pass {} ({seconds:.3} s)", file.display()), TestCaseStatus::success())
            }
            Some(report) => {
                (format!("FAIL {report}"), unsuccessful(NonSuccessKind::Failure, &report))
            }
        };
        bar.suspend(|| writeln!(io::stdout(), "{line}"))?;
        Ok(status)
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// A report has its scenario's name. Scenarios that share one get their folder's name before it,
/// and a number after it if that is not enough. Some file systems ignore case.
fn page_names(files: &[PathBuf]) -> Vec<String> {
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut taken = BTreeSet::new();
    let name = |file: &PathBuf| {
        let own = stem(file);
        let shared = files.iter().any(|other| other != file && stem(other) == own);
        let folder = file.parent().map(stem).filter(|folder| shared && !folder.is_empty());
        let base = folder.map_or(own.clone(), |folder| format!("{folder}-{own}"));
        let mut name = format!("{base}.html");
        let mut number = 1;
        while !taken.insert(name.to_lowercase()) {
            number += 1;
            name = format!("{base}-{number}.html");
        }
        name
    };
    files.iter().map(name).collect()
}
