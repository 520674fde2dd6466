//! The compiled half of the Python package `secondwind_sim`.
//!
//! `sim` hands the test bed to Python, and `env` builds episodes for training on top of it. Neither
//! knows a rule of the game. The classes that users see are in `python/`, and wrap these.

// The parts, in layers from the top down. Each imports only from the layers below its own.

mod env;

mod sim;

mod pattern;
mod view;
mod world;

mod error;

use pyo3::prelude::*;

// A reset makes and frees tens of thousands of small values.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<sim::Sim>()?;
    module.add_class::<env::Batch>()?;
    module.add_class::<env::Live>()?;
    env::add_layout(module)
}
