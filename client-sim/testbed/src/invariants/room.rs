//! Sealed rooms, such as the soak's maps have. Which side of the bedrock a thing is on follows from its
//! position alone, and owes nothing to the server's idea of reach.

use secondwind_protocol::{Block, BlockPos, Blocks, DVec3, Zone, movement};
use serde_json::Value;

/// A shell of bedrock, one block thick, around a space that is just high enough to stand in.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    pub inside: Zone,
    pub with_shell: Zone,
}

/// One side of all the bedrock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Side {
    Outside,
    /// In the room with this index.
    Room(usize),
}

impl Room {
    /// The room whose lowest corner, on the inside, is `corner`.
    pub fn at(corner: BlockPos) -> Self {
        let inside = Zone::between(corner, corner.offset(2, 1, 2));
        let with_shell = Zone::between(inside.min.offset(-1, -1, -1), inside.max.offset(1, 1, 1));
        Self { inside, with_shell }
    }

    /// The rooms that begin where one of a world's `structures` does, and are sealed in `blocks`.
    pub fn all_in(world: &Value, blocks: &impl Blocks) -> Vec<Self> {
        let structures = world["structures"].as_array().into_iter().flatten();
        let shells = structures.filter(|structure| structure["block"] == "bedrock");
        let corners = shells.filter_map(|shell| {
            let [x, y, z] = serde_json::from_value::<[i32; 3]>(shell["from"].clone()).ok()?;
            Some(BlockPos::new(x, y, z).offset(1, 1, 1))
        });
        let is_hollow =
            |room: &Self| room.inside.cells().all(|at| blocks.block(at) != Block::Bedrock);
        corners.map(Self::at).filter(|room| is_hollow(room) && room.is_sealed(blocks)).collect()
    }

    pub fn is_sealed(&self, blocks: &impl Blocks) -> bool {
        let mut shell = self.with_shell.cells().filter(|&cell| !self.inside.contains(cell));
        shell.all(|cell| blocks.block(cell) == Block::Bedrock)
    }
}

/// The side that a cell is on, or `None` if it is part of a shell.
pub(crate) fn side_of_cell(rooms: &[Room], cell: BlockPos) -> Option<Side> {
    match rooms.iter().position(|room| room.with_shell.contains(cell)) {
        Some(index) => rooms[index].inside.contains(cell).then_some(Side::Room(index)),
        None => Some(Side::Outside),
    }
}

/// The side that a body is on, or `None` if any of it is in a shell, which it may leave either way.
pub(crate) fn side_of_body(rooms: &[Room], pos: DVec3) -> Option<Side> {
    let Zone { min, max } = movement::cells(pos);
    let meets = |Zone { min: low, max: high }: Zone| {
        (min.x <= high.x && min.y <= high.y && min.z <= high.z)
            && (max.x >= low.x && max.y >= low.y && max.z >= low.z)
    };
    match rooms.iter().position(|room| meets(room.with_shell)) {
        Some(index) => {
            let inside = rooms[index].inside;
            (inside.contains(min) && inside.contains(max)).then_some(Side::Room(index))
        }
        None => Some(Side::Outside),
    }
}
