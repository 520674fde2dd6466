//! Rules that users add, in Lua and in Rust.

mod hooks;
mod script_limits;
mod scripts;
