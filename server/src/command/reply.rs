//! Replies to commands, and the refusals that several parts of the server give.

use serde_json::Value;
use std::fmt::Display;

/// A command's result, or why it was refused. A JSON string is plain text for people.
pub type Reply = Result<Value, String>;

/// The longest reply that goes to chat.
const NOTICE_CHARS: usize = 8000;

/// Why a server of one game refuses all that is about matches.
pub(crate) const NO_MATCHES: &str = "this server runs one game; `serve --matches N` runs many";

/// A reply as the text of a notice.
pub(crate) fn chat_text(reply: Reply) -> String {
    let text = match reply {
        Ok(Value::String(text)) | Err(text) => text,
        Ok(value) => value.to_string(),
    };
    text.chars().take(NOTICE_CHARS).collect()
}

/// Why a command cannot be about a name that nobody has claimed.
pub(crate) fn never_joined(name: &str) -> String {
    format!("nobody called `{}` has ever joined", name.escape_debug())
}

/// The refusal of a `reload`.
pub(crate) fn old_rules_stay(why: impl Display) -> String {
    format!("the old rules stay: {why}")
}
