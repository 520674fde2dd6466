//! Terrain before anyone has touched it: a pure function of the world file and the position.
//!
//! Saves hold only changed cells, so what this makes must never change. A test pins its hash.

use crate::config::{Landscape, Relief, Seed, WorldConfig};
use fastnoise_lite::{FastNoiseLite, FractalType};
use secondwind_protocol::{Block, Column, ColumnPos, Section};
use std::ops::Range;

/// How far hills rise above the world's height, and lake beds sink below it.
const RELIEF: f32 = 20.0;
/// Lakes fill to this far below the world's height.
const SHORE: i32 = 3;
/// How many blocks it takes the clearing to give way to full hills.
const BLEND: f32 = 24.0;
/// Caves are flooded with lava below this y.
const LAVA_LEVEL: i32 = 16;

pub(crate) fn generate(world: &WorldConfig, at: ColumnPos) -> Column {
    let mut column = relief(&world.terrain, world.seed, at);
    world.maps.iter().for_each(|map| map.lay(at, &mut column));
    for structure in &world.structures {
        let here = structure.zone().overlap(at.zone());
        if here.volume() > 0 {
            let cells = here.cells().filter(|&cell| structure.fills(cell));
            cells.for_each(|cell| column.set(cell, structure.block.get()));
        }
    }
    column
}

fn relief(terrain: &Landscape, seed: Seed, at: ColumnPos) -> Column {
    let (zone, height) = (at.zone(), terrain.height.signed());
    let ground: Vec<Ground> = if terrain.kind == Relief::Hills {
        let hills = Hills::new(terrain, seed);
        (0..256).map(|cell| hills.at(zone.min.x + cell % 16, zone.min.z + cell / 16)).collect()
    } else {
        // One stands for every x and z.
        vec![Ground::bare(height)]
    };
    let sky = ground.iter().map(|ground| ground.top.max(ground.water)).max();
    let sections = std::array::from_fn(|index| {
        let ys = index as i32 * 16..index as i32 * 16 + 16;
        if Some(ys.start) >= sky {
            Section::filled(Block::Air)
        } else if ground.iter().all(|ground| ground.is_stone(&ys)) {
            Section::filled(Block::Stone)
        } else {
            let mut blocks = [Block::Air; Section::VOLUME];
            for (layer, y) in blocks.chunks_mut(256).zip(ys) {
                let cells = layer.iter_mut().zip(ground.iter().cycle());
                cells.for_each(|(block, ground)| *block = ground.block(y));
            }
            Section::pack(&blocks)
        }
    });
    Column { sections }
}

/// The layers under one x and z.
struct Ground {
    /// The lowest y that is not ground.
    top: i32,
    /// The lowest y above the lakes.
    water: i32,
    /// Whether it has soil on top and bedrock beneath.
    natural: bool,
    cave: Range<i32>,
}

impl Ground {
    fn bare(top: i32) -> Self {
        Self { top, water: 0, natural: false, cave: 0..0 }
    }

    fn is_stone(&self, ys: &Range<i32>) -> bool {
        let stone = if self.natural { 1..self.top - 4 } else { 0..self.top };
        let hollow = self.cave.start < ys.end && ys.start < self.cave.end;
        stone.start <= ys.start && ys.end <= stone.end && !hollow
    }

    fn block(&self, y: i32) -> Block {
        match self.top - y {
            ..=0 if y < self.water => Block::Water,
            ..=0 => Block::Air,
            _ if !self.natural => Block::Stone,
            _ if y == 0 => Block::Bedrock,
            _ if self.cave.contains(&y) && y < LAVA_LEVEL => Block::Lava,
            _ if self.cave.contains(&y) => Block::Air,
            1 | 2 if self.top <= self.water + 1 => Block::Sand,
            1 => Block::Grass,
            2..=4 => Block::Dirt,
            _ => Block::Stone,
        }
    }
}

/// Three flat noises. Caves follow the lines where one crosses zero, at a depth that another
/// gives, which costs a hundredth of sampling every cell.
struct Hills {
    surface: FastNoiseLite,
    tunnels: FastNoiseLite,
    depth: FastNoiseLite,
    height: i32,
    clearing: f32,
}

impl Hills {
    fn new(terrain: &Landscape, seed: Seed) -> Self {
        let seed = seed.bits();
        let noise = |salt: i32, frequency| {
            let mut noise = FastNoiseLite::with_seed((seed ^ (seed >> 32)) as i32 ^ salt);
            noise.set_frequency(Some(frequency));
            noise
        };
        let mut surface = noise(0, 0.006);
        surface.set_fractal_type(Some(FractalType::FBm));
        let (tunnels, depth) = (noise(0x5151, 0.012), noise(0x2323, 0.004));
        let (height, clearing) = (terrain.height.signed(), terrain.clearing.get());
        Self { surface, tunnels, depth, height, clearing: clearing as f32 }
    }

    fn at(&self, x: i32, z: i32) -> Ground {
        let (x, z) = (x as f32, z as f32);
        let wild = (((x * x + z * z).sqrt() - self.clearing) / BLEND).clamp(0.0, 1.0);
        let top = (self.height + (self.surface.get_noise_2d(x, z) * RELIEF * wild) as i32).max(1);
        let water = self.height - SHORE;

        let half = ((0.14 - self.tunnels.get_noise_2d(x, z).abs()) * 25.0 * wild) as i32;
        let middle = (self.height as f32 * (0.6 + 0.5 * self.depth.get_noise_2d(x, z))) as i32;
        // Liquids do not flow, so a cave may break out of a hill but must stay clear of lakes.
        let roof = if top > water + 1 { top } else { top - 3 };
        let cave = if half > 0 { middle - half..(middle + half).min(roof) } else { 0..0 };
        Ground { top, water, natural: true, cave }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every block of a strip that runs out of the clearing.
    fn strip(seed: i64) -> Vec<Block> {
        let terrain = serde_json::json!({ "kind": "hills", "height": 64 });
        let (terrain, seed) = serde_json::from_value(serde_json::json!([terrain, seed])).unwrap();
        let columns = (-40..40).map(|x| relief(&terrain, seed, ColumnPos { x, z: x / 3 }));
        let sections = columns.flat_map(|column| column.sections);
        sections
            .flat_map(|section| (0..Section::VOLUME).map(move |cell| section.get(cell)))
            .collect()
    }

    fn fnv(blocks: &[Block]) -> u64 {
        blocks.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &block| {
            (hash ^ block as u64).wrapping_mul(0x100_0000_01b3)
        })
    }

    /// Saves hold only changed cells. If this fails, every save's terrain has changed with it.
    #[test]
    fn the_terrain_is_pinned() {
        assert_eq!(fnv(&strip(7)), 8_263_060_505_118_161_919);
        assert_ne!(fnv(&strip(8)), fnv(&strip(7)));
    }

    #[test]
    fn hills_have_slopes_lakes_and_caves() {
        let blocks = strip(7);
        let ys = |wanted| {
            (0..blocks.len())
                .filter(|&at| blocks[at] == wanted)
                .map(|at| at / 256 % 320)
                .collect::<Vec<_>>()
        };
        assert!(ys(Block::Grass).iter().any(|&y| y > 68));
        assert!(!ys(Block::Water).is_empty());
        assert!(ys(Block::Air).iter().any(|&y| y < 40));
    }
}
