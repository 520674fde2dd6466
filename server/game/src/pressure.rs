//! The director's measure of how hard the players are pressed. It rises with damage and downs,
//! peaks, and then falls through a lull, in which no wave comes.

use crate::config::Director;
use crate::save::v1;
use crate::tick::Context;
use secondwind_protocol::{Event, TICKS_PER_SECOND, Tick};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pressure {
    level: f64,
    lull_ends: Option<Tick>,
}

impl Pressure {
    pub fn level(self) -> f64 {
        self.level
    }

    pub fn is_in_lull(self) -> bool {
        self.lull_ends.is_some()
    }

    /// Moves on by one tick, in which players took this much `damage` and went down so often.
    pub fn advance(&mut self, ctx: &mut Context, damage: f64, downs: u32) {
        let rules: &Director = &ctx.rules().director;
        match self.lull_ends {
            Some(ends) if ends <= ctx.now || !rules.enabled => {
                *self = Self::default();
                ctx.announce(Event::LullEnded);
            }
            // It falls evenly, and reaches 0 as the lull ends.
            Some(ends) => self.level -= self.level / (f64::from(ctx.now.until(ends).0) + 1.0),
            None if !rules.enabled => self.level = 0.0,
            None => {
                let fade = rules.fade_per_second.get() / f64::from(TICKS_PER_SECOND);
                let rise =
                    damage * rules.per_damage.get() + f64::from(downs) * rules.per_down.get();
                self.level = ((self.level - fade).max(0.0) + rise).min(rules.peak.get());
                if self.level >= rules.peak.get() {
                    let lull = rules.lull_seconds.ticks();
                    self.lull_ends = Some(ctx.now + lull);
                    ctx.announce(Event::LullStarted { seconds: lull.seconds() });
                }
            }
        }
    }

    pub fn to_row(self) -> Option<v1::Pressure> {
        let Self { level, lull_ends } = self;
        (self != Self::default()).then_some(v1::Pressure { level, lull_ends })
    }

    pub fn from_row(row: Option<&v1::Pressure>) -> Self {
        row.map_or_else(Self::default, |&v1::Pressure { level, lull_ends }| Self {
            level,
            lull_ends,
        })
    }
}
