//! A script as hooks: which of its handlers each call of the game's goes to, and with what.

use crate::error::error;
use crate::fault::Fault;
use crate::handlers::Trigger;
use crate::interpreter::{Answer, Interpreter};
use crate::source::tags;
use crate::values::{to_json, to_lua};
use crate::{changes, timers};
use mlua::{Function, Value, Variadic};
use secondwind_game::{ChatCommand, Decision, Hooks, Scope, Script, Topic};
use secondwind_protocol::event::Record;
use secondwind_protocol::{Event, Name, Stamped};
use serde_json::{Value as Json, json};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// One script, ready to be one game's hooks.
pub struct LuaHooks {
    file: String,
    text: Arc<str>,
    /// A file cannot read the game as it runs, so it declares the same handlers every time.
    triggers: Vec<Trigger>,
    tags: Vec<String>,
    /// An interpreter keeps nothing from one tick to the next. So the clone of a game needs no copy
    /// of it, and starts its own at its first call.
    interpreter: Mutex<Option<Interpreter>>,
}

impl LuaHooks {
    /// Compiles a script and runs its file, which declares its handlers.
    pub fn load(script: &Script) -> Result<Self, Fault> {
        let interpreter = Interpreter::load(&script.text)?;
        Ok(Self {
            file: script.file.clone(),
            text: script.text.clone(),
            triggers: interpreter.triggers(),
            tags: tags::find(&script.text),
            interpreter: Some(interpreter).into(),
        })
    }

    fn interpreter(&self) -> MutexGuard<'_, Option<Interpreter>> {
        self.interpreter.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Has `run` call the handler with this index.
    fn with_handler<T>(
        &self,
        index: usize,
        run: impl FnOnce(&Interpreter, &Function) -> mlua::Result<T>,
    ) -> Result<T, Fault> {
        match &mut *self.interpreter() {
            Some(interpreter) => interpreter.with_handler(index, run),
            none => none.insert(Interpreter::compile(&self.text)?).with_handler(index, run),
        }
    }

    /// Has `run` call each handler whose trigger is wanted, until it returns a value. Each is a
    /// call of its own, so one that fails is undone alone.
    fn each_handler<T>(
        &self,
        scope: &mut Scope,
        is_wanted: impl Fn(&Trigger) -> bool,
        mut run: impl FnMut(&Interpreter, &mut Scope, &Function) -> mlua::Result<Option<T>>,
    ) -> Option<T> {
        let mut wanted = self.triggers.iter().enumerate().filter(|(_, trigger)| is_wanted(trigger));
        wanted.find_map(|(index, _)| {
            scope.separately(|scope| {
                let result = self.with_handler(index, |lua, handler| run(lua, scope, handler));
                result.inspect_err(|fault| scope.fail(format!("{}:{fault}", self.file))).ok()?
            })?
        })
    }

    /// Calls each handler that is wanted, with a copy of its own of what `args` gives.
    fn tell(
        &self,
        scope: &mut Scope,
        is_wanted: impl Fn(&Trigger) -> bool,
        args: impl Fn() -> Vec<Json>,
    ) {
        self.each_handler(scope, is_wanted, |interpreter, scope, handler| {
            let args = args().into_iter().map(|arg| to_lua(interpreter.lua(), &arg));
            let args = args.collect::<Result<Variadic<_>, _>>()?;
            interpreter.call(scope, &self.file, handler, args).map(|_| None::<()>)
        });
    }
}

impl Hooks for LuaHooks {
    fn name(&self) -> &str {
        &self.file
    }

    fn tick(&self, scope: &mut Scope) {
        self.interpreter().iter_mut().for_each(Interpreter::begin_tick);
        let now = scope.now().0;
        let has_come_round = |trigger: &Trigger| matches!(trigger, Trigger::Every(span) if now.is_multiple_of(span.0.into()));
        self.tell(scope, has_come_round, Vec::new);
        for key in scope.separately(|scope| timers::due(scope, &self.file)).unwrap_or_default() {
            // Each is taken only as it runs, since an earlier one may cancel it.
            let taken = scope.separately(|scope| timers::take::<timers::Timer>(scope, &key));
            let Some(timer) = taken.flatten() else { continue };
            let is_its =
                |trigger: &Trigger| matches!(trigger, Trigger::Timer(name) if *name == timer.name);
            self.tell(scope, is_its, || vec![timer.data.clone()]);
        }
    }

    fn hear(&self, scope: &mut Scope, event: &Event) {
        let tick = scope.now();
        let is_its =
            |trigger: &Trigger| matches!(trigger, Trigger::Event(name) if name == event.name());
        self.tell(scope, is_its, || {
            vec![json!(Record::from(&Stamped { tick, event: event.clone() }))]
        });
    }

    fn wants(&self, topic: Topic) -> bool {
        self.triggers.contains(&Trigger::Decision(topic))
    }

    fn decide(&self, scope: &mut Scope, decision: &mut Decision) -> Result<(), String> {
        let trigger = Trigger::Decision(decision.topic());
        let refusal = self.each_handler(
            scope,
            |it| *it == trigger,
            |interpreter, scope, handler| {
                let lua = interpreter.lua();
                let before = json!(decision);
                let table = to_lua(lua, &before)?;
                let refusal = refusal(interpreter.call(scope, &self.file, handler, &table)?)?;
                let (mut changed, after) = (decision.clone(), to_json(lua, &table)?);
                if after != before {
                    changes::apply(&mut changed, &before, &after).map_err(error)?;
                }
                if refusal.is_some() || changed != *decision {
                    scope.check(&changed, refusal.is_some());
                }
                if let Some(why) = scope.take_failure() {
                    return Err(error(why));
                }
                *decision = changed;
                Ok(refusal)
            },
        );
        refusal.map_or(Ok(()), Err)
    }

    fn chat_commands(&self) -> Vec<ChatCommand> {
        let command = |trigger: &Trigger| match trigger {
            Trigger::Command(command) => Some(command.clone()),
            _ => None,
        };
        self.triggers.iter().filter_map(command).collect()
    }

    fn tags(&self) -> Vec<String> {
        self.tags.clone()
    }

    fn obey(&self, scope: &mut Scope, player: &Name, command: &str, text: &str) {
        let is_its =
            |trigger: &Trigger| matches!(trigger, Trigger::Command(it) if it.name == command);
        self.tell(scope, is_its, || vec![json!(player), text.split_whitespace().collect()]);
    }

    fn check(&self, scope: &mut Scope) {
        for trigger in &self.triggers {
            let Trigger::Invariant(name) = trigger else { continue };
            self.each_handler(
                scope,
                |it| it == trigger,
                |interpreter, scope, handler| {
                    let answer = match interpreter.call(scope, &self.file, handler, ())? {
                        // As in `return game.memory.ok, "why"`, where the key is not set.
                        (Value::Nil, reason @ Value::String(_)) => (Value::Boolean(false), reason),
                        answer => answer,
                    };
                    let Some(reason) = refusal(answer)? else { return Ok(None::<()>) };
                    let text = format!("the invariant `{name}` is broken: {reason}");
                    Err(error(text.trim_end_matches([':', ' '])))
                },
            );
        }
    }

    fn for_a_clone(&self) -> Option<Arc<dyn Hooks>> {
        Some(Arc::new(Self {
            file: self.file.clone(),
            text: self.text.clone(),
            triggers: self.triggers.clone(),
            tags: self.tags.clone(),
            interpreter: Mutex::default(),
        }))
    }
}

/// The reason, if a handler has refused. Only `false` refuses, so one that returns nothing allows.
fn refusal(answer: Answer) -> mlua::Result<Option<String>> {
    match answer {
        (Value::Nil | Value::Boolean(true), _) => Ok(None),
        (Value::Boolean(false), Value::Nil) => Ok(Some(String::new())),
        (Value::Boolean(false), Value::String(reason)) => Ok(Some(reason.to_string_lossy())),
        _ => Err(error(
            "a handler of `game.before` or `game.invariant` returns nothing, true, or false and a \
             reason in words",
        )),
    }
}
