//! What the host keeps for one logged-in player, or one spectator. Every part of it is bounded.

use super::connection::{Connection, malformed};
use super::inputs::{Dropped, InputQueue};
use crate::host::orders::InputProgress;
use crate::host::replication::{
    self, ColumnEdit, Lane, ReplicatedState, Shared, SnapshotEncoder, TerrainStream, TickUpdate,
    Viewer, ViewerMemory,
};
use crate::trace;
use secondwind_game::{Game, Move, Viewpoint};
use secondwind_protocol::movement::{Aim, Body};
use secondwind_protocol::playback::Playback;
use secondwind_protocol::{
    BlockPos, ColumnPos, DVec3, EntityId, Goodbye, Message, Name, OwnBody, Packet, Refusal,
    RequestFrame, Snapshot, TICK, Tick, codec, limits,
};
use serde_json::{Value, json};
use std::time::Duration;

/// A client draws other bodies between two snapshots, and has to allow for one that is late. So it
/// may see this many ticks further into the past than its round trip explains.
const INTERPOLATION_TICKS: f64 = 2.0;

/// A teleport drops no more inputs than a client may be ahead, so twice as many are its own mistake.
const SUSPECT_MISMATCHES: u32 = 2 * limits::INPUTS_QUEUED as u32;

/// What a player may do and whether they are traced, as the server last told the match.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rights {
    pub is_operator: bool,
    /// What a muted player is told for trying to chat.
    pub mute_notice: Option<String>,
    pub is_traced: bool,
}

/// A logged-in player's side of a connection: what they have sent, and their three lanes.
#[derive(Clone, Debug, Default)]
pub struct Session {
    pub(super) connection: Connection,
    pub rights: Rights,
    /// Whether the player made this private match, and so may ask for bots.
    pub is_maker: bool,
    /// A spectator has none.
    pub name: Option<Name>,
    /// Known from the tick on which the game lets the player in.
    pub player: Option<EntityId>,
    pub round_trip: Duration,
    pub loss_percent: u8,
    trace: Trace,
    /// Whether the log has said that the client's teleport numbers are wrong.
    has_warned: bool,
    inputs: InputQueue,
    requests_received: u32,
    pub control: Lane,
    replicated: ReplicatedState,
    terrain: TerrainStream,
    snapshots_sent: u32,
    viewpoint: Viewpoint,
    /// Where a spectator of a recording sees from, if not from the player whom they follow.
    pub camera: Option<DVec3>,
    playback: Option<Playback>,
    viewer_memory: ViewerMemory,
    /// The live game's tick and the player's own body in it, while they are shown a delayed game.
    live: Option<(Tick, OwnBody)>,
}

/// The lines of a step, while the player is traced.
#[derive(Clone, Debug, Default)]
struct Trace(Option<Vec<Value>>);

impl Trace {
    fn note<Lines: IntoIterator<Item = Value>>(&mut self, lines: impl FnOnce() -> Lines) {
        if let Some(trace) = &mut self.0 {
            trace.extend(lines());
        }
    }

    fn note_dropped(&mut self, (first, last, why): Dropped) {
        self.note(|| [trace::dropped(first, last, &why.to_string())]);
    }
}

impl Session {
    pub fn new(connection: Connection, name: Option<Name>, rights: Rights) -> Self {
        let mut session = Self { connection, name, ..Self::default() };
        session.set_rights(rights);
        session
    }

    pub fn set_rights(&mut self, rights: Rights) {
        self.trace.0 = rights.is_traced.then(|| self.trace.0.take().unwrap_or_default());
        self.rights = rights;
    }

    /// Moves the lines that have been traced to `traces`.
    pub fn move_trace(&mut self, traces: &mut Vec<(Name, Value)>) {
        if let (Some(lines), Some(name)) = (&mut self.trace.0, &self.name) {
            traces.extend(lines.drain(..).map(|line| (name.clone(), line)));
        }
    }

    /// The value under the state path `connections.NAME`.
    pub fn health(&self) -> Value {
        let (queued, dropped) = self.inputs.queued_and_dropped();
        json!({
            "round_trip_ms": self.round_trip.as_millis() as u64,
            "loss_percent": self.loss_percent,
            "queued_inputs": queued,
            "dropped_inputs": dropped,
        })
    }

    /// As much as is possible of the moment that a request, arriving `now`, claims to have seen.
    pub fn believe(&self, claim: f64, now: Tick) -> Option<f64> {
        let now = now.0 as f64;
        let earliest = now - self.round_trip.div_duration_f64(TICK) - INTERPOLATION_TICKS;
        claim.is_finite().then(|| claim.clamp(earliest, now))
    }

    /// Has a client with no body see through the eyes of a player of its choice.
    pub fn follow(&mut self, other: EntityId, game: &Game) -> Result<(), Refusal> {
        if self.name.is_some() && self.player.is_none() {
            return Err(Refusal::NotAllowed);
        }
        self.look_from(game.watching().follow(self.viewer(), other)?);
        // The next snapshot is from there, and may come before the next tick.
        self.replicated.send_following(&mut self.control, Some(other));
        Ok(())
    }

    /// Whether this is a player whose bodies, sounds and terrain come from the delayed game.
    pub fn is_latecomer(&self) -> bool {
        self.live.is_some()
    }

    /// Who is watching, for the game that is shown. A latecomer is a spectator of the delayed game.
    fn viewer(&self) -> Option<EntityId> {
        self.player.filter(|_| !self.is_latecomer())
    }

    /// An enemy who was in sight from the last viewpoint does not linger in the next.
    fn look_from(&mut self, viewpoint: Viewpoint) {
        if std::mem::replace(&mut self.viewpoint, viewpoint) != viewpoint {
            self.viewer_memory = ViewerMemory::default();
        }
    }

    /// Takes a datagram, or keeps bytes of the control stream for [`Self::next_request`].
    pub fn receive(&mut self, packet: Packet, early: Duration) -> Result<(), Goodbye> {
        if let Packet::Datagram(bytes) = &packet {
            self.trace.note(|| [trace::inputs(bytes)]);
        }
        let Some(datagram) = self.connection.receive(packet)? else { return Ok(()) };
        self.terrain.acknowledge(datagram.terrain_frames);
        // A spectator has no body to apply inputs to.
        if self.name.is_some() {
            self.inputs.accept(&datagram, early, |it| self.trace.note_dropped(it));
        }
        Ok(())
    }

    /// The number of the next request that has arrived whole, and the request itself unless this
    /// server is too old to know it.
    pub fn next_request(&mut self) -> Result<Option<(u32, Option<RequestFrame>)>, Goodbye> {
        let Some(frame) = self.connection.next_frame()? else { return Ok(None) };
        self.requests_received = self.requests_received.wrapping_add(1);
        self.trace.note(|| [trace::request(self.requests_received, &frame)]);
        Ok(Some((self.requests_received, codec::decode(&frame).map_err(malformed)?)))
    }

    /// The player's one input for the coming tick, if any waits.
    pub fn next_move(&mut self) -> Option<Move> {
        let player = self.player?;
        let teleport = self.replicated.teleport?;
        let mut latest = None;
        let input = self.inputs.next(teleport, |it| self.trace.note_dropped(*latest.insert(it)));
        if let Some((.., why)) = latest
            && self.inputs.mismatches > SUSPECT_MISMATCHES
            && !std::mem::replace(&mut self.has_warned, true)
        {
            tracing::warn!(player = self.name.as_deref(), %why, "a player's inputs are being dropped");
        }
        Some(Move { player, teleport, input: input? })
    }

    /// The player, and how far their inputs have got.
    pub fn input_progress(&self) -> Option<(EntityId, InputProgress)> {
        Some((self.player?, self.inputs.progress()))
    }

    /// The player, and which way they last looked.
    pub fn aim(&self) -> Option<(EntityId, Aim)> {
        Some((self.player?, self.inputs.aim))
    }

    /// Writes what a tick has changed, once the player is in the game. With `has_delay`, a
    /// latecomer is only told of it, and is shown the delayed game.
    pub fn replicate(
        &mut self,
        game: &Game,
        update: &TickUpdate,
        edits: &[ColumnEdit],
        has_delay: bool,
    ) {
        if let (Some(name), None) = (&self.name, self.player) {
            self.player = game.player_id(name);
        }
        let own = self.player.and_then(|player| update.cards.player(player));
        if self.name.is_some() && own.is_none() {
            return;
        }
        let latecomer = self.player.filter(|&id| has_delay && update.watching.is_latecomer(id));
        self.set_live(latecomer.and_then(|id| Some((game.now(), game.own_body(id)?))));
        if !self.is_latecomer() {
            self.look(game, update, edits);
        }
        let following = self.viewpoint.followed();
        match own {
            Some(own) => self.replicated.send(&mut self.control, update, own, following),
            None => self.replicated.send_to_spectator(&mut self.control, update, following),
        }
        self.inputs.end_tick(self.replicated.teleport, |it| self.trace.note_dropped(it));
    }

    /// Shows a latecomer a tick of the delayed game.
    pub fn replicate_delayed(&mut self, game: &Game, update: &TickUpdate, edits: &[ColumnEdit]) {
        self.look(game, update, edits);
        self.replicated.send_following(&mut self.control, self.viewpoint.followed());
    }

    /// Chooses where the client sees from, and sends the edits to its terrain.
    fn look(&mut self, game: &Game, update: &TickUpdate, edits: &[ColumnEdit]) {
        self.look_from(match update.watching.viewpoint(self.viewer(), self.viewpoint) {
            Viewpoint::Nowhere if self.camera.is_some() => Viewpoint::OwnBody,
            viewpoint => viewpoint,
        });
        if !edits.is_empty() {
            // Which edits the client may hear of depends on where it now sees from.
            self.centre_terrain(game);
        }
        self.terrain.send_edits(game, edits);
    }

    /// A client that goes from the live game to the delayed one, or back, keeps nothing of the other.
    fn set_live(&mut self, live: Option<(Tick, OwnBody)>) {
        if std::mem::replace(&mut self.live, live).is_some() != live.is_some() {
            self.viewer_memory = ViewerMemory::default();
            self.terrain.unload_all();
            if live.is_none() {
                self.tell_of_playback(Playback::default());
            }
        }
    }

    /// Sends again all that depends on the world's files.
    pub fn resend_world(&mut self, briefing: &Shared<Message>) {
        self.control.share(briefing);
        self.terrain.resend(|_| true);
    }

    /// Tells the client how the game is being shown, if that has changed.
    pub fn tell_of_playback(&mut self, playback: Playback) {
        if self.playback.replace(playback) != Some(playback) {
            self.control.send(&Message::Playback(playback));
        }
    }

    /// Follows a jump to another game, in which some columns `differ`.
    pub fn cut(&mut self, differs: impl Fn(ColumnPos) -> bool) {
        self.viewer_memory = ViewerMemory::default();
        self.terrain.resend(differs);
    }

    /// Centres the terrain stream on the player and returns it, if they are anywhere yet.
    pub fn centre_terrain(&mut self, game: &Game) -> Option<&mut TerrainStream> {
        let own = self.own_body(game)?;
        self.terrain.move_to(BlockPos::of(own.body.pos).column(), self.viewpoint);
        Some(&mut self.terrain)
    }

    /// Ends the step for this client: its lanes' new bytes, then the snapshot that counts them.
    pub fn flush(
        &mut self,
        game: &Game,
        snapshots: &mut SnapshotEncoder,
        mut queue: impl FnMut(Packet),
    ) {
        let own = self.own_body(game);
        let mut send = |packet| {
            self.trace.note(|| trace::sent(&packet));
            queue(packet);
        };
        self.control.take_unsent().map(Packet::Control).for_each(&mut send);
        self.terrain.lane.take_unsent().map(Packet::Terrain).for_each(&mut send);
        self.snapshots_sent = self.snapshots_sent.wrapping_add(1);
        let header = Snapshot::builder()
            .number(self.snapshots_sent)
            .tick(self.live.map_or(game.now(), |(now, _)| now))
            .control_frames(self.control.frames())
            .terrain_frames(self.terrain.lane.frames())
            .requests(self.requests_received)
            .own(own)
            .complete(true)
            .build();
        let viewer = Viewer {
            player: self.player,
            team: self.replicated.team.as_ref(),
            feet: header
                .own
                .filter(|_| self.viewpoint != Viewpoint::Nowhere)
                .map(|own| own.body.pos),
            lead: match self.viewpoint {
                Viewpoint::OwnBody => replication::lead(game.config().top_speed(), self.round_trip),
                // Whoever follows does not predict, and must learn no more than the one followed.
                _ => 0.0,
            },
            memory: &mut self.viewer_memory,
        };
        snapshots.encode(header, viewer, |datagram| send(Packet::Datagram(datagram)));
    }

    /// The client's own body. A client that follows a player is placed where that player is.
    fn own_body(&self, game: &Game) -> Option<OwnBody> {
        if let Some(camera) = self.camera {
            let own = OwnBody::builder().teleport(0).input(0).queued(0).gait(None);
            return Some(own.body(Body::at(camera)).build());
        }
        let followed = self.viewpoint.followed().and_then(|id| game.own_body(id));
        let mut own = match (self.live, self.player) {
            (Some((_, own)), _) => own,
            (None, Some(player)) => game.own_body(player)?,
            (None, None) => {
                let mut own = followed?;
                own.teleport = 0;
                own.gait = None;
                own
            }
        };
        self.inputs.report(&mut own);
        if let Some(followed) = followed {
            own.body = Body::at(followed.body.pos);
        }
        Some(own)
    }
}
