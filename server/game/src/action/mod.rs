//! What players do: their inputs, their requests, and what each timed action needs and does.

mod check;
pub(crate) mod complete;
pub(crate) mod items;
pub(crate) mod movement;
pub(crate) mod request;
mod revive;
pub(crate) mod talk;
