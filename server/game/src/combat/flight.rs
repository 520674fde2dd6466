//! The projectiles' phase of a tick. Blocks stop them, and shield from their blasts.

use super::bodies::Bodies;
use super::projectile::{self, Projectile};
use super::state::Combat;
use crate::body::{History, Hit};
use crate::config::Rules;
use crate::entity::BodyId;
use crate::life::{Playfield, interrupt};
use crate::npc::Npcs;
use crate::tick::Context;
use crate::world::{Grid, Terrain};
use glam::DVec3;
use secondwind_protocol::movement::{FASTEST_FALL, GRENADE_GRAVITY, HEIGHT, MIDDLE};
use secondwind_protocol::{Cause, CueKind, Interruption, sight};

/// The world that projectiles fly through, and their effects so far in this tick.
struct Airspace<'a> {
    terrain: &'a Terrain,
    rules: &'a Rules,
    bodies: Bodies<'a>,
    history: &'a History,
    /// The middle of each body.
    grid: Grid<BodyId>,
    hits: &'a mut Vec<Hit>,
    /// The bodies that a suppressing shot has just missed.
    suppressed: Vec<BodyId>,
    cues: Vec<(CueKind, DVec3)>,
}

/// How a shot or a blast lands on a body.
struct Landing {
    /// Where, from its feet.
    on_body: DVec3,
    /// The direction that it comes from.
    from: DVec3,
    cause: Cause,
    amount: f64,
}

pub(crate) fn fly(combat: &mut Combat, field: &mut Playfield, npcs: &Npcs, ctx: &mut Context) {
    if combat.projectiles.is_empty() {
        return;
    }
    let bodies = Bodies::new(&field.players, npcs);
    let mut airspace = Airspace {
        terrain: &field.terrain,
        rules: ctx.rules(),
        bodies,
        history: &combat.history,
        grid: bodies.iter().map(|(id, body)| (body.pos() + MIDDLE, id)).collect(),
        hits: &mut combat.hits,
        suppressed: Vec::new(),
        cues: Vec::new(),
    };
    combat.projectiles.retain_mut(|projectile| airspace.advance(projectile));
    for (kind, at) in airspace.cues {
        ctx.cue(kind, at, None);
    }
    for id in airspace.suppressed {
        interrupt::flinch(field, ctx, id.into(), Interruption::Suppressed);
    }
}

impl Airspace<'_> {
    /// Flies a projectile for one tick. Returns whether it is still in flight.
    fn advance(&mut self, projectile: &mut Projectile) -> bool {
        let from = projectile.pos;
        let mut path = projectile.velocity * projectile.flight.min(1.0);
        let wall = sight::obstruction(self.terrain, from, from + path);
        // The projectile stops just short, so that a blast starts outside the block.
        path *= wall.map_or(1.0, |along| along * 0.999);
        projectile.flight -= 1.0;
        let is_spent = wall.is_some() || projectile.flight <= 0.0;

        let Some(radius) = projectile.blast_radius else {
            let has_struck = self.fly_straight(projectile, path);
            if wall.is_some() && !has_struck {
                self.cues.push((CueKind::Impact, projectile.pos));
            }
            return !is_spent && !has_struck;
        };
        projectile.pos = from + path;
        projectile.velocity.y -= GRENADE_GRAVITY;
        if is_spent {
            self.explode(projectile, radius);
        }
        !is_spent
    }

    /// Moves a shot along `path`, as far as the first body that it may hurt. Returns whether it met one.
    fn fly_straight(&mut self, shot: &mut Projectile, mut path: DVec3) -> bool {
        let from = shot.pos;
        let near_miss = self.rules.combat.suppress_range.get();
        let since_seen = shot.rewind.ticks() * FASTEST_FALL;
        let radius = path.length() / 2.0 + near_miss.max(HEIGHT) + since_seen;
        let near: Vec<(BodyId, DVec3)> = self
            .grid
            .within(from + path / 2.0, radius)
            .filter(|&(_, &id)| id != shot.by.id && self.bodies.may_hurt(self.rules, &shot.by, id))
            .filter_map(|(_, &id)| {
                Some((id, self.history.pos(id, self.bodies.get(id)?, shot.rewind)))
            })
            .collect();

        let crossings = near
            .iter()
            .filter_map(|&(id, pos)| Some((projectile::entry(from, path, pos)?, id, pos)));
        let struck = crossings.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        if let Some((along, target, pos)) = struck {
            path *= along;
            let (cause, amount) = (Cause::Projectile, shot.damage);
            let landing =
                Landing { on_body: from + path - pos, from: -shot.velocity, cause, amount };
            self.add_hit(shot, target, landing);
        }
        if shot.suppresses {
            for (id, pos) in near {
                // Only a shot that has gone past, with no wall between, has missed.
                let along = (pos + MIDDLE - from).dot(path) / path.length_squared();
                let nearest = from + path * along;
                let has_passed = (0.0..1.0).contains(&along)
                    && nearest.distance(pos + MIDDLE) <= near_miss
                    && sight::obstruction(self.terrain, nearest, pos + MIDDLE).is_none();
                if has_passed && struck.is_none_or(|(_, target, _)| target != id) {
                    self.suppressed.push(id);
                }
            }
        }
        shot.pos = from + path;
        struck.is_some()
    }

    /// A blast is never rewound, since its victims have watched the grenade come.
    fn explode(&mut self, grenade: &Projectile, radius: f64) {
        self.cues.push((CueKind::Blast, grenade.pos));
        let near: Vec<BodyId> =
            self.grid.within(grenade.pos, radius + HEIGHT).map(|(_, &id)| id).collect();
        for id in near {
            let Some(pos) = self.bodies.pos(id) else { continue };
            let (low, high) = projectile::corners(pos);
            let nearest = grenade.pos.clamp(low, high);
            let share = 1.0 - nearest.distance(grenade.pos) / radius;
            if share > 0.0 && sight::obstruction(self.terrain, grenade.pos, pos + MIDDLE).is_none()
            {
                let (cause, amount) = (Cause::Explosion, grenade.damage * share);
                let from = grenade.pos - pos - MIDDLE;
                self.add_hit(grenade, id, Landing { on_body: nearest - pos, from, cause, amount });
            }
        }
    }

    fn add_hit(&mut self, projectile: &Projectile, target: BodyId, blow: Landing) {
        if let Some(body) = self.bodies.get(target) {
            let Landing { on_body, from, cause, amount } = blow;
            let zone = body.zone_at(body.pos() + on_body);
            let by = Some(projectile.by.clone());
            self.hits.push(Hit { target, amount, cause, zone, by, from: Some(from), reply: None });
        }
    }
}
