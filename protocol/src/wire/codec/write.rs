//! Values to bytes.

use super::{BINCODE, ONE_BYTE_MAX, Sink, flat};
use crate::wire::value::numbering;
use serde::ser::{self, Serialize};
use std::fmt::Error;

/// Adds values to the end of a buffer.
pub(super) struct Writer<'a> {
    out: &'a mut Vec<u8>,
}

/// The fields of one value, as they are written.
pub(super) struct Fields<'w, 'a> {
    writer: &'w mut Writer<'a>,
    /// Where the length of their record goes, if they are in one.
    length_at: Option<usize>,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        Self { out }
    }

    /// Writes a value that has no records in it.
    #[inline]
    fn flat(&mut self, value: impl bincode::Encode) -> Result<(), Error> {
        bincode::encode_into_writer(value, Sink(self.out), BINCODE).map_err(|_| Error)
    }

    /// Begins fields that have no length in front.
    #[inline]
    fn bare(&mut self) -> Fields<'_, 'a> {
        Fields { writer: self, length_at: None }
    }

    /// Begins a record. Most are short, so one byte is reserved for the length.
    #[inline]
    fn record(&mut self) -> Fields<'_, 'a> {
        let length_at = Some(self.out.len());
        self.out.push(0);
        Fields { writer: self, length_at }
    }
}

impl Fields<'_, '_> {
    #[inline]
    fn put<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        value.serialize(&mut *self.writer)
    }

    #[inline]
    fn finish(self) -> Result<(), Error> {
        let Some(at) = self.length_at else { return Ok(()) };
        let out = &mut *self.writer.out;
        let length = out.len() - at - 1;
        if length <= ONE_BYTE_MAX {
            out[at] = length as u8;
        } else {
            out.splice(at..=at, flat::encode(&length));
        }
        Ok(())
    }
}

macro_rules! left_to_bincode {
    ($($method:ident($type:ty),)*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Result<(), Error> {
            self.flat(value)
        }
    )*};
}

impl<'w, 'a> ser::Serializer for &'w mut Writer<'a> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Fields<'w, 'a>;
    type SerializeTuple = Fields<'w, 'a>;
    type SerializeTupleStruct = Fields<'w, 'a>;
    type SerializeTupleVariant = Fields<'w, 'a>;
    type SerializeMap = Fields<'w, 'a>;
    type SerializeStruct = Fields<'w, 'a>;
    type SerializeStructVariant = Fields<'w, 'a>;

    left_to_bincode! {
        serialize_bool(bool),
        serialize_u8(u8),
        serialize_u16(u16),
        serialize_u32(u32),
        serialize_u64(u64),
        serialize_i8(i8),
        serialize_i16(i16),
        serialize_i32(i32),
        serialize_i64(i64),
        serialize_f32(f32),
        serialize_f64(f64),
        serialize_char(char),
        serialize_str(&str),
        serialize_bytes(&[u8]),
    }

    fn serialize_none(self) -> Result<(), Error> {
        self.flat(false)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        self.flat(true)?;
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<(), Error> {
        Ok(())
    }

    fn serialize_unit_struct(self, _: &str) -> Result<(), Error> {
        Ok(())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &str,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_unit_variant(self, list: &str, number: u32, _: &str) -> Result<(), Error> {
        self.flat(number)?;
        if numbering::is_word(list) {
            return Ok(());
        }
        self.record().finish()
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        number: u32,
        _: &str,
        value: &T,
    ) -> Result<(), Error> {
        self.flat(number)?;
        let mut fields = self.record();
        fields.put(value)?;
        fields.finish()
    }

    fn serialize_seq(self, count: Option<usize>) -> Result<Fields<'w, 'a>, Error> {
        self.flat(count.ok_or(Error)? as u64)?;
        Ok(self.bare())
    }

    fn serialize_map(self, count: Option<usize>) -> Result<Fields<'w, 'a>, Error> {
        self.serialize_seq(count)
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Fields<'w, 'a>, Error> {
        Ok(self.bare())
    }

    #[inline]
    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Fields<'w, 'a>, Error> {
        Ok(self.bare())
    }

    #[inline]
    fn serialize_struct(self, _: &str, _: usize) -> Result<Fields<'w, 'a>, Error> {
        Ok(self.record())
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        number: u32,
        _: &str,
        _: usize,
    ) -> Result<Fields<'w, 'a>, Error> {
        self.flat(number)?;
        Ok(self.record())
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        number: u32,
        _: &str,
        _: usize,
    ) -> Result<Fields<'w, 'a>, Error> {
        self.flat(number)?;
        Ok(self.record())
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// Serde has a trait for each shape of compound value, and they are all written alike.
macro_rules! compounds {
    ($($shape:ident { $($method:ident($($name:ty)?)),* })*) => {$(
        impl ser::$shape for Fields<'_, '_> {
            type Ok = ();
            type Error = Error;

            $(#[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? value: &T) -> Result<(), Error> {
                self.put(value)
            })*

            #[inline]
            fn end(self) -> Result<(), Error> {
                self.finish()
            }
        }
    )*};
}

compounds! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key(), serialize_value() }
    SerializeStruct { serialize_field(&str) }
    SerializeStructVariant { serialize_field(&str) }
}
