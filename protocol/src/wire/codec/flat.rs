//! Flat values, which are only their fields in order: bincode's standard encoding.
//!
//! The hello is flat, and so are the fields of a packed record.

use super::{BINCODE, DecodeError, Sink};
use serde::{Deserialize, Serialize};

/// The bytes of `value`.
pub fn encode<T: Serialize>(value: &T) -> Vec<u8> {
    let mut bytes = Vec::new();
    append(&mut bytes, value);
    bytes
}

/// Adds the bytes of `value` to `out`.
#[inline]
pub fn append<T: Serialize>(out: &mut Vec<u8>, value: &T) {
    bincode::serde::encode_into_writer(value, Sink(out), BINCODE)
        .expect("every list on the wire knows its length");
}

/// Reads a value from the front of `bytes`, and leaves the rest.
///
/// The value must be `Copy`, so take text as `&str` and bytes as `&[u8]`. For a `String`, bincode
/// would allocate whatever length the peer claimed, before checking that the bytes are there.
#[inline]
pub fn take<'a, T: Deserialize<'a> + Copy>(bytes: &mut &'a [u8]) -> Result<T, DecodeError> {
    let (value, length) = bincode::serde::borrow_decode_from_slice(bytes, BINCODE)
        .map_err(DecodeError::of_bincode)?;
    *bytes = &bytes[length..];
    Ok(value)
}
