//! `secondwind replay`.

mod explain;
mod play;

use super::{Failure, Settings, say};
use explain::Comparison;
use secondwind::protocol::{Event, Stamped, Tick};
use secondwind::{Game, Replay, ReplayError, ReportBuilder};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

type FileReplay = Replay<BufReader<File>>;

#[derive(clap::Args)]
pub struct ReplayArgs {
    /// A recording made by `serve --record`
    file: PathBuf,
    /// Stop after this tick
    #[arg(long, value_name = "TICK")]
    until: Option<u64>,
    /// Print the state where it stops, or the value at one path, such as players.ana or memory
    #[arg(long, value_name = "PATH")]
    state: Option<Option<String>>,
    /// Play the same orders under this world's keys and scripts, and say what first differs
    #[arg(long)]
    world: Option<String>,
    #[command(flatten)]
    settings: Settings,
    /// Show it in the players' page at http://ADDR/, until Ctrl-C
    #[arg(long, value_name = "ADDR")]
    play: Option<String>,
    /// Write the events to this file, one JSON object a line
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
    /// Write one HTML page to this file, with a map, a time slider and the events
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

/// The files that each tick is written to.
struct Outputs {
    events: Option<BufWriter<File>>,
    report: Option<(BufWriter<File>, ReportBuilder)>,
    /// The first `script_failed` event, after its tick.
    first_failure: Option<(Tick, Stamped)>,
}

fn bad(file: &Path, why: impl Display) -> Failure {
    Failure::BadInput(format!("{}: {why}", file.display()))
}

impl ReplayArgs {
    pub fn run(self) -> Result<(), Failure> {
        let stage = self.play.as_deref().map(play::options).transpose()?;
        let (mut replay, mut comparison) = self.open()?;
        let first = replay.position();
        if let Some(until) = self.until.filter(|&until| until < first.0) {
            let why = format!("there is no tick {until}: the recording begins at tick {}", first.0);
            return Err(bad(&self.file, why));
        }
        let mut outputs = Outputs {
            events: self.events.as_deref().map(|path| self.create(path)).transpose()?,
            report: (self.report.as_deref().map(|path| self.create(path)).transpose()?)
                .map(|page| (page, ReportBuilder::default())),
            first_failure: None,
        };
        if stage.is_some() {
            replay.keep_timeline(play::LONGEST);
        }

        let ending = self.play_ticks(&mut replay, &mut comparison, &mut outputs)?;
        let last = replay.position().0;
        let missing_tick = self.until.filter(|&until| ending.is_ok() && until > last);
        // What led up to a mismatch is shown too: it is what one wants to look at.
        let is_damaged = matches!(&ending, Err(why) if !matches!(why, ReplayError::Differs { .. }));
        let shown = match (missing_tick, &self.state) {
            (Some(until), _) => {
                let why = format!("there is no tick {until}: the recording ends at tick {last}");
                Err(bad(&self.file, why))
            }
            (None, Some(path)) if !is_damaged => print_state(replay.game(), path.as_deref()),
            _ => Ok(()),
        };
        let timeline = replay.take_timeline();
        let verdict = match ending {
            Ok(()) => self.verdict(&replay, first, comparison),
            Err(why @ ReplayError::Differs { .. }) => {
                let recorded = comparison.as_mut().map_or(&mut replay, |it| &mut it.recorded);
                Err(Failure::Runtime(format!("{why}{}", explain::mismatch(recorded))))
            }
            Err(why) => Err(bad(&self.file, why)),
        };
        let (Ok(note) | Err(Failure::Runtime(note) | Failure::BadInput(note))) = &verdict;
        if let Some((tick, event)) = &outputs.first_failure {
            say(io::stderr(), &format!("a script first failed on tick {}: {event}", tick.0));
        }
        outputs.finish(&self.file, note, verdict.is_err())?;
        shown?;
        match stage.zip(timeline).filter(|(_, timeline)| timeline.last() > first) {
            Some((options, timeline)) => {
                say(io::stderr(), note);
                play::serve(options, timeline)
            }
            None if self.play.is_some() => {
                verdict.and(Err(bad(&self.file, "it has no tick to show")))
            }
            // The state alone is on the standard output, so that a program can read it.
            None if self.state.is_some() => verdict.map(|note| say(io::stderr(), &note)),
            None => verdict.map(|note| say(io::stdout(), &note)),
        }
    }

    /// The replay to show and, with `--world`, its comparison with the game as it was recorded.
    fn open(&self) -> Result<(FileReplay, Option<Comparison>), Failure> {
        let unplayable = |why: ReplayError| bad(&self.file, why);
        let source = || File::open(&self.file).map(BufReader::new).map_err(ReplayError::from);
        let recorded = source().and_then(Replay::open).map_err(unplayable)?;
        let Some(world) = &self.world else {
            if !self.settings.set.is_empty() {
                return Err(Failure::BadInput("--set changes the world that --world names".into()));
            }
            return Ok((recorded, None));
        };
        let changed = self.settings.apply_to(world).load()?;
        let replay = source().and_then(|source| Replay::open_under(source, &changed));
        Ok((replay.map_err(unplayable)?, Some(Comparison::new(recorded))))
    }

    /// Plays to `--until` or to the end. The inner error is why the recording stopped short of that.
    fn play_ticks(
        &self,
        replay: &mut FileReplay,
        comparison: &mut Option<Comparison>,
        outputs: &mut Outputs,
    ) -> io::Result<Result<(), ReplayError>> {
        while self.until != Some(replay.position().0) {
            let events = match replay.next_tick() {
                Ok(Some(events)) => events,
                Ok(None) => break,
                Err(why) => {
                    if let Some(mismatch) = replay.mismatch() {
                        outputs.write(replay, &mismatch.events)?;
                    }
                    return Ok(Err(why));
                }
            };
            outputs.write(replay, &events)?;
            if let Some(Err(why)) = comparison.as_mut().map(|it| it.follow(replay, events)) {
                return Ok(Err(why));
            }
        }
        Ok(Ok(()))
    }

    fn verdict(
        &self,
        replay: &FileReplay,
        first: Tick,
        comparison: Option<Comparison>,
    ) -> Result<String, Failure> {
        let (last, hash) = (replay.position().0, replay.hash());
        let ticks = last - first.0;
        let cut =
            if replay.was_cut_short() { "; the recording was cut short after that" } else { "" };
        let compared = comparison.map(Comparison::describe);
        if let Some((made, ours)) = replay.other_rules() {
            let why = format!(
                "it was made under rules version {made}, and this build has version {ours}. Its \
                 {ticks} ticks were played under this build's rules, and cannot be verified"
            );
            let difference = compared.flatten().map(|text| format!(". Under those, {text}"));
            return Err(bad(&self.file, why + &difference.unwrap_or_default()));
        }
        match compared {
            Some(Some(difference)) => Err(Failure::Runtime(difference)),
            Some(None) => Ok(format!("nothing differs in {ticks} ticks, to tick {last}{cut}")),
            None if hash.is_empty() => Ok(format!("verified 0 ticks, to tick {last}{cut}")),
            None => Ok(format!("verified {ticks} ticks, to tick {last}, hash {hash}{cut}")),
        }
    }

    fn create(&self, path: &Path) -> Result<BufWriter<File>, Failure> {
        if path.canonicalize().is_ok_and(|path| self.file.canonicalize().ok() == Some(path)) {
            return Err(bad(path, "that is the recording itself"));
        }
        let is_recording = |file| Replay::open(BufReader::new(file)).is_ok();
        if path.is_file() && File::open(path).is_ok_and(is_recording) {
            return Err(bad(path, "that is a recording, which would be lost"));
        }
        File::create(path).map(BufWriter::new).map_err(|why| bad(path, why))
    }
}

fn print_state(game: &Game, path: Option<&str>) -> Result<(), Failure> {
    let value = path.map_or_else(|| Ok(game.state()), |path| game.lookup(path));
    let value = value.map_err(|missing| Failure::BadInput(missing.to_string()))?;
    say(io::stdout(), &format!("{value:#}"));
    Ok(())
}

impl Outputs {
    fn write(&mut self, replay: &FileReplay, events: &[Stamped]) -> io::Result<()> {
        let (game, position) = (replay.game(), replay.position());
        self.report.iter_mut().for_each(|(_, report)| report.watch(game, events));
        if self.first_failure.is_none() {
            let failure = events.iter().find(|it| matches!(it.event, Event::ScriptFailed { .. }));
            self.first_failure = failure.map(|failure| (position, failure.clone()));
        }
        let Some(file) = &mut self.events else { return Ok(()) };
        for line in events.iter().map(Stamped::to_string) {
            match line.strip_prefix('{').filter(|_| position != game.now()) {
                // After a `reset` the game's own ticks begin again, and those of `--until` do not.
                Some(fields) => writeln!(file, r#"{{"position":{},{fields}"#, position.0)?,
                None => writeln!(file, "{line}")?,
            }
        }
        Ok(())
    }

    fn finish(self, recording: &Path, note: &str, has_failed: bool) -> io::Result<()> {
        if let Some((mut page, report)) = self.report {
            let html =
                if has_failed { ReportBuilder::html_of_failure } else { ReportBuilder::html };
            page.write_all(html(&report, &recording.to_string_lossy(), note).as_bytes())?;
            page.flush()?;
        }
        self.events.map_or(Ok(()), |mut file| file.flush())
    }
}
