//! Whose eyes the dead see through, where walls hide enemies.
//!
//! The dead could otherwise watch the place where they fell and call out what they saw.

use super::cards::ReplicatedCards;
use secondwind_game::Game;
use secondwind_protocol::hud::Card;
use secondwind_protocol::{EntityId, LifeState, Refusal};

/// Where a client's snapshots are seen from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Viewpoint {
    #[default]
    OwnBody,
    Teammate(EntityId),
    /// The player is dead, and so is all their team.
    Nowhere,
}

impl Viewpoint {
    /// Stays with the same teammate for as long as they can be followed.
    pub fn update(&mut self, own: &Card, game: &Game, cards: &ReplicatedCards) {
        if !must_follow(own, game) {
            *self = Self::OwnBody;
            return;
        }
        let kept = self.followed().and_then(|id| cards.player(id));
        let mut choices = kept.into_iter().chain(cards.players());
        let teammate = choices.find(|other| check_followed(other, own).is_ok());
        *self = teammate.map_or(Self::Nowhere, |teammate| Self::Teammate(teammate.id));
    }

    /// Follows a teammate of the player's own choice.
    pub fn choose(&mut self, own: &Card, other: Option<&Card>, game: &Game) -> Result<(), Refusal> {
        if !must_follow(own, game) {
            return Err(Refusal::NotAllowed);
        }
        let other = other.ok_or(Refusal::NoTarget)?;
        check_followed(other, own)?;
        *self = Self::Teammate(other.id);
        Ok(())
    }

    pub fn followed(self) -> Option<EntityId> {
        match self {
            Self::Teammate(id) => Some(id),
            Self::OwnBody | Self::Nowhere => None,
        }
    }
}

/// Whoever fights a duel counts as dead, but has a body to see from.
fn must_follow(card: &Card, game: &Game) -> bool {
    game.config().walls_hide_enemies() && card.state == LifeState::Dead && card.duel.is_none()
}

fn check_followed(other: &Card, own: &Card) -> Result<(), Refusal> {
    if other.team != own.team {
        return Err(Refusal::NotTeammate);
    }
    // A body whose player has left sees nothing, so it has nothing to pass on.
    if other.state == LifeState::Dead || !other.online {
        return Err(Refusal::NoTarget);
    }
    Ok(())
}
