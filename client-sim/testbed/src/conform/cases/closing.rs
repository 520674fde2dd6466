//! Every way that a connection ends, and coming back afterwards.

use super::shared::{SQUAD, come_to_rest, join_with_bo, walk};
use crate::Sim;
use crate::conform::case::Case;
use crate::conform::exam::{Exam, Outcome};
use crate::conform::tap::Lane;
use secondwind_protocol::limits::SILENCE_SECONDS;
use secondwind_protocol::{Farewell, Goodbye, Request};
use serde_json::{Value, json};
use std::time::Duration;

const CLOSING: &str = "protocol-reference.md#closing";
const CONNECTING: &str = "protocol.md#connecting";

pub(super) const CASES: &[Case] = &[
    Case::new("closing-gives-up-on-silence", "protocol-reference.md#limits", gives_up_on_silence),
    Case::new("closing-reads-every-code", CLOSING, reads_every_code),
    Case::new("closing-quits", CLOSING, quits),
    Case::new("closing-is-refused-at-login", "protocol.md#identity", is_refused_at_login),
    Case::new(
        "closing-refuses-a-malformed-frame",
        "protocol.md#what-a-client-does-not-know",
        refuses_a_bad_frame,
    ),
    Case::new("closing-reconnects-afresh", CONNECTING, reconnects_afresh),
    Case::new("closing-reconnects-after-a-reset", CONNECTING, reconnects_after_a_reset),
    Case::new("closing-reconnects-while-down", CONNECTING, reconnects_while_down).under(SQUAD),
];

fn gives_up_on_silence(exam: &mut Exam) -> Outcome {
    exam.join()?;
    exam.note("the server sends nothing more, and does not close");
    exam.is_silent = true;
    exam.pass(20)?;
    exam.still_believes("/closed", Value::Null)?;
    exam.patience += Duration::from_secs(SILENCE_SECONDS.into());
    exam.believes_that("/closed", r#"to be "silent" or "lost""#, |why| {
        why == "silent" || why == "lost"
    })
}

fn reads_every_code(exam: &mut Exam) -> Outcome {
    for why in (0..).map_while(Farewell::from_repr) {
        exam.join()?;
        exam.note(format!("the server closes with the code {}", why as u32));
        exam.tap.close(Goodbye::new(why, "this is a test"));
        exam.believes("/closed", why.to_string())?;
    }
    Ok(())
}

fn quits(exam: &mut Exam) -> Outcome {
    exam.join()?;
    exam.tell(json!({ "do": "quit" }));
    await_close(exam, "quit")
}

fn await_close(exam: &mut Exam, why: &str) -> Outcome {
    let goodbye =
        exam.until("a close", |log| log.closed_by_client.clone().ok_or("none came".into()))?;
    exam.compare("its reason", why, &goodbye.why.to_string())
}

fn is_refused_at_login(exam: &mut Exam) -> Outcome {
    exam.add_bot("bo")?;
    for (name, why) in [("bo", "wrong_secret"), ("BO", "bad_name")] {
        exam.connect(json!({ "name": name }));
        exam.await_hello()?;
        exam.believes("/closed", why)?;
        exam.believes("/playing", false)?;
    }
    Ok(())
}

fn refuses_a_bad_frame(exam: &mut Exam) -> Outcome {
    exam.join()?;
    exam.inject("a Status that ends after its id", (Lane::Control, vec![3, 2, 1, 1]));
    exam.believes("/closed", "malformed")?;
    await_close(exam, "malformed")
}

fn reconnects_afresh(exam: &mut Exam) -> Outcome {
    join_with_bo(exam)?;
    exam.request(Request::Say("one".into()))?;
    exam.await_inputs(10)?;
    exam.commands(&["kick ana"])?;
    exam.believes("/closed", "kicked")?;
    exam.note("bo leaves");
    exam.play(|sim| sim.quit("bo"))?;

    exam.join()?;
    exam.hold_controls(walk(0, 127));
    exam.await_inputs(3)?;
    let first = exam.tap.log.inputs.keys().next().copied();
    exam.compare("the number of the new connection's first input", Some(1), first)?;
    exam.request(Request::Say("two".into()))?;
    exam.believes("/outcomes", ["done"])?;
    exam.believes("/players/bo", Value::Null)?;
    come_to_rest(exam).map(drop)
}

fn reconnects_after_a_reset(exam: &mut Exam) -> Outcome {
    exam.join()?;
    exam.commands(&["tp ana 9.5 64 9.5", "tp ana 8.5 64 8.5"])?;
    exam.skip(100)?;
    exam.believes("/position", [8.5, 64.0, 8.5])?;
    exam.commands(&["reset"])?;
    exam.believes("/closed", "stopping")?;
    exam.note("ticks, snapshots and teleports are counted from the start again");
    exam.join()?;
    exam.believes("/position", [0.5, 64.0, 0.5])?;
    exam.await_inputs(3)
}

fn reconnects_while_down(exam: &mut Exam) -> Outcome {
    join_with_bo(exam)?;
    exam.commands(&["damage ana 500"])?;
    exam.note("the server crashes, and starts again");
    exam.play(Sim::crash)?;
    exam.tap.close(Goodbye::new(Farewell::Lost, "the server crashed"));
    exam.believes("/closed", "lost")?;
    exam.join()?;
    exam.believes("/players/ana/state", "downed")?;
    exam.believes_that("/seconds_left", "to be a number", Value::is_number)
}
