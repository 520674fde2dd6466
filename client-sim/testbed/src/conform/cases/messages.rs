//! Every message and event, even those that no other case's game sends.

use crate::conform::case::Case;
use crate::conform::exam::{Exam, Outcome};
use crate::conform::tap::Lane;
use secondwind_protocol::{Message, Stamped, Tick, VECTORS, codec};
use serde_json::{Map, Value, from_value};

/// Made-up values for these would contradict the game that the client is in.
const OF_THE_SESSION: [&str; 5] = ["Welcome", "Briefing", "Status", "Teleport", "Outcome"];

pub(super) const CASES: &[Case] =
    &[Case::new("messages-of-every-kind-are-read", "protocol-reference.md#bytes", all_are_read)];

fn all_are_read(exam: &mut Exam) -> Outcome {
    exam.join()?;
    let samples = samples().map_err(|why| exam.fail("the test vectors to be read", why))?;
    for (kind, message) in samples {
        exam.inject(&format!("the vector {kind}"), (Lane::Control, codec::encode(&message)));
        // The last step before a close is then the one that caused it.
        exam.pass(1)?;
        exam.believes("/closed", Value::Null)?;
    }
    exam.check_still_reading()
}

fn samples() -> serde_json::Result<Vec<(String, Message)>> {
    let mut file: Value = serde_json::from_str(VECTORS)?;
    let mut samples = Vec::new();
    for (kind, mut vector) in from_value::<Map<String, Value>>(file["vectors"].take())? {
        let value = vector["value"].take();
        let message = match kind.split_once("::") {
            Some(("Message", name)) if !OF_THE_SESSION.contains(&name) => from_value(value)?,
            Some(("Event", _)) => {
                Message::Event(Stamped { tick: Tick(1), event: from_value(value)? })
            }
            _ => continue,
        };
        samples.push((kind, message));
    }
    Ok(samples)
}
