//! The handles by which a driver and the pure server refer to things.
//!
//! Each is a key of one of the server's tables. A key that has been removed never finds anything
//! again, so a late packet or reply cannot reach whatever has taken its slot.

use slotmap::{Key, KeyData};

slotmap::new_key_type! {
    /// One client's connection.
    pub struct ConnId;

    /// An admin command that has yet to be answered.
    pub struct CommandId;

    /// One match, running or asleep. Unlike a match's code, it is never used again.
    pub struct MatchKey;
}

/// The slot of every bot's key. No table grows that far, so no client's connection has it.
const BOTS_SLOT: u32 = u32::MAX - 1;

impl ConnId {
    /// The key of a match's own link to a bot. It means nothing outside that match.
    pub(crate) fn of_bot(number: u32) -> Self {
        // The upper half is the slot's version, which is always odd.
        KeyData::from_ffi(u64::from(number) << 33 | u64::from(BOTS_SLOT)).into()
    }

    pub(crate) fn is_bot(self) -> bool {
        self.data().as_ffi() as u32 == BOTS_SLOT
    }
}
