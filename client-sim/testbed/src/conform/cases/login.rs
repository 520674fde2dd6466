//! Connecting, the hello, and frames.

use super::shared::of_entity;
use crate::conform::case::Case;
use crate::conform::exam::{Exam, Outcome, SECRET};
use crate::conform::grade::Feature::{DisplayNames, Entities, Matches, Quic, Spectating};
use crate::conform::tap::{Lane, framed};
use secondwind_protocol::{Message, Packet, Profile, codec};
use serde_json::{Value, json};

const CONNECTING: &str = "protocol.md#connecting";
const FRAMES: &str = "protocol.md#lanes-and-frames";

pub(super) const CASES: &[Case] = &[
    Case::new("login-says-hello", CONNECTING, says_hello),
    Case::new("login-checks-the-fingerprint", CONNECTING, checks_the_fingerprint).needs(&[Quic]),
    Case::new("login-sends-empty-datagrams-until-let-in", CONNECTING, waits_to_be_let_in),
    Case::new("login-reads-its-status", "protocol-reference.md#state", reads_its_status),
    Case::new("login-has-display-names", "protocol.md#identity", has_display_names)
        .needs(&[DisplayNames]),
    Case::new("login-asks-for-a-match", "protocol.md#matches", asks_for_a_match)
        .needs(&[Matches])
        .with_matches(),
    Case::new("login-shows-a-ticket", "protocol.md#tickets", shows_a_ticket).needs(&[Matches]),
    Case::new("login-spectates", "protocol.md#spectators", spectates)
        .needs(&[Spectating, Entities]),
    Case::new("login-reads-a-frame-in-pieces", FRAMES, reads_a_frame_in_pieces).needs(&[Quic]),
    Case::new("login-reads-a-long-frame", FRAMES, reads_a_long_frame),
];

fn profile(exam: &mut Exam) -> Outcome<Profile> {
    exam.await_hello()?;
    Ok(exam.tap.log.hello.clone().map(|(_, profile)| profile).unwrap_or_default())
}

fn says_hello(exam: &mut Exam) -> Outcome {
    exam.connect(json!({}));
    let profile = profile(exam)?;
    exam.compare("the profile", Profile::default(), profile)?;
    let hello = exam.tap.log.hello.clone().map(|(hello, _)| (hello.name, hello.secret));
    exam.compare("the hello's name and secret", Some(("ana".to_owned(), SECRET)), hello)?;
    exam.believes("/playing", true)?;
    exam.believes("/players/ana/state", "alive")
}

fn checks_the_fingerprint(exam: &mut Exam) -> Outcome {
    exam.connect(json!({ "fingerprint": "00".repeat(32) }));
    exam.believes_that("/closed", "to be any reason", Value::is_string)?;
    exam.pass(3)?;
    let said_hello = exam.tap.log.hello.is_some();
    exam.compare("whether a hello came", false, said_hello)
}

fn waits_to_be_let_in(exam: &mut Exam) -> Outcome {
    exam.note("the game is frozen, so the client gets a Welcome and no Teleport");
    exam.is_frozen = true;
    exam.connect(json!({}));
    exam.until("five datagrams", |log| {
        (log.batches.len() >= 5).then_some(()).ok_or(format!("{} came", log.batches.len()))
    })?;
    for (batch, _) in exam.tap.log.batches.clone() {
        exam.compare("each datagram", Default::default(), batch)?;
    }
    exam.is_frozen = false;
    exam.await_inputs(1)
}

fn reads_its_status(exam: &mut Exam) -> Outcome {
    exam.join()?;
    exam.commands(&["damage ana 12.5", "give ana arrow 300", "give ana sword"])?;
    exam.believes("/health", 87.5)?;
    exam.believes("/items", json!({ "arrow": 300, "sword": 1 }))?;
    exam.believes_among("/events", "damaged")
}

fn has_display_names(exam: &mut Exam) -> Outcome {
    let name = "Ана 🦊";
    exam.connect(json!({ "display_name": name }));
    let sent = profile(exam)?.display_name;
    exam.compare("the profile's display_name", Some(name), sent.as_deref())?;
    exam.believes("/players/ana/display_name", name)?;
    exam.add_bot("bo")?;
    exam.believes("/players/bo/display_name", "bo")
}

fn asks_for_a_match(exam: &mut Exam) -> Outcome {
    exam.commands(&["match create flat --id red --private"])?;
    exam.connect(json!({ "match_code": "red" }));
    let sent = profile(exam)?.match_code;
    exam.compare("the profile's match_code", Some("red"), sent.as_deref())?;
    exam.believes("/match_code", "red")
}

fn shows_a_ticket(exam: &mut Exam) -> Outcome {
    // It is longer than any later frame may be.
    let ticket = format!("e30.{}.c2ln", "A".repeat(3000));
    exam.connect(json!({ "ticket": ticket }));
    let sent = profile(exam)?.ticket.unwrap_or_default();
    exam.compare("the length of the profile's ticket", ticket.len(), sent.len())?;
    exam.believes("/playing", true)
}

fn spectates(exam: &mut Exam) -> Outcome {
    let bo = exam.add_bot("bo")?;
    exam.commands(&["tp bo 300.5 64 0.5"])?;
    exam.connect(json!({ "spectate": true }));
    exam.believes("/following", bo)?;
    exam.believes(&of_entity(bo, "/position"), [300.5, 64.0, 0.5])?;
    exam.until("datagrams", |log| log.batches.get(3).map(drop).ok_or("too few came".into()))
}

fn reads_a_frame_in_pieces(exam: &mut Exam) -> Outcome {
    exam.join()?;
    exam.hold_up(Lane::Control);
    exam.note("a Notice is sent three bytes at a time");
    for piece in framed(&codec::encode(&Message::Notice("cut".into()))).chunks(3) {
        exam.tap.send_packet(Packet::Control(piece.to_vec().into()));
        exam.pass(1)?;
    }
    exam.believes_among("/notices", "cut")
}

fn reads_a_long_frame(exam: &mut Exam) -> Outcome {
    exam.join()?;
    let text = "é".repeat(50_000);
    let notice = codec::encode(&Message::Notice(text.clone()));
    exam.inject("a Notice of 100,000 bytes", (Lane::Control, notice));
    exam.believes_among("/notices", text)
}
