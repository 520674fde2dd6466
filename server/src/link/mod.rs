//! A bad network, whose faults a seed decides. The test bed and a live server both put it between
//! each client's transport and the pure server.

// The parts, in layers from the top down. Each imports only from the layers below its own.

mod emulator;

mod pipe;

mod quality;

pub use emulator::{LinkChange, LinkEmulator};
pub use quality::{Link, ParseLinkError};
