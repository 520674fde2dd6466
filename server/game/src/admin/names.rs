//! Finding whom a command names.

use crate::entity::{BodyId, PlayerId};
use crate::life::Players;
use crate::npc::{Npc, Npcs};
use crate::tick::{CommandError, unknown};

#[derive(Clone, Copy)]
pub(super) struct Names<'a> {
    pub players: &'a Players,
    pub npcs: &'a Npcs,
}

impl Names<'_> {
    pub fn find(self, who: &str) -> Option<BodyId> {
        let player = self.players.named(who).map(BodyId::Player);
        player.or_else(|| self.npcs.labelled(who).map(|npc| npc.id().into()))
    }

    pub fn player(self, name: &str) -> Result<PlayerId, CommandError> {
        self.players.named(name).ok_or_else(|| unknown("player", name, self.players.names()))
    }

    pub fn online(self, name: &str) -> Result<PlayerId, CommandError> {
        let id = self.player(name)?;
        if !self.players[id].state().is_online() {
            return Err(CommandError::new(format!("{name} is offline")));
        }
        Ok(id)
    }

    /// A player in any state, or an NPC.
    pub fn anyone(self, who: &str) -> Result<BodyId, CommandError> {
        let known = self.players.names().chain(self.npcs.iter().filter_map(Npc::tag));
        self.find(who).ok_or_else(|| unknown("player or NPC", who, known))
    }

    /// Someone who is not dead, though they may be offline.
    pub fn living(self, who: &str) -> Result<BodyId, CommandError> {
        match self.anyone(who)? {
            BodyId::Player(id) if self.players[id].state().comeback().is_some() => {
                Err(CommandError::new(format!("{who} is dead")))
            }
            id => Ok(id),
        }
    }

    /// Someone whose body is in the world.
    pub fn embodied(self, who: &str) -> Result<BodyId, CommandError> {
        match self.living(who)? {
            BodyId::Player(id) if !self.players[id].state().is_present() => {
                Err(CommandError::new(format!("{who} is offline, and out of the world")))
            }
            id => Ok(id),
        }
    }
}
