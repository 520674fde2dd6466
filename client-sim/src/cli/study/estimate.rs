//! What a study measures, each with its 95% confidence interval.

use super::play::Played;
use std::fmt;

/// The standard normal's 97.5th percentile.
const Z: f64 = 1.959_964;

pub struct Measure {
    pub title: &'static str,
    /// Its name in the CSV.
    pub column: &'static str,
    /// `None` where there was nothing to measure.
    pub of: fn(&[Played]) -> Option<Estimate>,
}

pub const MEASURES: [Measure; 6] = [
    Measure { title: "cleared, %", column: "clear_percent_of_finished", of: clear_rate },
    Measure {
        title: "length, s",
        column: "seconds",
        of: |games| ratio(games, |game| game.won.map_or((0.0, 0.0), |_| (game.seconds, 1.0))),
    },
    Measure {
        title: "downs",
        column: "downs",
        of: |games| ratio(games, |game| (game.downs.into(), 1.0)),
    },
    Measure { title: "revived, %", column: "revived_percent", of: share_revived },
    Measure {
        title: "time to reach, s",
        column: "seconds_to_reach",
        of: |games| {
            ratio(games, |game| (game.reached_after.iter().sum(), game.reached_after.len() as f64))
        },
    },
    Measure {
        title: "deaths",
        column: "deaths",
        of: |games| ratio(games, |game| (game.deaths.len() as f64, 1.0)),
    },
];

/// Only the CSV has this measure, which scripts read. It counts an unfinished game as not won.
const CLEARED_OF_ALL: Measure = Measure {
    title: "cleared, % of all games",
    column: "clear_percent",
    of: |games| wilson(count(games, Some(true)), games.len()),
};

/// The measures in the order of the CSV's columns, where a new one goes at the end.
pub fn csv_measures() -> impl Iterator<Item = &'static Measure> {
    let [cleared, others @ ..] = &MEASURES;
    [&CLEARED_OF_ALL].into_iter().chain(others).chain([cleared])
}

/// How many games were won, lost or, with `None`, unfinished.
pub fn count(games: &[Played], won: Option<bool>) -> usize {
    games.iter().filter(|game| game.won == won).count()
}

#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub value: f64,
    /// One game has no spread to go by.
    pub interval: Option<(f64, f64)>,
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1}", self.value)?;
        self.interval.map_or(Ok(()), |(low, high)| write!(f, " [{low:.1}, {high:.1}]"))
    }
}

/// An unfinished game was neither won nor lost, so it is left out.
fn clear_rate(games: &[Played]) -> Option<Estimate> {
    wilson(count(games, Some(true)), games.len() - count(games, None))
}

/// A percentage with Wilson's interval, which stays honest at 0% and 100%.
fn wilson(wins: usize, games: usize) -> Option<Estimate> {
    if games == 0 {
        return None;
    }
    let n = games as f64;
    let p = wins as f64 / n;
    let middle = p + Z * Z / (2.0 * n);
    let scale = 100.0 / (1.0 + Z * Z / n);
    let spread = Z * (p * (1.0 - p) / n + Z * Z / (4.0 * n * n)).sqrt();
    Some(Estimate {
        value: p * 100.0,
        interval: Some(((middle - spread).max(0.0) * scale, (middle + spread) * scale)),
    })
}

fn share_revived(games: &[Played]) -> Option<Estimate> {
    let found = ratio(games, |game| (f64::from(game.revived) * 100.0, game.downs.into()))?;
    Some(Estimate { interval: found.interval.map(|(low, high)| (low, high.min(100.0))), ..found })
}

/// One total over another. The game is the unit, since the downs of one are not independent.
fn ratio(games: &[Played], parts: fn(&Played) -> (f64, f64)) -> Option<Estimate> {
    let (top, bottom) =
        games.iter().map(parts).fold((0.0, 0.0), |sum, part| (sum.0 + part.0, sum.1 + part.1));
    if bottom <= 0.0 {
        return None;
    }
    let value = top / bottom;
    let n = games.len() as f64;
    let squares: f64 =
        games.iter().map(parts).map(|(top, bottom)| (top - value * bottom).powi(2)).sum();
    let spread = student(n - 1.0) * (squares * n / (n - 1.0)).sqrt() / bottom;
    let enough = games.iter().filter(|game| parts(game).1 > 0.0).count() > 1;
    Some(Estimate { value, interval: enough.then(|| ((value - spread).max(0.0), value + spread)) })
}

/// Student's t at 97.5%: exact for one and two degrees of freedom, and within 1% beyond.
fn student(freedom: f64) -> f64 {
    match freedom {
        ..1.5 => 12.706,
        ..2.5 => 4.303,
        _ => Z + 2.372 / freedom + 2.822 / freedom.powi(2) + 2.556 / freedom.powi(3),
    }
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
    fn a_mean_has_students_interval() {
        let games =
            [10.0, 20.0, 30.0, 40.0, 50.0].map(|seconds| Played { seconds, ..Played::default() });
        let (low, high) = ratio(&games, |game| (game.seconds, 1.0)).unwrap().interval.unwrap();
        assert!((low - 10.37).abs() < 0.1 && (high - 49.63).abs() < 0.1, "{low} {high}");
    }

    #[test]
    fn an_unfinished_game_has_no_length() {
        let games = [(Some(false), 10.0), (None, 1800.0)].map(|(won, seconds)| Played {
            won,
            seconds,
            ..Played::default()
        });
        let length = MEASURES.iter().find(|measure| measure.column == "seconds").unwrap();
        assert_eq!((length.of)(&games).unwrap().to_string(), "10.0");
    }

    #[test]
    fn with_no_downs_there_is_no_share_revived() {
        assert!(share_revived(&[Played::default(), Played::default()]).is_none());
    }
}
