//! Admin commands and bots' actions, aimed where something is going on.

use super::draw::pick;
use crate::invariants::room::{Room, side_of_cell};
use crate::invariants::{COIN, PROBE, RELIC, TRADE_DAMAGE};
use rand::RngExt;
use rand_pcg::Pcg32;
use secondwind::{Census, CensusPlayer};
use secondwind_protocol::movement::MIDDLE;
use secondwind_protocol::{BlockPos, DVec3, LifeState, Name, WorkKind, Zone};

/// What the soak does on one tick.
pub(super) enum Move {
    Command(String),
    /// A bot's action, as a scenario writes it.
    Act(Name, String),
    /// Two commands, by which two players deal each other a lethal hit.
    Trade([String; 2]),
}

/// The command that sets the cell by which a save's terrain is checked.
pub(super) fn set_probe(block: &str) -> String {
    format!("setblock {} {} {} {block}", PROBE.x, PROBE.y, PROBE.z)
}

/// A random player who is present and whose state is `wanted`.
fn anyone<'a>(
    rng: &mut Pcg32,
    census: &'a Census,
    wanted: impl Fn(LifeState) -> bool,
) -> Option<&'a CensusPlayer> {
    let here = census.players.iter().filter(|player| !player.away && wanted(player.state));
    let here: Vec<_> = here.collect();
    if here.is_empty() { None } else { Some(pick(rng, &here)) }
}

fn place_of(player: &CensusPlayer) -> BlockPos {
    player.stone.unwrap_or(BlockPos::of(player.pos))
}

fn teleport(who: &Name, to: DVec3) -> Move {
    Move::Command(format!("tp {who} {} {} {}", to.x, to.y, to.z))
}

/// The command that sets a zone's blocks, unless that would open a room.
fn build(rooms: &[Room], zone: Zone, block: &str) -> Option<String> {
    let [from, to] = [zone.min, zone.max].map(|BlockPos { x, y, z }| format!("{x} {y} {z}"));
    let command = if from == to {
        format!("setblock {from} {block}")
    } else {
        format!("fill {from} {to} {block}")
    };
    zone.cells().all(|cell| side_of_cell(rooms, cell).is_some()).then_some(command)
}

/// Any command, on any player in any state.
pub(super) fn command(rng: &mut Pcg32, census: &Census, rooms: &[Room]) -> Option<Move> {
    let other = anyone(rng, census, |_| true)?;
    let who = &pick(rng, &Vec::from_iter(&census.players)).name;
    let mut offset = || rng.random_range(-2..=2);
    let cell @ BlockPos { x, y, z } = place_of(other).offset(offset(), offset() / 2, offset());
    let block = pick(rng, &["air", "air", "stone", "water", "lava"]);
    let cause =
        pick(rng, &["melee", "projectile", "explosion", "fall", "drowning", "void", "admin"]);
    let count = pick(rng, &[1, 2, 7]);
    let aid = pick(rng, &["bandage", "revive_kit", "syringe", "saline", "epinephrine"]);
    let gear = pick(rng, &["grenade", "machine_gun", "bullet", "dirt", "vest"]);
    Some(Move::Command(match rng.random_range(0..49) {
        0..8 => format!("damage {who} {} --cause {cause}", pick(rng, &[5, 70, 500, 500])),
        8..10 => format!("damage {who} 500 --zone head --by {}", other.name),
        10..20 => {
            format!("give {who} {} {count}", pick(rng, &[COIN, COIN, RELIC, aid, aid, gear]))
        }
        20..23 => format!("tp {who} {x}.5 {y} {z}.5"),
        23 => format!("tp {who} {x} {} {z}", pick(rng, &[0, 318, 319, y + 12])),
        24..26 => build(rooms, Zone::between(cell, cell), block)?,
        26 => build(rooms, Zone::between(cell.offset(0, -2, 0), cell.offset(2, 1, 2)), block)?,
        27..30 => set_probe(block),
        30..32 => format!("summon {} {x} {y} {z}", pick(rng, &["bear", "elite", "gunner"])),
        32 => format!("{} {who}", pick(rng, &["kill", "remove", "kick"])),
        33 => format!("revive {who}"),
        34..36 => format!("heal {who} 40"),
        36 => format!("team {who} {}", pick(rng, &["players", "players", "red"])),
        37 => format!("class {who} medic"),
        40 => format!("bot add {}", pick(rng, &["squad", "squad", "chaos", "griefer"])),
        41 => pick(rng, &["bot remove bot1", "bot goal bot1 follow ana"]).into(),
        42..44 => format!("summon soak_pinner {x} {y} {z}"),
        44..46 => {
            let effect = pick(rng, &["soak_poison", "soak_daze", "soak_haste", "invulnerable"]);
            format!("effect {who} {effect} {}", pick(rng, &[0, 1, 5]))
        }
        46 => format!("{} {who} {count}", pick(rng, &["bleed-out", "downs"])),
        47 => format!("place {aid} {x} {y} {z}"),
        48 => pick(rng, &["mark players here 2 64 2", "unmark players here", "wave"]).into(),
        38 => format!("revives {}", pick(rng, &["on", "on", "off"])),
        _ => pick(rng, &["stage next", "stage next", "mission abandon", "save", "reload"]).into(),
    }))
}

/// Brings someone who stands to someone who is down, with the means to do one thing to them. Left
/// to themselves, bots would seldom get so far in half a minute.
pub(super) fn visit_to_downed(rng: &mut Pcg32, census: &Census) -> Option<[Move; 3]> {
    let patient = anyone(rng, census, |state| state == LifeState::Downed)?;
    let helper = &anyone(rng, census, |state| state == LifeState::Alive)?.name;
    let at = place_of(patient).feet();
    let name = &patient.name;
    let item = pick(rng, &["bandage", "syringe", "defibrillator", "saline", "epinephrine"]);
    let act = |action| Move::Act(helper.clone(), action);
    let deed = match rng.random_range(0..8) {
        0 => act(format!("finish {name}")),
        1 => act(format!("drag {name}")),
        2..4 => act(format!("revive {name}")),
        4 => Move::Command(format!("start-revive {name} {helper} {}", pick(rng, &[1, 3]))),
        _ => act(format!("use {item} {name}")),
    };
    Some([teleport(helper, at), Move::Command(format!("give {helper} {item} 1")), deed])
}

/// Brings two who stand to someone who is down, and has them get in each other's way.
pub(super) fn contest(rng: &mut Pcg32, census: &Census) -> Option<Vec<Move>> {
    let at = place_of(anyone(rng, census, |state| state == LifeState::Downed)?).feet();
    let standing = census.players.iter().filter(|p| p.online && p.state == LifeState::Alive);
    let hogs: Vec<_> = standing.map(|player| &player.name).collect();
    let hog =
        |&name: &&Name| [teleport(name, at), Move::Act(name.clone(), "behave griefer".into())];
    Some(hogs.last_chunk::<2>()?.iter().flat_map(hog).collect())
}

/// Gives someone whose bleed-out is running a kit to stall it with.
pub(super) fn stall(rng: &mut Pcg32, census: &Census) -> Option<[Move; 2]> {
    let patient = anyone(rng, census, |state| state == LifeState::Downed)?;
    let name =
        Some(&patient.name).filter(|_| patient.charges > 0 && patient.time_left.is_some())?;
    Some([
        Move::Command(format!("give {name} revive_kit 1")),
        Move::Act(name.clone(), "behave griefer".into()),
    ])
}

/// Has someone fire a machine gun just past a rescuer.
pub(super) fn near_miss(rng: &mut Pcg32, census: &Census) -> Option<[Move; 6]> {
    let revive = census.actions.iter().find(|work| work.kind == WorkKind::Revive)?;
    let rescuer = census.players.iter().find(|player| player.id == revive.by)?;
    let gunner = anyone(rng, census, |state| state == LifeState::Alive)?;
    let name = Some(&gunner.name).filter(|_| gunner.id != rescuer.id)?;
    let beside = rescuer.pos + DVec3::Z * 0.8;
    let DVec3 { x, y, z } = beside + MIDDLE;
    Some([
        Move::Command(format!("team {name} gunners")),
        Move::Command(format!("give {name} machine_gun 1")),
        Move::Command(format!("give {name} bullet 7")),
        teleport(name, beside + DVec3::X * 3.0),
        Move::Act(name.clone(), "equip machine_gun".into()),
        Move::Act(name.clone(), format!("shoot {x} {y} {z}")),
    ])
}

/// Puts someone against a room's wall, on either side, and gives them a reason to cross it.
pub(super) fn visit_to_room(rng: &mut Pcg32, census: &Census, rooms: &[Room]) -> Option<[Move; 3]> {
    let name = &anyone(rng, census, |state| state != LifeState::Dead)?.name;
    let corner = (!rooms.is_empty()).then(|| pick(rng, rooms))?.inside.min;
    let spot = corner.offset(pick(rng, &[0, -2, -2]), 0, rng.random_range(0..3));
    let next = match rng.random_range(0..6) {
        0 => Move::Command(format!("damage {name} 500")),
        1 => Move::Command(build(rooms, upright(spot), pick(rng, &["stone", "water", "lava"]))?),
        2 => Move::Act(name.clone(), "drop dirt".into()),
        _ => Move::Act(name.clone(), "behave griefer".into()),
    };
    Some([Move::Command(format!("give {name} dirt 7")), teleport(name, spot.feet()), next])
}

/// Has the two who are in a duel, or now and then any two who stand, kill each other on one tick.
pub(super) fn trade(rng: &mut Pcg32, census: &Census) -> Option<Move> {
    let duellists = census.players.iter().filter(|player| player.opponent.is_some());
    let pair = match duellists.collect::<Vec<_>>()[..] {
        [first, second] => [first, second],
        _ if rng.random_ratio(1, 30) => {
            let mut standing = || anyone(rng, census, |state| state == LifeState::Alive);
            [standing()?, standing()?]
        }
        _ => return None,
    };
    let hit =
        |on: usize| format!("damage {} {TRADE_DAMAGE} --by {}", pair[on].name, pair[1 - on].name);
    Some(Move::Trade([hit(0), hit(1)]))
}

/// Builds over the spot of someone who is offline.
pub(super) fn bury(rng: &mut Pcg32, census: &Census, rooms: &[Room]) -> Option<Move> {
    let spot = BlockPos::of(census.players.iter().find(|player| !player.online)?.place);
    build(rooms, upright(spot), pick(rng, &["stone", "stone", "lava"])).map(Move::Command)
}

/// Puts someone in a puddle with high walls all round, and has them go down and get up there.
pub(super) fn pen(rng: &mut Pcg32, census: &Census, rooms: &[Room]) -> Option<[Move; 6]> {
    let player = anyone(rng, census, |state| state == LifeState::Alive)?;
    let (name, feet) = (&player.name, BlockPos::of(player.pos));
    let fill = |low, high, block| build(rooms, Zone::between(low, high), block).map(Move::Command);
    Some([
        fill(feet.offset(-1, -1, -1), feet.offset(1, 2, 1), "stone")?,
        fill(feet, feet.offset(0, 2, 0), "air")?,
        fill(feet, feet, "water")?,
        teleport(name, feet.feet()),
        Move::Command(format!("damage {name} 500")),
        Move::Command(format!("revive {name}")),
    ])
}

/// Turns the middle of the world into a wide lake of lava, level with the ground under someone. A
/// world that is too small to have a shore left refuses it.
pub(super) fn lake(rng: &mut Pcg32, census: &Census, rooms: &[Room]) -> Option<Move> {
    let y = BlockPos::of(anyone(rng, census, |state| state == LifeState::Alive)?.pos).y;
    let lake = Zone::between(BlockPos::new(-18, y - 1, -18), BlockPos::new(18, y - 1, 18));
    build(rooms, lake, "lava").map(Move::Command)
}

/// The two cells that a body stands in.
fn upright(feet: BlockPos) -> Zone {
    Zone::between(feet, feet.offset(0, 1, 0))
}
