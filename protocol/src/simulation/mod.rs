//! The simulation that the server and its clients both run, and must get the same results from.
//!
//! It builds on the wire format's types, and knows nothing of connections.

pub(crate) mod column_map;
pub mod movement;
pub mod path;
pub mod sight;
