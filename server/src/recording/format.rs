//! The lines of a recording.
//!
//! A recording is JSON Lines. The first line is a [`Header`], and each later one an [`Entry`]. It
//! holds no accounts, so no secret or hash of one. A line is whole or it is the last, so a
//! recording that a kill cut short plays up to its last whole tick.

use ring::digest::{SHA256, digest};
use secondwind_game::{
    Fingerprint, Game, Move, Order, Orders, RULES_VERSION, Report, Save, WorldConfig,
};
use secondwind_protocol::movement::Input;
use secondwind_protocol::{EntityId, Name, Request, TICKS_PER_SECOND, Tick};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::mem::take;
use std::sync::Arc;

/// The layout of the file. It changes only if an older build could not read a newer file. Every
/// earlier format is this one with less in it.
pub(super) const FORMAT: u32 = 3;
/// How often the whole state is written, in ticks.
pub(super) const STATE_EVERY: u64 = 10 * TICKS_PER_SECOND as u64;
/// How every recording starts, so that any other file is refused by its first bytes.
pub(super) const MAGIC: &[u8] = br#"{"secondwind_recording":"#;

/// The fields that begin the first line in every format.
#[derive(Serialize, Deserialize)]
pub(super) struct Versions {
    pub secondwind_recording: u32,
    pub rules_version: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    #[serde(flatten)]
    versions: Versions,
    /// The code of the match, on a server of many.
    #[serde(rename = "match", default, skip_serializing_if = "Option::is_none")]
    match_code: Option<Name>,
    pub world: Arc<WorldConfig>,
    pub save: Save,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Entry {
    Tick(TickLine),
    /// The state as the latest tick left it. Only a replay that differs reads it, to say how.
    State(Value),
    Reload(Arc<WorldConfig>),
    /// The seed, if the reset gave one.
    Reset(Option<u64>),
    /// The seed of the game's own dice, unless it has some.
    Dice(u64),
    /// The names of the hooks in Rust that the game has from here on.
    Hooks(Vec<String>),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TickLine {
    pub(super) n: Tick,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    admin: Vec<Order>,
    /// Player, teleport, x, z, facing, jump and sprint. They are most of the file.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    moves: Vec<(EntityId, u32, i8, i8, u8, u8, u8)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    requests: Vec<(EntityId, u32, Request)>,
    /// Player, request number, and the moment that the player saw.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    moments: Vec<(EntityId, u32, f64)>,
    /// One byte of the hash of each part of the fingerprint. Formats 1 and 2 have none.
    #[serde(default, with = "hex")]
    pub(super) parts: Vec<u8>,
    /// The hash of the state that the tick left.
    #[serde(with = "hex")]
    pub(super) hash: [u8; 8],
}

impl TickLine {
    pub(super) fn take_orders(&mut self) -> Orders {
        let unpack = |(player, teleport, x, z, facing, jump, sprint)| Move {
            player,
            teleport,
            input: Input { x, z, facing, jump: jump != 0, sprint: sprint != 0 },
        };
        let mut orders = Orders::default();
        orders.admin = take(&mut self.admin);
        orders.requests = take(&mut self.requests);
        orders.moments = take(&mut self.moments);
        orders.moves = self.moves.drain(..).map(unpack).collect();
        orders
    }
}

pub(crate) fn write_line(out: &mut Vec<u8>, line: &impl Serialize) {
    serde_json::to_writer(&mut *out, line).expect("a Vec takes every write, and every key is text");
    out.push(b'\n');
}

pub(super) fn hash(bytes: &[u8]) -> [u8; 8] {
    let hash = digest(&SHA256, bytes);
    std::array::from_fn(|at| hash.as_ref()[at])
}

pub(super) fn hash_parts(fingerprint: &Fingerprint) -> Vec<u8> {
    (0..Fingerprint::PARTS.len()).map(|index| hash(fingerprint.part(index))[0]).collect()
}

pub(crate) fn write_header(
    out: &mut Vec<u8>,
    match_code: Option<Name>,
    world: Arc<WorldConfig>,
    save: &Save,
) {
    let versions = Versions { secondwind_recording: FORMAT, rules_version: RULES_VERSION };
    write_line(out, &Header { versions, match_code, world, save: save.clone() });
}

pub(crate) fn write_tick(out: &mut Vec<u8>, orders: Orders, game: &Game, report: &Report) {
    let pack = |&Move { player, teleport, input: Input { x, z, facing, jump, sprint } }| {
        (player, teleport, x, z, facing, jump.into(), sprint.into())
    };
    let Orders { admin, moves, requests, moments, .. } = orders;
    let moves = moves.iter().map(pack).collect();
    let (n, fingerprint) = (game.now(), game.fingerprint(report));
    let (parts, hash) = (hash_parts(&fingerprint), hash(fingerprint.bytes()));
    write_line(out, &Entry::Tick(TickLine { n, admin, moves, requests, moments, parts, hash }));
    if n.0.is_multiple_of(STATE_EVERY) {
        write_state(out, game);
    }
}

pub(crate) fn write_state(out: &mut Vec<u8>, game: &Game) {
    write_line(out, &Entry::State(game.state()));
}
