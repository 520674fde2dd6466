//! The settings that a study tries: every combination of the varied keys.

use super::lineup::Lineup;
use super::play::{Played, count};
use anyhow::{Context, ensure};
use secondwind_sim::testbed::WorldSource;
use serde_json::Value;

const MOST_GAMES: usize = 1_000_000;
const USUAL_SQUAD: u32 = 4;
/// The most bots in a game.
pub const MOST_BOTS: u32 = 64;

#[derive(Clone)]
pub struct Variation {
    pub key: String,
    values: Vec<String>,
}

/// One setting and number of bots, and its games.
#[derive(Clone)]
pub struct Row {
    /// A value for each key that is varied.
    pub values: Vec<String>,
    pub world: WorldSource,
    pub lineup: Lineup,
    /// Whether teams fight each other, so that the study counts each team's wins, not clears.
    pub is_contest: bool,
    pub games: Vec<Played>,
}

/// Splits at the commas that are outside brackets, so that a value can be a list.
pub fn variation(text: &str) -> Result<Variation, &'static str> {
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

/// Every combination, each loaded and checked. With no `squads`, the world's usual number of bots is tried.
pub fn rows(
    world: &str,
    vary: &[Variation],
    squads: &[u32],
    runs: u32,
) -> anyhow::Result<Vec<Row>> {
    let counts = vary.iter().map(|variation| variation.values.len());
    let games = counts.chain([squads.len().max(1), runs as usize]).fold(1, usize::saturating_mul);
    ensure!(games <= MOST_GAMES, "that is {games} games, and the most is {MOST_GAMES}");
    let mut settings = vec![Row {
        values: Vec::new(),
        world: WorldSource::new(world),
        lineup: Lineup::default(),
        is_contest: false,
        games: Vec::new(),
    }];
    for Variation { key, values } in vary {
        let each =
            settings.iter().flat_map(|row| values.iter().map(move |value| row.with(key, value)));
        settings = each.collect::<anyhow::Result<_>>()?;
    }
    let squads: Vec<Option<u32>> = match squads {
        [] => vec![None],
        given => given.iter().copied().map(Some).collect(),
    };
    let each = squads
        .iter()
        .flat_map(|&squad| settings.iter().map(move |row| row.clone().played_by(squad)));
    each.collect()
}

impl Row {
    pub fn label(&self) -> String {
        let bots = self.lineup.bots;
        let bots = format!("{bots} {}", if bots == 1 { "bot" } else { "bots" });
        let values = self.values.iter().map(|value| value.replace(char::is_control, " "));
        [bots].into_iter().chain(values).collect::<Vec<_>>().join(", ")
    }

    pub fn unfinished(&self) -> usize {
        count(&self.games, None)
    }

    fn with(&self, key: &str, value: &str) -> anyhow::Result<Row> {
        let mut row = self.clone();
        row.values.push(value.into());
        match key.strip_prefix("bots.") {
            Some(of_bots) => row
                .lineup
                .set(of_bots, value)
                .with_context(|| format!("--vary {}", key.escape_debug()))?,
            None => row.world = row.world.set_by("--vary", &format!("{key}={value}")),
        }
        Ok(row)
    }

    fn played_by(mut self, squad: Option<u32>) -> anyhow::Result<Row> {
        let config = self.world.load()?;
        let briefing: Value = serde_json::from_str(&config.briefing())?;
        let round = &briefing["rules"]["round"];
        let number = |key: &str| round[key].as_f64().unwrap_or(0.0);
        ensure!(
            round["enabled"] == true,
            "a game must be able to end: use a preset with rounds, or --vary rules.round.enabled=true"
        );
        let all_places = config.places().filter(|_| number("team_size") > 0.0);
        let bots = squad.unwrap_or(all_places.unwrap_or(USUAL_SQUAD).min(MOST_BOTS));
        if let Some(places) = config.places().filter(|&places| places < bots) {
            let key = if all_places.is_some() { "round.team_size" } else { "admission.places" };
            anyhow::bail!(
                "a round admits only {places} bots: lower --squad, or --vary rules.{key}=0"
            );
        }
        let needed = number("min_players");
        ensure!(
            needed <= bots.into(),
            "a round waits for {needed} players: raise --squad, or --vary rules.round.min_players=1"
        );
        self.lineup.fit(bots, &config.team_names(), number("team_size") as u32)?;
        self.is_contest = round["last_team"] == true;

        // Bots join one by one, and the round must wait for the last of them.
        if config.has_lobby() || round["late_join"] == false || self.lineup.chooses_teams() {
            self.world = self.world.set(&format!("rules.round.min_players={bots}"));
            self.world = self.world.set("rules.round.ready_seconds=10");
        }
        if self.lineup.chooses_teams() {
            self.world = self.world.set("rules.round.team_choice=true");
        }
        Ok(self)
    }
}
