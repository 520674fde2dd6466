//! Results as JUnit XML.

use anyhow::Context;
use quick_junit::{NonSuccessKind, Report, TestCaseStatus, TestSuite};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// An output file, or a sink if none is wanted. Make it first, so that a bad path costs no run.
pub fn create(file: Option<&Path>) -> anyhow::Result<Box<dyn Write>> {
    let Some(file) = file else { return Ok(Box::new(io::sink())) };
    let created = File::create(file).with_context(|| format!("cannot write {}", file.display()))?;
    Ok(Box::new(BufWriter::new(created)))
}

pub fn write(suite: TestSuite, mut out: impl Write) -> anyhow::Result<()> {
    Report::new("secondwind-sim").add_test_suite(suite).serialize(&mut out)?;
    Ok(out.flush()?)
}

/// A failure or an error, whose message is the first line of `report`.
pub fn unsuccessful(kind: NonSuccessKind, report: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_message(report.lines().next().unwrap_or_default()).set_description(report);
    status
}
