//! Values that cannot be made up through serde: a column, and the entities of a snapshot.

use crate::arbitrary::Arbitrary;
use secondwind_protocol::movement::{Aim, Body, Gait};
use secondwind_protocol::*;

pub fn column() -> Column {
    let mut column = Column { sections: std::array::from_fn(|_| Section::filled(Block::Air)) };
    column.sections[0] = Section::filled(Block::Stone);
    column.set(BlockPos::new(1, 16, 2), Block::Gravestone);
    column
}

/// Far from the origin, and where the low bits of x wrap round.
pub const HERE: DVec3 = DVec3::new(1024.25, 64.0, -70_000.5);

/// The head of a snapshot for a player who is jumping at [`HERE`].
pub fn head() -> Snapshot {
    let body = Body { pos: HERE, rise: 0.34, fallen: 1.25 };
    let gait = Some(Gait { walk: 4.0, sprint: 6.5, jumps: true });
    Snapshot::builder()
        .number(300)
        .tick(Tick(70_000))
        .control_frames(12)
        .terrain_frames(69)
        .requests(3)
        .own(Some(
            OwnBody::builder().teleport(2).input(280).queued(1).body(body).gait(gait).build(),
        ))
        .complete(true)
        .build()
}

/// A player with a value in every field.
pub fn player() -> EntityState {
    let mut player = EntityState::new(EntityId(7), Look::Player, HERE + DVec3::new(-3.5, 1.0, 2.0));
    player.amount = 62.5;
    player.aim = Aim { yaw: 40_000, pitch: -20 };
    player.teleports = 9;
    player.held = Some(4);
    player.stance = Stance::Crawling;
    player.work = Some(WorkKind::SelfRevive);
    player
}

/// One of each look, and projectiles from a player and from an NPC.
pub fn entities() -> Vec<EntityState> {
    let at = |x, y, z| HERE + DVec3::new(x, y, z);
    let mut npc = EntityState::new(EntityId(300), Look::Npc(2), at(40.0, -0.5, -20.125));
    npc.amount = 60.0;
    let mut item = EntityState::new(EntityId(70_000), Look::Item(5), at(0.00390625, 0.0, 1.0));
    item.amount = 300.0;
    let shot = |id, weapon, owner, aim: Aim| {
        let mut shot = EntityState::new(EntityId(id), Look::Projectile, at(-9.0, 1.5, 4.75));
        shot.flight = Some(Flight::new(weapon, owner, aim.direction() * 40.0));
        shot
    };
    let arrow = shot(8, Look::Item(3), player().id, Aim { yaw: 9000, pitch: 30 });
    let bullet = shot(9, Look::Npc(2), npc.id, Aim { yaw: 50_000, pitch: -5 });
    vec![player(), npc, item, arrow, bullet]
}

/// Any entity within 64 blocks of `near` on each axis, with values that the wire keeps exactly.
/// The world has 125 items and as many kinds of NPC.
pub fn any_entity(arbitrary: &mut Arbitrary, near: DVec3) -> EntityState {
    let offset = arbitrary.make::<[u16; 3]>().map(|steps| f64::from(steps) / 512.0 - 64.0);
    let pos = EntityState::round(near + DVec3::from_array(offset));
    let place = u16::from(arbitrary.make::<u8>()) % 125;
    let look = match arbitrary.make() {
        Look::Npc(_) => Look::Npc(place),
        Look::Item(_) => Look::Item(place),
        look => look,
    };
    let aim = Aim { yaw: arbitrary.make(), pitch: arbitrary.make::<i8>() % 127 };
    let mut entity = EntityState::new(arbitrary.make(), look, pos);
    match look {
        Look::Item(_) => entity.amount = arbitrary.make::<u16>().into(),
        Look::Projectile => {
            let weapon = if arbitrary.make() { Look::Item(place) } else { Look::Npc(place) };
            let velocity = aim.direction() * f64::from(arbitrary.make::<u8>().max(1));
            entity.flight = Some(Flight::new(weapon, arbitrary.make(), velocity));
        }
        _ => {
            (entity.amount, entity.teleports, entity.stance, entity.work) = arbitrary.make();
            entity.aim = aim;
            entity.held = arbitrary.make::<bool>().then_some(place);
        }
    }
    entity
}

/// Any snapshot of a player who is in the game.
pub fn any_snapshot(arbitrary: &mut Arbitrary) -> (Snapshot, Vec<EntityState>) {
    let own: OwnBody = arbitrary.make();
    let mut head: Snapshot = arbitrary.make();
    head.own = Some(own);
    let count = arbitrary.make::<u8>() % 6;
    (head, (0..count).map(|_| any_entity(arbitrary, own.body.pos)).collect())
}
