//! The sealed rooms of the soak's own maps. Nothing ever opens one, so which side of the bedrock a
//! thing is on follows from its position alone, and owes nothing to the server's idea of reach.

use secondwind_protocol::{BlockPos, DVec3, Zone, movement};

/// A shell of bedrock, one block thick, around a space that is just high enough to stand in.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub inside: Zone,
    pub with_shell: Zone,
}

/// One side of all the bedrock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Side {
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
}

/// The side that a cell is on, or `None` if it is part of a shell.
pub(super) fn side_of_cell(rooms: &[Room], cell: BlockPos) -> Option<Side> {
    match rooms.iter().position(|room| room.with_shell.contains(cell)) {
        Some(index) => rooms[index].inside.contains(cell).then_some(Side::Room(index)),
        None => Some(Side::Outside),
    }
}

/// The side that a body is on, or `None` if any of it is in a shell, which it may leave either way.
pub(super) fn side_of_body(rooms: &[Room], pos: DVec3) -> Option<Side> {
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
