//! A client on a real QUIC connection. Nothing else in this crate has a socket or a clock.

mod bot;
mod dialer;
mod login;
mod rejoin;

pub use bot::Bot;
pub use dialer::{ConnectError, Dialer, resolve};
