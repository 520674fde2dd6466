//! Values to bytes.

use super::{EIGHT_BYTES, FOUR_BYTES, Layout, TWO_BYTES};
use crate::wire::value::numbering;
use serde::ser::{self, Serialize};
use std::fmt::Error;

/// Adds values to the end of a buffer.
pub(crate) struct Writer<'a> {
    out: &'a mut Vec<u8>,
    layout: Layout,
}

/// The fields of one value, as they are written.
pub(crate) struct Fields<'w, 'a> {
    writer: &'w mut Writer<'a>,
    /// Where the length of their record goes, if they are in one.
    length_at: Option<usize>,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut Vec<u8>, layout: Layout) -> Self {
        Self { out, layout }
    }

    pub fn put<T: Serialize + ?Sized>(mut self, value: &T) {
        value.serialize(&mut self).expect("every list on the wire knows its length");
    }

    #[inline]
    fn raw(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.out.extend_from_slice(bytes);
        Ok(())
    }

    #[inline]
    fn whole(&mut self, number: u64) -> Result<(), Error> {
        let [a, b, c, d, e, f, g, h] = number.to_le_bytes();
        // Each arm copies a fixed number of bytes, which needs no call.
        match number {
            ..251 => self.raw(&[a]),
            251..=0xffff => self.raw(&[TWO_BYTES, a, b]),
            0x1_0000..=0xffff_ffff => self.raw(&[FOUR_BYTES, a, b, c, d]),
            _ => self.raw(&[EIGHT_BYTES, a, b, c, d, e, f, g, h]),
        }
    }

    #[inline]
    fn bare(&mut self) -> Fields<'_, 'a> {
        Fields { writer: self, length_at: None }
    }

    /// Most records are short, so one byte is kept for the length, and more are put in if need be.
    #[inline]
    fn record(&mut self) -> Fields<'_, 'a> {
        let length_at = (self.layout == Layout::Records).then(|| {
            self.out.push(0);
            self.out.len() - 1
        });
        Fields { writer: self, length_at }
    }

    fn variant(&mut self, list: &str, place: u32, name: &str) -> Result<(), Error> {
        self.whole(numbering::number_of(list, place, name).into())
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
        if length < TWO_BYTES.into() {
            out[at] = length as u8;
        } else {
            out.splice(at..=at, super::flat::encode(&length));
        }
        Ok(())
    }
}

macro_rules! numbers {
    ($($method:ident($value:ident: $type:ty) => $write:ident($bytes:expr),)*) => {$(
        #[inline]
        fn $method(self, $value: $type) -> Result<(), Error> {
            self.$write($bytes)
        }
    )*};
}

/// Maps 0, -1, 1, -2 and so on to 0, 1, 2, 3, so that a small negative number stays short.
#[inline]
fn zigzag(number: i64) -> u64 {
    (number << 1 ^ number >> 63) as u64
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

    numbers! {
        serialize_bool(value: bool) => raw(&[value.into()]),
        serialize_u8(value: u8) => raw(&[value]),
        serialize_i8(value: i8) => raw(&value.to_le_bytes()),
        serialize_u16(value: u16) => whole(value.into()),
        serialize_u32(value: u32) => whole(value.into()),
        serialize_u64(value: u64) => whole(value),
        serialize_i16(value: i16) => whole(zigzag(value.into())),
        serialize_i32(value: i32) => whole(zigzag(value.into())),
        serialize_i64(value: i64) => whole(zigzag(value)),
        serialize_f32(value: f32) => raw(&value.to_le_bytes()),
        serialize_f64(value: f64) => raw(&value.to_le_bytes()),
        serialize_char(value: char) => raw(value.encode_utf8(&mut [0; 4]).as_bytes()),
    }

    fn serialize_str(self, text: &str) -> Result<(), Error> {
        self.serialize_bytes(text.as_bytes())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<(), Error> {
        self.whole(bytes.len() as u64)?;
        self.raw(bytes)
    }

    fn serialize_none(self) -> Result<(), Error> {
        self.raw(&[0])
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        self.raw(&[1])?;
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

    fn serialize_unit_variant(self, list: &str, place: u32, name: &str) -> Result<(), Error> {
        self.variant(list, place, name)?;
        if self.layout == Layout::Flat || numbering::is_word(list) {
            return Ok(());
        }
        self.record().finish()
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        list: &str,
        place: u32,
        name: &str,
        value: &T,
    ) -> Result<(), Error> {
        self.variant(list, place, name)?;
        let mut fields = self.record();
        fields.put(value)?;
        fields.finish()
    }

    fn serialize_seq(self, count: Option<usize>) -> Result<Fields<'w, 'a>, Error> {
        self.whole(count.ok_or(Error)? as u64)?;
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
        list: &str,
        place: u32,
        name: &str,
        _: usize,
    ) -> Result<Fields<'w, 'a>, Error> {
        self.variant(list, place, name)?;
        Ok(self.record())
    }

    fn serialize_struct_variant(
        self,
        list: &str,
        place: u32,
        name: &str,
        _: usize,
    ) -> Result<Fields<'w, 'a>, Error> {
        self.variant(list, place, name)?;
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
