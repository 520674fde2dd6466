//! Lua scripts as [`Hooks`](secondwind_game::Hooks) in the rules of Secondwind.
//!
//! Each script has an interpreter of its own, which holds nothing from one tick to the next: the
//! file is run afresh for each tick in which it is needed. So a game that is restored from a save
//! goes on exactly as it would have. Start reading at `script.rs`, then `api.lua`.
//!
//! This crate is a part of `secondwind`, and its own API may change with any release.

// The modules, in layers from the top down. Each imports only from the layers below its own.

mod definitions;
mod script;

mod changes;
mod interpreter;

mod api;
mod fault;
mod sandbox;
mod source;

mod commands;
mod timers;
mod values;

mod arguments;
mod budget;
mod handlers;

mod error;

pub use definitions::definitions;
pub use fault::Fault;
pub use script::LuaHooks;
