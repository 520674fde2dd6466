//! The things that a bot may do. A tactic reads the turn and returns an intent, or returns `None`
//! when it has nothing to do. It sends nothing itself.

pub mod aid;
pub mod chaos;
pub mod downed;
pub mod fight;
pub mod goals;
pub mod griefer;
pub mod lobby;
pub mod pings;
pub mod pins;
pub mod roam;
pub mod team;

mod footwork;
