//! `golden.json` pins the wire format, for this crate and for clients in other languages.
//!
//! It lists each enum's variants in wire order, and has a value and its bytes for every kind of
//! message. After changing a message, run `GOLDEN=write cargo test -p secondwind-protocol`, read
//! the diff, and raise `VERSION` unless the change only adds.

use crate::arbitrary::Arbitrary;
use secondwind_protocol::{
    Block, BlockPos, Column, Entity, Event, Hello, Inputs, Message, Request, Section, Snapshot,
    TerrainUpdate, VERSION, codec,
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::{env, fs};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/golden.json");

struct Golden {
    /// By type, or by `Type::variant`.
    vectors: BTreeMap<String, Value>,
    /// What a vector would be for each kind of message that there is now.
    fresh: BTreeMap<String, Value>,
    arbitrary: Arbitrary,
    writing: bool,
}

impl Golden {
    /// Checks the vectors of one type both ways, and finds a sample of each of its variants.
    fn check<T: Serialize + DeserializeOwned>(&mut self, name: &str, samples: Vec<T>) {
        let holds = |vector: &Value| {
            let bytes = hex::decode(vector["hex"].as_str().unwrap()).unwrap();
            let value = serde_json::from_value::<T>(vector["value"].clone());
            value.is_ok_and(|value| codec::encode(&value) == bytes)
                && codec::decode::<T>(&bytes).is_ok_and(|value| json!(value) == vector["value"])
        };
        self.vectors.retain(|kind, vector| {
            let good = kind.split("::").next() != Some(name) || holds(vector);
            assert!(good || self.writing, "the bytes of {kind} have changed");
            good
        });
        // The sample with the most different bytes would best show two fields changing places.
        let mut samples: Vec<_> = samples.iter().map(|it| (codec::encode(it), json!(it))).collect();
        samples.sort_by_cached_key(|(bytes, _)| BTreeSet::from_iter(bytes).len());
        for (bytes, value) in samples {
            let variant = value.as_str().or_else(|| Some(value.as_object()?.keys().next()?));
            let kind = match variant.filter(|_| self.arbitrary.enums.contains_key(name)) {
                Some(variant) => format!("{name}::{variant}"),
                None => name.to_owned(),
            };
            self.fresh.insert(kind, json!({ "hex": hex::encode(bytes), "value": value }));
        }
    }

    fn check_any<T: Serialize + DeserializeOwned>(&mut self, name: &str) {
        let samples = (0..1000).map(|_| self.arbitrary.make()).collect();
        self.check::<T>(name, samples);
    }
}

fn column() -> Column {
    let mut column = Column { sections: std::array::from_fn(|_| Section::filled(Block::Air)) };
    column.sections[0] = Section::filled(Block::Stone);
    column.set(BlockPos::new(1, 16, 2), Block::Gravestone);
    column
}

/// One entry a line, so that a diff shows what changed.
fn lines(table: &BTreeMap<impl AsRef<str>, impl Serialize>) -> String {
    let line = |(key, value): (&str, Value)| format!("    \"{key}\": {value}");
    let lines: Vec<_> =
        table.iter().map(|(key, value)| line((key.as_ref(), json!(value)))).collect();
    format!("{{\n{}\n  }}", lines.join(",\n"))
}

#[test]
fn every_kind_of_message_has_the_bytes_on_file() {
    let file: Value = serde_json::from_slice(&fs::read(PATH).unwrap()).unwrap();
    let mut golden = Golden {
        vectors: serde_json::from_value(file["vectors"].clone()).unwrap(),
        fresh: BTreeMap::new(),
        arbitrary: Arbitrary::new(0),
        writing: env::var_os("GOLDEN").is_some_and(|mode| mode == "write"),
    };
    golden.check_any::<Hello>("Hello");
    golden.check_any::<Request>("Request");
    golden.check_any::<Inputs>("Inputs");
    golden.check_any::<Message>("Message");
    golden.check_any::<Event>("Event");
    golden.check_any::<TerrainUpdate>("TerrainUpdate");
    golden.check_any::<Snapshot>("Snapshot");
    golden.check_any::<Entity>("Entity");
    golden.check("Column", vec![column()]);

    let Golden { vectors, mut fresh, arbitrary, writing } = golden;
    if writing {
        fresh.extend(vectors);
        let (lz4, enums, vectors) =
            (hex::encode(column().compress()), lines(&arbitrary.enums), lines(&fresh));
        let head = format!("\"version\": {VERSION},\n  \"column_lz4\": \"{lz4}\"");
        let text = format!("{{\n  {head},\n  \"enums\": {enums},\n  \"vectors\": {vectors}\n}}\n");
        return fs::write(PATH, text).unwrap();
    }
    assert_eq!(file["version"], VERSION);
    assert_eq!(file["enums"], json!(arbitrary.enums));
    assert_eq!(Vec::from_iter(vectors.keys()), Vec::from_iter(fresh.keys()));
    let lz4 = hex::decode(file["column_lz4"].as_str().unwrap()).unwrap();
    assert_eq!(Column::decompress(&lz4), Ok(column()));
}
