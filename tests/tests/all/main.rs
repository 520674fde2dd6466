//! End-to-end tests. They are one program, because each more would have to be linked.

mod absurd;
mod bots;
mod casualty;
mod dashboard;
mod durability;
mod fairness;
mod http;
mod hud;
mod keys;
mod limits;
mod maps;
mod matches;
mod netcode;
mod operations;
mod outage;
mod programs;
mod queued;
mod reachable;
mod replay;
mod scenarios;
mod silence;
mod soak;
mod study;
mod testbed;
mod tuning;
mod world_files;
