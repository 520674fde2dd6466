//! The functions of `string` that take a pattern. Each pays for the steps that it really takes.

use super::pattern::{Capture, Matcher, Stop};
use crate::budget::{self, Limits, charge};
use crate::error::error;
use mlua::{IntoLuaMulti, Lua, LuaString, MultiValue, Table, Value};
use std::ops::Range;

const STEPS_PER_INSTRUCTION: u64 = 4;
/// Starting a search and handing over its result takes as long as this many instructions.
const SEARCH_COST: u64 = 10;
/// To `find`, a pattern with none of these is plain text.
const SPECIALS: &[u8] = b"^$*+?.([%-";

/// What is searched for.
#[derive(Clone, Copy)]
enum Wanted<'a> {
    Plain(&'a [u8]),
    Anywhere(&'a [u8]),
    /// A pattern that started with `^`.
    AtStart(&'a [u8]),
}

struct Match {
    whole: Range<usize>,
    captures: Vec<Capture>,
}

/// `find`, `match` and `gsub`, and the two halves of `gmatch`.
pub(super) fn functions(lua: &Lua) -> mlua::Result<Table> {
    lua.create_table_from([
        ("find", lua.create_function(find)?),
        ("match", lua.create_function(first_match)?),
        ("gsub", lua.create_function(gsub)?),
        ("gmatch_start", lua.create_function(gmatch_start)?),
        ("gmatch_next", lua.create_function(gmatch_next)?),
    ])
}

impl<'a> Wanted<'a> {
    fn pattern(pattern: &'a [u8]) -> Self {
        pattern.strip_prefix(b"^").map_or(Self::Anywhere(pattern), Self::AtStart)
    }
}

/// The first match at or after `from` that does not end where the last one did.
fn search(
    lua: &Lua,
    text: &[u8],
    wanted: Wanted,
    from: usize,
    last_end: Option<usize>,
) -> mlua::Result<Option<Match>> {
    let steps = budget::left(lua) * STEPS_PER_INSTRUCTION;
    let mut matcher = Matcher::new(text, steps);
    let mut found = None;
    for start in from..=text.len() {
        matcher.captures.clear();
        let end = match wanted {
            Wanted::Plain(bytes) => matcher.match_plain(start, bytes),
            Wanted::AtStart(_) if start > from => break,
            Wanted::Anywhere(pattern) | Wanted::AtStart(pattern) => {
                matcher.match_at(start, pattern)
            }
        };
        match end {
            Ok(Some(end)) if Some(end) != last_end => found = Some(start..end),
            Ok(_) => continue,
            Err(Stop::OutOfSteps) => matcher.steps_left = 0,
            Err(Stop::BadPattern(why)) => return Err(error(why)),
        }
        break;
    }
    // With no steps left, this is more than the budget has.
    charge(lua, SEARCH_COST + (steps - matcher.steps_left) / STEPS_PER_INSTRUCTION)?;
    Ok(found.map(|whole| Match { whole, captures: matcher.captures }))
}

impl Match {
    /// A capture by its index from 0. A pattern with none has the whole match as its first.
    fn capture(&self, lua: &Lua, text: &[u8], index: usize) -> mlua::Result<Value> {
        let range = match self.captures.get(index) {
            Some(Capture::Text(range)) => range,
            Some(Capture::Position(at)) => return Ok(Value::Integer(*at as i64 + 1)),
            Some(Capture::Open(_)) => return Err(error("unfinished capture")),
            None if index == 0 => &self.whole,
            None => return Err(error(format!("invalid capture index %{}", index + 1))),
        };
        charge(lua, SEARCH_COST)?;
        lua.create_string(&text[range.clone()]).map(Value::String)
    }

    fn values(&self, lua: &Lua, text: &[u8]) -> mlua::Result<MultiValue> {
        (0..self.captures.len().max(1)).map(|index| self.capture(lua, text, index)).collect()
    }
}

fn optional_integer(lua: &Lua, value: Value) -> mlua::Result<Option<i64>> {
    if value.is_nil() {
        return Ok(None);
    }
    lua.coerce_integer(value)?.map(Some).ok_or_else(|| error("a whole number was expected"))
}

/// The offset at which a search starts. Lua counts from 1, or backwards from -1.
fn offset(lua: &Lua, text: &[u8], position: Value) -> mlua::Result<usize> {
    let position = optional_integer(lua, position)?.unwrap_or(1);
    let distance = usize::try_from(position.unsigned_abs()).unwrap_or(usize::MAX);
    Ok(if position < 0 { text.len().saturating_sub(distance) } else { distance.saturating_sub(1) })
}

fn find(
    lua: &Lua,
    (text, pattern, position, plain): (LuaString, LuaString, Value, bool),
) -> mlua::Result<MultiValue> {
    let (text, pattern) = (text.as_bytes(), pattern.as_bytes());
    charge(lua, pattern.len() as u64 / STEPS_PER_INSTRUCTION)?;
    let is_plain = plain || !pattern.iter().any(|byte| SPECIALS.contains(byte));
    let wanted = if is_plain { Wanted::Plain(&pattern) } else { Wanted::pattern(&pattern) };
    let Some(found) = search(lua, &text, wanted, offset(lua, &text, position)?, None)? else {
        return Value::Nil.into_lua_multi(lua);
    };
    let has_captures = !found.captures.is_empty();
    let captures = if has_captures { found.values(lua, &text)? } else { MultiValue::new() };
    (found.whole.start + 1, found.whole.end, captures).into_lua_multi(lua)
}

fn first_match(
    lua: &Lua,
    (text, pattern, position): (LuaString, LuaString, Value),
) -> mlua::Result<MultiValue> {
    let (text, pattern) = (text.as_bytes(), pattern.as_bytes());
    match search(lua, &text, Wanted::pattern(&pattern), offset(lua, &text, position)?, None)? {
        Some(found) => found.values(lua, &text),
        None => Value::Nil.into_lua_multi(lua),
    }
}

/// Checks the arguments of `gmatch`, and returns the offset at which it starts.
fn gmatch_start(
    lua: &Lua,
    (text, _, position): (LuaString, LuaString, Value),
) -> mlua::Result<usize> {
    offset(lua, &text.as_bytes(), position)
}

/// The end of the next match and its captures, or nothing. A `^` is no anchor here.
fn gmatch_next(
    lua: &Lua,
    (text, pattern, from, last_end): (LuaString, LuaString, usize, Option<usize>),
) -> mlua::Result<MultiValue> {
    let (text, pattern) = (text.as_bytes(), pattern.as_bytes());
    match search(lua, &text, Wanted::Anywhere(&pattern), from, last_end)? {
        Some(found) => (found.whole.end, found.values(lua, &text)?).into_lua_multi(lua),
        None => Ok(MultiValue::new()),
    }
}

fn gsub(
    lua: &Lua,
    (text, pattern, replacement, most): (LuaString, LuaString, Value, Value),
) -> mlua::Result<(LuaString, i64)> {
    let (text, pattern) = (text.as_bytes(), pattern.as_bytes());
    let replacement = match replacement {
        Value::Table(_) | Value::Function(_) => replacement,
        other => Value::String(to_string(lua, other)?),
    };
    let wanted = Wanted::pattern(&pattern);
    let most = optional_integer(lua, most)?.unwrap_or(i64::MAX);
    let most = if matches!(wanted, Wanted::AtStart(_)) { most.min(1) } else { most };

    let (mut result, mut count, mut last_end) = (Vec::new(), 0, None);
    while count < most {
        let copied = last_end.unwrap_or(0);
        let Some(found) = search(lua, &text, wanted, copied, last_end)? else { break };
        append(lua, &mut result, &text[copied..found.whole.start])?;
        replace(lua, &mut result, &text, &found, &replacement)?;
        (count, last_end) = (count + 1, Some(found.whole.end));
    }
    append(lua, &mut result, &text[last_end.unwrap_or(0)..])?;
    budget::weigh(lua, &result)?;
    Ok((lua.create_string(result)?, count))
}

/// Appends what takes the place of one match.
fn replace(
    lua: &Lua,
    result: &mut Vec<u8>,
    text: &[u8],
    found: &Match,
    replacement: &Value,
) -> mlua::Result<()> {
    let value = match replacement {
        Value::String(template) => return expand(lua, result, text, found, &template.as_bytes()),
        Value::Table(table) => table.get(found.capture(lua, text, 0)?)?,
        Value::Function(function) => function.call(found.values(lua, text)?)?,
        _ => Value::Nil,
    };
    match value {
        Value::Nil | Value::Boolean(false) => append(lua, result, &text[found.whole.clone()]),
        value => append(lua, result, &to_string(lua, value)?.as_bytes()),
    }
}

/// Appends a replacement in which `%0` is the match, `%1` to `%9` are captures, and `%%` is `%`.
fn expand(
    lua: &Lua,
    result: &mut Vec<u8>,
    text: &[u8],
    found: &Match,
    mut template: &[u8],
) -> mlua::Result<()> {
    while let Some(at) = template.iter().position(|&byte| byte == b'%') {
        append(lua, result, &template[..at])?;
        match template.get(at + 1) {
            Some(b'%') => append(lua, result, b"%")?,
            Some(b'0') => append(lua, result, &text[found.whole.clone()])?,
            Some(digit @ b'1'..=b'9') => {
                let capture = found.capture(lua, text, usize::from(digit - b'1'))?;
                append(lua, result, &to_string(lua, capture)?.as_bytes())?;
            }
            _ => return Err(error("invalid use of '%' in replacement string")),
        }
        template = &template[at + 2..];
    }
    append(lua, result, template)
}

fn to_string(lua: &Lua, value: Value) -> mlua::Result<LuaString> {
    let kind = value.type_name();
    lua.coerce_string(value)?.ok_or_else(|| error(format!("invalid replacement value (a {kind})")))
}

/// Lua's allocator does not see `result`, so its size is checked here.
fn append(lua: &Lua, result: &mut Vec<u8>, bytes: &[u8]) -> mlua::Result<()> {
    if result.len() + bytes.len() > Limits::FULL.bytes {
        return Err(error(budget::out_of_bytes()));
    }
    result.extend_from_slice(bytes);
    charge(lua, 2 + bytes.len() as u64 / 16)
}
