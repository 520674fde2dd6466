//! The functions that a script's file hands to the game, and what calls each.

use crate::error::error;
use mlua::{AppDataRef, Function, Lua, Value, Variadic};
use secondwind_game::{ChatCommand, Topic};
use secondwind_protocol::{Event, Ticks, limits};
use strum::VariantNames;

/// The functions of `game` that declare a handler.
pub(crate) const DECLARATIONS: [&str; 6] =
    ["before", "command", "every", "invariant", "on", "timer"];
const MOST_HANDLERS: usize = 1000;
const LONGEST_SECONDS: f64 = 1e6;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Trigger {
    Event(String),
    Decision(Topic),
    Every(Ticks),
    Timer(String),
    Command(ChatCommand),
    Invariant(String),
}

/// The handlers that the file declared when it was last run, in order.
#[derive(Default)]
pub(crate) struct Handlers(Vec<(Trigger, Function)>);

impl Handlers {
    pub fn clear(lua: &Lua) {
        lua.set_app_data(Self::default());
    }

    pub fn of(lua: &Lua) -> AppDataRef<'_, Self> {
        lua.app_data_ref().expect("they are cleared before a file is first run")
    }

    pub fn has(&self, wanted: &Trigger) -> bool {
        self.0.iter().any(|(trigger, _)| trigger == wanted)
    }

    pub fn triggers(&self) -> Vec<Trigger> {
        self.0.iter().map(|(trigger, _)| trigger.clone()).collect()
    }

    pub fn function(&self, index: usize) -> Option<Function> {
        self.0.get(index).map(|(_, function)| function.clone())
    }
}

/// Carries out `game.on` or another of the [`DECLARATIONS`].
pub(crate) fn declare(lua: &Lua, (how, args): (String, Variadic<Value>)) -> mlua::Result<()> {
    let Some((Value::Function(handler), before)) = args.split_last() else {
        return Err(error(format!("the last argument of `game.{how}` must be a function")));
    };
    let trigger = trigger(&how, before).map_err(|why| error(format!("`game.{how}`: {why}")))?;
    let Some(mut handlers) = lua.app_data_mut::<Handlers>() else { return Ok(()) };
    if handlers.0.len() == MOST_HANDLERS {
        return Err(error(format!("a script may have at most {MOST_HANDLERS} handlers")));
    }
    handlers.0.push((trigger, handler.clone()));
    Ok(())
}

fn trigger(how: &str, args: &[Value]) -> Result<Trigger, String> {
    let text = |at: usize| Some(args.get(at)?.as_string()?.to_string_lossy());
    let name = || text(0).ok_or("the first argument must be a name, in quotes");
    let not_among = |what: &str, name: &str, known: &[&str]| {
        format!("there is no {what} `{}`; there are {}", name.escape_debug(), known.join(", "))
    };
    match (how, args.first()) {
        ("every", Some(&Value::Integer(seconds))) => span(seconds as f64).map(Trigger::Every),
        ("every", Some(&Value::Number(seconds))) => span(seconds).map(Trigger::Every),
        ("every", _) => Err("the first argument must be a number of seconds".into()),
        ("timer", _) => Ok(Trigger::Timer(name()?)),
        ("invariant", _) => Ok(Trigger::Invariant(name()?)),
        ("before", _) => {
            let name = name()?;
            name.parse()
                .map(Trigger::Decision)
                .map_err(|_| not_among("decision", &name, Topic::VARIANTS))
        }
        ("command", _) => {
            let name = name()?;
            limits::check_name(&name)?;
            Ok(Trigger::Command(ChatCommand::new(&name, &text(1).unwrap_or_default())))
        }
        _ => match name()? {
            name if Event::VARIANTS.contains(&&*name) => Ok(Trigger::Event(name)),
            name => Err(not_among("event", &name, Event::VARIANTS)),
        },
    }
}

/// The time of a timer, which is at least one tick.
pub(crate) fn span(seconds: f64) -> Result<Ticks, String> {
    if !(0.0..=LONGEST_SECONDS).contains(&seconds) {
        return Err(format!("a time must be from 0 to {LONGEST_SECONDS} seconds"));
    }
    Ok(Ticks::from_seconds(seconds).max(Ticks(1)))
}
