//! Makes the standard library that scripts get. `library.lua` says what is in it.

mod search;

mod pattern;

use crate::budget::{self, SHORT_BYTES, charge};
use crate::error::LIBRARY;
use crate::values::sorted_keys;
use mlua::{Function, Lua, LuaString, Table};

type Maths = fn(f64) -> f64;

/// Each machine's C library rounds these in its own way, and `libm` gives the same bits on all.
const MATHS: [(&str, Maths); 6] = [
    ("acos", libm::acos),
    ("asin", libm::asin),
    ("cos", libm::cos),
    ("exp", libm::exp),
    ("sin", libm::sin),
    ("tan", libm::tan),
];

/// The names that every script has, the [meter](crate::source::metering) of its `..`, and a function
/// to call before each handler.
pub(crate) fn library(lua: &Lua) -> mlua::Result<(Table, Table, Function)> {
    let maths = lua.create_table()?;
    for (name, function) in MATHS {
        maths.set(name, lua.create_function(move |_, x: f64| Ok(function(x)))?)?;
    }
    let atan = |_: &Lua, (y, x): (f64, Option<f64>)| Ok(libm::atan2(y, x.unwrap_or(1.0)));
    maths.set("atan", lua.create_function(atan)?)?;
    let log = |_: &Lua, (x, base): (f64, Option<f64>)| {
        Ok(match base {
            None => libm::log(x),
            Some(2.0) => libm::log2(x),
            Some(10.0) => libm::log10(x),
            Some(base) => libm::log(x) / libm::log(base),
        })
    };
    maths.set("log", lua.create_function(log)?)?;

    let keys = lua.create_function(|lua, table: Table| sorted_keys(lua, &table))?;
    let pay = lua.create_function(|lua, work: f64| charge(lua, work as u64))?;
    let weigh = lua.create_function(|lua, text: LuaString| budget::weigh(lua, &text.as_bytes()))?;
    let weigh_arguments =
        lua.create_function(|lua, count: f64| budget::weigh_arguments(lua, count as u64))?;
    let parts = (maths, search::functions(lua)?, keys, pay, weigh, weigh_arguments, SHORT_BYTES);
    lua.load(include_str!("library.lua")).set_name(format!("={LIBRARY}")).call(parts)
}
