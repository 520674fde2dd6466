//! The datagram lane: one snapshot per client per step, of what is near.
//!
//! A snapshot is whole in itself, so loss needs no repair and the host remembers nothing of what a
//! client has seen. Each entity is encoded once a step, and every snapshot copies those bytes.

use super::cards::ReplicatedCards;
use secondwind_game::{Game, Grid};
use secondwind_protocol::{DVec3, EntityId, LifeState, Name, Snapshot, codec, limits};
use std::collections::BTreeMap;
use std::ops::Range;

/// How far a client sees entities, in blocks.
const SIGHT: f64 = 48.0;
/// A team of up to this many is a squad, whose members are in each other's every snapshot.
const SQUAD_SIZE: usize = 8;
/// In a crowd, the downed count as this many times nearer.
const DOWNED_NEARER: f64 = 8.0;
/// In a crowd, each entity has its turn once in this many ticks, by its id.
const ROTATION_TICKS: u64 = 36;
/// Those whose turn it is always leave room for this many of the nearest.
const KEPT_FOR_NEAREST: usize = 10;
/// Other ranks are squared distances, so these two come before them all.
const SQUAD_RANK: f64 = -2.0;
const TURN_RANK: f64 = -1.0;

/// How far from a player there were about as many entities as a snapshot holds. Looking no further
/// keeps the cost of a snapshot from growing with the crowd.
#[derive(Debug)]
pub(super) struct SearchRadius(f64);

impl Default for SearchRadius {
    fn default() -> Self {
        Self(SIGHT)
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
    chosen: Vec<Candidate>,
}

/// Everything that can be seen on this step. The lists hold indices into `entities`.
struct Scene<'a> {
    entities: Vec<EncodedEntity>,
    bytes: Vec<u8>,
    longest_entity_bytes: usize,
    sight: f64,
    grid: Grid<usize>,
    teams: BTreeMap<&'a Name, Vec<usize>>,
    downed: Vec<usize>,
    turns: Vec<usize>,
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
        Self { scene: Scene::new(game, cards, sight), chosen: Vec::new() }
    }

    /// One client's datagram: `header`, marked incomplete if need be, and the entities that fit.
    pub fn encode(&mut self, mut header: Snapshot, viewer: Viewer) -> Vec<u8> {
        let mut datagram = Vec::with_capacity(limits::SNAPSHOT_BYTES);
        codec::append(&mut datagram, &header);
        let Some(own) = header.own else { return datagram };

        let room = (limits::SNAPSHOT_BYTES - datagram.len()) / self.scene.longest_entity_bytes;
        self.chosen.clear();
        let complete = self.scene.choose(viewer, own.body.pos, room, &mut self.chosen);
        if !complete {
            header.complete = false;
            datagram.clear();
            codec::append(&mut datagram, &header);
        }
        for candidate in &self.chosen {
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
        let mut downed = Vec::new();
        let mut turns = Vec::new();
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
            if encoded.downed {
                downed.push(index);
            }
            if encoded.has_turn {
                turns.push(index);
            }
            entities.push(encoded);
        }
        // There may be no room for all whose turn it is, so each rotation starts with other ones.
        let rotation = (now / ROTATION_TICKS) as usize;
        let first = rotation * (ROTATION_TICKS as usize + 1) % turns.len().max(1);
        turns.rotate_left(first);

        let grid = entities.iter().map(|entity| entity.pos).zip(0..).collect();
        Self { entities, bytes, longest_entity_bytes, sight, grid, teams, downed, turns }
    }

    /// Picks at most `room` entities. Returns whether that is all in sight.
    fn choose(
        &self,
        viewer: Viewer,
        from: DVec3,
        room: usize,
        chosen: &mut Vec<Candidate>,
    ) -> bool {
        let radius = viewer.search_radius.0.min(self.sight);
        // This is the hottest loop, and nested iterators compile better under `for_each`.
        self.grid.within(from, radius).for_each(|(squared, &index)| {
            if Some(self.entities[index].id) != viewer.player {
                chosen.push(Candidate { rank: squared, index });
            }
        });

        let fits = chosen.len() <= room;
        if fits && radius == self.sight {
            viewer.search_radius.0 = SIGHT;
            return true;
        }
        viewer.search_radius.0 = if fits {
            radius * 1.1 + 0.1
        } else {
            // The number found grows with the square of the radius.
            radius * (room as f64 / chosen.len() as f64).sqrt()
        };
        self.add_priorities(&viewer, from, room, chosen);
        if chosen.len() > room {
            chosen.select_nth_unstable_by(room, |a, b| a.rank.total_cmp(&b.rank));
            chosen.truncate(room);
        }
        false
    }

    /// Adds those who matter in a crowd even if they are not the nearest: the squad, those whose
    /// turn it is, and the downed. Each is ranked once, as the first of these that it is.
    fn add_priorities(
        &self,
        viewer: &Viewer,
        from: DVec3,
        room: usize,
        chosen: &mut Vec<Candidate>,
    ) {
        let in_sight = |&index: &usize| {
            let entity = &self.entities[index];
            let squared = entity.pos.distance_squared(from);
            if Some(entity.id) == viewer.player || squared > self.sight * self.sight {
                return None;
            }
            let nearer = if entity.downed { DOWNED_NEARER * DOWNED_NEARER } else { 1.0 };
            Some(Candidate { rank: squared / nearer, index })
        };
        let squad = self.squad(viewer.team);
        let goes_first = |index: usize| self.entities[index].has_turn || squad.contains(&index);
        chosen.retain(|near| !goes_first(near.index) && !self.entities[near.index].downed);

        for mate in squad.iter().filter_map(in_sight) {
            chosen.push(Candidate { rank: SQUAD_RANK, ..mate });
        }
        let turns = self.turns.iter().filter(|index| !squad.contains(index));
        for (place, mut candidate) in turns.filter_map(in_sight).enumerate() {
            if place < room - KEPT_FOR_NEAREST {
                candidate.rank = TURN_RANK;
            }
            chosen.push(candidate);
        }
        let downed = self.downed.iter().filter(|&&index| !goes_first(index));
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
