//! Rules that users add, in Lua and in Rust.

mod failures;
mod hooks;
mod memory;
mod offers;
mod script_limits;
mod scripts;
