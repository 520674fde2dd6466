//! Flat values, which are only their fields in order. The hello and a snapshot's fields are flat.

use super::{DecodeError, Layout, Reader, Writer};
use serde::{Serialize, de::DeserializeOwned};

/// The bytes of `value`.
pub fn encode<T: Serialize>(value: &T) -> Vec<u8> {
    let mut bytes = Vec::new();
    append(&mut bytes, value);
    bytes
}

/// Adds the bytes of `value` to `out`.
pub fn append<T: Serialize>(out: &mut Vec<u8>, value: &T) {
    Writer::new(out, Layout::Flat).put(value);
}

/// Reads a value from the front of `bytes`, and leaves the rest.
pub fn take<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T, DecodeError> {
    let mut reader = Reader::new(bytes, Layout::Flat);
    let value = T::deserialize(&mut reader)?;
    *bytes = reader.rest();
    Ok(value)
}
