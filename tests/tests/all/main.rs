//! End-to-end tests. They are one program, because each more would have to be linked.

mod bots;
mod absurd;
mod casualty;
mod dashboard;
mod durability;
mod fairness;
mod http;
mod hud;
mod keys;
mod limits;
mod matches;
mod maps;
mod netcode;
mod operations;
mod programs;
mod replay;
mod scenarios;
mod soak;
mod study;
mod testbed;
mod tuning;
mod world_files;
