//! What snapshots have in them, and what goes when it is no longer there.

use super::shared::{join_with_bo, of_entity};
use crate::conform::case::Case;
use crate::conform::exam::{Exam, Outcome};
use crate::conform::forge;
use crate::conform::grade::Feature::Entities;
use secondwind_protocol::limits::STALE_TICKS;
use secondwind_protocol::{Datagram, Look};
use serde_json::{Value, json};

const ENTITIES: &str = "protocol-reference.md#entities";
const SNAPSHOTS: &str = "protocol-reference.md#snapshots";

pub(super) const CASES: &[Case] = &[
    Case::new("entities-are-placed-near-the-player", ENTITIES, are_placed).needs(&[Entities]),
    Case::new("entities-are-named-by-the-briefing", ENTITIES, are_named)
        .needs(&[Entities])
        .under(&["rules.ground.regrab_seconds=60", "items.Zither.stack=9"]),
    Case::new("entities-go-with-a-complete-snapshot", SNAPSHOTS, go_at_once).needs(&[Entities]),
    Case::new("entities-take-turns-and-go-stale", SNAPSHOTS, go_stale).needs(&[Entities]),
    Case::new("entities-lose-their-cards", "protocol-reference.md#messages", lose_their_cards),
];

fn are_placed(exam: &mut Exam) -> Outcome {
    let bo = join_with_bo(exam)?;
    // Only the low 16 bits of a coordinate are sent, and they wrap between the two players.
    exam.commands(&["tp ana -250.5 64 380.5", "tp bo -260.25 64 390.75"])?;
    exam.believes(&of_entity(bo, "/position"), [-260.25, 64.0, 390.75])?;
    exam.believes(&of_entity(bo, "/stance"), "standing")
}

fn are_named(exam: &mut Exam) -> Outcome {
    join_with_bo(exam)?;
    let commands =
        ["tp bo 9.5 64 9.5", "give bo sword", "drop bo sword", "summon dummy -5.5 64 2.5"];
    exam.commands(&commands)?;
    for entity in exam.game()?.entities().collect::<Vec<_>>() {
        let (look, kind) = match entity.look {
            Look::Npc(_) => ("npc", "dummy"),
            Look::Item(_) => ("item", "sword"),
            _ => continue,
        };
        exam.believes(&of_entity(entity.id, "/look"), look)?;
        exam.believes(&of_entity(entity.id, "/kind"), kind)?;
    }
    Ok(())
}

fn go_at_once(exam: &mut Exam) -> Outcome {
    let bo = join_with_bo(exam)?;
    exam.believes(&of_entity(bo, "/look"), "player")?;
    exam.commands(&["tp bo 200.5 64 0.5"])?;
    exam.note("the game is frozen, so that nothing goes stale");
    exam.is_frozen = true;
    exam.believes(&of_entity(bo, ""), Value::Null)
}

fn go_stale(exam: &mut Exam) -> Outcome {
    let bo = join_with_bo(exam)?;
    exam.believes(&of_entity(bo, "/look"), "player")?;
    exam.note("from here on, snapshots are not complete and leave bo out");
    exam.tap.rewrite = forge::each_snapshot(|mut head, _| {
        head.complete = false;
        Datagram::Snapshot(head, Vec::new()).encode()
    });
    exam.skip(5)?;
    exam.is_frozen = true;
    let tick = exam.game()?.now();
    exam.believes("/tick", tick)?;
    exam.still_believes(&of_entity(bo, "/look"), "player")?;
    exam.skip(STALE_TICKS)?;
    exam.believes(&of_entity(bo, ""), Value::Null)
}

fn lose_their_cards(exam: &mut Exam) -> Outcome {
    join_with_bo(exam)?;
    exam.commands(&["team bo blue"])?;
    exam.believes("/players/bo/team", "blue")?;
    exam.commands(&["kick bo"])?;
    exam.believes("/players/bo", json!(null))
}
