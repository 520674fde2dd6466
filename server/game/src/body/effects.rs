//! The timed effects on one body. The gait and every check read this one list.

use crate::config::limits::FASTEST_PACE;
use crate::config::{Effect, EffectTimes, WorldConfig};
use crate::save::v1;
use secondwind_protocol::{Name, TICKS_PER_SECOND, Tick, Ticks, hud};
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Effects {
    list: BTreeMap<Name, Span>,
    /// The factor on the body's speed. It changes only at the end of a tick, so that a snapshot tells
    /// the client of a new gait before any input is applied with it.
    pace: f64,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Span {
    /// The last tick on which the effect holds, unless it is held.
    until: Tick,
    /// Whether a cause that lasts, such as low health, keeps it on.
    is_held: bool,
    /// The tick up to which its `health_per_second` has been given or taken.
    settled: Tick,
    /// The player whose weapon gave it, and who has the credit for what it drains.
    by: Option<Name>,
}

/// The health that one effect gives, or below 0 takes, for the time since it was last settled.
pub(crate) struct HealthChange {
    pub amount: f64,
    /// A loss stops at this health.
    pub least: f64,
    pub by: Option<Name>,
}

impl Default for Effects {
    fn default() -> Self {
        Self { list: BTreeMap::new(), pace: 1.0 }
    }
}

impl Effects {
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
        let span = self.list.entry(name.into()).or_insert(Span { settled: now, ..Span::default() });
        span.until = now + length;
        if length == Ticks::ZERO && !span.is_held {
            self.list.remove(name);
        }
    }

    /// Whether the body has this effect for as long as its cause lasts, whatever its time.
    pub fn is_held(&self, name: &str) -> bool {
        self.list.get(name).is_some_and(|span| span.is_held)
    }

    /// Makes an effect last for at least this long. Times do not add up.
    pub fn extend(&mut self, name: &str, now: Tick, length: Ticks) {
        if length > now.until(self.until(name)) {
            self.set(name, now, length);
        }
    }

    /// Gives the effects of an item, a weapon or a revive. `by` is the player whose weapon it was.
    pub fn give(&mut self, times: &EffectTimes, now: Tick, by: Option<&Name>) {
        for (name, seconds) in times {
            match seconds.nonzero() {
                Some(length) => self.extend(name.get(), now, length),
                None => self.set(name.get(), now, Ticks::ZERO),
            }
            self.list.entry(name.get().clone()).and_modify(|span| span.by = by.cloned());
        }
    }

    /// Whether an effect has health to give or take on this tick: once a second, and as it ends.
    pub fn has_health_due(&self, config: &WorldConfig, now: Tick) -> bool {
        self.list.iter().any(|(name, span)| span.effect_if_due(config, name, now).is_some())
    }

    /// Takes out the health that is due. No more than a second's is ever owed, so the time that a
    /// body spends down counts for nothing.
    pub fn take_health_due(&mut self, config: &WorldConfig, now: Tick) -> Vec<HealthChange> {
        let settle = |(name, span): (&Name, &mut Span)| {
            let effect = span.effect_if_due(config, name, now)?;
            let seconds = std::mem::replace(&mut span.settled, now).until(now).seconds().min(1.0);
            let amount = effect.health_per_second.get() * seconds;
            Some(HealthChange { amount, least: effect.least_health.get(), by: span.by.clone() })
        };
        self.list.iter_mut().filter_map(settle).collect()
    }

    /// The list after the tick `now`, if it differs. `held` names the effects whose causes last.
    pub fn after_tick(&self, config: &WorldConfig, now: Tick, held: &[&str]) -> Option<Self> {
        if held.is_empty() && *self == Self::default() {
            return None;
        }
        let mut next = self.clone();
        for &name in held {
            next.list.entry(name.into()).or_insert(Span { settled: now, ..Span::default() });
        }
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
        for span in self.list.values_mut() {
            (span.until, span.settled) = (span.until + by, span.settled + by);
        }
    }

    fn iter(&self, config: &WorldConfig) -> impl Iterator<Item = Effect> {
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
    pub fn to_row(&self) -> BTreeMap<Name, v1::Effect> {
        let row = |span: &Span| v1::Effect { until: span.until, by: span.by.clone() };
        self.list.iter().map(|(name, span)| (name.clone(), row(span))).collect()
    }

    pub fn from_row(row: impl IntoIterator<Item = (Name, v1::Effect)>) -> Self {
        let timed = row.into_iter().filter(|(_, effect)| effect.until > Tick(0));
        let span = |v1::Effect { until, by }| Span { until, by, ..Span::default() };
        Self { list: timed.map(|(name, effect)| (name, span(effect))).collect(), ..Self::default() }
    }
}

impl Span {
    fn effect_if_due(&self, config: &WorldConfig, name: &str, now: Tick) -> Option<Effect> {
        let is_due = self.until == now || now.0.is_multiple_of(TICKS_PER_SECOND.into());
        config.effect(name).filter(|effect| is_due && effect.health_per_second.get() != 0.0)
    }
}
