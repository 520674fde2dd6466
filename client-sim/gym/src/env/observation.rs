//! Turns a client's view into arrays. Nothing here can reach the server, so nothing can leak.

use super::choice::{self, Aid};
use super::surroundings::{ENTITY_ROWS, SQUAD_ROWS, Surroundings, Teammate};
use super::vision::Vision;
use secondwind_sim::protocol::hud::{Goal, Revives, Work};
use secondwind_sim::protocol::{DVec3, LifeState, Look, Stance, WorkKind, movement};
use secondwind_sim::{Seen, View};

// The values that are scaled to 1 in a column. Larger values are cut off there.
const FAR_BLOCKS: f64 = 32.0;
const FAST_BLOCKS_PER_SECOND: f64 = 8.0;
const MUCH_HEALTH: f64 = 200.0;
const MUCH_AMMO: f64 = 100.0;
const FULL_VITALS: f32 = 100.0;
const HEAVY_BLEEDING: f32 = 4.0;

/// Declares a row of numbers, so that each column's name stands beside its value.
macro_rules! row {
    ($(#[$doc:meta])* $name:ident { $($column:ident),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Default)]
        pub struct $name { $($column: f64),* }

        impl $name {
            pub const COLUMNS: &[&str] = &[$(stringify!($column)),*];

            fn write(&self, out: &mut Vec<u8>) {
                let values = [$(self.$column),*];
                let bytes = values.map(|value| (value as f32).clamp(-1.0, 1.0).to_ne_bytes());
                out.extend_from_slice(bytes.as_flattened());
            }
        }
    };
}

row! {
    /// The player's own body, and the round's objective.
    Body {
        alive, downed, dead, health, x, y, z, on_ground, swimming, invulnerable, attack_range, ammo,
        working, progress, revives_work, has_goal, goal_east, goal_south, goal_distance, ring_depth,
        clear_east, clear_south_east, clear_south, clear_south_west, clear_west, clear_north_west,
        clear_north, clear_north_east,
    }
}

row! {
    /// An entity in sight.
    Entity {
        present, dx, dy, dz, distance, vx, vz, enemy, teammate, player, npc, item, projectile, downed,
        working, amount,
    }
}

row! {
    /// A member of the squad.
    Member {
        present, downed, dead, health, east, south, dy, distance, time_left, helped, in_reach,
        needs_revive, needs_bandage, needs_transfusion, needs_dose, blood, resilience, bleeding,
    }
}

/// The observations of some agents, one after another, as the bytes of NumPy arrays.
#[derive(Clone, Debug, Default)]
pub struct Observations {
    pub body: Vec<u8>,
    pub blocks: Vec<u8>,
    pub entities: Vec<u8>,
    pub squad: Vec<u8>,
    pub action_mask: Vec<u8>,
}

impl Observations {
    /// Empties the arrays, and keeps their memory.
    pub fn clear(&mut self) {
        let Self { body, blocks, entities, squad, action_mask } = self;
        for array in [body, blocks, entities, squad, action_mask] {
            array.clear();
        }
    }

    /// Adds one agent's observation.
    pub fn push(&mut self, view: &View, vision: &Vision, around: &Surroundings) {
        Body::of(view, vision).unwrap_or_default().write(&mut self.body);
        self.blocks.extend_from_slice(vision.blocks());

        for (row, seen) in around.entities.iter().enumerate() {
            Entity::of(view, seen, row < around.enemies).write(&mut self.entities);
        }
        pad(&mut self.entities, (ENTITY_ROWS - around.entities.len()) * Entity::COLUMNS.len());

        for mate in &around.squad {
            Member::of(view, mate).unwrap_or_default().write(&mut self.squad);
        }
        pad(&mut self.squad, (SQUAD_ROWS - around.squad.len()) * Member::COLUMNS.len());

        self.action_mask.extend(choice::on_offer(view, around).map(u8::from));
    }
}

impl Body {
    fn of(view: &View, vision: &Vision) -> Option<Self> {
        let (me, status) = view.me().zip(view.status())?;
        let (pos, now, terrain) = (view.position(), view.now(), view.terrain());
        let border = f64::from(view.briefing().border.max(1));
        let ammo = view.weapon().and_then(|weapon| weapon.ammo.as_ref());
        let rounds = status.inventory.iter().filter(|stack| Some(&stack.item) == ammo);
        let goal = goal(view).map(|goal| (goal - pos).with_y(0.0));
        let bearing = goal.unwrap_or_default().normalize_or_zero();
        let clear = vision.clear();
        Some(Self {
            alive: flag(me.state == LifeState::Alive),
            downed: flag(me.state == LifeState::Downed),
            dead: flag(me.state == LifeState::Dead),
            health: share_of_health(view, status.health),
            x: pos.x / border,
            y: (pos.y - view.briefing().spawn.y) / FAR_BLOCKS,
            z: pos.z / border,
            on_ground: flag(movement::on_ground(terrain, pos)),
            swimming: flag(movement::swimming(terrain, pos)),
            invulnerable: flag(now < status.invulnerable_until),
            attack_range: choice::attack_range(view) / FAR_BLOCKS,
            ammo: rounds.map(|stack| f64::from(stack.count)).sum::<f64>() / MUCH_AMMO,
            working: flag(status.work.is_some()),
            progress: status.work.and_then(|work| progress(view, work)).unwrap_or(0.0),
            revives_work: flag(view.round().is_none_or(|round| round.revives != Revives::Off)),
            has_goal: flag(goal.is_some()),
            goal_east: bearing.x,
            goal_south: bearing.z,
            goal_distance: goal.unwrap_or_default().length() / FAR_BLOCKS,
            ring_depth: view.ring().map_or(1.0, |ring| ring.at(now).depth(pos) / FAR_BLOCKS),
            clear_east: clear[0],
            clear_south_east: clear[1],
            clear_south: clear[2],
            clear_south_west: clear[3],
            clear_west: clear[4],
            clear_north_west: clear[5],
            clear_north: clear[6],
            clear_north_east: clear[7],
        })
    }
}

impl Entity {
    fn of(view: &View, seen: &Seen, is_enemy: bool) -> Self {
        let offset = (seen.pos - view.position()) / FAR_BLOCKS;
        let is_player = seen.look == Look::Player;
        Self {
            present: 1.0,
            dx: offset.x,
            dy: offset.y,
            dz: offset.z,
            distance: offset.length(),
            vx: seen.velocity.x / FAST_BLOCKS_PER_SECOND,
            vz: seen.velocity.z / FAST_BLOCKS_PER_SECOND,
            enemy: flag(is_enemy),
            teammate: flag(is_player && view.teammates().any(|card| card.id == seen.id)),
            player: flag(is_player),
            npc: flag(matches!(seen.look, Look::Npc(_))),
            item: flag(matches!(seen.look, Look::Item(_))),
            projectile: flag(seen.look == Look::Projectile),
            downed: flag(seen.stance != Stance::Standing),
            working: flag(seen.work.is_some()),
            amount: f64::from(seen.amount) / MUCH_HEALTH,
        }
    }
}

impl Member {
    fn of(view: &View, member: &Teammate) -> Option<Self> {
        let mate = view.card(member.id)?.mate.as_ref()?;
        let own = view.status().filter(|status| status.id == member.id).map(|status| status.health);
        let health = own.or_else(|| view.teammate_body(member.id).map(|(_, health)| health));
        let offset = member.place.map_or(DVec3::ZERO, |place| place - view.position());
        let bearing = offset.with_y(0.0).normalize_or_zero();
        let time_left = mate.marker.map(|marker| {
            marker.countdown.map_or(1.0, |countdown| {
                let (left, total) = countdown.left_of_total(view.now());
                f64::from(left.0) / f64::from(total.0.max(1))
            })
        });
        let advice = view.offers().iter().find(|offer| offer.advised && offer.target == member.id);
        let needs = |aid: Aid| flag(advice.is_some_and(|offer| aid.is_in(view, offer)));
        let vitals = mate.vitals.as_ref();
        Some(Self {
            present: 1.0,
            downed: flag(member.state == LifeState::Downed),
            dead: flag(member.state == LifeState::Dead),
            health: share_of_health(view, health.unwrap_or(0.0)),
            east: bearing.x,
            south: bearing.z,
            dy: offset.y / FAR_BLOCKS,
            distance: offset.length() / FAR_BLOCKS,
            time_left: time_left.unwrap_or(0.0),
            helped: flag(mate.work.iter().any(|work| work.kind != WorkKind::Finish)),
            in_reach: flag(advice.is_some_and(|offer| offer.refusal.is_none())),
            needs_revive: needs(Aid::Revive),
            needs_bandage: needs(Aid::Bandage),
            needs_transfusion: needs(Aid::Transfuse),
            needs_dose: needs(Aid::Dose),
            blood: vitals.map_or(0.0, |body| body.blood / FULL_VITALS).into(),
            resilience: vitals.map_or(0.0, |body| body.resilience / FULL_VITALS).into(),
            bleeding: vitals.map_or(0.0, |body| body.bleeding / HEAVY_BLEEDING).into(),
        })
    }
}

/// Where the round wants the player: at its objective, or else in the ring's next circle.
fn goal(view: &View) -> Option<DVec3> {
    match view.round()?.objective.as_ref().map(|objective| objective.goal) {
        Some(Goal::Reach(zone)) => Some(zone.min.feet().midpoint(zone.max.feet())),
        Some(Goal::Defeat(Some(near))) => Some(near.feet()),
        _ => view.ring().map(|ring| DVec3::new(ring.to.x, 0.0, ring.to.z)),
    }
}

fn progress(view: &View, work: Work) -> Option<f64> {
    let left = view.now().until(work.ends?);
    Some(1.0 - f64::from(left.0) / f64::from(work.total.0.max(1)))
}

fn share_of_health(view: &View, health: f32) -> f64 {
    f64::from(health / view.briefing().rules.player.health.max(f32::MIN_POSITIVE))
}

fn flag(holds: bool) -> f64 {
    holds.into()
}

fn pad(array: &mut Vec<u8>, zeros: usize) {
    array.resize(array.len() + zeros * size_of::<f32>(), 0);
}
