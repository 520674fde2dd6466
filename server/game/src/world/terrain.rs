//! The world's blocks, in three layers: what is generated, what was edited, and overlays.

use super::edits::Edits;
use super::landscape;
use crate::config::{MapColumn, OutOfBounds, SectionPos, WorldConfig};
use crate::save::SavedSection;
use crate::tick::ColumnChange;
use glam::DVec3;
use secondwind_protocol::{
    Block, BlockPos, Blocks, Column, ColumnMap, ColumnPos, Section, StableMap, Zone,
};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// More changes than this to one column in one tick are sent as a whole column.
const MOST_EDITS: usize = 256;

/// Every block of the world.
///
/// Columns are only a cache: reading a block makes its column if need be, so when one is loaded
/// or dropped never changes an outcome.
///
/// Gravestones and limbo floors are *overlays*, which lie over the ground and are never saved with
/// it. So one cannot destroy what it covers, and cannot outlive the down that put it there.
#[derive(Clone, Debug)]
pub(crate) struct Terrain {
    config: Arc<WorldConfig>,
    /// The config's, since every read of a block needs it.
    border: i32,
    loaded: RefCell<ColumnMap<Loaded>>,
    edited: BTreeMap<SectionPos, Edits>,
    overlays: StableMap<ColumnPos, StableMap<BlockPos, Block>>,
    unsaved: BTreeSet<SectionPos>,
    changes: StableMap<ColumnPos, ColumnChange>,
    /// Counts changes to the ground, for maps that draw it and for NPCs at rest.
    revision: u64,
}

/// A column is shared with the map, and with copies of the game, until it is changed.
#[derive(Clone, Debug)]
struct Loaded {
    column: Arc<Column>,
    map: Arc<MapColumn>,
    /// As clients are sent it, overlays included.
    compressed: Option<Arc<[u8]>>,
    used: bool,
    /// A copy with the overlays set in it, if it has any. Reading a block then needs no search.
    overlaid: Option<Arc<Column>>,
}

impl Loaded {
    #[inline]
    fn as_seen(&self) -> &Column {
        self.overlaid.as_ref().unwrap_or(&self.column)
    }

    fn compress(&self) -> Arc<[u8]> {
        let is_as_mapped = std::ptr::eq(self.as_seen(), &*self.map.column);
        if is_as_mapped { self.map.compressed() } else { self.as_seen().compress().into() }
    }
}

impl Blocks for Terrain {
    #[inline]
    fn block(&self, pos: BlockPos) -> Block {
        if !pos.within_border(self.border()) {
            return self.overlay(pos).unwrap_or(Block::Bedrock);
        }
        self.with_column(pos.column(), |loaded| loaded.as_seen().get(pos))
    }

    #[inline]
    fn read_column<T>(&self, zone: Zone, read: impl FnOnce(&Column) -> T) -> Option<T> {
        Some(self.with_column(zone.column_within(self.border)?, |loaded| read(loaded.as_seen())))
    }
}

/// The terrain without its overlays.
pub(super) struct Bare<'a>(pub &'a Terrain);

impl Blocks for Bare<'_> {
    fn block(&self, pos: BlockPos) -> Block {
        self.0.ground(pos)
    }

    #[inline]
    fn read_column<T>(&self, zone: Zone, read: impl FnOnce(&Column) -> T) -> Option<T> {
        Some(self.0.with_column(zone.column_within(self.0.border)?, |loaded| read(&loaded.column)))
    }
}

impl Terrain {
    pub fn new(config: Arc<WorldConfig>) -> Self {
        Self {
            border: config.border.signed(),
            config,
            loaded: RefCell::default(),
            edited: BTreeMap::new(),
            overlays: StableMap::default(),
            unsaved: BTreeSet::new(),
            changes: StableMap::default(),
            revision: 0,
        }
    }

    /// What the terrain is generated from.
    pub(super) fn config(&self) -> &Arc<WorldConfig> {
        &self.config
    }

    /// The world's own spawn.
    pub fn spawn(&self) -> DVec3 {
        self.config.spawn.get()
    }

    pub fn border(&self) -> i32 {
        self.border
    }

    pub fn check_bounds(&self, cell: BlockPos) -> Result<(), OutOfBounds> {
        let border = self.border();
        if cell.in_bounds(border) { Ok(()) } else { Err(OutOfBounds { cell, border }) }
    }

    /// Whether any of a column is inside the border.
    pub fn has_column(&self, at: ColumnPos) -> bool {
        let Zone { min, max } = at.zone();
        max.x.min(max.z) >= -self.border() && min.x.max(min.z) < self.border()
    }

    /// The block under any overlay.
    pub fn ground(&self, pos: BlockPos) -> Block {
        if !pos.within_border(self.border()) {
            return Block::Bedrock;
        }
        self.with_column(pos.column(), |loaded| loaded.column.get(pos))
    }

    /// Whether any block of a small zone passes `test`, under any overlay.
    pub fn ground_has(&self, zone: Zone, test: impl Fn(Block) -> bool) -> bool {
        Bare(self).any_in(zone, test)
    }

    /// Whether play has put another block in a cell than the map has.
    pub(super) fn is_built(&self, pos: BlockPos) -> bool {
        pos.within_border(self.border())
            && self.with_column(pos.column(), |Loaded { column, map, .. }| {
                map.column.get(pos) != column.get(pos)
            })
    }

    /// Changes the ground of a zone that is in bounds. A cell that is put back as the map has it
    /// counts as unchanged again.
    pub fn fill(&mut self, zone: Zone, block: Block) {
        self.revision += 1;
        let (low, high) = (zone.min.column(), zone.max.column());
        for at in (low.z..=high.z).flat_map(|z| (low.x..=high.x).map(move |x| ColumnPos { x, z })) {
            let part = zone.overlap(at.zone());
            for index in part.min.y as usize / 16..=part.max.y as usize / 16 {
                self.fill_section((at, index), part, block);
            }
            self.with_column(at, |loaded| loaded.overlaid = self.overlaid(at, &loaded.column));
            part.cells().take(MOST_EDITS + 1).for_each(|cell| self.note_change(cell));
        }
    }

    /// Fills one section's share of a zone that lies within its column.
    fn fill_section(&mut self, place: SectionPos, Zone { min, max }: Zone, block: Block) {
        let bottom = place.1 as i32 * 16;
        let min = BlockPos { y: min.y.max(bottom), ..min };
        let max = BlockPos { y: max.y.min(bottom + 15), ..max };
        // Loading a column reads its edits, so they stay where they are until it has been loaded.
        let mut edits = self.edited.get(&place).cloned().unwrap_or_default();
        self.with_column(place.0, |Loaded { column, map, .. }| {
            let column = Arc::make_mut(column);
            for cell in Zone::between(min, max).cells() {
                column.set(cell, block);
                edits.set(Section::cell(cell), (map.column.get(cell) != block).then_some(block));
            }
        });
        self.put_edits(place, edits);
        self.unsaved.insert(place);
    }

    fn put_edits(&mut self, place: SectionPos, edits: Edits) {
        if edits.is_empty() {
            self.edited.remove(&place);
        } else {
            self.edited.insert(place, edits);
        }
    }

    pub fn set(&mut self, cell: BlockPos, block: Block) {
        self.fill(Zone::between(cell, cell), block);
    }

    pub fn overlays(&self) -> impl Iterator<Item = (BlockPos, Block)> {
        self.overlays.values().flatten().map(|(&cell, &block)| (cell, block))
    }

    pub fn has_overlay(&self, cell: BlockPos) -> bool {
        self.overlay(cell).is_some()
    }

    pub fn put_overlay(&mut self, cell: BlockPos, block: Block) {
        self.overlays.entry(cell.column()).or_default().insert(cell, block);
        self.note_overlay_change(cell);
    }

    pub fn lift_overlay(&mut self, cell: BlockPos) {
        if let Some(in_column) = self.overlays.get_mut(&cell.column()) {
            in_column.swap_remove(&cell);
            if in_column.is_empty() {
                self.overlays.swap_remove(&cell.column());
            }
        }
        self.note_overlay_change(cell);
    }

    #[inline(never)]
    fn overlay(&self, cell: BlockPos) -> Option<Block> {
        self.overlays.get(&cell.column())?.get(&cell).copied()
    }

    fn note_overlay_change(&mut self, cell: BlockPos) {
        let (at, overlay) = (cell.column(), self.overlay(cell));
        if let Some(Loaded { column, overlaid, .. }) = self.loaded.get_mut().get_mut(at) {
            if self.overlays.contains_key(&at) {
                let block = overlay.unwrap_or(column.get(cell));
                Arc::make_mut(overlaid.get_or_insert_with(|| column.clone())).set(cell, block);
            } else {
                *overlaid = None;
            }
        }
        self.note_change(cell);
    }

    /// A copy of a column's ground with its overlays set in it, if it has any.
    fn overlaid(&self, at: ColumnPos, ground: &Column) -> Option<Arc<Column>> {
        let overlays = self.overlays.get(&at)?;
        let mut column = ground.clone();
        overlays.iter().for_each(|(&cell, &block)| column.set(cell, block));
        Some(column.into())
    }

    /// Undoes every edit.
    pub fn reset(&mut self) {
        self.revision += 1;
        for (place, _) in std::mem::take(&mut self.edited) {
            self.loaded.get_mut().remove(place.0);
            self.changes.insert(place.0, ColumnChange::Whole);
            self.unsaved.insert(place);
        }
    }

    /// Generates from `config` from now on. Edits and overlays stay.
    pub fn reshape(&mut self, config: Arc<WorldConfig>) {
        self.border = config.border.signed();
        self.config = config;
        self.revision += 1;
        self.loaded.take();
    }

    /// The column as clients are sent it. Everyone who asks shares the bytes.
    pub fn compressed(&self, at: ColumnPos) -> Arc<[u8]> {
        self.with_column(at, |loaded| {
            let known = loaded.compressed.take();
            let bytes = known.unwrap_or_else(|| loaded.compress());
            loaded.compressed.insert(bytes).clone()
        })
    }

    /// The column as the map has it, compressed, if play has changed it.
    pub fn unplayed(&self, at: ColumnPos) -> Option<Vec<u8>> {
        let is_changed = self.edited_in(at).next().is_some() || self.overlays.contains_key(&at);
        (is_changed && self.has_column(at)).then(|| self.mapped(at).compressed().to_vec())
    }

    fn mapped(&self, at: ColumnPos) -> Arc<MapColumn> {
        self.config.columns.get(at, || landscape::generate(&self.config, at))
    }

    /// Drops the columns that nothing has read since the last call.
    pub fn unload_unused(&mut self) {
        self.loaded.get_mut().retain(|loaded| std::mem::take(&mut loaded.used));
    }

    pub fn take_changes(&mut self) -> StableMap<ColumnPos, ColumnChange> {
        std::mem::take(&mut self.changes)
    }

    pub fn edited(&self) -> &BTreeMap<SectionPos, Edits> {
        &self.edited
    }

    /// The edited sections of one column.
    pub fn edited_in(&self, at: ColumnPos) -> impl Iterator<Item = (&SectionPos, &Edits)> {
        self.edited.range((at, 0)..(at, Column::SECTIONS))
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn take_unsaved(&mut self) -> BTreeSet<SectionPos> {
        std::mem::take(&mut self.unsaved)
    }

    /// Puts back a saved section, before any column is loaded. Of a whole one, the cells that differ
    /// from today's map are taken to be the edits, and are saved as such.
    pub fn restore(&mut self, place: SectionPos, SavedSection { cells, is_whole }: SavedSection) {
        let map = is_whole.then(|| self.mapped(place.0));
        let mut edits = Edits::default();
        for (cell, block) in cells.into_iter().enumerate() {
            let mapped = map.as_ref().map(|map| map.column.sections[place.1].get(cell));
            edits.set(cell, block.filter(|_| block != mapped));
        }
        self.put_edits(place, edits);
        if is_whole {
            self.unsaved.insert(place);
        }
    }

    fn note_change(&mut self, cell: BlockPos) {
        let block = self.block(cell);
        if let Some(loaded) = self.loaded.get_mut().get_mut(cell.column()) {
            loaded.compressed = None;
        }
        match self.changes.entry(cell.column()).or_insert(ColumnChange::Cells(Vec::new())) {
            ColumnChange::Cells(cells) if cells.len() < MOST_EDITS => cells.push((cell, block)),
            change => *change = ColumnChange::Whole,
        }
    }

    #[inline(always)]
    fn with_column<T>(&self, at: ColumnPos, then: impl FnOnce(&mut Loaded) -> T) -> T {
        let mut columns = self.loaded.borrow_mut();
        let loaded = match columns.get_mut(at) {
            Some(loaded) => loaded,
            None => self.load(at, &mut columns),
        };
        loaded.used = true;
        then(loaded)
    }

    #[cold]
    fn load<'a>(&self, at: ColumnPos, into: &'a mut ColumnMap<Loaded>) -> &'a mut Loaded {
        let map = self.mapped(at);
        let mut column = map.column.clone();
        for (&(_, index), edits) in self.edited_in(at) {
            edits.apply(&mut Arc::make_mut(&mut column).sections[index]);
        }
        let overlaid = self.overlaid(at, &column);
        into.insert(at, Loaded { column, map, compressed: None, used: true, overlaid });
        into.get_mut(at).expect("it has just been inserted")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reading_by_column_agrees_with_reading_by_block() {
        use rand::{RngExt, SeedableRng};
        use secondwind_protocol::{movement, path::Path, sight};

        let mut rng = rand_pcg::Pcg32::seed_from_u64(1);
        let mut terrain = Terrain::new(crate::config::example("").into());
        // The border runs through the middle of a column.
        terrain.border = 24;
        let mut place = || {
            DVec3::new(
                rng.random_range(-28.0..28.0),
                rng.random_range(63.0..67.0),
                rng.random_range(-28.0..28.0),
            )
        };
        for block in [Block::Wood, Block::Water, Block::Air].repeat(100) {
            terrain.set(BlockPos::of(place()), block);
        }
        terrain.put_overlay(BlockPos::new(3, 64, 3), Block::Bedrock);
        let by_block = |cell| terrain.block(cell);
        for _ in 0..500 {
            let (from, to) = (place(), place().with_y(64.0));
            assert_eq!(
                sight::obstruction(&terrain, from, to),
                sight::obstruction(&by_block, from, to)
            );
            assert_eq!(movement::is_safe(&terrain, to), movement::is_safe(&by_block, to));
            let arrived = |cell| cell == BlockPos::of(from);
            let ours = Path::find(&terrain, to, from, 100, arrived);
            assert!(ours.remaining().eq(Path::find(&by_block, to, from, 100, arrived).remaining()));
        }
    }
}
