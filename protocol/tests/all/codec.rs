//! Messages come back from their bytes, and other bytes do no harm.

use crate::{arbitrary::Arbitrary, for_all};
use proptest::collection::vec;
use proptest::prelude::*;
use secondwind_protocol::codec::{self, DecodeError, Frames};
use secondwind_protocol::event::Record;
use secondwind_protocol::{
    Column, Entity, Hello, Inputs, Message, Request, Snapshot, Stamped, TerrainUpdate,
};
use serde::{Serialize, de::DeserializeOwned};

fn round_trips<T: Serialize + DeserializeOwned + PartialEq>() {
    let mut arbitrary = Arbitrary::new(1);
    for _ in 0..2000 {
        let message: T = arbitrary.make();
        let (bytes, json) = (codec::encode(&message), serde_json::json!(message));
        assert!(codec::decode::<T>(&bytes).is_ok_and(|back| back == message), "{json}");
        assert!(codec::decode::<T>(&bytes[..bytes.len() - 1]).is_err(), "cut short: {json}");
        assert!(codec::decode::<T>(&[&bytes[..], &[0]].concat()).is_err(), "too long: {json}");
    }
}

#[test]
fn every_message_comes_back_from_exactly_its_own_bytes() {
    round_trips::<Hello>();
    round_trips::<Request>();
    round_trips::<Inputs>();
    round_trips::<Message>();
    round_trips::<Stamped>();
    round_trips::<TerrainUpdate>();
}

#[test]
fn a_snapshot_comes_back_with_the_entities_that_follow_it() {
    let mut arbitrary = Arbitrary::new(2);
    for _ in 0..500 {
        let (snapshot, entities): (Snapshot, Vec<Entity>) = arbitrary.make();
        let mut bytes = codec::encode(&snapshot);
        entities.iter().for_each(|entity| codec::append(&mut bytes, entity));
        assert_eq!(Snapshot::decode(&bytes), Ok((snapshot, entities)));
    }
}

#[test]
fn every_event_comes_back_from_its_line_of_json() {
    let mut arbitrary = Arbitrary::new(3);
    for _ in 0..2000 {
        let event: Stamped = arbitrary.make();
        let record: Record = serde_json::from_str(&event.to_string()).unwrap();
        assert_eq!(Stamped::try_from(record).unwrap(), event);
    }
}

/// Decodes `bytes` as everything. What is accepted must also encode and decode again.
fn survives(bytes: &[u8]) {
    fn read_as<T: Serialize + DeserializeOwned>(mut bytes: &[u8]) {
        if let Ok(message) = codec::take::<T>(&mut bytes) {
            assert!(codec::decode::<T>(&codec::encode(&message)).is_ok());
        }
    }
    read_as::<Hello>(bytes);
    read_as::<Request>(bytes);
    read_as::<Inputs>(bytes);
    read_as::<Message>(bytes);
    read_as::<TerrainUpdate>(bytes);
    read_as::<Column>(bytes);
    drop((Snapshot::decode(bytes), Column::decompress(bytes)));
}

#[test]
fn no_bytes_make_a_decoder_panic() {
    for_all(vec(prop_oneof![0..12_u8, any::<u8>()], 0..200), |bytes| survives(&bytes));
    for_all((any::<u64>(), vec(any::<(prop::sample::Index, u8)>(), 1..4)), |(seed, damage)| {
        let mut bytes = codec::encode(&Arbitrary::new(seed).make::<Message>());
        damage.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        survives(&bytes);
    });
}

#[test]
fn a_length_that_the_bytes_cannot_hold_is_refused() {
    let mut say = codec::encode(&Request::Say(String::new()));
    say.pop();
    for length in [1 << 30, u64::MAX] {
        let bytes = [say.clone(), codec::encode(&length)].concat();
        assert!(matches!(codec::decode::<Request>(&bytes), Err(DecodeError::Malformed(_))));
    }
}

#[test]
fn frames_come_out_whole_however_the_stream_is_cut() {
    for_all((any::<u64>(), 1..40_usize), |(seed, piece)| {
        let sent: [Request; 8] = Arbitrary::new(seed).make();
        let stream: Vec<u8> = sent.iter().flat_map(codec::frame).collect();
        let (mut frames, mut received) = (Frames::new(100), Vec::<Request>::new());
        for bytes in stream.chunks(piece) {
            frames.push(bytes);
            while let Some(frame) = frames.pop().unwrap() {
                received.push(codec::decode(&frame).unwrap());
            }
        }
        assert_eq!(received, sent);
    });
}

#[test]
fn an_oversized_frame_is_refused_by_its_length_alone() {
    let mut frames = Frames::new(100);
    frames.push(&101_u32.to_le_bytes());
    assert_eq!(frames.pop(), Err(DecodeError::Oversized { len: 101, limit: 100 }));
}

#[test]
fn only_what_a_newer_server_may_add_is_skipped() {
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
