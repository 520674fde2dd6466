//! What any body has, whoever it belongs to: motion, health, an inventory and vitals.

mod health;
mod hit;
mod inventory;
mod motion;
mod vitals;

pub(crate) use health::HitPoints;
pub(crate) use hit::{Attacker, Blow, Hit, Side};
pub(crate) use inventory::Inventory;
pub(crate) use motion::Body;
pub(crate) use vitals::Vitals;
