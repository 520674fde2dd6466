//! The first frame that a client sends.

use crate::wire::codec::{self, DecodeError, Reader, flat};
use serde::{Deserialize, Serialize};

/// The version of the protocol that this crate speaks.
pub const VERSION: u32 = 2;

/// The start of a client's first frame. It is flat, and the same in every version.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    /// The client's [`VERSION`]. It comes first in every version, so a mismatch can be named.
    pub version: u32,
    /// The first login with a name claims it.
    pub name: String,
    /// Proves the claim on later logins. The server keeps only a hash.
    pub secret: [u8; 32],
}

/// The record that may follow a [`Hello`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Profile {
    /// What others should see the player called, in any script.
    pub display_name: Option<String>,
    /// Asks only to watch. A spectator has no body, and claims no name.
    pub spectate: bool,
    /// The code of the match to join, on a server of many. With none, the server chooses.
    pub match_code: Option<String>,
    /// The world that the server should choose a match of. With none, it is the server's own.
    pub world: Option<String>,
    /// Asks for a new match of that world, which can be joined only by its code.
    pub private: bool,
    /// A signed JWT, for a server that asks for one. It says who the player is, and may say
    /// their match and team.
    pub ticket: Option<String>,
    /// In a private match that the player made, asks the lobby to wait until they are ready.
    pub holds_lobby: bool,
    /// The codes of matches that the player has left, and that the server should not choose. Only
    /// the first 8 count.
    pub avoid: Vec<String>,
}

impl Hello {
    /// The whole first frame.
    pub fn frame_with(&self, profile: &Profile) -> Vec<u8> {
        codec::framed(|out| {
            flat::append(out, self);
            codec::append(out, profile);
        })
    }

    /// Reads only the version from a first frame, since the rest of another version's may differ.
    pub fn version_in(frame: &[u8]) -> Result<u32, DecodeError> {
        Reader::new(frame).field("Hello.version")
    }

    /// Reads a first frame. Check its [version](Self::version_in) first.
    pub fn decode(frame: &[u8]) -> Result<(Self, Profile), DecodeError> {
        let mut reader = Reader::new(frame);
        let hello = Self {
            version: reader.field("Hello.version")?,
            name: reader.field("Hello.name")?,
            secret: reader.field("Hello.secret")?,
        };
        let profile = if reader.offset() == frame.len() { None } else { reader.known()? };
        Ok((hello, profile.unwrap_or_default()))
    }
}
