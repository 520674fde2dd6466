//! Plays a recording again, and checks each tick against it.

use super::difference::{Difference, differences};
use super::format::{self, Entry, FORMAT, Header, STATE_EVERY, TickLine, Versions};
use super::lines::{Lines, ReplayError};
use super::timeline::Timeline;
use crate::scripts;
use secondwind_game::{Fingerprint, Game, Hooks, RULES_VERSION, WorldConfig};
use secondwind_protocol::{Stamped, Tick, Ticks};
use std::io::BufRead;
use std::sync::Arc;

/// A recording being played again.
#[derive(Debug)]
pub struct Replay<R> {
    lines: Lines<R>,
    game: Game,
    /// Whether the game has another world than the recorded one.
    is_changed: bool,
    /// The hooks in Rust that the caller has given, and how many of them the game has so far.
    added_hooks: Vec<Arc<dyn Hooks>>,
    hooks_in_play: usize,
    rules_version: u32,
    position: Tick,
    hash: String,
    mismatch: Option<Mismatch>,
    timeline: Option<Timeline>,
}

/// How a tick differs from its recording.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mismatch {
    /// The parts of the game that differ, in words. One in 256 is missed.
    pub parts: Vec<&'static str>,
    /// The events that the tick has now.
    pub events: Vec<Stamped>,
}

impl<R: BufRead> Replay<R> {
    /// Reads the header, and restores the starting state.
    pub fn open(source: R) -> Result<Self, ReplayError> {
        Self::start(source, None)
    }

    /// The same, but the orders are played under `world`, and no tick is checked. The recorded name
    /// and seed stay.
    pub fn open_under(source: R, world: &WorldConfig) -> Result<Self, ReplayError> {
        Self::start(source, Some(world))
    }

    fn start(source: R, changed: Option<&WorldConfig>) -> Result<Self, ReplayError> {
        let mut lines = Lines::open(source)?;
        if !lines.advance()? {
            return Err(lines.bad("the recording was cut short before its header was whole"));
        }
        let Versions { secondwind_recording: format, rules_version } = lines.parse()?;
        if !(1..=FORMAT).contains(&format) {
            return Err(lines.bad(format!(
                "the recording has format {format}, and this build reads formats 1 to {FORMAT}"
            )));
        }
        let Header { world, save, .. } = lines.parse()?;
        let world = changed.map_or(world.clone(), |changed| changed.standing_in_for(&world).into());
        world.validate().map_err(|why| lines.bad(why))?;
        let game = Game::restore(world, &save).map_err(|why| lines.bad(why))?;
        let mut replay = Self {
            lines,
            position: game.now(),
            game,
            is_changed: changed.is_some(),
            added_hooks: Vec::new(),
            hooks_in_play: 0,
            rules_version,
            hash: String::new(),
            mismatch: None,
            timeline: None,
        };
        replay.start_hooks()?;
        Ok(replay)
    }

    /// Gives it the hooks in Rust that the recorded game had. A recording holds its world's scripts,
    /// but it cannot hold those.
    #[must_use]
    pub fn with_hooks(mut self, hooks: &[Arc<dyn Hooks>]) -> Self {
        self.added_hooks.extend_from_slice(hooks);
        self
    }

    fn start_hooks(&mut self) -> Result<(), ReplayError> {
        let hooks = scripts::start(self.game.config(), &self.added_hooks[..self.hooks_in_play]);
        self.game.set_hooks(hooks.map_err(|why| self.lines.bad(why))?);
        Ok(())
    }

    /// The recording's rules version and this build's, if they differ. It then plays under this
    /// build's rules, and its hashes are not checked, since a mismatch would mean nothing.
    pub fn other_rules(&self) -> Option<(u32, u32)> {
        (self.rules_version != RULES_VERSION).then_some((self.rules_version, RULES_VERSION))
    }

    /// Plays and checks the next tick, and returns its events. `None` after the last whole tick.
    pub fn next_tick(&mut self) -> Result<Option<Vec<Stamped>>, ReplayError> {
        while self.lines.advance()? {
            match self.lines.parse()? {
                Entry::Tick(line) => return self.tick(line).map(Some),
                other => self.change_game(other)?,
            }
        }
        Ok(None)
    }

    /// Carries out what came between two ticks.
    fn change_game(&mut self, entry: Entry) -> Result<(), ReplayError> {
        match entry {
            Entry::Tick(_) | Entry::State(_) => return Ok(()),
            Entry::Reload(recorded) => {
                let world = if self.is_changed { self.game.config().clone() } else { recorded };
                world.validate().map_err(|why| self.lines.bad(why))?;
                self.game.reconfigure(world).map_err(|why| self.lines.bad(why))?;
                self.start_hooks()?;
            }
            Entry::Reset(seed) => {
                self.game = self.game.afresh(seed).map_err(|why| self.lines.bad(why))?;
                self.start_hooks()?;
            }
            Entry::Dice(seed) => self.game.give_dice(seed),
            Entry::Hooks(names) if names.len() > self.added_hooks.len() => {
                return Err(self.lines.bad(format!(
                    "the game had hooks in Rust, {names:?}, so only a program that gives them to \
                     `Replay::with_hooks` can play it"
                )));
            }
            Entry::Hooks(names) => {
                self.hooks_in_play = names.len();
                self.start_hooks()?;
            }
        }
        self.timeline.iter_mut().for_each(Timeline::note_cut);
        Ok(())
    }

    fn tick(&mut self, mut line: TickLine) -> Result<Vec<Stamped>, ReplayError> {
        let now = self.game.now();
        if line.n.0.checked_sub(1) != Some(now.0) {
            return Err(self.lines.bad(format!("tick {} cannot follow tick {}", line.n.0, now.0)));
        }
        let orders = line.take_orders();
        if let Some(timeline) = &mut self.timeline {
            timeline.push(&self.game, orders.clone());
        }
        let report = self.game.tick(&orders, |_| {});
        self.timeline.iter_mut().for_each(|timeline| timeline.mark(&report));
        self.position.0 += 1;

        let fingerprint = self.game.fingerprint(&report);
        let hash = format::hash(fingerprint.bytes());
        self.hash = hex::encode(hash);
        let events = report.events.into_iter().map(|(_, event)| event).collect();
        let is_checked = !self.is_changed && self.other_rules().is_none();
        if hash == line.hash || !is_checked || self.mismatch.is_some() {
            return Ok(events);
        }
        let hashes = format::hash_parts(&fingerprint).into_iter().zip(line.parts);
        let parts = hashes.zip(Fingerprint::PARTS).filter(|((now, recorded), _)| now != recorded);
        self.mismatch = Some(Mismatch { parts: parts.map(|(_, part)| part).collect(), events });
        let (recorded, got) = (hex::encode(line.hash), self.hash.clone());
        Err(ReplayError::Differs { tick: self.position, recorded, got })
    }

    /// How the first tick that differed did so. Later ticks are played without being checked.
    pub fn mismatch(&self) -> Option<&Mismatch> {
        self.mismatch.as_ref()
    }

    /// Plays on to the next tick whose whole state was recorded, which is at most ten seconds away,
    /// and compares the game with that. `None` if the recording has no such tick.
    pub fn compare_next_state(&mut self) -> Result<Option<Vec<Difference>>, ReplayError> {
        let latest = self.position.0.saturating_add(STATE_EVERY);
        while self.position.0 <= latest && self.lines.advance()? {
            match self.lines.parse()? {
                Entry::State(state) => return Ok(Some(differences(&state, &self.game.state()))),
                Entry::Tick(line) => drop(self.tick(line)?),
                Entry::Reset(_) => break,
                other => self.change_game(other)?,
            }
        }
        Ok(None)
    }

    /// The latest tick that has been played. It is the game's own until a `reset`, through which it
    /// counts on.
    pub fn position(&self) -> Tick {
        self.position
    }

    /// Keeps the last `kept` of the ticks that it plays from now on, for [`Self::take_timeline`].
    #[doc(hidden)]
    pub fn keep_timeline(&mut self, kept: Ticks) {
        self.timeline = Some(Timeline::new(&self.game, kept));
    }

    /// The ticks that have been kept.
    #[doc(hidden)]
    pub fn take_timeline(&mut self) -> Option<Timeline> {
        self.timeline.take()
    }

    /// The game as the latest tick left it.
    #[doc(hidden)]
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The latest tick's state hash, in hex.
    pub fn hash(&self) -> &str {
        &self.hash
    }

    /// Whether, now that it has played out, it ended in the middle of a line.
    pub fn was_cut_short(&self) -> bool {
        self.lines.was_cut_short
    }
}
