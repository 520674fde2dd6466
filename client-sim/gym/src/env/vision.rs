//! The terrain around a player. It is the slowest part of an observation and seldom changes from
//! one tick to the next, so each answer is cached until the player moves or a block changes.

use secondwind_sim::View;
use secondwind_sim::protocol::{Block, BlockPos, DVec3, sight};
use std::f64::consts::FRAC_1_SQRT_2 as DIAGONAL;

/// East is +x, and south is +z.
pub const COMPASS: [(&str, DVec3); 8] = [
    ("east", DVec3::X),
    ("south_east", DVec3::new(DIAGONAL, 0.0, DIAGONAL)),
    ("south", DVec3::Z),
    ("south_west", DVec3::new(-DIAGONAL, 0.0, DIAGONAL)),
    ("west", DVec3::NEG_X),
    ("north_west", DVec3::new(-DIAGONAL, 0.0, -DIAGONAL)),
    ("north", DVec3::NEG_Z),
    ("north_east", DVec3::new(DIAGONAL, 0.0, -DIAGONAL)),
];

/// The blocks reach this far from the player's feet along x and z, and this far up and down.
const ACROSS: i32 = 4;
const UP: i32 = 2;
const SIDE: usize = 2 * ACROSS as usize + 1;
/// Along x, z and y.
pub const BLOCKS_SHAPE: [usize; 3] = [SIDE, SIDE, 2 * UP as usize + 1];

/// The most lines of sight that are kept. Bodies that move would otherwise add them for ever.
const LINES_KEPT: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct Vision {
    /// The player's position and the terrain's revision, for which the other fields are valid.
    viewpoint: Option<(DVec3, u64)>,
    blocks: Vec<u8>,
    clear: [f64; COMPASS.len()],
    /// Places, and whether a body there is in sight.
    lines: Vec<(DVec3, bool)>,
}

impl Vision {
    /// Works out again whatever has changed. Call it first, with each new view.
    pub fn update(&mut self, view: &View) {
        let pos = view.position();
        let revision = view.terrain().revision();
        let before = self.viewpoint.replace((pos, revision));
        if before == self.viewpoint {
            return;
        }
        let feet = BlockPos::of(pos);
        if before.is_none_or(|(was, then)| (BlockPos::of(was), then) != (feet, revision)) {
            self.read_blocks(view, feet);
        }
        let knees = pos + DVec3::Y * 0.5;
        self.clear = COMPASS.map(|(_, way)| {
            let end = knees + way * f64::from(ACROSS);
            sight::obstruction(view.terrain(), knees, end).unwrap_or(1.0)
        });
        self.lines.clear();
    }

    /// The blocks around the player, in the shape of [`BLOCKS_SHAPE`].
    pub fn blocks(&self) -> &[u8] {
        &self.blocks
    }

    /// How far the way is clear towards each point of the [`COMPASS`], up to the blocks' reach as 1.
    pub fn clear(&self) -> [f64; COMPASS.len()] {
        self.clear
    }

    /// Whether no wall hides a body at `place`.
    pub fn sees(&mut self, view: &View, place: DVec3) -> bool {
        if let Some(&(_, in_sight)) = self.lines.iter().find(|(known, _)| *known == place) {
            return in_sight;
        }
        if self.lines.len() == LINES_KEPT {
            self.lines.clear();
        }
        let in_sight = view.sees(place);
        self.lines.push((place, in_sight));
        in_sight
    }

    /// A column that has not been sent is bedrock, as it is to the client's own prediction.
    fn read_blocks(&mut self, view: &View, feet: BlockPos) {
        self.blocks.clear();
        for x in -ACROSS..=ACROSS {
            for z in -ACROSS..=ACROSS {
                let level = feet.offset(x, 0, z);
                let column = view.terrain().column(level);
                let block =
                    |y| column.map_or(Block::Bedrock, |column| column.get(level.offset(0, y, 0)));
                self.blocks.extend((-UP..=UP).map(|y| block(y) as u8));
            }
        }
    }
}
