//! Transports and the protocol, with good clients, bad clients and bad links.

mod descriptors;
mod https;
mod input_clock;
mod limits;
mod netcode;
mod outage;
mod programs;
mod proxies;
mod restarts;
mod silence;
mod trace;
mod transport;
mod versions;
mod web_socket;
