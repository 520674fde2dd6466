//! Steps that cases of several kinds take.

use crate::conform::exam::{Exam, Outcome};
use secondwind_protocol::movement::{Aim, Input};
use secondwind_protocol::{Controls, DVec3, EntityId};

pub(super) const SQUAD: &[&str] = &["rules.preset=squad"];

pub(super) fn walk(x: i8, z: i8) -> Controls {
    Controls::new(Input { x, z, ..Input::default() }, Aim::default())
}

/// A pointer into the beliefs about an entity.
pub(super) fn of_entity(id: EntityId, rest: &str) -> String {
    format!("/entities/{}{rest}", id.0)
}

/// Joins the client, and then the bot `bo`, whose id it returns.
pub(super) fn join_with_bo(exam: &mut Exam) -> Outcome<EntityId> {
    exam.join()?;
    let bo = exam.add_bot("bo")?;
    exam.commands(&["tp bo 1.5 64 0.5"])?;
    exam.believes("/players/bo/state", "alive")?;
    Ok(bo)
}

/// Has the client let go of its controls, and waits until it is where the server has it.
pub(super) fn come_to_rest(exam: &mut Exam) -> Outcome<DVec3> {
    exam.hold_controls(walk(0, 0));
    let before = exam.tap.log.newest();
    let place = exam.until("the server to apply an input with no controls", |log| {
        let is_still = log.inputs.get(&log.applied()).is_some_and(|(it, _)| *it == walk(0, 0));
        let own = log.own().filter(|own| is_still && own.input > before);
        own.map(|own| own.body.pos).ok_or(format!("it has applied up to {}", log.applied()))
    })?;
    exam.believes("/position", place)?;
    Ok(place)
}

/// Waits until the client has made this many inputs that it has not been told were applied.
pub(super) fn await_unapplied(exam: &mut Exam, count: u32) -> Outcome {
    exam.until(&format!("{count} inputs after the last that was applied"), |log| {
        let ahead = log.newest().saturating_sub(log.applied());
        (ahead >= count).then_some(()).ok_or(format!("{ahead} came"))
    })
}

/// Waits until the client has acknowledged all the terrain, and the server has no more for it.
pub(super) fn await_terrain(exam: &mut Exam) -> Outcome {
    loop {
        let sent = exam.tap.log.terrain_frames;
        exam.until(&format!("a datagram whose terrain_frames is {sent}"), |log| {
            let told = log.batches.last().ok_or("no datagram came")?.0.terrain_frames;
            let is_right = (sent..=log.terrain_frames).contains(&told);
            is_right.then_some(()).ok_or(format!("it is {told}"))
        })?;
        exam.play(crate::Sim::step_frozen)?;
        if exam.tap.log.terrain_frames == sent {
            return Ok(());
        }
    }
}
