//! The figures that a study reports.

use super::estimate::{Estimate, ratio, wilson};
use super::plan::Row;
use super::play::{Played, count};
use secondwind_sim::protocol::Name;
use std::collections::BTreeSet;

#[derive(Clone)]
pub struct Measure {
    pub title: String,
    /// The name of the measure's column in the CSV.
    pub column: String,
    source: Source,
}

#[derive(Clone)]
enum Source {
    Games(fn(&[Played]) -> Option<Estimate>),
    /// The share of the finished games that this team won, or with `None` the share of draws.
    WinsOf(Option<Name>),
}

/// The measures that apply to a study.
pub struct Measures {
    pub shown: Vec<Measure>,
    /// Scripts read these columns, so they never depend on the results and a new one goes at the end.
    pub in_csv: Vec<Measure>,
}

impl Measures {
    pub fn of(rows: &[Row]) -> Self {
        let cleared = Measure::new("cleared, %", "clear_percent_of_finished", clear_rate);
        let cleared_of_all = Measure::new("cleared, % of all games", "clear_percent", |games| {
            wilson(count(games, Some(true)), games.len())
        });
        let usual = vec![
            Measure::new("length, s", "seconds", length),
            Measure::new("downs", "downs", |games| ratio(games, |game| (game.downs.into(), 1.0))),
            Measure::new("revived, %", "revived_percent", share_revived),
            Measure::new("time to reach, s", "seconds_to_reach", |games| {
                ratio(games, |game| {
                    (game.reached_after.iter().sum(), game.reached_after.len() as f64)
                })
            }),
            Measure::new("deaths", "deaths", |games| {
                ratio(games, |game| (game.deaths.len() as f64, 1.0))
            }),
        ];
        let longest = Measure::new("longest, s", "longest_seconds", longest);
        let beacons = vec![
            Measure::new("called back", "called_back", |games| {
                ratio(games, |game| (game.called_back.into(), 1.0))
            }),
            Measure::new("calls finished, %", "calls_finished_percent", share_of_calls),
        ];
        let pins = Measure::new("pins", "pins", |games| ratio(games, |it| (it.pins.into(), 1.0)));
        let lulls =
            Measure::new("lulls", "lulls", |games| ratio(games, |it| (it.lulls.into(), 1.0)));
        let wins = wins(rows);
        let any_game = |has: fn(&Played) -> bool| rows.iter().flat_map(|row| &row.games).any(has);

        let mut shown = wins.clone();
        if rows.iter().any(|row| !row.is_contest) {
            shown.insert(0, cleared.clone());
        }
        shown.extend(usual.clone());
        if !wins.is_empty() {
            shown.push(longest.clone());
        }
        if any_game(|game| game.calls > 0) {
            shown.extend(beacons.clone());
        }
        shown.extend(any_game(|game| game.pins > 0).then(|| pins.clone()));
        shown.extend(any_game(|game| game.lulls > 0).then(|| lulls.clone()));
        let in_csv =
            [vec![cleared_of_all], usual, vec![cleared, longest], beacons, wins, vec![pins, lulls]]
                .concat();
        Self { shown, in_csv }
    }
}

impl Measure {
    fn new(title: &str, column: &str, of: fn(&[Played]) -> Option<Estimate>) -> Self {
        Self { title: title.into(), column: column.into(), source: Source::Games(of) }
    }

    /// `None` where there was nothing to measure.
    pub fn of(&self, games: &[Played]) -> Option<Estimate> {
        match &self.source {
            Source::Games(of) => of(games),
            Source::WinsOf(team) => {
                let took_part =
                    |game: &&Played| team.as_ref().is_none_or(|team| game.teams.contains(team));
                let finished = || games.iter().filter(|game| game.won.is_some()).filter(took_part);
                wilson(finished().filter(|game| game.winner == *team).count(), finished().count())
            }
        }
    }
}

/// A measure for each team that fought, and one for draws.
fn wins(rows: &[Row]) -> Vec<Measure> {
    let games = rows.iter().filter(|row| row.is_contest).flat_map(|row| &row.games);
    let teams: BTreeSet<&Name> = games.flat_map(|game| &game.teams).collect();
    let draws = (!teams.is_empty()).then(|| Measure {
        title: "draws, %".into(),
        column: "draw_percent".into(),
        source: Source::WinsOf(None),
    });
    let of_team = |team: &Name| Measure {
        title: format!("{team} wins, %"),
        column: format!("win_percent_{team}"),
        source: Source::WinsOf(Some(team.clone())),
    };
    teams.into_iter().map(of_team).chain(draws).collect()
}

/// An unfinished game was neither won nor lost, so it is left out.
fn clear_rate(games: &[Played]) -> Option<Estimate> {
    wilson(count(games, Some(true)), games.len() - count(games, None))
}

fn length(games: &[Played]) -> Option<Estimate> {
    ratio(games, |game| game.won.map_or((0.0, 0.0), |_| (game.seconds, 1.0)))
}

fn longest(games: &[Played]) -> Option<Estimate> {
    let finished = games.iter().filter(|game| game.won.is_some());
    let value = finished.map(|game| game.seconds).reduce(f64::max)?;
    Some(Estimate { value, interval: None })
}

fn share_revived(games: &[Played]) -> Option<Estimate> {
    ratio(games, |game| (f64::from(game.revived) * 100.0, game.downs.into())).map(up_to_100)
}

fn share_of_calls(games: &[Played]) -> Option<Estimate> {
    ratio(games, |game| (f64::from(game.called_back) * 100.0, game.calls.into())).map(up_to_100)
}

fn up_to_100(found: Estimate) -> Estimate {
    Estimate { interval: found.interval.map(|(low, high)| (low, high.min(100.0))), ..found }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_wins_in_ten_leaves_room_for_a_quarter() {
        let losses = vec![Played { won: Some(false), ..Played::default() }; 10];
        assert_eq!(clear_rate(&losses).unwrap().to_string(), "0.0 [0.0, 27.8]");
    }

    #[test]
    fn an_unfinished_game_is_neither_won_nor_lost() {
        let games =
            [Some(true), Some(false), None, None].map(|won| Played { won, ..Played::default() });
        assert_eq!(clear_rate(&games).unwrap().value, 50.0);
        assert!(clear_rate(&games[2..]).is_none());
    }

    #[test]
    fn an_unfinished_game_has_no_length() {
        let games = [(Some(false), 10.0), (None, 1800.0)].map(|(won, seconds)| Played {
            won,
            seconds,
            ..Played::default()
        });
        assert_eq!(length(&games).unwrap().to_string(), "10.0");
    }

    #[test]
    fn with_no_downs_there_is_no_share_revived() {
        assert!(share_revived(&[Played::default(), Played::default()]).is_none());
    }
}
