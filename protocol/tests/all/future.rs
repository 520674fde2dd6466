//! Bytes as a newer peer might send them: the same values, with more at the end of every record.
//!
//! It finds the records from the types' shapes and the rule on the protocol page, and not with the
//! codec, so it also holds the codec to that rule.

use crate::shapes;
use secondwind_protocol::codec::flat;
use serde_reflection::{ContainerFormat, Format, Named, VariantFormat};

/// The fields that are added. They are not valid as a number, a bool, an option or text.
pub const NEW_FIELDS: &[u8] = b"\xff\xfe\x07";

/// `bytes`, which are one value of the type `name`, with new fields in each of its records.
pub fn grown(name: &'static str, mut bytes: &[u8]) -> Vec<u8> {
    let grown = named(name, &mut bytes);
    assert!(bytes.is_empty(), "{name} has bytes that its shape does not");
    grown
}

/// A datagram, likewise. A snapshot also gains entities of an unknown look.
pub fn grown_datagram(mut bytes: &[u8]) -> Vec<u8> {
    match bytes {
        [1, cues @ ..] => return [&[1][..], &grown("Cues", cues)].concat(),
        [2, teammates @ ..] => return [&[2][..], &grown("Teammates", teammates)].concat(),
        _ => {}
    }
    let mut grown = Vec::new();
    while !bytes.is_empty() {
        let (number, fields): (u32, &[u8]) = flat::take(&mut bytes).unwrap();
        let mut fields = fields.to_vec();
        // New fields come after the zeros that were left out, and no known record is this long.
        fields.resize(100, 0);
        fields.extend(NEW_FIELDS);
        flat::append(&mut grown, &(number, fields));
        flat::append(&mut grown, &(40_u32, NEW_FIELDS));
    }
    grown
}

/// `contents` after their length.
pub fn record(contents: &[u8]) -> Vec<u8> {
    flat::encode(&contents)
}

fn named(name: &'static str, bytes: &mut &[u8]) -> Vec<u8> {
    match &shapes::all()[name] {
        ContainerFormat::UnitStruct => Vec::new(),
        ContainerFormat::NewTypeStruct(inner) => value(inner, bytes),
        ContainerFormat::TupleStruct(parts) => in_order(parts, bytes),
        ContainerFormat::Struct(fields) => grown_record(formats(fields), bytes),
        ContainerFormat::Enum(variants) => {
            let number: u32 = flat::take(bytes).unwrap();
            let mut grown = flat::encode(&number);
            if variants.values().any(|variant| variant.value != VariantFormat::Unit) {
                grown.extend(match &variants[&number].value {
                    VariantFormat::NewType(inner) => grown_record([&**inner], bytes),
                    VariantFormat::Tuple(parts) => grown_record(parts, bytes),
                    VariantFormat::Struct(fields) => grown_record(formats(fields), bytes),
                    _ => grown_record([], bytes),
                });
            }
            grown
        }
    }
}

fn formats(fields: &[Named<Format>]) -> impl Iterator<Item = &Format> {
    fields.iter().map(|field| &field.value)
}

fn grown_record(fields: impl IntoIterator<Item = &'static Format>, bytes: &mut &[u8]) -> Vec<u8> {
    let mut rest: &[u8] = flat::take(bytes).unwrap();
    let grown = in_order(fields, &mut rest);
    assert!(rest.is_empty(), "a record has bytes that its shape does not");
    record(&[&grown, NEW_FIELDS].concat())
}

fn in_order(parts: impl IntoIterator<Item = &'static Format>, bytes: &mut &[u8]) -> Vec<u8> {
    parts.into_iter().flat_map(|part| value(part, bytes)).collect()
}

fn value(format: &'static Format, bytes: &mut &[u8]) -> Vec<u8> {
    let counted = |item: &[&'static Format], bytes: &mut &[u8]| {
        let count: usize = flat::take(bytes).unwrap();
        [flat::encode(&count), in_order(item.repeat(count), bytes)].concat()
    };
    let fixed = |length: usize, bytes: &mut &[u8]| bytes.split_off(..length).unwrap().to_vec();
    match format {
        Format::TypeName(name) => named(name, bytes),
        Format::Bool | Format::U8 | Format::I8 => fixed(1, bytes),
        Format::F32 => fixed(4, bytes),
        Format::F64 => fixed(8, bytes),
        Format::U16 | Format::U32 | Format::U64 | Format::I32 => {
            flat::encode(&flat::take::<u64>(bytes).unwrap())
        }
        Format::Str | Format::Bytes => record(flat::take(bytes).unwrap()),
        // An option is laid out as a list of none or one.
        Format::Option(item) | Format::Seq(item) => counted(&[item], bytes),
        Format::Map { key, value } => counted(&[key, value], bytes),
        Format::Tuple(parts) => in_order(parts, bytes),
        Format::TupleArray { content, size } => in_order([&**content].repeat(*size), bytes),
        other => panic!("the wire has no {other:?}"),
    }
}
