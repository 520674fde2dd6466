//! Hands out the matches' turns, and takes them back.

use super::Router;
use super::news::Happening;
use super::record::MatchChanges;
use super::running::Cause;
use super::slot::{Ending, GameState, Match};
use super::turn::{FinishedTurn, Start, Turn, TurnResult, Work};
use crate::dice::DiceSource;
use crate::handle::MatchKey;
use crate::host::{GameChanges, Step};
use secondwind_game::RestoreError;
use secondwind_protocol::{Farewell, Ticks};
use std::time::Duration;

impl Router {
    pub fn pass_time(&mut self, elapsed: Duration) {
        self.all_running().for_each(|running| running.pass_time(elapsed));
    }

    /// Makes a step due in every match. Returns how many are too far behind to take it.
    pub fn begin_step(&mut self) -> u64 {
        let (mut skipped, mut stuck) = (0, Vec::new());
        for (key, Match { running, span, .. }) in &mut self.matches {
            let Some(running) = running else { continue };
            skipped += u64::from(running.fall_due(span));
            stuck.extend(running.is_stuck().then_some(key));
        }
        for key in stuck {
            let text = "the match has stopped responding";
            let ending = Ending::new("stuck", Farewell::MatchClosed, text, false);
            self.fail_with(key, "it stopped responding, and its thread is left behind", ending);
        }
        skipped
    }

    /// Whether a frozen match has a command to answer.
    pub fn wants_step(&self) -> bool {
        self.matches.values().any(|it| it.running.as_ref().is_some_and(|it| it.wants_step()))
    }

    /// Makes a step due in those matches.
    pub fn hurry(&mut self) {
        self.all_running().for_each(|running| running.hurry());
    }

    /// Has every running match hand over its unsaved rows. Returns a number for [`Self::has_saved`].
    pub fn ask_for_save(&mut self) -> u64 {
        self.latest_save += 1;
        self.latest_save
    }

    pub fn has_saved(&self, number: u64) -> bool {
        self.matches.values().all(|it| match &it.running {
            _ if it.must_stop => false,
            Some(running) => running.saved >= number,
            None => !matches!(it.game, GameState::Away),
        })
    }

    pub fn has_turns(&self) -> bool {
        self.matches.values().any(|it| has_turn(it, self.latest_save))
    }

    /// How many matches have a turn that has not come back.
    pub fn turns_away(&self) -> usize {
        self.matches.values().filter(|it| matches!(it.game, GameState::Away)).count()
    }

    /// Whether a match that is not away has yet to run a step that is due.
    pub fn has_steps_due(&self) -> bool {
        let is_due = |it: &Match| it.running.as_ref().is_some_and(|running| running.is_due());
        self.matches.values().any(|it| is_due(it) && has_turn(it, self.latest_save))
    }

    pub fn take_turns(&mut self) -> Vec<Turn> {
        let ready = self.matches.iter().filter(|(_, it)| has_turn(it, self.latest_save));
        let ready: Vec<_> = ready.map(|(key, _)| key).collect();
        ready.into_iter().filter_map(|key| self.take_turn(key)).collect()
    }

    /// A match's next turn, unless its game is away or asleep.
    pub fn take_turn(&mut self, key: MatchKey) -> Option<Turn> {
        let it = self.matches.get_mut(key)?;
        let game = std::mem::replace(&mut it.game, GameState::Away);
        let work = match (game, &mut it.running, &it.world) {
            (GameState::Host(host), ..) if it.must_stop && self.is_stopped => Work::Stop(host),
            (GameState::Host(host), ..) if it.must_stop => Work::Sleep(host),
            (GameState::Host(host), Some(running), _) => {
                let play = running.take_work(host.has_ticks_to_run(), self.latest_save);
                Work::Play(host, play)
            }
            (GameState::Rows(rows), Some(_), Ok(world)) => Work::Start(Box::new(Start {
                world: world.config.clone(),
                rows,
                opening: self.settings.opening.take(),
                hold: Ticks::from_seconds(self.settings.hold_after_restart.as_secs_f64()),
                spectator_delay: Ticks::from_seconds(self.settings.spectator_delay.as_secs_f64()),
                hooks: self.settings.hooks.clone(),
                frozen: self.settings.frozen,
                dice: self.dice.as_mut().map(DiceSource::split),
                record: self.settings.record,
                code: self.default.is_none().then(|| it.record.code.clone()),
            })),
            (game, ..) => {
                it.game = game;
                return None;
            }
        };
        Some(Turn { key, span: it.span.clone(), work })
    }

    /// Takes back a match's game and its changed rows. Returns the rest of its step, unless the
    /// match has been deleted or given up on meanwhile.
    pub fn finish_turn(&mut self, turn: FinishedTurn) -> Result<Option<Step>, RestoreError> {
        let FinishedTurn { key, mut step, result } = turn;
        let Some(it) = self.matches.get_mut(key).filter(|it| matches!(it.game, GameState::Away))
        else {
            return Ok(None);
        };
        let mut has_started = false;
        it.game = match result {
            TurnResult::CannotStart(error) => return Err(error),
            TurnResult::Running(host, status) => {
                has_started = status.has_started;
                if let Some(running) = it.running.as_mut().filter(|_| !it.must_stop) {
                    running.finish_turn(status, step.ticks, self.is_draining);
                }
                GameState::Host(host)
            }
            TurnResult::Asleep { rows, players } => {
                let kept = players.into_iter().filter(|name| !it.record.to_forget.contains(name));
                kept.for_each(|name| _ = it.players.entry(name).or_insert(0));
                it.must_stop = false;
                GameState::Rows(rows)
            }
            TurnResult::Stopped => {
                it.must_stop = false;
                GameState::Gone
            }
        };
        if let (Ok(world), Some(reloaded)) = (&mut it.world, step.reloaded.take()) {
            world.config = reloaded;
        }
        if has_started {
            self.tell(key, Happening::Started);
        }
        let (events, recording) =
            (std::mem::take(&mut step.events), std::mem::take(&mut step.recording));
        if !events.is_empty() || !recording.is_empty() {
            self.tell(key, Happening::Stepped { events, recording });
        }
        if let Some(changes) = step.save.take() {
            self.save_game(key, changes, step.was_reset);
        }
        Ok(Some(step))
    }

    fn save_game(&mut self, key: MatchKey, changes: GameChanges, was_reset: bool) {
        let GameChanges { rows, downed, forgotten } = changes;
        let it = &mut self.matches[key];
        self.has_new_downs |= std::mem::replace(&mut it.downed, downed) != it.downed;
        let changes = MatchChanges { record: None, clears_game: was_reset, game: rows };
        self.unsaved.entry(it.number).or_default().merge(changes);
        let before = it.record.to_forget.len();
        it.record.to_forget.retain(|name| !was_reset && !forgotten.contains(name));
        if it.record.to_forget.len() != before {
            self.save_record(key);
        }
        if was_reset {
            self.matches[key].players.clear();
            self.tell(key, Happening::Reset);
        }
    }

    /// Ends a match if its players have left, or the server has drained it.
    pub fn end_if_due(&mut self, key: MatchKey) {
        let (wait, is_draining) = (self.settings.close_empty_after, self.is_draining);
        if let Some(ending) = self.matches.get(key).and_then(|it| it.ending(wait, is_draining)) {
            self.end(key, ending);
        }
    }

    /// Gives up on a match whose turn will never come back whole. Its last save stays.
    pub fn fail(&mut self, key: MatchKey, why: &str) {
        let running = self.matches.get(key).and_then(|it| it.running.as_ref());
        let never_ran = running.is_some_and(|it| it.cause != Cause::Woken && it.round.is_none());
        let text = "the match has failed, through a fault in the server";
        self.fail_with(key, why, Ending::new("failed", Farewell::MatchClosed, text, never_ran));
    }

    fn fail_with(&mut self, key: MatchKey, why: &str, ending: Ending) {
        let Some(it) = self.matches.get_mut(key) else { return };
        tracing::error!(id = &*it.record.code, why, "a match has failed");
        (it.world, it.game, it.must_stop) = (Err(why.to_owned()), GameState::Gone, false);
        self.end(key, ending);
    }
}

fn has_turn(it: &Match, latest_save: u64) -> bool {
    match (&it.game, &it.running) {
        (GameState::Host(_), _) if it.must_stop => true,
        (GameState::Host(host), Some(running)) => {
            running.has_work(latest_save) || host.has_ticks_to_run()
        }
        (GameState::Rows(_), Some(_)) => it.world.is_ok(),
        _ => false,
    }
}
