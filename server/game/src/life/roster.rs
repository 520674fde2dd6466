//! Who is in the round, team by team. Admission, scaling, wipes and wins all count from here.
//!
//! A player is in the round while they hold a place. A place that is reserved for a leaver stays
//! taken, counts towards the team's size, and keeps the team from a wipe. But a leaver wins nothing,
//! and soon stops making enemies tougher.

use super::medical;
use super::player::Player;
use super::playfield::Playfield;
use super::state::{Comeback, Life};
use crate::config::{Rescuers, Rules};
use secondwind_protocol::{Name, TICKS_PER_SECOND, Tick, Ticks};
use smallvec::SmallVec;
use std::cmp::Ordering::Equal;

/// How long a leaver is expected back. It is time enough to reload a page or reconnect.
const RECONNECT_GRACE: Ticks = Ticks(15 * TICKS_PER_SECOND);

/// Each team that has had a member in this round, in the order of their names.
pub(crate) struct Roster(SmallVec<[(Name, Headcount); 2]>);

/// A team's members who hold a place, counted.
#[derive(Clone, Copy, Default)]
pub(crate) struct Headcount {
    /// All of them, dead or alive, online or not.
    pub placed: u32,
    /// The members who are online, or have only just left.
    pub expected: u32,
    pub online: u32,
    pub standing_online: u32,
    pub standing: u32,
    pub down: u32,
    /// Downed players who can get up without help.
    pub can_rise: u32,
    /// Dead players who will come back without help.
    pub returning: u32,
}

impl Roster {
    pub fn of(field: &Playfield, rules: &Rules, now: Tick) -> Self {
        let Playfield { players, scoreboard, .. } = field;
        let mut roster = Self(SmallVec::new());
        for former in players.lapsed_teams().chain(scoreboard.wiped_teams()) {
            roster.entry(former);
        }
        for player in players.taking_part(rules) {
            let state = player.state();
            let is_expected = state.offline_since().is_none_or(|left| now < left + RECONNECT_GRACE);
            let stands = state.life() == Some(&Life::Alive);
            let is_down = state.awaits_help(rules);
            let team = roster.entry(player.team());
            team.placed += 1;
            team.expected += u32::from(is_expected);
            team.online += u32::from(state.is_online());
            team.standing_online += u32::from(stands && state.is_online());
            team.standing += u32::from(stands);
            team.down += u32::from(is_down);
            team.can_rise +=
                u32::from(is_down && scoreboard.revives_work() && can_rise_alone(player, rules));
            team.returning +=
                u32::from(matches!(state.comeback(), Some(Comeback::At(_) | Comeback::Duel(_))));
        }
        roster
    }

    fn entry(&mut self, team: &Name) -> &mut Headcount {
        let place = self.find(team).unwrap_or_else(|place| {
            self.0.insert(place, (team.clone(), Headcount::default()));
            place
        });
        &mut self.0[place].1
    }

    fn find(&self, team: &Name) -> Result<usize, usize> {
        // Telling that two names are equal is much quicker than putting them in order.
        self.0.binary_search_by(|(other, _)| if other == team { Equal } else { other.cmp(team) })
    }

    /// The teams, in the order of their names.
    pub fn teams(&self) -> impl Iterator<Item = (&Name, Headcount)> {
        self.0.iter().map(|(name, count)| (name, *count))
    }

    pub fn team(&self, name: &Name) -> Headcount {
        self.find(name).map(|place| self.0[place].1).unwrap_or_default()
    }

    /// Whether two or more teams have been in the round.
    pub fn has_rivals(&self) -> bool {
        self.0.len() > 1
    }

    pub fn places_held(&self) -> u32 {
        self.teams().map(|(_, team)| team.placed).sum()
    }

    /// The most places that any one team holds.
    pub fn most_places(&self) -> u32 {
        self.teams().map(|(_, team)| team.placed).max().unwrap_or(0)
    }

    /// The size of the largest team, which `scaling` goes by.
    pub fn squad(&self) -> u32 {
        self.teams().map(|(_, team)| team.expected).max().unwrap_or(0)
    }
}

fn can_rise_alone(player: &Player, rules: &Rules) -> bool {
    let has_kit = rules.self_revive.item.get().is_some_and(|kit| player.inventory().has(kit.get()));
    let may_use_kit = player.self_revives_left(rules) > 0 && rules.revive.by != Rescuers::Nobody;
    (has_kit && may_use_kit) || medical::will_wake(player, rules)
}
