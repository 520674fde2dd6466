//! How bad a link is, by name or in numbers.

use rand::RngExt;
use rand_pcg::Pcg32;
use secondwind_protocol::TICK;
use std::time::Duration;
use std::{fmt, str::FromStr};

/// A client that hears nothing for ten seconds gives up, so a longer round trip would test nothing.
const LONGEST_ROUND_TRIP_MS: f64 = 5000.0;
/// A stream has to get through in the end.
const MOST_PERCENT: f64 = 90.0;

/// What the network between a client and the server does to packets, each way.
///
/// | name | round trip | jitter | lost | doubled | overtaken |
/// |---|---|---|---|---|---|
/// | `perfect` | 0 | 0 | 0 | 0 | 0 |
/// | `lan` | 2 ms | 1 ms | 0.1% | 0.1% | 0.1% |
/// | `wifi` | 30 ms | 12 ms | 2% | 0.5% | 1% |
/// | `far` | 150 ms | 10 ms | 1% | 0 | 0 |
/// | `awful` | 200 ms | 40 ms | 20% | 5% | 5% |
/// | `dire` | 300 ms | 100 ms | 30% | 10% | 10% |
///
/// Any other is written in milliseconds and percent. A number that is left out is 0.
///
/// ```
/// use secondwind::Link;
///
/// assert_eq!("rtt=150,jitter=10,loss=1".parse(), Ok(Link::FAR));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    round_trip_ms: u32,
    jitter_ms: u32,
    lost_percent: f64,
    doubled_percent: f64,
    /// These are held back for long enough that the next tick's packets overtake them.
    overtaken_percent: f64,
}

const NAMES: [&str; Link::ALL.len()] = ["perfect", "lan", "wifi", "far", "awful", "dire"];
const KEYS: [&str; 5] = ["rtt", "jitter", "loss", "doubled", "overtaken"];

impl Link {
    /// Everything arrives at once.
    pub const PERFECT: Link = Link::new(0, 0, [0.0; 3]);
    /// A cable.
    pub const LAN: Link = Link::new(2, 1, [0.1; 3]);
    /// A fair home connection.
    pub const WIFI: Link = Link::new(30, 12, [2.0, 0.5, 1.0]);
    /// A good connection to another continent.
    pub const FAR: Link = Link::new(150, 10, [1.0, 0.0, 0.0]);
    /// About the worst that anyone plays on.
    pub const AWFUL: Link = Link::new(200, 40, [20.0, 5.0, 5.0]);
    /// Worse than that, for the soak.
    pub const DIRE: Link = Link::new(300, 100, [30.0, 10.0, 10.0]);

    /// Every link that has a name, best first.
    #[doc(hidden)]
    pub const ALL: [Link; 6] =
        [Link::PERFECT, Link::LAN, Link::WIFI, Link::FAR, Link::AWFUL, Link::DIRE];

    const fn new(round_trip_ms: u32, jitter_ms: u32, percents: [f64; 3]) -> Link {
        let [lost_percent, doubled_percent, overtaken_percent] = percents;
        Link { round_trip_ms, jitter_ms, lost_percent, doubled_percent, overtaken_percent }
    }

    pub(super) fn round_trip(self) -> Duration {
        Duration::from_millis(self.round_trip_ms.into())
    }

    /// How long each copy of one packet takes to arrive. A lost packet has no copy.
    pub(super) fn copies(self, rng: &mut Pcg32) -> impl ExactSizeIterator<Item = Duration> {
        let happens = |rng: &mut Pcg32, percent: f64| rng.random_bool(percent / 100.0);
        let copies = match happens(rng, self.lost_percent) {
            true => 0,
            false => 1 + u8::from(happens(rng, self.doubled_percent)),
        };
        let quickest = self.round_trip() / 2 - Duration::from_millis(self.jitter_ms.into());
        (0..copies).map(move |_| {
            let jitter = Duration::from_millis(rng.random_range(0..=2 * self.jitter_ms).into());
            let held = if happens(rng, self.overtaken_percent) { 2 * TICK } else { Duration::ZERO };
            quickest + jitter + held
        })
    }

    /// How long a packet takes when each loss is noticed, a round trip later, and made good.
    pub(super) fn with_retries(self, rng: &mut Pcg32) -> Duration {
        let mut waited = Duration::ZERO;
        if self == Link::PERFECT {
            return waited;
        }
        loop {
            match self.copies(rng).min() {
                Some(delay) => return waited + delay,
                None => waited += self.round_trip() + TICK,
            }
        }
    }
}

/// Why text is not a [`Link`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseLinkError(String);

impl FromStr for Link {
    type Err = ParseLinkError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if let Some(place) = NAMES.iter().position(|&name| name == text) {
            return Ok(Link::ALL[place]);
        }
        let unknown = || {
            ParseLinkError(format!(
                "a link is one of {}, or numbers such as rtt=120,jitter=20,loss=5,doubled=1,overtaken=1",
                NAMES.join(", ")
            ))
        };
        let mut numbers = [None; KEYS.len()];
        for pair in text.split(',') {
            let (key, number) = pair.split_once('=').ok_or_else(unknown)?;
            let key = key.trim();
            let place = KEYS.iter().position(|&known| known == key).ok_or_else(unknown)?;
            let (most, unit) = match key {
                "rtt" | "jitter" => (LONGEST_ROUND_TRIP_MS, "milliseconds"),
                _ => (MOST_PERCENT, "percent"),
            };
            let number = number.trim().parse().ok().filter(|it| (0.0..=most).contains(it));
            let wrong =
                || ParseLinkError(format!("`{key}` is a number of {unit}, from 0 to {most}"));
            if numbers[place].replace(number.ok_or_else(wrong)?).is_some() {
                return Err(ParseLinkError(format!("`{key}` is given twice")));
            }
        }
        let [round_trip, jitter, percents @ ..] = numbers.map(|number| number.unwrap_or(0.0));
        let link = Link::new(round_trip.round() as u32, jitter.round() as u32, percents);
        if 2 * link.jitter_ms > link.round_trip_ms {
            return Err(ParseLinkError(
                "`jitter` is each way, so it is at most half of `rtt`".into(),
            ));
        }
        Ok(link)
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = Link::ALL.iter().position(|link| link == self) {
            return f.write_str(NAMES[place]);
        }
        let Self { round_trip_ms, jitter_ms, lost_percent, doubled_percent, overtaken_percent } =
            self;
        write!(f, "rtt={round_trip_ms},jitter={jitter_ms},loss={lost_percent},")?;
        write!(f, "doubled={doubled_percent},overtaken={overtaken_percent}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_reads_back_as_it_prints() {
        let own: Link = "loss=2.5, rtt=61.0".parse().unwrap();
        assert_eq!(own.to_string(), "rtt=61,jitter=0,loss=2.5,doubled=0,overtaken=0");
        for link in Link::ALL.into_iter().chain([own]) {
            assert_eq!(link.to_string().parse(), Ok(link));
        }
    }

    #[test]
    fn a_bad_link_is_refused_with_its_cause() {
        for (text, cause) in [
            ("wify", "one of perfect"),
            ("lag=5", "one of perfect"),
            ("loss=100", "from 0 to 90"),
            ("rtt=NaN", "milliseconds"),
            ("rtt=1,rtt=2", "twice"),
            ("rtt=10,jitter=6", "half"),
        ] {
            assert!(text.parse::<Link>().unwrap_err().0.contains(cause), "{text}");
        }
    }
}
