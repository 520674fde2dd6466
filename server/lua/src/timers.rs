//! Timers that run once. A function cannot be saved, so one that waits is kept as a name and some
//! data, in an entry of the game's memory. The keys sort by script, period, due tick and order of
//! starting, so the next timer is always the first.

use crate::arguments::Arguments;
use crate::handlers::{self, Handlers, Trigger};
use mlua::Lua;
use secondwind_game::Scope;
use secondwind_protocol::Tick;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The most of one script's timers that run, or are dropped, in one tick. The rest are late.
const MOST_IN_A_TICK: usize = 1000;

#[derive(Serialize, Deserialize)]
pub(crate) struct Timer {
    due: Tick,
    pub name: String,
    pub data: Value,
}

/// What the keys of all of a script's timers start with.
fn script_prefix(file: &str) -> String {
    format!(".timer of {file}:")
}

/// What the keys of the timers that may still run start with. The others' round is over.
fn current_prefix(scope: &Scope, file: &str) -> String {
    format!("{}{:011}:", script_prefix(file), scope.period())
}

fn add(scope: &mut Scope, file: &str, timer: &Timer) {
    let prefix = format!("{}{:016}:", current_prefix(scope, file), timer.due.0);
    let last = scope.keys_under(&prefix).next_back();
    let last = last.and_then(|key| key[prefix.len()..].parse::<u32>().ok());
    let number = last.map_or(0, |last| last.saturating_add(1));
    scope.remember(&format!("{prefix}{number:07}"), json!(timer));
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
    let name = declared_name(lua, args)?;
    let data = args.optional("data")?.unwrap_or_default();
    add(scope, file, &Timer { due: scope.now() + wait, name, data });
    Ok(())
}

/// `game.cancel`. It looks at no more than `most` waiting timers, and returns at how many.
pub(crate) fn cancel(
    lua: &Lua,
    scope: &mut Scope,
    file: &str,
    args: &mut Arguments,
    most: usize,
) -> Result<usize, String> {
    let name = declared_name(lua, args)?;
    let data: Option<Value> = args.optional("data")?;
    let prefix = current_prefix(scope, file);
    let keys = Vec::from_iter(scope.keys_under(&prefix).take(most).map(String::from));
    let is_meant = |timer: &Value| {
        timer["name"] == *name && data.as_ref().is_none_or(|it| timer["data"] == *it)
    };
    for key in &keys {
        if scope.recall(key).is_some_and(is_meant) {
            scope.remember(key, Value::Null);
        }
    }
    Ok(keys.len())
}

fn declared_name(lua: &Lua, args: &mut Arguments) -> Result<String, String> {
    let name: String = args.required("name")?;
    if !Handlers::of(lua).has(&Trigger::Timer(name.clone())) {
        return Err(args.blame("name", format!("the file has no `game.timer(\"{name}\", …)`")));
    }
    Ok(name)
}

/// The keys of the timers that are due. It drops those of an earlier period.
pub(crate) fn due(scope: &mut Scope, file: &str) -> Vec<String> {
    adopt_saved_list(scope, file);
    let (of_script, current) = (script_prefix(file), current_prefix(scope, file));
    let outlived = scope.keys_under(&of_script).take_while(|key| !key.starts_with(&current));
    for key in Vec::from_iter(outlived.take(MOST_IN_A_TICK).map(String::from)) {
        scope.remember(&key, Value::Null);
    }

    let first_later = format!("{current}{:016}", scope.now().0 + 1);
    let due = scope.keys_under(&current).take_while(|&key| key < first_later.as_str());
    due.take(MOST_IN_A_TICK).map(String::from).collect()
}

/// A save older than version 3 has all of a script's timers in one list.
fn adopt_saved_list(scope: &mut Scope, file: &str) {
    let timers: Option<Vec<Timer>> = take(scope, &format!(".timers of {file}"));
    timers.iter().flatten().for_each(|timer| add(scope, file, timer));
}

/// Takes a timer out of the memory, unless it has been cancelled.
pub(crate) fn take<T: for<'de> Deserialize<'de>>(scope: &mut Scope, key: &str) -> Option<T> {
    let value = T::deserialize(scope.recall(key)?).ok();
    scope.remember(key, Value::Null);
    value
}
