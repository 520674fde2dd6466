//! Everything that a client has been told.

use crate::briefing::{Briefing, Cast, Item, Npc, Weapon};
use crate::prediction::Prediction;
use crate::terrain::Terrain;
use secondwind_protocol::hud::{Card, NpcCard, Revives, Round, Stack, Status};
use secondwind_protocol::limits::STALE_TICKS;
use secondwind_protocol::state::{self, NoSuchPath};
use secondwind_protocol::{
    DVec3, Entity, EntityId, LifeState, Look, Name, Snapshot, Stamped, Tick, sight,
};
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, VecDeque};

/// The game as one client knows it.
#[derive(Debug, Default)]
pub struct View {
    pub(crate) now: Tick,
    pub(crate) briefing: Briefing,
    pub(crate) terrain: Terrain,
    pub(crate) prediction: Prediction,
    pub(crate) status: Option<Status>,
    pub(crate) round: Option<Round>,
    pub(crate) players: BTreeMap<EntityId, Card>,
    pub(crate) tagged: BTreeMap<EntityId, NpcCard>,
    /// The events that the HUD is still showing, oldest first.
    pub(crate) recent: VecDeque<Stamped>,
    entities: BTreeMap<EntityId, Seen>,
}

/// An entity near the player, as of the last snapshot that had it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Seen {
    /// Which one.
    pub id: EntityId,
    /// What it is.
    pub look: Look,
    /// Where it is.
    pub pos: DVec3,
    /// How it moved between the last two sightings, in blocks per second.
    pub velocity: DVec3,
    /// Which way it faces, in 256ths of a turn from +x towards +z.
    pub facing: u8,
    /// A body's health, or the size of a stack on the ground.
    pub amount: f32,
    /// When it was last seen. In a crowd, entities take turns.
    pub tick: Tick,
}

impl View {
    /// The latest tick that the server has told of.
    pub fn now(&self) -> Tick {
        self.now
    }

    /// The rules in force. It is empty until the player has joined.
    pub fn briefing(&self) -> &Briefing {
        &self.briefing
    }

    /// The terrain near the player.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// The player's own state.
    pub fn status(&self) -> Option<&Status> {
        self.status.as_ref()
    }

    /// The round, as the player's team sees it.
    pub fn round(&self) -> Option<&Round> {
        self.round.as_ref()
    }

    /// The player's own card.
    pub fn me(&self) -> Option<&Card> {
        self.players.get(&self.status()?.id)
    }

    /// The player's feet, predicted from every input made so far. The origin until they join.
    pub fn position(&self) -> DVec3 {
        self.prediction.body().unwrap_or_default().pos
    }

    /// Every player, oneself included, in order of id.
    pub fn players(&self) -> impl Iterator<Item = &Card> {
        self.players.values()
    }

    /// The player with this name.
    pub fn player(&self, name: &str) -> Option<&Card> {
        self.players().find(|card| &*card.name == name)
    }

    /// The other players of one's own team.
    pub fn teammates(&self) -> impl Iterator<Item = &Card> {
        let me = self.me();
        self.players()
            .filter(move |card| me.is_some_and(|me| me.team == card.team && me.id != card.id))
    }

    /// Those of them who are online and standing.
    pub fn standing_teammates(&self) -> impl Iterator<Item = &Card> {
        self.teammates().filter(|card| card.online && card.state == LifeState::Alive)
    }

    /// Every other entity nearby, in order of id. Walls do not hide them: ask [`Self::sees`].
    pub fn entities(&self) -> impl Iterator<Item = &Seen> {
        self.entities.values()
    }

    /// The entity with this id, if it is nearby.
    pub fn entity(&self, id: EntityId) -> Option<&Seen> {
        self.entities.get(&id)
    }

    /// Whether nothing solid is between the player's eyes and a body at `pos`.
    pub fn sees(&self, pos: DVec3) -> bool {
        sight::sees(&self.terrain, self.position(), pos)
    }

    /// The kind of an NPC.
    pub fn npc_kind(&self, seen: &Seen) -> Option<(&Name, &Npc)> {
        let Look::Npc(kind) = seen.look else { return None };
        self.briefing.npcs.iter().nth(kind.into())
    }

    /// The kind of a stack on the ground.
    pub fn item_kind(&self, seen: &Seen) -> Option<(&Name, &Item)> {
        let Look::Item(kind) = seen.look else { return None };
        self.briefing.items.iter().nth(kind.into())
    }

    /// What events call a player or NPC: a name, a tag, or a kind and id as in `bear#12`.
    pub fn label(&self, id: EntityId) -> Option<Name> {
        let named = self.players.get(&id).map(|card| &card.name);
        let tagged = self.tagged.get(&id).map(|card| &card.tag);
        named.or(tagged).cloned().or_else(|| {
            let (kind, _) = self.npc_kind(self.entity(id)?)?;
            Some(format!("{kind}#{}", id.0).into())
        })
    }

    /// The reverse of [`Self::label`].
    pub fn find(&self, label: &str) -> Option<EntityId> {
        let mut ids = self.players.keys().chain(self.tagged.keys()).chain(self.entities.keys());
        ids.find(|&&id| self.label(id).as_deref() == Some(label)).copied()
    }

    /// The stacks that the player carries and that are not worn out, each with its kind.
    pub fn usable(&self) -> impl Iterator<Item = (&Stack, &Item)> {
        let stacks = self.status.iter().flat_map(|status| &status.inventory);
        let sound = stacks.filter(|stack| stack.durability != Some(0));
        sound.filter_map(|stack| Some((stack, self.briefing.items.get(&stack.item)?)))
    }

    /// Whether the player has a usable `item`.
    pub fn carries(&self, item: &str) -> bool {
        self.usable().any(|(stack, _)| &*stack.item == item)
    }

    /// The weapon in the player's hand, even if it is worn out.
    pub fn weapon(&self) -> Option<&Weapon> {
        let mut held = self.status()?.inventory.iter().filter(|stack| stack.equipped);
        held.find_map(|stack| self.briefing.items.get(&stack.item)?.weapon.as_ref())
    }

    /// The revive that the player's class can cast.
    pub fn cast(&self) -> Option<&Cast> {
        self.briefing.classes.get(self.status()?.class.as_ref()?)?.revive.as_ref()
    }

    /// The item to use for a self-revive, if the player has it and a charge, and revives work.
    pub fn self_revive(&self) -> Option<&Name> {
        let allowed = self.status()?.self_revives > 0 && self.round()?.revives != Revives::Off;
        self.briefing.rules.self_revive.item.as_ref().filter(|item| allowed && self.carries(item))
    }

    /// The value at a state path, such as `players.ana.health`.
    pub fn lookup(&self, path: &str) -> Result<Value, NoSuchPath> {
        let body = |id| self.entity(id).map(|seen| (seen.pos, seen.amount));
        let player = |card: &Card| {
            let own = self.status().filter(|status| status.id == card.id);
            let body = own.map(|own| (self.position(), own.health)).or(body(card.id));
            (card.name.to_string(), state::player(self.now, card, body, own))
        };
        let npc = |card: &NpcCard| (card.tag.to_string(), state::npc(card, body(card.id)));
        let mut known = json!({
            "tick": self.now,
            "players": self.players().map(player).collect::<Map<_, _>>(),
            "npcs": self.tagged.values().map(npc).collect::<Map<_, _>>(),
        });
        if let Some(round) = self.round() {
            known["round"] = state::round(self.now, round);
        }
        let is_item = |item: &str| self.briefing.items.contains_key(item);
        state::lookup(&known, path, |pos| self.terrain.get(pos), is_item)
    }

    pub(crate) fn apply(&mut self, snapshot: &Snapshot, entities: Vec<Entity>) {
        let tick = snapshot.tick;
        self.now = self.now.max(tick);
        if let Some(own) = snapshot.own {
            self.prediction.reconcile(&self.terrain, own);
        }
        let sighted = |Entity { id, look, pos, facing, amount }| {
            let pos = pos.as_dvec3();
            let earlier = self.entity(id).filter(|last| last.tick < tick);
            let velocity = earlier
                .map_or(DVec3::ZERO, |last| (pos - last.pos) / last.tick.until(tick).seconds());
            (id, Seen { id, look, pos, velocity, facing, amount, tick })
        };
        let sighted: Vec<_> = entities.into_iter().map(sighted).collect();
        self.entities.retain(|_, seen| !snapshot.complete && seen.tick.until(tick).0 < STALE_TICKS);
        self.entities.extend(sighted);
    }
}

/// Whichever of `things` is at the place nearest to `to`. The first wins a tie.
pub(crate) fn nearest<T>(
    to: DVec3,
    things: impl IntoIterator<Item = T>,
    place: impl Fn(&T) -> DVec3,
) -> Option<T> {
    let distance = |thing: &T| place(thing).distance_squared(to);
    things.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))
}
