//! End-to-end tests. They are one program, because each more would have to be linked.

mod dashboard;
mod durability;
mod http;
mod operations;
mod programs;
mod scenarios;
mod testbed;
mod world_files;
