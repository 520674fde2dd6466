//! The datagram lane: one snapshot per client per beat, of what is near.
//!
//! A snapshot is whole in itself, so loss needs no repair and the host remembers nothing of what a
//! client has seen. Each entity is encoded once a beat, and every snapshot copies those bytes.

use super::Host;
use super::replicate::Told;
use super::session::Session;
use secondwind_game::{Game, Grid};
use secondwind_protocol::{
    DVec3, EntityId, LifeState, Name, OwnBody, Packet, Snapshot, codec, limits,
};
use std::collections::BTreeMap;
use std::ops::Range;

/// How far a client sees entities.
pub(super) const SIGHT: f64 = 48.0;
/// A team of up to this many is a squad, whose members are in each other's every snapshot.
const SQUAD: usize = 8;
/// In a crowd, the downed count as this many times nearer.
const DOWNED_NEARER: f64 = 8.0;
/// In a crowd, each entity has its turn once in this many ticks, by its id.
const LAP: u64 = 36;
/// Those whose turn it is always leave this much room for the rest.
const FRESH: usize = 10;

/// Everything that can be seen on this beat. The lists are of places in `sightings`.
struct Scene<'a> {
    sightings: Vec<Sighting<'a>>,
    bytes: Vec<u8>,
    /// The longest entity's encoding.
    longest: usize,
    sight: f64,
    grid: Grid<usize>,
    teams: BTreeMap<&'a Name, Vec<usize>>,
    downed: Vec<usize>,
    turns: Vec<usize>,
}

struct Sighting<'a> {
    id: EntityId,
    pos: DVec3,
    bytes: Range<usize>,
    team: Option<&'a Name>,
    downed: bool,
    /// Whether it is its turn.
    due: bool,
}

impl<'a> Scene<'a> {
    fn new(game: &Game, told: &'a Told, sight: f64) -> Self {
        let (mut bytes, mut longest) = (Vec::new(), 1);
        let sightings = game.entities().map(|entity| {
            let (start, card) =
                (bytes.len(), told.players.get(&entity.id).map(|dealt| &dealt.card));
            codec::append(&mut bytes, &entity);
            longest = longest.max(bytes.len() - start);
            let downed = card.is_some_and(|card| card.state == LifeState::Downed);
            let (id, pos, team) = (entity.id, entity.pos.as_dvec3(), card.map(|card| &card.team));
            let due = u64::from(id.0) % LAP == game.now().0 % LAP;
            Sighting { id, pos, bytes: start..bytes.len(), team, downed, due }
        });
        let sightings: Vec<Sighting> = sightings.collect();

        let (mut teams, mut downed, mut turns) =
            (BTreeMap::<_, Vec<_>>::new(), Vec::new(), Vec::new());
        for (at, seen) in sightings.iter().enumerate() {
            seen.team.into_iter().for_each(|team| teams.entry(team).or_default().push(at));
            downed.extend(seen.downed.then_some(at));
            turns.extend(seen.due.then_some(at));
        }
        // If there is no room for all of them, others are first on the next lap.
        let first = (game.now().0 / LAP) as usize * (LAP as usize + 1) % turns.len().max(1);
        turns.rotate_left(first);
        let grid = sightings.iter().map(|seen| seen.pos).zip(0..).collect();
        Self { sightings, bytes, longest, sight, grid, teams, downed, turns }
    }

    /// The datagram for one client. `chosen` is only scratch space.
    fn snapshot(
        &self,
        game: &Game,
        session: &mut Session,
        chosen: &mut Vec<(f64, usize)>,
    ) -> Vec<u8> {
        let (input, queued) = (session.inputs.applied, session.inputs.len() as u8);
        let own = session.player.and_then(|id| game.own_body(id)).map(|own| OwnBody {
            input,
            queued,
            ..own
        });
        session.snapshots = session.snapshots.wrapping_add(1);
        let mut head = Snapshot {
            number: session.snapshots,
            tick: game.now(),
            control_frames: session.control.frames,
            terrain_frames: session.feed.lane.frames,
            requests: session.requests,
            own,
            complete: true,
        };
        let mut datagram = Vec::with_capacity(limits::SNAPSHOT_BYTES);
        codec::append(&mut datagram, &head);
        let room = (limits::SNAPSHOT_BYTES - datagram.len()) / self.longest;
        chosen.clear();
        if own.is_some_and(|own| !self.choose(session, own.body.pos, room, chosen)) {
            head.complete = false;
            datagram.clear();
            codec::append(&mut datagram, &head);
        }
        for &(_, at) in chosen.iter() {
            datagram.extend_from_slice(&self.bytes[self.sightings[at].bytes.clone()]);
        }
        datagram
    }

    /// Picks at most `room` entities. Returns whether that is all in sight.
    ///
    /// In a crowd it picks the squad, those whose turn it is, and then the downed and the nearest.
    /// It looks only as far as held a roomful last time, so the cost does not grow with the crowd.
    fn choose(
        &self,
        session: &mut Session,
        from: DVec3,
        room: usize,
        chosen: &mut Vec<(f64, usize)>,
    ) -> bool {
        let other = |at: usize| Some(self.sightings[at].id) != session.player;
        let radius = session.horizon.min(self.sight);
        let near = self.grid.within(from, radius).filter(|&(_, &at)| other(at));
        near.for_each(|(squared, &at)| chosen.push((squared, at)));
        let fits = chosen.len() <= room;
        session.horizon = match fits {
            true if radius == self.sight => SIGHT,
            true => radius * 1.1 + 0.1,
            false => radius * (room as f64 / chosen.len() as f64).sqrt(),
        };
        if fits && radius == self.sight {
            return true;
        }

        let in_sight = |&at: &usize| {
            let squared = self.sightings[at].pos.distance_squared(from);
            (other(at) && squared <= self.sight * self.sight).then_some((squared, at))
        };
        let team = session.team.as_ref().and_then(|team| self.teams.get(team));
        let squad = team.filter(|team| team.len() <= SQUAD).map_or(&[][..], Vec::as_slice);
        // Each is on one list only: the first of these that would have it.
        let due = |at: usize| self.sightings[at].due || squad.contains(&at);
        chosen.retain(|&(_, at)| !due(at) && !self.sightings[at].downed);
        chosen.extend(squad.iter().filter_map(in_sight).map(|(_, at)| (-2.0, at)));
        let turns = self.turns.iter().filter(|at| !squad.contains(at)).filter_map(in_sight);
        for (place, (squared, at)) in turns.enumerate() {
            chosen.push((if place < room - FRESH { -1.0 } else { self.rank(squared, at) }, at));
        }
        let downed = self.downed.iter().filter(|&&at| !due(at)).filter_map(in_sight);
        chosen.extend(downed.map(|(squared, at)| (self.rank(squared, at), at)));

        if chosen.len() > room {
            chosen.select_nth_unstable_by(room, |a, b| a.0.total_cmp(&b.0));
            chosen.truncate(room);
        }
        false
    }

    fn rank(&self, squared: f64, at: usize) -> f64 {
        if self.sightings[at].downed { squared / (DOWNED_NEARER * DOWNED_NEARER) } else { squared }
    }
}

impl Host {
    /// Ends the beat for each client: its streams' new bytes, then the snapshot that counts them.
    pub(super) fn send_snapshots(&mut self) {
        if self.peers.is_empty() {
            return;
        }
        let sight = if self.overloaded { SIGHT / 2.0 } else { SIGHT };
        let (scene, mut chosen) = (Scene::new(&self.game, &self.told, sight), Vec::new());
        for (&conn, peer) in &mut self.peers {
            let Some(session) = peer.session() else { continue };
            let written =
                |bytes: &mut Vec<u8>| Some(std::mem::take(bytes)).filter(|bytes| !bytes.is_empty());
            let control =
                written(&mut session.control.bytes).map(|bytes| Packet::Control(bytes.into()));
            let terrain =
                written(&mut session.feed.lane.bytes).map(|bytes| Packet::Terrain(bytes.into()));
            let datagram =
                Packet::Datagram(scene.snapshot(&self.game, session, &mut chosen).into());
            self.out.packets.extend(
                control.into_iter().chain(terrain).chain([datagram]).map(|packet| (conn, packet)),
            );
        }
    }
}
