//! Recordings: a game's starting state and its orders, from which all the rest follows.
//!
//! A recording is JSON Lines. The first line is a [`Header`], and each later one an [`Entry`]. It
//! holds no accounts, so no secret or hash of one. A line is whole or it is the last, so a
//! recording that a kill cut short plays up to its last whole tick.

use crate::scripts;
use ring::digest::{SHA256, digest};
use secondwind_game::{Game, Hooks, Move, Order, Orders, RULES_VERSION, Report, Save, WorldConfig};
use secondwind_protocol::movement::Input;
use secondwind_protocol::{EntityId, Name, Request, Stamped, Tick};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::io::{self, BufRead, Read};
use std::sync::Arc;

/// The layout of the file. It changes only if an older build could not read a newer file. Every
/// earlier format is this one with less in it.
const FORMAT: u32 = 3;
/// The longest line. The first holds a whole save.
const LINE_BYTES: u64 = 1 << 30;
/// How every recording starts, so that any other file is refused by its first bytes.
const MAGIC: &[u8] = br#"{"secondwind_recording":"#;

/// The fields that begin the first line in every format.
#[derive(Serialize, Deserialize)]
struct Versions {
    secondwind_recording: u32,
    rules_version: u32,
}

#[derive(Serialize, Deserialize)]
struct Header {
    #[serde(flatten)]
    versions: Versions,
    /// The code of the match, on a server of many.
    #[serde(rename = "match", default, skip_serializing_if = "Option::is_none")]
    match_code: Option<Name>,
    world: Arc<WorldConfig>,
    save: Save,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Entry {
    Tick {
        n: Tick,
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
        /// The hash of the state that the tick left.
        #[serde(with = "hex")]
        hash: [u8; 8],
    },
    Reload(Arc<WorldConfig>),
    /// The seed, if the reset gave one.
    Reset(Option<u64>),
    /// The seed of the game's own dice, unless it has some.
    Dice(u64),
    /// The names of the hooks in Rust that the game has from here on.
    Hooks(Vec<String>),
}

pub(crate) fn write_line(out: &mut Vec<u8>, line: &impl Serialize) {
    serde_json::to_writer(&mut *out, line).expect("a Vec takes every write, and every key is text");
    out.push(b'\n');
}

fn hash(game: &Game, report: &Report) -> [u8; 8] {
    let hash = digest(&SHA256, &game.fingerprint(report));
    std::array::from_fn(|at| hash.as_ref()[at])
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
    let (n, hash) = (game.now(), hash(game, report));
    write_line(out, &Entry::Tick { n, admin, moves, requests, moments, hash });
}

/// Why a recording does not play.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// The file cannot be read.
    #[error(transparent)]
    Read(#[from] io::Error),
    /// The file is not a recording, or is a damaged one.
    #[error("line {line}: {why}")]
    Bad {
        /// From 1.
        line: u64,
        /// What is wrong there.
        why: String,
    },
    /// The game went differently.
    #[error("tick {} is the first that differs: its state hash is {got}, and the recording has {recorded}", tick.0)]
    Differs {
        /// The first tick whose state is not as recorded.
        tick: Tick,
        /// The hash in the recording.
        recorded: String,
        /// The hash now.
        got: String,
    },
}

/// A recording being played again.
#[derive(Debug)]
pub struct Replay<R> {
    lines: Lines<R>,
    game: Game,
    /// The hooks in Rust that the caller has given, and how many of them the game has so far.
    added_hooks: Vec<Arc<dyn Hooks>>,
    hooks_in_play: usize,
    rules_version: u32,
    hash: String,
}

#[derive(Debug)]
struct Lines<R> {
    source: R,
    number: u64,
    text: Vec<u8>,
}

impl<R: BufRead> Lines<R> {
    /// Reads a line. False at the end, where `text` is left with any part of one.
    fn advance(&mut self) -> Result<bool, ReplayError> {
        self.number += 1;
        self.text.clear();
        match self.source.by_ref().take(LINE_BYTES).read_until(b'\n', &mut self.text)? as u64 {
            LINE_BYTES => Err(self.bad(format!("a line is at most {LINE_BYTES} bytes"))),
            _ => Ok(self.text.ends_with(b"\n")),
        }
    }

    fn parse<T: DeserializeOwned>(&self) -> Result<T, ReplayError> {
        serde_json::from_slice(&self.text).map_err(|why| self.bad(why))
    }

    fn bad(&self, why: impl ToString) -> ReplayError {
        ReplayError::Bad { line: self.number, why: why.to_string() }
    }
}

impl<R: BufRead> Replay<R> {
    /// Reads the header, and restores the starting state.
    pub fn open(mut source: R) -> Result<Self, ReplayError> {
        let start = source.fill_buf()?;
        if start.is_empty() || !MAGIC.starts_with(&start[..start.len().min(MAGIC.len())]) {
            let why = "this is not a Secondwind recording".into();
            return Err(ReplayError::Bad { line: 1, why });
        }
        let mut lines = Lines { source, number: 0, text: Vec::new() };
        if !lines.advance()? {
            return Err(lines.bad("the recording was cut short before its header was whole"));
        }
        let Versions { secondwind_recording: format, rules_version } = lines.parse()?;
        if !(1..=FORMAT).contains(&format) {
            return Err(lines.bad(format!(
                "the recording has format {format}, and this build reads formats 1 to {FORMAT}"
            )));
        }
        let Header { world, save, .. } = lines.parse()?;
        world.validate().map_err(|why| lines.bad(why))?;
        let game = Game::restore(world, &save).map_err(|why| lines.bad(why))?;
        let (added_hooks, hash) = (Vec::new(), String::new());
        let mut replay = Self { lines, game, added_hooks, hooks_in_play: 0, rules_version, hash };
        replay.start_hooks()?;
        Ok(replay)
    }

    /// Gives it the hooks in Rust that the recorded game had. A recording holds its world's scripts,
    /// but it cannot hold those.
    #[must_use]
    pub fn with_hooks(mut self, hooks: &[Arc<dyn Hooks>]) -> Self {
        self.added_hooks.extend_from_slice(hooks);
        self
    }

    fn start_hooks(&mut self) -> Result<(), ReplayError> {
        let hooks = scripts::start(self.game.config(), &self.added_hooks[..self.hooks_in_play]);
        self.game.set_hooks(hooks.map_err(|why| self.lines.bad(why))?);
        Ok(())
    }

    /// The recording's rules version and this build's, if they differ. It then plays under this
    /// build's rules, and its hashes are not checked, since a mismatch would mean nothing.
    pub fn other_rules(&self) -> Option<(u32, u32)> {
        (self.rules_version != RULES_VERSION).then_some((self.rules_version, RULES_VERSION))
    }

    /// Plays and checks the next tick, and returns its events. `None` after the last whole tick.
    pub fn next_tick(&mut self) -> Result<Option<Vec<Stamped>>, ReplayError> {
        while self.lines.advance()? {
            match self.lines.parse()? {
                Entry::Reload(world) => {
                    world.validate().map_err(|why| self.lines.bad(why))?;
                    self.game.reconfigure(world).map_err(|why| self.lines.bad(why))?;
                    self.start_hooks()?;
                }
                Entry::Reset(seed) => {
                    self.game = self.game.afresh(seed).map_err(|why| self.lines.bad(why))?;
                    self.start_hooks()?;
                }
                Entry::Dice(seed) => self.game.give_dice(seed),
                Entry::Hooks(names) if names.len() > self.added_hooks.len() => {
                    return Err(self.lines.bad(format!(
                        "the game had hooks in Rust, {names:?}, so only a program that gives them to \
                         `Replay::with_hooks` can play it"
                    )));
                }
                Entry::Hooks(names) => {
                    self.hooks_in_play = names.len();
                    self.start_hooks()?;
                }
                Entry::Tick { n, .. } if n.0.checked_sub(1) != Some(self.game.now().0) => {
                    let why = format!("tick {} cannot follow tick {}", n.0, self.game.now().0);
                    return Err(self.lines.bad(why));
                }
                Entry::Tick { n: tick, admin, moves, requests, moments, hash: recorded } => {
                    let unpack = |(player, teleport, x, z, facing, jump, sprint)| Move {
                        player,
                        teleport,
                        input: Input { x, z, facing, jump: jump != 0, sprint: sprint != 0 },
                    };
                    let mut orders = Orders::default();
                    orders.admin = admin;
                    orders.requests = requests;
                    orders.moments = moments;
                    orders.moves = moves.into_iter().map(unpack).collect();
                    let report = self.game.tick(&orders, |_| {});
                    self.hash = hex::encode(hash(&self.game, &report));
                    let recorded = hex::encode(recorded);
                    if self.hash != recorded && self.other_rules().is_none() {
                        let got = self.hash.clone();
                        return Err(ReplayError::Differs { tick, recorded, got });
                    }
                    return Ok(Some(report.events.into_iter().map(|(_, event)| event).collect()));
                }
            }
        }
        Ok(None)
    }

    /// The game as the latest tick left it.
    #[doc(hidden)]
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The latest tick's state hash, in hex.
    pub fn hash(&self) -> &str {
        &self.hash
    }

    /// Whether, now that it has played out, it ended in the middle of a line.
    pub fn was_cut_short(&self) -> bool {
        !self.lines.text.is_empty()
    }
}
