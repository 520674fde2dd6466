//! What a bot can be told to be and to do. Commands, saves and clients all use these words, and
//! none of them is sent on the wire.

mod behaviour;
mod goal;
mod skill;

pub use behaviour::Behaviour;
pub use goal::Goal;
pub use skill::{ParseSkillError, Skill};
