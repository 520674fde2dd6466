//! Maps drawn in a voxel editor. The loader reads each file once and leaves its blocks here, so a
//! world is whole without its files: in a recording, and after they have changed on disk.

use super::problem::{OutOfBounds, Problem, refuse_if};
use super::{WorldConfig, value::*};
use secondwind_protocol::{Block, BlockPos, Column, ColumnPos, Section, StableMap};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::{fmt, iter, sync::Arc};

/// The most sections that a world's maps may touch: four cubes of 256 blocks.
const MOST_SECTIONS: usize = 16_384;
/// The most colours that one message lists.
const COLOURS_SHOWN: usize = 12;

/// A section's column, and its index from the bottom.
pub(crate) type SectionPos = (ColumnPos, usize);

tables! {
    /// A MagicaVoxel scene, laid on the terrain.
    pub(crate) VoxelMap {
        /// A .vox file in the world's folder.
        file: String,
        /// Where the lowest x, y and z of its voxels go.
        at: Cell,
        /// The block for each colour, as `"#rrggbb"`, and for any `other`.
        blocks: BTreeMap<Colour, Material>,
        #[serde(default)]
        #[cfg_attr(test, schemars(skip))]
        loaded: Arc<[Patch]>,
    }
}

/// A key of `blocks`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) enum Colour {
    Rgb([u8; 3]),
    Other,
}

/// A map's part of one section, as runs in cell order. `None` leaves the terrain as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Patch {
    place: SectionPos,
    runs: Vec<(Option<Block>, u16)>,
}

impl VoxelMap {
    /// Lays the map's blocks over the column at `at`.
    pub fn lay(&self, at: ColumnPos, column: &mut Column) {
        let patches = &self.loaded[self.loaded.partition_point(|patch| patch.place.0 < at)..];
        for Patch { place, runs } in patches.iter().take_while(|patch| patch.place.0 == at) {
            let Some(section) = column.sections.get_mut(place.1) else { continue };
            let mut over = runs.iter().flat_map(|&(block, run)| iter::repeat_n(block, run.into()));
            let block = |cell| over.next().flatten().unwrap_or_else(|| section.get(cell));
            *section = Section::pack(&std::array::from_fn(block));
        }
    }
}

impl WorldConfig {
    /// The `file` of each of the world's `maps`.
    #[doc(hidden)]
    pub fn map_files(&self) -> Vec<String> {
        self.maps.iter().map(|map| map.file.clone()).collect()
    }

    /// Gives the map at `index` of [`Self::map_files`] its voxels, each a cell and a colour as red,
    /// green and blue. They may lie anywhere, and are moved as a whole to the map's `at`. Where two
    /// share a cell, the later one stays.
    #[doc(hidden)]
    pub fn load_map(
        &mut self,
        index: usize,
        voxels: impl Iterator<Item = (BlockPos, [u8; 3])> + Clone,
    ) -> Result<(), Problem> {
        let key = |field| format!("maps[{index}].{field}");
        let (file, border) = (key("file"), self.border.signed());
        let room = MOST_SECTIONS.saturating_sub(self.maps.iter().map(|map| map.loaded.len()).sum());
        let map = self.maps.get_mut(index).ok_or_else(|| problem(&file, "there is no such map"))?;
        refuse_if(!map.loaded.is_empty(), &[&key("loaded")], "it is filled in from the file")?;

        let corners =
            voxels.clone().map(|(cell, _)| ([cell.x, cell.y, cell.z], [cell.x, cell.y, cell.z]));
        let (low, high) = corners
            .reduce(|(low, high), (cell, _)| {
                (each(low, cell, i32::min), each(high, cell, i32::max))
            })
            .ok_or_else(|| problem(&file, "it has no voxels that are not hidden"))?;
        let at = map.at.get();
        let placed = |cell| {
            let [x, y, z] = each(cell, low, i32::saturating_sub);
            at.offset(x, y, z)
        };
        if let Some(cell) = [at, placed(high)].into_iter().find(|cell| !cell.in_bounds(border)) {
            let [x, y, z] = each(high, low, |high, low| high.saturating_sub(low).saturating_add(1));
            let outside = OutOfBounds { cell, border };
            let why = format!("a map {x} wide, {y} high and {z} deep does not fit; {outside}");
            return Err(problem(&key("at"), why));
        }

        let mut sections = StableMap::<SectionPos, Vec<Option<Block>>>::default();
        let mut unmapped = BTreeMap::<Colour, usize>::new();
        let other = map.blocks.get(&Colour::Other);
        for (cell, rgb) in voxels {
            let Some(material) = map.blocks.get(&Colour::Rgb(rgb)).or(other) else {
                *unmapped.entry(Colour::Rgb(rgb)).or_default() += 1;
                continue;
            };
            let cell = placed([cell.x, cell.y, cell.z]);
            let cells = sections.entry((cell.column(), cell.y as usize / 16));
            cells.or_insert_with(|| vec![None; Section::VOLUME])[Section::cell(cell)] =
                Some(material.get());
            if sections.len() > room {
                let why = format!("the maps touch over {MOST_SECTIONS} cubes of 16 blocks in all");
                return Err(problem(&file, why));
            }
        }
        refuse_if(!unmapped.is_empty(), &[&key("blocks")], list_unmapped(&unmapped))?;

        sections.sort_keys();
        let patches = sections.into_iter().map(|(place, cells)| {
            let runs = cells.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u16));
            Patch { place, runs: runs.collect() }
        });
        map.loaded = patches.collect();
        Ok(())
    }
}

fn each(a: [i32; 3], b: [i32; 3], with: impl Fn(i32, i32) -> i32) -> [i32; 3] {
    std::array::from_fn(|axis| with(a[axis], b[axis]))
}

fn problem(key: &str, why: impl ToString) -> Problem {
    Problem { keys: vec![key.to_owned()], why: why.to_string() }
}

/// Lists the commonest colours first, since they most deserve a block of their own.
fn list_unmapped(counts: &BTreeMap<Colour, usize>) -> String {
    let mut counts: Vec<_> = counts.iter().collect();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let shown = counts.iter().take(COLOURS_SHOWN);
    let mut list: Vec<_> = shown.map(|(colour, count)| format!("\"{colour}\" ({count})")).collect();
    if counts.len() > COLOURS_SHOWN {
        list.push(format!("and {} more", counts.len() - COLOURS_SHOWN));
    }
    format!(
        "these colours (and so many voxels) have no block: {}; give each one, or set `other`",
        list.join(", ")
    )
}

impl TryFrom<String> for Colour {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let digits = text.strip_prefix('#').unwrap_or(&text);
        match u32::from_str_radix(digits, 16).map(u32::to_be_bytes) {
            Ok([_, rgb @ ..]) if digits.len() == 6 && !digits.starts_with('+') => {
                Ok(Self::Rgb(rgb))
            }
            _ if text == "other" => Ok(Self::Other),
            _ => Err("a key here is a colour, as \"#8a8a8a\", or `other`"),
        }
    }
}

impl From<Colour> for String {
    fn from(colour: Colour) -> String {
        colour.to_string()
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Rgb([red, green, blue]) => write!(f, "#{red:02x}{green:02x}{blue:02x}"),
            Self::Other => f.write_str("other"),
        }
    }
}
