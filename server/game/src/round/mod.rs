//! What moves a round on: its lobby, bots, stages, waves, ring, wipes and duels, and the step from one round to
//! the next.

pub(crate) mod bots;
pub(crate) mod cycle;
pub(crate) mod duel;
pub(crate) mod ending;
pub(crate) mod lobby;
pub(crate) mod ring;
pub(crate) mod stage;
pub(crate) mod waves;
pub(crate) mod wipe;
