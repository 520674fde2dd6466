//! Loss, reordering, stalls and freezes.

use super::shared::{come_to_rest, join_with_bo, of_entity, walk};
use crate::conform::case::Case;
use crate::conform::exam::{Exam, Outcome};
use crate::conform::forge;
use crate::conform::grade::Feature::{Entities, Timing};
use crate::conform::tap::Lane;
use secondwind_protocol::{Datagram, Request};
use serde_json::json;

const LANES: &str = "protocol.md#lanes-and-frames";
const SNAPSHOTS: &str = "protocol-reference.md#snapshots";

pub(super) const CASES: &[Case] = &[
    Case::new("links-ignores-an-older-snapshot", SNAPSHOTS, ignores_an_older_snapshot)
        .needs(&[Entities]),
    Case::new("links-reads-a-frozen-game", SNAPSHOTS, reads_a_frozen_game).needs(&[Entities]),
    Case::new("links-takes-snapshots-before-cards", LANES, takes_snapshots_before_cards),
    Case::new("links-plays-on-an-awful-link", LANES, plays_on_an_awful_link),
    Case::new("links-plays-on-after-a-stall", "protocol.md#moving", plays_on_after_a_stall),
    Case::new("links-gives-back-a-stall", "netcode.md#timing-inputs", gives_back_a_stall)
        .needs(&[Timing]),
];

fn ignores_an_older_snapshot(exam: &mut Exam) -> Outcome {
    let bo = join_with_bo(exam)?;
    exam.hold_up(Lane::Datagrams);
    exam.skip(1)?;
    let older = std::mem::take(&mut exam.tap.held);
    exam.commands(&["tp bo 9.5 64 9.5"])?;
    exam.release(Lane::Datagrams);
    exam.believes(&of_entity(bo, "/position"), [9.5, 64.0, 9.5])?;
    exam.hold_up(Lane::Datagrams);
    exam.note("a snapshot from before bo was moved arrives");
    exam.tap.send(older);
    exam.still_believes(&of_entity(bo, "/position"), [9.5, 64.0, 9.5])
}

fn reads_a_frozen_game(exam: &mut Exam) -> Outcome {
    let bo = join_with_bo(exam)?;
    exam.note("the game is frozen, so each snapshot has a new number and the same tick");
    exam.is_frozen = true;
    let tick = exam.game()?.now();
    exam.believes("/tick", tick)?;
    exam.note("in the next ones, bo is at x = 5.5");
    exam.tap.rewrite = forge::each_snapshot(|head, mut entities| {
        entities.iter_mut().for_each(|entity| entity.pos.x = 5.5);
        Datagram::Snapshot(head, entities).encode()
    });
    exam.believes(&of_entity(bo, "/position/0"), 5.5)
}

fn takes_snapshots_before_cards(exam: &mut Exam) -> Outcome {
    exam.add_bot("bo")?;
    exam.commands(&["summon dummy 5.5 64 5.5"])?;
    exam.hold_up(Lane::Control);
    exam.connect(json!({}));
    exam.until("the login to be answered", |log| log.own().map(drop).ok_or("it was not".into()))?;
    exam.pass(3)?;
    exam.release(Lane::Control);
    exam.believes("/players/bo/state", "alive")?;
    exam.believes("/playing", true)?;
    exam.await_inputs(1)
}

fn plays_on_an_awful_link(exam: &mut Exam) -> Outcome {
    exam.join()?;
    exam.commands(&["link ana awful"])?;
    exam.hold_controls(walk(90, -90));
    exam.request(Request::Say("can you hear me?".into()))?;
    exam.await_inputs(30)?;
    exam.believes("/outcomes", ["done"])?;
    come_to_rest(exam).map(drop)
}

fn plays_on_after_a_stall(exam: &mut Exam) -> Outcome {
    exam.join()?;
    exam.hold_controls(walk(0, 127));
    exam.await_inputs(3)?;
    exam.commands(&["stall ana 1.5"])?;
    exam.pass(30)?;
    exam.await_inputs(25)?;
    come_to_rest(exam).map(drop)
}

fn gives_back_a_stall(exam: &mut Exam) -> Outcome {
    exam.join()?;
    exam.await_inputs(3)?;
    exam.commands(&["stall ana 0.8"])?;
    exam.await_inputs(5)?;
    exam.until("the server's queue of inputs to come down to 2 or fewer", |log| {
        let latest = log.snapshots.iter().rev().take(3).filter_map(|(head, _)| head.own);
        match latest.map(|own| own.queued).max() {
            Some(..=2) => Ok(()),
            queued => Err(format!("own.queued stays at {}", queued.unwrap_or_default())),
        }
    })
}
