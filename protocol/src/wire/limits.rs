//! The bounds that both ends of a connection rely on.

/// The longest first frame, which has room for a ticket with many claims.
pub const HELLO_FRAME_BYTES: usize = 16 * 1024;
/// The longest later frame a client may send.
pub const CLIENT_FRAME_BYTES: usize = 2048;
/// The longest frame a server sends.
pub const SERVER_FRAME_BYTES: usize = 128 * 1024;
/// The longest snapshot. A new QUIC connection can carry a datagram of 1,162 bytes.
pub const SNAPSHOT_BYTES: usize = 1100;
/// The longest name of a player, team, tag, item or world.
pub const NAME_CHARS: usize = 24;
/// The longest display name.
pub const DISPLAY_NAME_CHARS: usize = 32;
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
/// The most other players that a list of offers covers. It has the nearest.
pub const OFFER_TARGETS: usize = 8;
/// The most players that a lobby lists.
pub const LOBBY_MEMBERS: usize = 100;
/// The most leaders that a team is told of.
pub const LEADERS: usize = 8;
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

/// Checks that `name` is fit to be shown as what a player is called.
pub fn check_display_name(name: &str) -> Result<(), String> {
    let fits = name.chars().count() <= DISPLAY_NAME_CHARS && !visible_part(name).is_empty();
    if fits && !name.contains(steers_text) {
        return Ok(());
    }
    Err(format!(
        "a display name is 1 to {DISPLAY_NAME_CHARS} characters, is not blank, \
         and has no control characters"
    ))
}

/// `text` without the space around it, and without the characters that are drawn as nothing.
#[doc(hidden)]
pub fn visible_part(text: &str) -> String {
    // These are Unicode's default-ignorable code points.
    let is_invisible = |char| {
        matches!(u32::from(char),
            0xad | 0x34f | 0x61c | 0x115f..=0x1160 | 0x17b4..=0x17b5 | 0x180b..=0x180f
            | 0x200b..=0x200f | 0x202a..=0x202e | 0x2060..=0x206f | 0x3164 | 0xfe00..=0xfe0f
            | 0xfeff | 0xffa0 | 0xfff0..=0xfff8 | 0x1bca0..=0x1bca3 | 0x1d173..=0x1d17a
            | 0xe0000..=0xe0fff)
    };
    text.replace(is_invisible, "").trim().to_owned()
}

/// Whether a character could break a line, control a terminal or change the direction of text.
#[doc(hidden)]
pub fn steers_text(char: char) -> bool {
    char.is_control() || matches!(char, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
