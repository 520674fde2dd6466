//! What passes between a state machine and whatever carries its bytes.

use bytes::Bytes;

/// Bytes on one of a connection's lanes, or its end.
///
/// A stream's bytes arrive whole and in order, but may be cut anywhere. A datagram may be lost,
/// doubled or overtaken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Packet {
    /// A piece of the control stream.
    Control(Bytes),
    /// A piece of the terrain stream, which only the server writes.
    Terrain(Bytes),
    /// One datagram.
    Datagram(Bytes),
    /// The connection is over. Nothing follows, and stream bytes still on their way may be lost.
    Close(Goodbye),
}

/// Why a connection ended. Over QUIC it is the close frame's code and reason, so a peer of any
/// version can read it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} ({why})", text.escape_debug().to_string().replace("\\'", "'"))]
pub struct Goodbye {
    /// The reason as a code, for programs.
    pub why: Farewell,
    /// The reason in words, for people.
    pub text: String,
}

impl Goodbye {
    /// A goodbye with its explanation.
    pub fn new(why: Farewell, text: impl ToString) -> Self {
        Self { why, text: text.to_string() }
    }

    /// What a server says to everyone as it stops.
    pub fn server_stop() -> Self {
        Self::new(Farewell::Stopping, "the server is stopping")
    }

    /// Whether the whole server has stopped, and may soon be back. A reset has the same code.
    pub fn is_server_stop(&self) -> bool {
        *self == Self::server_stop()
    }
}

/// The kinds of [`Goodbye`]. The number is the QUIC close code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::FromRepr)]
#[strum(serialize_all = "snake_case")]
#[repr(u32)]
#[non_exhaustive]
pub enum Farewell {
    /// The client left.
    Quit = 0,
    /// The link broke, or gave a code that this version does not know.
    Lost = 1,
    /// The server is stopping.
    Stopping = 2,
    /// The server does not speak the client's protocol version.
    WrongVersion = 3,
    /// The name is not a valid one.
    BadName = 4,
    /// The name was claimed with another secret.
    WrongSecret = 5,
    /// The same player logged in again.
    Replaced = 6,
    /// The server has no room.
    Full = 7,
    /// The peer sent something that is not a message, or is too long.
    Malformed = 8,
    /// The client sent too much too fast.
    Flooding = 9,
    /// The peer went silent, or never said hello.
    Silent = 10,
    /// The peer does not read what it is sent.
    NotReading = 11,
    /// An operator removed or barred the player.
    Kicked = 12,
    /// The ticket is missing, forged, expired or for another server.
    BadTicket = 13,
    /// There is no match with that code, or no such world to make one of.
    NoSuchMatch = 14,
    /// The match has been closed, or has failed. The server goes on.
    MatchClosed = 15,
}
