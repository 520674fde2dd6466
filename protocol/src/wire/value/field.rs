//! The kinds of value that an event's fields hold.

/// What an event's field can hold, so that a tool can tell a misspelt value from a missing event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FieldKind {
    /// A player's name or an NPC's label, or a list of them. The label is the NPC's tag, or else
    /// its kind and id, as in `bear#12`.
    Who,
    /// An item's name.
    Item,
    /// A number.
    Number,
    /// One of these words.
    Word(&'static [&'static str]),
    /// Any text.
    Text,
}

/// A type that an event may have a field of.
pub(crate) trait Field {
    const KIND: FieldKind;
}
