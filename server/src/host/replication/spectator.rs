//! Whose eyes a client sees through: a spectator always, and the dead where walls hide enemies.
//!
//! The dead could otherwise watch the place where they fell and call out what they saw.

use super::cards::ReplicatedCards;
use secondwind_game::Game;
use secondwind_protocol::hud::Card;
use secondwind_protocol::{EntityId, LifeState, Refusal};

/// Who is looking.
#[derive(Clone, Copy)]
pub enum Watcher<'a> {
    Player(&'a Card),
    Spectator,
}

/// Where a client's snapshots are seen from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Viewpoint {
    #[default]
    OwnBody,
    Following(EntityId),
    /// There is nobody whom it may follow.
    Nowhere,
}

impl Viewpoint {
    /// Stays with the same player for as long as they can be followed.
    pub fn update(&mut self, watcher: Watcher, game: &Game, cards: &ReplicatedCards) {
        if !watcher.must_follow(game) {
            *self = Self::OwnBody;
            return;
        }
        let kept = self.followed().and_then(|id| cards.player(id));
        let mut choices = kept.into_iter().chain(cards.players());
        let other = choices.find(|other| watcher.may_follow(other, game).is_ok());
        *self = other.map_or(Self::Nowhere, |other| Self::Following(other.id));
    }

    /// Follows a player of the watcher's own choice.
    pub fn choose(
        &mut self,
        watcher: Watcher,
        other: Option<&Card>,
        game: &Game,
    ) -> Result<(), Refusal> {
        if !watcher.must_follow(game) {
            return Err(Refusal::NotAllowed);
        }
        let other = other.ok_or(Refusal::NoTarget)?;
        watcher.may_follow(other, game)?;
        *self = Self::Following(other.id);
        Ok(())
    }

    pub fn followed(self) -> Option<EntityId> {
        match self {
            Self::Following(id) => Some(id),
            Self::OwnBody | Self::Nowhere => None,
        }
    }
}

impl Watcher<'_> {
    /// A player in a duel counts as dead, but has a body to see from.
    fn must_follow(self, game: &Game) -> bool {
        let Self::Player(card) = self else { return true };
        game.config().walls_hide_enemies() && card.state == LifeState::Dead && card.duel.is_none()
    }

    /// A team that is out of the round has nobody left to tell, so it may watch the others.
    fn may_follow(self, other: &Card, game: &Game) -> Result<(), Refusal> {
        if matches!(self, Self::Player(own) if own.team != other.team && !game.is_wiped(&own.team))
        {
            return Err(Refusal::NotTeammate);
        }
        // A body whose player has left sees nothing, so it has nothing to pass on.
        if other.state == LifeState::Dead || !other.online {
            return Err(Refusal::NoTarget);
        }
        Ok(())
    }
}
