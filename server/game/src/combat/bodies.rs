//! Players and NPCs, seen alike as things that can be hit.

use crate::body::{Attacker, Body, Effects, Side};
use crate::config::Rules;
use crate::entity::BodyId;
use crate::life::Players;
use crate::npc::{Npc, Npcs};
use glam::DVec3;
use secondwind_protocol::{EntityId, Name};

#[derive(Clone, Copy)]
pub(crate) struct Bodies<'a> {
    players: &'a Players,
    npcs: &'a Npcs,
}

impl<'a> Bodies<'a> {
    pub fn new(players: &'a Players, npcs: &'a Npcs) -> Self {
        Self { players, npcs }
    }

    /// The typed id for a number from outside, if it is a player's or an NPC's.
    pub fn find(self, entity: EntityId) -> Option<BodyId> {
        let player = self.players.find(entity).map(BodyId::Player);
        player.or_else(|| self.npcs.find(entity).map(BodyId::Npc))
    }

    /// A body, if it is in the world. Limbo is out of it.
    pub fn get(self, id: BodyId) -> Option<&'a Body> {
        match id {
            BodyId::Player(id) => self.players[id].body_in_world(),
            BodyId::Npc(id) => self.npcs.get(id).map(Npc::body),
        }
    }

    pub fn effects(self, id: BodyId) -> Option<&'a Effects> {
        match id {
            BodyId::Player(id) => Some(self.players[id].effects()),
            BodyId::Npc(id) => self.npcs.get(id).map(Npc::effects),
        }
    }

    pub fn pos(self, id: BodyId) -> Option<DVec3> {
        self.get(id).map(Body::pos)
    }

    /// Every body in the world: the players', and then the NPCs'.
    pub fn iter(self) -> impl Iterator<Item = (BodyId, &'a Body)> {
        let players = self.players.present();
        let players =
            players.filter_map(|player| Some((player.id().into(), player.body_in_world()?)));
        players.chain(self.npcs.iter().map(|npc| (npc.id().into(), npc.body())))
    }

    /// The name that events use for a player, or for an NPC that still exists.
    pub fn label(self, id: BodyId) -> Option<Name> {
        match id {
            BodyId::Player(id) => Some(self.players[id].name().clone()),
            BodyId::Npc(id) => self.npcs.get(id).map(Npc::distinct_label),
        }
    }

    pub fn attacker(self, id: BodyId) -> Option<Attacker> {
        match id {
            BodyId::Player(id) => Some(self.players[id].as_attacker()),
            BodyId::Npc(id) => self.npcs.get(id).map(Npc::as_attacker),
        }
    }

    /// Whether the rules let an attack hurt a body at all. A shot passes through a body that it
    /// cannot hurt.
    pub fn may_hurt(self, rules: &Rules, attacker: &Attacker, target: BodyId) -> bool {
        let BodyId::Player(id) = target else {
            return attacker.id == target || matches!(attacker.side, Side::Team(_));
        };
        let target = &self.players[id];
        match (&attacker.side, target.state().opponent()) {
            _ if attacker.id == id.into() => true,
            (Side::Duel(opponent), Some(theirs)) => *opponent == id && attacker.id == theirs.into(),
            (Side::Duel(_), None) | (_, Some(_)) => false,
            (Side::Team(team), None) => {
                rules.combat.pvp && (rules.combat.friendly_fire || team != target.team())
            }
            (Side::Npcs, None) => true,
        }
    }
}
