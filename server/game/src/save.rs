//! The game as rows to be stored, and back.
//!
//! A row is JSON that names blocks, items and kinds rather than numbering them. The types behind
//! the rows are the game's own state and none of the wire's messages; a committed save pins them.
//! Timed actions, projectiles and paths are not saved, since a restart disconnects everyone.

use crate::config::{Landscape, Seed};
use crate::ground::GroundItem;
use crate::life::Life;
use crate::npc::Npc;
use crate::player::Player;
use crate::round::{Round, RoundState};
use crate::stats::Stats;
use crate::terrain::SectionPos;
use crate::{Game, Report, WorldConfig};
use rand_pcg::Pcg32;
use secondwind_protocol::{
    Block, BlockPos, Column, ColumnPos, EntityId, Section, Tick, codec, movement,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The highest that a save may have. Each leaves room to count on from it.
const LAST_TICK: Tick = Tick(1 << 53);
const LAST_ID: u32 = u32::MAX - (1 << 24);

/// The kinds of row in a [`Save`].
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Shelf {
    /// The clock, the round and the totals.
    World,
    /// By id.
    Player,
    /// By id.
    Npc,
    /// Items on the ground, by id.
    Item,
    /// Changed sections, by `x,y,z` in sections.
    Section,
    /// Accounts, by name. They are the host's, and the game passes over them.
    Account,
    /// Operators, bans and the allowlist, which are the host's too.
    Access,
}

/// Rows of one tick's state: all of them, or those that have changed. `None` deletes a row.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Save(BTreeMap<Shelf, BTreeMap<String, Option<String>>>);

/// Why a save cannot be played on with.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RestoreError {
    /// A row is not what was written.
    #[error("the save is damaged: {shelf} `{}`: {why}", key.escape_debug())]
    Damaged {
        /// The row's kind.
        shelf: Shelf,
        /// The row's key.
        key: String,
        /// What is wrong with it.
        why: String,
    },
    /// A save belongs to a world by its name.
    #[error("a new `name` means another save, which takes a restart")]
    OtherName,
    /// The save holds only changes to the terrain, so it needs the terrain that it was made on.
    #[error(
        "the game so far has {saved}, but the world now has {given}; change it back, or start in another data folder"
    )]
    OtherTerrain {
        /// The seed and terrain of the save.
        saved: String,
        /// Those of the world.
        given: String,
    },
}

impl Save {
    /// Every row.
    #[doc(hidden)]
    pub fn rows(&self) -> impl Iterator<Item = (Shelf, &str, Option<&str>)> {
        let shelves = self.0.iter();
        shelves.flat_map(|(&shelf, rows)| {
            rows.iter().map(move |(key, row)| (shelf, &**key, row.as_deref()))
        })
    }

    /// Writes a row, or deletes it.
    #[doc(hidden)]
    pub fn set(&mut self, shelf: Shelf, key: String, row: Option<String>) {
        self.0.entry(shelf).or_default().insert(key, row);
    }

    /// The game's own rows, without the host's.
    #[doc(hidden)]
    pub fn game_only(&self) -> Save {
        Save(self.0.range(..Shelf::Account).map(|(&shelf, rows)| (shelf, rows.clone())).collect())
    }

    /// Lays a later save over this one.
    pub fn merge(&mut self, newer: Save) {
        newer.0.into_iter().for_each(|(shelf, rows)| self.0.entry(shelf).or_default().extend(rows));
    }

    /// Writes a value as a row, or deletes the row.
    #[doc(hidden)]
    pub fn put(&mut self, shelf: Shelf, key: impl ToString, value: Option<&impl Serialize>) {
        let text =
            |value| serde_json::to_string(value).expect("state has only keys that JSON can hold");
        self.set(shelf, key.to_string(), value.map(text));
    }

    /// Reads the rows of one shelf.
    #[doc(hidden)]
    pub fn read<T: DeserializeOwned>(
        &self,
        shelf: Shelf,
    ) -> impl Iterator<Item = Result<(&str, T), RestoreError>> {
        let rows = self.0.get(&shelf).into_iter().flatten();
        rows.filter_map(move |(key, row)| {
            let value = serde_json::from_str(row.as_ref()?).map_err(|why| damaged(shelf, key, why));
            Some(value.map(|value| (&**key, value)))
        })
    }
}

fn damaged(shelf: Shelf, key: impl ToString, why: impl ToString) -> RestoreError {
    RestoreError::Damaged { shelf, key: key.to_string(), why: why.to_string() }
}

/// The one row of [`Shelf::World`], borrowed to write and owned to read.
#[derive(Serialize, Deserialize)]
struct Overview<R, S> {
    seed: Seed,
    terrain: Landscape,
    tick: Tick,
    last_id: u32,
    aim: Pcg32,
    round: R,
    stats: S,
}

/// A section as runs of one block, in cell order.
type Runs = Vec<(Block, u16)>;

impl Game {
    /// The rows that have changed since the last call. They all hold the state of this one tick.
    pub fn take_changes(&mut self) -> Save {
        let mut save = self.overview();
        self.players.take_changes().for_each(|(id, row)| save.put(Shelf::Player, id.0, row));
        self.npcs.take_changes().for_each(|(id, row)| save.put(Shelf::Npc, id.0, row));
        self.ground.take_changes().for_each(|(id, row)| save.put(Shelf::Item, id.0, row));
        for place in self.terrain.take_unsaved() {
            self.save_section(&mut save, place);
        }
        save
    }

    /// Every row.
    pub fn save(&self) -> Save {
        let mut save = self.overview();
        self.players.iter().for_each(|row| save.put(Shelf::Player, row.id.0, Some(row)));
        self.npcs.iter().for_each(|row| save.put(Shelf::Npc, row.id.0, Some(row)));
        self.ground.iter().for_each(|row| save.put(Shelf::Item, row.id.0, Some(row)));
        self.terrain.edited().keys().for_each(|&place| self.save_section(&mut save, place));
        save
    }

    /// The state that the latest tick left and what it reported, as bytes to be hashed. Of the
    /// terrain it has only the columns that the tick changed.
    pub fn fingerprint(&self, report: &Report) -> Vec<u8> {
        let mut bytes =
            codec::encode(&(self.now, self.last_id, &self.aim, &self.round, &report.outcomes));
        self.players.iter().for_each(|player| codec::append(&mut bytes, player));
        self.npcs.iter().for_each(|npc| codec::append(&mut bytes, npc));
        self.ground.iter().for_each(|item| codec::append(&mut bytes, item));
        self.projectiles.iter().for_each(|shot| codec::append(&mut bytes, &shot.pos));
        self.channels.iter().for_each(|(id, held)| codec::append(&mut bytes, &(id, held.ends)));
        report.events.iter().for_each(|(_, event)| codec::append(&mut bytes, event));
        for &at in report.terrain.keys() {
            let sections = self.terrain.edited().range((at, 0)..(at, Column::SECTIONS));
            sections.for_each(|section| codec::append(&mut bytes, &section));
        }
        bytes
    }

    fn overview(&self) -> Save {
        let (seed, terrain, aim) = (self.world.seed, self.world.terrain.clone(), self.aim.clone());
        let (tick, last_id, round, stats) = (self.now, self.last_id, &self.round, &self.stats);
        let mut save = Save::default();
        save.put(
            Shelf::World,
            "world",
            Some(&Overview { seed, terrain, tick, last_id, aim, round, stats }),
        );
        save
    }

    fn save_section(&self, save: &mut Save, place @ (ColumnPos { x, z }, y): SectionPos) {
        let runs = self.terrain.edited().get(&place).map(|section| {
            let blocks: Vec<Block> = (0..Section::VOLUME).map(|cell| section.get(cell)).collect();
            blocks.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u16)).collect::<Runs>()
        });
        save.put(Shelf::Section, format!("{x},{y},{z}"), runs.as_ref());
    }

    /// Plays on from a save, or starts afresh from an empty one. Everyone who was online leaves.
    pub fn restore(world: Arc<WorldConfig>, save: &Save) -> Result<Self, RestoreError> {
        let Some((_, saved)) =
            save.read::<Overview<Round, Stats>>(Shelf::World).next().transpose()?
        else {
            return match save.rows().find(|&(shelf, ..)| shelf < Shelf::Account) {
                Some(_) => Err(damaged(Shelf::World, "world", "it is missing")),
                None => Ok(Self::new(world)),
            };
        };
        same_terrain((saved.seed, &saved.terrain), &world)?;
        let stage = saved.round.progress.stage;
        if saved.tick > LAST_TICK || saved.last_id > LAST_ID || stage > LAST_ID as usize {
            return Err(damaged(Shelf::World, "world", "its tick, last id or stage is impossible"));
        }
        let mut game = Self::empty(world);
        (game.now, game.last_id, game.aim) = (saved.tick, saved.last_id, saved.aim);
        (game.round, game.stats) = (saved.round, saved.stats);
        game.restore_sections(save)?;
        game.restore_entities(save)?;
        game.adapt();
        game.draw_duel();
        game.players.ids(Player::is_online).into_iter().for_each(|id| game.leave(id));
        game.judge_consciousness();
        Ok(game)
    }

    /// Plays on under new rules. Downs, timers and effects keep the terms that they began with.
    pub fn reconfigure(&mut self, world: Arc<WorldConfig>) -> Result<(), RestoreError> {
        if world.name() != self.world.name() {
            return Err(RestoreError::OtherName);
        }
        same_terrain((self.world.seed, &self.world.terrain), &world)?;
        for id in self.npcs.ids(|npc| !world.has_npc(&npc.kind)) {
            self.remove_npc(id);
        }
        self.terrain.reshape(world.clone());
        self.world = world;
        self.adapt();
        if self.players.iter().any(Player::is_online) {
            self.open_round();
        }
        Ok(())
    }

    /// Lets go of what the rules in force have no place for.
    fn adapt(&mut self) {
        for id in self.npcs.ids(|npc| !self.world.has_npc(&npc.kind)) {
            self.npcs.remove(id);
        }
        if !self.world.rules.round.enabled && self.round.state != RoundState::Unstarted {
            self.stop_playing_rounds();
        }
        self.reschedule_the_stranded();

        let border = self.terrain.border();
        let walled_in = |pos| !movement::cells(pos).cells().all(|cell| cell.within_border(border));
        for id in self.players.ids(|player| !player.in_limbo() && walled_in(player.pos())) {
            self.set_down_safely(id);
        }
        for id in self.npcs.ids(|npc| walled_in(npc.pos())) {
            let inside = self.terrain.nearest_safe(self.npcs[id].pos());
            self.npcs[id].relocate(inside);
        }
    }

    fn restore_sections(&mut self, save: &Save) -> Result<(), RestoreError> {
        for row in save.read::<Runs>(Shelf::Section) {
            let (key, runs) = row?;
            let bad = |why| damaged(Shelf::Section, key, why);
            let place: Result<Vec<i32>, _> = key.split(',').map(str::parse).collect();
            let Ok(&[x, y, z]) = place.as_deref() else { return Err(bad("the key is not x,y,z")) };
            let index = usize::try_from(y).ok().filter(|&index| index < Column::SECTIONS);
            // A gravestone in the ground itself belongs to no down, so it is a leftover.
            let swept = |block| if block == Block::Gravestone { Block::Air } else { block };
            let blocks =
                runs.iter().flat_map(|&(block, run)| std::iter::repeat_n(swept(block), run.into()));
            let blocks: Vec<Block> = blocks.take(Section::VOLUME + 1).collect();
            let section =
                Section::pack(blocks[..].try_into().map_err(|_| bad("it is not 4096 blocks"))?);
            self.terrain.restore(
                (ColumnPos { x, z }, index.ok_or_else(|| bad("y is out of range"))?),
                section,
            );
        }
        Ok(())
    }

    fn restore_entities(&mut self, save: &Save) -> Result<(), RestoreError> {
        let mut ids = std::collections::BTreeSet::new();
        let last_id = self.last_id;
        let mut check = |shelf, id: EntityId, pos| {
            let sound =
                id.0 <= last_id && ids.insert(id) && BlockPos::of(pos).within_border(2_000_000);
            sound
                .then_some(())
                .ok_or_else(|| damaged(shelf, id.0, "its id or position is impossible"))
        };
        for row in save.read::<Player>(Shelf::Player) {
            let (_, player) = row?;
            check(Shelf::Player, player.id, player.pos())?;
            if let Life::Downed(down) = &player.life {
                let floor =
                    down.limbo.and_then(|limbo| limbo.floor).map(|cell| (cell, Block::Bedrock));
                let fixtures =
                    down.stone.map(|cell| (cell, Block::Gravestone)).into_iter().chain(floor);
                fixtures.for_each(|(cell, block)| self.terrain.put_fixture(cell, block));
            }
            self.names.insert(player.name.clone(), player.id);
            self.players.insert(player.id, player);
        }
        for row in save.read::<Npc>(Shelf::Npc) {
            let (_, npc) = row?;
            check(Shelf::Npc, npc.id, npc.pos())?;
            self.npcs.insert(npc.id, npc);
        }
        for row in save.read::<GroundItem>(Shelf::Item) {
            let (_, item) = row?;
            check(Shelf::Item, item.id, item.pos)?;
            self.ground.insert(item.id, item);
        }
        let opponents = self.players.iter().filter_map(|player| match player.life {
            Life::Duelling { opponent, .. } => Some(opponent),
            _ => None,
        });
        let mut named = opponents.chain(self.npcs.iter().filter_map(Npc::target));
        match named.find(|&id| self.players.get(id).is_none()) {
            Some(id) => Err(damaged(Shelf::Player, id.0, "it is missing")),
            None => Ok(()),
        }
    }
}

fn same_terrain(saved: (Seed, &Landscape), world: &WorldConfig) -> Result<(), RestoreError> {
    let describe = |(seed, terrain): (Seed, _)| {
        format!("seed {} and terrain {}", seed.bits(), serde_json::json!(terrain))
    };
    let given = (world.seed, &world.terrain);
    match saved == given {
        true => Ok(()),
        false => Err(RestoreError::OtherTerrain { saved: describe(saved), given: describe(given) }),
    }
}
