//! A server of many matches: in virtual time, and as a real process.

mod friends;
mod live;
mod logins;
mod server_bots;
mod sleep;
