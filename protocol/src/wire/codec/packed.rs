//! Packed records, which a snapshot is made of: a variant's number, a length, and [flat](super::flat)
//! fields. The zero bytes at their end are left out, since a snapshot has no room to spare.
//!
//! Every client reads several on every tick, so their fields go to bincode directly, with no serde
//! and no copy.

use super::{BINCODE, DecodeError, ONE_BYTE_MAX, Sink};
use bincode::de::DecoderImpl;
use bincode::de::read::Reader;
use bincode::{Decode, Encode};

/// Adds a record whose fields `write` [puts](put).
#[inline]
pub(crate) fn append(out: &mut Vec<u8>, number: u8, write: impl FnOnce(&mut Vec<u8>)) {
    out.extend([number, 0]);
    let start = out.len();
    write(out);
    let kept = out[start..].iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    debug_assert!(kept <= ONE_BYTE_MAX);
    out.truncate(start + kept);
    out[start - 1] = kept as u8;
}

/// Adds a field, or a tuple of them.
#[inline]
pub(crate) fn put(out: &mut Vec<u8>, fields: impl Encode) {
    bincode::encode_into_writer(fields, Sink(out), BINCODE)
        .expect("a buffer has room for anything");
}

/// Reads a record from the front of `bytes`: its number, and its fields.
#[inline(always)]
pub(crate) fn take<'a>(bytes: &mut &'a [u8]) -> Result<(u32, Fields<'a>), DecodeError> {
    let mut reader = super::Reader::new(bytes);
    let (number, sent) = (reader.unsigned()?, reader.counted_bytes()?);
    *bytes = reader.rest();
    Ok((number, Fields(sent)))
}

/// The fields of a record that have yet to be read. As many zeros follow as are asked for.
pub(crate) struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    /// Reads a field, or a tuple of them.
    #[inline(always)]
    pub fn take<T: Decode<()>>(&mut self) -> Result<T, DecodeError> {
        T::decode(&mut DecoderImpl::new(self, BINCODE, ())).map_err(DecodeError::of_bincode)
    }

    /// [`Self::take`], for an integer that is usually one byte. bincode is slow to read one near
    /// the end of its input.
    #[inline(always)]
    pub fn take_small<T: Decode<()> + From<u8>>(&mut self) -> Result<T, DecodeError> {
        if self.0.first().is_some_and(|&byte| usize::from(byte) > ONE_BYTE_MAX) {
            return self.take();
        }
        Ok(self.next_byte().into())
    }

    #[inline(always)]
    fn next_byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }
}

impl Reader for Fields<'_> {
    #[inline(always)]
    fn read(&mut self, into: &mut [u8]) -> Result<(), bincode::error::DecodeError> {
        match self.0.split_off(..into.len()) {
            Some(sent) => into.copy_from_slice(sent),
            None => into.fill_with(|| self.next_byte()),
        }
        Ok(())
    }

    #[inline]
    fn peek_read(&mut self, count: usize) -> Option<&[u8]> {
        self.0.get(..count)
    }

    #[inline]
    fn consume(&mut self, count: usize) {
        self.0 = self.0.get(count..).unwrap_or_default();
    }
}
