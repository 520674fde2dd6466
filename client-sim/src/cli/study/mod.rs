//! `secondwind-sim study`: many seeded games for each setting, and what they add up to.

mod estimate;
mod page;
mod play;

use anyhow::Context;
use clap::value_parser;
use estimate::{Estimate, MEASURES, count, csv_measures};
use indicatif::{ProgressBar, ProgressStyle};
use play::Played;
use rayon::prelude::*;
use secondwind_sim::protocol::Ticks;
use secondwind_sim::testbed::WorldSource;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

const MOST_GAMES: usize = 1_000_000;

#[derive(clap::Args)]
pub struct Args {
    /// A folder with a world.toml, or a built-in world. It must be played in rounds
    world: String,
    /// A key and the values to try, as in rules.preset=squad,instant. Repeat it to cross keys
    #[arg(long, value_name = "KEY=A,B,...", value_parser = variation)]
    vary: Vec<Variation>,
    /// The numbers of bots to try
    #[arg(long, value_name = "N,...", value_delimiter = ',', default_value = "4", value_parser = value_parser!(u32).range(1..=64))]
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

#[derive(Clone)]
struct Variation {
    key: String,
    values: Vec<String>,
}

/// One setting and number of bots, and its games.
struct Row {
    /// A value for each key that is varied.
    values: Vec<String>,
    squad: u32,
    world: WorldSource,
    games: Vec<Played>,
}

/// Splits at the commas that are outside brackets, so that a value can be a list.
fn variation(text: &str) -> Result<Variation, &'static str> {
    let (key, values) = text.split_once('=').ok_or("it is written KEY=A,B,...")?;
    if key.trim() == "seed" {
        return Err("each of the --runs has a seed of its own already");
    }
    let mut depth = 0;
    let values = values.split(|char| {
        depth += i32::from("[{".contains(char)) - i32::from("]}".contains(char));
        char == ',' && depth == 0
    });
    Ok(Variation {
        key: key.trim().into(),
        values: values.map(|value| value.trim().into()).collect(),
    })
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mut rows = match self.plan() {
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
            let play = |seed| {
                play::play(&row.world, row.squad, seed, limit)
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
        let cells = cells(&keys, &rows);
        let table = table(&cells);
        write!(io::stdout(), "{table}")?;
        let page = page::html(&self.world, self.minutes, &keys, &rows, &cells)?;
        for (name, bytes) in [
            ("study.txt", table.into()),
            ("study.csv", self.csv(&rows)?),
            ("study.html", page.into()),
        ] {
            let file = self.out.join(name);
            std::fs::write(&file, bytes)
                .with_context(|| format!("cannot write {}", file.display()))?;
        }
        eprintln!("Wrote study.txt, study.csv and study.html in {}", self.out.display());
        Ok(ExitCode::SUCCESS)
    }

    /// Every combination. Each is loaded now, so that a bad one does not cost a whole study.
    fn plan(&self) -> anyhow::Result<Vec<Row>> {
        let counts = self.vary.iter().map(|variation| variation.values.len());
        let games =
            counts.chain([self.squad.len(), self.runs as usize]).fold(1, usize::saturating_mul);
        anyhow::ensure!(games <= MOST_GAMES, "that is {games} games, and the most is {MOST_GAMES}");
        let mut settings = vec![(Vec::new(), WorldSource::new(&self.world))];
        for Variation { key, values } in &self.vary {
            let with = |(so_far, world): &(Vec<String>, WorldSource), value: &String| {
                (
                    [&so_far[..], std::slice::from_ref(value)].concat(),
                    world.clone().set_by("--vary", &format!("{key}={value}")),
                )
            };
            settings = settings
                .iter()
                .flat_map(|setting| values.iter().map(|value| with(setting, value)))
                .collect();
        }
        for (_, world) in &settings {
            let briefing: serde_json::Value = serde_json::from_str(&world.load()?.briefing())?;
            let ends = briefing["rules"]["round"]["enabled"] == true;
            anyhow::ensure!(
                ends,
                "a game must be able to end: use a preset with rounds, or --vary rules.round.enabled=true"
            );
            let places = briefing["rules"]["admission"]["places"].as_u64().unwrap_or(0);
            anyhow::ensure!(
                places == 0 || self.squad.iter().all(|&squad| u64::from(squad) <= places),
                "a round admits only {places} bots: lower --squad, or --vary rules.admission.places=0"
            );
        }
        std::fs::create_dir_all(&self.out)
            .with_context(|| format!("cannot make {}", self.out.display()))?;
        let row = |(values, world): &(Vec<String>, WorldSource), squad| Row {
            values: values.clone(),
            squad,
            world: world.clone(),
            games: Vec::new(),
        };
        Ok(self
            .squad
            .iter()
            .flat_map(|&squad| settings.iter().map(move |setting| row(setting, squad)))
            .collect())
    }

    fn csv(&self, rows: &[Row]) -> anyhow::Result<Vec<u8>> {
        // A spreadsheet would run text that starts like a formula.
        let text = |cell: &String| {
            let is_formula = cell.starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err();
            if is_formula { format!("'{cell}") } else { cell.clone() }
        };
        let mut csv = csv::Writer::from_writer(Vec::new());
        let measures = csv_measures().flat_map(|measure| {
            ["", "_low", "_high"].map(|end| format!("{}{end}", measure.column))
        });
        let keys = self.vary.iter().map(|variation| text(&variation.key));
        csv.write_record(
            keys.chain(["squad", "runs", "unfinished"].map(String::from)).chain(measures),
        )?;
        for row in rows {
            let counts = [row.squad as usize, row.games.len(), row.unfinished()]
                .map(|count| count.to_string());
            let figures = csv_measures().flat_map(|measure| {
                let found = (measure.of)(&row.games);
                let ends = found.and_then(|found| found.interval);
                [found.map(|found| found.value), ends.map(|ends| ends.0), ends.map(|ends| ends.1)]
            });
            let figures = figures
                .map(|figure| figure.map(|figure| format!("{figure:.3}")).unwrap_or_default());
            csv.write_record(row.values.iter().map(text).chain(counts).chain(figures))?;
        }
        Ok(csv.into_inner()?)
    }
}

impl Row {
    fn label(&self) -> String {
        let bots = format!("{} {}", self.squad, if self.squad == 1 { "bot" } else { "bots" });
        let values = self.values.iter().map(|value| value.replace(char::is_control, " "));
        [bots].into_iter().chain(values).collect::<Vec<_>>().join(", ")
    }

    fn unfinished(&self) -> usize {
        count(&self.games, None)
    }
}

/// The table of results: a line of titles, and then a line for each row.
fn cells(keys: &[&str], rows: &[Row]) -> Vec<Vec<String>> {
    let setting = ["bots"].iter().chain(keys).copied().collect::<Vec<_>>().join(", ");
    let titles = [&*setting]
        .into_iter()
        .chain(MEASURES.iter().map(|measure| measure.title))
        .chain(["unfinished"]);
    let mut lines: Vec<Vec<String>> = vec![titles.map(String::from).collect()];
    for row in rows {
        let figures = MEASURES.iter().map(|measure| {
            (measure.of)(&row.games).as_ref().map_or("-".into(), Estimate::to_string)
        });
        lines.push(
            [row.label()]
                .into_iter()
                .chain(figures)
                .chain([row.unfinished().to_string()])
                .collect(),
        );
    }
    lines
}

fn table(lines: &[Vec<String>]) -> String {
    let width =
        |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..lines[0].len()).map(width).collect();
    let line = |cells: &Vec<String>| {
        let cells = cells.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}  "));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    lines.iter().map(line).collect::<String>()
        + "Brackets hold 95% confidence intervals. These are bots' results, not people's.\n"
}
