//! The test bed's `Sim`, as a Python class. `python/secondwind_sim/sim.py` documents each method.

use crate::error::Error;
use crate::{pattern, view, world};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use secondwind_sim::protocol::event::Record;
use secondwind_sim::protocol::limits::check_name;
use secondwind_sim::protocol::{Stamped, Ticks};
use secondwind_sim::testbed::{self, SimError, WorldSource};
use secondwind_sim::{Action, ActionError, ActionId};
use serde_json::json;
use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

/// A long wait looks for Ctrl-C after this many ticks.
const TICKS_BETWEEN_SIGNALS: u32 = 500;

/// How many of the last events a failed expectation shows.
const EVENTS_SHOWN: usize = 10;

#[pyclass(module = "secondwind_sim._native")]
pub struct Sim {
    /// A Python class must be `Sync`. PyO3 already lets only one call in at a time.
    game: Mutex<testbed::Sim>,
    /// How many events `step` has returned.
    returned: usize,
    /// The indices of the events that `expect` has taken.
    taken: BTreeSet<usize>,
}

#[pymethods]
impl Sim {
    #[new]
    fn new(
        world: &str,
        seed: Option<u64>,
        settings: Vec<String>,
        link: &str,
        record: bool,
        report: bool,
    ) -> Result<Self, Error> {
        let setup = world::load(WorldSource::new(world), &settings, link)?;
        let seed = seed.or_else(|| json!(setup.config())["seed"].as_u64()).unwrap_or_default();
        let mut game = setup.seed_all(seed)?.record(record).start()?;
        if report {
            game.start_report()?;
        }
        Ok(Self { game: Mutex::new(game), returned: 0, taken: BTreeSet::new() })
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(&mut self, _memo: &Bound<'_, PyAny>) -> Result<Self, Error> {
        let game = self.game().try_clone()?.into();
        Ok(Self { game, returned: self.returned, taken: self.taken.clone() })
    }

    fn now(&mut self) -> u64 {
        self.game().now().0
    }

    fn join(&mut self, name: &str) -> Result<(), Error> {
        check_name(name).map_err(|why| Error::Value(format!("`{name}`: {why}")))?;
        Ok(self.game().join(name)?)
    }

    fn quit(&mut self, name: &str) -> Result<(), Error> {
        Ok(self.game().quit(name)?)
    }

    fn vanish(&mut self, name: &str) -> Result<(), Error> {
        Ok(self.game().vanish(name)?)
    }

    fn act(&mut self, name: &str, action: &str) -> Result<(), Error> {
        let id = self.begin(name, action)?;
        match result(self.game(), name, id)? {
            // Nothing was sent, so no `refused` event would ever tell of it.
            Some(Err(why @ ActionError::Unknown(_))) => Err(failed(name, action, why)),
            _ => Ok(()),
        }
    }

    fn perform(&mut self, py: Python<'_>, name: &str, action: &str, within: u32) -> PyResult<()> {
        let id = self.begin(name, action)?;
        match self.poll(py, within, |game| result(game, name, id))? {
            Some(Ok(())) => Ok(()),
            Some(Err(why)) => Err(failed(name, action, why).into()),
            None => Err(failed(name, action, format!("not over after {within} ticks")).into()),
        }
    }

    fn command(&mut self, text: &str) -> Result<String, Error> {
        Ok(self.game().command(text)?.to_string())
    }

    fn step(&mut self, py: Python<'_>, ticks: u32) -> PyResult<String> {
        self.poll(py, ticks, |_| Ok(None::<()>))?;
        let count = self.game().events().len();
        let from = std::mem::replace(&mut self.returned, count);
        Ok(view::events_json(&self.game().events()[from..]))
    }

    fn expect(&mut self, py: Python<'_>, words: Vec<String>, within: u32) -> PyResult<String> {
        let pattern = pattern::parse(&Vec::from_iter(words.iter().map(String::as_str)))?;
        let due = self.game().now() + Ticks(within);
        let taken = self.taken.clone();
        let mut searched = 0;
        let found = self.poll(py, within, |game| {
            let events = game.events();
            let mut new = std::mem::replace(&mut searched, events.len())..events.len();
            Ok(new.find(|at| !taken.contains(at) && pattern.matches(&Record::from(&events[*at]))))
        })?;
        let Some(at) = found else {
            let last = last_events(self.game().events());
            let why = format!("no `{pattern}` by tick {}; last events:{last}", due.0);
            return Err(Error::Expectation(why).into());
        };
        self.taken.insert(at);
        Ok(self.game().events()[at].to_string())
    }

    fn events(&mut self) -> String {
        view::events_json(self.game().events())
    }

    fn state(&mut self, path: Option<&str>) -> Result<String, Error> {
        state_json(self.game(), path)
    }

    fn view(&mut self, name: &str, path: Option<&str>, catch_up: bool) -> Result<String, Error> {
        let game = self.game();
        let client = if catch_up { game.client(name)? } else { game.lagging_client(name)? };
        let value = match path {
            Some(path) => client.view().lookup(path).map_err(|why| Error::Path(why.to_string()))?,
            None => view::describe(client.view()),
        };
        Ok(value.to_string())
    }

    fn set_link(&mut self, link: &str) -> Result<(), Error> {
        Ok(self.game().set_link(world::parse_link(link)?)?)
    }

    fn freeze(&mut self, frozen: bool) {
        self.game().freeze(frozen);
    }

    fn restart(&mut self) -> Result<(), Error> {
        Ok(self.game().restart()?)
    }

    fn crash(&mut self) -> Result<(), Error> {
        Ok(self.game().crash()?)
    }

    fn recording<'py>(&mut self, py: Python<'py>) -> Result<Bound<'py, PyBytes>, Error> {
        match self.game().recording() {
            Some([]) => Err(Error::State("no tick has run since the server started".into())),
            Some(lines) => compressed(py, lines),
            None => Err(Error::State("a recording needs `Sim(..., record=True)`".into())),
        }
    }

    fn report(&mut self, title: &str, note: &str) -> Result<String, Error> {
        let html = self.game().report().map(|report| report.html(title, note));
        html.ok_or_else(|| Error::State("a report needs `Sim(..., report=True)`".into()))
    }
}

/// A recording as its file holds it.
pub fn compressed<'py>(py: Python<'py>, lines: &[u8]) -> Result<Bound<'py, PyBytes>, Error> {
    let bytes = testbed::compress_recording(lines).map_err(|why| Error::State(why.to_string()))?;
    Ok(PyBytes::new(py, &bytes))
}

impl Sim {
    fn game(&mut self) -> &mut testbed::Sim {
        self.game.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn begin(&mut self, name: &str, action: &str) -> Result<ActionId, Error> {
        let action = action.parse::<Action>().map_err(Error::value)?;
        Ok(self.game().act(name, action)?)
    }

    /// Calls `look` now and after each of `ticks` ticks, without the GIL, until it finds something.
    fn poll<T: Send>(
        &mut self,
        py: Python<'_>,
        ticks: u32,
        mut look: impl FnMut(&mut testbed::Sim) -> Result<Option<T>, Error> + Send,
    ) -> PyResult<Option<T>> {
        let game = self.game();
        let mut found = look(game)?;
        let mut left = ticks;
        while found.is_none() && left > 0 {
            let pause_at = left.saturating_sub(TICKS_BETWEEN_SIGNALS);
            py.detach(|| {
                while found.is_none() && left > pause_at {
                    game.tick()?;
                    found = look(game)?;
                    left -= 1;
                }
                Ok::<(), Error>(())
            })?;
            py.check_signals()?;
        }
        Ok(found)
    }
}

/// The value at one of the server's state paths, or its whole state.
pub fn state_json(game: &mut testbed::Sim, path: Option<&str>) -> Result<String, Error> {
    let value = match path {
        Some(path) => game.lookup(path),
        None => game.state(),
    };
    match value {
        Ok(value) => Ok(value.to_string()),
        Err(SimError::Refused(why)) => Err(Error::Path(why)),
        Err(other) => Err(other.into()),
    }
}

/// How the action `id` ended, if it has.
fn result(
    game: &mut testbed::Sim,
    name: &str,
    id: ActionId,
) -> Result<Option<Result<(), ActionError>>, Error> {
    let finished = game.client(name)?.take_finished();
    Ok(finished.into_iter().find_map(|(ended, result)| (ended == id).then_some(result)))
}

fn failed(name: &str, action: &str, why: impl std::fmt::Display) -> Error {
    Error::Action(format!("{name}: `{action}`: {why}"))
}

fn last_events(events: &[Stamped]) -> String {
    let last = &events[events.len().saturating_sub(EVENTS_SHOWN)..];
    if last.is_empty() {
        return " none".into();
    }
    last.iter().map(|event| format!("\n  {event}")).collect()
}
