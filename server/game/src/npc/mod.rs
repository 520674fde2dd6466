//! NPCs: whom they go after, what they do about it, and what they leave when they die.
//!
//! An NPC's turn has three steps. `targeting.rs` reviews its target, `behaviour.rs` chooses an
//! input, and the body moves by the players' physics.

mod behaviour;
pub(crate) mod death;
mod given_up;
mod hook_caller;
mod mind;
mod npcs;
mod pathfinder;
pub(crate) mod pin;
pub(crate) mod placed;
mod record;
mod route;
mod spacing;
mod targeting;
mod turn;

pub(crate) use behaviour::{Attack, AttackKind};
pub(crate) use hook_caller::HookCaller;
pub(crate) use npcs::Npcs;
pub(crate) use record::{Npc, Origin};
pub(crate) use targeting::{evades, finishes, forget};
pub(crate) use turn::run;
