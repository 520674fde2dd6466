//! The player's name that a ticket's subject asks for.
//!
//! A name is made from the subject alone, so it is the same on every server of a fleet. Other claims
//! are left out, since players often choose those, and could choose a name on the allowlist.

use ring::digest::{SHA256, digest};
use secondwind_protocol::limits::{self, NAME_CHARS};

/// How many hex digits of the subject's hash end a made-up name.
const HASH_DIGITS: usize = 12;

/// Whether a subject can be a name as it is. One that looks made up could be another subject's.
pub(super) fn is_usable_as_name(subject: &str) -> bool {
    let is_hash = |end: &str| end.len() == HASH_DIGITS && hex::decode(end).is_ok();
    let looks_made_up = subject.rsplit_once('-').is_some_and(|(_, end)| is_hash(end));
    limits::check_name(subject).is_ok() && !looks_made_up
}

/// The subject's first letters and its hash, as in `auth0-5d1c9e03b7aa`.
pub(super) fn made_up_name(subject: &str) -> String {
    let start = subject.chars().take_while(char::is_ascii_alphanumeric);
    let start: String = start.take(NAME_CHARS - HASH_DIGITS - 1).collect();
    let hash = hex::encode(digest(&SHA256, subject.as_bytes()));
    format!("{}-{}", if start.is_empty() { "player" } else { &start }, &hash[..HASH_DIGITS])
}
