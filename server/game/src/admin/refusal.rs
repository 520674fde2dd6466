//! How a command is refused.

use crate::tick::CommandError;

pub(super) fn refuse_if(wrong: bool, why: impl ToString) -> Result<(), CommandError> {
    if wrong { Err(CommandError::new(why)) } else { Ok(()) }
}
