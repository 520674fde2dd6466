//! Lays out the yard of the rescue tasks afresh for each episode.

use rand::RngExt;
use rand_pcg::Pcg32;
use secondwind_sim::protocol::{BlockPos, Zone};
use secondwind_sim::testbed::WorldSource;

/// These two must agree with `yard.toml`.
const BORDER: i32 = 16;
const FLOOR: i32 = 64;
/// The yard is divided into square plots of this side, each with at most one crate.
const PLOT: i32 = 8;
/// A crate stays this far inside its plot, so there is always a way round it.
const LANE: i32 = 2;
const CRATE_CHANCE: f64 = 0.6;

pub fn world() -> WorldSource {
    WorldSource::new("flat").overlay("<the yard>", include_str!("yard.toml"))
}

/// The crates of one episode. Each is too high to jump on or see over.
pub struct Yard {
    crates: Vec<Zone>,
}

impl Yard {
    pub fn draw(rng: &mut Pcg32) -> Self {
        let corners = || (-BORDER..BORDER).step_by(PLOT as usize);
        let mut crates = Vec::new();
        for (x, z) in corners().flat_map(|x| corners().map(move |z| (x, z))) {
            if rng.random_bool(CRATE_CHANCE) {
                let [a, b, c, d] = std::array::from_fn(|_| rng.random_range(LANE..PLOT - LANE));
                let plot = BlockPos::new(x, FLOOR, z);
                crates.push(Zone::between(plot.offset(a, 0, b), plot.offset(c, 1, d)));
            }
        }
        Self { crates }
    }

    /// The commands that build the crates.
    pub fn build(&self) -> Vec<String> {
        self.crates.iter().map(|zone| format!("fill {} {} wood", zone.min, zone.max)).collect()
    }

    /// A free cell anywhere.
    pub fn place(&self, rng: &mut Pcg32) -> BlockPos {
        loop {
            let [x, z] = std::array::from_fn(|_| rng.random_range(-BORDER..BORDER));
            let cell = BlockPos::new(x, FLOOR, z);
            if !self.crates.iter().any(|zone| zone.contains(cell)) {
                return cell;
            }
        }
    }

    /// A free cell at least `blocks` from `other`. There is one if that is no more than the border.
    pub fn place_apart(&self, rng: &mut Pcg32, other: BlockPos, blocks: f64) -> BlockPos {
        loop {
            let cell = self.place(rng);
            if cell.feet().distance(other.feet()) >= blocks {
                return cell;
            }
        }
    }
}
