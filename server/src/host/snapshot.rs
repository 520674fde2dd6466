//! The datagram lane: one snapshot per client per beat, of what is near.
//!
//! A snapshot is whole in itself, so loss needs no repair and the host remembers nothing of what a
//! client has seen. Each entity is encoded once a beat, and every snapshot copies those bytes.

use super::Host;
use super::replicate::Told;
use super::session::Session;
use secondwind_game::{Game, Grid};
use secondwind_protocol::{EntityId, LifeState, Name, OwnBody, Packet, Snapshot, codec, limits};
use std::collections::BTreeMap;
use std::ops::Range;

/// How far a client sees entities.
const SIGHT: f64 = 48.0;
/// A team of up to this many is a squad, whose members are in each other's every snapshot.
const SQUAD: usize = 8;
/// In a crowd, the downed count as this many times nearer.
const DOWNED_NEARER: f64 = 8.0;
/// In a crowd, everyone has a turn within this many beats, while that leaves room for `FRESH`.
const TURNS_WITHIN: usize = 36;
const FRESH: usize = 10;

/// Everything that can be seen on this beat.
struct Scene<'a> {
    bytes: Vec<u8>,
    /// The longest entity's encoding.
    longest: usize,
    sight: f64,
    grid: Grid<Sighting<'a>>,
}

struct Sighting<'a> {
    id: EntityId,
    bytes: Range<usize>,
    squad: Option<&'a Name>,
    downed: bool,
}

impl<'a> Scene<'a> {
    fn new(game: &Game, told: &'a Told, sight: f64) -> Self {
        let mut sizes = BTreeMap::<&Name, usize>::new();
        told.players.values().for_each(|dealt| *sizes.entry(&dealt.card.team).or_default() += 1);
        let (mut bytes, mut longest) = (Vec::new(), 1);
        let sightings = game.entities().map(|entity| {
            let (start, card) =
                (bytes.len(), told.players.get(&entity.id).map(|dealt| &dealt.card));
            codec::append(&mut bytes, &entity);
            longest = longest.max(bytes.len() - start);
            let squad = card.map(|card| &card.team).filter(|team| sizes[team] <= SQUAD);
            let downed = card.is_some_and(|card| card.state == LifeState::Downed);
            (
                entity.pos.as_dvec3(),
                Sighting { id: entity.id, bytes: start..bytes.len(), squad, downed },
            )
        });
        let grid = sightings.collect();
        Self { bytes, longest, sight, grid }
    }

    /// The datagram for one client. `near` is only scratch space.
    fn snapshot<'s>(
        &'s self,
        game: &Game,
        session: &mut Session,
        near: &mut Vec<(f64, &'s Sighting<'a>)>,
    ) -> Vec<u8> {
        let (input, queued) = (session.inputs.applied, session.inputs.len() as u8);
        let own = session.player.and_then(|id| game.own_body(id)).map(|own| OwnBody {
            input,
            queued,
            ..own
        });
        near.clear();
        if let Some(own) = own {
            near.extend(
                self.grid
                    .within(own.body.pos, self.sight)
                    .filter(|(_, seen)| Some(seen.id) != session.player),
            );
        }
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
        if near.len() > room {
            choose(near, room, session);
            head.complete = false;
            datagram.clear();
            codec::append(&mut datagram, &head);
        }
        near.iter()
            .for_each(|(_, seen)| datagram.extend_from_slice(&self.bytes[seen.bytes.clone()]));
        datagram
    }
}

/// Cuts a crowd down to `room`: the squad, the downed and the nearest, and the rest in turn.
fn choose(near: &mut Vec<(f64, &Sighting)>, room: usize, session: &mut Session) {
    let turns = near.len().div_ceil(TURNS_WITHIN).clamp(FRESH, room - FRESH);
    for (squared, seen) in near.iter_mut() {
        if seen.squad.is_some() && seen.squad == session.team.as_ref() {
            *squared = 0.0;
        } else if seen.downed {
            *squared /= DOWNED_NEARER * DOWNED_NEARER;
        }
    }
    let (_, _, rest) = near.select_nth_unstable_by(room - turns - 1, |a, b| a.0.total_cmp(&b.0));
    let after = session.turn.wrapping_add(1);
    let (_, last, _) =
        rest.select_nth_unstable_by_key(turns - 1, |(_, seen)| seen.id.0.wrapping_sub(after));
    session.turn = last.1.id.0;
    near.truncate(room);
}

impl Host {
    /// Ends the beat for each client: its streams' new bytes, then the snapshot that counts them.
    pub(super) fn send_snapshots(&mut self) {
        if self.peers.is_empty() {
            return;
        }
        let sight = if self.overloaded { SIGHT / 2.0 } else { SIGHT };
        let (scene, mut near) = (Scene::new(&self.game, &self.told, sight), Vec::new());
        for (&conn, peer) in &mut self.peers {
            let Some(session) = peer.session() else { continue };
            let written =
                |bytes: &mut Vec<u8>| Some(std::mem::take(bytes)).filter(|bytes| !bytes.is_empty());
            let control =
                written(&mut session.control.bytes).map(|bytes| Packet::Control(bytes.into()));
            let terrain =
                written(&mut session.feed.lane.bytes).map(|bytes| Packet::Terrain(bytes.into()));
            let datagram = Packet::Datagram(scene.snapshot(&self.game, session, &mut near).into());
            self.out.packets.extend(
                control.into_iter().chain(terrain).chain([datagram]).map(|packet| (conn, packet)),
            );
        }
    }
}
