//! What a handler's calls to `game` do. `api.lua` brings each of them here by its name.

use crate::arguments::Arguments;
use crate::budget::charge;
use crate::commands::COMMANDS;
use crate::error::error;
use crate::timers;
use crate::values::{to_json, to_lua};
use mlua::{Lua, Value};
use secondwind_game::Scope;
use serde_json::{Value as Json, json};

/// The functions of `game` that are not commands.
const QUERIES: [&str; 4] = ["after", "get", "players", "random"];
/// Looking up a state path takes about as long as this many instructions.
const LOOKUP_COST: u64 = 200;

/// The name of every function of `game` that a handler may call.
pub(crate) fn functions() -> impl Iterator<Item = &'static str> {
    QUERIES.into_iter().chain(COMMANDS.iter().map(|&(name, _)| name))
}

/// Carries out one call by the script in `file`.
pub(crate) fn call(
    lua: &Lua,
    scope: &mut Scope,
    file: &str,
    name: &str,
    values: &[Value],
) -> mlua::Result<Value> {
    let values = values.iter().map(|value| to_json(lua, value)).collect::<Result<_, _>>()?;
    let mut args = Arguments::new(name, values);
    if matches!(name, "get" | "players" | "after") {
        charge(lua, LOOKUP_COST)?;
    }
    let answer = answer(lua, scope, file, name, &mut args).map_err(error)?;
    args.finish().map_err(error)?;
    match scope.take_failure() {
        Some(why) => Err(error(why)),
        None => to_lua(lua, &answer),
    }
}

fn answer(
    lua: &Lua,
    scope: &mut Scope,
    file: &str,
    name: &str,
    args: &mut Arguments,
) -> Result<Json, String> {
    match name {
        "get" => return Ok(scope.get(&args.required::<String>("path")?).into()),
        "players" => {
            let team: Option<String> = args.optional("team")?;
            let players = scope.players().into_iter();
            let of_team = players.filter(|it| team.as_deref().is_none_or(|team| *it.team == *team));
            return Ok(of_team.map(|player| json!(player.name)).collect());
        }
        "random" => return random(scope, args),
        "recall" => return Ok(scope.recall(&memory_key(args)?).cloned().into()),
        "keys" => return Ok(scope.keys().filter(|key| !timers::is_key(key)).collect()),
        "print" => scope.log(args.text()?),
        "after" => timers::start(lua, scope, file, args)?,
        _ => {
            let command = COMMANDS.iter().find(|&&(known, _)| known == name);
            let (_, read) = command.ok_or_else(|| format!("there is no `game.{name}`"))?;
            scope.command(read(args)?);
        }
    }
    Ok(Json::Null)
}

fn memory_key(args: &mut Arguments) -> Result<String, String> {
    let key = args.required::<String>("key").ok().filter(|key| !timers::is_key(key));
    key.ok_or_else(|| "a key of `game.memory` must be text that does not start with a dot".into())
}

/// As Lua's own `math.random` does.
fn random(scope: &mut Scope, args: &mut Arguments) -> Result<Json, String> {
    let (low, high): (i32, i32) = match (args.optional("low")?, args.optional("high")?) {
        (None, None) => return Ok(scope.random().into()),
        (Some(low), Some(high)) => (low, high),
        (Some(high), None) | (None, Some(high)) => (1, high),
    };
    if high < low {
        return Err(format!("there is no whole number from {low} to {high}"));
    }
    let count = f64::from(high) - f64::from(low) + 1.0;
    Ok((i64::from(low) + (scope.random() * count) as i64).into())
}
