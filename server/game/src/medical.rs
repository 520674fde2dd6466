//! The body model of medical rules: zones, blood, resilience and what treatments do to them.

use crate::Game;
use crate::config::{Infusion, Medical, Treatment};
use crate::damage::{Blow, Hit};
use crate::life::Life;
use secondwind_protocol::{
    BodyZone, Cause, EntityId, Method, Refusal, TICKS_PER_SECOND, Tick, Ticks, hud,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use strum::VariantArray;

/// Protection never lets health, blood or a zone go below this.
const FLOOR: f64 = 1.0;
const PER_SECOND: f64 = TICKS_PER_SECOND as f64;

/// What a body has lost, so that the default is a whole one under any rules.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Vitals {
    blood_lost: f64,
    resilience_lost: f64,
    wounds: BTreeMap<BodyZone, Wound>,
    transfusions: Vec<Drip>,
    dose: Option<Drip>,
    last_hit: Option<(Tick, Blow)>,
    /// Whether a would-be-lethal hit put them out, which rest does not mend.
    pub knocked_out: bool,
    /// Whether blood or resilience really rose on the latest tick.
    pub rose: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Wound {
    lost: f64,
    /// Blood per second.
    bleeding: f64,
}

/// An infusion under way.
#[derive(Debug, Serialize, Deserialize)]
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
}

impl Vitals {
    fn blood(&self, rules: &Medical) -> f64 {
        rules.blood.get() - self.blood_lost
    }

    fn resilience(&self, rules: &Medical) -> f64 {
        rules.resilience.get() - self.resilience_lost
    }

    fn bleeding(&self) -> f64 {
        self.wounds.values().fold(0.0, |sum, wound| sum + wound.bleeding)
    }

    fn is_faint(&self, rules: &Medical) -> bool {
        self.resilience(rules) < rules.faint_resilience.get()
            || self.blood(rules) < rules.faint_blood.get()
    }

    fn can_wake(&self, rules: &Medical) -> bool {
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

    /// Stops all bleeding, and restores blood and resilience.
    pub fn restore(&mut self) {
        (self.blood_lost, self.resilience_lost) = (0.0, 0.0);
        self.wounds.values_mut().for_each(|wound| wound.bleeding = 0.0);
    }

    fn advance(&mut self, now: Tick, health: f64, rules: &Medical) {
        let before = (self.blood_lost, self.resilience_lost);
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

        self.rose = self.blood_lost < before.0 || self.resilience_lost < before.1;
    }

    pub fn describe(&self, health: f64, rules: &Medical) -> hud::Vitals {
        let left =
            |zone| rules.zone_health.get() - self.wounds.get(zone).map_or(0.0, |wound| wound.lost);
        let due = self.transfusions.iter().map(|drip| drip.per_tick * f64::from(drip.left.0));
        hud::Vitals {
            health: health as f32,
            blood: self.blood(rules) as f32,
            resilience: self.resilience(rules) as f32,
            bleeding: self.bleeding() as f32,
            zones: BodyZone::VARIANTS.iter().map(|zone| (*zone, left(zone) as f32)).collect(),
            blood_due: due.sum::<f64>() as f32,
            dosed: self.dose.is_some(),
        }
    }
}

/// Drops the rounding error of a tick's sum, so that a threshold is crossed on the tick that
/// arithmetic says, and a transfusion that only matches the bleeding is no rise.
fn exact(value: f64) -> f64 {
    (value * 1e9).round() / 1e9
}

impl Game {
    /// Applies a hit to a protected body.
    pub(crate) fn wound(&mut self, hit: &Hit) {
        let (rules, player) = (&self.world.rules.medical, &mut self.players[hit.target]);
        let (vitals, whole) = (&mut player.vitals, rules.zone_health.get());
        let wound = vitals.wounds.entry(hit.zone).or_default();
        let vital = matches!(hit.zone, BodyZone::Head | BodyZone::Torso);
        let lethal = hit.amount >= player.health || (vital && hit.amount >= whole - wound.lost);

        wound.lost = (wound.lost + hit.amount).min(whole - FLOOR);
        if hit.is_violent() {
            wound.bleeding +=
                hit.amount.min(rules.bleed_damage_cap.get()) * rules.bleed_per_damage.get();
        }
        player.health = (player.health - hit.amount).max(FLOOR);
        let shock = if lethal { f64::INFINITY } else { hit.amount };
        vitals.resilience_lost = (vitals.resilience_lost + shock).min(rules.resilience.get());
        vitals.knocked_out |= lethal;
        vitals.last_hit = Some((self.now, hit.blow()));
        self.faint_or_wake(hit.target);
    }

    /// One tick of bleeding, infusions and rest for every body.
    pub(crate) fn advance_vitals(&mut self) {
        if self.world.rules.medical.enabled {
            for id in self.players.ids(|player| player.stands() || player.down().is_some()) {
                let player = &mut self.players[id];
                player.vitals.advance(self.now, player.health, &self.world.rules.medical);
                self.faint_or_wake(id);
            }
        }
    }

    fn faint_or_wake(&mut self, id: EntityId) {
        let (rules, player) = (&self.world.rules.medical, &self.players[id]);
        match player.life {
            Life::Alive if player.vitals.is_faint(rules) => {
                let blow = player.vitals.last_hit.clone().map(|(_, blow)| blow);
                self.go_down(id, blow.unwrap_or(Blow { cause: Cause::Admin, by: None }));
            }
            Life::Downed(_) if player.vitals.can_wake(rules) && self.round.revives_work() => {
                self.revive(id, None, Method::Woke, None);
            }
            _ => {}
        }
    }

    /// Whether a patient's state allows a treatment.
    pub(crate) fn check_patient(&self, id: EntityId, treatment: &Treatment) -> Result<(), Refusal> {
        let (rules, patient) = (&self.world.rules.medical, &self.players[id]);
        let refusal = match (rules.enabled, patient.down(), &treatment.resilience) {
            (false, Some(_), _) => Refusal::Downed,
            (false, None, _) if treatment.heal.get() == 0.0 => Refusal::NotAllowed,
            (false, ..) | (true, _, None) => return Ok(()),
            (true, None, Some(_)) => Refusal::NotDowned,
            _ if patient.vitals.bleeding() > 0.0 => Refusal::Bleeding,
            _ if patient.health < rules.weak_health.get() => Refusal::TooWeak,
            _ if patient.vitals.dose.is_some() => Refusal::DoseActive,
            _ => return Ok(()),
        };
        Err(refusal)
    }

    pub(crate) fn treat(&mut self, id: EntityId, by: EntityId, treatment: &Treatment) {
        let vitals = &mut self.players[id].vitals;
        let severity = |wound: &Wound| [wound.bleeding, wound.lost];
        let worst = vitals
            .wounds
            .values_mut()
            .reduce(|worst, wound| if severity(wound) > severity(worst) { wound } else { worst });
        if let Some(wound) = worst {
            wound.lost = (wound.lost - treatment.heal.get()).max(0.0);
            if treatment.stops_bleeding {
                wound.bleeding = 0.0;
            }
        }
        if self.world.rules.medical.enabled {
            vitals.transfusions.extend(treatment.blood.as_ref().map(Drip::new));
            vitals.dose = treatment.resilience.as_ref().map(Drip::new).or(vitals.dose.take());
        }
        self.heal(id, treatment.heal.get(), Some(by));
    }
}
