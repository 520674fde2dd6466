//! Turns messages into bytes and back. Nothing else knows that the format is bincode's.
//!
//! On a stream, each message is a frame: its length as four little-endian bytes, then its bytes.

use bincode::config::{self, Configuration, Limit, LittleEndian, Varint};
use bytes::{Buf, BytesMut};
use serde::{Serialize, de::DeserializeOwned};

/// The most memory that one decode may claim, whatever lengths the bytes announce.
const DECODE_LIMIT: usize = 1 << 20;
const FORMAT: Configuration<LittleEndian, Varint, Limit<DECODE_LIMIT>> =
    config::standard().with_limit();

/// Why bytes are not a message.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// A frame announced more bytes than the lane allows.
    #[error("a frame of {len} bytes is over the limit of {limit}")]
    Oversized {
        /// The announced length.
        len: usize,
        /// The lane's limit.
        limit: usize,
    },
    /// The bytes do not have the message's layout.
    #[error("malformed message: {0}")]
    Malformed(String),
}

impl DecodeError {
    pub(crate) fn malformed(cause: impl ToString) -> Self {
        Self::Malformed(cause.to_string())
    }
}

/// The bytes of `message`.
pub fn encode<T: Serialize>(message: &T) -> Vec<u8> {
    let mut bytes = Vec::new();
    append(&mut bytes, message);
    bytes
}

/// Adds the bytes of `message` to `out`.
pub fn append<T: Serialize>(out: &mut Vec<u8>, message: &T) {
    bincode::serde::encode_into_std_write(message, out, FORMAT)
        .expect("protocol types have known lengths, and a Vec takes every write");
}

/// `message` as one frame of a stream.
pub fn frame<T: Serialize>(message: &T) -> Vec<u8> {
    let mut bytes = vec![0; 4];
    append(&mut bytes, message);
    let len = bytes.len() as u32 - 4;
    bytes[..4].copy_from_slice(&len.to_le_bytes());
    bytes
}

/// Reads a message that takes up all of `bytes`.
pub fn decode<T: DeserializeOwned>(mut bytes: &[u8]) -> Result<T, DecodeError> {
    let message = take(&mut bytes)?;
    match bytes.len() {
        0 => Ok(message),
        extra => Err(DecodeError::Malformed(format!("{extra} bytes follow its end"))),
    }
}

/// Reads a message from the front of `bytes`, and leaves the rest.
pub fn take<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T, DecodeError> {
    let (message, len) =
        bincode::serde::decode_from_slice(bytes, FORMAT).map_err(DecodeError::malformed)?;
    *bytes = &bytes[len..];
    Ok(message)
}

/// Cuts a stream, which arrives in pieces of any size, into frames.
#[derive(Debug)]
pub struct Frames {
    buffer: BytesMut,
    limit: usize,
}

impl Frames {
    /// For a stream whose frames have at most `limit` bytes.
    pub fn new(limit: usize) -> Self {
        Self { buffer: BytesMut::new(), limit }
    }

    /// Takes the next piece of the stream.
    pub fn push(&mut self, bytes: &[u8]) {
        self.buffer.extend_from_slice(bytes);
    }

    /// The next whole frame, if it has arrived. One that is too long is refused by its length
    /// alone, before the rest of it is kept.
    pub fn pop(&mut self) -> Result<Option<BytesMut>, DecodeError> {
        let Some(&len) = self.buffer.first_chunk() else { return Ok(None) };
        let len = u32::from_le_bytes(len) as usize;
        if len > self.limit {
            return Err(DecodeError::Oversized { len, limit: self.limit });
        }
        if self.buffer.len() < 4 + len {
            return Ok(None);
        }
        self.buffer.advance(4);
        Ok(Some(self.buffer.split_to(len)))
    }
}
