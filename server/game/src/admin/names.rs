//! Finding whom a command names.

use crate::entity::{BodyId, PlayerId};
use crate::hook::Namesakes;
use crate::life::Players;
use crate::npc::{Npc, Npcs};
use crate::tick::{CommandError, unknown};

#[derive(Clone, Copy)]
pub(super) struct Names<'a> {
    pub players: &'a Players,
    pub npcs: &'a Npcs,
    /// The names that mean an NPC to whoever gave the command, even when the NPC is not there.
    pub namesakes: &'a Namesakes,
}

impl Names<'_> {
    /// A tag goes before a player's name, so that no player can stand in for an NPC.
    pub fn find(self, who: &str) -> Option<BodyId> {
        let npc = self.npcs.labelled(who).map(|npc| npc.id().into());
        npc.or_else(|| self.find_player(who).map(BodyId::Player))
    }

    fn find_player(self, name: &str) -> Option<PlayerId> {
        self.players.named(name).filter(|_| !self.namesakes.contains(name))
    }

    pub fn player(self, name: &str) -> Result<PlayerId, CommandError> {
        self.find_player(name).ok_or_else(|| unknown("player", name, self.players.names()))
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
