//! The body model of medical rules: zones, blood, resilience and what treatments do to them.

use super::health::HitPoints;
use super::hit::{Blow, Hit};
use crate::config::{Infusion, Medical, Treatment};
use crate::save::v1;
use secondwind_protocol::{BodyZone, TICKS_PER_SECOND, Tick, Ticks, hud};
use std::collections::BTreeMap;
use strum::VariantArray;

/// Protection never lets health, blood or a zone go below this.
const FLOOR: f64 = 1.0;
const PER_SECOND: f64 = TICKS_PER_SECOND as f64;

/// A body's losses, so that the default is an unhurt body under any rules.
#[derive(Clone, Debug, Default)]
pub(crate) struct Vitals {
    blood_lost: f64,
    resilience_lost: f64,
    wounds: BTreeMap<BodyZone, Wound>,
    transfusions: Vec<Drip>,
    dose: Option<Drip>,
    last_hit: Option<(Tick, Blow)>,
    /// Whether a would-be-lethal hit put them out, which rest does not mend.
    knocked_out: bool,
    /// Whether blood or resilience really rose on the latest tick.
    rose: bool,
}

#[derive(Clone, Debug, Default)]
struct Wound {
    lost: f64,
    /// Blood per second.
    bleeding: f64,
}

/// An infusion under way.
#[derive(Clone, Debug)]
struct Drip {
    per_tick: f64,
    left: Ticks,
}

impl Drip {
    fn new(infusion: &Infusion) -> Self {
        let left = infusion.seconds.ticks().max(Ticks(1));
        Self { per_tick: infusion.amount.get() / f64::from(left.0), left }
    }

    fn drip(&mut self) -> f64 {
        self.left.0 = self.left.0.saturating_sub(1);
        self.per_tick
    }

    fn to_row(&self) -> v1::Drip {
        v1::Drip { per_tick: self.per_tick, left: self.left }
    }

    fn from_row(row: v1::Drip) -> Self {
        Self { per_tick: row.per_tick, left: row.left }
    }
}

impl Vitals {
    fn blood(&self, rules: &Medical) -> f64 {
        rules.blood.get() - self.blood_lost
    }

    fn resilience(&self, rules: &Medical) -> f64 {
        rules.resilience.get() - self.resilience_lost
    }

    pub fn bleeding(&self) -> f64 {
        self.wounds.values().fold(0.0, |sum, wound| sum + wound.bleeding)
    }

    pub fn is_faint(&self, rules: &Medical) -> bool {
        self.resilience(rules) < rules.faint_resilience.get()
            || self.blood(rules) < rules.faint_blood.get()
    }

    pub fn can_wake(&self, rules: &Medical) -> bool {
        self.resilience(rules) > rules.wake_resilience.get()
            && self.blood(rules) >= rules.wake_blood.get()
    }

    /// Whether resilience returns, or will once the body has rested.
    pub fn is_mending(&self, health: f64, rules: &Medical) -> bool {
        self.dose.is_some() || self.rests(health, rules)
    }

    fn rests(&self, health: f64, rules: &Medical) -> bool {
        !self.knocked_out && self.bleeding() == 0.0 && health >= rules.weak_health.get()
    }

    /// When rest alone will have woken the body, if it ever will.
    pub fn wakes_by_rest(&self, now: Tick, health: f64, rules: &Medical) -> Option<Tick> {
        let (rate, needed) = (rules.recovery_rate.get(), rules.wake_resilience.get());
        let can_recover = rate > 0.0 && needed < rules.resilience.get();
        if !can_recover || !self.rests(health, rules) || self.blood(rules) < rules.wake_blood.get()
        {
            return None;
        }
        let delay = rules.recovery_delay_seconds.ticks();
        let from = self.last_hit.as_ref().map_or(now, |&(hit, _)| now.max(hit + delay));
        let ticks = exact((needed - self.resilience(rules)) / rate * PER_SECOND);
        Some(from + Ticks((ticks + 1.0) as u32))
    }

    /// Whether blood or resilience really rose on the latest tick.
    pub fn rose(&self) -> bool {
        self.rose
    }

    pub fn is_dosed(&self) -> bool {
        self.dose.is_some()
    }

    pub fn last_blow(&self) -> Option<&Blow> {
        self.last_hit.as_ref().map(|(_, blow)| blow)
    }

    /// The body is conscious again, so rest works once more.
    pub fn wake(&mut self) {
        self.knocked_out = false;
    }

    /// Stops all bleeding, and restores blood and resilience.
    pub fn stabilise(&mut self) {
        self.blood_lost = 0.0;
        self.resilience_lost = 0.0;
        for wound in self.wounds.values_mut() {
            wound.bleeding = 0.0;
        }
    }

    /// Applies a hit. One that would have killed knocks the body out instead. A faint will name `blow`.
    pub fn wound(
        &mut self,
        health: &mut HitPoints,
        hit: &Hit,
        blow: Blow,
        now: Tick,
        rules: &Medical,
    ) {
        let zone_health = rules.zone_health.get();
        let wound = self.wounds.entry(hit.zone).or_default();
        let is_vital = matches!(hit.zone, BodyZone::Head | BodyZone::Torso);
        let is_lethal =
            hit.amount >= health.get() || (is_vital && hit.amount >= zone_health - wound.lost);

        wound.lost = (wound.lost + hit.amount).min(zone_health - FLOOR);
        if hit.is_violent() {
            wound.bleeding +=
                hit.amount.min(rules.bleed_damage_cap.get()) * rules.bleed_per_damage.get();
        }
        *health = HitPoints::new((health.get() - hit.amount).max(FLOOR));
        let shock = if is_lethal { f64::INFINITY } else { hit.amount };
        self.resilience_lost = (self.resilience_lost + shock).min(rules.resilience.get());
        self.knocked_out |= is_lethal;
        self.last_hit = Some((now, blow));
    }

    /// Treats the wound that bleeds most, or else the deepest.
    pub fn dress_worst_wound(&mut self, treatment: &Treatment) {
        let severity = |wound: &Wound| [wound.bleeding, wound.lost];
        let worst = self
            .wounds
            .values_mut()
            .reduce(|worst, wound| if severity(wound) > severity(worst) { wound } else { worst });
        if let Some(wound) = worst {
            wound.lost = (wound.lost - treatment.heal.get()).max(0.0);
            if treatment.stops_bleeding {
                wound.bleeding = 0.0;
            }
        }
    }

    /// Starts the treatment's transfusion and its dose, where it has them.
    pub fn infuse(&mut self, treatment: &Treatment) {
        if let Some(blood) = &treatment.blood {
            self.transfusions.push(Drip::new(blood));
        }
        if let Some(resilience) = &treatment.resilience {
            self.dose = Some(Drip::new(resilience));
        }
    }

    /// One tick of bleeding, infusions and rest.
    pub fn advance(&mut self, now: Tick, health: f64, rules: &Medical) {
        let blood_lost_before = self.blood_lost;
        let resilience_lost_before = self.resilience_lost;
        let given: f64 = self.transfusions.iter_mut().map(Drip::drip).sum();
        self.transfusions.retain(|drip| drip.left > Ticks::ZERO);
        let lost = self.blood_lost + self.bleeding() / PER_SECOND - given;
        self.blood_lost = exact(lost).clamp(0.0, rules.blood.get() - FLOOR);

        let delay = rules.recovery_delay_seconds.ticks();
        let rested = self.last_hit.as_ref().is_none_or(|&(hit, _)| now > hit + delay);
        let natural =
            if rested && self.rests(health, rules) { rules.recovery_rate.get() } else { 0.0 };
        let dosed = self.dose.as_mut().map_or(0.0, Drip::drip);
        self.dose.take_if(|drip| drip.left == Ticks::ZERO);
        self.resilience_lost = exact(self.resilience_lost - natural / PER_SECOND - dosed).max(0.0);

        self.rose =
            self.blood_lost < blood_lost_before || self.resilience_lost < resilience_lost_before;
    }

    /// What the body needs first, as a test for the treatment that gives it. The order is that of
    /// what a dose requires: no bleeding, enough blood to wake, enough health.
    pub fn triage(
        &self,
        health: f64,
        is_conscious: bool,
        rules: &Medical,
    ) -> Option<fn(&Treatment) -> bool> {
        let is_coming_round =
            self.is_dosed() || self.resilience(rules) > rules.wake_resilience.get();
        if self.bleeding() > 0.0 {
            Some(|treatment| treatment.stops_bleeding)
        } else if self.blood(rules) + self.blood_due() < rules.wake_blood.get() {
            Some(|treatment| treatment.blood.is_some())
        } else if is_conscious || is_coming_round {
            None
        } else if health < rules.weak_health.get() {
            Some(|treatment| treatment.heal.get() > 0.0)
        } else {
            Some(|treatment| treatment.resilience.is_some())
        }
    }

    /// The blood that treatments have still to give.
    fn blood_due(&self) -> f64 {
        self.transfusions.iter().map(|drip| drip.per_tick * f64::from(drip.left.0)).sum()
    }

    pub fn describe(&self, health: f64, rules: &Medical) -> hud::Vitals {
        let left =
            |zone| rules.zone_health.get() - self.wounds.get(zone).map_or(0.0, |wound| wound.lost);
        hud::Vitals::builder()
            .health(health as f32)
            .blood(self.blood(rules) as f32)
            .resilience(self.resilience(rules) as f32)
            .bleeding(self.bleeding() as f32)
            .zones(BodyZone::VARIANTS.iter().map(|zone| (*zone, left(zone) as f32)).collect())
            .blood_due(self.blood_due() as f32)
            .dosed(self.is_dosed())
            .build()
    }

    pub fn to_row(&self) -> v1::Vitals {
        let wounds = self
            .wounds
            .iter()
            .map(|(&zone, wound)| (zone, v1::Wound { lost: wound.lost, bleeding: wound.bleeding }));
        v1::Vitals {
            blood_lost: self.blood_lost,
            resilience_lost: self.resilience_lost,
            wounds: wounds.collect(),
            transfusions: self.transfusions.iter().map(Drip::to_row).collect(),
            dose: self.dose.as_ref().map(Drip::to_row),
            last_hit: self.last_hit.as_ref().map(|(tick, blow)| (*tick, blow.to_row())),
            knocked_out: self.knocked_out,
            rose: self.rose,
        }
    }

    pub fn from_row(row: v1::Vitals) -> Self {
        let wounds = row
            .wounds
            .into_iter()
            .map(|(zone, wound)| (zone, Wound { lost: wound.lost, bleeding: wound.bleeding }));
        Self {
            blood_lost: row.blood_lost,
            resilience_lost: row.resilience_lost,
            wounds: wounds.collect(),
            transfusions: row.transfusions.into_iter().map(Drip::from_row).collect(),
            dose: row.dose.map(Drip::from_row),
            last_hit: row.last_hit.map(|(tick, blow)| (tick, Blow::from_row(blow))),
            knocked_out: row.knocked_out,
            rose: row.rose,
        }
    }
}

/// Drops the rounding error of a tick's sum, so that a threshold is crossed on the tick that
/// arithmetic says, and a transfusion that only matches the bleeding is no rise.
fn exact(value: f64) -> f64 {
    (value * 1e9).round() / 1e9
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::example;
    use crate::entity::{Ids, PlayerId};
    use secondwind_protocol::Cause;

    fn wounded(rules: &Medical, zone: BodyZone, cause: Cause, amount: f64) -> (Vitals, f64) {
        let target = Ids::default().issue::<PlayerId>().into();
        let mut vitals = Vitals::default();
        let mut health = HitPoints::new(100.0);
        vitals.wound(
            &mut health,
            &Hit { target, amount, cause, zone, by: None, from: None, reply: None },
            Blow::NONE,
            Tick(0),
            rules,
        );
        (vitals, health.get())
    }

    #[test]
    fn only_a_vital_zone_knocks_out_when_it_is_emptied() {
        let rules = example("medical.zone_health = 40").rules.medical;
        let (head, health) = wounded(&rules, BodyZone::Head, Cause::Fall, 40.0);
        assert!(head.is_faint(&rules) && !head.is_mending(health, &rules));
        let (leg, health) = wounded(&rules, BodyZone::LeftLeg, Cause::Fall, 40.0);
        assert!(!leg.is_faint(&rules) && leg.is_mending(health, &rules));
    }

    #[test]
    fn a_threshold_of_blood_is_crossed_on_the_tick_that_arithmetic_says() {
        let rules = example("medical.bleed_per_damage = 0.1").rules.medical;
        let (mut vitals, health) = wounded(&rules, BodyZone::LeftArm, Cause::Melee, 10.0);
        let fainted = (1..2000).find(|&tick| {
            vitals.advance(Tick(tick), health, &rules);
            vitals.is_faint(&rules)
        });
        // It loses 1 a second, and faints below 35 of 100.
        assert_eq!(fainted, Some(65 * 20 + 1));
    }
}
