//! `secondwind replay`.

use super::{Failure, say};
use secondwind::{Replay, ReplayError, ReportBuilder};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct ReplayArgs {
    /// A recording made by `serve --record`
    file: PathBuf,
    /// Write the events to this file, one JSON object a line
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
    /// Write one HTML page to this file, with a map, a time slider and the events
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

fn bad(file: &Path, why: impl Display) -> Failure {
    Failure::BadInput(format!("{}: {why}", file.display()))
}

impl ReplayArgs {
    pub fn run(self) -> Result<(), Failure> {
        let source = File::open(&self.file).map_err(|why| bad(&self.file, why))?;
        let mut replay =
            Replay::open(BufReader::new(source)).map_err(|why| bad(&self.file, why))?;
        let mut log = self.events.as_deref().map(|path| self.create(path)).transpose()?;
        let report = self.report.as_deref().map(|path| self.create(path)).transpose()?;
        let mut report = report.map(|page| (page, ReportBuilder::default()));
        let mut ticks = 0_u64;

        // What led up to a mismatch is written out too: it is what one wants to look at.
        let ending = loop {
            match replay.next_tick() {
                Ok(Some(events)) => {
                    ticks += 1;
                    if let Some((_, report)) = &mut report {
                        report.watch(replay.game(), &events);
                    }
                    if let Some(log) = &mut log {
                        for event in &events {
                            writeln!(log, "{event}")?;
                        }
                    }
                }
                ending => break ending,
            }
        };
        if let Some(log) = &mut log {
            log.flush()?;
        }

        let verdict = match (ending, replay.other_rules()) {
            (Err(why @ ReplayError::Differs { .. }), _) => Err(Failure::Runtime(why.to_string())),
            (Err(why), _) => Err(bad(&self.file, why)),
            (Ok(_), Some((made, ours))) => Err(bad(
                &self.file,
                format_args!(
                    "it was made under rules version {made}, and this build has version {ours}. Its {ticks} \
                 ticks were played under this build's rules, and cannot be verified"
                ),
            )),
            (Ok(_), None) => {
                let cut = if replay.was_cut_short() {
                    "; the recording was cut short after that"
                } else {
                    ""
                };
                let last = replay.game().now().0;
                let hash = replay.hash();
                Ok(format!("verified {ticks} ticks, to tick {last}, hash {hash}{cut}"))
            }
        };
        if let Some((mut page, report)) = report {
            let (Ok(note) | Err(Failure::Runtime(note) | Failure::BadInput(note))) = &verdict;
            page.write_all(report.html(&self.file.to_string_lossy(), note).as_bytes())?;
            page.flush()?;
        }
        say(io::stdout(), &verdict?);
        Ok(())
    }

    fn create(&self, path: &Path) -> Result<BufWriter<File>, Failure> {
        if path.canonicalize().is_ok_and(|path| self.file.canonicalize().ok() == Some(path)) {
            return Err(bad(path, "that is the recording itself"));
        }
        File::create(path).map(BufWriter::new).map_err(|why| bad(path, why))
    }
}
