//! Admin commands and bots' errands, aimed where something is going on.

use super::draw::pick;
use super::ledger::{COIN, RELIC};
use super::referee::PROBE;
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

fn anyone<'a>(
    dice: &mut Pcg32,
    census: &'a Census,
    wanted: impl Fn(LifeState) -> bool,
) -> Option<&'a CensusPlayer> {
    let here = census.players.iter().filter(|player| !player.away && wanted(player.state));
    Some(Vec::from_iter(here)).filter(|all| !all.is_empty()).map(|all| pick(dice, &all))
}

fn place_of(player: &CensusPlayer) -> BlockPos {
    player.stone.unwrap_or(BlockPos::of(player.pos))
}

/// Any command, on any player in any state.
pub(super) fn command(dice: &mut Pcg32, census: &Census) -> Option<Move> {
    let other = anyone(dice, census, |_| true)?;
    let who = &pick(dice, &Vec::from_iter(&census.players)).name;
    let mut offset = || dice.random_range(-2..=2);
    let BlockPos { x, y, z } = place_of(other).offset(offset(), offset() / 2, offset());
    let block = pick(dice, &["air", "air", "stone", "water", "lava"]);
    let cause = pick(dice, &["melee", "projectile", "explosion", "fall", "drowning", "void"]);
    let count = pick(dice, &[1, 2, 7]);
    let aid = pick(dice, &["bandage", "revive_kit", "syringe", "saline", "epinephrine"]);
    let gear = pick(dice, &["grenade", "machine_gun", "bullet", "dirt", "vest"]);
    Some(Move::Command(match dice.random_range(0..40) {
        0..8 => format!("damage {who} {} --cause {cause}", pick(dice, &[5, 70, 500, 500])),
        8..10 => format!("damage {who} 500 --zone head --by {}", other.name),
        10..20 => {
            format!("give {who} {} {count}", pick(dice, &[COIN, COIN, RELIC, aid, aid, gear]))
        }
        20..23 => format!("tp {who} {x}.5 {y} {z}.5"),
        23 => format!("tp {who} {x} {} {z}", pick(dice, &[0, 318, 319, y + 12])),
        24..26 => format!("setblock {x} {y} {z} {block}"),
        26 => format!("fill {x} {} {z} {} {} {} {block}", y - 2, x + 2, y + 1, z + 2),
        27..30 => format!("setblock {} {block}", PROBE.replace(',', " ")),
        30..32 => format!("summon {} {x} {y} {z}", pick(dice, &["bear", "elite", "gunner"])),
        32 => format!("{} {who}", pick(dice, &["kill", "remove", "kick"])),
        33 => format!("revive {who}"),
        34..36 => format!("heal {who} 40"),
        36 => format!("team {who} {}", pick(dice, &["players", "players", "red"])),
        37 => format!("class {who} medic"),
        38 => format!("revives {}", pick(dice, &["on", "on", "off"])),
        _ => pick(dice, &["stage next", "stage next", "mission abandon", "save", "reload"]).into(),
    }))
}

/// Brings someone who stands to someone who is down, with the means to do one thing to them. Left
/// to themselves, bots would seldom get so far in half a minute.
pub(super) fn errand(dice: &mut Pcg32, census: &Census) -> Option<[Move; 3]> {
    let patient = anyone(dice, census, |state| state == LifeState::Downed)?;
    let helper = &anyone(dice, census, |state| state == LifeState::Alive)?.name;
    let (at, name) = (place_of(patient).feet(), patient.name.clone());
    let item = pick(dice, &["bandage", "syringe", "defibrillator", "saline", "epinephrine"]);
    let action = match dice.random_range(0..7) {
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
