//! Each kind of entity has an id of its own type, so one cannot be looked up in the wrong table.
//!
//! All kinds draw from one rising count, and the wire shows them all as an [`EntityId`].

use secondwind_protocol::EntityId;
use std::cmp::Ordering;

/// The id of one kind of entity.
pub(crate) trait TypedId: Copy + Ord {
    /// Takes a number to be of this kind. One from a client goes through a table's `find` instead.
    fn unchecked(entity: EntityId) -> Self;
}

macro_rules! typed_ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) struct $name(EntityId);

        impl $name {
            /// The id as clients and saves know it.
            pub fn entity(self) -> EntityId {
                self.0
            }
        }

        impl TypedId for $name {
            fn unchecked(entity: EntityId) -> Self {
                Self(entity)
            }
        }
    )*};
}

typed_ids!(PlayerId, NpcId, ItemId, ProjectileId);

/// A player or an NPC: anything that can act and be hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BodyId {
    Player(PlayerId),
    Npc(NpcId),
}

impl BodyId {
    pub fn entity(self) -> EntityId {
        match self {
            Self::Player(id) => id.entity(),
            Self::Npc(id) => id.entity(),
        }
    }

    pub fn player(self) -> Option<PlayerId> {
        match self {
            Self::Player(id) => Some(id),
            Self::Npc(_) => None,
        }
    }
}

/// The older body goes first, whichever kind it is.
impl Ord for BodyId {
    fn cmp(&self, other: &Self) -> Ordering {
        self.entity().cmp(&other.entity())
    }
}

impl PartialOrd for BodyId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl From<PlayerId> for BodyId {
    fn from(id: PlayerId) -> Self {
        Self::Player(id)
    }
}

impl From<NpcId> for BodyId {
    fn from(id: NpcId) -> Self {
        Self::Npc(id)
    }
}

/// Hands out ids. None is used twice in one world.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ids {
    last: u32,
}

impl Ids {
    /// Counts on from an id that a save holds.
    pub fn after(last: u32) -> Self {
        Self { last }
    }

    pub fn last(&self) -> u32 {
        self.last
    }

    pub fn issue<I: TypedId>(&mut self) -> I {
        self.last += 1;
        I::unchecked(EntityId(self.last))
    }
}
