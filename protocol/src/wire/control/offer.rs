//! What the server tells a player that they can do.

use super::Request;
use crate::wire::value::{BlockPos, EntityId, Name, Refusal, WorkKind};
use serde::{Deserialize, Serialize};

/// A timed action on a player, and what the server would answer if it were asked for now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Offer {
    /// The request that begins the action.
    pub request: Request,
    /// The kind of action.
    pub kind: WorkKind,
    /// The player it is done to.
    pub target: EntityId,
    /// The item that it uses up.
    pub item: Option<Name>,
    /// The gravestone or the pad to go to. With none, go to the target.
    pub cell: Option<BlockPos>,
    /// How near to be, in blocks.
    pub range: f32,
    /// Why the request would be refused. With none, the action would begin.
    pub refusal: Option<Refusal>,
    /// Whether this is the help that the target needs first. Each target has at most one advised offer.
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

    /// Whether the action could begin, apart from distance or another player already doing it.
    pub fn is_possible(&self) -> bool {
        matches!(self.refusal, None | Some(Refusal::OutOfReach | Refusal::Busy))
    }
}
