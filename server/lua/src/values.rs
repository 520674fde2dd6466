//! Lua's values as JSON, and back. Both ways are charged to the script's budget.

use crate::budget::{charge, weigh};
use crate::error::error;
use mlua::{IntoLua, Lua, Table, Value};
use serde_json::{Map, Number, Value as Json};

/// How deep tables may be nested. A table that holds itself is refused by this too.
const MOST_DEPTH: usize = 16;
/// Converting one value takes about as long as this many instructions.
const VALUE_COST: u64 = 10;

/// Null is `nil`.
pub(crate) fn to_lua(lua: &Lua, json: &Json) -> mlua::Result<Value> {
    charge(lua, VALUE_COST)?;
    match json {
        Json::Null => Ok(Value::Nil),
        Json::Bool(on) => on.into_lua(lua),
        Json::Number(number) => match number.as_i64() {
            Some(whole) => whole.into_lua(lua),
            None => number.as_f64().into_lua(lua),
        },
        Json::String(text) => {
            weigh(lua, text.as_bytes())?;
            text.as_str().into_lua(lua)
        }
        Json::Array(items) => {
            let items = items.iter().map(|item| to_lua(lua, item)).collect::<Result<Vec<_>, _>>();
            lua.create_sequence_from(items?).map(Value::Table)
        }
        Json::Object(fields) => {
            let table = lua.create_table_with_capacity(0, fields.len())?;
            for (key, value) in fields {
                weigh(lua, key.as_bytes())?;
                table.raw_set(key.as_str(), to_lua(lua, value)?)?;
            }
            Ok(Value::Table(table))
        }
    }
}

pub(crate) fn to_json(lua: &Lua, value: &Value) -> mlua::Result<Json> {
    convert(lua, value, MOST_DEPTH)
}

fn convert(lua: &Lua, value: &Value, depth_left: usize) -> mlua::Result<Json> {
    charge(lua, VALUE_COST)?;
    match value {
        Value::Nil => Ok(Json::Null),
        Value::Boolean(on) => Ok((*on).into()),
        Value::Integer(whole) => Ok((*whole).into()),
        Value::Number(number) => Number::from_f64(*number)
            .map(Json::Number)
            .ok_or_else(|| error("a number must be finite, and this is an infinity or NaN")),
        Value::String(text) => {
            charge(lua, text.as_bytes().len() as u64 / VALUE_COST)?;
            // Lua cuts text by the byte, so shortening what a player typed may split a letter.
            Ok(text.to_string_lossy().into())
        }
        Value::Table(_) if depth_left == 0 => Err(error(format!(
            "tables may be nested {MOST_DEPTH} deep, and may not hold themselves"
        ))),
        Value::Table(table) => convert_table(lua, table, depth_left - 1),
        other => {
            Err(error(format!("a {} cannot be kept or passed to the game", other.type_name())))
        }
    }
}

fn convert_table(lua: &Lua, table: &Table, depth_left: usize) -> mlua::Result<Json> {
    let (mut list, mut fields) = (Vec::new(), Map::new());
    for key in sorted_keys(lua, table)? {
        let value = convert(lua, &table.raw_get(&key)?, depth_left)?;
        match key {
            Value::Integer(at) if at == list.len() as i64 + 1 => list.push(value),
            Value::String(name) if list.is_empty() => {
                fields.insert(name.to_string_lossy(), value);
            }
            _ => {
                return Err(error(
                    "a table that is kept must be a list with no gaps, or have only text as keys",
                ));
            }
        }
    }
    Ok(if list.is_empty() { fields.into() } else { list.into() })
}

/// Lua's own order of keys depends on addresses, so it differs from run to run.
pub(crate) fn sorted_keys(lua: &Lua, table: &Table) -> mlua::Result<Vec<Value>> {
    let (mut truths, mut numbers, mut texts) = (Vec::new(), Vec::new(), Vec::new());
    let mut work = 0;
    table.for_each(|key: Value, _: Value| {
        work += VALUE_COST;
        match key {
            Value::Boolean(on) => truths.push(on),
            Value::Integer(whole) => numbers.push(((whole as f64, whole), key)),
            Value::Number(number) => numbers.push(((number, 0), key)),
            Value::String(text) => texts.push(text.as_bytes().to_vec()),
            _ => return Err(error("a table whose keys are tables or functions has no order")),
        }
        Ok(())
    })?;
    charge(lua, work + texts.iter().map(|text| text.len() as u64).sum::<u64>() / VALUE_COST)?;
    truths.sort_unstable();
    numbers.sort_unstable_by(|(a, _), (b, _)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    texts.sort_unstable();
    let others =
        truths.into_iter().map(Value::Boolean).chain(numbers.into_iter().map(|(_, key)| key));
    let texts = texts.into_iter().map(|text| lua.create_string(text).map(Value::String));
    others.map(Ok).chain(texts).collect()
}
