//! A test written as a TOML file: a world, and steps to run in it.

mod check;
mod error;
mod header;
mod names;
pub(super) mod pattern;
mod play;
mod step;
mod transcript;
mod value;

pub use error::BadScenario;
pub(crate) use play::Mismatch;
pub(crate) use transcript::{Draft, Transcript, ticks_of, wait};

use super::{Link, Setup};
use error::{bad_file, printable};
use header::Header;
use names::KnownNames;
use secondwind_protocol::Stamped;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use step::Step;
use walkdir::WalkDir;

/// The longest scenario file.
const FILE_BYTES: usize = 1024 * 1024;

/// How many of the last events a failure shows.
const EVENTS_SHOWN: usize = 10;

/// A scenario that has been read and found fit to run.
///
/// ```
/// # mod secondwind_sim { pub use secondwind_testbed as testbed; }
/// use secondwind_sim::testbed::Scenario;
///
/// let text = r#"steps = ["ana: join", "/damage ana 500", "expect downed player=ana"]"#;
/// let run = Scenario::parse("down.toml", text)?.run();
/// assert!(run.failure.is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Scenario {
    file: PathBuf,
    setup: Setup,
    steps: Vec<SourceStep>,
    report: bool,
}

/// A step, and where and how the file has it.
#[derive(Debug)]
struct SourceStep {
    line: usize,
    text: String,
    step: Step,
}

/// The result of running a scenario.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use]
pub struct Run {
    /// Every event, up to the end or the failure, one match after another.
    pub events: Vec<Stamped>,
    /// The step that failed, if one did.
    pub failure: Option<Failure>,
    /// A page of HTML that plays the run, if [one was asked for](Scenario::report) and the game
    /// started.
    pub report: Option<String>,
}

/// A step that did not pass. It prints as a whole report.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// The scenario's file.
    pub file: PathBuf,
    /// The step's line, counting from 1.
    pub line: usize,
    /// The step as written.
    pub step: String,
    /// What should have happened.
    pub expected: String,
    /// What happened instead.
    pub seen: String,
    /// The events that led up to it.
    pub last_events: Vec<Stamped>,
    /// The shell command that runs it again.
    pub repeat: String,
}

impl Scenario {
    /// The scenario files at `path`: itself, or every `.toml` file under it, in order of name. A
    /// world's own files, `world.toml` and the `presets` beside it, are passed over.
    pub fn find(path: impl AsRef<Path>) -> Result<Vec<PathBuf>, BadScenario> {
        let path = path.as_ref();
        let of_a_world = |path: &Path| {
            path.ends_with("world.toml")
                || (path.ends_with("presets") && path.with_file_name("world.toml").is_file())
        };
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        let mut files = Vec::new();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !of_a_world(entry.path())) {
            let entry = entry.map_err(|error| match (error.path(), error.io_error()) {
                (Some(file), Some(cause)) => bad_file(file, cause),
                _ => bad_file(path, &error),
            })?;
            let toml = entry.path().extension().is_some_and(|end| end.eq_ignore_ascii_case("toml"));
            if !entry.file_type().is_dir() && (toml || entry.depth() == 0) {
                files.push(entry.into_path());
            }
        }
        if files.is_empty() {
            Err(bad_file(path, "there is no .toml file in it, other than a world's own"))
        } else {
            Ok(files)
        }
    }

    /// Reads the scenario in `file`.
    pub fn load(file: impl AsRef<Path>) -> Result<Self, BadScenario> {
        let file = file.as_ref();
        let mut bytes = Vec::new();
        File::open(file)
            .and_then(|open| open.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| bad_file(file, error))?;
        check_size(file, bytes.len())?;
        let text = String::from_utf8(bytes).map_err(|_| bad_file(file, "it is not UTF-8 text"))?;
        Self::parse(file, &text)
    }

    /// Reads `text` as if it were in `file`, whose folder a relative `world` starts from.
    pub fn parse(file: impl AsRef<Path>, text: &str) -> Result<Self, BadScenario> {
        let file = file.as_ref();
        check_size(file, text.len())?;
        let mut header = Header::parse(file, text)?;
        let no_steps = || bad_file(file, "it needs `steps = [...]`, above the first [table]");
        let written = header.steps.take().ok_or_else(no_steps)?;
        let (setup, recorded) = header.setup(file, text)?;

        let breaks: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        let bad_step = |line, step: &str, why| BadScenario::Step {
            file: file.into(),
            line,
            step: step.into(),
            why,
        };
        let mut steps = Vec::new();
        for spanned in written {
            let line = 1 + breaks.partition_point(|&at| at < spanned.span().start);
            let text = spanned.into_inner();
            let step = text.parse().map_err(|why| bad_step(line, &text, why))?;
            steps.push(SourceStep { line, text, step });
        }
        let mut known = KnownNames::new(setup.config(), steps.iter().map(|written| &written.step));
        let mut progress = names::Progress::default();
        recorded.iter().for_each(|game| known.add_recorded(game, &mut progress));
        for SourceStep { line, text, step } in &steps {
            known.validate(step, &mut progress).map_err(|why| bad_step(*line, text, why))?;
        }
        if !steps.iter().any(|written| written.step.asserts()) {
            return Err(bad_file(file, "it has no `expect` or `check`, so it tests nothing"));
        }
        Ok(Self { file: file.into(), setup, steps, report: false })
    }

    /// Runs it over `link` rather than a perfect one.
    #[must_use]
    pub fn link(self, link: Link) -> Self {
        Self { setup: self.setup.link(link), ..self }
    }

    /// Whether to run it over QUIC against a real server. See [`Setup::quic`].
    #[must_use]
    pub fn quic(self, quic: bool) -> Self {
        Self { setup: self.setup.quic(quic), ..self }
    }

    /// Whether to capture it, for [`Run::report`].
    #[must_use]
    pub fn report(self, report: bool) -> Self {
        Self { report, ..self }
    }

    /// Runs the steps in a fresh game, until one fails.
    pub fn run(&self) -> Run {
        self.run_watched(|_, _| ())
    }

    /// The same, showing `watch` the game and the step that is running, before each step and
    /// after each tick that a step waits for.
    pub fn run_watched(&self, mut watch: impl FnMut(&super::Sim, &str)) -> Run {
        let capture = |mut sim: super::Sim| {
            if self.report { sim.start_report().map(|()| sim) } else { Ok(sim) }
        };
        let mut runner = match self.setup.start().and_then(capture) {
            Ok(sim) => play::Runner::new(sim),
            Err(error) => {
                let mismatch = Mismatch::new("the server to start", error);
                let failure = self.steps.first().map(|first| self.failure(first, mismatch, &[]));
                return Run { events: Vec::new(), failure, report: None };
            }
        };
        let failure = self.steps.iter().find_map(|written| {
            let mismatch =
                runner.play(&written.step, &mut |sim| watch(sim, &written.text)).err()?;
            Some(self.failure(written, mismatch, runner.sim.events()))
        });
        let report = runner.sim.report().map(|report| {
            let title = self.file.to_string_lossy();
            let Some(Failure { line, step, expected, seen, .. }) = &failure else {
                return report.html(&title, "Passed");
            };
            let why =
                format!("Failed at line {line}: {step}\nexpected: {expected}\nseen:     {seen}");
            report.html_of_failure(&title, &why)
        });
        Run { events: runner.sim.backend.events().all(), failure, report }
    }

    /// The first step that fails, with its index and how many ticks it had waited.
    pub(crate) fn first_failure(&self) -> Option<(usize, u32, Mismatch)> {
        let mut runner = play::Runner::new(self.setup.start().ok()?);
        self.steps.iter().enumerate().find_map(|(index, written)| {
            let mut looks = 0;
            let played = Mismatch::catching(|| runner.play(&written.step, &mut |_| looks += 1));
            played.err().map(|mismatch| (index, looks, mismatch))
        })
    }

    fn failure(&self, written: &SourceStep, mismatch: Mismatch, events: &[Stamped]) -> Failure {
        let file = self.file.to_string_lossy();
        let mut repeat =
            format!("secondwind-sim run {}", shlex::try_quote(&file).unwrap_or(file.clone()));
        if self.setup.quic {
            repeat += " --quic";
        }
        if self.setup.link != Link::PERFECT {
            repeat += &format!(" --link {}", self.setup.link);
        }
        Failure {
            file: self.file.clone(),
            line: written.line,
            step: written.text.clone(),
            expected: mismatch.expected,
            seen: mismatch.seen,
            last_events: events[events.len().saturating_sub(EVENTS_SHOWN)..].to_vec(),
            repeat,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}:{}: `{}`", self.file.display(), self.line, printable(&self.step))?;
        writeln!(f, "  expected: {}", printable(&self.expected))?;
        writeln!(f, "  seen:     {}", printable(&self.seen))?;
        writeln!(f, "  last events:{}", if self.last_events.is_empty() { " none" } else { "" })?;
        for event in &self.last_events {
            writeln!(f, "    {}", printable(&event.to_string()))?;
        }
        write!(f, "  repeat with: {}", self.repeat)
    }
}

impl std::error::Error for Failure {}

fn check_size(file: &Path, bytes: usize) -> Result<(), BadScenario> {
    if bytes > FILE_BYTES { Err(bad_file(file, "a scenario may be at most 1 MiB")) } else { Ok(()) }
}
