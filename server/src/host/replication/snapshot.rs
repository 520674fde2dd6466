//! The datagram lane: one snapshot per client per step, of what is near.
//!
//! A snapshot is whole in itself, so loss needs no repair and the host remembers nothing of what a
//! client has been sent.

use super::scene::{Layer, Scene};
use super::walls::{Sightings, Survey};
use bytes::Bytes;
use secondwind_game::SIGHT;
use secondwind_protocol::{Blocks, DVec3, Datagram, EntityId, Look, Name, Snapshot, limits};

/// A team of up to this many is a squad, whose members are in each other's every snapshot.
const SQUAD_SIZE: usize = 8;
/// In a crowd, the downed count as this many times nearer.
const DOWNED_NEARER: f64 = 8.0;
/// Rotation leaves room for this many of the nearest entities, or for half of a small snapshot.
const KEPT_FOR_NEAREST: usize = 10;
/// Items on the ground get the room that all else leaves, but never less than this.
const KEPT_FOR_ITEMS: usize = 4;
/// Other ranks are squared distances, so these two come before them all.
const SQUAD_RANK: f64 = -2.0;
const TURN_RANK: f64 = -1.0;

/// Hints that make one client's next snapshot cheaper.
#[derive(Clone, Debug)]
pub struct ViewerMemory {
    /// How far away there were about as many actors, and items, as a snapshot holds. Looking no
    /// further keeps the cost of a snapshot from growing with the crowd.
    actor_radius: f64,
    item_radius: f64,
    sightings: Sightings,
}

impl Default for ViewerMemory {
    fn default() -> Self {
        Self { actor_radius: SIGHT, item_radius: SIGHT, sightings: Sightings::default() }
    }
}

/// The client that a step's datagrams are for.
pub struct Viewer<'a> {
    pub player: Option<EntityId>,
    pub team: Option<&'a Name>,
    /// The position that the client sees from, if it has one.
    pub feet: Option<DVec3>,
    /// How far from there it may be by the time that it shows the snapshot.
    pub lead: f64,
    pub memory: &'a mut ViewerMemory,
}

/// Makes the datagrams of one step.
pub struct SnapshotEncoder<'a> {
    scene: Scene<'a>,
    /// Scratch space, kept so that each snapshot need not allocate its own.
    actors: Vec<Candidate>,
    items: Vec<Candidate>,
    datagram: Vec<u8>,
}

/// The viewer and the room that one layer's entities are chosen for.
struct Choice<'a> {
    player: Option<EntityId>,
    /// The player's own body, which is never chosen.
    own: Option<usize>,
    from: DVec3,
    /// The player's team, whose members come first if it is a squad.
    team: Option<&'a Name>,
    room: usize,
}

/// An entity that may go into a snapshot. The lowest ranks go first.
#[derive(Clone, Copy)]
struct Candidate {
    rank: f64,
    index: usize,
}

impl<'a> SnapshotEncoder<'a> {
    pub fn new(scene: Scene<'a>) -> Self {
        let datagram = Vec::with_capacity(limits::SNAPSHOT_BYTES);
        Self { scene, actors: Vec::new(), items: Vec::new(), datagram }
    }

    /// One client's datagrams: its snapshot, and then what it hears and where its far teammates are.
    pub fn encode(&mut self, header: Snapshot, mut viewer: Viewer, mut send: impl FnMut(Bytes)) {
        let tick = header.tick;
        send(self.snapshot(header, &mut viewer));
        let Some(feet) = viewer.feet else { return };
        let scene = &self.scene;
        if let Some(cues) = scene.sounds.heard_at(feet, tick) {
            send(Datagram::Cues(cues).encode().into());
        }
        if scene.calls_roll
            && let Some(team) = viewer.team.and_then(|team| scene.teams.get(team))
            && let Some((places, datagram)) = &team.roll_call
            && places.iter().any(|place| place.distance(feet) > scene.sight)
        {
            send(datagram.clone());
        }
    }

    /// `header`, marked incomplete if need be, and the entities that fit.
    fn snapshot(&mut self, mut header: Snapshot, viewer: &mut Viewer) -> Bytes {
        self.datagram.clear();
        header.append(&mut self.datagram);
        if let Some(from) = viewer.feet {
            let room = (limits::SNAPSHOT_BYTES - self.datagram.len()) / self.scene.encoding.longest;
            self.actors.clear();
            self.items.clear();
            if !self.choose_all(viewer, from, room) {
                // This changes one flag, and not the header's length.
                header.complete = false;
                self.datagram.clear();
                header.append(&mut self.datagram);
            }
            for chosen in self.actors.iter().chain(&self.items) {
                self.datagram.extend_from_slice(self.scene.encoding.of(chosen.index));
            }
        }
        Bytes::copy_from_slice(&self.datagram)
    }

    /// Picks up to `room` entities. Returns whether that is all in sight.
    fn choose_all(&mut self, viewer: &mut Viewer, from: DVec3, room: usize) -> bool {
        let Self { scene, actors, items, .. } = self;
        let Viewer { player, team, lead, .. } = *viewer;
        let ViewerMemory { actor_radius, item_radius, sightings } = viewer.memory;
        let kept = KEPT_FOR_ITEMS.min(scene.items.grid.count());
        let own = player.and_then(|player| scene.index_of_player(player));
        let choice = Choice { player, own, from, team, room: room - kept };
        let all_actors = if scene.giveaways.is_some() {
            let mut survey = sightings.survey(scene.game.blocks(), scene.game.now(), from, lead);
            let is_shown = |index| is_shown(scene, index, &choice, &mut survey);
            choose(scene, &scene.actors, &choice, is_shown, actor_radius, actors)
        } else {
            choose(scene, &scene.actors, &choice, |_| true, actor_radius, actors)
        };
        let choice = Choice { team: None, room: room - actors.len(), ..choice };
        choose(scene, &scene.items, &choice, |_| true, item_radius, items) && all_actors
    }
}

/// The members of `team`, or nobody if it is too large to be a squad.
fn squad<'a>(scene: &'a Scene, team: Option<&Name>) -> &'a [usize] {
    match team.and_then(|team| scene.teams.get(team)) {
        Some(team) if team.members.len() <= SQUAD_SIZE => &team.members,
        _ => &[],
    }
}

/// Whether walls leave an actor to be sent. They hide NPCs, other teams, and a duel's opponent.
fn is_shown(
    scene: &Scene,
    index: usize,
    choice: &Choice,
    survey: &mut Survey<impl Blocks>,
) -> bool {
    let entity = &scene.entities[index];
    let is_friend =
        entity.team.is_some() && entity.team == choice.team && entity.duel != choice.player;
    match &scene.giveaways {
        Some(giveaways) if !is_friend && entity.state.look != Look::Projectile => {
            let giveaway = &giveaways[index];
            let is_heard = entity.state.pos.distance(choice.from) < giveaway.noise;
            survey.shows(entity.state.id, &giveaway.eyes, is_heard)
        }
        _ => true,
    }
}

/// Picks as many of a layer's entities as there is room for. Returns whether that is all in sight.
fn choose(
    scene: &Scene,
    layer: &Layer,
    choice: &Choice,
    mut is_shown: impl FnMut(usize) -> bool,
    search_radius: &mut f64,
    chosen: &mut Vec<Candidate>,
) -> bool {
    if layer.grid.count() == 0 {
        return true;
    }
    let mut is_wanted = |index: usize| Some(index) != choice.own && is_shown(index);
    let radius = search_radius.min(scene.sight);
    gather(layer, choice.from, radius, chosen);
    chosen.retain(|near| is_wanted(near.index));

    let room = choice.room;
    let fits = chosen.len() <= room;
    if fits && radius == scene.sight {
        *search_radius = SIGHT;
        return true;
    }
    *search_radius = if fits {
        radius * 1.1 + 0.1
    } else {
        // The number found grows with the square of the radius.
        radius * (room as f64 / chosen.len() as f64).sqrt()
    };
    add_priorities(scene, layer, choice, is_wanted, chosen);
    if chosen.len() > room {
        chosen.select_nth_unstable_by(room, |a, b| a.rank.total_cmp(&b.rank));
        chosen.truncate(room);
    }
    false
}

/// Adds all of a layer's entities that are within `radius`, ranked by their squared distances.
///
/// This is the hottest loop. About half of those that it looks at are too far, which no processor
/// can foresee. So it writes each one down, and then moves on only past those that are near.
fn gather(layer: &Layer, from: DVec3, radius: f64, near: &mut Vec<Candidate>) {
    for run in layer.grid.runs_around(from, radius) {
        let mut count = near.len();
        near.resize(count + run.len(), Candidate { rank: 0.0, index: 0 });
        for &(pos, index) in run {
            let rank = pos.distance_squared(from);
            near[count] = Candidate { rank, index };
            count += usize::from(rank <= radius * radius);
        }
        near.truncate(count);
    }
}

/// Adds those who matter in a crowd even if they are not the nearest: the squad, those whose
/// turn it is, and the downed. Each is ranked once, as the first of these that it is.
fn add_priorities(
    scene: &Scene,
    layer: &Layer,
    choice: &Choice,
    mut is_wanted: impl FnMut(usize) -> bool,
    chosen: &mut Vec<Candidate>,
) {
    let Choice { from, team, room, .. } = *choice;
    let squad = squad(scene, team);
    let mut in_sight = |&index: &usize| {
        let entity = &scene.entities[index];
        let squared = entity.state.pos.distance_squared(from);
        if squared > scene.sight * scene.sight || !is_wanted(index) {
            return None;
        }
        let nearer = if entity.downed { DOWNED_NEARER * DOWNED_NEARER } else { 1.0 };
        Some(Candidate { rank: squared / nearer, index })
    };
    let goes_first = |index: usize| scene.entities[index].has_turn || squad.contains(&index);
    chosen.retain(|near| !goes_first(near.index) && !scene.entities[near.index].downed);

    for mate in squad.iter().filter_map(&mut in_sight) {
        chosen.push(Candidate { rank: SQUAD_RANK, ..mate });
    }
    let turns = layer.turns.iter().filter(|index| !squad.contains(index));
    for (place, mut candidate) in turns.filter_map(&mut in_sight).enumerate() {
        if place < room - KEPT_FOR_NEAREST.min(room / 2) {
            candidate.rank = TURN_RANK;
        }
        chosen.push(candidate);
    }
    let downed = layer.downed.iter().filter(|&&index| !goes_first(index));
    chosen.extend(downed.filter_map(in_sight));
}
