//! A moving body, and what the world does to it: falls, lava, drowning and the void.

use crate::config::Hazards;
use crate::save::v1;
use crate::world::Terrain;
use glam::DVec3;
use secondwind_protocol::movement::{self, EYES, Gait, HALF_CHEST, HIPS, Input, NECK};
use secondwind_protocol::{Block, BlockPos, Blocks, BodyZone, Cause, Tick};

/// The physical part of a player or an NPC.
#[derive(Clone, Debug)]
pub(crate) struct Body {
    motion: movement::Body,
    facing: u8,
    /// Ticks since it last breathed.
    submerged: u32,
    /// Ticks until lava, water or the void can hurt it again.
    hazard_cooldown: u32,
    /// Whether it was in lava when the hazards were last applied, and has not been put elsewhere.
    in_lava: bool,
    /// Counts the times that it has been put somewhere at once. It wraps, and is not saved.
    teleports: u8,
}

impl Body {
    pub fn at(pos: DVec3) -> Self {
        let motion = movement::Body::at(pos);
        Self { motion, facing: 0, submerged: 0, hazard_cooldown: 0, in_lava: false, teleports: 0 }
    }

    /// Where its feet are.
    pub fn pos(&self) -> DVec3 {
        self.motion.pos
    }

    /// What a client needs in order to predict its next step.
    pub fn motion(&self) -> movement::Body {
        self.motion
    }

    pub fn facing(&self) -> u8 {
        self.facing
    }

    pub fn face(&mut self, facing: u8) {
        self.facing = facing;
    }

    /// Carries it to somewhere near, and leaves it at rest.
    pub fn carry(&mut self, pos: DVec3) {
        self.motion = movement::Body::at(pos);
    }

    /// Puts it somewhere at once, without passing through what lies between.
    pub fn teleport(&mut self, pos: DVec3) {
        self.carry(pos);
        self.in_lava = false;
        self.teleports = self.teleports.wrapping_add(1);
    }

    pub fn teleports(&self) -> u8 {
        self.teleports
    }

    pub fn was_in_lava(&self) -> bool {
        self.in_lava
    }

    /// The tick on which its breath runs out, or ran out, if its head is under water.
    pub fn breath_ends(&self, now: Tick, rules: &Hazards) -> Option<Tick> {
        let went_under = Tick(now.0.saturating_sub(self.submerged.into()));
        (self.submerged > 0).then(|| went_under + rules.breath_seconds.ticks())
    }

    /// Gives it a full breath, and forgets when a hazard last hurt it.
    pub fn refresh(&mut self) {
        self.submerged = 0;
        self.hazard_cooldown = 0;
    }

    /// Whether another tick with no input would change nothing, if the last one did not move it.
    pub fn is_at_rest(&self) -> bool {
        self.motion.rise == 0.0 && self.submerged == 0 && self.hazard_cooldown == 0
    }

    /// One tick of movement. `hurt` is told of the damage that the world deals for it.
    pub fn step(
        &mut self,
        terrain: &Terrain,
        rules: &Hazards,
        input: Input,
        gait: Gait,
        mut hurt: impl FnMut(Cause, f64),
    ) {
        self.travel(terrain, rules, input, gait, &mut hurt);
        self.suffer_hazards(terrain, rules, hurt);
    }

    /// The movement step alone, with the damage of any landing.
    pub fn travel(
        &mut self,
        terrain: &Terrain,
        rules: &Hazards,
        input: Input,
        gait: Gait,
        mut hurt: impl FnMut(Cause, f64),
    ) {
        let fell = movement::step(terrain, &mut self.motion, input, gait);
        if fell == 0.0 {
            return;
        }
        // The height is rounded, since a sum over many ticks is never quite whole.
        let too_far = (fell * 1e3).round() / 1e3 - rules.safe_fall.get();
        if too_far > 0.0 {
            hurt(Cause::Fall, too_far * rules.fall_damage.get());
        }
    }

    /// Applies one tick of damage from the hazards that the body is in.
    pub fn suffer_hazards(
        &mut self,
        terrain: &Terrain,
        rules: &Hazards,
        mut hurt: impl FnMut(Cause, f64),
    ) {
        let pos = self.pos();
        let under_water = terrain.block(BlockPos::of(pos + EYES)) == Block::Water;
        self.submerged = if under_water { self.submerged.saturating_add(1) } else { 0 };
        let (cells, is_lava) = (movement::cells(pos), |block| block == Block::Lava);
        self.in_lava = terrain.ground_has(cells, is_lava);
        self.hazard_cooldown = self.hazard_cooldown.saturating_sub(1);
        if self.hazard_cooldown > 0 {
            return;
        }
        if pos.y < 0.0 {
            hurt(Cause::Void, rules.void_damage.get());
        } else if self.in_lava && terrain.any_in(cells, is_lava) {
            // A gravestone covers the lava in its cell.
            hurt(Cause::Lava, rules.lava_damage.get());
        } else if self.submerged > rules.breath_seconds.ticks().0 {
            hurt(Cause::Drowning, rules.drowning_damage.get());
        } else {
            return;
        }
        self.hazard_cooldown = rules.every_seconds.ticks().0.max(1);
    }

    /// The direction of its right hand.
    pub fn right(&self) -> DVec3 {
        movement::direction_of(self.facing).cross(DVec3::Y)
    }

    /// The zone of the body that is nearest to `point`.
    pub fn zone_at(&self, point: DVec3) -> BodyZone {
        let offset = point - self.pos();
        let rightwards = offset.dot(self.right());
        if offset.y >= NECK {
            BodyZone::Head
        } else if offset.y < HIPS {
            if rightwards > 0.0 { BodyZone::RightLeg } else { BodyZone::LeftLeg }
        } else if rightwards.abs() <= HALF_CHEST {
            BodyZone::Torso
        } else if rightwards > 0.0 {
            BodyZone::RightArm
        } else {
            BodyZone::LeftArm
        }
    }

    pub fn to_row(&self) -> v1::Body {
        let movement::Body { pos, rise, fallen } = self.motion;
        v1::Body {
            motion: v1::Motion { pos, rise, fallen },
            facing: self.facing,
            submerged: self.submerged,
            respite: self.hazard_cooldown,
            in_lava: self.in_lava,
        }
    }

    pub fn from_row(row: v1::Body) -> Self {
        let v1::Motion { pos, rise, fallen } = row.motion;
        Self {
            motion: movement::Body { pos, rise, fallen },
            facing: row.facing,
            submerged: row.submerged,
            hazard_cooldown: row.respite,
            in_lava: row.in_lava,
            teleports: 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_zone_follows_the_height_and_the_way_that_the_body_faces() {
        let mut body = Body::at(DVec3::ZERO);
        let zones = |body: &Body| {
            [(1.6, 0.25), (1.0, 0.1), (1.0, 0.25), (0.3, 0.1)]
                .map(|(y, z)| body.zone_at(DVec3::new(0.0, y, z)))
        };
        use BodyZone::*;
        assert_eq!(zones(&body), [Head, Torso, RightArm, RightLeg]);
        body.face(128);
        assert_eq!(zones(&body), [Head, Torso, LeftArm, LeftLeg]);
    }
}
