//! Bodies, lines of sight and paths, on small hand-made worlds whose floor is at y = 0.

use crate::for_all;
use proptest::collection::vec;
use proptest::prelude::*;
use secondwind_protocol::movement::{self, Body, Gait, Input};
use secondwind_protocol::path::Path;
use secondwind_protocol::{Block, BlockPos, Blocks, DVec3, sight};

const GAIT: Gait = Gait { walk: 4.0, sprint: 6.0, jumps: true };
const START: DVec3 = DVec3::new(0.5, 0.0, 0.5);

/// Level ground, with `block` wherever `here` says.
fn ground_with(block: Block, here: impl Fn(BlockPos) -> bool) -> impl Blocks {
    move |pos: BlockPos| match pos {
        _ if here(pos) => block,
        BlockPos { y: ..0, .. } => Block::Stone,
        _ => Block::Air,
    }
}

fn level() -> impl Blocks {
    ground_with(Block::Air, |_| false)
}

/// Pillars up to three blocks high, on about one cell in five.
fn rubble(seed: u32) -> impl Blocks {
    ground_with(Block::Stone, move |BlockPos { x, y, z }| {
        let mixed = (seed ^ (x * 7919 + z * 104_729) as u32).wrapping_mul(0x9E37_79B1);
        let height = (mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B) >> 28;
        (x, z) != (0, 0) && height <= 3 && y < height as i32
    })
}

/// Where `ticks` of `input` lead, and the longest fall on the way.
fn hold(blocks: &impl Blocks, from: DVec3, input: Input, ticks: u32) -> (DVec3, f64) {
    let mut body = Body::at(from);
    let falls = (0..ticks).map(|_| movement::step(blocks, &mut body, input, GAIT));
    let longest = falls.fold(0.0, f64::max);
    (body.pos, longest)
}

fn east() -> Input {
    Input::toward(DVec3::X)
}

#[test]
fn a_second_covers_the_gaits_distance_and_no_input_covers_more() {
    let covered = |input| hold(&level(), START, input, 20).0.with_y(0.0).distance(START);
    assert!((covered(east()) - 4.0).abs() < 1e-9);
    assert!((covered(Input { sprint: true, ..east() }) - 6.0).abs() < 1e-9);
    for_all(any::<(i8, i8, bool)>(), |(x, z, jump)| {
        assert!(covered(Input { x, z, jump, ..Input::default() }) < 4.0 + 1e-9);
    });
}

#[test]
fn a_jump_clears_one_block_and_not_two() {
    let reached = |height, jump| {
        let ledge = ground_with(Block::Stone, |pos| pos.x >= 2 && pos.y < height);
        hold(&ledge, START, Input { jump, ..east() }, 60).0.x
    };
    assert!(reached(1, true) > 5.0);
    assert_eq!(reached(1, false), 1.7);
    assert_eq!(reached(2, true), 1.7);
}

#[test]
fn a_landing_reports_the_fall_unless_water_broke_it() {
    let high = START.with_y(100.0);
    let (pos, fall) = hold(&level(), high, Input::default(), 100);
    assert!(pos == START && (fall - 100.0).abs() < 1e-9, "{pos} {fall}");
    let pool = ground_with(Block::Water, |pos| (0..2).contains(&pos.y));
    assert_eq!(hold(&pool, high, Input::default(), 200), (START, 0.0));
}

#[test]
fn no_inputs_take_a_body_into_a_block() {
    for_all((any::<u32>(), vec(any::<(i8, i8, bool, bool)>(), 30)), |(seed, inputs)| {
        let (blocks, mut body) = (rubble(seed), Body::at(START));
        for (x, z, jump, sprint) in inputs.into_iter().flat_map(|input| [input; 6]) {
            movement::step(&blocks, &mut body, Input { x, z, facing: 0, jump, sprint }, GAIT);
            assert!(!movement::cells(body.pos).cells().any(|cell| blocks.block(cell).is_solid()));
        }
    });
}

#[test]
fn a_position_is_safe_only_on_ground_and_in_the_clear() {
    let at_head = |block| ground_with(block, |pos| pos == BlockPos::new(0, 1, 0));
    assert!(movement::is_safe(&at_head(Block::Gravestone), START));
    assert!(!movement::is_safe(&at_head(Block::Stone), START));
    assert!(!movement::is_safe(&at_head(Block::Water), START));
    assert!(!movement::is_safe(&level(), START.with_y(0.5)));
}

#[test]
fn a_tall_wall_hides_a_body_and_a_low_one_does_not() {
    let wall = |height| ground_with(Block::Stone, move |pos| pos.x == 3 && pos.y < height);
    let beyond = START.with_x(6.5);
    assert!(sight::sees(&wall(1), START, beyond));
    assert!(!sight::sees(&wall(2), START, beyond) && !sight::sees(&wall(2), beyond, START));
    assert_eq!(sight::obstruction(&wall(2), START, START.with_x(10.5)), Some(0.25));
}

#[test]
fn a_line_is_clear_up_to_its_obstruction_and_enters_a_block_there() {
    for_all((any::<u32>(), -20.0..20.0, -1.0..4.0, -20.0..20.0), |(seed, x, y, z)| {
        let (blocks, from, to) = (rubble(seed), START.with_y(1.6), DVec3::new(x, y, z));
        let solid_at = |share| blocks.block(BlockPos::of(from.lerp(to, share))).is_solid();
        let hit = sight::obstruction(&blocks, from, to);
        assert!(hit.is_none_or(|share| solid_at(share + 1e-9)));
        assert!(!(0..500).any(|step| solid_at(hit.unwrap_or(1.0) * f64::from(step) / 500.0)));
    });
}

fn path_to(blocks: &impl Blocks, goal: BlockPos, budget: usize) -> Path {
    let there = |cell: BlockPos| (cell.x, cell.z) == (goal.x, goal.z);
    Path::find(blocks, START, goal.feet(), budget, there)
}

/// Follows `path` until it gives no more input, and returns every cell that the feet were in.
fn follow(blocks: &impl Blocks, mut path: Path, sprint: bool) -> Vec<BlockPos> {
    let mut body = Body::at(START);
    let mut visited = vec![BlockPos::of(START)];
    while let Some(input) = path.steer(blocks, body.pos) {
        movement::step(blocks, &mut body, Input { sprint, ..input }, GAIT);
        visited.push(BlockPos::of(body.pos));
    }
    visited
}

#[test]
fn every_path_that_is_found_can_be_walked() {
    for_all((any::<u32>(), -15..15, -15..15, any::<bool>()), |(seed, x, z, sprint)| {
        let blocks = rubble(seed);
        let path = path_to(&blocks, BlockPos::new(x, 0, z), 1000);
        let end = path.remaining().next_back().unwrap_or(BlockPos::of(START));
        let reached = *follow(&blocks, path, sprint).last().unwrap();
        assert_eq!((reached.x, reached.z), (end.x, end.z));
    });
}

#[test]
fn a_path_goes_round_lava_and_swims_a_river() {
    let goal = BlockPos::new(10, 0, 0);
    let lava = ground_with(Block::Lava, |pos| pos.y == -1 && pos.x == 5 && pos.z.abs() < 4);
    let visited = follow(&lava, path_to(&lava, goal, 1000), false);
    assert!(visited.last() == Some(&goal) && visited.iter().all(|cell| cell.y == 0));

    let river =
        ground_with(Block::Water, |pos| (-4..0).contains(&pos.y) && (3..8).contains(&pos.x));
    assert_eq!(
        follow(&river, path_to(&river, goal, 1000), false).last().map(|cell| cell.x),
        Some(10)
    );
}

#[test]
fn a_search_that_runs_out_of_budget_leads_as_near_as_it_got() {
    let wall = ground_with(Block::Stone, |pos| pos.x == 5);
    let path = path_to(&wall, BlockPos::new(10, 0, 0), 100);
    assert_eq!((path.is_complete(), path.searched()), (false, 100));
    assert_eq!(path.remaining().next_back(), Some(BlockPos::new(4, 0, 0)));
}
