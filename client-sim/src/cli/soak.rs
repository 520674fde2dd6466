//! `secondwind-sim soak`: many random games, on all cores.

use super::failures::Failures;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use secondwind_sim::testbed::{Coverage, Soak};
use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

/// The soak stops after this many failures, since later ones seldom show anything new.
const FAILURES_SHOWN: usize = 10;

/// A quarter of an hour, whose steps still fit in a scenario file.
const MOST_TICKS: i64 = 18_000;

#[derive(clap::Args)]
pub struct Args {
    /// The seeds to play: `A..B` stops before B, and `A..=B` includes it
    #[arg(long, value_name = "A..B", value_parser = seeds)]
    seeds: RangeInclusive<u64>,
    /// Play every seed in this world and under its rules, rather than in one that it draws
    #[arg(long)]
    world: Option<String>,
    /// Have each seed draw other rules for that world
    #[arg(long, requires = "world")]
    redraw: bool,
    /// For how many ticks each game has faults [default: 600]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MOST_TICKS))]
    ticks: Option<u32>,
    #[command(flatten)]
    failures: Failures,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mut soak = match self.world.as_deref().map_or(Ok(Soak::new()), Soak::in_world) {
            Ok(soak) => soak,
            Err(error) => {
                eprintln!("error: {error}");
                return Ok(ExitCode::from(2));
            }
        };
        if self.redraw {
            soak = soak.redraw();
        }
        if let Some(ticks) = self.ticks {
            soak = soak.ticks(ticks);
        }
        if let Err(why) = self.failures.prepare() {
            eprintln!("error: {why:#}");
            return Ok(ExitCode::from(2));
        }
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} seeds, {eta} left")?;
        let count = (self.seeds.end() - self.seeds.start()).saturating_add(1);
        let bar = ProgressBar::new(count).with_style(style);
        let began = Instant::now();
        let found = Mutex::new((Coverage::default(), 0_u64, Vec::new()));
        self.seeds.par_bridge().try_for_each(|seed| {
            let result = soak.run(seed);
            bar.inc(1);
            let (coverage, passed, failed) = &mut *found.lock().ok()?;
            match result {
                Ok(counts) => {
                    *passed += 1;
                    coverage.merge(counts);
                }
                Err(violation) => failed.push(violation),
            }
            (failed.len() < FAILURES_SHOWN).then_some(())
        });
        let (coverage, passed, mut failed) =
            found.into_inner().unwrap_or_else(PoisonError::into_inner);
        bar.finish_and_clear();

        let mut out = io::stdout();
        write!(out, "{coverage}")?;
        failed.sort_by_key(|violation| violation.seed);
        let failed =
            Vec::from_iter(failed.into_iter().map(|it| (format!("seed {}", it.seed), *it)));
        self.failures.report(&failed)?;
        let failed = failed.len() as u64;
        let seconds = began.elapsed().as_secs_f64();
        let unplayed = count - passed - failed;
        writeln!(out, "{passed} passed, {failed} failed, {unplayed} not played ({seconds:.1} s)")?;
        Ok(ExitCode::from(u8::from(failed > 0)))
    }
}

fn seeds(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let range = || {
        let (first, end) = text.split_once("..")?;
        let last = match end.strip_prefix('=') {
            Some(last) => last.parse().ok()?,
            None => end.parse::<u64>().ok()?.checked_sub(1)?,
        };
        Some(first.parse().ok()?..=last).filter(|range| !range.is_empty())
    };
    range().ok_or("it must hold at least one seed, as `0..1000` and `7..=7` do")
}
