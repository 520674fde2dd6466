//! The control lane: a hello and then requests from the client, and messages from the server.

pub mod event;
mod hello;
pub mod hud;
mod lobby;
mod message;
mod offer;
pub mod playback;
mod request;
mod result;
mod ring;

pub use event::{Event, Stamped};
pub use hello::{Hello, Profile, VERSION};
pub use message::{Message, Outcome};
pub use request::{Ping, Request, RequestFrame};
