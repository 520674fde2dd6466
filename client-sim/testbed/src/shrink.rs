//! Cuts a failing scenario down, for as long as it still fails in the same way.

use crate::Scenario;
use crate::scenario::{Draft, ticks_of, wait};
use std::collections::BTreeSet;
use std::iter::repeat;

/// The most scenarios that are tried for one failure. What is left by then is the result.
const MOST_TRIES: u32 = 20_000;
/// How many seeds bots get to find a fault again by themselves, and how many more ticks.
const LUCKY_SEEDS: u32 = 16;
const LUCKY_TICKS: u32 = 400;

/// The smallest draft found that has `fault` too, or `None` if `draft` itself does not.
pub(crate) fn shrink(draft: &Draft, fault: &str) -> Option<Draft> {
    let mut shrinker = Shrinker { best: Draft::default(), fault, tried: BTreeSet::new() };
    if !shrinker.accept(draft.clone()) {
        return None;
    }
    loop {
        let before = shrinker.best.clone();
        shrinker.drop_kinds();
        shrinker.drop_runs(|draft| &mut draft.steps, |step| ticks_of(step).is_none());
        shrinker.drop_runs(|draft| &mut draft.steps, |_| true);
        shrinker.drop_runs(|draft| &mut draft.keys, |_| true);
        shrinker.shorten_waits();
        // Plainer steps are slower to shrink, since each takes a tick that the next may count on.
        if shrinker.best == before {
            shrinker.reword();
        }
        if shrinker.best == before {
            shrinker.keep_only_ticks();
        }
        if shrinker.best == before {
            shrinker.drop_by_luck();
        }
        if shrinker.best == before {
            return Some(before);
        }
    }
}

struct Shrinker<'a> {
    best: Draft,
    fault: &'a str,
    /// The text of each scenario that has been run.
    tried: BTreeSet<String>,
}

impl Shrinker<'_> {
    /// Runs `draft`. If it has the fault, it becomes the best, without whatever comes after that.
    fn accept(&mut self, mut draft: Draft) -> bool {
        std::mem::take(&mut draft.steps).into_iter().for_each(|step| draft.push(step));
        let text = draft.text();
        if self.tried.len() >= MOST_TRIES as usize || !self.tried.insert(text.clone()) {
            return false;
        }
        let failure = Scenario::parse(Draft::FILE, &text).ok().and_then(|it| it.first_failure());
        let Some((index, waited, _)) =
            failure.filter(|it| it.2.fault.as_deref() == Some(self.fault))
        else {
            return false;
        };
        draft.steps.truncate(index + 1);
        if let Some(last) = draft.steps.get_mut(index).filter(|step| ticks_of(step).is_some()) {
            *last = wait(waited);
        }
        self.best = draft;
        true
    }

    /// Tries the best with its steps rewritten. A step that `rewrite` turns into `None` is dropped.
    fn try_steps(&mut self, rewrite: impl Fn(usize, &str) -> Option<String>) -> bool {
        let steps = self.best.steps.iter().enumerate().filter_map(|(at, step)| rewrite(at, step));
        self.accept(Draft { steps: steps.collect(), ..self.best.clone() })
    }

    /// Tries to do without the other matches, each player, and each kind of step.
    fn drop_kinds(&mut self) {
        let mut alone = self.best.clone();
        alone
            .keys
            .retain(|key| !key.starts_with("matches ") && !key.starts_with("close_when_empty "));
        alone.steps.iter_mut().for_each(|step| *step = step.replace(" --match main", ""));
        alone.steps.retain(|step| !step.contains("match ") && !step.contains("--private"));
        self.accept(alone);

        let has = |step: &str, word: &str| step.split([' ', ':']).any(|other| other == word);
        let firsts = self.best.steps.iter().flat_map(|step| {
            let mut words =
                step.trim_start_matches("send ").split([' ', ':']).filter(|it| !it.is_empty());
            [words.next(), words.next().filter(|_| step.contains(": "))]
        });
        let kinds = firsts.flatten().filter(|kind| *kind != "wait");
        let kinds: BTreeSet<String> = kinds.map(String::from).collect();
        // What a behaviour does depends on all that came before, so a game that keeps one stays long.
        for kind in ["behave"].into_iter().chain(kinds.iter().map(String::as_str)) {
            self.try_steps(|_, step| (!has(step, kind)).then(|| step.to_owned()));
        }
    }

    /// Tries to drop runs of the lines that `may_go`: halves, then quarters, down to single lines.
    fn drop_runs(&mut self, lines: fn(&mut Draft) -> &mut Vec<String>, may_go: fn(&str) -> bool) {
        let mut length = lines(&mut self.best).len();
        while length > 1 {
            length = length.div_ceil(2);
            // From the end, so that a success leaves the places of those still to try as they were.
            for start in (0..lines(&mut self.best).len()).step_by(length).rev() {
                let mut draft = self.best.clone();
                let end = lines(&mut draft).len().min(start + length);
                if lines(&mut draft).extract_if(start.min(end)..end, |it| may_go(it)).count() > 0 {
                    self.accept(draft);
                }
            }
        }
    }

    /// Tries to take ticks off each wait, or to move all of them to the next.
    fn shorten_waits(&mut self) {
        for index in (0..self.best.steps.len()).rev() {
            let ticks =
                |shrinker: &Self| shrinker.best.steps.get(index).and_then(|it| ticks_of(it));
            let mut cut = ticks(self).unwrap_or(0).saturating_sub(1);
            while let Some(ticks) = ticks(self).filter(|&ticks| cut > 0 && ticks > 1) {
                let shorter = wait(ticks - cut.min(ticks - 1));
                if !self
                    .try_steps(|at, step| Some(if at == index { &shorter } else { step }.into()))
                {
                    cut /= 2;
                }
            }
            let mut draft = self.best.clone();
            let next =
                (index + 1..draft.steps.len()).find(|&at| ticks_of(&draft.steps[at]).is_some());
            if let Some(next) = next.filter(|_| ticks(self).is_some()) {
                draft.steps[index..next].rotate_left(1);
                self.accept(draft);
            }
        }
    }

    /// Tries a wait in the place of each step, which may be there only for the tick that it takes.
    fn keep_only_ticks(&mut self) {
        for index in (0..self.best.steps.len()).rev() {
            if self.best.steps.get(index).is_some_and(|step| ticks_of(step).is_none()) {
                self.try_steps(|at, step| Some(if at == index { wait(1) } else { step.into() }));
            }
        }
    }

    /// Tries to drop a step that may only have steered a bot's dice. Under other seeds, and with more
    /// time, the bots may come to the same fault without it.
    fn drop_by_luck(&mut self) {
        let steps = &self.best.steps;
        let has_dice = steps.iter().any(|step| step.contains(": behave "));
        let indices = (0..steps.len()).filter(|&at| has_dice && ticks_of(&steps[at]).is_none());
        let indices = Vec::from_iter(indices.rev());
        for (seed, &index) in (0..LUCKY_SEEDS).flat_map(|seed| repeat(seed).zip(&indices)) {
            let mut draft = self.best.clone();
            draft.steps.remove(index);
            draft.steps.pop_if(|last| last == "check invariants");
            draft.steps.push(wait(LUCKY_TICKS));
            if seed > 0 {
                draft.steps.iter_mut().for_each(|step| *step = without_seed(step).into());
                draft.set(&format!("seed={seed}"));
            }
            if self.accept(draft) {
                return;
            }
        }
    }

    /// Tries each step as a person would write it: with no seed, and with a tick of its own.
    fn reword(&mut self) {
        for index in (0..self.best.steps.len()).rev() {
            self.try_steps(|at, step| {
                Some(if at == index { without_seed(step) } else { step }.into())
            });
            let plain = self.best.steps.get(index).and_then(|step| step.strip_prefix("send "));
            let Some(plain) = plain.map(String::from) else { continue };
            // The fix may well be to refuse the last command, which only `send` allows.
            let is_last = self.best.steps[index + 1..].iter().all(|it| ticks_of(it).is_some());
            if is_last && plain.starts_with('/') {
                continue;
            }
            let reworded = |at, step: &str| if at == index { plain.clone() } else { step.into() };
            let takes_the_next_tick =
                |at, step: &str| match ticks_of(step).filter(|_| at == index + 1) {
                    Some(ticks) => (ticks > 1).then(|| wait(ticks - 1)),
                    None => Some(reworded(at, step)),
                };
            if !self.try_steps(takes_the_next_tick) {
                self.try_steps(|at, step| Some(reworded(at, step)));
            }
        }
    }
}

fn without_seed(step: &str) -> &str {
    step.split_once(" --seed ").map_or(step, |(plain, _)| plain)
}
