//! End-to-end tests. They are one program, because each more would have to be linked.

mod access;
mod client;
mod matches;
mod network;
mod operating;
mod repository;
mod rewind;
mod rules;
mod scripting;
mod storage;
mod tools;
mod worlds;
