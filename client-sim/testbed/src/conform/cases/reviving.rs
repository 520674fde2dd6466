//! Each style of being downed, and of getting up.

use super::shared::{SQUAD, come_to_rest, join_with_bo, of_entity, walk};
use crate::conform::case::Case;
use crate::conform::exam::{Exam, Outcome};
use crate::conform::grade::Feature::{Entities, Terrain};
use secondwind_protocol::{BlockPos, Request};
use serde_json::Value;

const REQUESTS: &str = "protocol-reference.md#requests";
const STATE: &str = "protocol-reference.md#state";
/// Longer than any timed action here, and too short for the server to find a client silent.
const LONG_ENOUGH: u32 = 150;

pub(super) const CASES: &[Case] = &[
    Case::new("reviving-waits-in-limbo", STATE, waits_in_limbo),
    Case::new("reviving-breaks-a-gravestone", REQUESTS, breaks_a_gravestone).needs(&[Terrain]),
    Case::new("reviving-holds-a-channel", REQUESTS, holds_a_channel).under(SQUAD),
    Case::new("reviving-is-interrupted", REQUESTS, is_interrupted)
        .under(&["rules.preset=squad", "rules.revive.channel_seconds=40"]),
    Case::new("reviving-uses-an-item", REQUESTS, uses_an_item).under(SQUAD),
    Case::new("reviving-gets-itself-up", REQUESTS, gets_itself_up).under(SQUAD),
    Case::new("reviving-gives-up", REQUESTS, gives_up).under(SQUAD),
    Case::new("reviving-treats-a-casualty", STATE, treats_a_casualty)
        .under(&["rules.preset=casualty"]),
    Case::new("reviving-drags-a-body", REQUESTS, drags_a_body)
        .needs(&[Entities])
        .under(&["rules.preset=tactical"]),
    Case::new("reviving-calls-at-a-beacon", REQUESTS, calls_at_a_beacon)
        .under(&["rules.preset=squad", "rules.death.respawn=beacon"]),
    Case::new("reviving-fights-a-duel", STATE, fights_a_duel).under(&["rules.preset=gulag"]),
    Case::new("reviving-has-a-second-chance", STATE, has_a_second_chance)
        .under(&["rules.preset=roguelike"]),
];

/// Has the client make a timed request, and runs it to its end.
fn completes(exam: &mut Exam, request: Request) -> Outcome {
    exam.request(request)?;
    exam.skip(LONG_ENOUGH)?;
    exam.believes("/outcomes", ["done"])
}

fn waits_in_limbo(exam: &mut Exam) -> Outcome {
    join_with_bo(exam)?;
    exam.commands(&["damage ana 500"])?;
    exam.believes("/players/ana/state", "downed")?;
    exam.believes_that("/position/1", "to be high up, in limbo", |y| y.as_f64() > Some(100.0))?;
    exam.believes_that("/seconds_left", "to be a number", Value::is_number)?;
    exam.commands(&["revive ana"])?;
    exam.believes("/players/ana/state", "alive")?;
    exam.believes("/seconds_left", Value::Null)?;
    come_to_rest(exam).map(drop)
}

fn breaks_a_gravestone(exam: &mut Exam) -> Outcome {
    join_with_bo(exam)?;
    exam.commands(&["tp bo -2.5 64 -0.5", "damage bo 500"])?;
    exam.believes_blocks(&[([-3, 64, -1], "gravestone")])?;
    completes(exam, Request::Break(BlockPos::new(-3, 64, -1)))?;
    exam.believes("/players/bo/state", "alive")?;
    exam.believes_blocks(&[([-3, 64, -1], "air")])
}

fn holds_a_channel(exam: &mut Exam) -> Outcome {
    let bo = join_with_bo(exam)?;
    exam.commands(&["damage bo 500"])?;
    exam.believes("/players/bo/state", "downed")?;
    completes(exam, Request::Revive(bo))?;
    exam.believes_among("/events", "revived")?;
    exam.believes("/players/bo/state", "alive")
}

fn is_interrupted(exam: &mut Exam) -> Outcome {
    let bo = join_with_bo(exam)?;
    exam.commands(&["damage bo 500"])?;
    exam.request(Request::Revive(bo))?;
    exam.believes_among("/events", "revive_started")?;
    exam.commands(&["damage ana 5"])?;
    exam.believes("/outcomes", ["interrupted damaged"])
}

fn uses_an_item(exam: &mut Exam) -> Outcome {
    let bo = join_with_bo(exam)?;
    exam.commands(&["give ana defibrillator", "damage bo 500"])?;
    completes(exam, Request::Use("defibrillator".into(), Some(bo)))?;
    exam.believes("/players/bo/state", "alive")
}

fn gets_itself_up(exam: &mut Exam) -> Outcome {
    join_with_bo(exam)?;
    exam.commands(&["give ana revive_kit 2", "damage ana 500"])?;
    exam.believes("/players/ana/state", "downed")?;
    completes(exam, Request::Use("revive_kit".into(), None))?;
    exam.believes("/players/ana/state", "alive")?;
    exam.believes("/items/revive_kit", 1)
}

fn gives_up(exam: &mut Exam) -> Outcome {
    join_with_bo(exam)?;
    exam.commands(&["damage ana 500"])?;
    exam.request(Request::GiveUp)?;
    exam.believes("/players/ana/state", "dead")?;
    exam.commands(&["respawn ana"])?;
    exam.believes("/players/ana/state", "alive")?;
    exam.await_inputs(3)
}

fn treats_a_casualty(exam: &mut Exam) -> Outcome {
    let bo = join_with_bo(exam)?;
    exam.commands(&["give ana bandage", "damage bo 500"])?;
    exam.believes("/players/bo/state", "downed")?;
    completes(exam, Request::Use("bandage".into(), Some(bo)))?;
    exam.believes_among("/events", "treated")
}

fn drags_a_body(exam: &mut Exam) -> Outcome {
    let bo = join_with_bo(exam)?;
    exam.commands(&["damage bo 500"])?;
    exam.believes(&of_entity(bo, "/stance"), "lying")?;
    exam.request(Request::Drag(bo))?;
    exam.believes(&of_entity(bo, "/stance"), "dragged")?;
    exam.hold_controls(walk(-127, 0));
    exam.await_inputs(5)?;
    come_to_rest(exam)?;
    exam.request(Request::Release)?;
    exam.believes(&of_entity(bo, "/stance"), "lying")
}

fn calls_at_a_beacon(exam: &mut Exam) -> Outcome {
    let bo = join_with_bo(exam)?;
    exam.commands(&["kill bo", "tp ana 20.5 64 20.5"])?;
    exam.believes("/players/bo/state", "dead")?;
    completes(exam, Request::Revive(bo))?;
    exam.believes("/players/bo/state", "alive")
}

fn fights_a_duel(exam: &mut Exam) -> Outcome {
    join_with_bo(exam)?;
    let cy = exam.add_bot("cy")?;
    exam.add_bot("di")?;
    exam.commands(&["team cy blue", "team di blue", "kill ana", "kill cy"])?;
    exam.believes_among("/events", "duel_started")?;
    exam.note("a duellist counts as dead, and has a body");
    exam.believes("/position", [400.5, 64.0, 400.5])?;
    exam.await_inputs(3)?;
    exam.commands(&["damage cy 99 --by ana"])?;
    exam.request(Request::Strike(cy))?;
    exam.believes("/players/ana/state", "alive")
}

fn has_a_second_chance(exam: &mut Exam) -> Outcome {
    exam.join()?;
    exam.commands(&["damage ana 500"])?;
    exam.believes_among("/events", "second_chance")?;
    exam.believes("/players/ana/state", "alive")
}
