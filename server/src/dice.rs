//! Where games' own dice come from.

use ring::digest::{SHA256, digest};

/// An endless supply of seeds, none of which gives away another.
#[derive(Debug)]
pub(crate) struct DiceSource {
    secret: [u8; 32],
    drawn: u64,
}

impl DiceSource {
    pub fn new(secret: [u8; 32]) -> Self {
        Self { secret, drawn: 0 }
    }

    /// A source for one match.
    pub fn split(&mut self) -> Self {
        Self::new(self.draw())
    }

    /// The seed of one game's dice.
    pub fn next_seed(&mut self) -> u64 {
        u64::from_le_bytes(self.draw())
    }

    fn draw<const BYTES: usize>(&mut self) -> [u8; BYTES] {
        self.drawn += 1;
        let hash = digest(&SHA256, &[&self.secret[..], &self.drawn.to_le_bytes()].concat());
        std::array::from_fn(|at| hash.as_ref()[at])
    }
}
