//! Turns values into bytes and back. `docs/program/protocol-reference.md` has the format.
//!
//! bincode encodes every number, and whole values that are [`flat`]. This module adds the
//! two things that let the protocol grow:
//!
//! - The fields of a struct or a variant are a *record*: they follow their length in bytes, so that
//!   a reader can skip fields that a newer peer has added.
//! - A word or a variant that the reader does not know is read as its *stand-in*.
//!
//! On a stream, each message is a frame: its length as four little-endian bytes, then its bytes.

pub mod flat;
pub(crate) mod packed;

mod read;
mod write;

pub(crate) use read::{Reader, known_items};

use bincode::config::Configuration;
use bincode::error::EncodeError;
use bytes::{Buf, BytesMut};
use serde::{Serialize, de::DeserializeOwned};
use std::fmt::Display;
use write::Writer;

/// Little-endian, with variable-length integers.
const BINCODE: Configuration = bincode::config::standard();

/// The largest integer that bincode writes as one byte.
const ONE_BYTE_MAX: usize = 250;

/// The initial capacity of a message's buffer, which is enough for most messages.
const USUAL_BYTES: usize = 128;

/// Lets bincode append to an existing buffer.
struct Sink<'a>(&'a mut Vec<u8>);

impl bincode::enc::write::Writer for Sink<'_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> Result<(), EncodeError> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }
}

/// Why bytes are not a message.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// A frame announced more bytes than the lane allows.
    #[error("malformed message: `frame.length` at byte 0: {len} is over the limit of {limit}")]
    Oversized {
        /// The announced length.
        len: usize,
        /// The lane's limit.
        limit: usize,
    },
    /// The bytes do not have the message's layout. The text names the type, the field and the offset.
    #[error("malformed message: {0}")]
    Malformed(String),
    /// The same, on its way out to the field that will name it.
    #[doc(hidden)]
    #[error("malformed message: {0}")]
    Unplaced(String),
    /// The bytes have a word or a variant that this build does not know.
    #[error("malformed message: {list} has no number {number}")]
    Unknown {
        /// The name of the enum.
        list: &'static str,
        /// The number that was read.
        number: u32,
    },
}

impl DecodeError {
    pub(crate) fn malformed(cause: impl ToString) -> Self {
        Self::Unplaced(cause.to_string())
    }

    /// A fault in `field`, such as `Controls.jump`, which begins `offset` bytes into its frame or datagram.
    #[doc(hidden)]
    pub fn in_field(field: impl Display, offset: usize, cause: impl Display) -> Self {
        Self::Malformed(format!("`{field}` at byte {offset}: {cause}"))
    }

    /// Says where the fault is, unless a field further in has done so.
    #[cold]
    pub(crate) fn at(self, field: impl Display, offset: usize) -> Self {
        match self {
            Self::Unplaced(cause) => Self::in_field(field, offset, cause),
            placed => placed,
        }
    }

    #[cold]
    fn too_short() -> Self {
        Self::malformed("the bytes end too soon")
    }

    #[cold]
    fn too_large() -> Self {
        Self::malformed("the number is too large")
    }

    /// The peer is shown this error, and bincode's own text is only a debug print.
    #[cold]
    fn of_bincode(error: bincode::error::DecodeError) -> Self {
        use bincode::error::DecodeError as Bincode;
        match error {
            Bincode::UnexpectedEnd { .. } => Self::too_short(),
            Bincode::InvalidIntegerType { .. } => Self::too_large(),
            Bincode::InvalidBooleanValue(byte) => {
                Self::malformed(format!("{byte} is neither 0 nor 1"))
            }
            Bincode::Utf8 { inner } => Self::malformed(inner),
            other => Self::malformed(other),
        }
    }
}

/// The bytes of `message`.
pub fn encode<T: Serialize>(message: &T) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(USUAL_BYTES);
    append(&mut bytes, message);
    bytes
}

/// Adds the bytes of `message` to `out`.
pub fn append<T: Serialize>(out: &mut Vec<u8>, message: &T) {
    message.serialize(&mut Writer::new(out)).expect("every list on the wire knows its length");
}

/// `message` as one frame of a stream.
pub fn frame<T: Serialize>(message: &T) -> Vec<u8> {
    framed(|out| append(out, message))
}

/// Makes one frame of the bytes that `write` appends.
pub(crate) fn framed(write: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(USUAL_BYTES);
    bytes.extend([0; 4]);
    write(&mut bytes);
    let len = bytes.len() as u32 - 4;
    bytes[..4].copy_from_slice(&len.to_le_bytes());
    bytes
}

/// Reads a frame or a datagram. `None` is something that a newer peer has added: skip it.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<Option<T>, DecodeError> {
    Reader::new(bytes).known()
}

/// Cuts a stream, which arrives in pieces of any size, into frames.
#[derive(Clone, Debug)]
pub struct Frames {
    buffer: BytesMut,
    limit: usize,
}

impl Frames {
    /// For a stream whose frames have at most `limit` bytes.
    pub fn new(limit: usize) -> Self {
        Self { buffer: BytesMut::new(), limit }
    }

    /// Changes the limit, for the frames that have yet to be popped.
    pub fn set_limit(&mut self, limit: usize) {
        self.limit = limit;
    }

    /// Takes the next piece of the stream.
    pub fn push(&mut self, bytes: &[u8]) {
        self.buffer.extend_from_slice(bytes);
    }

    /// The next whole frame, if it has arrived. An oversized frame is refused by its length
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
