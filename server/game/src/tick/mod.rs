//! What goes into a tick, what comes out of it, and the context that every rule is given.

mod command;
mod context;
mod orders;
mod reply;
mod report;
mod stats;
mod well_formed;

pub use command::{Command, CommandError, Position};
pub(crate) use context::{Context, Outbox, require};
pub(crate) use orders::Rewind;
pub use orders::{Move, Order, Orders};
pub(crate) use reply::{DONE, ReplyId, nothing_happened};
pub use report::{Audience, ColumnChange, Report};
pub(crate) use stats::{Stats, add_one};
pub(crate) use well_formed::{check_amount, unknown};
