//! Bytes to values. Every length is checked against the bytes that remain before it is used.

use super::{BINCODE, DecodeError, ONE_BYTE_MAX};
use crate::wire::value::numbering;
use serde::de::{self, Deserialize, DeserializeSeed, IntoDeserializer, Visitor};

type Result<T> = std::result::Result<T, DecodeError>;

/// Takes values from the front of some bytes.
pub(super) struct Reader<'de> {
    bytes: &'de [u8],
}

impl de::Error for DecodeError {
    fn custom<T: std::fmt::Display>(cause: T) -> Self {
        Self::malformed(cause)
    }
}

/// Reads a list of records, and leaves out each that this build cannot read.
pub(crate) fn known_items<'de, D: de::Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> std::result::Result<Vec<T>, D::Error> {
    struct Item<T>(Option<T>);

    impl<'de, T: Deserialize<'de>> Deserialize<'de> for Item<T> {
        fn deserialize<D: de::Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
            Ok(Self(T::deserialize(from).ok()))
        }
    }

    Ok(Vec::<Item<T>>::deserialize(from)?.into_iter().filter_map(|item| item.0).collect())
}

impl<'de> Reader<'de> {
    pub fn new(bytes: &'de [u8]) -> Self {
        Self { bytes }
    }

    /// The bytes that have not been read.
    pub fn rest(self) -> &'de [u8] {
        self.bytes
    }

    #[inline]
    fn byte(&mut self) -> Result<u8> {
        self.bytes.split_off_first().copied().ok_or_else(DecodeError::too_short)
    }

    /// Reads a number or a bool.
    #[inline]
    fn scalar<T: bincode::Decode<()>>(&mut self) -> Result<T> {
        let (value, length) =
            bincode::decode_from_slice(self.bytes, BINCODE).map_err(DecodeError::of_bincode)?;
        self.bytes = &self.bytes[length..];
        Ok(value)
    }

    /// Integers are read at full width and then narrowed, because a peer may send one in more
    /// bytes than its type has.
    #[inline]
    pub fn unsigned<T: TryFrom<u64>>(&mut self) -> Result<T> {
        // Most are small, and are then their own one byte.
        let is_small = self.bytes.first().is_some_and(|&byte| usize::from(byte) <= ONE_BYTE_MAX);
        let number: u64 = if is_small { self.byte()?.into() } else { self.scalar()? };
        number.try_into().map_err(|_| DecodeError::too_large())
    }

    fn signed<T: TryFrom<i64>>(&mut self) -> Result<T> {
        self.scalar::<i64>()?.try_into().map_err(|_| DecodeError::too_large())
    }

    /// A length in bytes, or a count of items that each take at least one.
    #[inline]
    fn length(&mut self) -> Result<usize> {
        let length = self.unsigned()?;
        if length > self.bytes.len() { Err(DecodeError::too_short()) } else { Ok(length) }
    }

    #[inline]
    pub fn counted_bytes(&mut self) -> Result<&'de [u8]> {
        let length = self.length()?;
        let (taken, rest) = self.bytes.split_at(length);
        self.bytes = rest;
        Ok(taken)
    }

    /// Calls `read` on the fields of a record, and skips the bytes that it leaves.
    #[inline]
    fn record<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        read(&mut Self::new(self.counted_bytes()?))
    }

    #[inline]
    fn fields<V: Visitor<'de>>(&mut self, count: usize, visitor: V) -> Result<V::Value> {
        // A record from an older peer ends early, and the fields that it lacks take their defaults.
        self.record(|reader| visitor.visit_seq(Items { reader, left: count, may_end: true }))
    }

    #[inline]
    fn items(&mut self, count: usize) -> Items<'_, 'de> {
        Items { reader: self, left: count, may_end: false }
    }
}

macro_rules! plain {
    ($reader:ident; $($method:ident => $visit:ident($value:expr),)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            let $reader = self;
            visitor.$visit($value)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for &mut Reader<'de> {
    type Error = DecodeError;

    plain! { reader;
        deserialize_bool => visit_bool(reader.scalar()?),
        deserialize_u8 => visit_u8(reader.byte()?),
        deserialize_i8 => visit_i8(reader.scalar()?),
        deserialize_u16 => visit_u16(reader.unsigned()?),
        deserialize_u32 => visit_u32(reader.unsigned()?),
        deserialize_u64 => visit_u64(reader.unsigned()?),
        deserialize_i16 => visit_i16(reader.signed()?),
        deserialize_i32 => visit_i32(reader.signed()?),
        deserialize_i64 => visit_i64(reader.signed()?),
        deserialize_f32 => visit_f32(reader.scalar()?),
        deserialize_f64 => visit_f64(reader.scalar()?),
        deserialize_bytes => visit_borrowed_bytes(reader.counted_bytes()?),
        deserialize_byte_buf => visit_borrowed_bytes(reader.counted_bytes()?),
    }

    serde::forward_to_deserialize_any! { char identifier ignored_any }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        Err(DecodeError::malformed("the wire has no such type"))
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let text = str::from_utf8(self.counted_bytes()?).map_err(DecodeError::malformed)?;
        visitor.visit_borrowed_str(text)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.scalar()? { visitor.visit_some(self) } else { visitor.visit_none() }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let count = self.length()?;
        visitor.visit_seq(self.items(count))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let count = self.length()?;
        visitor.visit_map(self.items(count))
    }

    #[inline]
    fn deserialize_tuple<V: Visitor<'de>>(self, count: usize, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(self.items(count))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        count: usize,
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_seq(self.items(count))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        names: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        self.fields(names.len(), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        list: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let number = self.unsigned()?;
        let position = numbering::position_of(list, names, number)
            .ok_or(DecodeError::Unknown { list, number })?;
        visitor.visit_enum(Variant { reader: self, list, position })
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// The items of a list or a map, or the fields of one value.
struct Items<'r, 'de> {
    reader: &'r mut Reader<'de>,
    left: usize,
    may_end: bool,
}

impl<'de> de::SeqAccess<'de> for Items<'_, 'de> {
    type Error = DecodeError;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        if self.left == 0 || (self.may_end && self.reader.bytes.is_empty()) {
            return Ok(None);
        }
        self.left -= 1;
        seed.deserialize(&mut *self.reader).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.left)
    }
}

impl<'de> de::MapAccess<'de> for Items<'_, 'de> {
    type Error = DecodeError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(&mut *self.reader)
    }
}

/// A word or a variant whose number has been read.
struct Variant<'r, 'de> {
    reader: &'r mut Reader<'de>,
    list: &'static str,
    position: u32,
}

impl<'de> de::EnumAccess<'de> for Variant<'_, 'de> {
    type Error = DecodeError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        let position: de::value::U32Deserializer<DecodeError> = self.position.into_deserializer();
        Ok((seed.deserialize(position)?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_, 'de> {
    type Error = DecodeError;

    fn unit_variant(self) -> Result<()> {
        if numbering::is_word(self.list) {
            return Ok(());
        }
        self.reader.record(|_| Ok(()))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        self.reader.record(|reader| seed.deserialize(reader))
    }

    fn tuple_variant<V: Visitor<'de>>(self, count: usize, visitor: V) -> Result<V::Value> {
        self.reader.fields(count, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, names: &[&str], visitor: V) -> Result<V::Value> {
        self.reader.fields(names.len(), visitor)
    }
}
