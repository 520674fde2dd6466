//! Whose eyes a client sees through. The dead, watchers and spectators all follow a player.
//!
//! Whoever can still talk to a team that plays may follow only that team, and so learns nothing
//! that the team does not know. Nobody who may yet get a body in the round is shown a rival.
//! Everyone else may follow anyone, but a latecomer to a fight does so in a delayed game.

use super::admission;
use super::credit::is_free_for_all;
use super::player::Player;
use super::playfield::Playfield;
use super::roster::Roster;
use super::state::Comeback;
use crate::config::WorldConfig;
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

/// Whom a viewer may follow.
enum Allowed<'a> {
    Anyone,
    Team(&'a Name),
    Nobody,
}

/// Says who may follow whom after one tick. A `viewer` is a player's id, or `None` for a spectator.
pub struct Watching<'a> {
    field: &'a Playfield,
    config: &'a WorldConfig,
    now: Tick,
    /// Each team that has a place in the round, and its first member who can be followed.
    teams: OnceCell<BTreeMap<&'a Name, Option<EntityId>>>,
    is_fight_open: OnceCell<bool>,
}

impl<'a> Watching<'a> {
    pub(crate) fn new(field: &'a Playfield, config: &'a WorldConfig, now: Tick) -> Self {
        Self { field, config, now, teams: OnceCell::new(), is_fight_open: OnceCell::new() }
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
        let is_allowed = match self.allowed(own) {
            Allowed::Anyone => true,
            Allowed::Team(team) => team == followed.team(),
            Allowed::Nobody => false,
        };
        require(is_allowed, Refusal::NotTeammate)?;
        require(can_be_followed(followed), Refusal::NoTarget)?;
        Ok(Viewpoint::Following(other))
    }

    /// Whether a player may follow anyone in a fight that they never had a place in. A second login
    /// costs nothing, so such a player must be shown no more than a spectator is.
    pub fn is_latecomer(&self, viewer: EntityId) -> bool {
        self.config.rules.has_rivals()
            && self.field.players.get(viewer).is_some_and(|own| {
                !own.state().was_admitted()
                    && self.has_secrets()
                    && matches!(self.allowed(Some(own)), Allowed::Anyone)
            })
    }

    fn allowed(&self, own: Option<&'a Player>) -> Allowed<'a> {
        let Some(own) = own else { return Allowed::Anyone };
        let (scoreboard, state, team) = (&self.field.scoreboard, own.state(), own.team());
        let may_return = state.was_admitted() && state.comeback() != Some(Comeback::Never);
        if !state.was_admitted() && self.is_fight_open() {
            // The viewer could get a place in any team, so any player could become a rival.
            Allowed::Nobody
        } else if scoreboard.is_wiped(team) || !self.teams().contains_key(team) {
            Allowed::Anyone
        } else if !is_free_for_all(self.config, team) {
            Allowed::Team(team)
        } else if may_return && !scoreboard.is_over() {
            Allowed::Nobody
        } else {
            Allowed::Anyone
        }
    }

    /// Whether players are fighting each other in a round that could still give a newcomer a place.
    fn is_fight_open(&self) -> bool {
        let (scoreboard, rules) = (&self.field.scoreboard, &self.config.rules);
        let takes_newcomers = || {
            let roster = &Roster::of(self.field, rules, self.now);
            let is_used_up =
                rules.uses_up_places() && admission::is_full(scoreboard, rules, &roster);
            admission::takes_latecomers(scoreboard, rules, &roster) && !is_used_up
        };
        rules.has_rivals()
            && scoreboard.is_running()
            && *self.is_fight_open.get_or_init(takes_newcomers)
    }

    fn first_choice(&self, own: Option<&'a Player>) -> Option<EntityId> {
        let comeback = own.and_then(|own| own.state().comeback());
        if matches!(comeback, Some(Comeback::At(due)) if due <= self.now + SHORT_WAIT) {
            return None;
        }
        match self.allowed(own) {
            Allowed::Anyone => self.teams().values().flatten().min().copied(),
            Allowed::Team(team) => *self.teams().get(team)?,
            Allowed::Nobody => None,
        }
    }

    /// Whether a view from where no body stands could tell a player what they must not know.
    fn has_secrets(&self) -> bool {
        let (scoreboard, rules) = (&self.field.scoreboard, &self.config.rules);
        let is_in_play = !scoreboard.is_over() && !scoreboard.is_in_lobby(rules);
        is_in_play && (rules.has_rivals() || rules.visibility.walls)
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
