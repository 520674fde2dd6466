//! `secondwind check`.

use super::{Failure, say};
use secondwind::{Warning, WorldSource};
use serde_json::json;
use std::io;

pub fn run(source: &WorldSource, as_json: bool) -> Result<(), Failure> {
    let world = source.load().inspect_err(|error| {
        if as_json {
            say(io::stdout(), &json!({ "valid": false, "error": error.to_string() }).to_string());
        }
    })?;
    let (accepted, warnings): (Vec<Warning>, _) =
        world.warnings().into_iter().partition(|warning| warning.accepted.is_some());
    if as_json {
        let report = json!({ "valid": true, "world": world.name(), "warnings": warnings, "accepted": accepted });
        say(io::stdout(), &report.to_string());
        return Ok(());
    }
    for Warning { concern, text, accepted, .. } in accepted.iter().chain(&warnings) {
        let line = match accepted {
            Some(why) => format!("accepted {concern}: {text}\n  because: {why}"),
            None => format!("warning {concern}: {text}"),
        };
        say(io::stdout(), &line);
    }
    let count = match warnings.len() {
        0 => "nothing new to warn of".to_owned(),
        1 => "1 warning".to_owned(),
        many => format!("{many} warnings"),
    };
    say(io::stdout(), &format!("{} is valid, with {count}", world.name()));
    Ok(())
}
