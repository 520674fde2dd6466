//! The codes that the server makes up for its matches.

use ring::digest::{SHA256, digest};

/// A code is read aloud and typed, so it has no two characters that look alike, and no vowel to
/// spell a word with. Six of these give 387 million codes.
const CHARS: &[u8] = b"23456789bcdfghjkmnpqrstvwxz";
const LENGTH: usize = 6;

/// The code with this number. Without the seed, one code gives away nothing of another.
pub(super) fn nth(seed: &[u8; 32], number: u64) -> String {
    let hash = digest(&SHA256, &[&seed[..], &number.to_le_bytes()].concat());
    let draws = hash.as_ref().as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes));
    draws.take(LENGTH).map(|draw| char::from(CHARS[draw as usize % CHARS.len()])).collect()
}
