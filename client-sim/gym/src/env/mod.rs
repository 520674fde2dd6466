//! Episodes for training: a test bed's game, numbered actions in, and arrays and rewards out.
//!
//! Each file imports only from its own line of this list or the lines below it:
//!
//! - `batch`, `live`: the classes that Python calls, for many games or for a running server
//! - `episode`: one game, from its start to its end
//! - `plan`, `reward`, `task`, `yard`: the settings that every episode of an environment shares
//! - `agent`, `arrays`: one player whom Python controls, and what crosses to Python
//! - `observation`, `choice`, `surroundings`, `vision`: a view as arrays, and the actions on offer

mod agent;
mod arrays;
mod batch;
mod choice;
mod episode;
mod live;
mod observation;
mod plan;
mod reward;
mod surroundings;
mod task;
mod vision;
mod yard;

pub use batch::Batch;
pub use live::Live;

use pyo3::prelude::*;
use secondwind_sim::protocol::Block;
use strum::VariantNames;

/// Tells Python the names and shapes of the arrays, so that they are written down only here.
pub fn add_layout(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("ACTIONS", choice::CHOICES.map(|choice| choice.to_string()).to_vec())?;
    module.add("BLOCKS", Block::VARIANTS.to_vec())?;
    module.add("BLOCKS_SHAPE", vision::BLOCKS_SHAPE.to_vec())?;
    module.add("BODY", observation::Body::COLUMNS.to_vec())?;
    module.add("ENTITY", observation::Entity::COLUMNS.to_vec())?;
    module.add("ENTITY_ROWS", surroundings::ENTITY_ROWS)?;
    module.add("SQUAD", observation::Member::COLUMNS.to_vec())?;
    module.add("SQUAD_ROWS", surroundings::SQUAD_ROWS)
}
