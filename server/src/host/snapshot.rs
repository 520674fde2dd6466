//! The datagram lane: one snapshot per client per step, of what is near.
//!
//! A snapshot is whole in itself, so loss needs no repair and the host remembers nothing of what a
//! client has seen. Each entity is encoded once a step, and every snapshot copies those bytes.

use super::cards::ReplicatedCards;
use secondwind_game::{Game, Grid, SIGHT};
use secondwind_protocol::{DVec3, EntityId, LifeState, Look, Name, Snapshot, codec, limits};
use std::collections::BTreeMap;
use std::ops::Range;

/// A team of up to this many is a squad, whose members are in each other's every snapshot.
const SQUAD_SIZE: usize = 8;
/// In a crowd, the downed count as this many times nearer.
const DOWNED_NEARER: f64 = 8.0;
/// In a crowd, each entity has its turn once in this many ticks, by its id.
const ROTATION_TICKS: u64 = 36;
/// Those whose turn it is leave room for this many of the nearest, or for half if there is little room.
const KEPT_FOR_NEAREST: usize = 10;
/// Items on the ground get the room that all else leaves, but never less than this.
const KEPT_FOR_ITEMS: usize = 4;
/// Other ranks are squared distances, so these two come before them all.
const SQUAD_RANK: f64 = -2.0;
const TURN_RANK: f64 = -1.0;

/// How far from a player there were about as many entities as a snapshot holds. Looking no further
/// keeps the cost of a snapshot from growing with the crowd.
#[derive(Debug)]
pub(super) struct SearchRadius {
    actors: f64,
    items: f64,
}

impl Default for SearchRadius {
    fn default() -> Self {
        Self { actors: SIGHT, items: SIGHT }
    }
}

/// The client that a snapshot is for.
pub(super) struct Viewer<'a> {
    pub player: Option<EntityId>,
    pub team: Option<&'a Name>,
    pub search_radius: &'a mut SearchRadius,
}

/// Makes the snapshots of one step.
pub(super) struct SnapshotEncoder<'a> {
    scene: Scene<'a>,
    /// Scratch space, kept so that each snapshot need not allocate its own.
    actors: Vec<Candidate>,
    items: Vec<Candidate>,
}

/// Everything that can be seen on this step. The lists hold indices into `entities`.
struct Scene<'a> {
    entities: Vec<EncodedEntity>,
    bytes: Vec<u8>,
    longest_entity_bytes: usize,
    sight: f64,
    teams: BTreeMap<&'a Name, Vec<usize>>,
    /// Players, NPCs and projectiles are chosen apart from items, so that no litter can hide one.
    actors: Layer,
    items: Layer,
}

/// Entities that compete for the same room in a snapshot.
struct Layer {
    grid: Grid<usize>,
    downed: Vec<usize>,
    turns: Vec<usize>,
}

/// What one layer's entities are chosen for.
struct Choice<'a> {
    player: Option<EntityId>,
    from: DVec3,
    squad: &'a [usize],
    room: usize,
}

struct EncodedEntity {
    id: EntityId,
    pos: DVec3,
    /// Where its encoding is in the scene's bytes.
    bytes: Range<usize>,
    downed: bool,
    has_turn: bool,
}

/// An entity that may go into a snapshot. The lowest ranks go first.
struct Candidate {
    rank: f64,
    index: usize,
}

impl<'a> SnapshotEncoder<'a> {
    pub fn new(game: &Game, cards: &'a ReplicatedCards, overloaded: bool) -> Self {
        let sight = if overloaded { SIGHT / 2.0 } else { SIGHT };
        Self { scene: Scene::new(game, cards, sight), actors: Vec::new(), items: Vec::new() }
    }

    /// One client's datagram: `header`, marked incomplete if need be, and the entities that fit.
    pub fn encode(&mut self, mut header: Snapshot, viewer: Viewer) -> Vec<u8> {
        let mut datagram = Vec::with_capacity(limits::SNAPSHOT_BYTES);
        codec::append(&mut datagram, &header);
        let Some(own) = header.own else { return datagram };

        let room = (limits::SNAPSHOT_BYTES - datagram.len()) / self.scene.longest_entity_bytes;
        let scene = &self.scene;
        let radius = viewer.search_radius;
        let kept = KEPT_FOR_ITEMS.min(scene.items.grid.count());
        let squad = scene.squad(viewer.team);
        let choice = Choice { player: viewer.player, from: own.body.pos, squad, room: room - kept };
        let all_actors = scene.choose(&scene.actors, &choice, &mut radius.actors, &mut self.actors);
        let choice = Choice { squad: &[], room: room - self.actors.len(), ..choice };
        let all_items = scene.choose(&scene.items, &choice, &mut radius.items, &mut self.items);
        if !(all_actors && all_items) {
            header.complete = false;
            datagram.clear();
            codec::append(&mut datagram, &header);
        }
        for candidate in self.actors.iter().chain(&self.items) {
            let range = self.scene.entities[candidate.index].bytes.clone();
            datagram.extend_from_slice(&self.scene.bytes[range]);
        }
        datagram
    }
}

impl<'a> Scene<'a> {
    fn new(game: &Game, cards: &'a ReplicatedCards, sight: f64) -> Self {
        let now = game.now().0;
        let mut entities = Vec::new();
        let mut bytes = Vec::new();
        let mut longest_entity_bytes = 1;
        let mut teams = BTreeMap::<_, Vec<_>>::new();
        let mut actors = Vec::new();
        let mut items = Vec::new();
        for (index, entity) in game.entities().enumerate() {
            let start = bytes.len();
            codec::append(&mut bytes, &entity);
            longest_entity_bytes = longest_entity_bytes.max(bytes.len() - start);

            let card = cards.player(entity.id);
            let encoded = EncodedEntity {
                id: entity.id,
                pos: entity.pos.as_dvec3(),
                bytes: start..bytes.len(),
                downed: card.is_some_and(|card| card.state == LifeState::Downed),
                has_turn: u64::from(entity.id.0) % ROTATION_TICKS == now % ROTATION_TICKS,
            };
            if let Some(card) = card {
                teams.entry(&card.team).or_default().push(index);
            }
            match entity.look {
                Look::Item(_) => items.push(index),
                _ => actors.push(index),
            }
            entities.push(encoded);
        }
        let actors = Layer::new(&actors, &entities, now);
        let items = Layer::new(&items, &entities, now);
        Self { entities, bytes, longest_entity_bytes, sight, teams, actors, items }
    }

    /// Picks as many of a layer's entities as there is room for. Returns whether that is all in sight.
    fn choose(
        &self,
        layer: &Layer,
        choice: &Choice,
        search_radius: &mut f64,
        chosen: &mut Vec<Candidate>,
    ) -> bool {
        chosen.clear();
        if layer.grid.count() == 0 {
            return true;
        }
        let radius = search_radius.min(self.sight);
        // This is the hottest loop, and nested iterators compile better under `for_each`.
        layer.grid.within(choice.from, radius).for_each(|(squared, &index)| {
            if Some(self.entities[index].id) != choice.player {
                chosen.push(Candidate { rank: squared, index });
            }
        });

        let room = choice.room;
        let fits = chosen.len() <= room;
        if fits && radius == self.sight {
            *search_radius = SIGHT;
            return true;
        }
        *search_radius = if fits {
            radius * 1.1 + 0.1
        } else {
            // The number found grows with the square of the radius.
            radius * (room as f64 / chosen.len() as f64).sqrt()
        };
        self.add_priorities(layer, choice, chosen);
        if chosen.len() > room {
            chosen.select_nth_unstable_by(room, |a, b| a.rank.total_cmp(&b.rank));
            chosen.truncate(room);
        }
        false
    }

    /// Adds those who matter in a crowd even if they are not the nearest: the squad, those whose
    /// turn it is, and the downed. Each is ranked once, as the first of these that it is.
    fn add_priorities(&self, layer: &Layer, choice: &Choice, chosen: &mut Vec<Candidate>) {
        let Choice { player, from, squad, room } = *choice;
        let in_sight = |&index: &usize| {
            let entity = &self.entities[index];
            let squared = entity.pos.distance_squared(from);
            if Some(entity.id) == player || squared > self.sight * self.sight {
                return None;
            }
            let nearer = if entity.downed { DOWNED_NEARER * DOWNED_NEARER } else { 1.0 };
            Some(Candidate { rank: squared / nearer, index })
        };
        let goes_first = |index: usize| self.entities[index].has_turn || squad.contains(&index);
        chosen.retain(|near| !goes_first(near.index) && !self.entities[near.index].downed);

        for mate in squad.iter().filter_map(in_sight) {
            chosen.push(Candidate { rank: SQUAD_RANK, ..mate });
        }
        let turns = layer.turns.iter().filter(|index| !squad.contains(index));
        for (place, mut candidate) in turns.filter_map(in_sight).enumerate() {
            if place < room - KEPT_FOR_NEAREST.min(room / 2) {
                candidate.rank = TURN_RANK;
            }
            chosen.push(candidate);
        }
        let downed = layer.downed.iter().filter(|&&index| !goes_first(index));
        chosen.extend(downed.filter_map(in_sight));
    }

    /// The members of `team`, or nobody if it is too large to be a squad.
    fn squad(&self, team: Option<&Name>) -> &[usize] {
        match team.and_then(|team| self.teams.get(team)) {
            Some(members) if members.len() <= SQUAD_SIZE => members,
            _ => &[],
        }
    }
}

impl Layer {
    fn new(members: &[usize], entities: &[EncodedEntity], now: u64) -> Self {
        let those = |test: fn(&EncodedEntity) -> bool| -> Vec<usize> {
            members.iter().copied().filter(|&index| test(&entities[index])).collect()
        };
        let mut turns = those(|entity| entity.has_turn);
        // There may be no room for all whose turn it is, so each rotation starts with other ones.
        let rotation = (now / ROTATION_TICKS) as usize;
        let first = rotation * (ROTATION_TICKS as usize + 1) % turns.len().max(1);
        turns.rotate_left(first);

        let grid = members.iter().map(|&index| (entities[index].pos, index)).collect();
        Self { grid, downed: those(|entity| entity.downed), turns }
    }
}
