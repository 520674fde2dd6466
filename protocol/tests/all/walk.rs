//! `walk.json` pins the movement step to the bit, for this crate and for other clients.
//!
//! `GOLDEN=write` rewrites it. A step that gives other bodies is a new protocol version.

use secondwind_protocol::movement::{self, Body, Gait, Input};
use secondwind_protocol::{Block, BlockPos, DVec3, Zone};
use serde_json::{Value, json};
use std::{env, fs};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/walk.json");

/// Boxes in air. Of two that share a cell, the later counts.
const COURSE: [([i32; 3], [i32; 3], Block); 7] = [
    ([-9, 0, -9], [3, 9, 9], Block::Stone),
    ([-4, 10, -9], [-4, 14, 9], Block::Wood),
    ([-9, 10, -4], [3, 14, -4], Block::Wood),
    ([-3, 12, -3], [-3, 12, -3], Block::Wood),
    ([1, 10, -9], [1, 10, 9], Block::Dirt),
    ([4, 0, -9], [9, 5, 9], Block::Stone),
    ([6, 3, -9], [8, 5, 9], Block::Water),
];

/// For so many ticks: x, z, jump and sprint. It slides into a corner, hits its head, climbs a
/// step, drops off a ledge, swims across a pool and falls out of the world.
const LEGS: [(u32, i8, i8, bool, bool); 9] = [
    (14, -127, -128, false, true),
    (8, -40, -90, true, false),
    (20, 120, 33, false, false),
    (12, 127, 0, true, false),
    (8, 127, -5, false, true),
    (12, 0, 0, false, false),
    (18, 127, 0, false, false),
    (36, 127, 9, true, true),
    (55, 1, 0, false, false),
];

fn walk() -> Value {
    let corner = |[x, y, z]: [i32; 3]| BlockPos::new(x, y, z);
    let blocks = |cell| {
        let holds = |&&(a, b, _): &&_| Zone::between(corner(a), corner(b)).contains(cell);
        COURSE.iter().rfind(holds).map_or(Block::Air, |&(.., block)| block)
    };
    let gait = Gait { walk: 4.25, sprint: 6.0, jumps: true };
    let start = Body::at(DVec3::new(-0.5, 10.0, -1.1));
    let (mut body, mut steps) = (start, Vec::new());
    for (ticks, x, z, jump, sprint) in LEGS {
        let input = Input { x, z, facing: 0, jump, sprint };
        for _ in 0..ticks {
            movement::step(&blocks, &mut body, input, gait);
        }
        steps.push(json!({ "ticks": ticks, "input": input, "body": body }));
    }
    json!({ "boxes": COURSE, "gait": gait, "start": start, "steps": steps })
}

#[test]
fn a_walk_over_a_course_passes_through_the_bodies_on_file() {
    if env::var_os("GOLDEN").is_some_and(|mode| mode == "write") {
        return fs::write(PATH, walk().to_string().replace("{\"body", "\n{\"body") + "\n").unwrap();
    }
    assert_eq!(serde_json::from_slice::<Value>(&fs::read(PATH).unwrap()).unwrap(), walk());
}
