//! The bounds that both ends of a connection rely on.

/// The longest frame a client may send.
pub const CLIENT_FRAME_BYTES: usize = 2048;
/// The longest frame a server sends.
pub const SERVER_FRAME_BYTES: usize = 128 * 1024;
/// The longest snapshot. A new QUIC connection can carry a datagram of 1,162 bytes.
pub const SNAPSHOT_BYTES: usize = 1100;
/// The longest name of a player, team, tag, item or world.
pub const NAME_CHARS: usize = 24;
/// The longest line of chat.
pub const CHAT_CHARS: usize = 256;
/// The most inputs in one datagram: the newest and those before it, in case they were lost.
pub const INPUTS_PER_DATAGRAM: usize = 8;
/// The most inputs a server holds for a player. A client never runs further ahead than this.
pub const INPUTS_QUEUED: usize = 20;
/// How many requests a client may send each second, on average.
pub const REQUESTS_PER_SECOND: u32 = 60;
/// How many requests a client may send at once.
pub const REQUEST_BURST: u32 = 200;
/// How long a client has to say hello.
pub const HELLO_SECONDS: u32 = 5;
/// How long either end waits to hear from the other.
pub const SILENCE_SECONDS: u32 = 10;
/// In a crowd, an entity that no snapshot has mentioned for this many ticks has gone.
pub const STALE_TICKS: u32 = 100;

/// Checks that `name` is fit to stand in a command, a state path and a file name.
pub fn check_name(name: &str) -> Result<(), String> {
    let plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    let fits = (1..=NAME_CHARS).contains(&name.len());
    if plain && fits && !name.starts_with('-') && name != "none" {
        return Ok(());
    }
    Err(format!(
        "a name is 1 to {NAME_CHARS} ASCII letters, digits, `_` or `-`, \
         does not start with `-`, and is not `none`"
    ))
}
