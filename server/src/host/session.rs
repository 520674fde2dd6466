//! What the host keeps for one logged-in player. Every part of it is bounded.

use super::inputs::InputQueue;
use super::lane::Lane;
use super::replicate::{ReplicatedState, TickUpdate};
use super::snapshot::{SearchRadius, SnapshotEncoder, Viewer};
use super::terrain::{ColumnEdit, TerrainStream};
use secondwind_game::{Game, Move};
use secondwind_protocol::{
    BlockPos, EntityId, Goodbye, Inputs, Message, Name, OwnBody, Packet, Snapshot,
};

/// A logged-in player's side of a connection: what they have sent, and their three lanes.
#[derive(Debug)]
pub(super) struct Session {
    name: Name,
    /// Known from the tick on which the game lets the player in.
    player: Option<EntityId>,
    inputs: InputQueue,
    requests_received: u32,
    control: Lane,
    replicated: ReplicatedState,
    terrain: TerrainStream,
    snapshots_sent: u32,
    search_radius: SearchRadius,
}

impl Session {
    pub fn new(name: Name) -> Self {
        Self {
            name,
            player: None,
            inputs: InputQueue::default(),
            requests_received: 0,
            control: Lane::default(),
            replicated: ReplicatedState::default(),
            terrain: TerrainStream::default(),
            snapshots_sent: 0,
            search_radius: SearchRadius::default(),
        }
    }

    pub fn name(&self) -> &Name {
        &self.name
    }

    pub fn player(&self) -> Option<EntityId> {
        self.player
    }

    /// Counts a request that has arrived, and returns its number.
    pub fn count_request(&mut self) -> u32 {
        self.requests_received = self.requests_received.wrapping_add(1);
        self.requests_received
    }

    pub fn receive_inputs(&mut self, datagram: &Inputs) -> Result<(), Goodbye> {
        self.terrain.acknowledge(datagram.terrain_frames);
        self.inputs.accept(datagram)
    }

    /// The player's one input for the coming tick, if any waits.
    pub fn next_move(&mut self) -> Option<Move> {
        let player = self.player?;
        let teleport = self.replicated.teleport()?;
        let input = self.inputs.next(teleport)?;
        Some(Move { player, teleport, input })
    }

    /// Writes a message to the control lane.
    pub fn send(&mut self, message: &Message) {
        self.control.send(message);
    }

    /// Writes what a tick has changed, once the player is in the game.
    pub fn replicate(&mut self, game: &Game, update: &TickUpdate, edits: &[ColumnEdit]) {
        if self.player.is_none() {
            self.player = game.player_id(&self.name);
        }
        let Some(player) = self.player else { return };
        let Some(team) = update.team_of(player) else { return };
        self.replicated.send(&mut self.control, update, player, team);
        self.terrain.send_edits(game, edits);
    }

    /// Sends again all that depends on the world's files.
    pub fn resend_world(&mut self, briefing: &Message) {
        self.send(briefing);
        self.terrain.resend_all();
    }

    /// Centres the terrain stream on the player and returns it, if they are anywhere yet.
    pub fn centre_terrain(&mut self, game: &Game) -> Option<&mut TerrainStream> {
        let own = game.own_body(self.player?)?;
        self.terrain.move_to(BlockPos::of(own.body.pos).column());
        Some(&mut self.terrain)
    }

    /// Ends the step for this client: its lanes' new bytes, then the snapshot that counts them.
    pub fn flush(
        &mut self,
        game: &Game,
        snapshots: &mut SnapshotEncoder,
        mut send: impl FnMut(Packet),
    ) {
        if let Some(bytes) = self.control.take_unsent() {
            send(Packet::Control(bytes));
        }
        if let Some(bytes) = self.terrain.take_unsent() {
            send(Packet::Terrain(bytes));
        }
        self.snapshots_sent = self.snapshots_sent.wrapping_add(1);
        let header = Snapshot {
            number: self.snapshots_sent,
            tick: game.now(),
            control_frames: self.control.frames(),
            terrain_frames: self.terrain.frames(),
            requests: self.requests_received,
            own: self.own_body(game),
            complete: true,
        };
        let viewer = Viewer {
            player: self.player,
            team: self.replicated.team(),
            search_radius: &mut self.search_radius,
        };
        send(Packet::Datagram(snapshots.encode(header, viewer).into()));
    }

    fn own_body(&self, game: &Game) -> Option<OwnBody> {
        let own = game.own_body(self.player?)?;
        Some(OwnBody { input: self.inputs.applied(), queued: self.inputs.len() as u8, ..own })
    }
}
