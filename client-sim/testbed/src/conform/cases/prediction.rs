//! The movement step, to the bit. The client runs a course behind a slow link, so that it is always
//! some inputs ahead of its latest snapshot.

use super::shared::{SQUAD, await_terrain, come_to_rest, join_with_bo, walk};
use crate::conform::case::Case;
use crate::conform::exam::{Exam, Outcome, is_same};
use crate::conform::grade::Feature::{self, Prediction, Terrain};
use crate::conform::tap::{Lane, Log};
use secondwind_protocol::limits::INPUTS_QUEUED;
use secondwind_protocol::movement::{self, Aim, Input};
use secondwind_protocol::{Blocks, Controls, DVec3, OwnBody};
use serde_json::json;
use std::time::Instant;

const STEP: &str = "protocol-reference.md#the-movement-step";
const NEEDS: &[Feature] = &[Prediction, Terrain];

pub(super) const CASES: &[Case] = &[
    Case::new("prediction-walks-and-sprints", STEP, walks_and_sprints).needs(NEEDS),
    Case::new("prediction-jumps-under-a-ceiling", STEP, jumps_under_a_ceiling).needs(NEEDS),
    Case::new("prediction-slides-along-walls", STEP, slides_along_walls).needs(NEEDS),
    Case::new("prediction-falls", STEP, falls).needs(NEEDS).under(&["rules.hazards.fall_damage=0"]),
    Case::new("prediction-swims", STEP, swims).needs(NEEDS),
    Case::new(
        "prediction-stops-at-the-border",
        "protocol-reference.md#terrain",
        stops_at_the_border,
    )
    .needs(NEEDS),
    Case::new("prediction-crawls", STEP, crawls).needs(NEEDS).under(SQUAD),
    Case::new("prediction-stays-still-with-no-gait", STEP, stays_still).needs(NEEDS),
    Case::new("prediction-takes-a-correction", "protocol.md#prediction", takes_a_correction)
        .needs(NEEDS),
];

fn run(x: i8, z: i8) -> Controls {
    Controls::new(Input { x, z, sprint: true, ..Input::default() }, Aim::default())
}

fn jump(x: i8, z: i8) -> Controls {
    Controls::new(Input { x, z, jump: true, ..Input::default() }, Aim::default())
}

fn walks_and_sprints(exam: &mut Exam) -> Outcome {
    exam.join()?;
    // Adding a stride to a large coordinate rounds its last bit away, so the first legs stay near 0.
    // Their strides come out differently if the factors are multiplied in another order.
    let slow = [walk(21, 25), walk(-21, -25), run(27, 45)];
    let fast = [walk(127, 0), walk(127, 127), walk(-40, 17), run(-127, 60), run(3, -128)];
    let legs = Vec::from_iter(slow.into_iter().chain(fast).map(|controls| (controls, 6)));
    predicts(exam, &["tp ana 0 64 0"], &legs)
}

fn jumps_under_a_ceiling(exam: &mut Exam) -> Outcome {
    exam.join()?;
    predicts(exam, &["fill 4 66 -2 9 66 2 wood"], &[(jump(127, 0), 32)])
}

fn slides_along_walls(exam: &mut Exam) -> Outcome {
    exam.join()?;
    let walls =
        ["fill 2 64 -4 2 66 4 stone", "fill -2 64 -4 2 66 -3 dirt", "setblock -1 64 -2 sand"];
    predicts(exam, &walls, &[(run(100, -80), 18), (run(-127, -9), 12)])
}

fn falls(exam: &mut Exam) -> Outcome {
    exam.join()?;
    predicts(exam, &["setblock 0 99 0 stone", "tp ana 0.5 100 0.5"], &[(walk(0, 127), 40)])
}

fn swims(exam: &mut Exam) -> Outcome {
    exam.join()?;
    predicts(exam, &["fill 1 61 -3 9 63 3 water"], &[(walk(127, 0), 18), (jump(90, 30), 16)])
}

fn stops_at_the_border(exam: &mut Exam) -> Outcome {
    exam.join()?;
    predicts(exam, &["tp ana 510.5 64 -510.5"], &[(run(127, -100), 18)])
}

fn crawls(exam: &mut Exam) -> Outcome {
    join_with_bo(exam)?;
    predicts(exam, &["damage ana 500"], &[(walk(-127, 50), 8), (jump(0, 127), 8), (run(127, 0), 8)])
}

fn stays_still(exam: &mut Exam) -> Outcome {
    exam.join()?;
    predicts(exam, &["damage ana 500"], &[(jump(127, 0), 12)])
}

fn takes_a_correction(exam: &mut Exam) -> Outcome {
    exam.join()?;
    await_terrain(exam)?;
    exam.hold_up(Lane::Terrain);
    exam.commands(&["fill 2 64 -8 2 66 8 stone"])?;
    exam.hold_controls(walk(127, 0));
    exam.await_inputs(20)?;
    come_to_rest(exam).map(drop)
}

/// Builds a course, holds each leg's controls for so many inputs, and checks every report on the way.
fn predicts(exam: &mut Exam, course: &[&str], legs: &[(Controls, u32)]) -> Outcome {
    exam.commands(course)?;
    await_terrain(exam)?;
    exam.await_inputs(2)?;
    exam.commands(&["link ana rtt=300"])?;
    for &(controls, count) in legs {
        exam.hold_controls(controls);
        let end = exam.tap.log.newest() + count;
        let deadline = Instant::now() + 2 * exam.patience;
        while exam.tap.log.newest() < end {
            if Instant::now() > deadline {
                let newest = exam.tap.log.newest();
                return Err(exam.fail(format!("inputs up to {end}"), format!("up to {newest}")));
            }
            check_report(exam)?;
            exam.pass(1)?;
        }
    }
    Ok(())
}

fn check_report(exam: &mut Exam) -> Outcome {
    let sent = exam.tap.log.newest();
    let beliefs = exam.report()?;
    let input = beliefs["input"].as_f64().map(|input| input as u32).filter(|&input| input >= sent);
    let Some(input) = input else {
        let expected =
            format!("the report's /input to be the newest that was made, at least {sent}");
        return Err(exam.fail(expected, &beliefs["input"]));
    };
    exam.until(&format!("input {input}, which the report names"), |log| {
        log.inputs.get(&input).map(drop).ok_or(format!("up to {}", log.newest()))
    })?;

    // Which snapshots the client had read is not known, so any that it could have been will do.
    let (log, host) = (&exam.tap.log, exam.sim.host());
    let owns = log.snapshots.iter().rev().filter_map(|(head, _)| head.own);
    let owns = owns.filter(|own| own.input <= input && input - own.input <= INPUTS_QUEUED as u32);
    let latest = log.own().map(|own| own.teleport);
    let owns = owns.filter(|own| Some(own.teleport) == latest);
    let results: Vec<_> = owns
        .filter_map(|own| Some((own, replayed(host?.game().blocks(), log, own, input))))
        .collect();
    if results.iter().any(|(_, place)| is_same(&beliefs["position"], &json!(place))) {
        return Ok(());
    }
    let Some(&(own, place)) = results.first() else {
        return Err(
            exam.fail("the client to be at most 20 inputs ahead", format!("it has made {input}"))
        );
    };
    let inputs = (own.input + 1..=input).filter_map(|number| log.inputs.get(&number));
    let inputs = Vec::from_iter(inputs.map(|(controls, _)| controls.input()));
    let runs = inputs.chunk_by(PartialEq::eq).map(|run| {
        let Input { x, z, jump, sprint, .. } = run[0];
        format!("{} × (x {x}, z {z}, jump {jump}, sprint {sprint})", run.len())
    });
    let runs = runs.collect::<Vec<_>>().join(", ");
    exam.note(format!(
        "a snapshot with input {}, body {} and gait {}",
        own.input,
        json!(own.body),
        json!(own.gait)
    ));
    exam.note(format!("the client's inputs since then were {runs}"));
    let expected =
        format!("the report's /position after input {input} to be exactly {}", json!(place));
    Err(exam.fail(expected, &beliefs["position"]))
}

/// Where the client's inputs up to `last` take the body of a snapshot.
fn replayed(blocks: &impl Blocks, log: &Log, own: OwnBody, last: u32) -> DVec3 {
    let mut body = own.body;
    for number in own.input + 1..=last {
        if let (Some((controls, _)), Some(gait)) = (log.inputs.get(&number), own.gait) {
            movement::step(blocks, &mut body, controls.input(), gait);
        }
    }
    body.pos
}
