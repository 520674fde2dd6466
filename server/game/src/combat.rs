//! Attacks: who may make one, and where on a body it lands.

use crate::Game;
use crate::config::Weapon;
use crate::damage::Hit;
use crate::life::Life;
use crate::motion::Figure;
use crate::task::require;
use glam::DVec3;
use rand::RngExt;
use secondwind_protocol::Refusal::{self, *};
use secondwind_protocol::movement::{self, WIDTH};
use secondwind_protocol::{BodyZone, Cause, EntityId, Interruption, Ticks};

/// Heights on a body, from its feet.
const HIPS: f64 = 0.75;
const NECK: f64 = 1.5;
/// Half the width of the torso. The arms are outside it.
const CHEST: f64 = 0.18;
/// The height of a swing, from the attacker's feet, and how far above or below it may land.
const SWING: (f64, f64) = (1.1, 0.55);

impl Figure {
    /// The zone of the body that is nearest to `point`.
    pub(crate) fn zone_at(&self, point: DVec3) -> BodyZone {
        let offset = point - self.body.pos;
        let right = offset.dot(self.right());
        match (offset.y, right > 0.0) {
            (NECK.., _) => BodyZone::Head,
            (..HIPS, true) => BodyZone::RightLeg,
            (..HIPS, false) => BodyZone::LeftLeg,
            _ if right.abs() <= CHEST => BodyZone::Torso,
            (_, true) => BodyZone::RightArm,
            (_, false) => BodyZone::LeftArm,
        }
    }

    fn right(&self) -> DVec3 {
        movement::direction_of(self.facing).cross(DVec3::Y)
    }
}

impl Game {
    /// Whether a player's state lets them take up or use this weapon, or something that is none.
    pub(crate) fn check_armed(&self, id: EntityId, weapon: Option<&Weapon>) -> Result<(), Refusal> {
        match self.players[id].life {
            Life::Alive | Life::Duelling { .. } => Ok(()),
            Life::Downed(_) => require(
                self.world.rules.down.last_stand && weapon.is_some_and(|held| held.sidearm),
                Downed,
            ),
            Life::Dead(_) => Err(Dead),
        }
    }

    pub(crate) fn strike(&mut self, id: EntityId, target: EntityId) -> Result<(), Refusal> {
        let (world, player) = (self.world.clone(), &self.players[id]);
        let rules = &world.rules.combat;
        let weapon = player.inventory.weapon(&world).filter(|weapon| weapon.shot.is_none());
        self.check_armed(id, weapon)?;
        let place = self.position_of(target).filter(|_| target != id).ok_or(NoTarget)?;
        self.check_range(player.pos(), place, rules.strike_range.get())?;
        let (damage, cooldown) = weapon.map_or((rules.fist_damage, rules.fist_seconds), |weapon| {
            (weapon.damage, weapon.cooldown_seconds)
        });
        let from = player.pos();
        self.commit_to_attack(id, weapon, cooldown.ticks())?;
        self.swing(id, from, target, damage.get());
        Ok(())
    }

    pub(crate) fn shoot(&mut self, id: EntityId, at: DVec3) -> Result<(), Refusal> {
        let (world, player) = (self.world.clone(), &self.players[id]);
        let weapon = player.inventory.weapon(&world).filter(|weapon| weapon.shot.is_some());
        self.check_armed(id, weapon)?;
        let (weapon, from) = (weapon.ok_or(NoItem)?, player.pos());
        require((at - from - movement::EYES).try_normalize().is_some(), NoTarget)?;
        self.commit_to_attack(id, Some(weapon), weapon.cooldown_seconds.ticks())?;
        self.launch(id, from, at, weapon);
        Ok(())
    }

    /// Pays for an attack: the wait, the wear, the ammunition and any timed action being held.
    fn commit_to_attack(
        &mut self,
        id: EntityId,
        weapon: Option<&Weapon>,
        wait: Ticks,
    ) -> Result<(), Refusal> {
        let player = &mut self.players[id];
        let ammo = weapon.and_then(|weapon| weapon.ammo.as_ref());
        require(ammo.is_none_or(|ammo| player.inventory.has(ammo.get())), NoItem)?;
        require(player.effects.attack_ready <= self.now, Cooldown)?;
        player.effects.attack_ready = self.now + wait.max(Ticks(1));
        if weapon.is_some() && player.down().is_none() {
            player.inventory.wear_weapon(&self.world);
        }
        ammo.into_iter().for_each(|ammo| player.inventory.spend(ammo.get()));
        self.interrupt(id, Interruption::Released);
        Ok(())
    }

    /// A melee hit by a body at `from`. From higher ground it lands higher.
    pub(crate) fn swing(&mut self, attacker: EntityId, from: DVec3, target: EntityId, amount: f64) {
        let (up, side) = (self.aim.random_range(-1.0..1.0), self.aim.random_range(-0.5..0.5));
        let Some(figure) = self.figure_of(target) else { return };
        let point =
            figure.body.pos.with_y(from.y + SWING.0 + SWING.1 * up) + figure.right() * side * WIDTH;
        let (zone, by) = (figure.zone_at(point), Some((attacker, self.label(attacker))));
        self.hits.push(Hit { target, amount, cause: Cause::Melee, zone, by });
    }
}
