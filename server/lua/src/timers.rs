//! Timers that run once. A function cannot be saved, so one that waits is kept as a name and some
//! data, in the game's memory.

use crate::arguments::Arguments;
use crate::budget;
use crate::handlers::{self, Handlers, Trigger};
use mlua::Lua;
use secondwind_game::Scope;
use secondwind_protocol::Tick;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Starting a timer copies all waiting timers, so their number is limited.
const MOST_WAITING: usize = 500;

#[derive(Serialize, Deserialize)]
pub(crate) struct Timer {
    due: Tick,
    pub name: String,
    pub data: Value,
}

/// Whether a key of the memory is kept for timers, and so is not a script's to see.
pub(crate) fn is_key(key: &str) -> bool {
    key.starts_with('.')
}

fn key(file: &str) -> String {
    format!(".timers of {file}")
}

/// The waiting timers of the script in `file`, the first due first.
fn waiting(scope: &Scope, file: &str) -> Vec<Timer> {
    scope.recall(&key(file)).and_then(|timers| Vec::deserialize(timers).ok()).unwrap_or_default()
}

fn keep(scope: &mut Scope, file: &str, timers: &[Timer]) {
    scope.remember(&key(file), (!timers.is_empty()).then(|| json!(timers)));
}

/// `game.after`.
pub(crate) fn start(
    lua: &Lua,
    scope: &mut Scope,
    file: &str,
    args: &mut Arguments,
) -> Result<(), String> {
    let wait =
        handlers::span(args.required("seconds")?).map_err(|why| args.blame("seconds", why))?;
    let name: String = args.required("name")?;
    if !Handlers::of(lua).has(&Trigger::Timer(name.clone())) {
        return Err(args.blame("name", format!("the file has no `game.timer(\"{name}\", …)`")));
    }
    let bytes = scope.recall(&key(file)).map_or(0, |timers| timers.to_string().len());
    budget::add(lua, bytes as u64 / 4);
    let mut timers = waiting(scope, file);
    if timers.len() >= MOST_WAITING {
        return Err(format!("{MOST_WAITING} timers are waiting already, which is the most"));
    }
    let due = scope.now() + wait;
    let place = timers.partition_point(|timer| timer.due <= due);
    timers.insert(place, Timer { due, name, data: args.optional("data")?.unwrap_or_default() });
    keep(scope, file, &timers);
    Ok(())
}

/// Takes out the timers that are due.
pub(crate) fn take_due(scope: &mut Scope, file: &str) -> Vec<Timer> {
    let now = scope.now();
    let first_due = scope.recall(&key(file)).and_then(|timers| timers[0]["due"].as_u64());
    if first_due.is_none_or(|due| due > now.0) {
        return Vec::new();
    }
    let mut due = waiting(scope, file);
    let later = due.split_off(due.partition_point(|timer| timer.due <= now));
    keep(scope, file, &later);
    due
}
