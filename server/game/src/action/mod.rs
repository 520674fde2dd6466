//! What players do: their inputs, their requests, and what each timed action needs and does.

mod check;
mod choose;
pub(crate) mod complete;
mod facts;
pub(crate) mod items;
mod lobby;
pub(crate) mod movement;
mod offers;
pub(crate) mod request;
mod revive;
pub(crate) mod talk;

pub(crate) use check::check_player;
pub(crate) use facts::Facts;
pub(crate) use offers::Foreseen;
pub use offers::{OfferBasis, Offers};
