//! Everything that a client has been told.

mod clock;
mod input_clock;
mod prediction;
pub mod rescue;
mod terrain;
mod track;

pub use terrain::Terrain;
pub use track::Seen;

use crate::briefing::{Briefing, Cast, Item, Npc, Weapon};
use clock::Clock;
use prediction::Prediction;
use secondwind_protocol::hud::{
    Card, ClosingRing, Hurt, Lobby, NpcCard, Offer, Revives, Round, Stack, Status,
};
use secondwind_protocol::limits::STALE_TICKS;
use secondwind_protocol::movement::Body;
use secondwind_protocol::playback::{Playback, Timeline};
use secondwind_protocol::state::{self, NoSuchPath};
use secondwind_protocol::{
    DVec3, EntityId, EntityState, IdMap, LifeState, Look, Name, Snapshot, StableMap, Stamped,
    Teammates, Tick, sight,
};
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use track::Track;

/// The game as one client knows it.
#[derive(Clone, Debug, Default)]
pub struct View {
    pub(crate) now: Tick,
    pub(crate) clock: Clock,
    /// A clone of the view shares these three.
    briefing: Arc<Briefing>,
    /// Copies of the briefing's tables, in which an entry is quickly found by name or by index.
    items: Arc<StableMap<Name, Item>>,
    npc_kinds: Arc<StableMap<Name, Npc>>,
    pub(crate) terrain: Terrain,
    pub(crate) prediction: Prediction,
    status: Option<Status>,
    /// The index in `items` of each stack in the player's inventory. Bots ask many times a tick.
    stack_kinds: Vec<Option<usize>>,
    pub(crate) round: Option<Round>,
    pub(crate) match_code: Option<Name>,
    pub(crate) lobby: Option<Lobby>,
    pub(crate) ring: Option<ClosingRing>,
    pub(crate) leaders: Vec<EntityId>,
    pub(crate) players: IdMap<EntityId, Card>,
    pub(crate) tagged: BTreeMap<EntityId, NpcCard>,
    /// The events that the HUD is still showing, oldest first.
    pub(crate) recent: VecDeque<Stamped>,
    /// The latest hits on the player, oldest first.
    pub(crate) hurts: VecDeque<Hurt>,
    pub(crate) offers: Vec<Offer>,
    pub(crate) line: Option<String>,
    pub(crate) breath: Option<Tick>,
    pub(crate) following: Option<EntityId>,
    pub(crate) playback: Option<Playback>,
    pub(crate) timeline: Option<Timeline>,
    pub(crate) display_names: BTreeMap<EntityId, String>,
    entities: IdMap<EntityId, Box<Nearby>>,
    /// The last known tick, place and health of players who are not among `entities`.
    out_of_sight: BTreeMap<EntityId, (Tick, DVec3, f32)>,
}

/// An entity nearby.
#[derive(Clone, Debug)]
struct Nearby {
    track: Track,
    /// The number of the last snapshot that had the entity.
    last_snapshot: u32,
}

impl View {
    /// The latest tick that the server has told of.
    pub fn now(&self) -> Tick {
        self.now
    }

    /// The moment at which to draw other entities, in ticks. It runs evenly, a little behind the
    /// snapshots. `Client::pass_time` moves it on between ticks.
    pub fn moment(&self) -> f64 {
        self.clock.moment()
    }

    /// Where a nearby entity is at `moment`, which is usually [`Self::moment`]. It glides between
    /// sightings, jumps at a teleport, and goes on for up to two ticks past the last sighting. Half
    /// a second of the past is kept.
    pub fn position_at(&self, id: EntityId, moment: f64) -> Option<DVec3> {
        Some(self.entities.get(id)?.track.position_at(moment))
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

    /// The code of the match that the player is in, on a server of many.
    pub fn match_code(&self) -> Option<&str> {
        self.match_code.as_deref()
    }

    /// The lobby, while it is open.
    pub fn lobby(&self) -> Option<&Lobby> {
        self.lobby.as_ref()
    }

    /// The phase that the closing ring is in, while there is one.
    pub fn ring(&self) -> Option<&ClosingRing> {
        self.ring.as_ref()
    }

    /// The teammates who have asked the team's bots to stay with them.
    pub fn leaders(&self) -> impl Iterator<Item = &Card> {
        self.teammates().filter(|card| self.leaders.contains(&card.id))
    }

    /// Whether this player has asked the team's bots to stay with them.
    pub fn is_leader(&self, id: EntityId) -> bool {
        self.leaders.contains(&id)
    }

    /// The latest pings and news, oldest first. The HUD shows the last few seconds of them.
    pub fn recent_events(&self) -> impl DoubleEndedIterator<Item = &Stamped> {
        self.recent.iter()
    }

    /// The latest hit on the player.
    pub fn last_hurt(&self) -> Option<&Hurt> {
        self.hurts.back()
    }

    /// The player's own card.
    pub fn me(&self) -> Option<&Card> {
        self.players.get(self.status()?.id)
    }

    /// The player's feet, predicted from every input made so far. The origin until they join.
    pub fn position(&self) -> DVec3 {
        self.prediction.body().unwrap_or_default().pos
    }

    /// The player's body as the server last gave it, with no prediction.
    pub fn confirmed_body(&self) -> Option<Body> {
        self.prediction.confirmed
    }

    /// Whether the controls would move the player's body now, on its feet or crawling.
    pub fn can_move(&self) -> bool {
        self.prediction.gait.is_some_and(|gait| gait.walk > 0.0)
    }

    /// Every player, oneself included, in order of id.
    pub fn players(&self) -> impl Iterator<Item = &Card> {
        self.players.values()
    }

    /// The player with this id.
    pub fn card(&self, id: EntityId) -> Option<&Card> {
        self.players.get(id)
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

    /// The teammates who are online and standing.
    pub fn standing_teammates(&self) -> impl Iterator<Item = &Card> {
        self.teammates().filter(|card| card.online && card.state == LifeState::Alive)
    }

    /// The place and health of a teammate's body, at any distance.
    pub fn teammate_body(&self, id: EntityId) -> Option<(DVec3, f32)> {
        let card = self.players.get(id)?;
        let in_limbo = card.mate.as_ref()?.marker.is_some_and(|marker| marker.limbo);
        if in_limbo || (card.state == LifeState::Dead && card.duel.is_none()) {
            return None;
        }
        let near = self.entity(id).map(|seen| (seen.tick, seen.pos, seen.amount));
        let known = self.out_of_sight.get(&id).copied().into_iter().chain(near);
        known.max_by_key(|&(tick, ..)| tick).map(|(_, pos, health)| (pos, health))
    }

    /// The name to show for a player: their display name, or else their name.
    pub fn display_name(&self, id: EntityId) -> Option<&str> {
        let chosen = self.display_names.get(&id).map(String::as_str);
        chosen.or_else(|| Some(&self.players.get(id)?.name))
    }

    /// The player through whose eyes the client sees, while it has no body.
    pub fn following(&self) -> Option<EntityId> {
        self.following
    }

    /// How the client is being shown a recording, or a match that is shown late.
    pub fn playback(&self) -> Option<&Playback> {
        self.playback.as_ref()
    }

    /// The recording that a spectator is being shown.
    pub fn timeline(&self) -> Option<&Timeline> {
        self.timeline.as_ref()
    }

    /// The timed actions that the player can do to themselves or to others, or why they cannot.
    pub fn offers(&self) -> &[Offer] {
        &self.offers
    }

    /// Every other entity nearby, in order of id. Unless the rules have `visibility.walls`, that
    /// includes entities behind walls: ask [`Self::sees`].
    pub fn entities(&self) -> impl Iterator<Item = &Seen> {
        self.entities.values().map(|known| &known.track.seen)
    }

    /// The entity with this id, if it is nearby.
    pub fn entity(&self, id: EntityId) -> Option<&Seen> {
        self.entities.get(id).map(|known| &known.track.seen)
    }

    /// Whether nothing solid is between the player's eyes and a body at `pos`.
    pub fn sees(&self, pos: DVec3) -> bool {
        sight::sees(&self.terrain, self.position(), pos)
    }

    /// The kind of an NPC.
    pub fn npc_kind(&self, seen: &Seen) -> Option<(&Name, &Npc)> {
        let Look::Npc(kind) = seen.look else { return None };
        self.npc_kinds.get_index(kind.into())
    }

    /// The kind of a stack on the ground.
    pub fn item_kind(&self, seen: &Seen) -> Option<(&Name, &Item)> {
        let Look::Item(kind) = seen.look else { return None };
        self.items.get_index(kind.into())
    }

    /// The item in another player's hand.
    pub fn held_item(&self, seen: &Seen) -> Option<(&Name, &Item)> {
        self.items.get_index(seen.held?.into())
    }

    /// The label that events use for a player or NPC: a name, a tag, or a kind and id as in `bear#12`.
    pub fn label(&self, id: EntityId) -> Option<Name> {
        let named = self.players.get(id).map(|card| &card.name);
        let tagged = self.tagged.get(&id).map(|card| &card.tag);
        named.or(tagged).cloned().or_else(|| {
            let (kind, _) = self.npc_kind(self.entity(id)?)?;
            Some(format!("{kind}#{}", id.0).into())
        })
    }

    /// The reverse of [`Self::label`].
    pub fn find(&self, label: &str) -> Option<EntityId> {
        let numbered = label.split_once('#').and_then(|(_, id)| id.parse().ok().map(EntityId));
        let named = self.players.ids().iter().chain(self.tagged.keys()).copied();
        named.chain(numbered).find(|&id| self.label(id).as_deref() == Some(label))
    }

    /// The stacks that the player carries and that are not worn out, each with its kind.
    pub fn usable(&self) -> impl Iterator<Item = (&Stack, &Item)> {
        self.stacks().filter(|(stack, _)| stack.durability != Some(0))
    }

    fn stacks(&self) -> impl Iterator<Item = (&Stack, &Item)> {
        let inventory = self.status.as_ref().map_or(&[][..], |status| &status.inventory);
        let stacks = inventory.iter().zip(&self.stack_kinds);
        stacks.filter_map(|(stack, &kind)| Some((stack, self.items.get_index(kind?)?.1)))
    }

    /// Whether the player has a usable `item`.
    pub fn carries(&self, item: &str) -> bool {
        let mut stacks = self.status.iter().flat_map(|status| &status.inventory);
        stacks.any(|stack| &*stack.item == item && stack.durability != Some(0))
    }

    /// The weapon in the player's hand, even if it is worn out.
    pub fn weapon(&self) -> Option<&Weapon> {
        self.stacks().filter(|(stack, _)| stack.equipped).find_map(|(_, kind)| kind.weapon.as_ref())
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
            known["round"] = state::round(self.now, round, self.lobby(), self.ring());
        }
        let is_known = |table: &str, name: &str| {
            self.briefing.json[table].get(name).is_some()
                || (table == "effects"
                    && secondwind_protocol::hud::BUILT_IN_EFFECTS.contains(&name))
        };
        state::lookup(&known, path, |pos| self.terrain.get(pos), is_known)
    }

    pub(crate) fn set_briefing(&mut self, briefing: Briefing) {
        self.terrain.set_border(briefing.border);
        self.items = Arc::new(briefing.items.clone().into_iter().collect());
        self.npc_kinds = Arc::new(briefing.npcs.clone().into_iter().collect());
        self.briefing = briefing.into();
        self.find_stack_kinds();
    }

    pub(crate) fn set_status(&mut self, status: Status) {
        self.status = Some(status);
        self.find_stack_kinds();
    }

    fn find_stack_kinds(&mut self) {
        let stacks = self.status.iter().flat_map(|status| &status.inventory);
        self.stack_kinds = stacks.map(|stack| self.items.get_index_of(&stack.item)).collect();
    }

    pub(crate) fn apply(&mut self, snapshot: &Snapshot, entities: &[EntityState]) {
        let tick = snapshot.tick;
        self.now = self.now.max(tick);
        self.clock.note_snapshot(tick);
        if let Some(own) = snapshot.own {
            self.prediction.reconcile(&self.terrain, own, tick);
            self.terrain.note_place(own.body.pos);
        }
        let shown = self.clock.moment();
        let mut missing = self.entities.len();
        for state in entities {
            match self.entities.get_mut(state.id) {
                Some(known) => {
                    missing -= usize::from(known.last_snapshot != snapshot.number);
                    known.track.extend(state, tick, shown);
                    known.last_snapshot = snapshot.number;
                }
                None => {
                    let track = Track::new(state, tick);
                    let known = Nearby { track, last_snapshot: snapshot.number };
                    self.entities.insert(state.id, Box::new(known));
                }
            }
        }
        if missing > 0 {
            self.drop_missing(snapshot);
        }
    }

    /// Forgets the entities that `snapshot` shows to have gone.
    fn drop_missing(&mut self, snapshot: &Snapshot) {
        self.entities.retain(|id, known| {
            let Nearby { track: Track { seen, .. }, last_snapshot } = &**known;
            let may_be_there = !snapshot.complete && seen.tick.until(snapshot.tick).0 < STALE_TICKS;
            let stays = *last_snapshot == snapshot.number || may_be_there;
            if !stays && self.players.get(id).is_some() {
                self.out_of_sight.insert(id, (seen.tick, seen.pos, seen.amount));
            }
            stays
        });
    }

    pub(crate) fn note_teammates(&mut self, news: &Teammates) {
        for teammate in news.teammates.iter().filter(|it| self.players.get(it.id).is_some()) {
            if self.out_of_sight.get(&teammate.id).is_none_or(|(tick, ..)| *tick <= news.tick) {
                let place = (news.tick, teammate.pos.as_dvec3(), teammate.health);
                self.out_of_sight.insert(teammate.id, place);
            }
        }
    }

    /// Drops all that goes by the game's time, which has jumped.
    pub(crate) fn forget_time(&mut self) {
        (self.now, self.clock, self.entities) = Default::default();
        self.out_of_sight.clear();
        self.recent.clear();
    }

    /// Drops all that is known of a player or NPC whose card no longer applies.
    pub(crate) fn forget(&mut self, id: EntityId) {
        self.players.remove(id);
        self.tagged.remove(&id);
        self.display_names.remove(&id);
        self.out_of_sight.remove(&id);
    }
}
