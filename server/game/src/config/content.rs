//! Items, NPC kinds and classes.

use super::effect::EffectTimes;
use super::map::Ration;
use super::value::*;

tables! {
    /// What an item does. One that is named like a block can be placed.
    pub(crate) Item {
        /// How many share a slot. Anything with durability takes a slot of its own.
        #[serde(default = "Whole::<1, 10_000>::new::<64>")]
        stack: Whole<1, 10_000>,
        /// Uses, or hits taken, before it stops working.
        durability: Option<Whole<1, 1_000_000>>,
        weapon: Option<Weapon>,
        armour: Option<Armour>,
        treatment: Option<Treatment>,
        revive: Option<ItemRevive>,
    }

    /// A player's weapon, or an NPC's attack.
    pub(crate) Weapon {
        damage: Amount,
        cooldown_seconds: Seconds,
        /// The item that each shot uses up. NPCs need none.
        ammo: Option<Id>,
        /// The ammunition that `revive.refill` tops up to.
        #[serde(default = "Count::new::<0>")]
        refill: Count,
        /// Whether the downed may use it under `down.last_stand`.
        #[serde(default)]
        sidearm: bool,
        /// Whether a near miss interrupts a timed action.
        #[serde(default)]
        suppresses: bool,
        /// Makes it a ranged weapon.
        shot: Option<Shot>,
        /// The effects that it gives to whoever it hurts, each with its seconds.
        #[serde(default)]
        effects: EffectTimes,
    }

    pub(crate) Shot {
        /// Blocks per second.
        speed: Number<1, 200>,
        range: Number<1, 256>,
        /// How far off its aim a shot may go.
        #[serde(default = "Number::<0, 45>::new::<0>")]
        spread_degrees: Number<0, 45>,
        /// Makes it a grenade: it flies in an arc, and its damage fades to nothing at this distance.
        blast_radius: Option<Number<1, 16>>,
    }

    pub(crate) Armour {
        slot: Slot,
        /// How much of a strike, shot or blast it stops. Worn pieces add up.
        percent: Percent,
    }

    pub(crate) Treatment {
        seconds: Seconds,
        /// Given to health and, under medical rules, to the worst zone.
        #[serde(default = "Amount::new::<0>")]
        heal: Amount,
        /// Whether it stops the worst zone's bleeding.
        #[serde(default)]
        stops_bleeding: bool,
        blood: Option<Infusion>,
        /// Makes it a dose, for a patient who is unconscious, not bleeding and not too weak.
        resilience: Option<Infusion>,
        /// The effects that it gives to the patient, each with its seconds. A time of 0 ends one.
        #[serde(default)]
        effects: EffectTimes,
    }

    /// An amount that is given evenly over a time.
    pub(crate) Infusion { amount: Amount, seconds: Seconds }

    pub(crate) ItemRevive { seconds: Seconds, health_percent: Percent }

    pub(crate) NpcKind {
        health: Health,
        #[serde(default = "hostile")]
        attitude: Attitude,
        /// Blocks per second.
        #[serde(default = "Speed::new::<4>")]
        speed: Speed,
        /// How far it notices a player who is in its view cone.
        #[serde(default = "Distance::new::<24>")]
        sight_range: Distance,
        /// How far it notices a player all round.
        #[serde(default = "Distance::new::<6>")]
        sense_range: Distance,
        /// How far it keeps a target.
        #[serde(default = "Distance::new::<28>")]
        tracking_range: Distance,
        /// The whole width of the view cone.
        #[serde(default = "Number::<0, 360>::new::<120>")]
        view_degrees: Number<0, 360>,
        /// How far from its home a target may be.
        #[serde(default = "Amount::new::<48>")]
        leash: Amount,
        /// How near it must be to strike.
        #[serde(default = "Number::<1, 16>::new::<2>")]
        strike_range: Number<1, 16>,
        /// How long it looks for a target that it has lost.
        #[serde(default = "Seconds::new::<3>")]
        search_seconds: Seconds,
        /// How long it goes on after a target that it finds no way to. It then takes another, or
        /// withdraws. With 0 it never gives up. With a weapon the default is 3.
        #[serde(default)]
        patience_seconds: Seconds,
        /// The share of its full health that it regains each second while it has withdrawn. With a
        /// weapon the default is 10.
        #[serde(default = "Percent::new::<0>")]
        recovery_percent: Percent,
        /// Whether it takes no damage from a player that it finds no way to, or may not chase. With a
        /// weapon the default is true.
        #[serde(default)]
        evades: bool,
        /// How far it keeps from other NPCs. With a weapon the default is 0.8.
        #[serde(default = "Number::<0, 2>::new::<0>")]
        spacing: Number<0, 2>,
        /// Whether it executes the downed, where `finisher.by_npcs` is on.
        #[serde(default)]
        finisher: bool,
        /// Whether it holds a player whom it hits, who is then helpless until they are freed.
        #[serde(default)]
        pins: bool,
        /// What a target must pass, in the order checked.
        #[serde(default = "every_filter")]
        filters: Vec<Filter>,
        /// Its attack, or the name of an item that is a weapon.
        #[cfg_attr(test, schemars(with = "Option<super::schema::WeaponOrItem>"))]
        weapon: Option<Weapon>,
    }

    pub(crate) Class {
        revive: Option<Cast>,
        /// What its players carry into a round, before their team's and the world's.
        #[serde(default)]
        loadout: Vec<Ration>,
    }

    /// A revive at range.
    pub(crate) Cast { seconds: Seconds, range: Distance, cooldown_seconds: Seconds }
}

choices! {
    Slot { Head, Chest, Legs, Feet }

    Attitude {
        /// Attacks on sight.
        Hostile,
        /// Attacks whoever hits it.
        Neutral,
        /// Never attacks.
        Passive,
    }

    Filter { Attitude, Range, ViewCone, LineOfSight, Leash, LifeState }
}

impl NpcKind {
    pub fn is_ranged(&self) -> bool {
        self.weapon.as_ref().is_some_and(|weapon| weapon.shot.is_some())
    }

    /// How near it must be to strike or shoot.
    pub fn attack_range(&self) -> f64 {
        match self.weapon.as_ref().and_then(|weapon| weapon.shot.as_ref()) {
            Some(shot) => shot.range.get() - 1.0,
            None => self.strike_range.get(),
        }
    }
}

impl Item {
    pub const INERT: Item = Item {
        stack: Whole(1),
        durability: None,
        weapon: None,
        armour: None,
        treatment: None,
        revive: None,
    };
}

fn hostile() -> Attitude {
    Attitude::Hostile
}

fn every_filter() -> Vec<Filter> {
    use Filter::*;
    vec![Attitude, Range, Leash, LifeState, ViewCone, LineOfSight]
}
