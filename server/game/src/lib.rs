//! The rules of Secondwind, as a deterministic state machine.
