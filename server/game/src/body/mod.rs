//! What any body has, whoever it belongs to: motion, health, effects, an inventory and vitals.

mod effects;
mod health;
mod history;
mod hit;
mod inventory;
mod late_inputs;
mod motion;
mod vitals;

pub(crate) use effects::{Effects, HealthChange};
pub(crate) use health::HitPoints;
pub(crate) use history::History;
pub(crate) use hit::{Attacker, Blow, Hit, Side};
pub(crate) use inventory::Inventory;
pub(crate) use late_inputs::LateInputs;
pub(crate) use motion::Body;
pub(crate) use vitals::Vitals;
