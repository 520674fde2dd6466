//! Inputs and teleports.

use super::shared::{await_unapplied, come_to_rest, walk};
use crate::conform::case::Case;
use crate::conform::exam::{Exam, Outcome};
use crate::conform::grade::Feature::Prediction;
use crate::conform::tap::{Lane, numbered};
use secondwind_protocol::limits::{INPUTS_PER_DATAGRAM, INPUTS_QUEUED};
use secondwind_protocol::movement::{Aim, Input};
use secondwind_protocol::{Controls, TICK};
use std::time::Instant;

const MOVING: &str = "protocol.md#moving";
const PREDICTION: &str = "protocol.md#prediction";
const FAR: [f64; 3] = [12.5, 64.0, -7.5];

pub(super) const CASES: &[Case] = &[
    Case::new("moving-sends-its-controls", "protocol-reference.md#inputs", sends_its_controls),
    Case::new("moving-makes-one-input-a-tick", MOVING, makes_one_input_a_tick),
    Case::new("moving-repeats-unapplied-inputs", MOVING, repeats_unapplied_inputs),
    Case::new("moving-takes-a-new-teleport-number", MOVING, takes_a_new_teleport_number),
    Case::new("moving-stops-twenty-inputs-ahead", PREDICTION, stops_ahead).needs(&[Prediction]),
    Case::new("moving-teleports-by-message", PREDICTION, teleports_by_message).needs(&[Prediction]),
    Case::new("moving-teleports-by-snapshot", PREDICTION, teleports_by_snapshot)
        .needs(&[Prediction]),
    Case::new("moving-ignores-an-older-teleport", PREDICTION, ignores_an_older_teleport)
        .needs(&[Prediction]),
];

fn sends_its_controls(exam: &mut Exam) -> Outcome {
    exam.join()?;
    let input = Input { x: -100, z: 27, sprint: true, ..Input::default() };
    let controls = Controls::new(input, Aim { yaw: 40_000, pitch: -64 });
    exam.hold_controls(controls);
    exam.until("an input with those controls", |log| {
        let (_, (latest, _)) = log.inputs.last_key_value().ok_or("no input came")?;
        (*latest == controls).then_some(()).ok_or(format!("{latest:?}"))
    })?;
    exam.await_inputs(3)?;
    let numbers = Vec::from_iter(exam.tap.log.inputs.keys().copied());
    exam.compare("the inputs' numbers", Vec::from_iter(1..=numbers.len() as u32), numbers)
}

fn makes_one_input_a_tick(exam: &mut Exam) -> Outcome {
    let began = Instant::now();
    exam.join()?;
    exam.await_inputs(30)?;
    // A client may run a little fast while it finds the server's pace.
    let most = (1.25 * began.elapsed().div_duration_f64(TICK)) as u32 + 2;
    match exam.tap.log.newest() {
        made if made <= most => Ok(()),
        made => Err(exam.fail(format!("at most {most} inputs in {:.1?}", began.elapsed()), made)),
    }
}

fn repeats_unapplied_inputs(exam: &mut Exam) -> Outcome {
    exam.join()?;
    exam.await_inputs(1)?;
    exam.note("the client's datagrams are lost");
    exam.tap.loses_inputs = true;
    let earlier = exam.tap.log.batches.len();
    await_unapplied(exam, 4)?;
    exam.hold_controls(walk(127, 0));
    await_unapplied(exam, INPUTS_PER_DATAGRAM as u32 + 3)?;
    let batches = exam.tap.log.batches[earlier..].to_vec();
    for (batch, applied) in batches {
        let wanted = (batch.newest.saturating_sub(applied) as usize).min(INPUTS_PER_DATAGRAM);
        if batch.inputs.len() < wanted {
            let expected = format!(
                "{wanted} inputs in a batch whose newest is {}, with {applied} applied",
                batch.newest
            );
            return Err(exam.fail(expected, batch.inputs.len()));
        }
        for (number, controls) in numbered(&batch) {
            let (first, _) = exam.tap.log.inputs[&number];
            exam.compare(&format!("input {number}, when it is repeated,"), first, controls)?;
        }
    }
    exam.tap.loses_inputs = false;
    exam.await_inputs(3)?;
    come_to_rest(exam).map(drop)
}

fn takes_a_new_teleport_number(exam: &mut Exam) -> Outcome {
    exam.join()?;
    exam.await_inputs(1)?;
    exam.commands(&["tp ana 12.5 64 -7.5"])?;
    exam.believes("/position", FAR)?;
    exam.await_inputs(5)
}

fn stops_ahead(exam: &mut Exam) -> Outcome {
    exam.join()?;
    exam.await_inputs(1)?;
    exam.note("the client's datagrams are lost");
    exam.tap.loses_inputs = true;
    await_unapplied(exam, INPUTS_QUEUED as u32 / 2)?;
    exam.pass(INPUTS_QUEUED as u32)?;
    let ahead = exam.tap.log.newest() - exam.tap.log.applied();
    if ahead as usize > INPUTS_QUEUED {
        return Err(exam.fail(format!("at most {INPUTS_QUEUED} unapplied inputs"), ahead));
    }
    exam.tap.loses_inputs = false;
    exam.await_inputs(INPUTS_QUEUED as u32 + 3)
}

fn teleports_by_message(exam: &mut Exam) -> Outcome {
    exam.join()?;
    exam.await_inputs(1)?;
    let before = exam.tap.log.own().map_or(0, |own| own.teleport);
    exam.hold_up(Lane::Datagrams);
    await_unapplied(exam, 3)?;
    exam.commands(&["tp ana 12.5 64 -7.5"])?;
    exam.believes("/position", FAR)?;
    let batch = exam.until("an input with the new teleport number", |log| {
        let mut batches = log.batches.iter().map(|(batch, _)| batch);
        let found = batches.find(|batch| batch.teleport > before && !batch.inputs.is_empty());
        found.cloned().ok_or(format!("each has {before}"))
    })?;
    match numbered(&batch).find(|(number, _)| exam.tap.log.inputs[number].1 <= before) {
        Some((number, _)) => Err(exam.fail(
            "the inputs from before the teleport to be dropped, and their numbers not used again",
            format!("input {number} was sent under both teleport numbers"),
        )),
        None => Ok(()),
    }
}

fn teleports_by_snapshot(exam: &mut Exam) -> Outcome {
    exam.join()?;
    exam.hold_up(Lane::Control);
    exam.commands(&["tp ana 12.5 64 -7.5"])?;
    exam.believes("/position", FAR)?;
    exam.hold_controls(walk(127, 0));
    exam.believes_that("/position/0", "to pass 13", |x| x.as_f64() > Some(13.0))?;
    let place = come_to_rest(exam)?;
    exam.hold_up(Lane::Datagrams);
    exam.release(Lane::Control);
    exam.check_still_reading()?;
    exam.still_believes("/position", place)
}

fn ignores_an_older_teleport(exam: &mut Exam) -> Outcome {
    exam.join()?;
    exam.hold_up(Lane::Datagrams);
    exam.skip(2)?;
    let from_before = std::mem::take(&mut exam.tap.held);
    exam.commands(&["tp ana 12.5 64 -7.5"])?;
    exam.believes("/position", FAR)?;
    exam.note("two snapshots from before the teleport arrive");
    exam.tap.send(from_before);
    exam.still_believes("/position", FAR)
}
