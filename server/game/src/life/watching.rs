//! Whose eyes a client sees through. The dead, watchers and spectators all follow a player.
//!
//! Whoever can still talk to a team that plays may follow only that team, and so learns nothing
//! that the team does not know. Everyone else may follow anyone.

use super::player::Player;
use super::playfield::Playfield;
use super::state::Comeback;
use crate::config::Rules;
use crate::tick::require;
use secondwind_protocol::{EntityId, LifeState, Name, Refusal, TICKS_PER_SECOND, Tick, Ticks};
use std::cell::OnceCell;
use std::collections::BTreeMap;

/// Someone who respawns this soon is not taken to a teammate, whose terrain would hardly have come.
const SHORT_WAIT: Ticks = Ticks(TICKS_PER_SECOND);

/// Where a client is shown the world from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Viewpoint {
    /// The player's body, or where it last was if there is nobody to follow and nothing to hide.
    #[default]
    OwnBody,
    /// This player's body.
    Following(EntityId),
    /// There is nobody whom the client may follow, so it is shown nothing that happens.
    Nowhere,
}

impl Viewpoint {
    /// The player who is followed, if any is.
    pub fn followed(self) -> Option<EntityId> {
        match self {
            Self::Following(id) => Some(id),
            Self::OwnBody | Self::Nowhere => None,
        }
    }
}

/// Says who may follow whom after one tick. A `viewer` is a player's id, or `None` for a spectator.
pub struct Watching<'a> {
    field: &'a Playfield,
    rules: &'a Rules,
    now: Tick,
    /// Each team that has a place in the round, and its first member who can be followed.
    teams: OnceCell<BTreeMap<&'a Name, Option<EntityId>>>,
}

impl<'a> Watching<'a> {
    pub(crate) fn new(field: &'a Playfield, rules: &'a Rules, now: Tick) -> Self {
        Self { field, rules, now, teams: OnceCell::new() }
    }

    /// The viewpoint that comes after `last`. It stays with one player for as long as it may.
    pub fn viewpoint(&self, viewer: Option<EntityId>, last: Viewpoint) -> Viewpoint {
        let own = viewer.and_then(|id| self.field.players.get(id));
        if own.is_some_and(|own| own.state().has_body()) {
            return Viewpoint::OwnBody;
        }
        let kept = last.followed().and_then(|other| self.follow(viewer, other).ok());
        let picked = || self.first_choice(own).map(Viewpoint::Following);
        kept.or_else(picked).unwrap_or(if own.is_some() && !self.has_secrets() {
            Viewpoint::OwnBody
        } else {
            Viewpoint::Nowhere
        })
    }

    /// The viewpoint of a viewer who asks to follow `other`, or why they may not.
    pub fn follow(&self, viewer: Option<EntityId>, other: EntityId) -> Result<Viewpoint, Refusal> {
        let own = viewer.and_then(|id| self.field.players.get(id));
        require(!own.is_some_and(|own| own.state().has_body()), Refusal::NotAllowed)?;
        let followed = self.field.players.get(other).ok_or(Refusal::NoTarget)?;
        let is_allowed = self.only_team(own).is_none_or(|team| team == followed.team());
        require(is_allowed, Refusal::NotTeammate)?;
        require(can_be_followed(followed), Refusal::NoTarget)?;
        Ok(Viewpoint::Following(other))
    }

    /// The one team that a viewer may follow, unless they have no team left in the round to tell.
    fn only_team(&self, own: Option<&'a Player>) -> Option<&'a Name> {
        let team = own?.team();
        let is_out = self.field.scoreboard.is_wiped(team) || !self.teams().contains_key(team);
        (!is_out).then_some(team)
    }

    fn first_choice(&self, own: Option<&'a Player>) -> Option<EntityId> {
        let comeback = own.and_then(|own| own.state().comeback());
        if matches!(comeback, Some(Comeback::At(due)) if due <= self.now + SHORT_WAIT) {
            return None;
        }
        match self.only_team(own) {
            Some(team) => *self.teams().get(team)?,
            None => self.teams().values().flatten().min().copied(),
        }
    }

    /// Whether a view from where no body stands could tell a player what they must not know.
    fn has_secrets(&self) -> bool {
        let scoreboard = &self.field.scoreboard;
        let is_in_play = !scoreboard.is_over() && !scoreboard.is_in_lobby(self.rules);
        is_in_play && (self.rules.has_rivals() || self.rules.visibility.walls)
    }

    fn teams(&self) -> &BTreeMap<&'a Name, Option<EntityId>> {
        self.teams.get_or_init(|| {
            let mut teams = BTreeMap::<_, Option<EntityId>>::new();
            let members = self.field.players.present();
            for member in members.filter(|player| player.state().was_admitted()) {
                let first = teams.entry(member.team()).or_default();
                *first = first.or(can_be_followed(member).then(|| member.id().entity()));
            }
            teams
        })
    }
}

/// A body whose player has left sees nothing, so it has nothing to pass on.
fn can_be_followed(player: &Player) -> bool {
    player.state().is_online() && player.state().life_state() != LifeState::Dead
}
