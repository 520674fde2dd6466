//! The handles by which a driver and the pure server refer to things.
//!
//! Each is a key of one of the server's tables. A key that has been removed never finds anything
//! again, so a late packet or reply cannot reach whatever has taken its slot.

slotmap::new_key_type! {
    /// One client's connection.
    pub struct ConnId;

    /// An admin command that has yet to be answered.
    pub struct CommandId;

    /// One match, running or asleep. Unlike a match's code, it is never used again.
    pub struct MatchKey;
}
