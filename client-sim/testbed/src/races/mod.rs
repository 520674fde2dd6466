//! Every order, and every timing near a deadline, of the moves round one down.

// The parts, in layers from the top down. Each imports only from the layers below its own.

mod search;

mod stage;

use crate::scenario::{Draft, Mismatch, Transcript};
use crate::violation::argument;
use crate::{BadScenario, Coverage, Setup, SimError, Violation};
use search::{Branch, Findings, Search, States};
use stage::Cast;
use std::collections::BTreeMap;
use std::panic::resume_unwind;
use std::thread::{self, ScopedJoinHandle};

/// How many first moves are explored at once, each on a thread of its own.
const BATCH: usize = 4;

/// Tries each series of a few moves round one down, and checks every invariant on every tick.
///
/// The moves are a hit, a revive, a release, a finisher, giving up, quitting, rejoining, the end of
/// the round and a crash. Each is made on the same tick as the last, on the next, and just before, on
/// and just after each deadline.
///
/// ```
/// # mod secondwind_sim { pub use secondwind_testbed as testbed; }
/// use secondwind_sim::testbed::Races;
///
/// let report = Races::new("flat", &["rules.preset=squad"])?.run(1)?;
/// assert!(report.violations.is_empty() && report.coverage.count("revived method=channel") > 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Races {
    draft: Draft,
    setup: Setup,
    repeat: String,
}

/// What [`Races::run`] reached and found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RaceReport {
    /// How many series of moves were played.
    pub orders: u64,
    /// How many different states those moves led to.
    pub states: usize,
    /// How often each event happened.
    pub coverage: Coverage,
    /// The first game to show each kind of fault.
    pub violations: Vec<Violation>,
}

impl Races {
    /// The races of `world`, a built-in name or a folder, with each setting laid over it as by `--set`.
    pub fn new(world: &str, settings: &[impl AsRef<str>]) -> Result<Self, BadScenario> {
        let mut draft = Draft { world: world.into(), ..Draft::default() };
        let mut repeat = format!("secondwind-sim races {}", argument(world));
        for setting in settings.iter().map(AsRef::as_ref) {
            draft.set(setting);
            repeat += &format!(" --set {}", argument(setting));
        }
        Ok(Self { setup: draft.setup()?, draft, repeat })
    }

    /// Tries every series of up to `depth` moves. It is refused if the world gives three players no
    /// round.
    pub fn run(&self, depth: u32) -> Result<RaceReport, SimError> {
        let repeat = format!("{} --depth {depth}", self.repeat);
        let violation =
            |game: &Transcript, mismatch| Violation::new(Some(game), mismatch, repeat.clone());
        let mut game = Transcript::start(self.draft.clone(), &self.setup)?;
        let (cast, starts) = match starts(&mut game) {
            Ok(staged) => staged,
            Err(Mismatch { fault: None, seen, .. }) => return Err(SimError::Refused(seen)),
            Err(mismatch) => {
                return Ok(RaceReport {
                    violations: vec![violation(&game, mismatch)],
                    ..RaceReport::default()
                });
            }
        };
        let mut first = Search::new(&cast, States::new());
        let branches =
            starts.into_iter().flat_map(|game| first.play_out(Branch { game, moves_left: depth }));
        let branches = branches.collect();

        let (explored, mut states) = explore_all(&cast, branches);
        states.extend(first.states);

        let (mut report, mut faults) = (RaceReport::default(), BTreeMap::new());
        for findings in [first.findings].into_iter().chain(explored) {
            report.orders += findings.orders;
            report.coverage.merge(findings.coverage);
            for (fault, (game, mismatch)) in findings.faults {
                faults.entry(fault).or_insert_with(|| violation(&game, mismatch));
            }
        }
        Ok(RaceReport {
            states: states.len(),
            violations: faults.into_values().collect(),
            ..report
        })
    }
}

/// The games that the search starts from: the down when it is fresh, and when it has nearly run out.
fn starts(game: &mut Transcript) -> Result<(Cast, Vec<Transcript>), Mismatch> {
    let cast = stage::set(game)?;
    let mut starts = vec![game.try_clone()?];
    let horizon = cast.horizon();
    if let Some(left) = stage::player(game, "ana").time_left.filter(|left| left.0 > horizon + 1) {
        game.wait(left.0 - horizon - 1)?;
        starts.push(game.try_clone()?);
    }
    Ok((cast, starts))
}

/// Explores the branches in batches. A search skips the states that earlier batches have reached, and
/// knows nothing of its own batch, so the findings do not depend on which thread is faster.
fn explore_all(cast: &Cast, branches: Vec<Branch>) -> (Vec<Findings>, States) {
    let (mut branches, mut reached, mut all) = (branches.into_iter(), States::new(), Vec::new());
    while branches.len() > 0 {
        let explore = |branch| {
            let mut search = Search::new(cast, reached.clone());
            search.explore(branch);
            search
        };
        let batch: Vec<_> = thread::scope(|scope| {
            let batch = branches.by_ref().take(BATCH);
            let threads: Vec<_> = batch.map(|it| scope.spawn(move || explore(it))).collect();
            let join = |it: ScopedJoinHandle<_>| it.join().unwrap_or_else(|why| resume_unwind(why));
            threads.into_iter().map(join).collect()
        });
        for Search { states, findings, .. } in batch {
            for (state, moves) in states {
                let most = reached.entry(state).or_default();
                *most = moves.max(*most);
            }
            all.push(findings);
        }
    }
    (all, reached)
}
