//! `secondwind-sim conform`: grades a client in any language.

use super::junit;
use anyhow::anyhow;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use secondwind_sim::testbed::{Conformance, Grade, Verdict};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

#[derive(clap::Args)]
pub struct Args {
    /// Run only the cases whose names begin with this. It may be repeated
    #[arg(long = "case", value_name = "NAME")]
    cases: Vec<String>,
    /// List the cases, each with its rule and the features that it needs, and run none
    #[arg(long, conflicts_with_all = ["command", "json", "junit"])]
    list: bool,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
    /// Write the results here as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// The client's adapter, and its arguments
    #[arg(last = true, required_unless_present = "list", value_name = "COMMAND")]
    command: Vec<OsString>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mut conformance = Conformance::new(&self.command);
        if !self.cases.is_empty() {
            conformance =
                conformance.only(&self.cases).map_err(|why| anyhow!("{why}; --list has them"))?;
        }
        let mut out = io::stdout();
        if self.list {
            for (name, rule, needs) in conformance.cases() {
                let needs = Vec::from_iter(needs.iter().map(ToString::to_string)).join(", ");
                writeln!(out, "{}", format!("{name:42} {rule:42} {needs}").trim_end())?;
            }
            return Ok(ExitCode::SUCCESS);
        }

        let junit = junit::create(self.junit.as_deref())?;
        let began = Instant::now();
        let show = |grade: &Grade| _ = (!self.json).then(|| writeln!(out, "{}", describe(grade)));
        let grades = conformance.run(show).map_err(anyhow::Error::msg)?;
        let mut suite = TestSuite::new("conform");
        suite.add_test_cases(grades.iter().map(test_case));
        let failed = suite.failures;
        let skipped = grades.iter().filter(|it| matches!(it.verdict, Verdict::Skipped(_))).count();
        junit::write(suite, junit)?;

        let passed = grades.len() - failed - skipped;
        if self.json {
            let cases = Vec::from_iter(grades.iter().map(as_json));
            let all =
                json!({ "passed": passed, "failed": failed, "skipped": skipped, "cases": cases });
            writeln!(out, "{all}")?;
        } else {
            let seconds = began.elapsed().as_secs_f64();
            let lacking = skipped_by_feature(&grades);
            writeln!(
                out,
                "{passed} passed, {failed} failed, {skipped} skipped{lacking} ({seconds:.1} s)"
            )?;
        }
        Ok(ExitCode::from(u8::from(failed > 0 || passed == 0)))
    }
}

fn describe(Grade { name, rule, verdict, time, .. }: &Grade) -> String {
    match verdict {
        Verdict::Passed => format!("pass {name} ({:.1} s)", time.as_secs_f64()),
        Verdict::Skipped(feature) => format!("skip {name}: the client lacks {feature}"),
        Verdict::Failed(finding) => {
            format!("FAIL {name}\n  rule:     docs/program/{rule}\n{finding}")
        }
    }
}

fn skipped_by_feature(grades: &[Grade]) -> String {
    let mut counts = BTreeMap::<_, u32>::new();
    for grade in grades {
        if let Verdict::Skipped(feature) = grade.verdict {
            *counts.entry(feature.to_string()).or_default() += 1;
        }
    }
    let counts =
        Vec::from_iter(counts.iter().map(|(feature, count)| format!("{count} for {feature}")));
    if counts.is_empty() { String::new() } else { format!(": {}", counts.join(", ")) }
}

fn test_case(grade: &Grade) -> TestCase {
    let status = match grade.verdict {
        Verdict::Passed => TestCaseStatus::success(),
        Verdict::Failed(_) => junit::unsuccessful(NonSuccessKind::Failure, &describe(grade)),
        Verdict::Skipped(feature) => {
            let mut status = TestCaseStatus::skipped();
            status.set_message(format!("the client lacks {feature}"));
            status
        }
    };
    let mut case = TestCase::new(grade.name, status);
    case.set_time(grade.time).set_classname(grade.rule);
    case
}

fn as_json(Grade { name, rule, verdict, time, .. }: &Grade) -> Value {
    let mut case = match verdict {
        Verdict::Passed => json!({ "result": "passed" }),
        Verdict::Skipped(feature) => json!({ "result": "skipped", "lacks": feature.to_string() }),
        Verdict::Failed(finding) => json!({
            "result": "failed", "sent": finding.sent, "expected": finding.expected, "seen": finding.seen,
        }),
    };
    (case["name"], case["rule"], case["seconds"]) =
        (json!(name), json!(rule), json!(time.as_secs_f64()));
    case
}
