//! The other matches of a soak's server.
//!
//! The game under test is the match `main`. Beside it, two visitors open private matches and come
//! and go from `home`, a world without rounds. There is room for only two of those at once, so they
//! keep falling asleep and waking.

use super::draw::pick;
use super::moves::set_probe;
use crate::backend::MAIN;
use crate::scenario::{Mismatch, Transcript};
use rand::RngExt;
use rand_pcg::Pcg32;

pub(super) const HOME: &str = "home";
/// The game under test has a name of its own, so that `home` can be the built-in `flat`.
pub(super) const KEYS: [&str; 3] = ["matches=3", "close_when_empty=1", "name=soak"];

/// Opens the two matches, and selects `main`.
pub(super) fn open(game: &mut Transcript) -> Result<(), Mismatch> {
    game.play(format!("send /match create soak --id {MAIN}"))?;
    game.play(format!("send /match create flat --id {HOME} --private"))?;
    game.play(format!("match {MAIN}"))?;
    game.wait(1)
}

/// Now and then, a step for a visitor or for `home`.
pub(super) fn next_step(rng: &mut Pcg32, game: &mut Transcript) -> Option<String> {
    let (visitor, seed) = (pick(rng, &["fay", "gus"]), rng.random::<u32>());
    Some(match rng.random_range(0..120) {
        0..3 => format!("send {visitor}: join --match {HOME} --seed {seed}"),
        3..6 => format!("send {visitor}: join --private --seed {seed}"),
        6..8 => game.sim_mut().connected(visitor).map(|_| format!("send {visitor}: quit"))?,
        8..11 => {
            format!("send /match run {HOME} {}", set_probe(pick(rng, &["air", "dirt", "stone"])))
        }
        11..13 => "send /save".into(),
        // It is refused until gus has joined.
        13 => "send /account delete gus".into(),
        _ => return None,
    })
}

pub(super) fn is_home_awake(game: &Transcript) -> bool {
    game.sim().backend.server().is_some_and(|server| server.host(Some(HOME)).is_some())
}
