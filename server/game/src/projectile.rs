//! Arrows, bullets and grenades in flight. Blocks stop them, and shield from their blasts.

use crate::config::Weapon;
use crate::damage::Hit;
use crate::{Game, Grid};
use glam::DVec3;
use rand::RngExt;
use secondwind_protocol::movement::{EYES, HEIGHT, MIDDLE, WIDTH};
use secondwind_protocol::{Cause, EntityId, Interruption, Name, TICKS_PER_SECOND, sight};

/// How much faster a grenade falls each tick, in blocks per tick.
const ARC: f64 = 0.04;

#[derive(Debug)]
pub(crate) struct Projectile {
    pub id: EntityId,
    pub pos: DVec3,
    /// Blocks per tick.
    velocity: DVec3,
    /// Ticks of flight left. The last may be a part of one.
    flight: f64,
    by: (EntityId, Name),
    damage: f64,
    blast_radius: Option<f64>,
    suppresses: bool,
}

impl Game {
    /// Fires a ranged weapon from a body at `from`. A grenade is thrown so as to land at `at`.
    pub(crate) fn launch(&mut self, shooter: EntityId, from: DVec3, at: DVec3, weapon: &Weapon) {
        let Some(shot) = &weapon.shot else { return };
        let (pos, speed) = (from + EYES, shot.speed.get() / f64::from(TICKS_PER_SECOND));
        let scatter = DVec3::from_array(std::array::from_fn(|_| self.aim.random_range(-1.0..1.0)));
        let spread = libm::tan(shot.spread_degrees.get().to_radians());
        let aim = (at - pos).normalize_or(DVec3::X);
        let direction = (aim + scatter.clamp_length_max(1.0) * spread).normalize_or(aim);

        let blast_radius = shot.blast_radius.map(|radius| radius.get());
        let (velocity, flight) = match blast_radius {
            None => (direction * speed, shot.range.get() / speed),
            Some(_) => {
                let distance = at.distance(pos).min(shot.range.get());
                let ticks = (distance / speed).ceil().max(1.0);
                (direction * distance / ticks + DVec3::Y * ARC * (ticks - 1.0) / 2.0, ticks)
            }
        };
        let (id, by) = (self.new_id(), (shooter, self.label(shooter)));
        let (damage, suppresses) = (weapon.damage.get(), weapon.suppresses);
        self.projectiles.push(Projectile {
            id,
            pos,
            velocity,
            flight,
            by,
            damage,
            blast_radius,
            suppresses,
        });
    }

    pub(crate) fn fly_projectiles(&mut self) {
        if !self.projectiles.is_empty() {
            let players = self.players.iter().map(|player| player.id);
            let ids = players.chain(self.npcs.iter().map(|npc| npc.id));
            let bodies = ids.filter_map(|id| Some((self.position_of(id)? + MIDDLE, id))).collect();
            let mut flying = std::mem::take(&mut self.projectiles);
            flying.retain_mut(|projectile| self.fly(projectile, &bodies));
            self.projectiles = flying;
        }
    }

    /// One tick of flight. Returns whether there will be another.
    fn fly(&mut self, projectile: &mut Projectile, bodies: &Grid<EntityId>) -> bool {
        let (from, mut path) = (projectile.pos, projectile.velocity * projectile.flight.min(1.0));
        let wall = sight::obstruction(&self.terrain, from, from + path);
        // It stops just short, so that a blast starts outside the block.
        path *= wall.map_or(1.0, |along| along * 0.999);
        projectile.flight -= 1.0;
        let spent = wall.is_some() || projectile.flight <= 0.0;

        if let Some(radius) = projectile.blast_radius {
            (projectile.pos, projectile.velocity.y) = (from + path, projectile.velocity.y - ARC);
            if spent {
                self.explode(projectile, radius, bodies);
            }
            return !spent;
        }

        let (shooter, miss) = (projectile.by.0, self.world.rules.combat.suppress_range.get());
        let near = bodies.within(from + path / 2.0, path.length() / 2.0 + miss.max(HEIGHT));
        let near =
            near.map(|(_, &id)| id).filter(|&id| id != shooter && self.may_hurt(shooter, id));
        let near: Vec<(EntityId, DVec3)> =
            near.filter_map(|id| Some((id, self.position_of(id)?))).collect();
        let crossings = near.iter().filter_map(|&(id, pos)| Some((entry(from, path, pos)?, id)));
        let struck = crossings.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        if let Some((along, target)) = struck {
            path *= along;
            self.land(projectile, target, from + path, Cause::Projectile, projectile.damage);
        }
        for (id, pos) in near.into_iter().filter(|_| projectile.suppresses) {
            // Only a shot that has gone past has missed.
            let along = (pos + MIDDLE - from).dot(path) / path.length_squared();
            let passed =
                (0.0..1.0).contains(&along) && (from + path * along).distance(pos + MIDDLE) <= miss;
            if passed && struck.is_none_or(|(_, target)| target != id) {
                self.shake(id, Interruption::Suppressed);
            }
        }
        projectile.pos = from + path;
        !spent && struck.is_none()
    }

    fn explode(&mut self, grenade: &Projectile, radius: f64, bodies: &Grid<EntityId>) {
        for (_, &id) in bodies.within(grenade.pos, radius + HEIGHT) {
            let Some(pos) = self.position_of(id) else { continue };
            let (low, high) = corners(pos);
            let nearest = grenade.pos.clamp(low, high);
            let share = 1.0 - nearest.distance(grenade.pos) / radius;
            if share > 0.0 && sight::obstruction(&self.terrain, grenade.pos, pos + MIDDLE).is_none()
            {
                self.land(grenade, id, nearest, Cause::Explosion, grenade.damage * share);
            }
        }
    }

    fn land(
        &mut self,
        projectile: &Projectile,
        target: EntityId,
        point: DVec3,
        cause: Cause,
        amount: f64,
    ) {
        if let Some(figure) = self.figure_of(target) {
            let (zone, by) = (figure.zone_at(point), Some(projectile.by.clone()));
            self.hits.push(Hit { target, amount, cause, zone, by });
        }
    }
}

fn corners(feet: DVec3) -> (DVec3, DVec3) {
    let half = DVec3::new(WIDTH, 0.0, WIDTH) / 2.0;
    (feet - half, feet + half + DVec3::Y * HEIGHT)
}

/// How far along `path`, from 0 to 1, it enters a body at `feet`.
fn entry(from: DVec3, path: DVec3, feet: DVec3) -> Option<f64> {
    let (low, high) = corners(feet);
    let (a, b) = ((low - from) / path, (high - from) / path);
    let (enters, leaves) = (a.min(b).max_element().max(0.0), a.max(b).min_element().min(1.0));
    (enters <= leaves).then_some(enters)
}
