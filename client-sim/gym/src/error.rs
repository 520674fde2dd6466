//! The bindings' errors, and the Python exception for each.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use secondwind_sim::protocol::Goodbye;
use secondwind_sim::testbed::{LoadError, SimError};

/// Each variant is raised as one class of exception, with its text as the message.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An argument that could never be right.
    #[error("{0}")]
    Value(String),
    #[error(transparent)]
    World(#[from] LoadError),
    #[error("{0}")]
    Action(String),
    #[error("{0}")]
    Expectation(String),
    #[error("{0}")]
    Path(String),
    /// A running server has let a player go, or never let them in.
    #[error("{0}")]
    Disconnected(String),
    /// A call that cannot work on the game as it stands.
    #[error("{0}")]
    State(String),
    #[error(transparent)]
    Sim(#[from] SimError),
}

impl Error {
    pub fn value(why: impl ToString) -> Self {
        Self::Value(why.to_string())
    }
}

impl From<Goodbye> for Error {
    fn from(goodbye: Goodbye) -> Self {
        Self::Disconnected(goodbye.to_string())
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        let class = match error {
            Error::Value(_) | Error::Sim(SimError::NoSuchBot(_)) => {
                return PyValueError::new_err(message);
            }
            Error::World(_) => "WorldError",
            Error::Action(_) => "ActionError",
            Error::Expectation(_) => "ExpectationError",
            Error::Path(_) => "NoSuchPath",
            Error::Sim(SimError::Refused(_)) => "CommandError",
            Error::Disconnected(_) | Error::Sim(SimError::Disconnected(..)) => "Disconnected",
            Error::State(_) | Error::Sim(_) => "SimError",
        };
        Python::attach(|py| {
            let errors = py.import("secondwind_sim.errors");
            match errors.and_then(|errors| errors.getattr(class)?.call1((message,))) {
                Ok(exception) => PyErr::from_value(exception),
                Err(failure) => failure,
            }
        })
    }
}
