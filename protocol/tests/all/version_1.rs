//! Version 1 is released, so its bytes never change. `golden-1.json` is that release's file of
//! vectors, and nothing rewrites it.

use crate::arbitrary::Arbitrary;
use crate::{samples, shapes};
use secondwind_protocol::movement::{Aim, Input};
use secondwind_protocol::*;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use serde_reflection::ContainerFormat;

const V1: Version = Version::V1;

fn released() -> Value {
    serde_json::from_str(include_str!("../golden-1.json")).unwrap()
}

fn bytes_of(hex: &Value) -> Vec<u8> {
    hex::decode(hex.as_str().unwrap()).unwrap()
}

#[test]
fn every_released_vector_decodes_and_encodes_exactly() {
    fn check<T: Serialize + DeserializeOwned>(name: &str, vector: &Value) {
        let bytes = bytes_of(&vector["hex"]);
        let value: T = V1.decode(&bytes).unwrap().unwrap();
        assert_eq!(json!(value), vector["value"], "{name}");
        assert_eq!(V1.encode(&value), bytes, "{name}");
        assert_eq!(codec::encode(&value), bytes, "{name}");
    }
    let file = released();
    for (name, vector) in file["vectors"].as_object().unwrap() {
        match name.split("::").next().unwrap() {
            "Hello" => check::<Hello>(name, vector),
            "Request" => check::<Request>(name, vector),
            "Inputs" => check::<Inputs>(name, vector),
            "Message" => check::<Message>(name, vector),
            "Event" => check::<Event>(name, vector),
            "TerrainUpdate" => check::<TerrainUpdate>(name, vector),
            "Snapshot" => check::<Snapshot>(name, vector),
            "Entity" => check::<Entity>(name, vector),
            "Column" => check::<Column>(name, vector),
            other => panic!("version 1 has no {other}"),
        }
    }
    assert_eq!(file["version"], VERSION);
    assert_eq!(Column::decompress(&bytes_of(&file["column_lz4"])), Ok(samples::column()));
}

#[test]
fn every_released_word_and_variant_keeps_its_place() {
    let (file, old_types) = (released(), shapes::only_version_1());
    for (list, names) in file["enums"].as_object().unwrap() {
        let shape = shapes::latest().get(list).or(old_types.get(list));
        let Some(ContainerFormat::Enum(variants)) = shape else { panic!("{list} has gone") };
        let now = variants.values().map(|variant| &variant.name);
        assert_eq!(&json!(Vec::from_iter(now.take(names.as_array().unwrap().len()))), names);
    }
}

#[test]
fn whatever_version_1_is_sent_has_only_words_and_variants_that_it_knows() {
    let file = released();
    let mut arbitrary = Arbitrary::new(1);
    for _ in 0..20_000 {
        let message: Message = arbitrary.make();
        let Some(sent) = message.in_version_1() else { continue };
        let read = Message::decode(&V1.encode(&*sent)).unwrap().unwrap();
        // Every word and variant that a message has is among the strings and keys of its JSON.
        let text = json!(read).to_string();
        for (list, names) in &arbitrary.enums {
            let Some(old) = file["enums"][list].as_array() else { continue };
            for new in &names[old.len()..] {
                assert!(!text.contains(&format!("\"{new}\"")), "{list}::{new} is in {text}");
            }
        }
    }
}

#[test]
fn version_1_gets_the_nearest_old_word() {
    let refused = |reason| V1.encode(&Message::Outcome(5, Outcome::Refused(reason)));
    assert_eq!(refused(Refusal::UnknownRequest), [9, 5, 1, 13]);
    assert_eq!(refused(Refusal::NotAllowed), [9, 5, 1, 13]);
    assert_eq!(refused(Refusal::RoundUnderway), refused(Refusal::RoundFull));
    assert_eq!(refused(Refusal::TeamFull), refused(Refusal::RoundFull));
    assert_eq!(V1.encode(&Cause::Ring), V1.encode(&Cause::Drowning));
    assert_eq!(V1.encode(&EndReason::TimeLimit), V1.encode(&EndReason::Abandoned));
}

#[test]
fn version_1_gets_team_chat_as_chat() {
    let stamped = |event| Message::Event(Stamped { tick: Tick(3), event });
    let said = stamped(Event::TeamChat { player: "ana".into(), text: "left".into() });
    let heard = stamped(Event::Chat { player: Some("ana".into()), text: "(team) left".into() });
    assert_eq!(said.in_version_1().as_deref(), Some(&heard));
}

#[test]
fn version_1_gets_a_script_s_words_as_notices_and_nothing_else_of_it() {
    let stamped = |event| Message::Event(Stamped { tick: Tick(3), event });
    let text = || String::from("run");
    let notice = Message::Notice(text());
    let banner = Event::Banner { player: None, text: text() };
    for event in [banner, Event::Told { player: "ana".into(), text: text() }] {
        assert_eq!(stamped(event).in_version_1().as_deref(), Some(&notice));
    }
    let log = stamped(Event::ScriptLog { script: "shield.lua".into(), text: text() });
    let failure = stamped(Event::ScriptFailed { script: "shield.lua".into(), text: text() });
    for message in [log, failure, Message::Line(Some(text()))] {
        assert_eq!(message.in_version_1().as_deref(), None);
    }
}

#[test]
fn an_input_of_version_1_keeps_its_facing_and_looks_level() {
    for facing in 0..=255 {
        let input = Input { x: 3, z: -4, facing, jump: true, sprint: false };
        let inputs = Inputs { terrain_frames: 1, teleport: 2, newest: 3, inputs: vec![input] };
        let controls = InputBatch::from(inputs).inputs[0];
        assert_eq!((controls.input(), controls.aim()), (input, Aim::level(facing)));
    }
}

#[test]
fn a_client_of_version_1_skips_only_new_messages_events_and_terrain_updates() {
    assert_eq!(Message::decode(b"\xf0new"), Ok(None));
    assert_eq!(Message::decode(b"\x08\x05\xf0new"), Ok(None));
    assert_eq!(TerrainUpdate::decode(b"\xf0new"), Ok(None));
    assert!(Message::decode(b"\x09\x01\x01\xf0").is_err(), "an unknown refusal");
    let mut arbitrary = Arbitrary::new(2);
    for _ in 0..2000 {
        let (message, update) = (arbitrary.make::<Message>(), arbitrary.make::<TerrainUpdate>());
        assert_eq!(Message::decode(&codec::encode(&message)), Ok(Some(message)));
        assert_eq!(TerrainUpdate::decode(&codec::encode(&update)), Ok(Some(update)));
    }
}
