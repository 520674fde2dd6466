//! Requests, their outcomes, and what they say for lag compensation.

use super::shared::{SQUAD, await_unapplied, join_with_bo, walk};
use crate::conform::case::Case;
use crate::conform::exam::{Exam, Outcome};
use crate::conform::grade::Feature::{LagCompensation, Offers, Prediction};
use crate::conform::tap::Lane;
use secondwind_protocol::limits::INPUTS_QUEUED;
use secondwind_protocol::{BlockPos, EntityId, Request};
use serde_json::{Value, json};

const REQUESTS: &str = "protocol-reference.md#requests";
const TIMING: &str = "protocol.md#range-and-timing";

pub(super) const CASES: &[Case] = &[
    Case::new("requests-are-numbered-from-one", REQUESTS, are_numbered).under(SQUAD),
    Case::new("requests-end-out-of-order", REQUESTS, end_out_of_order)
        .under(&["rules.preset=squad", "rules.revive.channel_seconds=40"]),
    Case::new("requests-have-long-numbers", "protocol-reference.md#bytes", have_long_numbers),
    Case::new("requests-take-an-offer", "protocol.md#offers", take_an_offer).needs(&[Offers]),
    Case::new("requests-say-what-was-seen", TIMING, say_what_was_seen).needs(&[LagCompensation]),
    Case::new("requests-wait-for-the-last-move", TIMING, wait_for_the_last_move)
        .needs(&[LagCompensation, Prediction]),
];

fn are_numbered(exam: &mut Exam) -> Outcome {
    let bo = join_with_bo(exam)?;
    exam.request(Request::Say("hello".into()))?;
    exam.request(Request::Revive(bo))?;
    exam.request(Request::Say("/who".into()))?;
    exam.believes("/outcomes", ["done", "refused not_downed", "done"])
}

fn end_out_of_order(exam: &mut Exam) -> Outcome {
    let bo = join_with_bo(exam)?;
    exam.commands(&["damage bo 500"])?;
    exam.request(Request::Revive(bo))?;
    exam.request(Request::Say("hold on".into()))?;
    exam.believes("/outcomes", [None, Some("done")])?;
    exam.request(Request::Release)?;
    exam.believes("/outcomes", ["interrupted released", "done", "done"])
}

fn have_long_numbers(exam: &mut Exam) -> Outcome {
    exam.join()?;
    // Its length in bytes, and so that of each record round it, takes more than one byte.
    exam.request(Request::Say("ünï🦊".repeat(40)))?;
    exam.request(Request::Strike(EntityId(300)))?;
    exam.request(Request::Strike(EntityId(3_000_000_000)))?;
    exam.believes("/outcomes", ["done", "refused no_target", "refused no_target"])
}

fn take_an_offer(exam: &mut Exam) -> Outcome {
    let bo = join_with_bo(exam)?;
    exam.commands(&["tp bo 9.5 64 0.5", "damage bo 500"])?;
    let offer =
        |refusal| json!({ "target": bo, "kind": "revive", "refusal": refusal, "advised": true });
    exam.believes_among("/offers", offer(Some("out_of_reach")))?;
    exam.commands(&["tp ana 7.5 64 0.5"])?;
    exam.believes_among("/offers", offer(None))?;
    exam.tell(json!({ "do": "take_offer", "target": bo }));
    exam.await_request(Request::Break(BlockPos::new(9, 64, 0)))?;
    exam.believes("/outcomes", ["done"])
}

fn say_what_was_seen(exam: &mut Exam) -> Outcome {
    let bo = join_with_bo(exam)?;
    exam.hold_up(Lane::Datagrams);
    let seen = exam.tap.log.snapshots.last().map_or(0, |(head, _)| head.tick.0) as f64;
    exam.believes_that("/tick", &format!("to be {seen}"), |tick| tick.as_f64() >= Some(seen))?;
    exam.skip(30)?;
    exam.commands(&["say this event is newer than any snapshot"])?;
    exam.believes_among("/events", "chat")?;
    let (_, frame) = exam.request(Request::Strike(bo))?;
    // A client that interpolates draws a little behind its latest snapshot, or guesses just past it.
    let (least, most) = (seen - 10.0, seen + 3.0);
    match frame.saw {
        Some(saw) if (least..=most).contains(&saw) => Ok(()),
        saw => {
            let expected = format!(
                "`saw` from {least} to {most}, since the latest snapshot was of tick {seen}"
            );
            Err(exam.fail(expected, json!(saw)))
        }
    }
}

fn wait_for_the_last_move(exam: &mut Exam) -> Outcome {
    let bo = join_with_bo(exam)?;
    let moving = walk(0, 127);
    exam.hold_controls(moving);
    exam.believes_that("/position/2", "to pass 1", |z: &Value| z.as_f64() > Some(1.0))?;
    exam.hold_up(Lane::Datagrams);
    await_unapplied(exam, 3)?;
    exam.hold_controls(walk(0, 0));
    let last_move = exam.until("an input with no controls", |log| {
        let last = log.inputs.iter().rfind(|(_, (controls, _))| *controls == moving);
        let last = last.map_or(0, |(&number, _)| number);
        let is_full = (last - log.applied().min(last)) as usize >= INPUTS_QUEUED;
        (log.newest() > last || is_full).then_some(last).ok_or("none came".into())
    })?;
    let sent = exam.request(Request::Strike(bo))?.1.after_input;
    exam.compare("`after_input`, the last unapplied input that moves the body,", last_move, sent)
}
