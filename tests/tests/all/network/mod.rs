//! Transports and the protocol, with good clients, bad clients and bad links.

mod limits;
mod netcode;
mod outage;
mod programs;
mod silence;
mod transport;
mod versions;
mod web_socket;
