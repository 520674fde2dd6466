//! The kinds of timed effect: those that a world defines, and the three that the rules apply.

use super::WorldConfig;
use super::value::*;
pub(crate) use secondwind_protocol::hud::{BUILT_IN_EFFECTS, INVULNERABLE, PINNED, WOUNDED};
use std::collections::BTreeMap;

/// Effects by name, each with how long it is given for. A time of 0 ends the effect.
pub(crate) type EffectTimes = BTreeMap<Id, Seconds>;

type Factor = Number<0, 1000>;

tables! {
    /// What an effect does to a body. A key that is left out changes nothing.
    #[derive(Copy)]
    pub(crate) Effect {
        /// Of walking, sprinting and crawling. At 0 the body cannot jump either.
        #[serde(default = "Number::<0, 300>::new::<100>")]
        speed_percent: Number<0, 300>,
        #[serde(default = "Factor::new::<100>")]
        damage_dealt_percent: Factor,
        /// The ring ignores it.
        #[serde(default = "Factor::new::<100>")]
        damage_taken_percent: Factor,
        /// Health that a standing body gains each second, or below 0 loses.
        #[serde(default = "Number::<-1_000_000, 1_000_000>::new::<0>")]
        health_per_second: Number<-1_000_000, 1_000_000>,
        /// That loss stops at this health. At 0 it can be lethal.
        #[serde(default)]
        least_health: Amount,
        #[serde(default = "super::rules::yes")]
        can_attack: bool,
        /// Whether the body can start or go on with a timed action, and place or drop items.
        #[serde(default = "super::rules::yes")]
        can_act: bool,
        /// Every standing player whose health is under this share of full has the effect.
        #[serde(default)]
        below_health_percent: Percent,
    }
}

impl Effect {
    const NOTHING: Effect = Effect {
        speed_percent: Number(100.0),
        damage_dealt_percent: Number(100.0),
        damage_taken_percent: Number(100.0),
        health_per_second: Number(0.0),
        least_health: Number(0.0),
        can_attack: true,
        can_act: true,
        below_health_percent: Number(0.0),
    };
}

impl WorldConfig {
    /// What the effect of this name does, if there is one.
    pub(crate) fn effect(&self, name: &str) -> Option<Effect> {
        let revive = &self.rules.revive;
        Some(match name {
            INVULNERABLE => Effect { damage_taken_percent: Number(0.0), ..Effect::NOTHING },
            WOUNDED => Effect {
                speed_percent: Number(100.0 - revive.wounded_speed_percent.get()),
                damage_dealt_percent: Number(100.0 - revive.wounded_damage_percent.get()),
                ..Effect::NOTHING
            },
            PINNED => Effect {
                speed_percent: Number(0.0),
                can_attack: false,
                can_act: false,
                ..Effect::NOTHING
            },
            _ => *self.effects.get(name)?,
        })
    }

    /// The effects that a key, a command or a script may give. Only an NPC's hold gives `pinned`.
    pub(crate) fn effects_to_give(&self) -> impl Iterator<Item = &str> {
        self.effects.keys().map(|name| &**name.get()).chain([INVULNERABLE, WOUNDED])
    }
}
