//! The keys of a scenario file that are its own. The rest of the file is laid over its world.

use super::error::{BadScenario, bad_file};
use crate::{Setup, WorldSource};
use secondwind::{Game, Replay, SCENARIO_KEYS};
use serde::Deserialize;
use std::fs::File;
use std::io::BufReader;
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;
use toml::{Spanned, Table};

#[derive(Deserialize)]
pub(super) struct Header {
    world: Option<String>,
    matches: Option<f64>,
    close_when_empty: Option<f64>,
    recording: Option<String>,
    tick: Option<f64>,
    invariants: Option<bool>,
    pub steps: Option<Vec<Spanned<String>>>,
}

impl Header {
    pub fn parse(file: &Path, text: &str) -> Result<Self, BadScenario> {
        toml::from_str(text).map_err(|error| bad_file(file, error))
    }

    /// How to start the scenario's game, and that game if it comes from a recording.
    pub fn setup(&self, file: &Path, text: &str) -> Result<(Setup, Option<Game>), BadScenario> {
        let bad_world = |why| BadScenario::World { file: file.into(), why: Box::new(why) };
        let source = |world: &str| {
            let beside = WorldSource::new(&file.with_file_name(world).to_string_lossy());
            let world = if beside.is_built_in() { WorldSource::new(world) } else { beside };
            world.overlay(&file.to_string_lossy(), text)
        };
        let replay = self.replay(file, text)?;
        let setup = match &replay {
            Some(replay) => Setup::from_replay(replay, self.world.as_deref().map(source)),
            None => Setup::new(source(self.world.as_deref().unwrap_or("flat"))),
        };
        let mut setup = setup.map_err(bad_world)?.invariants(self.invariants.unwrap_or(true));
        if let Some(most) = whole(file, "matches", self.matches, 1..=1000)? {
            setup = setup.matches(most as usize);
        }
        if let Some(seconds) = whole(file, "close_when_empty", self.close_when_empty, 0..=86_400)? {
            setup.settings.close_empty_after = Duration::from_secs(seconds);
        }
        // The bots and the link share the world's seed.
        let seed = setup.config().seed_bits();
        Ok((setup.seed(seed), replay.map(|replay| replay.game().clone())))
    }

    /// The scenario's recording, played up to its `tick` or else to its end.
    fn replay(
        &self,
        file: &Path,
        text: &str,
    ) -> Result<Option<Replay<BufReader<File>>>, BadScenario> {
        let tick = whole(file, "tick", self.tick, 0..=1 << 53)?;
        let Some(name) = &self.recording else {
            let no_recording =
                || bad_file(file, "`tick` is a tick of a `recording`, and there is none");
            return if tick.is_some() { Err(no_recording()) } else { Ok(None) };
        };
        let keys = text.parse::<Table>().unwrap_or_default();
        let key = keys.keys().find(|key| !SCENARIO_KEYS.contains(&key.as_str()));
        if let Some(key) = key.filter(|_| self.world.is_none()) {
            return Err(bad_file(
                file,
                format!("name the `world` that `{key}` is to be laid over"),
            ));
        }

        let bad = |why: &dyn ToString| bad_file(file, format!("{name}: {}", why.to_string()));
        let source = File::open(file.with_file_name(name)).map_err(|why| bad(&why))?;
        let mut replay = Replay::open(BufReader::new(source)).map_err(|why| bad(&why))?;
        if let Some((made, ours)) = replay.other_rules() {
            return Err(bad(&format!(
                "it was made under rules version {made}, and this build has version {ours}"
            )));
        }
        let first = replay.position().0;
        while tick != Some(replay.position().0)
            && replay.next_tick().map_err(|why| bad(&why))?.is_some()
        {}
        match (tick, replay.position().0) {
            (Some(tick), last) if tick != last => {
                Err(bad(&format!("it has ticks {first} to {last}, and no tick {tick}")))
            }
            _ => Ok(Some(replay)),
        }
    }
}

fn whole(
    file: &Path,
    key: &str,
    number: Option<f64>,
    range: RangeInclusive<u64>,
) -> Result<Option<u64>, BadScenario> {
    match number {
        Some(number) if number != (number as u64) as f64 || !range.contains(&(number as u64)) => {
            let (least, most) = range.into_inner();
            Err(bad_file(file, format!("`{key}` is a whole number from {least} to {most}")))
        }
        _ => Ok(number.map(|number| number as u64)),
    }
}
