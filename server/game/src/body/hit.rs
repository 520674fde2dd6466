//! A hit that is waiting to be dealt, and what is remembered of it afterwards.

use crate::config::EffectTimes;
use crate::entity::{BodyId, PlayerId};
use crate::save::v1;
use crate::tick::ReplyId;
use glam::DVec3;
use secondwind_protocol::{BodyZone, Cause, Name};

#[derive(Clone, Debug)]
pub(crate) struct Hit {
    pub target: BodyId,
    pub amount: f64,
    pub cause: Cause,
    pub zone: BodyZone,
    pub by: Option<Attacker>,
    /// The direction from the target to the hit's source. A hazard has none.
    pub from: Option<DVec3>,
    /// The reply to the operator's command that made the hit, which is to say whether it landed.
    pub reply: Option<ReplyId>,
}

/// The attacker at the time of the attack. They may die or change sides before the hit lands.
#[derive(Clone, Debug)]
pub(crate) struct Attacker {
    pub id: BodyId,
    pub label: Name,
    pub side: Side,
    /// What their weapon gives to whoever it hurts.
    pub effects: EffectTimes,
}

/// Whom an attack was made for, which decides whom it can hurt.
#[derive(Clone, Debug)]
pub(crate) enum Side {
    Team(Name),
    /// The attack was made in a duel against this player.
    Duel(PlayerId),
    Npcs,
}

/// The cause and the attacker of a hit, kept so that a death can name them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Blow {
    pub cause: Cause,
    pub by: Option<Name>,
}

impl Hit {
    /// A hit by a fall, lava, water, the void or an effect.
    pub fn from_hazard(target: BodyId, cause: Cause, amount: f64) -> Self {
        let zone = if cause == Cause::Fall { BodyZone::LeftLeg } else { BodyZone::Torso };
        Self { target, amount, cause, zone, by: None, from: None, reply: None }
    }

    /// Whether it is a strike, a shot or a blast: what armour stops and what makes a wound bleed.
    pub fn is_violent(&self) -> bool {
        matches!(self.cause, Cause::Melee | Cause::Projectile | Cause::Explosion)
    }

    /// Whether it is what an effect takes over time, rather than something that has just struck.
    pub fn is_drain(&self) -> bool {
        self.cause == Cause::Effect
    }

    pub fn blow(&self) -> Blow {
        Blow { cause: self.cause, by: self.by.as_ref().map(|by| by.label.clone()) }
    }

    pub fn attacker(&self) -> Option<BodyId> {
        self.by.as_ref().map(|by| by.id)
    }
}

impl Blow {
    /// Stands in where no hit is to blame.
    pub const NONE: Blow = Blow { cause: Cause::Admin, by: None };

    pub fn to_row(&self) -> v1::Blow {
        v1::Blow { cause: self.cause, by: self.by.clone() }
    }

    pub fn from_row(row: v1::Blow) -> Self {
        Self { cause: row.cause, by: row.by }
    }
}
