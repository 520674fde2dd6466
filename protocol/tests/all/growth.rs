//! What a reader does with what a newer peer has added, and with what an older one leaves out.

use crate::arbitrary::Arbitrary;
use crate::future::{self, NEW_FIELDS, record};
use crate::samples;
use secondwind_protocol::codec::{self, DecodeError, flat};
use secondwind_protocol::hud::Offer;
use secondwind_protocol::*;
use serde::{Serialize, de::DeserializeOwned};
use std::fmt::Debug;

fn variant(number: u32, fields: &[u8]) -> Vec<u8> {
    [codec::encode(&number), record(fields)].concat()
}

/// The message that request 5 was refused, for the reason with this number.
fn refused(reason: u32) -> Result<Option<Message>, DecodeError> {
    codec::decode(&variant(9, &[&[5][..], &variant(1, &codec::encode(&reason))].concat()))
}

#[test]
fn new_fields_at_the_end_of_every_record_are_passed_over() {
    fn check<T: Serialize + DeserializeOwned + PartialEq + Debug>(name: &'static str) {
        let mut arbitrary = Arbitrary::new(1);
        for _ in 0..2000 {
            let value: T = arbitrary.make();
            let grown = future::grown(name, &codec::encode(&value));
            assert_eq!(codec::decode(&grown), Ok(Some(value)));
        }
    }
    check::<Profile>("Profile");
    check::<RequestFrame>("RequestFrame");
    check::<InputBatch>("InputBatch");
    check::<Message>("Message");
    check::<Event>("Event");
    check::<TerrainUpdate>("TerrainUpdate");
    check::<Cues>("Cues");
    check::<Teammates>("Teammates");
}

#[test]
fn new_fields_and_new_looks_in_a_snapshot_are_passed_over() {
    let mut arbitrary = Arbitrary::new(2);
    for _ in 0..500 {
        let (head, entities) = samples::any_snapshot(&mut arbitrary);
        let datagram = Datagram::Snapshot(head, entities);
        let grown = future::grown_datagram(&datagram.encode());
        assert_eq!(Datagram::decode(&grown), Ok(Some(datagram)));
    }
}

#[test]
fn an_unknown_word_is_read_as_its_stand_in() {
    let outcome = |reason| Ok(Some(Message::Outcome(5, Outcome::Refused(reason))));
    assert_eq!(refused(104), outcome(Refusal::Busy));
    assert_eq!(refused(304), outcome(Refusal::Busy));
    assert_eq!(refused(113), outcome(Refusal::UnknownRequest));
    assert_eq!(refused(213), outcome(Refusal::NotAllowed));
}

#[test]
fn a_message_with_an_unknown_word_that_has_no_stand_in_is_skipped() {
    assert_eq!(refused(60), Ok(None));
    assert_eq!(refused(160), Ok(None));
}

#[test]
fn a_new_block_in_a_column_needs_a_stand_in() {
    let column_of = |block: u8| {
        // The palette has this one block, and there are no indices.
        let section = record(&[1, block, 0]);
        let plain = record(&section.repeat(Column::SECTIONS));
        // This is an LZ4 block that has only literal bytes: 15 of them and so many more.
        let compressed = [&[0xf0, plain.len() as u8 - 15][..], &plain].concat();
        Column::decompress(&compressed).map(|column| column.get(BlockPos::new(0, 0, 0)))
    };
    assert_eq!(column_of(103), Ok(Block::Water));
    assert!(column_of(60).is_err());
}

#[test]
fn a_frame_with_an_unknown_variant_at_any_depth_is_skipped() {
    let unknown = variant(90, NEW_FIELDS);
    assert_eq!(codec::decode::<Message>(&unknown), Ok(None));
    assert_eq!(codec::decode::<TerrainUpdate>(&unknown), Ok(None));
    let event = variant(8, &record(&[&[5][..], &unknown].concat()));
    assert_eq!(codec::decode::<Message>(&event), Ok(None));
    assert_eq!(codec::decode::<RequestFrame>(&record(&unknown)), Ok(None));
    let ping = variant(12, &unknown);
    assert_eq!(codec::decode::<RequestFrame>(&record(&ping)), Ok(None));
}

#[test]
fn an_unknown_variant_is_read_as_its_stand_in_without_its_new_fields() {
    let notice = variant(110, &[b"\x02hi", NEW_FIELDS].concat());
    assert_eq!(codec::decode(&notice), Ok(Some(Message::Notice("hi".into()))));
}

#[test]
fn an_unknown_offer_or_cue_costs_only_itself() {
    let offer = Offer::new(Request::Revive(EntityId(3)), WorkKind::Revive, EntityId(3));
    let list = [vec![2], record(&variant(90, NEW_FIELDS)), codec::encode(&offer)].concat();
    assert_eq!(codec::decode(&variant(11, &list)), Ok(Some(Message::Offers(vec![offer]))));

    let cue = Cue::new(CueKind::Blast, Vec3::ONE, None);
    let mut unknown = codec::encode(&cue);
    unknown[1] = 90;
    let tick_and_list = [vec![7, 2], unknown, codec::encode(&cue)].concat();
    let Ok(Some(Datagram::Cues(heard))) = Datagram::decode(&variant(1, &tick_and_list)) else {
        panic!("the cues were not read");
    };
    assert_eq!((heard.tick, heard.cues), (Tick(7), vec![cue]));
}

#[test]
fn an_unknown_kind_of_datagram_is_skipped() {
    assert_eq!(Datagram::decode(&variant(3, NEW_FIELDS)), Ok(None));
    assert_eq!(Datagram::decode(b"\xff"), Ok(None));
}

#[test]
fn an_entity_s_unknown_look_stance_and_work_fall_back_on_known_ones() {
    let mut bytes = Vec::new();
    samples::player().append(&mut bytes);
    let (look, pose) = (0, bytes.len() - 2);
    bytes[look] = 100;
    bytes[pose] = 0xff;
    let mut expected = samples::player();
    (expected.stance, expected.work) = (Stance::Standing, None);
    assert_eq!(EntityState::take(&mut &bytes[..], samples::HERE), Ok(Some(expected)));
}

#[test]
fn a_record_may_end_before_its_optional_fields_and_nowhere_else() {
    let request = codec::encode(&Request::GiveUp);
    let mut expected = RequestFrame::from(Request::GiveUp);
    assert_eq!(codec::decode(&record(&request)), Ok(Some(expected.clone())));
    expected.saw = Some(4.5);
    let with_saw = [request, codec::encode(&expected.saw)].concat();
    assert_eq!(codec::decode(&record(&with_saw)), Ok(Some(expected)));
    assert_eq!(codec::decode(&record(&[])), Ok(Some(Profile::default())));

    let inside_a_field = record(&with_saw[..with_saw.len() - 1]);
    assert!(codec::decode::<RequestFrame>(&inside_a_field).is_err());
    assert!(codec::decode::<RequestFrame>(&record(&[])).is_err());
    assert!(codec::decode::<InputBatch>(&record(&[0, 0])).is_err());
}

#[test]
fn a_card_from_an_older_server_has_no_score() {
    let fields = b"\x07\x03ana\x03red\x01\x00\x00\x00\x00\x00\x02\x01\x00";
    let card: hud::Card = codec::decode(&record(fields)).unwrap().unwrap();
    assert_eq!((card.downs, card.deaths, card.score), (2, 1, None));
}

#[test]
fn a_profile_that_ends_after_spectate_asks_for_no_match_and_shows_no_ticket() {
    let mut profile = Profile::default();
    profile.display_name = Some("A".into());
    profile.spectate = true;
    assert_eq!(codec::decode(&[4, 1, 1, b'A', 1]), Ok(Some(profile)));
}

#[test]
fn an_offer_that_ends_after_advised_gives_no_reason() {
    let offer = Offer::new(Request::Revive(EntityId(3)), WorkKind::Revive, EntityId(3));
    let whole = codec::encode(&offer);
    let without_reason = record(&whole[1..whole.len() - 1]);
    assert_eq!(codec::decode(&without_reason), Ok(Some(offer)));
}

#[test]
fn a_hello_may_have_no_profile_or_more_than_one_has_now() {
    let hello = Hello { version: VERSION, name: "ana".into(), secret: [7; 32] };
    let mut profile = Profile::default();
    let read = |after: &[u8]| Hello::decode(&[&flat::encode(&hello), after].concat());
    assert!(read(&[]) == Ok((hello.clone(), profile.clone())));

    profile.display_name = Some("Анна".into());
    let grown = future::grown("Profile", &codec::encode(&profile));
    assert!(read(&[&grown, NEW_FIELDS].concat()) == Ok((hello.clone(), profile)));
}
