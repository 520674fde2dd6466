//! What a command that was not refused is answered with.

use std::fmt::Display;

/// The reply to a command that did what it was asked.
pub(crate) const DONE: &str = "done";

/// The place of a command's reply among those of its tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ReplyId(pub(super) usize);

/// The reply to a sound command that had no effect. It is no refusal, because a test may give such
/// a command on purpose, as when it hits someone to prove them immune.
pub(crate) fn nothing_happened(why: impl Display) -> String {
    format!("nothing happened: {why}")
}
