//! Episodes for training: a test bed's game, numbered actions in, and arrays and rewards out.
//!
//! Each file imports only from its own line of this list or those below it:
//!
//! - `batch`: many games, and the class that Python calls
//! - `episode`: one game, from its start to its end
//! - `plan`, `task`, `yard`: what every episode of an environment has in common
//! - `agent`, `reward`: one player whom Python controls, and what they earn
//! - `observation`, `choice`, `surroundings`, `eyes`: what a view shows, and what it lets a player do

mod agent;
mod batch;
mod choice;
mod episode;
mod eyes;
mod observation;
mod plan;
mod reward;
mod surroundings;
mod task;
mod yard;

pub use batch::Batch;

use pyo3::prelude::*;
use secondwind_sim::protocol::Block;
use strum::VariantNames;

/// Tells Python the names and shapes of the arrays, so that they are written down only here.
pub fn add_layout(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("ACTIONS", choice::CHOICES.map(|choice| choice.to_string()).to_vec())?;
    module.add("BLOCKS", Block::VARIANTS.to_vec())?;
    module.add("BLOCKS_SHAPE", eyes::BLOCKS_SHAPE.to_vec())?;
    module.add("BODY", observation::Body::COLUMNS.to_vec())?;
    module.add("ENTITY", observation::Entity::COLUMNS.to_vec())?;
    module.add("ENTITY_ROWS", surroundings::ENTITY_ROWS)?;
    module.add("SQUAD", observation::Member::COLUMNS.to_vec())?;
    module.add("SQUAD_ROWS", surroundings::SQUAD_ROWS)
}
