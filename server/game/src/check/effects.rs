//! Refuses effects, pins and directors that could never work.

use super::validate::Checked;
use crate::config::{BUILT_IN_EFFECTS, EffectTimes, WorldConfig, refuse_if};

impl WorldConfig {
    pub(super) fn check_effects(&self) -> Checked {
        for name in BUILT_IN_EFFECTS {
            let why = "the rules have an effect of that name already; choose another";
            refuse_if(self.effects.contains_key(name), &[&format!("effects.{name}")], why)?;
        }
        self.check_times("rules.revive.effects", &self.rules.revive.effects)?;
        for (name, item) in self.items.iter() {
            let key = |part| format!("items.{}.{part}.effects", name.get());
            if let Some(weapon) = &item.weapon {
                self.check_times(&key("weapon"), &weapon.effects)?;
            }
            if let Some(treatment) = &item.treatment {
                self.check_times(&key("treatment"), &treatment.effects)?;
            }
        }
        for (name, kind) in self.npcs.iter() {
            let key = |part| format!("npcs.{}.{part}", name.get());
            if let Some(weapon) = &kind.weapon {
                self.check_times(&key("weapon.effects"), &weapon.effects)?;
            }
            let hurts = kind.weapon.as_ref().is_some_and(|weapon| weapon.damage.get() > 0.0);
            let why = "a pin begins with a hit, so it needs a `weapon` that does damage";
            refuse_if(kind.pins && !hurts, &[&key("pins")], why)?;
        }
        let director = &self.rules.director;
        let why = "at 0 the director would never let a wave come";
        refuse_if(director.enabled && director.peak.get() <= 0.0, &["rules.director.peak"], why)
    }

    fn check_times(&self, key: &str, times: &EffectTimes) -> Checked {
        let known = Vec::from_iter(self.effects_to_give());
        times.keys().map(|name| &**name.get()).try_for_each(|name| {
            let why = format!("there is no effect `{name}`; there are {}", known.join(", "));
            refuse_if(!known.contains(&name), &[&format!("{key}.{name}")], why)
        })
    }
}
