//! What is in the air: projectiles, and the hits that have yet to be dealt.

use super::projectile::Projectile;
use crate::body::{Attacker, Body, Hit};
use crate::config::Weapon;
use crate::entity::{BodyId, ProjectileId};
use crate::tick::Context;
use glam::DVec3;
use rand::RngExt;
use rand_pcg::Pcg32;
use secondwind_protocol::Cause;
use secondwind_protocol::movement::WIDTH;

/// The height of a swing, from the attacker's feet, and how far above or below that it may land.
const SWING_HEIGHT: f64 = 1.1;
const SWING_SPREAD: f64 = 0.55;

#[derive(Debug)]
pub(crate) struct Combat {
    pub(super) projectiles: Vec<Projectile>,
    /// The hits of this tick, until its damage phase.
    pub(super) hits: Vec<Hit>,
    /// Decides where strikes and shots land. Nothing else in the rules is random.
    rng: Pcg32,
}

impl Combat {
    pub fn new(rng: Pcg32) -> Self {
        Self { projectiles: Vec::new(), hits: Vec::new(), rng }
    }

    pub fn rng(&self) -> &Pcg32 {
        &self.rng
    }

    /// Adds hits, to be dealt in this tick's damage phase. It is the only way to hurt anyone.
    pub fn add_hits(&mut self, hits: impl IntoIterator<Item = Hit>) {
        self.hits.extend(hits);
    }

    /// Each projectile's id and position, oldest first.
    pub fn projectiles(&self) -> impl Iterator<Item = (ProjectileId, DVec3)> {
        self.projectiles.iter().map(|projectile| (projectile.id, projectile.pos))
    }

    pub fn clear_projectiles(&mut self) {
        self.projectiles.clear();
    }

    /// Drops all that a player has in the air or coming to them, because they are being deleted.
    pub fn forget(&mut self, player: BodyId) {
        self.projectiles.retain(|projectile| projectile.by.id != player);
        self.hits.retain(|hit| hit.target != player && hit.attacker() != Some(player));
    }

    /// A melee hit from feet at `from`. From higher ground it lands higher. It misses a target that
    /// has no body in the world.
    pub(super) fn swing(
        &mut self,
        by: Attacker,
        from: DVec3,
        target: BodyId,
        body: Option<&Body>,
        amount: f64,
    ) {
        let up = self.rng.random_range(-1.0..1.0);
        let side = self.rng.random_range(-0.5..0.5);
        let Some(body) = body else { return };
        let point = body.pos().with_y(from.y + SWING_HEIGHT + SWING_SPREAD * up)
            + body.right() * side * WIDTH;
        let zone = body.zone_at(point);
        self.hits.push(Hit { target, amount, cause: Cause::Melee, zone, by: Some(by) });
    }

    /// Fires a ranged weapon from feet at `from`. A grenade is thrown so as to land at `at`.
    pub(super) fn shoot(
        &mut self,
        ctx: &mut Context,
        by: Attacker,
        from: DVec3,
        at: DVec3,
        weapon: &Weapon,
    ) {
        let scatter = DVec3::from_array(std::array::from_fn(|_| self.rng.random_range(-1.0..1.0)));
        self.projectiles.extend(Projectile::launch(ctx.new_id(), by, from, at, scatter, weapon));
    }
}
