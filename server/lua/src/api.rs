//! What a handler's calls to `game` do. `api.lua` brings each of them here by its name.

use crate::arguments::Arguments;
use crate::budget::{self, charge};
use crate::commands::COMMANDS;
use crate::error::error;
use crate::timers;
use crate::values::{to_json, to_lua};
use mlua::{Lua, Value};
use secondwind_game::Scope;
use serde_json::{Value as Json, json};
use std::collections::BTreeSet;

/// The functions of `game` that are not commands.
const QUERIES: [&str; 6] = ["after", "cancel", "get", "hidden_spot", "players", "random"];
/// Looking up a state path takes about as long as this many instructions.
const LOOKUP_COST: u64 = 200;
/// The cost of the first block that a call reads in a column, which may have to be generated.
const COLUMN_COST: u64 = 5000;
/// The cost of the search for a hidden spot.
const SEARCH_COST: u64 = 100_000;
/// The cost of a command, which the game carries out after the call.
const COMMAND_COST: u64 = 500;

/// One call's way into the game.
pub(crate) struct Bridge<'s, 'a> {
    scope: &'s mut Scope<'a>,
    file: &'s str,
    columns_read: BTreeSet<(i32, i32)>,
}

/// The name of every function of `game` that a handler may call.
pub(crate) fn functions() -> impl Iterator<Item = &'static str> {
    QUERIES.into_iter().chain(COMMANDS.iter().map(|&(name, _)| name))
}

impl<'s, 'a> Bridge<'s, 'a> {
    /// For a handler of the script in `file`.
    pub fn new(scope: &'s mut Scope<'a>, file: &'s str) -> Self {
        Self { scope, file, columns_read: BTreeSet::new() }
    }

    /// Carries out one function of `game`.
    pub fn call(&mut self, lua: &Lua, name: &str, values: &[Value]) -> mlua::Result<Value> {
        let values = values.iter().map(|value| to_json(lua, value)).collect::<Result<_, _>>()?;
        let mut args = Arguments::new(name, values);
        let spent_before = self.scope.commands_spent();
        let (answer, cost) = self.answer(lua, name, &mut args).map_err(error)?;
        args.finish().map_err(error)?;
        if let Some(why) = self.scope.take_failure() {
            return Err(error(why));
        }
        charge(lua, cost + COMMAND_COST * u64::from(self.scope.commands_spent() - spent_before))?;
        to_lua(lua, &answer)
    }

    /// The function's result, and the work that it took.
    fn answer(
        &mut self,
        lua: &Lua,
        name: &str,
        args: &mut Arguments,
    ) -> Result<(Json, u64), String> {
        let scope = &mut *self.scope;
        match name {
            "get" => {
                let path: String = args.required("path")?;
                let is_new_column = column_of(&path).is_some_and(|it| self.columns_read.insert(it));
                let cost = if is_new_column { COLUMN_COST } else { LOOKUP_COST };
                return Ok((scope.get(&path).into(), cost));
            }
            "players" => {
                let team: Option<String> = args.optional("team")?;
                let players = scope.players();
                let of_team = players
                    .iter()
                    .filter(|it| team.as_deref().is_none_or(|team| *it.team == *team));
                let names = of_team.map(|player| json!(player.name)).collect();
                return Ok((names, LOOKUP_COST + 5 * players.len() as u64));
            }
            "random" => return Ok((random(scope, args)?, 0)),
            "recall" => return Ok((scope.recall(&memory_key(args)?).cloned().into(), 0)),
            "keys" => {
                // Each key costs more than this, so a list that is cut short is over the budget.
                let affordable = budget::left(lua) as usize / 8 + 1;
                return Ok((scope.keys().take(affordable).collect(), 0));
            }
            "after" => {
                timers::start(lua, scope, self.file, args)?;
                return Ok((Json::Null, COMMAND_COST));
            }
            "cancel" => {
                let affordable = (budget::left(lua) / LOOKUP_COST) as usize + 1;
                let looked_at = timers::cancel(lua, scope, self.file, args, affordable)?;
                return Ok((Json::Null, LOOKUP_COST * looked_at as u64));
            }
            "hidden_spot" => {
                let spot = scope.hidden_spot(args.required("near")?, args.required("far")?);
                let spot = spot.map(|spot| json!({ "x": spot.x, "y": spot.y, "z": spot.z }));
                return Ok((spot.into(), SEARCH_COST));
            }
            "print" => scope.log(args.text()?),
            _ => {
                let command = COMMANDS.iter().find(|&&(known, _)| known == name);
                let (_, read) = command.ok_or_else(|| format!("there is no `game.{name}`"))?;
                scope.command(read(args)?);
            }
        }
        Ok((Json::Null, 0))
    }
}

/// The column of a path such as `blocks.10,64,10`.
fn column_of(path: &str) -> Option<(i32, i32)> {
    let mut numbers = path.strip_prefix("blocks.")?.split(',').map(str::parse::<i32>);
    let (x, z) = (numbers.next()?.ok()?, numbers.nth(1)?.ok()?);
    Some((x.div_euclid(16), z.div_euclid(16)))
}

/// Keys that start with a dot are the game's own, such as those of timers.
fn memory_key(args: &mut Arguments) -> Result<String, String> {
    let key = args.required::<String>("key").ok().filter(|key| !key.starts_with('.'));
    key.ok_or_else(|| "a key of `game.memory` must be text that does not start with a dot".into())
}

/// As Lua's own `math.random` does.
fn random(scope: &mut Scope, args: &mut Arguments) -> Result<Json, String> {
    let (low, high): (i64, i64) = match (args.optional("low")?, args.optional("high")?) {
        (None, None) => return Ok(scope.random().into()),
        (Some(0), None) => (i64::MIN, i64::MAX),
        (Some(low), Some(high)) => (low, high),
        (Some(high), None) | (None, Some(high)) => (1, high),
    };
    if high < low {
        return Err(format!("there is no whole number from {low} to {high}"));
    }
    let span = high.abs_diff(low);
    let offset = (scope.random() * (span as f64 + 1.0)) as u64;
    Ok(low.wrapping_add_unsigned(offset.min(span)).into())
}
