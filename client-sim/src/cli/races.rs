//! `secondwind-sim races`: every order of the moves round one down.

use super::failures::Failures;
use secondwind_sim::testbed::{Races, SimError};
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Instant;

#[derive(clap::Args)]
pub struct Args {
    /// A built-in world, or a world's folder
    world: String,
    /// Change one key of the world, as in rules.preset=squad. It may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// The most moves in a row. Each one more takes some twenty times as long
    #[arg(long, default_value = "3", value_parser = clap::value_parser!(u32).range(1..=5))]
    depth: u32,
    #[command(flatten)]
    failures: Failures,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let refuse = |why: &dyn std::fmt::Display| {
            eprintln!("error: {why}");
            Ok(ExitCode::from(2))
        };
        let races = match Races::new(&self.world, &self.set) {
            Ok(races) => races,
            Err(why) => return refuse(&why),
        };
        if let Err(why) = self.failures.prepare() {
            return refuse(&format!("{why:#}"));
        }
        let began = Instant::now();
        let report = match races.run(self.depth) {
            Err(SimError::Refused(why)) => return refuse(&why),
            report => report?,
        };
        let seconds = began.elapsed().as_secs_f64();

        for (path, count) in report.coverage.reached() {
            writeln!(io::stdout(), "{count:>12}  {path}")?;
        }
        let (orders, states, depth, found) =
            (report.orders, report.states, self.depth, report.violations.len());
        let titles = (1..).map(|number| format!("race {number}"));
        self.failures.report(&Vec::from_iter(titles.zip(report.violations)))?;
        writeln!(
            io::stdout(),
            "{orders} orders of up to {depth} moves reached {states} states, and {found} kinds of fault ({seconds:.1} s)"
        )?;
        Ok(ExitCode::from(u8::from(found > 0)))
    }
}
