//! What the server tells a player that they can do.

use super::Request;
use crate::wire::value::{BlockPos, EntityId, Name, Refusal, WorkKind};
use serde::{Deserialize, Serialize};

/// A timed action on a player, and what the server would answer if it were asked for now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Offer {
    /// What to send.
    pub request: Request,
    /// What it does.
    pub kind: WorkKind,
    /// The player it is done to.
    pub target: EntityId,
    /// The item that it uses up.
    pub item: Option<Name>,
    /// The gravestone or the pad to go to. With none, go to the target.
    pub cell: Option<BlockPos>,
    /// How near to be, in blocks.
    pub range: f32,
    /// Why it would be refused. With none, it would begin.
    pub refusal: Option<Refusal>,
    /// Whether it is the help that the target needs first. At most one of a target's offers is.
    pub advised: bool,
    /// With the refusal `not_allowed`: why a script would refuse it, in the script's own words.
    #[serde(default)]
    pub reason: Option<String>,
}

impl Offer {
    #[doc(hidden)]
    pub fn new(request: Request, kind: WorkKind, target: EntityId) -> Self {
        let (item, cell, refusal) = (None, None, None);
        Self {
            request,
            kind,
            target,
            item,
            cell,
            range: 0.0,
            refusal,
            advised: false,
            reason: None,
        }
    }

    /// Whether nothing stands in its way but distance, or someone else who is doing it.
    pub fn is_possible(&self) -> bool {
        matches!(self.refusal, None | Some(Refusal::OutOfReach | Refusal::Busy))
    }
}
