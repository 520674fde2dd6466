//! What is in the air: projectiles, and the hits that have yet to be dealt.

use super::bodies::Bodies;
use super::projectile::{Launch, Projectile};
use crate::body::{Attacker, Body, History, Hit};
use crate::config::Rules;
use crate::entity::BodyId;
use crate::tick::Context;
use glam::DVec3;
use rand::RngExt;
use rand_pcg::Pcg32;
use secondwind_protocol::movement::{EYES, MIDDLE, WIDTH};
use secondwind_protocol::{Cause, CueKind};

/// The height of a swing, from the attacker's feet, and how far above or below that it may land.
const SWING_HEIGHT: f64 = 1.1;
const SWING_SPREAD: f64 = 0.55;

#[derive(Clone, Debug)]
pub(crate) struct Combat {
    pub(super) projectiles: Vec<Projectile>,
    /// The hits of this tick, until its damage phase.
    pub(super) hits: Vec<Hit>,
    pub(super) history: History,
    /// Decides where strikes and shots land. Nothing else in the rules is random.
    rng: Pcg32,
}

impl Combat {
    pub fn new(rng: Pcg32) -> Self {
        Self { projectiles: Vec::new(), hits: Vec::new(), history: History::default(), rng }
    }

    pub fn reseed(&mut self, rng: Pcg32) {
        self.rng = rng;
    }

    pub fn rng(&self) -> &Pcg32 {
        &self.rng
    }

    /// Adds hits, to be dealt in this tick's damage phase. It is the only way to hurt anyone.
    pub fn add_hits(&mut self, hits: impl IntoIterator<Item = Hit>) {
        self.hits.extend(hits);
    }

    /// Every projectile, oldest first.
    pub fn has_hits(&self) -> bool {
        !self.hits.is_empty()
    }

    pub fn projectiles(&self) -> &[Projectile] {
        &self.projectiles
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    /// Notes where the tick has left every body.
    pub fn record_history(&mut self, rules: &Rules, bodies: Bodies) {
        self.history.record(rules, bodies.iter());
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
        ctx: &mut Context,
        by: Attacker,
        from: DVec3,
        target: BodyId,
        body: Option<&Body>,
        amount: f64,
    ) {
        ctx.cue(CueKind::Swing, from + MIDDLE, Some(by.id));
        let up = self.rng.random_range(-1.0..1.0);
        let side = self.rng.random_range(-0.5..0.5);
        let Some(body) = body else { return };
        let point = body.pos().with_y(from.y + SWING_HEIGHT + SWING_SPREAD * up)
            + body.right() * side * WIDTH;
        let zone = body.zone_at(point);
        let from = Some(from - body.pos());
        let (cause, by) = (Cause::Melee, Some(by));
        self.hits.push(Hit { target, amount, cause, zone, by, from, reply: None });
    }

    /// Fires a ranged weapon. A grenade is thrown so as to land where it is aimed.
    pub(super) fn shoot(&mut self, ctx: &mut Context, launch: Launch) {
        ctx.cue(CueKind::Shot, launch.from + EYES, Some(launch.by.id));
        let scatter = DVec3::from_array(std::array::from_fn(|_| self.rng.random_range(-1.0..1.0)));
        self.projectiles.extend(Projectile::launch(ctx.new_id(), launch, scatter));
    }
}
