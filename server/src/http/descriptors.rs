//! Shares out the file descriptors that the process may open, so that browsers can never take those
//! of the admin port or the save.

use super::pool::Capacity;

/// Kept for the save, backups, the game's socket and the rest. An idle server uses about thirty.
const RESERVED: usize = 64;
/// The most event streams.
const EVENT_STREAMS: usize = 256;
/// Kept from WebSockets, so that a full server can still serve its page and say that it is full.
const FOR_THE_PAGE: usize = 32;

/// What each HTTP port may open.
pub(crate) struct Descriptors {
    pub admin: Capacity,
    pub play: Capacity,
}

impl Descriptors {
    /// Shares out what the process's limit leaves beside this many `recordings`.
    pub fn share_out(recordings: usize) -> Self {
        let spare = limit().saturating_sub(RESERVED + recordings).max(16);
        let admin = (spare / 16).clamp(4, 2 * EVENT_STREAMS);
        let play = spare - admin;
        Self {
            admin: Capacity { sockets: admin, streams: admin / 2 },
            play: Capacity { sockets: play, streams: play - FOR_THE_PAGE.min(play / 2) },
        }
    }
}

#[cfg(unix)]
fn limit() -> usize {
    let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
    limit.and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX)
}

#[cfg(not(unix))]
fn limit() -> usize {
    usize::MAX
}
