//! `secondwind-sim study`: many seeded games for each setting, and their statistics.

mod death_map;
mod estimate;
mod lineup;
mod measure;
mod page;
mod plan;
mod play;
mod pressure;
mod scale;
mod table;

use anyhow::Context;
use clap::value_parser;
use indicatif::{ProgressBar, ProgressStyle};
use measure::Measures;
use plan::{Row, Variation};
use rayon::prelude::*;
use secondwind_sim::protocol::Ticks;
use secondwind_sim::testbed::Setup;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// A folder with a world.toml, or a built-in world. It must be played in rounds
    world: String,
    /// A key and the values to try, as in rules.preset=squad,instant. Repeat it to cross keys.
    /// Beside a world's keys there are bots.skill, bots.TEAM.skill and bots.TEAM.count
    #[arg(long, value_name = "KEY=A,B,...", value_parser = plan::variation)]
    vary: Vec<Variation>,
    /// The numbers of bots to try [default: 4, or all that the teams hold where they have a size]
    #[arg(long, value_name = "N,...", value_delimiter = ',', value_parser = value_parser!(u32).range(1..=i64::from(plan::MOST_BOTS)))]
    squad: Vec<u32>,
    /// Games for each setting and number of bots, on seeds 0 and up
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    runs: u32,
    /// A game that lasts longer than this counts as unfinished
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = value_parser!(u32).range(1..=1440))]
    minutes: u32,
    /// The folder for study.txt, study.csv and study.html
    #[arg(long, value_name = "DIR", default_value = "study")]
    out: PathBuf,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mut rows = match self.prepare() {
            Ok(rows) => rows,
            Err(error) => {
                eprintln!("error: {error:#}");
                return Ok(ExitCode::from(2));
            }
        };
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} games, {eta} left")?;
        let bar = ProgressBar::new(rows.len() as u64 * u64::from(self.runs)).with_style(style);
        let limit = Ticks::from_seconds(f64::from(self.minutes) * 60.0);
        rows.par_iter_mut().try_for_each(|row| {
            let setup = Setup::new(row.world.clone()).with_context(|| row.label())?;
            let play = |seed| {
                play::play(&setup, &row.lineup, seed, limit)
                    .with_context(|| format!("{}, seed {seed}", row.label()))
            };
            row.games = (0..self.runs)
                .into_par_iter()
                .map(play)
                .inspect(|_| bar.inc(1))
                .collect::<Result<_, _>>()?;
            anyhow::Ok(())
        })?;
        bar.finish_and_clear();

        let keys: Vec<&str> = self.vary.iter().map(|variation| &*variation.key).collect();
        let measures = Measures::of(&rows);
        let cells = table::cells(&keys, &measures.shown, &rows);
        let table = table::text(&cells);
        write!(io::stdout(), "{table}")?;
        let page = page::html(&self.world, self.minutes, &keys, &measures.shown, &rows, &cells)?;
        for (name, bytes) in [
            ("study.txt", table.into()),
            ("study.csv", table::csv(&keys, &measures.in_csv, &rows)?),
            ("study.html", page.into()),
        ] {
            let file = self.out.join(name);
            std::fs::write(&file, bytes)
                .with_context(|| format!("cannot write {}", file.display()))?;
        }
        eprintln!("Wrote study.txt, study.csv and study.html in {}", self.out.display());
        Ok(ExitCode::SUCCESS)
    }

    /// Checks the settings and the output folder first, so that a mistake does not waste a study.
    fn prepare(&self) -> anyhow::Result<Vec<Row>> {
        let rows = plan::rows(&self.world, &self.vary, &self.squad, self.runs)?;
        std::fs::create_dir_all(&self.out)
            .with_context(|| format!("cannot make {}", self.out.display()))?;
        Ok(rows)
    }
}
