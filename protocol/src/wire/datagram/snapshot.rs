//! The head of a snapshot.

use crate::wire::codec::{DecodeError, packed};
use crate::wire::value::Tick;
use crate::wire::value::body::{Body, Gait};
use glam::DVec3;
use serde::{Deserialize, Serialize};
use typed_builder::TypedBuilder;

/// The number that a snapshot's datagram begins with.
pub(super) const SNAPSHOT: u8 = 0;

/// The bits of the head's `flags`.
const COMPLETE: u8 = 1;
const HAS_OWN: u8 = 2;
const HAS_GAIT: u8 = 4;
const JUMPS: u8 = 8;

/// The head of the datagram that the server sends every tick, and as often while it is frozen.
/// [`EntityState`](crate::EntityState) records fill the rest.
///
/// A snapshot depends on no earlier one, so the first to arrive after a loss repairs it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TypedBuilder)]
#[non_exhaustive]
pub struct Snapshot {
    /// Counts this connection's snapshots from 1.
    pub number: u32,
    /// The latest tick that has run.
    pub tick: Tick,
    /// How many frames the control lane has been given so far.
    pub control_frames: u32,
    /// How many frames the terrain lane has been given so far.
    pub terrain_frames: u32,
    /// How many requests the server has received.
    pub requests: u32,
    /// The player's own body, once the game has let them in.
    pub own: Option<OwnBody>,
    /// Whether every other entity in sight follows. If not, the others take turns, and an entity that
    /// has not come for [`STALE_TICKS`](crate::limits::STALE_TICKS) has gone.
    pub complete: bool,
}

/// All that a client needs to predict from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TypedBuilder)]
#[non_exhaustive]
pub struct OwnBody {
    /// The latest teleport.
    pub teleport: u32,
    /// The number of the last input applied.
    pub input: u32,
    /// How many more inputs are waiting.
    pub queued: u8,
    /// The body after that input, at full precision.
    pub body: Body,
    /// How the body may move. `None` holds it still, gravity included.
    pub gait: Option<Gait>,
    /// How long before this tick `input` arrived, in microseconds. 0 if the tick applied no input.
    #[builder(default)]
    pub early: u32,
    /// How many of the connection's inputs were thrown away or never came, and will not be applied.
    #[builder(default)]
    pub dropped: u32,
}

impl Snapshot {
    /// Adds the head's bytes to `out`.
    pub fn append(&self, out: &mut Vec<u8>) {
        let &Self { number, tick, control_frames, terrain_frames, requests, own, complete } = self;
        let gait = own.and_then(|own| own.gait);
        let bit = |bit, is_set| if is_set { bit } else { 0 };
        let flags = bit(COMPLETE, complete)
            | bit(HAS_OWN, own.is_some())
            | bit(HAS_GAIT, gait.is_some())
            | bit(JUMPS, gait.is_some_and(|gait| gait.jumps));
        packed::append(out, SNAPSHOT, |out| {
            packed::put(out, (number, tick.0, control_frames, terrain_frames, requests, flags));
            let Some(OwnBody { teleport, input, queued, body, early, dropped, .. }) = own else {
                return;
            };
            packed::put(out, (teleport, input, queued));
            if let Some(gait) = gait {
                packed::put(out, (gait.walk, gait.sprint));
            }
            packed::put(out, (body.pos.x, body.pos.y, body.pos.z, body.rise, body.fallen));
            packed::put(out, (early, dropped));
        });
    }

    /// Reads the head of a snapshot, and leaves the entities.
    pub fn take_head(bytes: &mut &[u8]) -> Result<Self, DecodeError> {
        let (_, mut fields) = packed::take(bytes)?;
        let (number, tick, control_frames, terrain_frames, requests) = fields.take()?;
        let flags: u8 = fields.take()?;
        let mut own = None;
        if flags & HAS_OWN != 0 {
            let (teleport, input, queued) = fields.take()?;
            let mut gait = None;
            if flags & HAS_GAIT != 0 {
                let (walk, sprint) = fields.take()?;
                gait = Some(Gait { walk, sprint, jumps: flags & JUMPS != 0 });
            }
            let (x, y, z, rise, fallen) = fields.take()?;
            let body = Body { pos: DVec3::new(x, y, z), rise, fallen };
            let (early, dropped) = (fields.take_small()?, fields.take_small()?);
            own = Some(OwnBody { teleport, input, queued, body, gait, early, dropped });
        }
        let (tick, complete) = (Tick(tick), flags & COMPLETE != 0);
        Ok(Self { number, tick, control_frames, terrain_frames, requests, own, complete })
    }
}
