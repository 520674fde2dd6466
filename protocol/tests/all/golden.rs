//! `golden.json` pins the wire format, for this crate and for clients in other languages.
//!
//! It has the number of each word and variant, and for every kind of message a value, its bytes,
//! and its bytes from a newer peer. After adding to a message, run
//! `GOLDEN=write cargo test -p secondwind-protocol` and read the diff: it must only add.

use crate::arbitrary::Arbitrary;
use crate::{future, samples};
use secondwind_protocol::*;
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
    fn check<T: Serialize + DeserializeOwned>(&mut self, name: &'static str, samples: Vec<T>) {
        let holds = |vector: &Value| {
            let reads = |hex| {
                let read = codec::decode::<T>(&bytes_of(hex));
                read.is_ok_and(|value| json!(value) == vector["value"])
            };
            let value = serde_json::from_value::<T>(vector["value"].clone());
            value.is_ok_and(|value| codec::encode(&value) == bytes_of(&vector["hex"]))
                && reads(&vector["hex"])
                && reads(&vector["future"])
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
            self.fresh.insert(kind, vector(value, &bytes, &future::grown(name, &bytes)));
        }
    }

    fn check_any<T: Serialize + DeserializeOwned>(&mut self, name: &'static str) {
        let samples = (0..1000).map(|_| self.arbitrary.make()).collect();
        self.check::<T>(name, samples);
    }
}

fn bytes_of(hex: &Value) -> Vec<u8> {
    hex::decode(hex.as_str().unwrap()).unwrap()
}

fn vector(value: Value, bytes: &[u8], future: &[u8]) -> Value {
    json!({ "value": value, "hex": hex::encode(bytes), "future": hex::encode(future) })
}

/// The whole first frame, without its length.
fn hello() -> Value {
    let secret = std::array::from_fn(|at| at as u8);
    let hello = Hello { version: VERSION, name: "ana".into(), secret };
    let mut profile = Profile::default();
    profile.display_name = Some("Анна ☃".into());
    profile.match_code = Some("k7m2xq".into());
    profile.world = Some("outpost".into());
    profile.private = true;
    profile.ticket = Some("head.claims.signature".into());
    json!({ "value": [hello, profile], "hex": hex::encode(&hello.frame_with(&profile)[4..]) })
}

/// Whole datagrams from the server.
fn datagrams() -> BTreeMap<&'static str, Value> {
    let head = samples::head();
    let mut joining = head.clone();
    joining.own = None;
    let mut held_still = head.clone();
    held_still.complete = false;
    let own = held_still.own.as_mut().unwrap();
    (own.gait, own.body) = (None, Default::default());
    let mut timed = head.clone();
    let own = timed.own.as_mut().unwrap();
    (own.early, own.dropped) = (3500, 2);
    let mut cues = Cues::default();
    cues.tick = head.tick;
    cues.cues.push(Cue::new(CueKind::Shot, Vec3::new(1.5, 65.0, -2.25), Some(EntityId(7))));
    cues.cues.push(Cue::new(CueKind::Impact, Vec3::new(9.0, 64.5, 3.0), None));
    let mut teammates = Teammates::default();
    teammates.tick = head.tick;
    teammates.teammates.push(Teammate::from(&samples::player()));

    let alone = |head| Datagram::Snapshot(head, Vec::new());
    let datagrams = [
        ("joining", alone(joining)),
        ("held_still", alone(held_still)),
        ("timed", alone(timed)),
        ("every_look", Datagram::Snapshot(head, samples::entities())),
        ("cues", Datagram::Cues(cues)),
        ("teammates", Datagram::Teammates(teammates)),
    ];
    let both_ways = |(name, datagram): (_, Datagram)| {
        let bytes = datagram.encode();
        let future = future::grown_datagram(&bytes);
        assert_eq!(Datagram::decode(&bytes).unwrap().as_ref(), Some(&datagram));
        assert_eq!(Datagram::decode(&future).unwrap().as_ref(), Some(&datagram));
        (name, vector(describe(&datagram), &bytes, &future))
    };
    datagrams.into_iter().map(both_ways).collect()
}

fn describe(datagram: &Datagram) -> Value {
    let flight =
        |it: Flight| json!({ "weapon": it.weapon, "owner": it.owner, "velocity": it.velocity });
    let entity = |it: &EntityState| {
        json!({
            "id": it.id, "look": it.look, "pos": it.pos, "amount": it.amount,
            "yaw": it.aim.yaw, "pitch": it.aim.pitch, "teleports": it.teleports, "held": it.held,
            "stance": it.stance, "work": it.work, "flight": it.flight.map(flight),
        })
    };
    match datagram {
        Datagram::Snapshot(head, entities) => {
            json!({ "head": head, "entities": Vec::from_iter(entities.iter().map(entity)) })
        }
        Datagram::Cues(cues) => json!(cues),
        Datagram::Teammates(teammates) => json!(teammates),
        other => panic!("say here what {other:?} holds"),
    }
}

/// For each enum that has been met, the numbers of its variants by name.
fn numbers(arbitrary: &Arbitrary) -> BTreeMap<&'static str, BTreeMap<&'static str, u32>> {
    let numbered = |list, names: &'static [&'static str]| {
        let number = |(place, &name)| (name, number_of(list, place, name));
        (0..).zip(names).map(number).collect()
    };
    arbitrary.enums.iter().map(|(&list, &names)| (list, numbered(list, names))).collect()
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
    golden.check_any::<RequestFrame>("RequestFrame");
    golden.check_any::<Request>("Request");
    golden.check_any::<InputBatch>("InputBatch");
    golden.check_any::<Message>("Message");
    golden.check_any::<Event>("Event");
    golden.check_any::<TerrainUpdate>("TerrainUpdate");
    golden.check_any::<Cues>("Cues");
    golden.check_any::<Teammates>("Teammates");
    golden.check("Column", vec![samples::column()]);
    // Only packed entities have these, so no message above has met them.
    golden.arbitrary.make::<(Look, Stance)>();

    let Golden { vectors, mut fresh, arbitrary, writing } = golden;
    if writing {
        fresh.extend(vectors);
        let entries = [
            ("version", VERSION.to_string()),
            ("column_lz4", json!(hex::encode(samples::column().compress())).to_string()),
            ("hello", hello().to_string()),
            ("enums", lines(&numbers(&arbitrary))),
            ("datagrams", lines(&datagrams())),
            ("vectors", lines(&fresh)),
        ];
        let entries = entries.map(|(key, text)| format!("  \"{key}\": {text}"));
        return fs::write(PATH, format!("{{\n{}\n}}\n", entries.join(",\n"))).unwrap();
    }
    assert_eq!(file["version"], VERSION);
    assert_eq!(file["hello"], hello());
    assert_eq!(file["enums"], json!(numbers(&arbitrary)));
    assert_eq!(file["datagrams"], json!(datagrams()));
    assert_eq!(Vec::from_iter(vectors.keys()), Vec::from_iter(fresh.keys()));
    let lz4 = bytes_of(&file["column_lz4"]);
    assert_eq!(Column::decompress(&lz4), Ok(samples::column()));
}
