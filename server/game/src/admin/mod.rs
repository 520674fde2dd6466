//! Carrying out the admin commands that change the game.

mod items;
mod names;
mod run;

pub(crate) use run::run;
