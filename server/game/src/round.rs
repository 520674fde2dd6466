//! Rounds: how one starts, how it ends, and how the next gets a fresh world.

use crate::Game;
use crate::life::{Life, Return};
use crate::npc::{Origin, Revenant};
use crate::presence::Seat;
use crate::stage::Progress;
use crate::stats::add_one;
use secondwind_protocol::{
    BlockPos, EndReason, Event, Name, RoundOutcome, RoundStatus, Tick, Ticks,
};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// All that a new round forgets. A world without rounds has one that never starts or ends.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Round {
    /// How many have started.
    pub number: u32,
    pub state: RoundState,
    pub places_used: u32,
    /// Deaths by team. The pool of lives is worked out from them.
    pub deaths: BTreeMap<Name, u32>,
    pub wiped: BTreeSet<Name>,
    /// When revives stop, or stopped.
    pub no_revives: Option<NoRevives>,
    pub progress: Progress,
    pub pads_used: Vec<BlockPos>,
    /// NPCs killed, by kind.
    pub kills: BTreeMap<Name, u32>,
    pub revenants: Vec<Revenant>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RoundState {
    /// Nobody has joined it yet.
    #[default]
    Unstarted,
    Running {
        /// As it was last judged.
        status: RoundStatus,
        /// When it fails, if everyone stays unconscious.
        grace_ends: Option<Tick>,
    },
    /// Final: nothing that happens now changes the result.
    Over { outcome: RoundOutcome, reason: EndReason, next: Tick },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum NoRevives {
    From(Tick),
    Now,
}

impl Round {
    pub fn is_over(&self) -> bool {
        matches!(self.state, RoundState::Over { .. })
    }

    pub fn is_wiped(&self, team: &str) -> bool {
        self.wiped.contains(team)
    }

    pub fn revives_work(&self) -> bool {
        self.no_revives != Some(NoRevives::Now)
    }

    pub fn count_death(&mut self, team: Name) {
        if matches!(self.state, RoundState::Running { .. }) {
            add_one(self.deaths.entry(team).or_default());
        }
    }
}

impl Game {
    /// Puts a fresh world's NPCs and supplies in it.
    pub(crate) fn populate(&mut self) {
        let world = self.world.clone();
        for spawn in &world.spawns {
            self.spawn_npcs(spawn, Origin::World(spawn.respawn_seconds.map(|wait| wait.ticks())));
        }
        self.lay_supplies(&world.supplies);
    }

    /// A round starts with its first player.
    pub(crate) fn open_round(&mut self) {
        if self.world.rules.round.enabled && self.round.state == RoundState::Unstarted {
            add_one(&mut self.round.number);
            self.round.state =
                RoundState::Running { status: RoundStatus::Active, grace_ends: None };
            self.announce(Event::RoundStarted);
        }
    }

    /// The last phase of a tick. A win is looked for before a wipe.
    pub(crate) fn judge_round(&mut self) {
        match self.round.state {
            RoundState::Over { next, .. } if next <= self.now => self.next_round(),
            RoundState::Over { .. } => {}
            RoundState::Unstarted | RoundState::Running { .. } => {
                self.advance_stages();
                self.judge_teams();
                self.judge_consciousness();
            }
        }
        self.stop_revives_when_due();
    }

    /// Ends a running round. `winner` makes it a win.
    pub(crate) fn end_round(&mut self, reason: EndReason, winner: Option<Name>) {
        if !matches!(self.round.state, RoundState::Running { .. }) {
            return;
        }
        let outcome = if winner.is_some() { RoundOutcome::Won } else { RoundOutcome::Failed };
        let next = self.now + self.world.rules.round.restart_seconds.ticks().max(Ticks(1));
        self.round.state = RoundState::Over { outcome, reason, next };
        self.report.save_now = true;
        let members =
            self.players.iter().filter(|player| matches!(player.seat, Seat::Held | Seat::Lapsed));
        let left =
            members.filter(|player| Some(&player.team) == winner.as_ref() && !player.stands());
        let left_behind = left.map(|player| player.name.clone()).collect();
        self.announce(Event::RoundEnded { outcome, reason, team: winner, left_behind });
    }

    fn next_round(&mut self) {
        // Those who had to watch are first in line.
        let mut waiting = self.players.ids(|player| player.is_online());
        waiting.sort_by_key(|&id| self.players[id].seat != Seat::Watching);
        for id in self.players.ids(|player| player.seat != Seat::None) {
            self.unseat(id);
        }
        self.set_revives(true);
        for id in self.npcs.ids(|_| true) {
            self.remove_npc(id);
        }
        self.recheck_channels();
        self.projectiles.clear();
        self.ground.clear();
        self.terrain.reset();
        self.round = Round { number: self.round.number, ..Round::default() };
        self.populate();
        for id in waiting {
            self.open_round();
            if self.admit(id) {
                self.announce(Event::Respawned { player: self.label(id) });
            }
        }
    }

    /// The rules no longer have rounds, so nobody can be left waiting for the next.
    pub(crate) fn stop_playing_rounds(&mut self) {
        self.round.state = RoundState::Unstarted;
        self.round.wiped.clear();
        for id in self.players.ids(|player| matches!(player.life, Life::Dead(_))) {
            self.transition(id, Life::Dead(Return::At(self.now)));
            if self.players[id].seat == Seat::Watching && self.players[id].is_online() {
                self.admit(id);
            }
        }
        self.players.ids(|_| true).into_iter().for_each(|id| self.settle(id));
    }

    /// Switches revives on at once, or off after the warning.
    pub(crate) fn set_revives(&mut self, on: bool) {
        if on && self.round.no_revives.take().is_some() {
            self.announce(Event::RevivesEnabled);
        } else if !on && self.round.no_revives.is_none() {
            let from = self.now + self.world.rules.revive.warning_seconds.ticks();
            self.round.no_revives = Some(NoRevives::From(from));
            self.announce(Event::RevivesWarning);
        }
    }

    fn stop_revives_when_due(&mut self) {
        if matches!(self.round.no_revives, Some(NoRevives::From(from)) if from <= self.now) {
            self.round.no_revives = Some(NoRevives::Now);
            self.announce(Event::RevivesDisabled);
            self.recheck_channels();
        }
    }
}
