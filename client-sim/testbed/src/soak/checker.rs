//! Watches one game through its restarts and crashes, and remembers enough to say what happened.

use super::change::Change;
use super::invariants::Invariants;
use super::room::Room;
use super::{Checked, agreement, ensure};
use crate::Sim;
use crate::backend::MAIN;
use secondwind::{Census, Game};
use secondwind_protocol::{Event, Name, TICKS_PER_SECOND, Tick};
use serde_json::{Value, json};
use std::collections::VecDeque;

/// A cell that is edited often. It shows which tick's terrain a save holds.
pub(super) const PROBE: &str = "-7,150,-7";

/// How many lines of the story a failure tells.
const STORY_LINES: usize = 25;

/// The most ticks that a crash may lose while saves work.
const SAVE_EVERY: u64 = 5 * TICKS_PER_SECOND as u64;

/// Checks every tick and every restart of one game.
pub(super) struct Checker {
    invariants: Invariants,
    border: i32,
    /// Whether the rules let players shoot at each other.
    pub pvp: bool,
    /// Two players who deal each other a lethal hit on the coming tick.
    pub trade: Option<[Name; 2]>,
    /// The game and the probe after each tick, from tick 0.
    history: Vec<(Census, Value)>,
    /// The latest tick that must be on the disk.
    pub durable: Tick,
    /// How many events have been checked.
    checked: usize,
    story: VecDeque<String>,
}

fn game(sim: &Sim) -> &Game {
    sim.host().expect("a soak runs in memory, and its `main` never sleeps").game()
}

fn probe(sim: &mut Sim) -> Checked<Value> {
    Ok(sim.lookup(&format!("blocks.{PROBE}"))?)
}

impl Checker {
    pub fn new(sim: &mut Sim, rooms: &[Room]) -> Checked<Self> {
        let world = json!(game(sim).config());
        Ok(Self {
            invariants: Invariants::new(&world, rooms),
            border: world["border"].as_i64().unwrap_or_default() as i32,
            pvp: world["rules"]["combat"]["pvp"] == true,
            trade: None,
            history: vec![(game(sim).census(), probe(sim)?)],
            durable: Tick(0),
            checked: 0,
            story: VecDeque::new(),
        })
    }

    /// The game after the latest tick.
    pub fn census(&self) -> &Census {
        &self.history[self.history.len() - 1].0
    }

    /// Checks the tick that has just run. `command` is the one that it carried out, if any.
    pub fn check_tick(
        &mut self,
        sim: &mut Sim,
        command: Option<&str>,
        saves_work: bool,
    ) -> Checked {
        let words = Vec::from_iter(command.into_iter().flat_map(|text| text.split(' ')));
        let gift = match words[..] {
            ["give", to, item, count] => count.parse().ok().map(|count| (to, item, count)),
            _ => None,
        };
        let (before, _) = &self.history[self.history.len() - 1];
        let after = game(sim).census();
        let trade = self.trade.take();
        let change = Change {
            before,
            events: &sim.events()[self.checked..],
            after: &after,
            gift,
            teleported: if let ["tp", who, ..] = words[..] { Some(who) } else { None },
            operator_built: matches!(words[..], ["fill" | "setblock", ..]),
            reassigned: matches!(words[..], ["team" | "class", ..]) || game(sim).hooks_acted(),
            operator_staged: matches!(words[..], ["stage", ..]),
            trade: trade.as_ref(),
            game: game(sim),
            border: self.border,
        };
        self.invariants.check(&change)?;

        let urgent = |event: &Event| {
            matches!(event, Event::Downed { .. } | Event::Revived { .. } | Event::Died { .. })
        };
        let may_lose = if change.has(urgent) { 0 } else { SAVE_EVERY };
        if saves_work {
            self.durable = self.durable.max(Tick(after.tick.0.saturating_sub(may_lose)));
        }
        self.history.push((after, probe(sim)?));
        self.log_events(sim);
        Ok(())
    }

    /// Goes back to the tick that the save claims to be. The next tick is checked against that, so
    /// a save that mixes two ticks breaks an invariant there.
    pub fn check_restart(&mut self, sim: &mut Sim) -> Checked {
        let restored = sim.now().0;
        let saved = self.durable.0;
        let in_range = (saved..=self.census().tick.0).contains(&restored);
        ensure!(in_range, "tick {saved} should have been saved, and the save has tick {restored}");
        self.history.truncate(restored as usize + 1);
        self.invariants.restart(Tick(restored));
        let is = probe(sim)?;
        let was = &self.history[restored as usize].1;
        ensure!(is == *was, "the save has {is} at {PROBE}, where its tick had {was}");
        Ok(())
    }

    /// Lets every client that is playing catch up, and compares it with the server. Returns how
    /// many there were.
    pub fn check_clients(sim: &mut Sim) -> Checked<u64> {
        let mut compared = 0;
        for bot in 0..sim.bots.len() {
            let name = sim.bots[bot].name.clone();
            let is_here = sim.bots[bot].match_code() == MAIN;
            if is_here && sim.bots[bot].client.is_playing() && sim.client(&name)?.is_playing() {
                agreement::check(game(sim), &name, sim.bots[bot].client.view())?;
                compared += 1;
            }
        }
        Ok(compared)
    }

    /// Adds a line to what a failure will report.
    pub fn log(&mut self, line: String) {
        if self.story.len() == STORY_LINES {
            self.story.pop_front();
        }
        self.story.push_back(line);
    }

    /// The last events and faults.
    pub fn story(mut self, sim: &Sim) -> Vec<String> {
        self.log_events(sim);
        self.story.into()
    }

    fn log_events(&mut self, sim: &Sim) {
        let fresh = &sim.events()[self.checked..];
        self.checked += fresh.len();
        for event in fresh {
            self.log(event.to_string());
        }
    }
}
