//! One script's Lua: running its file, and calling its handlers.

#[cfg(test)]
mod tests;

use crate::api::{self, Bridge};
use crate::budget::{self, Limits, Usage};
use crate::error::{LIBRARY, SCRIPT, error};
use crate::fault::{self, Fault};
use crate::handlers::{self, DECLARATIONS, Handlers, Trigger};
use crate::sandbox;
use crate::source::{bytecode, metering};
use crate::values::{sorted_keys, to_json};
use mlua::chunk::ChunkMode;
use mlua::{Function, IntoLuaMulti, Lua, LuaOptions, LuaString, StdLib, Table, Value, Variadic};
use secondwind_game::Scope;
use std::collections::BTreeMap;

/// How many full budgets one handler may use up in a tick, after which its calls get a reduced one.
/// So many costly calls cannot hold up the tick, and yet stop no ordinary call and no other handler.
const BUDGETS_IN_A_TICK: u8 = 4;

pub(crate) struct Interpreter {
    lua: Lua,
    /// The script, compiled.
    file: Function,
    /// The two functions that `api.lua` returns.
    run_file: Function,
    call: Function,
    /// The weight of the heaviest string that is written in the script.
    constants_weight: u64,
    /// The weight of the heaviest string that the file's last run made, or `None` if the file must
    /// be run afresh before the next call.
    file_weight: Option<u64>,
    /// The instructions and bytes that each handler has used in this tick, by its index.
    used_in_tick: BTreeMap<usize, (u64, usize)>,
}

/// What a handler returns.
pub(crate) type Answer = (Value, Value);

impl Interpreter {
    /// Compiles a script, and runs it once to learn its handlers.
    pub fn load(text: &str) -> Result<Self, Fault> {
        let mut interpreter = Self::compile(text)?;
        interpreter.run_afresh()?;
        Ok(interpreter)
    }

    /// Compiles a script, whose file is run before its first call.
    pub fn compile(text: &str) -> Result<Self, Fault> {
        let at_start = |why| Fault::new(&why, 1);
        let libraries = StdLib::MATH | StdLib::STRING | StdLib::TABLE;
        let lua = Lua::new_with(libraries, LuaOptions::new()).map_err(at_start)?;
        let (globals, run_file, call) = load_api(&lua).map_err(at_start)?;
        let compile = |text: &str| {
            let chunk = lua.load(text).set_name(format!("={SCRIPT}")).set_mode(ChunkMode::Text);
            chunk.set_environment(globals.clone()).into_function().map_err(at_start)
        };
        let dump = compile(text)?.dump(false);
        if let Some(line) = bytecode::first_write(&dump) {
            let why = "this changes a variable of the file, which lasts only for the tick: make it \
                       a `local` of the handler, or keep it in `game.memory` under that name";
            return Err(Fault { line, why: why.into() });
        }
        let constants = bytecode::constants(&dump);
        Ok(Self {
            file: compile(&metering::with_meter(text))?,
            constants_weight: constants
                .iter()
                .map(|it| budget::string_weight(it))
                .max()
                .unwrap_or(0),
            file_weight: None,
            used_in_tick: BTreeMap::new(),
            lua,
            run_file,
            call,
        })
    }

    /// Runs the file, and returns what that used.
    fn run_afresh(&mut self) -> Result<Usage, Fault> {
        Handlers::clear(&self.lua);
        let renewed = budget::renew(&self.lua, Limits::FULL, self.constants_weight);
        renewed
            .and_then(|()| self.run_file.call::<()>(&self.file))
            .map_err(|why| Fault::new(&why, 1))?;
        let used = budget::used(&self.lua);
        self.file_weight = Some(used.weight);
        Ok(used)
    }

    pub fn triggers(&self) -> Vec<Trigger> {
        Handlers::of(&self.lua).triggers()
    }

    /// Lets go of all that the last tick left.
    pub fn begin_tick(&mut self) {
        self.file_weight = None;
        self.used_in_tick.clear();
    }

    /// Has `run` call the handler with this index, on a budget of its own.
    pub fn with_handler<T>(
        &mut self,
        index: usize,
        run: impl FnOnce(&Self, &Function) -> mlua::Result<T>,
    ) -> Result<T, Fault> {
        let weight = match self.file_weight {
            Some(weight) => weight,
            None => {
                let used = self.run_afresh()?;
                self.count(index, used);
                used.weight
            }
        };
        let has_share = self.has_share(index);
        let limits = if has_share { Limits::FULL } else { Limits::REDUCED };
        let handler = Handlers::of(&self.lua).function(index);
        let handler = handler.ok_or_else(|| Fault::new(&error("its handlers have changed"), 1))?;
        let result = budget::renew(&self.lua, limits, weight).and_then(|()| run(self, &handler));

        let used = budget::used(&self.lua);
        self.count(index, used);
        // The file's tables may hold half of a failed call's work, or a string that would make
        // the next call slower than it is charged for.
        if has_share && (result.is_err() || used.weight > weight) {
            self.file_weight = None;
        }
        result.map_err(|why| Fault::new(&why, handler.info().line_defined.unwrap_or(1)))
    }

    fn count(&mut self, index: usize, used: Usage) {
        let (instructions, bytes) = self.used_in_tick.entry(index).or_default();
        *instructions += used.instructions.min(Limits::FULL.instructions);
        *bytes += used.bytes;
    }

    fn has_share(&self, index: usize) -> bool {
        self.used_in_tick.get(&index).is_none_or(|&(instructions, bytes)| {
            instructions < u64::from(BUDGETS_IN_A_TICK) * Limits::FULL.instructions
                && bytes < usize::from(BUDGETS_IN_A_TICK) * Limits::FULL.bytes
        })
    }

    pub fn lua(&self) -> &Lua {
        &self.lua
    }

    /// Calls a handler of the script in `file`, and then stores what it left in `game.memory`.
    pub fn call(
        &self,
        scope: &mut Scope,
        file: &str,
        handler: &Function,
        args: impl IntoLuaMulti,
    ) -> mlua::Result<Answer> {
        let lua = &self.lua;
        let (allowed, reason, touched, entries): (_, _, Option<Table>, Option<Table>) =
            lua.scope(|borrowing| {
                let mut bridge = Bridge::new(scope, file);
                let bridge = move |lua: &Lua, (name, values): (LuaString, Variadic<Value>)| {
                    bridge.call(lua, &name.to_str()?, &values)
                };
                self.call.call((borrowing.create_function_mut(bridge)?, handler, args))
            })?;
        if let (Some(touched), Some(entries)) = (touched, entries) {
            for key in sorted_keys(lua, &touched)? {
                let name = key.to_string()?;
                let blame = |why| error(format!("`game.memory.{name}`: {}", fault::cause(&why)));
                scope.remember(&name, to_json(lua, &entries.raw_get(&key)?).map_err(blame)?);
            }
        }
        scope.take_failure().map_or(Ok((allowed, reason)), |why| Err(error(why)))
    }
}

/// The table of globals, and the functions that run the file and call a handler.
fn load_api(lua: &Lua) -> mlua::Result<(Table, Function, Function)> {
    let (library, meter, forget_cursors) = sandbox::library(lua)?;
    let declare = lua.create_function(handlers::declare)?;
    let functions = Vec::from_iter(api::functions());
    let api = lua.load(include_str!("../api.lua")).set_name(format!("={LIBRARY}"));
    api.call((library, meter, forget_cursors, declare, DECLARATIONS, functions))
}
