//! Tries every move at every moment that matters, each on a clone of the game.

use super::stage::{Cast, PLAYERS};
use crate::Coverage;
use crate::scenario::{Mismatch, Transcript};
use secondwind::Census;
use secondwind_protocol::LifeState;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

/// A game in which a move has just been made, and no tick has seen it yet.
pub(super) struct Branch {
    pub game: Transcript,
    /// How many more moves may be made.
    pub moves_left: u32,
}

/// The hash of each state that a move has led to, and the most moves that were left in it, plus one.
pub(super) type States = BTreeMap<u64, u32>;

/// What a search has seen.
#[derive(Default)]
pub(super) struct Findings {
    pub orders: u64,
    pub coverage: Coverage,
    /// The first game to show each kind of fault.
    pub faults: BTreeMap<String, (Transcript, Mismatch)>,
}

pub(super) struct Search<'a> {
    cast: &'a Cast,
    pub states: States,
    pub findings: Findings,
}

impl<'a> Search<'a> {
    /// A search that will not go over `states` again.
    pub fn new(cast: &'a Cast, states: States) -> Self {
        Self { cast, states, findings: Findings::default() }
    }

    /// Tries all that can follow a branch.
    pub fn explore(&mut self, branch: Branch) {
        self.findings.orders += 1;
        for next in self.play_out(branch) {
            self.explore(next);
        }
    }

    /// Plays a branch past its last near deadline, and returns those that fork from it on the way.
    pub fn play_out(&mut self, Branch { mut game, moves_left }: Branch) -> Vec<Branch> {
        let (mut forks, seen) = (Vec::new(), game.sim().events().len());
        let played = self.play(&mut game, moves_left, &mut forks);
        game.sim().events()[seen..]
            .iter()
            .for_each(|event| self.findings.coverage.add_event(event));
        if let Err(mismatch) = played {
            self.note(game, mismatch);
        }
        forks
    }

    fn play(
        &mut self,
        game: &mut Transcript,
        moves_left: u32,
        forks: &mut Vec<Branch>,
    ) -> Result<(), Mismatch> {
        // A move on the same tick as the last.
        self.fork(game, moves_left, |_| true, forks)?;
        game.wait(1)?;
        let census = game.census();
        let earlier = self.states.entry(hash_of(game, &census)).or_default();
        if *earlier > moves_left {
            return Ok(());
        }
        *earlier = moves_left + 1;

        let mut waited = 0;
        for (ticks, only) in self.moments(&census) {
            game.wait(ticks - std::mem::replace(&mut waited, ticks))?;
            self.fork(game, moves_left, |step| only.is_empty() || only.contains(step), forks)?;
        }
        game.play("check invariants")
    }

    /// After how many ticks a move is made, with the only moves that are tried then, if not all.
    ///
    /// Any move lands on the next tick, and just before, on and just after each deadline. A timed
    /// action is also begun so that it ends there.
    fn moments(&self, census: &Census) -> BTreeMap<u32, BTreeSet<&'a str>> {
        let actions = census.actions.iter().filter_map(|work| work.ends);
        let ends = actions.chain(census.round.ends).map(|tick| census.tick.until(tick));
        let timers =
            census.players.iter().filter(|it| !it.away && !it.paused).filter_map(|it| it.time_left);
        let deadlines =
            ends.chain(timers).map(|ticks| ticks.0).filter(|&ticks| ticks <= self.cast.horizon());
        let near: Vec<_> = deadlines.flat_map(|ticks| ticks.saturating_sub(2)..=ticks).collect();

        let mut moments = BTreeMap::<_, BTreeSet<_>>::new();
        for (step, length) in &self.cast.timed {
            for start in near.iter().filter_map(|ticks| ticks.checked_sub(*length)) {
                moments.entry(start).or_default().insert(&**step);
            }
        }
        moments.extend(near.into_iter().chain([0]).map(|ticks| (ticks, BTreeSet::new())));
        moments
    }

    fn fork(
        &mut self,
        game: &mut Transcript,
        moves_left: u32,
        is_wanted: impl Fn(&str) -> bool,
        forks: &mut Vec<Branch>,
    ) -> Result<(), Mismatch> {
        let Some(moves_left) = moves_left.checked_sub(1) else { return Ok(()) };
        for step in self.moves(game).into_iter().filter(|step| is_wanted(step)) {
            let mut game = game.try_clone()?;
            match game.play(step) {
                Ok(()) => forks.push(Branch { game, moves_left }),
                Err(mismatch) => self.note(game, mismatch),
            }
        }
        Ok(())
    }

    /// The steps that could change anything now.
    fn moves(&self, game: &mut Transcript) -> Vec<String> {
        let census = game.census();
        let state = |name: &str| {
            census.players.iter().find(|it| it.name == name).map(|it| (it.id, it.state))
        };
        let is_mortal = |name: &str| state(name).is_some_and(|(_, state)| state != LifeState::Dead);
        let is_busy =
            |name: &str| census.actions.iter().any(|it| Some(it.by) == state(name).map(|it| it.0));
        let (lethal, mut moves) = (&self.cast.lethal, vec!["crash".to_owned()]);
        moves.extend(self.cast.has_rounds.then(|| "send /mission abandon".into()));
        for name in ["ana", "bo"].into_iter().filter(|name| is_mortal(name)) {
            moves.push(format!("send /damage {name} {lethal}"));
        }
        moves.extend(is_busy("bo").then(|| "send /damage bo 10".into()));

        for name in PLAYERS {
            if game.sim_mut().connected(name).is_none() {
                moves.push(format!("{name}: join"));
                continue;
            }
            if name != "cy" || is_busy(name) {
                moves.push(format!("{name}: quit"));
            }
            if is_busy(name) {
                moves.push(format!("{name}: stop"));
            } else if is_mortal("ana") {
                let steps = self.cast.timed.iter().map(|(step, _)| step);
                moves.extend(steps.filter(|step| step.starts_with(name)).cloned());
            }
            if name == "ana" && is_mortal(name) {
                moves.push("ana: give-up".into());
            }
        }
        moves
    }

    /// Keeps a failure, unless it only shows that the move could not be made.
    fn note(&mut self, game: Transcript, mismatch: Mismatch) {
        if let Some(fault) = mismatch.fault.clone() {
            self.findings.faults.entry(fault).or_insert((game, mismatch));
        }
    }
}

/// Two games with the same hash are on the same tick, and nobody could tell them apart.
fn hash_of(game: &Transcript, census: &Census) -> u64 {
    let mut hasher = DefaultHasher::new();
    let server = game.sim().host().map(|host| host.game());
    let statuses: Vec<_> = census.players.iter().map(|it| server?.status(it.id)).collect();
    format!("{census:?} {statuses:?}").hash(&mut hasher);
    hasher.finish()
}
