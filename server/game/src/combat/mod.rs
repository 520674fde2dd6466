//! Attacks, projectiles in flight, and the one pipeline that deals all damage.

pub(crate) mod attack;
mod bodies;
pub(crate) mod damage;
pub(crate) mod danger;
pub(crate) mod effects;
pub(crate) mod flight;
mod projectile;
mod state;

pub(crate) use bodies::Bodies;
pub(crate) use projectile::Projectile;
pub(crate) use state::Combat;
