//! One script's Lua: running its file, and calling its handlers.

use crate::error::{LIBRARY, SCRIPT, error};
use crate::fault::{self, Fault};
use crate::handlers::{self, DECLARATIONS, Handlers, Trigger};
use crate::values::{sorted_keys, to_json};
use crate::{api, budget, sandbox, upvalues};
use mlua::chunk::ChunkMode;
use mlua::{Function, IntoLuaMulti, Lua, LuaOptions, LuaString, StdLib, Table, Value, Variadic};
use secondwind_game::Scope;
use secondwind_protocol::Tick;

pub(crate) struct Interpreter {
    lua: Lua,
    /// The script, compiled.
    file: Function,
    /// The two functions that `api.lua` returns.
    run_file: Function,
    call: Function,
    /// The tick for which the file was last run.
    ran_for: Option<Tick>,
}

/// What a handler returns.
pub(crate) type Answer = (Value, Value);

impl Interpreter {
    /// Compiles a script, and runs it once to learn its handlers.
    pub fn load(text: &str) -> Result<Self, Fault> {
        let interpreter = Self::compile(text).map_err(|why| Fault::new(&why, 1))?;
        if let Some(line) = upvalues::first_write(&interpreter.file.dump(false)) {
            let why = "this changes a variable of the file, which lasts only for the tick: make it \
                       a `local` of the handler, or keep it in `game.memory` under that name";
            return Err(Fault { line, why: why.into() });
        }
        interpreter.run_afresh()?;
        Ok(interpreter)
    }

    fn compile(text: &str) -> mlua::Result<Self> {
        let lua = Lua::new_with(StdLib::MATH | StdLib::STRING | StdLib::TABLE, LuaOptions::new())?;
        let declare = lua.create_function(handlers::declare)?;
        let parts =
            (sandbox::library(&lua)?, declare, DECLARATIONS, Vec::from_iter(api::functions()));
        let api = lua.load(include_str!("api.lua")).set_name(format!("={LIBRARY}"));
        let (globals, run_file, call): (Table, Function, Function) = api.call(parts)?;
        let script = lua.load(text).set_name(format!("={SCRIPT}")).set_mode(ChunkMode::Text);
        let file = script.set_environment(globals).into_function()?;
        Ok(Self { lua, file, run_file, call, ran_for: None })
    }

    fn run_afresh(&self) -> Result<(), Fault> {
        Handlers::clear(&self.lua);
        let ran = budget::renew(&self.lua).and_then(|()| self.run_file.call(&self.file));
        ran.map_err(|why| Fault::new(&why, 1))
    }

    pub fn triggers(&self) -> Vec<Trigger> {
        Handlers::of(&self.lua).triggers()
    }

    /// Has `run` call each handler whose trigger is wanted, until it returns a value.
    pub fn each_handler<T>(
        &mut self,
        now: Tick,
        is_wanted: impl Fn(&Trigger) -> bool,
        mut run: impl FnMut(&Self, &Function) -> mlua::Result<Option<T>>,
    ) -> Result<Option<T>, Fault> {
        if self.ran_for.replace(now) != Some(now) {
            self.run_afresh()?;
        }
        let handlers = Handlers::of(&self.lua).matching(is_wanted);
        for handler in &handlers {
            let blame = |why| Fault::new(&why, handler.info().line_defined.unwrap_or(1));
            if let Some(result) = run(self, handler).map_err(blame)? {
                return Ok(Some(result));
            }
        }
        Ok(None)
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
                let bridge = |lua: &Lua, (name, values): (LuaString, Variadic<Value>)| {
                    api::call(lua, scope, file, &name.to_str()?, &values)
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
