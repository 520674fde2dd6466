//! Checks every tick of a server: each of its matches, and what must hold across them.

use super::history::History;
use super::{Checked, ensure};
use crate::events::EventLog;
use secondwind::{Census, ServerCore};
use secondwind_protocol::{Event, Name};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A second login ends the first on the next tick.
const MOST_TICKS_IN_TWO: u32 = 2;

#[derive(Clone)]
pub(crate) struct Checker {
    /// By each match's code.
    matches: BTreeMap<Name, History>,
    /// The codes of those that ran the latest tick.
    running: Vec<Name>,
    /// For how many ticks running each name has been online in two matches.
    ticks_in_two: BTreeMap<Name, u32>,
}

impl Checker {
    pub fn new(server: &ServerCore, events: &EventLog) -> Self {
        let hosts = server.hosts();
        let matches =
            hosts.map(|(code, host)| (code.clone(), History::new(host.game(), events.of(code))));
        Self { matches: matches.collect(), running: Vec::new(), ticks_in_two: BTreeMap::new() }
    }

    /// A match after its latest tick.
    pub fn census(&self, code: &str) -> Option<&Arc<Census>> {
        Some(self.matches.get(code)?.census())
    }

    /// Whether a match's latest tick must be on the disk.
    pub fn is_saved(&self, code: &str) -> bool {
        self.matches.get(code).is_some_and(History::is_saved)
    }

    /// Notes that every match has been saved.
    pub fn note_save(&mut self) {
        self.matches.values_mut().for_each(History::note_save);
    }

    /// Notes that the server has stopped, and that what it had not saved is lost.
    pub fn note_crash(&mut self) {
        self.matches.values_mut().for_each(History::note_crash);
    }

    /// Notes that an account has been deleted, and that no crash can bring it back.
    pub fn note_deletion(&mut self, name: &str) {
        self.matches.values_mut().for_each(|history| history.note_deletion(name));
    }

    /// Notes that an operator has closed a match.
    pub fn note_closing(&mut self, code: &str) {
        self.matches.retain(|other, _| !other.eq_ignore_ascii_case(code));
    }

    /// Checks the tick that has just run.
    pub fn check_tick(
        &mut self,
        server: &ServerCore,
        events: &EventLog,
        saves_work: bool,
    ) -> Checked {
        let ran_before = std::mem::take(&mut self.running);
        for (code, host) in server.hosts() {
            let (game, log) = (host.game(), events.of(code));
            self.running.push(code.clone());
            // Each login overlaps the one before it, so a row of them is no single stay in two.
            for stamped in log.events.iter().rev().take_while(|it| it.tick == game.now()) {
                if let Event::Joined { player } = &stamped.event {
                    self.ticks_in_two.remove(player);
                }
            }
            match self.matches.get_mut(code) {
                Some(history) => history.check_tick(game, log, saves_work)?,
                None => _ = self.matches.insert(code.clone(), History::new(game, log)),
            }
        }
        if self.running != ran_before {
            self.check_who_stopped(server, saves_work)?;
        }
        self.nobody_plays_in_two()
    }

    fn check_who_stopped(&mut self, server: &ServerCore, saves_work: bool) -> Checked {
        let listing = server.listing();
        ensure!(listing.matches.len() <= listing.limit, "more matches run than there is room for");
        let is_listed =
            |code: &Name| listing.matches.iter().chain(&listing.sleeping).any(|it| it.id == *code);
        for (code, history) in
            self.matches.iter_mut().filter(|(code, _)| !self.running.contains(code))
        {
            ensure!(
                is_listed(code) || !history.must_last(),
                "`{code}` has no rounds, and was deleted"
            );
            if saves_work {
                history.note_save();
            }
        }
        self.matches.retain(|code, _| is_listed(code));
        Ok(())
    }

    fn nobody_plays_in_two(&mut self) -> Checked {
        let earlier = std::mem::take(&mut self.ticks_in_two);
        let running = self.running.iter().filter(|_| self.running.len() > 1);
        let players =
            running.filter_map(|code| self.matches.get(code)).flat_map(|it| &it.census().players);
        let mut online: Vec<_> =
            players.filter(|it| it.online && !it.bot).map(|it| &it.name).collect();
        online.sort();
        for name in online.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]) {
            let ticks = earlier.get(name).map_or(1, |ticks| ticks + 1);
            ensure!(ticks <= MOST_TICKS_IN_TWO, "{name} is playing in two matches");
            self.ticks_in_two.insert(name.clone(), ticks);
        }
        Ok(())
    }
}
