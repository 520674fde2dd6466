//! Bytes to values. Every length is checked against the bytes that remain before it is used.

use super::{BINCODE, DecodeError, ONE_BYTE_MAX};
use crate::wire::value::numbering;
use serde::de::{self, Deserialize, DeserializeSeed, IntoDeserializer, Visitor};

type Result<T> = std::result::Result<T, DecodeError>;

/// Takes values from the front of some bytes.
pub(crate) struct Reader<'de> {
    bytes: &'de [u8],
    /// The offset in the whole frame or datagram at which `bytes` ends.
    end: usize,
}

impl de::Error for DecodeError {
    fn custom<T: std::fmt::Display>(cause: T) -> Self {
        Self::malformed(cause)
    }

    fn invalid_length(_: usize, _: &dyn de::Expected) -> Self {
        Self::malformed("its record ends before it")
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
        Self { bytes, end: bytes.len() }
    }

    /// How far into the frame or datagram the next value begins.
    #[inline]
    pub fn offset(&self) -> usize {
        self.end - self.bytes.len()
    }

    /// Reads a value. `None` is something that a newer peer has added.
    pub fn known<T: Deserialize<'de>>(&mut self) -> Result<Option<T>> {
        let type_name = || std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
        let start = self.offset();
        match T::deserialize(self) {
            Ok(value) => Ok(Some(value)),
            Err(DecodeError::Unknown { .. }) => Ok(None),
            Err(error) => Err(error.at(type_name(), start)),
        }
    }

    /// Reads one field of a value that is no record.
    pub fn field<T: Deserialize<'de>>(&mut self, name: &str) -> Result<T> {
        let start = self.offset();
        T::deserialize(self).map_err(|error| error.at(name, start))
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
        let left = self.bytes.len();
        if length > left {
            return Err(DecodeError::malformed(format!(
                "it counts {length}, and {left} bytes follow"
            )));
        }
        Ok(length)
    }

    #[inline]
    pub fn counted_bytes(&mut self) -> Result<&'de [u8]> {
        let length = self.length()?;
        let (taken, rest) = self.bytes.split_at(length);
        self.bytes = rest;
        Ok(taken)
    }

    /// Takes a record, and returns a reader of its fields. Those that nobody reads are skipped.
    #[inline]
    fn record(&mut self, of: TypeName) -> Result<Self> {
        let start = self.offset();
        let bytes = self.counted_bytes();
        let bytes = bytes.map_err(|error| error.at(format_args!("{of}.length"), start))?;
        Ok(Self { bytes, end: self.offset() })
    }

    /// Reads a record of `count` fields. Those with no `names` go by their place, from 1.
    #[inline]
    fn fields<V: Visitor<'de>>(
        &mut self,
        of: TypeName,
        names: &[&str],
        count: usize,
        visitor: V,
    ) -> Result<V::Value> {
        let mut record = self.record(of)?;
        // A record from an older peer ends early, and the fields that it lacks take their defaults.
        let mut fields = Items { may_end: true, ..record.items(count) };
        visitor.visit_seq(&mut fields).map_err(|error| {
            let place = fields.begun.max(1);
            let name = names.get(place - 1).map_or(place.to_string(), ToString::to_string);
            error.at(format_args!("{of}.{name}"), fields.latest_offset)
        })
    }

    #[inline]
    fn items(&mut self, count: usize) -> Items<'_, 'de> {
        Items { latest_offset: self.offset(), reader: self, left: count, begun: 0, may_end: false }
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
        name: &'static str,
        names: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        self.fields(TypeName { name, variant: None }, names, names.len(), visitor)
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
        visitor.visit_enum(Variant { reader: self, list, names, position })
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// The items of a list or a map, or the fields of one value.
struct Items<'r, 'de> {
    reader: &'r mut Reader<'de>,
    left: usize,
    /// How many have been asked for, and where the latest of them begins.
    begun: usize,
    latest_offset: usize,
    may_end: bool,
}

/// What the protocol's reference calls a record, such as `Controls` or `Request.Use`.
#[derive(Clone, Copy)]
struct TypeName {
    name: &'static str,
    variant: Option<&'static str>,
}

impl std::fmt::Display for TypeName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)?;
        self.variant.map_or(Ok(()), |variant| write!(f, ".{variant}"))
    }
}

impl<'de> de::SeqAccess<'de> for Items<'_, 'de> {
    type Error = DecodeError;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        (self.begun, self.latest_offset) = (self.begun + 1, self.reader.offset());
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
    names: &'static [&'static str],
    position: u32,
}

impl Variant<'_, '_> {
    fn type_name(&self) -> TypeName {
        TypeName { name: self.list, variant: self.names.get(self.position as usize).copied() }
    }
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
        self.reader.record(self.type_name()).map(drop)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        let of = self.type_name();
        let mut record = self.reader.record(of)?;
        let start = record.offset();
        seed.deserialize(&mut record).map_err(|error| error.at(format_args!("{of}.1"), start))
    }

    fn tuple_variant<V: Visitor<'de>>(self, count: usize, visitor: V) -> Result<V::Value> {
        self.reader.fields(self.type_name(), &[], count, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, names: &[&str], visitor: V) -> Result<V::Value> {
        self.reader.fields(self.type_name(), names, names.len(), visitor)
    }
}
