//! Carrying out the admin commands that change the game.

// The modules, in layers from the top down.

mod run;

mod bots;
mod downs;
mod items;

mod names;

mod refusal;

pub(crate) use run::run;
