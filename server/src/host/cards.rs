//! The cards of all players and NPCs, as every client was last sent them.
//!
//! Cards are derived afresh after each tick and compared with these, so no rule has to remember to
//! tell anyone. A changed card is encoded once, however many clients it goes to.

use super::lane::Lane;
use secondwind_game::Game;
use secondwind_protocol::hud::{Card, NpcCard};
use secondwind_protocol::{EntityId, Message, Name, codec};
use std::collections::BTreeMap;

/// The cards that every client has been sent.
#[derive(Debug, Default)]
pub(super) struct ReplicatedCards {
    players: BTreeMap<EntityId, EncodedCard>,
    npcs: BTreeMap<EntityId, NpcCard>,
}

/// A player's card, and its frames for their own team and for the rest.
#[derive(Debug)]
struct EncodedCard {
    card: Card,
    for_team: Vec<u8>,
    for_others: Vec<u8>,
}

/// How the cards changed in one tick.
#[derive(Default)]
pub(super) struct CardChanges {
    players: Vec<PlayerChange>,
    /// Changed NPCs and departures, which are the same for every client.
    shared_frames: Vec<Vec<u8>>,
}

struct PlayerChange {
    id: EntityId,
    /// Whether those outside the player's team can see any difference.
    public: bool,
}

impl EncodedCard {
    fn new(card: Card) -> Self {
        let frame = |card| codec::frame(&Message::Player(Box::new(card)));
        Self {
            for_team: frame(card.clone()),
            for_others: frame(Card { mate: None, ..card.clone() }),
            card,
        }
    }

    fn frame_for(&self, team: &Name) -> &[u8] {
        if self.card.team == *team { &self.for_team } else { &self.for_others }
    }
}

impl ReplicatedCards {
    pub fn player(&self, id: EntityId) -> Option<&Card> {
        self.players.get(&id).map(|encoded| &encoded.card)
    }

    /// Whether the player of this name has a body or a place in the game.
    pub fn has_player(&self, name: &str) -> bool {
        self.players.values().any(|encoded| *encoded.card.name == *name)
    }

    /// Brings the cards up to date with the game, and returns what changed.
    pub fn update(&mut self, game: &Game) -> CardChanges {
        let mut changes = CardChanges::default();
        // The game gives its cards in order of id, so this list is sorted.
        let mut present = Vec::new();
        for card in game.cards() {
            let id = card.id;
            present.push(id);
            let old = self.players.get(&id);
            if old.is_none_or(|old| old.card != card) {
                let new = EncodedCard::new(card);
                let public = old.is_none_or(|old| old.for_others != new.for_others);
                changes.players.push(PlayerChange { id, public });
                self.players.insert(id, new);
            }
        }

        let npcs: BTreeMap<_, _> = game.npc_cards().map(|card| (card.id, card)).collect();
        for card in npcs.values() {
            if self.npcs.get(&card.id) != Some(card) {
                changes.shared_frames.push(codec::frame(&Message::Npc(card.clone())));
            }
        }

        for (id, _) in self.players.extract_if(.., |id, _| present.binary_search(id).is_err()) {
            changes.shared_frames.push(codec::frame(&Message::Forget(id)));
        }
        for &id in self.npcs.keys().filter(|id| !npcs.contains_key(id)) {
            changes.shared_frames.push(codec::frame(&Message::Forget(id)));
        }
        self.npcs = npcs;
        changes
    }

    /// Sends every card, as a member of `team` may see it.
    pub fn send_all(&self, lane: &mut Lane, team: &Name) {
        for encoded in self.players.values() {
            lane.push(encoded.frame_for(team));
        }
        for card in self.npcs.values() {
            lane.send(&Message::Npc(card.clone()));
        }
    }

    /// Sends the players' cards in which a member of `team` can see a change.
    pub fn send_changed_players(&self, lane: &mut Lane, team: &Name, changes: &CardChanges) {
        for change in &changes.players {
            let encoded = &self.players[&change.id];
            if change.public || encoded.card.team == *team {
                lane.push(encoded.frame_for(team));
            }
        }
    }
}

impl CardChanges {
    /// Sends the NPCs that changed, and who has gone.
    pub fn send_shared(&self, lane: &mut Lane) {
        for frame in &self.shared_frames {
            lane.push(frame);
        }
    }
}
