//! What a newer server may send, and what an older one may leave out.

use super::shared::{await_terrain, join_with_bo, of_entity};
use crate::conform::case::Case;
use crate::conform::exam::{Exam, Outcome};
use crate::conform::forge::{self, NEW_FIELDS, fields_of, grown, record, variant};
use crate::conform::grade::Feature::{Entities, Offers, Terrain};
use crate::conform::tap::Lane;
use secondwind_protocol::hud::Offer;
use secondwind_protocol::{BlockPos, Message, Request, WorkKind, codec};
use serde_json::{Value, json};

const RULE: &str = "protocol.md#what-a-client-does-not-know";

/// Numbers from the reference.
const STATUS: u32 = 3;
const PLAYER: u32 = 4;
const EVENT: u32 = 8;
const OUTCOME: u32 = 9;
const NOTICE: u32 = 10;
const OFFERS: u32 = 11;
const EDITS: u32 = 1;
/// No word, variant or look has this number, and so none has a stand-in that ends in it.
const UNKNOWN: u8 = 97;

pub(super) const CASES: &[Case] = &[
    Case::new("future-fields-are-passed-over", RULE, fields_are_passed_over),
    Case::new("future-messages-are-skipped", RULE, messages_are_skipped),
    Case::new("future-words-have-stand-ins", RULE, words_have_stand_ins),
    Case::new("future-blocks-have-stand-ins", RULE, blocks_have_stand_ins).needs(&[Terrain]),
    Case::new("future-terrain-frames-are-counted", RULE, terrain_frames_are_counted),
    Case::new("future-datagrams-are-skipped", RULE, datagrams_are_skipped),
    Case::new("future-snapshots-are-read", RULE, snapshots_are_read).needs(&[Entities]),
    Case::new("future-offers-are-left-out", RULE, offers_are_left_out).needs(&[Offers]),
    Case::new("future-briefing-keys-are-ignored", RULE, briefing_keys_are_ignored),
    Case::new("future-an-older-card-has-no-score", RULE, an_older_card_has_no_score),
];

fn fields_are_passed_over(exam: &mut Exam) -> Outcome {
    exam.note(
        "each Status and Card has more fields, and so does its message, and bytes follow that",
    );
    exam.tap.rewrite = Box::new(|(lane, bytes)| match (lane, u32::from(bytes[0])) {
        (Lane::Control, number @ (STATUS | PLAYER)) => {
            let fields = [&grown(&fields_of(&bytes[1..]))[..], &NEW_FIELDS].concat();
            (lane, [&variant(number, &fields)[..], &NEW_FIELDS].concat())
        }
        _ => (lane, bytes),
    });
    join_with_bo(exam)?;
    exam.commands(&["damage ana 25"])?;
    exam.believes("/health", 75)
}

fn messages_are_skipped(exam: &mut Exam) -> Outcome {
    exam.join()?;
    exam.inject("an unknown message", (Lane::Control, variant(UNKNOWN.into(), &NEW_FIELDS)));
    let stamped = record(&[&[1][..], &variant(UNKNOWN.into(), &NEW_FIELDS)].concat());
    exam.inject("an unknown event", (Lane::Control, variant(EVENT, &stamped)));
    exam.check_still_reading()
}

fn words_have_stand_ins(exam: &mut Exam) -> Outcome {
    exam.join()?;
    let notice = variant(NOTICE + 900, &codec::encode(&"new"));
    exam.inject("message 910, whose stand-in is Notice", (Lane::Control, notice));
    exam.believes_among("/notices", "new")?;
    exam.hold_up(Lane::Control);
    let (number, _) = exam.request(Request::GiveUp)?;
    let outcome = [codec::encode(&number), variant(1, &codec::encode(&904_u32))].concat();
    exam.inject("refusal 904, whose stand-in is busy", (Lane::Control, variant(OUTCOME, &outcome)));
    exam.believes("/outcomes", ["refused busy"])
}

fn blocks_have_stand_ins(exam: &mut Exam) -> Outcome {
    exam.join()?;
    await_terrain(exam)?;
    let edits = codec::encode(&vec![(BlockPos::new(2, 70, 2), 908_u32)]);
    exam.inject(
        "an edit to block 908, whose stand-in is sand",
        (Lane::Terrain, variant(EDITS, &edits)),
    );
    exam.believes_blocks(&[([2, 70, 2], "sand")])
}

fn terrain_frames_are_counted(exam: &mut Exam) -> Outcome {
    exam.join()?;
    await_terrain(exam)?;
    exam.inject("an unknown terrain update", (Lane::Terrain, variant(UNKNOWN.into(), &NEW_FIELDS)));
    await_terrain(exam)
}

fn datagrams_are_skipped(exam: &mut Exam) -> Outcome {
    exam.join()?;
    exam.inject("an unknown datagram", (Lane::Datagrams, vec![UNKNOWN, 0xff, 0xff]));
    let cue = record(&[&[UNKNOWN][..], &[0; 13]].concat());
    let cues = variant(1, &[&[200, 1][..], &cue].concat());
    exam.inject("Cues, with a cue of an unknown kind", (Lane::Datagrams, cues));
    exam.await_inputs(3)?;
    exam.check_still_reading()
}

fn snapshots_are_read(exam: &mut Exam) -> Outcome {
    let bo = join_with_bo(exam)?;
    exam.note("each snapshot has a longer head, an entity of an unknown look, and then bo as look 100 with more fields");
    exam.tap.rewrite = forge::each_snapshot(|mut head, entities| {
        // A packed record leaves out its last zeros, so its last field must not be one.
        head.own.iter_mut().for_each(|own| own.dropped = own.dropped.max(1));
        let mut packed = Vec::new();
        head.append(&mut packed);
        let mut bytes =
            [vec![0], grown(&packed[1..]), variant(UNKNOWN.into(), &NEW_FIELDS)].concat();
        for mut entity in entities {
            entity.aim.pitch = 1;
            packed.clear();
            entity.append(&mut packed);
            bytes.extend([vec![packed[0] + 100], grown(&packed[1..])].concat());
        }
        bytes
    });
    exam.commands(&["tp bo 6.5 64 6.5", "tp ana 3.5 64 3.5"])?;
    exam.believes(&of_entity(bo, "/position"), [6.5, 64.0, 6.5])?;
    exam.believes_that("/entities", "to have only bo", |all| {
        all.as_object().is_some_and(|it| it.len() == 1)
    })?;
    exam.await_inputs(3)?;
    exam.believes("/position", [3.5, 64.0, 3.5])
}

fn offers_are_left_out(exam: &mut Exam) -> Outcome {
    let bo = join_with_bo(exam)?;
    exam.hold_up(Lane::Control);
    let known = codec::encode(&Offer::new(Request::Revive(bo), WorkKind::Revive, bo));
    let mut unknown = known.clone();
    // The request's number comes first in the record.
    unknown[1] = UNKNOWN;
    let offers = variant(OFFERS, &[vec![2], unknown, known].concat());
    exam.inject("two offers, the first with an unknown request", (Lane::Control, offers));
    exam.believes("/offers", json!([{ "target": bo, "kind": "revive", "advised": false }]))
}

fn briefing_keys_are_ignored(exam: &mut Exam) -> Outcome {
    exam.note("the briefing has new keys, at the top, among the rules and in an item");
    exam.tap.rewrite = Box::new(|(lane, bytes)| match (lane, codec::decode(&bytes)) {
        (Lane::Control, Ok(Some(Message::Briefing(text)))) => {
            let mut briefing: Value = serde_json::from_str(&text).unwrap_or_default();
            briefing["weather"] = json!({ "rain": [1, null] });
            briefing["rules"]["magic"] = json!({ "mana": 3 });
            briefing["rules"]["revive"]["chant"] = "om".into();
            briefing["items"]["sword"]["glows"] = true.into();
            (lane, codec::encode(&Message::Briefing(briefing.to_string())))
        }
        _ => (lane, bytes),
    });
    exam.join()?;
    exam.check_still_reading()
}

fn an_older_card_has_no_score(exam: &mut Exam) -> Outcome {
    exam.note("each Card ends before its last two fields, `score` and `bot`");
    exam.tap.rewrite = Box::new(|(lane, bytes)| match (lane, codec::decode(&bytes)) {
        (Lane::Control, Ok(Some(Message::Player(mut card)))) => {
            card.score = None;
            let fields = fields_of(&codec::encode(&card));
            (lane, variant(PLAYER, &record(&fields[..fields.len() - 2])))
        }
        _ => (lane, bytes),
    });
    join_with_bo(exam).map(drop)
}
