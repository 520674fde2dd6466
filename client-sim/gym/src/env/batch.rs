//! Any number of games with one plan, stepped together without the GIL.

use super::arrays::{self, Arrays, read_action};
use super::episode::{Capture, Ending, Episode};
use super::plan::{Options, Plan};
use crate::error::Error;
use crate::{sim, view};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::{Arc, Mutex, PoisonError};

/// For every agent: the reward, and whether the episode terminated, was truncated and succeeded.
type Results = (Vec<f64>, Vec<bool>, Vec<bool>, Vec<bool>);

#[pyclass(module = "secondwind_sim._native")]
pub struct Batch {
    plan: Arc<Plan>,
    /// Empty until the first reset. A Python class must be `Sync`, hence the mutex.
    episodes: Mutex<Vec<Episode>>,
    /// With no pool, the games run on the caller's thread. Clones of the batch share it.
    pool: Option<Arc<ThreadPool>>,
}

#[pymethods]
impl Batch {
    /// With 0 `threads`, the batch takes a thread for each core.
    #[new]
    fn new(options: Options, threads: usize) -> Result<Self, Error> {
        let plan = Arc::new(Plan::new(options)?);
        let pool = (threads != 1).then(|| ThreadPoolBuilder::new().num_threads(threads).build());
        let pool = pool.transpose().map_err(|why| Error::State(format!("no threads: {why}")))?;
        Ok(Self { plan, episodes: Mutex::default(), pool: pool.map(Arc::new) })
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(&mut self, _memo: &Bound<'_, PyAny>) -> Result<Self, Error> {
        let episodes: Result<Vec<_>, Error> =
            self.parts().2.iter().map(Episode::try_clone).collect();
        Ok(Self { plan: self.plan.clone(), episodes: episodes?.into(), pool: self.pool.clone() })
    }

    fn agents(&self) -> Vec<String> {
        self.plan.agents().to_vec()
    }

    /// Starts an episode in each game that has a seed, and leaves the others as they are. Any
    /// `options` are for these episodes alone. If one cannot start, no game has changed.
    fn reset<'py>(
        &mut self,
        py: Python<'py>,
        seeds: Vec<Option<u64>>,
        options: Option<Options>,
    ) -> PyResult<Arrays<'py>> {
        let (plan, pool, episodes) = self.parts();
        if episodes.len() != seeds.len() && seeds.contains(&None) {
            return Err(not_started().into());
        }
        py.detach(|| {
            let plan = options.map_or(Ok(plan.clone()), |it| Plan::new(it).map(Arc::new))?;
            let start = |seed: &Option<u64>| {
                seed.map(|seed| Episode::start(plan.clone(), seed, None)).transpose()
            };
            let started: Result<Vec<_>, Error> = match pool {
                Some(pool) => pool.install(|| seeds.par_iter().map(start).collect()),
                None => seeds.iter().map(start).collect(),
            };
            let started = started?;
            let mut earlier = std::mem::take(episodes).into_iter();
            episodes.extend(started.into_iter().filter_map(|new| new.or(earlier.next())));
            Ok::<_, Error>(())
        })?;
        arrays(py, episodes)
    }

    /// Takes an action for every agent of every game. A game that was over starts again instead,
    /// with a seed derived from its previous seed.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: Vec<Bound<'py, PyAny>>,
    ) -> PyResult<(Arrays<'py>, Results)> {
        let (plan, pool, episodes) = self.parts();
        if episodes.is_empty() {
            return Err(not_started().into());
        }
        let actions = read_actions(&actions, plan.agents(), episodes.len())?;
        let agents = plan.agents().len();
        let advance = |(episode, actions): (&mut Episode, &[u8])| {
            if episode.ending().is_none() {
                return episode.step(actions);
            }
            *episode = Episode::start(plan.clone(), episode.next_seed(), None)?;
            Ok(())
        };
        py.detach(|| match pool {
            Some(pool) => pool.install(|| {
                episodes.par_iter_mut().zip(actions.par_chunks(agents)).try_for_each(advance)
            }),
            None => episodes.iter_mut().zip(actions.chunks(agents)).try_for_each(advance),
        })?;
        Ok((arrays(py, episodes)?, results(episodes)))
    }

    fn seed(&mut self, game: usize) -> Result<u64, Error> {
        Ok(self.episode(game)?.seed())
    }

    fn next_seed(&mut self, game: usize) -> Result<u64, Error> {
        Ok(self.episode(game)?.next_seed())
    }

    fn events(&mut self, game: usize) -> Result<String, Error> {
        Ok(view::events_json(self.episode(game)?.sim().events()))
    }

    fn state(&mut self, game: usize, path: Option<&str>) -> Result<String, Error> {
        sim::state_json(self.episode(game)?.sim(), path)
    }

    fn recording<'py>(&mut self, py: Python<'py>, game: usize) -> PyResult<Bound<'py, PyBytes>> {
        let episode = self.episode(game)?;
        let again = py.detach(move || Episode::replay(episode, Capture::Recording))?;
        Ok(sim::compressed(py, again.recording().unwrap_or_default())?)
    }

    fn report(&mut self, py: Python<'_>, game: usize) -> Result<String, Error> {
        let episode = self.episode(game)?;
        let title = format!("{}, seed {}", episode.world_name(), episode.seed());
        let note = match episode.ending() {
            None => "The episode is not over.".into(),
            Some(Ending::Rescued) => "Every patient is up.".into(),
            Some(Ending::Failed) => "The rescue failed.".into(),
            Some(Ending::Round(Some(winner))) => format!("The team {winner} won the round."),
            Some(Ending::Round(None)) => "Nobody won the round.".into(),
            Some(Ending::OutOfTime) => "The episode ran out of time.".into(),
        };
        let again = py.detach(move || Episode::replay(episode, Capture::Report))?;
        Ok(again.report().map(|report| report.html(&title, &note)).unwrap_or_default())
    }
}

impl Batch {
    fn parts(&mut self) -> (&Arc<Plan>, Option<&ThreadPool>, &mut Vec<Episode>) {
        let episodes = self.episodes.get_mut().unwrap_or_else(PoisonError::into_inner);
        (&self.plan, self.pool.as_deref(), episodes)
    }

    fn episode(&mut self, game: usize) -> Result<&mut Episode, Error> {
        let (.., episodes) = self.parts();
        let count = episodes.len();
        episodes.get_mut(game).ok_or_else(|| match count {
            0 => not_started(),
            _ => Error::Value(format!("there is no game {game}: they are 0 to {}", count - 1)),
        })
    }
}

fn not_started() -> Error {
    Error::State("there is no episode yet: call reset() first".into())
}

/// Checks every action before any game moves, so that a bad action leaves every game as it was.
fn read_actions(
    actions: &[Bound<'_, PyAny>],
    agents: &[String],
    games: usize,
) -> Result<Vec<u8>, Error> {
    let wanted = games * agents.len();
    if actions.len() != wanted {
        return Err(Error::Value(format!("expected {wanted} actions, got {}", actions.len())));
    }
    let seats = actions.iter().zip(agents.iter().cycle());
    seats.map(|(action, agent)| read_action(action, agent)).collect()
}

fn arrays<'py>(py: Python<'py>, episodes: &[Episode]) -> PyResult<Arrays<'py>> {
    arrays::arrays(py, &Vec::from_iter(episodes.iter().map(Episode::observations)))
}

fn results(episodes: &[Episode]) -> Results {
    let rows = episodes.iter().flat_map(|episode| {
        let truncated = episode.ending() == Some(&Ending::OutOfTime);
        let terminated = episode.ending().is_some() && !truncated;
        episode.feedback().iter().map(move |it| (it.reward, terminated, truncated, it.succeeded))
    });
    rows.collect()
}
