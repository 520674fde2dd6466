//! Grades a client in any language. Each case starts the client's adapter, lets the client play a
//! real server through real sockets, meddles with the packets, and asks what the client believes.

// The parts, in layers from the top down. Each imports only from the layers below its own.

mod cases;

mod case;
mod forge;

mod exam;

mod adapter;
mod tap;

mod grade;

pub use grade::{Feature, Finding, Grade, Verdict};

use adapter::Adapter;
use case::Case;
use exam::Exam;
use std::ffi::OsString;
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Instant;

/// A case mostly waits for the client's ticks, so more run at once than there are cores.
const CASES_AT_ONCE: usize = 4;

/// The cases, and the adapter of the client that they are for.
#[derive(Debug)]
pub struct Conformance {
    command: Vec<OsString>,
    cases: Vec<&'static Case>,
}

impl Conformance {
    /// Every case, for the adapter that this program and its arguments start.
    pub fn new(command: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self { command: command.into_iter().map(Into::into).collect(), cases: cases::all() }
    }

    /// Keeps only the cases whose names begin with one of these. It fails if one matches none.
    pub fn only(mut self, prefixes: &[String]) -> Result<Self, String> {
        let matches = |case: &Case, prefix: &String| case.name.starts_with(prefix.as_str());
        let is_unknown = |prefix: &&String| !self.cases.iter().any(|case| matches(case, prefix));
        if let Some(unknown) = prefixes.iter().find(is_unknown) {
            return Err(format!("no case's name begins with `{}`", unknown.escape_debug()));
        }
        self.cases.retain(|case| prefixes.iter().any(|prefix| matches(case, prefix)));
        Ok(self)
    }

    /// Each case's name, its rule in the manual, and the features that it needs.
    pub fn cases(&self) -> impl Iterator<Item = (&'static str, &'static str, &'static [Feature])> {
        self.cases.iter().map(|case| (case.name, case.rule, case.needs))
    }

    /// Runs the cases, shows `watch` each grade as it comes, and returns them in the cases' order.
    /// It fails, with no grade, if the adapter cannot be started or does not introduce itself.
    pub fn run(&self, mut watch: impl FnMut(&Grade)) -> Result<Vec<Grade>, String> {
        let lacks = Adapter::start(&self.command)?.lacks.clone();
        let waiting = Mutex::new(self.cases.iter().enumerate());
        let next = || waiting.lock().unwrap_or_else(PoisonError::into_inner).next();
        let (sender, graded) = mpsc::channel();
        let mut grades: Vec<_> = std::thread::scope(|scope| {
            for sender in vec![sender; CASES_AT_ONCE] {
                let (next, lacks) = (&next, &lacks);
                scope.spawn(move || {
                    while let Some((place, case)) = next() {
                        let _ = sender.send((place, self.grade(case, lacks)));
                    }
                });
            }
            graded.iter().inspect(|(_, grade)| watch(grade)).collect()
        });
        grades.sort_by_key(|&(place, _)| place);
        Ok(grades.into_iter().map(|(_, grade)| grade).collect())
    }

    fn grade(&self, case: &Case, lacks: &[Feature]) -> Grade {
        let began = Instant::now();
        let verdict = match case.needs.iter().find(|feature| lacks.contains(feature)) {
            Some(&feature) => Verdict::Skipped(feature),
            None => match Exam::start(&self.command, case.settings, case.has_matches) {
                Ok(mut exam) => {
                    (case.run)(&mut exam).map_or_else(Verdict::Failed, |()| Verdict::Passed)
                }
                Err(why) => Verdict::Failed(Finding::new(Vec::new(), "the case to start", why)),
            },
        };
        Grade { name: case.name, rule: case.rule, verdict, time: began.elapsed() }
    }
}
