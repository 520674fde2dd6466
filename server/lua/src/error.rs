//! The errors that are raised inside Lua, and the names by which they say where.

/// What Lua calls a script in its messages. It is not the file's name, which Lua would shorten.
pub(crate) const SCRIPT: &str = "<script>";
/// What Lua calls this crate's own Lua code.
pub(crate) const LIBRARY: &str = "<library>";

/// A plain error, for Lua to carry up to the caller.
pub(crate) fn error(why: impl ToString) -> mlua::Error {
    mlua::Error::RuntimeError(why.to_string())
}
