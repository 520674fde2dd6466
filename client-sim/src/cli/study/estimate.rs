//! Estimates from a study's games, each with its 95% confidence interval.

use super::play::Played;
use std::fmt;

/// The standard normal's 97.5th percentile.
const Z: f64 = 1.959_964;

#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub value: f64,
    /// `None` for a single game, which has no variance.
    pub interval: Option<(f64, f64)>,
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1}", self.value)?;
        self.interval.map_or(Ok(()), |(low, high)| write!(f, " [{low:.1}, {high:.1}]"))
    }
}

/// A percentage with Wilson's interval, which stays honest at 0% and 100%.
pub fn wilson(wins: usize, games: usize) -> Option<Estimate> {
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

/// One total over another. The game is the unit, since the downs of one game are not independent.
pub fn ratio(games: &[Played], parts: fn(&Played) -> (f64, f64)) -> Option<Estimate> {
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
    fn a_mean_has_students_interval() {
        let games =
            [10.0, 20.0, 30.0, 40.0, 50.0].map(|seconds| Played { seconds, ..Played::default() });
        let (low, high) = ratio(&games, |game| (game.seconds, 1.0)).unwrap().interval.unwrap();
        assert!((low - 10.37).abs() < 0.1 && (high - 49.63).abs() < 0.1, "{low} {high}");
    }
}
