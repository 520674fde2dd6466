//! Where games' own dice, and matches' codes, come from.

use ring::digest::{SHA256, digest};

/// A code is read aloud and typed, so it has no two characters that look alike, and no vowel to
/// spell a word with. Six of these give 387 million codes.
const CODE_CHARS: &[u8] = b"23456789bcdfghjkmnpqrstvwxz";
const CODE_LENGTH: usize = 6;

/// An endless supply of seeds, none of which gives away another.
#[derive(Clone, Debug)]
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

    /// A code for a match.
    pub fn next_code(&mut self) -> String {
        let pick = |_| CODE_CHARS[u32::from_le_bytes(self.draw()) as usize % CODE_CHARS.len()];
        (0..CODE_LENGTH).map(pick).map(char::from).collect()
    }

    fn draw<const BYTES: usize>(&mut self) -> [u8; BYTES] {
        self.drawn += 1;
        let hash = digest(&SHA256, &[&self.secret[..], &self.drawn.to_le_bytes()].concat());
        std::array::from_fn(|at| hash.as_ref()[at])
    }
}
