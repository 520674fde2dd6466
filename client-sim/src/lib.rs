//! Bots for Secondwind and, with the default `testbed` feature, the tools that test a server.
//!
//! A [`Client`] is a pure state machine: packets and ticks in, packets out. It knows only what
//! the protocol told it, which is its [`View`], and it does one [`Action`] at a time. A [`Bot`]
//! drives a client over QUIC in real time. The test bed drives the same client in virtual time.

pub use secondwind_bots::{Bot, Client, Swarm, SwarmReport};
pub use secondwind_client::{
    Action, ActionError, ActionId, Behaviour, Brain, ConnectError, Dialer, Fingerprint, Identity,
    Keyring, KeyringError, ParseActionError, ParseFingerprintError, ParseSkillError, Seen, Skill,
    Terrain, View, briefing, hud, narrate, resolve,
};
pub use secondwind_protocol as protocol;
#[cfg(feature = "testbed")]
#[doc(inline)]
pub use secondwind_testbed as testbed;
