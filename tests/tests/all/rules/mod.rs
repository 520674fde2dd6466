//! The game's rules, as scenarios, seeded properties and whole matches.

mod casualty;
mod defaults;
mod dice;
mod effects;
mod fair_play;
mod fairness;
mod keys;
mod matches;
mod rounds;
mod scenarios;
