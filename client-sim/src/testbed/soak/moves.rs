//! Admin commands and bots' actions, aimed where something is going on.

use super::checker::PROBE;
use super::draw::pick;
use super::ledger::{COIN, RELIC};
use crate::Action;
use rand::RngExt;
use rand_pcg::Pcg32;
use secondwind::{Census, CensusPlayer};
use secondwind_protocol::{BlockPos, LifeState, Name};

/// What the soak does on one tick.
pub(super) enum Move {
    Command(String),
    Act(Name, Action),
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

/// Any command, on any player in any state.
pub(super) fn command(rng: &mut Pcg32, census: &Census) -> Option<Move> {
    let other = anyone(rng, census, |_| true)?;
    let who = &pick(rng, &Vec::from_iter(&census.players)).name;
    let mut offset = || rng.random_range(-2..=2);
    let BlockPos { x, y, z } = place_of(other).offset(offset(), offset() / 2, offset());
    let block = pick(rng, &["air", "air", "stone", "water", "lava"]);
    let cause = pick(rng, &["melee", "projectile", "explosion", "fall", "drowning", "void"]);
    let count = pick(rng, &[1, 2, 7]);
    let aid = pick(rng, &["bandage", "revive_kit", "syringe", "saline", "epinephrine"]);
    let gear = pick(rng, &["grenade", "machine_gun", "bullet", "dirt", "vest"]);
    Some(Move::Command(match rng.random_range(0..40) {
        0..8 => format!("damage {who} {} --cause {cause}", pick(rng, &[5, 70, 500, 500])),
        8..10 => format!("damage {who} 500 --zone head --by {}", other.name),
        10..20 => {
            format!("give {who} {} {count}", pick(rng, &[COIN, COIN, RELIC, aid, aid, gear]))
        }
        20..23 => format!("tp {who} {x}.5 {y} {z}.5"),
        23 => format!("tp {who} {x} {} {z}", pick(rng, &[0, 318, 319, y + 12])),
        24..26 => format!("setblock {x} {y} {z} {block}"),
        26 => format!("fill {x} {} {z} {} {} {} {block}", y - 2, x + 2, y + 1, z + 2),
        27..30 => format!("setblock {} {block}", PROBE.replace(',', " ")),
        30..32 => format!("summon {} {x} {y} {z}", pick(rng, &["bear", "elite", "gunner"])),
        32 => format!("{} {who}", pick(rng, &["kill", "remove", "kick"])),
        33 => format!("revive {who}"),
        34..36 => format!("heal {who} 40"),
        36 => format!("team {who} {}", pick(rng, &["players", "players", "red"])),
        37 => format!("class {who} medic"),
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
    let name = patient.name.clone();
    let item = pick(rng, &["bandage", "syringe", "defibrillator", "saline", "epinephrine"]);
    let action = match rng.random_range(0..7) {
        0 => Action::Finish(name),
        1 => Action::Drag(name),
        2..4 => Action::Revive(name),
        _ => Action::Use(item.into(), Some(name)),
    };
    Some([
        Move::Command(format!("tp {helper} {} {} {}", at.x, at.y, at.z)),
        Move::Command(format!("give {helper} {item} 1")),
        Move::Act(helper.clone(), action),
    ])
}
