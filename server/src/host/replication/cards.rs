//! The cards of all players and NPCs, as every client was last sent them.
//!
//! A card is derived again when its player has a new revision, and compared with these, so no rule
//! has to remember to tell anyone. A changed card is encoded once, however many clients it goes to.

use super::lane::{Bundle, Lane, Shared};
use secondwind_game::{Game, Revision, Revisions};
use secondwind_protocol::hud::{Card, NpcCard};
use secondwind_protocol::{EntityId, IdMap, Message, Name};
use std::cell::OnceCell;
use std::collections::BTreeMap;

/// The cards that every client has been sent.
#[derive(Clone, Debug, Default)]
pub struct ReplicatedCards {
    players: IdMap<EntityId, EncodedCard>,
    /// All the players' cards, once a newcomer has needed them on this tick.
    bundles: OnceCell<CardBundles>,
    npcs: BTreeMap<EntityId, NpcCard>,
    display_names: BTreeMap<EntityId, String>,
    /// The display names of the players who have logged in since the last tick.
    new_display_names: Vec<(Name, Option<String>)>,
}

/// A player's card, and its messages for their own team and for the rest.
#[derive(Clone, Debug)]
struct EncodedCard {
    card: Card,
    revision: Option<Revision>,
    /// The messages are boxed so that the cards, which every tick reads, lie close together.
    for_team: Box<Shared<Message>>,
    for_others: Box<Shared<Message>>,
}

/// Every player's card, in order of id. In a rush, a copy for each newcomer would take megabytes.
#[derive(Clone, Debug)]
struct CardBundles {
    for_team: Bundle,
    for_others: Bundle,
}

/// How the cards changed in one tick.
#[derive(Default)]
pub struct CardChanges {
    players: Vec<PlayerChange>,
    /// Display names, changed NPCs and departures, which are the same for every client.
    shared: Vec<Shared<Message>>,
}

struct PlayerChange {
    id: EntityId,
    /// Whether those outside the player's team can see any difference.
    public: bool,
}

impl EncodedCard {
    fn new(card: Card, revision: Option<Revision>) -> Self {
        let message = |card| Box::new(Shared::new(Message::Player(Box::new(card))));
        let mut public = card.clone();
        public.mate = None;
        Self { for_team: message(card.clone()), for_others: message(public), card, revision }
    }

    fn message_for(&self, team: &Name) -> &Shared<Message> {
        if self.card.team == *team { &self.for_team } else { &self.for_others }
    }
}

impl ReplicatedCards {
    pub fn player(&self, id: EntityId) -> Option<&Card> {
        self.players.get(id).map(|encoded| &encoded.card)
    }

    /// Whether the player of this name has a body or a place in the game.
    pub fn has_player(&self, name: &str) -> bool {
        self.players.values().any(|encoded| *encoded.card.name == *name)
    }

    /// Every player's card, lowest id first.
    pub fn players(&self) -> impl Iterator<Item = &Card> {
        self.players.values().map(|encoded| &encoded.card)
    }

    /// A player's display name, if it differs from their name.
    pub fn display_name(&self, id: EntityId) -> Option<&str> {
        self.display_names.get(&id).map(String::as_str)
    }

    /// The display names of all but `player`, with those that the next tick will announce.
    pub fn display_names_of_others(&self, player: &str) -> impl Iterator<Item = &str> {
        let known = self.display_names.iter();
        let known = known.filter_map(|(&id, shown)| Some((&self.player(id)?.name, shown)));
        let new = self.new_display_names.iter();
        let new = new.filter_map(|(name, shown)| Some((name, shown.as_ref()?)));
        known.chain(new).filter(move |(name, _)| ***name != *player).map(|(_, shown)| &**shown)
    }

    /// Notes what a player who is logging in wants to be called. The next tick tells everyone.
    pub fn set_display_name(&mut self, player: Name, display_name: Option<String>) {
        self.new_display_names.push((player, display_name));
    }

    /// Has the next tick give each player the display name that they have in `other`.
    pub fn copy_display_names(&mut self, other: &Self) {
        let is_new = |(id, name): &(&EntityId, &String)| self.display_names.get(id) != Some(name);
        let wanted = other.display_names.iter().filter(is_new);
        let wanted = wanted
            .filter_map(|(&id, name)| Some((other.player(id)?.name.clone(), Some(name.clone()))));
        self.new_display_names = wanted.collect();
    }

    /// Has every card derived again, since the revisions are those of another game.
    pub fn forget_revisions(&mut self) {
        self.players.iter_mut().for_each(|(_, encoded)| encoded.revision = None);
    }

    /// Brings the cards up to date with the game, and returns what changed.
    pub fn update(&mut self, game: &Game, revisions: &Revisions) -> CardChanges {
        let mut changes = CardChanges::default();
        self.bundles = Default::default();
        // The game gives its cards in order of id, so this list is sorted.
        let mut present = Vec::with_capacity(self.players.len());
        for (id, derive) in game.lazy_cards() {
            let revision = revisions.of(id);
            present.push(id);
            let old = self.players.get_mut(id);
            if let Some(old) =
                old.as_ref().filter(|old| revision.is_some() && revision == old.revision)
            {
                debug_assert_eq!(old.card, derive());
                continue;
            }
            match (old, derive()) {
                (Some(old), card) if old.card == card => old.revision = revision,
                (old, card) => {
                    let new = EncodedCard::new(card, revision);
                    let public =
                        old.is_none_or(|old| old.for_others.value() != new.for_others.value());
                    changes.players.push(PlayerChange { id, public });
                    self.players.insert(id, new);
                }
            }
        }

        self.update_display_names(game, &mut changes);

        let npcs: BTreeMap<_, _> = game.npc_cards().map(|card| (card.id, card)).collect();
        for card in npcs.values() {
            if self.npcs.get(&card.id) != Some(card) {
                changes.shared.push(Shared::new(Message::Npc(card.clone())));
            }
        }

        let mut present = present.into_iter().peekable();
        self.players.retain(|id, _| {
            let stays = present.next_if_eq(&id).is_some();
            if !stays {
                self.display_names.remove(&id);
                changes.shared.push(Shared::new(Message::Forget(id)));
            }
            stays
        });
        for &id in self.npcs.keys().filter(|id| !npcs.contains_key(id)) {
            changes.shared.push(Shared::new(Message::Forget(id)));
        }
        self.npcs = npcs;
        changes
    }

    fn update_display_names(&mut self, game: &Game, changes: &mut CardChanges) {
        for (player, wanted) in self.new_display_names.drain(..) {
            let id = game.player_id(&player).filter(|&id| self.players.get(id).is_some());
            let Some(id) = id.filter(|id| self.display_names.get(id) != wanted.as_ref()) else {
                continue;
            };
            match &wanted {
                Some(wanted) => self.display_names.insert(id, wanted.clone()),
                None => self.display_names.remove(&id),
            };
            changes.shared.push(Shared::new(Message::DisplayName(id, wanted)));
        }
    }

    /// Sends every card, as a member of `team` may see it.
    pub fn send_all(&self, lane: &mut Lane, team: &Name) {
        let bundles = self.bundles.get_or_init(|| CardBundles {
            for_team: Bundle::new(self.players.values().map(|it| &*it.for_team)),
            for_others: Bundle::new(self.players.values().map(|it| &*it.for_others)),
        });
        let are_teammates: Vec<_> = self.players().map(|card| card.team == *team).collect();
        let mut start = 0;
        for run in are_teammates.chunk_by(bool::eq) {
            let bundle = if run[0] { &bundles.for_team } else { &bundles.for_others };
            lane.share_part(bundle, start..start + run.len());
            start += run.len();
        }
        for (&id, name) in &self.display_names {
            lane.send(&Message::DisplayName(id, Some(name.clone())));
        }
        for card in self.npcs.values() {
            lane.send(&Message::Npc(card.clone()));
        }
    }

    /// Sends the players' cards in which a member of `team` can see a change.
    pub fn send_changed_players(&self, lane: &mut Lane, team: &Name, changes: &CardChanges) {
        for change in &changes.players {
            let Some(encoded) = self.players.get(change.id) else { continue };
            if change.public || encoded.card.team == *team {
                lane.share(encoded.message_for(team));
            }
        }
    }
}

impl CardChanges {
    /// Sends the display names and NPCs that changed, and who has gone.
    pub fn send_shared(&self, lane: &mut Lane) {
        for message in &self.shared {
            lane.share(message);
        }
    }
}
