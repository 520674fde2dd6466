//! An arrow, a bullet or a grenade, and the geometry of its flight.

use crate::body::Attacker;
use crate::config::Weapon;
use crate::entity::ProjectileId;
use crate::tick::Rewind;
use glam::DVec3;
use secondwind_protocol::movement::{EYES, GRENADE_GRAVITY, HEIGHT, WIDTH};
use secondwind_protocol::{Name, TICKS_PER_SECOND};

/// A ranged attack, as it is made.
pub(super) struct Launch<'a> {
    pub by: Attacker,
    /// The attacker's feet.
    pub from: DVec3,
    pub at: DVec3,
    pub weapon: &'a Weapon,
    pub fired_from: Name,
    pub rewind: Rewind,
}

#[derive(Clone, Debug)]
pub(crate) struct Projectile {
    pub id: ProjectileId,
    pub pos: DVec3,
    /// Blocks per tick.
    pub velocity: DVec3,
    /// Ticks of flight left. The last may be a part of one.
    pub flight: f64,
    pub by: Attacker,
    pub damage: f64,
    /// Only a grenade has a blast radius.
    pub blast_radius: Option<f64>,
    pub suppresses: bool,
    /// The item that fired it, or the kind of NPC.
    pub fired_from: Name,
    /// Throughout its flight, the projectile is tested against where bodies were this long ago, as
    /// its shooter saw them.
    pub rewind: Rewind,
}

impl Projectile {
    /// The projectile that a weapon fires, if it is ranged. Each axis of `scatter` is from -1 to 1.
    pub(super) fn launch(id: ProjectileId, launch: Launch, scatter: DVec3) -> Option<Self> {
        let Launch { by, from, at, weapon, fired_from, rewind } = launch;
        let shot = weapon.shot.as_ref()?;
        let pos = from + EYES;
        let speed = shot.speed.get() / f64::from(TICKS_PER_SECOND);
        let spread = libm::tan(shot.spread_degrees.get().to_radians());
        let aim = (at - pos).normalize_or(DVec3::X);
        let direction = (aim + scatter.clamp_length_max(1.0) * spread).normalize_or(aim);

        let blast_radius = shot.blast_radius.map(|radius| radius.get());
        let (velocity, flight) = match blast_radius {
            None => (direction * speed, shot.range.get() / speed),
            Some(_) => {
                let distance = at.distance(pos).min(shot.range.get());
                let ticks = (distance / speed).ceil().max(1.0);
                // A grenade is thrown upwards by as much as it will fall.
                let lift = DVec3::Y * GRENADE_GRAVITY * (ticks - 1.0) / 2.0;
                (direction * distance / ticks + lift, ticks)
            }
        };
        let damage = weapon.damage.get();
        Some(Self {
            id,
            pos,
            velocity,
            flight,
            by,
            damage,
            blast_radius,
            suppresses: weapon.suppresses,
            fired_from,
            rewind,
        })
    }
}

/// The lowest and the highest corner of the box round a body.
pub(super) fn corners(feet: DVec3) -> (DVec3, DVec3) {
    let half = DVec3::new(WIDTH, 0.0, WIDTH) / 2.0;
    (feet - half, feet + half + DVec3::Y * HEIGHT)
}

/// How far along `path`, from 0 to 1, it enters a body at `feet`.
pub(super) fn entry(from: DVec3, path: DVec3, feet: DVec3) -> Option<f64> {
    let (low, high) = corners(feet);
    let at_low = (low - from) / path;
    let at_high = (high - from) / path;
    let enters = at_low.min(at_high).max_element().max(0.0);
    let leaves = at_low.max(at_high).min_element().min(1.0);
    (enters <= leaves).then_some(enters)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_enters_a_body_at_its_near_face_or_not_at_all() {
        let feet = DVec3::new(5.3, 0.0, 0.0);
        let along_x = |y: f64, length: f64| entry(DVec3::Y * y, DVec3::X * length, feet);
        assert_eq!(along_x(1.0, 10.0), Some(0.5));
        assert_eq!(along_x(1.0, 4.9), None, "it falls short");
        assert_eq!(along_x(1.9, 10.0), None, "it passes overhead");
        assert_eq!(along_x(1.0, -10.0), None, "it flies away");
        assert_eq!(entry(feet + DVec3::Y, DVec3::X, feet), Some(0.0), "it starts inside");
    }
}
