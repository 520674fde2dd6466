//! The timed effects on one body. The gait and every check read this one list.

use crate::config::limits::FASTEST_PACE;
use crate::config::{Effect, EffectTimes, WorldConfig};
use secondwind_protocol::{Name, Tick, Ticks, hud};
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Effects {
    list: BTreeMap<Name, Span>,
    /// The factor on the body's speed. It changes only at the end of a tick, so that a snapshot tells
    /// the client of a new gait before any input is applied with it.
    pace: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Span {
    /// The last tick on which the effect holds, unless it is held.
    until: Tick,
    /// Whether a cause that lasts, such as low health, keeps it on.
    is_held: bool,
}

impl Default for Effects {
    fn default() -> Self {
        Self { list: BTreeMap::new(), pace: 1.0 }
    }
}

impl Effects {
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn has(&self, name: &str) -> bool {
        self.list.contains_key(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.list.keys()
    }

    /// When an effect's time is up. For one that the body lacks, that is long past.
    pub fn until(&self, name: &str) -> Tick {
        self.list.get(name).map_or(Tick(0), |span| span.until)
    }

    /// Makes an effect last for just this long from `now`, whatever it had left.
    pub fn set(&mut self, name: &str, now: Tick, length: Ticks) {
        let is_held = self.list.get(name).is_some_and(|span| span.is_held);
        if length == Ticks::ZERO && !is_held {
            self.list.remove(name);
        } else {
            self.list.insert(name.into(), Span { until: now + length, is_held });
        }
    }

    /// Gives the effects of an item, a weapon or a revive. Times do not add up: the later end counts.
    pub fn give(&mut self, times: &EffectTimes, now: Tick) {
        for (name, seconds) in times {
            let left = now.until(self.until(name.get()));
            let length = seconds.nonzero().map_or(Ticks::ZERO, |length| length.max(left));
            self.set(name.get(), now, length);
        }
    }

    /// The list after the tick `now`, if it differs. `held` names the effects whose causes last.
    pub fn after_tick(&self, config: &WorldConfig, now: Tick, held: &[&str]) -> Option<Self> {
        if held.is_empty() && *self == Self::default() {
            return None;
        }
        let mut next = self.clone();
        held.iter().for_each(|&name| _ = next.list.entry(name.into()).or_default());
        next.list.retain(|name, span| {
            span.is_held = held.contains(&&**name);
            (span.is_held || now < span.until) && config.effect(name).is_some()
        });
        next.pace = next.iter(config).map(|it| it.speed_percent.get() / 100.0).product();
        next.pace = next.pace.min(FASTEST_PACE);
        (next != *self).then_some(next)
    }

    /// Puts the ends back by a time out of the world that began at `since`.
    pub fn postpone(&mut self, since: Tick, by: Ticks) {
        self.list.retain(|_, span| span.is_held || span.until > since);
        self.list.values_mut().for_each(|span| span.until = span.until + by);
    }

    pub fn iter(&self, config: &WorldConfig) -> impl Iterator<Item = Effect> {
        self.list.keys().filter_map(|name| config.effect(name))
    }

    pub fn pace(&self) -> f64 {
        self.pace
    }

    /// What the body's effects leave of a hit that it deals.
    pub fn damage_dealt(&self, config: &WorldConfig, amount: f64) -> f64 {
        self.iter(config).fold(amount, |amount, it| amount * it.damage_dealt_percent.get() / 100.0)
    }

    /// What they leave of a hit that it takes.
    pub fn damage_taken(&self, config: &WorldConfig, amount: f64) -> f64 {
        self.iter(config).fold(amount, |amount, it| amount * it.damage_taken_percent.get() / 100.0)
    }

    pub fn can_attack(&self, config: &WorldConfig) -> bool {
        self.iter(config).all(|effect| effect.can_attack)
    }

    pub fn can_act(&self, config: &WorldConfig) -> bool {
        self.iter(config).all(|effect| effect.can_act)
    }

    pub fn describe(&self) -> Vec<hud::Effect> {
        let describe = |(name, span): (&Name, &Span)| {
            let ends = (!span.is_held).then_some(span.until);
            hud::Effect::builder().name(name.clone()).ends(ends).build()
        };
        self.list.iter().map(describe).collect()
    }

    /// Whether an effect is held is not saved, since every tick works that out again.
    pub fn to_row(&self) -> BTreeMap<Name, Tick> {
        self.list.iter().map(|(name, span)| (name.clone(), span.until)).collect()
    }

    pub fn from_row(row: impl IntoIterator<Item = (Name, Tick)>) -> Self {
        let timed = row.into_iter().filter(|&(_, until)| until > Tick(0));
        let list = timed.map(|(name, until)| (name, Span { until, is_held: false })).collect();
        Self { list, ..Self::default() }
    }
}
