//! Messages come back from their bytes, and other bytes do no harm.

use crate::{arbitrary::Arbitrary, for_all, future, samples};
use proptest::collection::vec;
use proptest::prelude::*;
use secondwind_protocol::codec::{self, DecodeError, Frames, flat};
use secondwind_protocol::event::Record;
use secondwind_protocol::*;
use serde::{Serialize, de::DeserializeOwned};

#[test]
fn every_message_comes_back_from_its_records_unless_they_are_cut_short() {
    fn round_trips<T: Serialize + DeserializeOwned + PartialEq>() {
        let mut arbitrary = Arbitrary::new(1);
        for _ in 0..2000 {
            let message: T = arbitrary.make();
            let (bytes, json) = (codec::encode(&message), serde_json::json!(message));
            assert!(codec::decode(&bytes) == Ok(Some(message)), "{json}");
            let short = &bytes[..bytes.len() - 1];
            assert!(codec::decode::<T>(short).is_err(), "cut short: {json}");
        }
    }
    round_trips::<Profile>();
    round_trips::<RequestFrame>();
    round_trips::<InputBatch>();
    round_trips::<Message>();
    round_trips::<Stamped>();
    round_trips::<TerrainUpdate>();
    round_trips::<Cues>();
    round_trips::<Teammates>();
}

#[test]
fn a_record_comes_back_whatever_the_width_of_its_length() {
    for length in (240..260).chain(65_525..65_540) {
        let event = Event::PhaseStarted { name: "x".repeat(length) };
        let message = Message::Event(Stamped { tick: Tick(1), event });
        assert_eq!(codec::decode(&codec::encode(&message)), Ok(Some(message)));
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
    fn read_as<T: Serialize + DeserializeOwned>(bytes: &[u8]) {
        if let Ok(Some(message)) = codec::decode::<T>(bytes) {
            assert!(matches!(codec::decode::<T>(&codec::encode(&message)), Ok(Some(_))));
        }
    }
    read_as::<Request>(bytes);
    read_as::<RequestFrame>(bytes);
    read_as::<InputBatch>(bytes);
    read_as::<Message>(bytes);
    read_as::<TerrainUpdate>(bytes);
    read_as::<Column>(bytes);
    let _ = Hello::decode(bytes);
    let _ = Column::decompress(bytes);
    if let Ok(Some(datagram)) = Datagram::decode(bytes) {
        assert!(matches!(Datagram::decode(&datagram.encode()), Ok(Some(_))));
    }
}

/// The bytes of something from each lane.
fn valid_bytes(arbitrary: &mut Arbitrary) -> Vec<Vec<u8>> {
    let (head, entities) = samples::any_snapshot(arbitrary);
    vec![
        Datagram::Snapshot(head, entities).encode(),
        Datagram::Cues(arbitrary.make()).encode(),
        Datagram::Teammates(arbitrary.make()).encode(),
        arbitrary.make::<Hello>().frame_with(&arbitrary.make()).split_off(4),
        codec::encode(&arbitrary.make::<RequestFrame>()),
        codec::encode(&arbitrary.make::<InputBatch>()),
        codec::encode(&arbitrary.make::<Message>()),
        codec::encode(&arbitrary.make::<TerrainUpdate>()),
        samples::column().compress(),
    ]
}

#[test]
fn no_bytes_make_a_decoder_panic() {
    let byte = || prop_oneof![0..12_u8, 250..=255_u8, any::<u8>()];
    for_all(vec(byte(), 0..200), |bytes| survives(&bytes));
    for_all((any::<u64>(), vec((any::<prop::sample::Index>(), byte()), 1..4)), |(seed, damage)| {
        for mut bytes in valid_bytes(&mut Arbitrary::new(seed)) {
            survives(&bytes[..damage[0].0.index(bytes.len())]);
            damage.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
            survives(&bytes);
        }
    });
}

#[test]
fn entities_are_read_without_a_panic_wherever_the_player_is_said_to_be() {
    for coordinate in [f64::NAN, f64::INFINITY, f64::MIN, 1e18] {
        let mut head = samples::head();
        head.own.as_mut().unwrap().body.pos = DVec3::splat(coordinate);
        let bytes = Datagram::Snapshot(head, samples::entities()).encode();
        assert!(Datagram::decode(&bytes).is_ok());
    }
}

#[test]
fn a_length_that_the_bytes_cannot_hold_is_refused() {
    let say = codec::encode(&Request::Say(String::new()))[0];
    for length in [1 << 30, u64::MAX] {
        let length = flat::encode(&length);
        // It is first the length of the request's record, and then of the text inside that.
        for fields in [length.clone(), future::record(&length)] {
            let read = codec::decode::<Request>(&[&[say], &fields[..]].concat());
            assert!(matches!(read, Err(DecodeError::Malformed(_))));
        }
    }
}

#[test]
fn a_malformed_message_is_told_by_its_type_its_field_and_its_offset() {
    let batch = |bytes: &[u8]| InputBatch::decode(bytes).map(drop);
    let request = |bytes: &[u8]| codec::decode::<RequestFrame>(bytes).map(drop);
    let hello = |bytes: &[u8]| Hello::decode(bytes).map(drop);
    let nine_inputs = [&[67, 0, 1, 9, 9][..], &[6, 0, 0, 0, 0, 0, 0].repeat(9)].concat();
    let bad_profile = [&[2, 1, b'a'][..], &[0; 32], &[2, 0, 7]].concat();
    for (read, expected) in [
        (batch(&[]), "`InputBatch.length` at byte 0: the bytes end too soon"),
        (batch(&[9, 0, 0]), "`InputBatch.length` at byte 0: it counts 9, and 2 bytes follow"),
        (batch(&[2, 0, 0]), "`InputBatch.newest` at byte 3: its record ends before it"),
        (batch(&[3, 0, 252, 1]), "`InputBatch.teleport` at byte 2: the bytes end too soon"),
        (
            batch(&[11, 0, 1, 1, 1, 6, 0, 0, 2, 0, 0, 0]),
            "`Controls.jump` at byte 8: 2 is neither 0 nor 1",
        ),
        (
            batch(&[11, 0, 1, 0, 1, 6, 0, 0, 0, 0, 0, 0]),
            "`InputBatch.newest` at byte 3: it is 0, with 1 sent; inputs are numbered from 1",
        ),
        (batch(&nine_inputs), "`InputBatch.inputs` at byte 4: 9 are over the limit of 8"),
        (request(&[1, 11]), "`Request.GiveUp.length` at byte 2: the bytes end too soon"),
        (request(&[4, 7, 2, 1, b'a']), "`Request.Use.2` at byte 5: its record ends before it"),
        (
            request(&[4, 13, 2, 5, b'a']),
            "`Request.Say.1` at byte 3: it counts 5, and 1 bytes follow",
        ),
        (request(&[4, 11, 0, 1, 0]), "`RequestFrame.saw` at byte 3: the bytes end too soon"),
        (hello(&[2, 1, b'a', 0]), "`Hello.secret` at byte 3: the bytes end too soon"),
        (hello(&bad_profile), "`Profile.spectate` at byte 37: 7 is neither 0 nor 1"),
    ] {
        assert_eq!(read, Err(DecodeError::Malformed(expected.into())));
    }
}

#[test]
fn a_hello_whose_name_claims_more_bytes_than_it_has_is_refused() {
    for length in [1 << 40, u64::MAX] {
        let read = Hello::decode(&flat::encode(&(VERSION, length, [7_u8; 32])));
        let cause = format!("`Hello.name` at byte 1: it counts {length}, and 32 bytes follow");
        assert_eq!(read.err(), Some(DecodeError::Malformed(cause)));
    }
}

#[test]
fn an_integer_may_be_sent_wider_than_its_type_but_must_fit_in_it() {
    let wide = |number: u64| codec::decode::<u16>(&[&[253], &number.to_le_bytes()[..]].concat());
    assert_eq!(wide(300), Ok(Some(300)));
    assert!(wide(70_000).is_err());
}

/// The hashes in recordings are of flat bytes, so these may not change either.
#[test]
fn a_word_is_written_as_its_number_in_a_flat_value_too() {
    let words = (Cause::Admin, Cause::Ring, Outcome::Refused(Refusal::TeamFull));
    assert_eq!(flat::encode(&words), [7, 105, 1, 218]);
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
                received.push(codec::decode(&frame).unwrap().unwrap());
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
