//! Bots for Secondwind and, with the default `testbed` feature, the tools that test a server.
//!
//! A [`Client`] is a pure state machine: packets and ticks in, packets out. It knows only what
//! the protocol told it, which is its [`View`], and it does one [`Action`] at a time. A [`Bot`]
//! drives a client over QUIC in real time. The test bed drives the same client in virtual time.

pub mod briefing;
pub mod hud;
#[doc(hidden)]
pub mod tally;
#[cfg(feature = "testbed")]
pub mod testbed;

mod action;
mod behaviour;
mod bot;
mod brain;
mod client;
mod clock;
mod dialer;
mod fingerprint;
mod identity;
mod keyring;
mod login;
mod narration;
mod prediction;
mod requests;
mod rescue;
mod route;
mod skill;
mod swarm;
mod task;
mod terrain;
mod track;
mod view;

pub use action::{Action, ActionError, ActionId, ParseActionError};
pub use behaviour::Behaviour;
pub use bot::Bot;
pub use brain::Brain;
pub use client::Client;
pub use dialer::{ConnectError, Dialer, resolve};
pub use fingerprint::{Fingerprint, ParseFingerprintError};
pub use identity::Identity;
pub use keyring::{Keyring, KeyringError};
pub use narration::narrate;
pub use secondwind_protocol as protocol;
pub use skill::{ParseSkillError, Skill};
pub use swarm::{Swarm, SwarmReport};
pub use terrain::Terrain;
pub use track::Seen;
pub use view::View;
