//! Who a client logs in as, and how it knows a server.

mod fingerprint;
mod keyring;

pub use fingerprint::{Fingerprint, ParseFingerprintError};
pub use keyring::{Keyring, KeyringError};

use secondwind_protocol::{Hello, Profile, VERSION};
use std::fmt;

/// A name, and the secret that proves the claim to it.
#[derive(Clone)]
pub struct Identity {
    hello: Hello,
    profile: Profile,
}

impl Identity {
    /// The first login with `name` claims it for `secret`. The server judges the name.
    pub fn new(name: &str, secret: [u8; 32]) -> Self {
        let hello = Hello { version: VERSION, name: name.to_owned(), secret };
        Self { hello, profile: Profile::default() }
    }

    /// Sets the name that other players see, in any script. The server may refuse it.
    #[must_use]
    pub fn with_display_name(mut self, display_name: &str) -> Self {
        self.profile.display_name = Some(display_name.to_owned());
        self
    }

    /// Asks only to watch, where the server allows that. The name is not claimed.
    #[must_use]
    pub fn as_spectator(mut self) -> Self {
        self.profile.spectate = true;
        self
    }

    /// Asks a server of many matches for the one with this code.
    #[must_use]
    pub fn in_match(mut self, code: &str) -> Self {
        self.profile.match_code = Some(code.to_owned());
        self
    }

    /// Asks a server of many matches for any match of this world.
    #[must_use]
    pub fn in_world(mut self, world: &str) -> Self {
        self.profile.world = Some(world.to_owned());
        self
    }

    /// Asks a server of many matches for a new match that is not listed. `View::match_code` then
    /// has the code to give to friends.
    #[must_use]
    pub fn in_private_match(mut self) -> Self {
        self.profile.private = true;
        self
    }

    /// In a private match that this player made, has the lobby wait until they say that they are ready.
    #[must_use]
    pub fn holding_lobby(mut self) -> Self {
        self.profile.holds_lobby = true;
        self
    }

    /// Asks a server of many matches not to choose the one with this code.
    #[must_use]
    pub fn avoiding(mut self, code: &str) -> Self {
        self.profile.avoid.push(code.to_owned());
        self
    }

    /// Shows a ticket, for a server that asks for one. The name in the ticket is the one that counts.
    #[must_use]
    pub fn with_ticket(mut self, jwt: &str) -> Self {
        self.profile.ticket = Some(jwt.to_owned());
        self
    }

    /// The player's name.
    pub fn name(&self) -> &str {
        &self.hello.name
    }

    pub(crate) fn is_spectator(&self) -> bool {
        self.profile.spectate
    }

    /// This identity, asking for no match but the one with this `code`, on a server of many.
    pub(crate) fn back_in(mut self, code: Option<&str>) -> Self {
        (self.profile.world, self.profile.private) = (None, false);
        self.profile.match_code = code.map(str::to_owned);
        self
    }

    pub(crate) fn hello_frame(&self) -> Vec<u8> {
        self.hello.frame_with(&self.profile)
    }
}

impl fmt::Debug for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Identity").field(&self.name()).finish_non_exhaustive()
    }
}
