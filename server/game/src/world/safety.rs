//! Finding somewhere to stand.

use super::terrain::{Bare, Terrain};
use super::walk::RADIUS;
use glam::DVec3;
use secondwind_protocol::{Block, BlockPos, WORLD_HEIGHT, movement, sight};
use std::iter::once_with;
use std::sync::LazyLock;

/// The heights that a body is lifted over in turn, so that it leaves a pit by the lowest side. A
/// body can jump the first by itself.
const CLIMBS: [i32; 4] = [1, 2, 4, 8];

/// The cells within [`RADIUS`] of `centre`, nearest first, and higher first among equals.
pub(crate) fn around(centre: BlockPos) -> impl Iterator<Item = BlockPos> {
    static OFFSETS: LazyLock<Vec<[i8; 3]>> = LazyLock::new(|| {
        let span = || -RADIUS..=RADIUS;
        let cube = span().flat_map(|x| span().flat_map(move |y| span().map(move |z| [x, y, z])));
        let squared =
            |offset: &[i8; 3]| offset.iter().map(|&side| i32::from(side).pow(2)).sum::<i32>();
        let mut offsets: Vec<_> =
            cube.filter(|at| squared(at) <= i32::from(RADIUS).pow(2)).collect();
        offsets.sort_by_cached_key(|offset| (squared(offset), -offset[1]));
        offsets
    });
    OFFSETS.iter().map(move |&[x, y, z]| centre.offset(x.into(), y.into(), z.into()))
}

impl Terrain {
    /// Whether `pos` is in the world and safe. A limbo floor does not count as ground: it will go.
    pub fn is_safe(&self, pos: DVec3) -> bool {
        BlockPos::of(pos).in_bounds(self.border()) && movement::is_safe(&Bare(self), pos)
    }

    /// Whether a body at `pos` is inside a solid block or in lava, where it must never be left.
    pub fn is_harmful(&self, pos: DVec3) -> bool {
        self.ground_has(movement::cells(pos), |block| block.is_solid() || block == Block::Lava)
    }

    /// Whether a body that is let go at `pos` could fall or sink into lava or the void.
    pub fn is_over_harm(&self, pos: DVec3) -> bool {
        let ends_in_harm = |cell: BlockPos| {
            let mut below = (0..=cell.y).rev().map(|y| self.ground(BlockPos { y, ..cell }));
            let bottom = below.find(|&block| block != Block::Air && block != Block::Water);
            bottom.is_none_or(|block| block == Block::Lava)
        };
        !self.is_safe(pos) && movement::cells(pos).cells().any(ends_in_harm)
    }

    /// Whether a body at `pos` would have its feet or head in water, and come to no other harm as it
    /// sinks.
    fn is_afloat(&self, pos: DVec3) -> bool {
        let feet = BlockPos::of(pos);
        let is_water = |cell| self.ground(cell) == Block::Water;
        (is_water(feet) || is_water(feet.offset(0, 1, 0)))
            && !self.is_harmful(pos)
            && !self.is_over_harm(pos)
    }

    /// Places to put a body, the best first. The search is bounded, and may find nothing.
    ///
    /// A body stays on its side of every wall if it can, and in water rather than cross one. Failing
    /// that it is taken through what can be dug, and only as a last resort through bedrock.
    pub fn safe_spots(&self, pos: DVec3) -> impl Iterator<Item = DVec3> {
        let spawn = self.spawn();
        let from_below = move |pos| once_with(move || self.without_digging(self.landing(pos)));
        let nearby = move |pos| candidates(pos).filter(|&at| self.is_safe(at));
        self.without_digging(pos)
            .chain(self.in_a_line(pos))
            .chain(from_below(pos).flatten())
            .chain(self.by_digging(pos))
            .chain(nearby(pos))
            .chain(from_below(spawn).flatten())
            .chain(nearby(spawn))
            .chain(self.far_from(spawn))
    }

    /// The dry ground that a body at `pos` could walk or swim to, nearest first.
    pub fn shores(&self, pos: DVec3) -> impl Iterator<Item = DVec3> {
        self.on_foot(pos, 1, Block::is_liquid).filter(|&at| self.is_safe(at))
    }

    /// For each of [`CLIMBS`], dry ground and then water. Only lava is crossed for a long way, since
    /// a long swim would be a free ride.
    fn without_digging(&self, pos: DVec3) -> impl Iterator<Item = DVec3> {
        CLIMBS.into_iter().flat_map(move |climb| {
            let spots = move || self.on_foot(pos, climb, |liquid| liquid == Block::Lava);
            spots().filter(|&at| self.is_safe(at)).chain(spots().filter(|&at| self.is_afloat(at)))
        })
    }

    /// `pos`, and then the positions of a [walk](Self::walk) from there.
    fn on_foot(
        &self,
        pos: DVec3,
        climb: i32,
        is_lake: fn(Block) -> bool,
    ) -> impl Iterator<Item = DVec3> {
        let cells = once_with(move || self.walk(start_cell(pos), climb, is_lake));
        positions(pos, cells.flatten())
    }

    /// The dry ground to which a straight line passes only through air, liquids and whatever buries
    /// the body. A wall of another block is not that, nor is the map's own beside what was built.
    fn in_a_line(&self, pos: DVec3) -> impl Iterator<Item = DVec3> {
        let origin = start_cell(pos);
        let material = |cell| (self.ground(cell), self.is_built(cell));
        let body = [origin, origin.offset(0, 1, 0)].into_iter();
        let cover = body.map(material).find(|(block, _)| block.is_solid());
        let walls =
            move |at| if Some(material(at)) == cover { Block::Air } else { self.ground(at) };
        candidates(pos).filter(move |&at| {
            self.is_safe(at)
                && sight::obstruction(&walls, origin.centre(), BlockPos::of(at).centre()).is_none()
        })
    }

    /// Dry ground and then water, on this side of any bedrock.
    fn by_digging(&self, pos: DVec3) -> impl Iterator<Item = DVec3> {
        [Self::is_safe, Self::is_afloat].into_iter().flat_map(move |accepts| {
            let mut region = self.region(start_cell(pos));
            candidates(pos)
                .filter(move |&at| accepts(self, at) && region.contains(BlockPos::of(at)))
        })
    }

    /// Dry ground under the sky, in eight directions, at distances that double as far as the border.
    fn far_from(&self, pos: DVec3) -> impl Iterator<Item = DVec3> {
        let width = 2.0 * f64::from(self.border());
        let doubling = std::iter::successors(Some(f64::from(RADIUS)), |last| Some(last * 2.0));
        let distances = doubling.take_while(move |&distance| distance < 4.0 * width);
        let offsets = distances.flat_map(|distance| {
            (0..8).map(move |eighth| movement::direction_of(eighth * 32) * distance)
        });
        let in_the_sky = move |offset: DVec3| (pos + offset).with_y(WORLD_HEIGHT.into());
        offsets
            .map(move |offset| self.landing(start_cell(self.confine(in_the_sky(offset))).feet()))
            .filter(|&at| self.is_safe(at))
    }

    /// The position inside the world that is nearest to any place at all.
    pub fn confine(&self, place: DVec3) -> DVec3 {
        let most = f64::from(self.border()) - 0.5;
        place.clamp(DVec3::new(-most, 0.0, -most), DVec3::new(most, WORLD_HEIGHT.into(), most))
    }

    /// The first of [`Self::safe_spots`], or the spawn in a world where they find no ground.
    pub fn nearest_safe(&self, pos: DVec3) -> DVec3 {
        self.safe_spots(pos).next().unwrap_or(self.spawn())
    }

    /// Where something comes to rest that is let go at `pos`: straight down, on ground or on a
    /// liquid. Over the void it stays where it is.
    pub fn landing(&self, pos: DVec3) -> DVec3 {
        let cell = BlockPos::of(pos);
        if self.is_safe(pos) || self.ground(cell) != Block::Air {
            return pos;
        }
        let floor = (0..cell.y).rev().find(|&y| self.ground(BlockPos { y, ..cell }) != Block::Air);
        floor.map_or(pos, |y| pos.with_y(f64::from(y + 1)))
    }
}

/// The cell of `pos`, or the nearest above or below it in which a body could stand.
fn start_cell(pos: DVec3) -> BlockPos {
    let cell = movement::feet_cell(pos);
    BlockPos { y: cell.y.clamp(1, WORLD_HEIGHT - 1), ..cell }
}

/// Positions to try, nearest first: `pos` itself, then around it, then above and below it.
fn candidates(pos: DVec3) -> impl Iterator<Item = DVec3> {
    let start = start_cell(pos);
    let far = (i32::from(RADIUS)..WORLD_HEIGHT).flat_map(|dy| [-dy, dy]);
    positions(pos, around(start).chain(far.map(move |dy| start.offset(0, dy, 0))))
}

/// `pos` itself, and then where a body from there would stand in each of `cells`.
fn positions(pos: DVec3, cells: impl Iterator<Item = BlockPos>) -> impl Iterator<Item = DVec3> {
    let start = start_cell(pos);
    std::iter::once(pos).chain(cells.flat_map(move |cell| {
        // Straight up or down, a body keeps its x and z if it can.
        let is_vertical = cell.x == start.x && cell.z == start.z;
        is_vertical.then(|| pos.with_y(cell.y.into())).into_iter().chain([cell.feet()])
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::example;
    use secondwind_protocol::Zone;

    const INSIDE: DVec3 = DVec3::new(1.5, 64.0, 1.5);

    /// A sealed room of five by five, whose floor is covered with `block`.
    fn room(block: Block) -> Terrain {
        let mut terrain = Terrain::new(example("").into());
        let mut fill = |low, high, top, block| {
            terrain.fill(
                Zone::between(BlockPos::new(low, 63 + low, low), BlockPos::new(high, top, high)),
                block,
            );
        };
        fill(0, 6, 68, Block::Bedrock);
        fill(1, 5, 67, Block::Air);
        fill(1, 5, 64, block);
        terrain
    }

    #[test]
    fn a_far_dry_spot_in_a_sealed_room_beats_a_near_one_outside_it() {
        let mut terrain = room(Block::Lava);
        terrain.set(BlockPos::new(5, 64, 5), Block::Air);
        assert_eq!(terrain.nearest_safe(INSIDE), DVec3::new(5.5, 64.0, 5.5));
    }

    #[test]
    fn a_body_stays_in_sealed_water_but_not_in_sealed_lava() {
        assert_eq!(room(Block::Water).nearest_safe(INSIDE), INSIDE);
        let terrain = room(Block::Lava);
        assert!(terrain.is_safe(terrain.nearest_safe(INSIDE)));
    }

    #[test]
    fn feet_a_hair_under_the_floor_are_not_buried_in_it() {
        let spot = room(Block::Water).nearest_safe(INSIDE.with_y(64.0f64.next_down()));
        assert!(spot.distance(INSIDE) < 0.01, "{spot}");
    }

    #[test]
    fn a_pocket_of_air_under_water_keeps_a_body_in_its_sealed_room() {
        let mut terrain = room(Block::Lava);
        terrain.set(BlockPos::new(5, 64, 5), Block::Air);
        terrain.set(BlockPos::new(5, 65, 5), Block::Water);
        assert_eq!(terrain.nearest_safe(INSIDE), DVec3::new(5.5, 64.0, 5.5));
    }

    #[test]
    fn a_body_is_not_left_in_water_that_lies_on_lava() {
        let mut terrain = room(Block::Lava);
        terrain.set(BlockPos::new(1, 65, 1), Block::Water);
        assert!(terrain.is_safe(terrain.nearest_safe(INSIDE)));
    }

    #[test]
    fn a_lake_of_lava_that_is_wider_than_any_walk_has_a_shore() {
        let mut config = example("");
        config.border = serde_json::from_str("5000").unwrap();
        let lake = r#"[{"from": [-900, 63, -900], "to": [900, 63, 900], "block": "lava"}]"#;
        config.structures = serde_json::from_str(lake).unwrap();
        let terrain = Terrain::new(config.into());
        assert!(!terrain.is_safe(INSIDE));
        assert!(terrain.is_safe(terrain.nearest_safe(INSIDE)));
    }

    #[test]
    fn a_body_outside_is_not_taken_into_a_sealed_room() {
        let mut terrain = room(Block::Air);
        terrain
            .fill(Zone::between(BlockPos::new(-9, 64, -9), BlockPos::new(-1, 64, 9)), Block::Lava);
        let spot = terrain.nearest_safe(DVec3::new(-0.5, 64.0, 3.5));
        assert!(
            !Zone::between(BlockPos::new(0, 63, 0), BlockPos::new(6, 68, 6))
                .contains(BlockPos::of(spot))
        );
    }
}
