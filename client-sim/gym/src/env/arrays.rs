//! What crosses to and from Python on each step: actions in, and observations out.

use super::choice::CHOICES;
use super::observation::Observations;
use crate::error::Error;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

/// The body, blocks, entities, squad and action mask of every agent of every game.
pub type Arrays<'py> = [Bound<'py, PyByteArray>; 5];

/// Each call makes new arrays, since a learner may keep the previous arrays.
pub fn arrays<'py>(py: Python<'py>, games: &[&Observations]) -> PyResult<Arrays<'py>> {
    let gather = |array: fn(&Observations) -> &[u8]| {
        let parts = || games.iter().map(|game| array(game));
        PyByteArray::new_with(py, parts().map(<[u8]>::len).sum(), |bytes| {
            let mut at = 0;
            for part in parts() {
                bytes[at..at + part.len()].copy_from_slice(part);
                at += part.len();
            }
            Ok(())
        })
    };
    Ok([
        gather(|it| &it.body)?,
        gather(|it| &it.blocks)?,
        gather(|it| &it.entities)?,
        gather(|it| &it.squad)?,
        gather(|it| &it.action_mask)?,
    ])
}

/// The number of one of the [`CHOICES`].
pub fn read_action(action: &Bound<'_, PyAny>, agent: &str) -> Result<u8, Error> {
    let number = action.extract::<u8>().ok().filter(|&it| usize::from(it) < CHOICES.len());
    number.ok_or_else(|| {
        let last = CHOICES.len() - 1;
        Error::Value(format!("{agent}: an action is an integer from 0 to {last}, not {action:?}"))
    })
}
