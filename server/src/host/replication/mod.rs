//! What goes out of a match: messages on the control lane, terrain, and snapshots.

mod snapshot;

mod scene;

mod changes;
mod terrain;
mod walls;

mod cards;
mod cues;

mod lane;

pub(super) use cards::ReplicatedCards;
pub(super) use changes::{ReplicatedState, TickUpdate};
pub(super) use lane::{Lane, Shared};
pub(super) use scene::{Scene, SceneMemory};
pub(super) use snapshot::{SnapshotEncoder, Viewer, ViewerMemory};
pub(super) use terrain::{ColumnEdit, TerrainStream, send_columns};
pub(super) use walls::lead;
