//! One player's end of a connection to Secondwind: prediction, the view, the HUD, actions and login.
//!
//! The client knows the names of the behaviours but none of their tactics. An [`Autopilot`] plays
//! them, and `secondwind-bots` has the standard one.
//!
//! This crate is a part of `secondwind-sim`, and its own API may change with any release. Depend on
//! what that crate exports.

// The parts, in layers from the top down. Each imports only from the layers below its own.

mod net;

mod client;

mod brain;
mod task;

mod action;
pub mod hud;

mod narration;
mod view;

pub mod briefing;
mod identity;

pub use action::{
    Action, ActionError, ActionId, Behaviour, ParseActionError, ParseSkillError, Skill,
};
pub use brain::Brain;
pub use client::Client;
pub use identity::{Fingerprint, Identity, Keyring, KeyringError, ParseFingerprintError};
pub use narration::narrate;
pub use net::{Bot, ConnectError, Dialer, resolve};
pub use task::{Autopilot, Intent, Interaction, Route, attack_request};
pub use view::{Seen, Terrain, View, rescue};
