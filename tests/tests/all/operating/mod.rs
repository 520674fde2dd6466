//! Running a server: commands, the admin port, the dashboard and many matches.

mod dashboard;
mod http;
mod many_matches;
mod operations;
mod queued;
mod reachable;
mod reset;
