//! How a round is lost: wipes, the pool of lives, and everyone lying unconscious.

use crate::Game;
use crate::config::{Rescuers, SpendOn};
use crate::life::{Life, Return};
use crate::player::Player;
use crate::presence::Seat;
use crate::round::RoundState;
use secondwind_protocol::{DeathReason, EndReason, Event, Name, RoundStatus, WorkKind};
use std::collections::BTreeMap;

/// A team's members in the round, counted. Being offline changes no count.
#[derive(Default)]
pub(crate) struct Muster {
    /// Those whose place has not lapsed, dead or alive.
    placed: u32,
    standing: u32,
    down: u32,
    /// Those of the downed who need nobody's help.
    can_rise: u32,
    /// Those of the dead who will come back by themselves.
    returning: u32,
}

impl Game {
    pub(crate) fn muster(&self) -> BTreeMap<Name, Muster> {
        let mut teams = BTreeMap::<Name, Muster>::new();
        for player in
            self.players.iter().filter(|player| matches!(player.seat, Seat::Held | Seat::Lapsed))
        {
            let team = teams.entry(player.team.clone()).or_default();
            let (held, down) = (player.seat == Seat::Held, player.awaits_help(&self.world.rules));
            team.placed += u32::from(held);
            team.standing += u32::from(matches!(player.life, Life::Alive));
            team.down += u32::from(down);
            team.can_rise += u32::from(down && self.can_rise_alone(player));
            team.returning += u32::from(
                held && matches!(player.life, Life::Dead(Return::At(_) | Return::Duel(_))),
            );
        }
        teams
    }

    fn can_rise_alone(&self, player: &Player) -> bool {
        let rules = &self.world.rules;
        let kit = rules.self_revive.item.get().is_some_and(|kit| player.inventory.has(kit.get()))
            && player.self_revives_left(rules) > 0
            && rules.revive.by != Rescuers::Nobody;
        let wakes =
            rules.medical.enabled && player.vitals.is_mending(player.health, &rules.medical);
        self.round.revives_work() && (kit || wakes)
    }

    /// The lives that a team has left, if there is a pool. Under `spend_on = "down"` each open
    /// down has borrowed one, which its end either gives back or turns into a death.
    pub(crate) fn lives(&self, team: &str, muster: &Muster) -> Option<u32> {
        let rules = &self.world.rules;
        let borrowed = if rules.lives.spend_on == SpendOn::Down { muster.down } else { 0 };
        let spent = self.round.deaths.get(team).unwrap_or(&0).saturating_add(borrowed);
        let pool = rules.lives.shared.get();
        (rules.round.enabled && pool > 0).then(|| pool.saturating_sub(spent))
    }

    pub(crate) fn judge_teams(&mut self) {
        if !matches!(self.round.state, RoundState::Running { .. }) {
            return;
        }
        let (world, teams) = (self.world.clone(), self.muster());
        let (rules, places) = (&world.rules, world.rules.admission.places.get());
        let online = self.players.iter().any(Player::is_online);
        let empty = |team: &Muster| team.standing + team.down + team.returning == 0;
        if !online && teams.values().all(empty) && places > 0 {
            // A place that is still free could bring a new body.
            if self.round.places_used >= places {
                self.end_round(EndReason::AdmissionExhausted, None);
            }
            return;
        }

        let mut last_wipe = None;
        for (name, team) in &teams {
            let reason = if team.standing + team.down == 0 && (online || team.placed > 0) {
                EndReason::AllDead
            } else if self.lives(name, &Muster::default()) == Some(0) {
                EndReason::NoLives
            } else if rules.wipe.when_all_down
                && team.down > 0
                && team.standing + team.can_rise == 0
            {
                EndReason::AllDown
            } else {
                continue;
            };
            if self.round.wiped.insert(name.clone()) {
                self.announce(Event::Wiped { team: name.clone(), reason });
                last_wipe = Some(reason);
            }
        }
        self.clear_wiped_teams();

        let left: Vec<&Name> = teams.keys().filter(|name| !self.round.is_wiped(name)).collect();
        match left[..] {
            [] => self.end_round(last_wipe.unwrap_or(EndReason::AllDead), None),
            [winner] if rules.round.last_team && teams.len() > 1 => {
                self.end_round(EndReason::LastTeam, Some(winner.clone()));
            }
            _ => {}
        }
    }

    /// Whoever is in a wiped team dies, and does not come back.
    fn clear_wiped_teams(&mut self) {
        let out = |player: &Player| {
            self.round.is_wiped(&player.team) && !matches!(player.life, Life::Dead(Return::Never))
        };
        for id in self.players.ids(out) {
            self.lose_duel(id);
            self.die(id, DeathReason::Wiped, None);
            self.transition(id, Life::Dead(Return::Never));
        }
    }

    /// Works out the round's status, and runs the count to an all-unconscious failure.
    pub(crate) fn judge_consciousness(&mut self) {
        let RoundState::Running { grace_ends: counting, .. } = self.round.state else { return };
        let anyone = |test: &dyn Fn(&Player) -> bool| self.players.iter().any(test);
        let treating =
            self.channels.values().any(|channel| channel.task.kind() != WorkKind::Finish);
        let status = if !anyone(&Player::is_online) {
            RoundStatus::Waiting
        } else if !self.world.rules.medical.enabled
            || anyone(&|one| one.stands() && one.is_online())
        {
            RoundStatus::Active
        } else if anyone(&Player::stands) {
            RoundStatus::AwaitingReconnect
        } else if treating || anyone(&|one| one.down().is_some() && one.vitals.rose) {
            RoundStatus::Recovering
        } else {
            RoundStatus::Grace
        };
        let full = self.now + self.world.rules.wipe.grace_seconds.ticks();
        let grace_ends = (status == RoundStatus::Grace).then(|| counting.unwrap_or(full));
        self.round.state = RoundState::Running { status, grace_ends };
        match (counting, grace_ends) {
            (None, Some(_)) => self.announce(Event::GraceStarted),
            (Some(_), None) => self.announce(Event::GraceReset),
            _ => {}
        }
        if grace_ends.is_some_and(|ends| ends <= self.now) {
            self.end_round(EndReason::AllUnconscious, None);
        }
    }
}
