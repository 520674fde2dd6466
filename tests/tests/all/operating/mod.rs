//! Running a server: commands, the admin port and the dashboard.

mod dashboard;
mod http;
mod operations;
mod queued;
mod reachable;
mod reset;
mod truthful;
