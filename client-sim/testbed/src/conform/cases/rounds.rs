//! The lobby, the ring, and watching.

use super::shared::{SQUAD, join_with_bo};
use crate::conform::case::Case;
use crate::conform::exam::{Exam, Outcome};
use crate::conform::grade::Feature::Rounds;
use secondwind_protocol::{Request, Tick};
use serde_json::Value;

const RING: &[&str] = &[
    "rules.preset=squad",
    "rules.ring.centre=[0, 64, 0]",
    "rules.ring.radius=90",
    "rules.ring.phases=[{ wait_seconds = 0, close_seconds = 70, radius = 10, damage = 1 }]",
];

pub(super) const CASES: &[Case] = &[
    Case::new("rounds-waits-in-the-lobby", "protocol.md#the-lobby", waits_in_the_lobby)
        .needs(&[Rounds])
        .under(&["rules.preset=squad", "rules.round.ready_seconds=120"]),
    Case::new("rounds-works-out-the-ring", "protocol.md#the-ring", works_out_the_ring)
        .needs(&[Rounds])
        .under(RING),
    Case::new("rounds-follows-a-teammate", "protocol-reference.md#entities", follows_a_teammate)
        .needs(&[Rounds])
        .under(SQUAD),
];

fn waits_in_the_lobby(exam: &mut Exam) -> Outcome {
    exam.join()?;
    exam.add_bot("bo")?;
    exam.believes("/lobby_players", 2)?;
    exam.commands(&["kick bo"])?;
    exam.request(Request::Ready(true))?;
    exam.believes("/lobby_players", Value::Null)?;
    exam.believes("/players/ana/state", "alive")?;
    exam.await_inputs(3)
}

fn works_out_the_ring(exam: &mut Exam) -> Outcome {
    exam.join()?;
    exam.skip(100)?;
    exam.believes_that("/tick", "to pass 100", |tick| tick.as_f64() > Some(100.0))?;
    exam.believes_that("/ring_radius", "to be a number", Value::is_number)?;
    let beliefs = exam.report()?;
    let tick = Tick(beliefs["tick"].as_f64().unwrap_or_default() as u64);
    let radius = exam.game()?.ring().map_or(0.0, |ring| ring.at(tick).radius);
    if beliefs["ring_radius"].as_f64().is_some_and(|seen| (seen - radius).abs() < 1e-6) {
        return Ok(());
    }
    let expected = format!("the report's /ring_radius on tick {} to be {radius}", tick.0);
    Err(exam.fail(expected, &beliefs["ring_radius"]))
}

fn follows_a_teammate(exam: &mut Exam) -> Outcome {
    let bo = join_with_bo(exam)?;
    exam.commands(&["tp bo 200.5 64 0.5", "kill ana"])?;
    exam.believes("/following", bo)?;
    exam.believes("/position", [200.5, 64.0, 0.5])
}
