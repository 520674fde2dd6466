//! Who gave a command, and where its reply goes.

use crate::command::Command;
use crate::handle::{CommandId, ConnId};

/// Where a command's reply goes.
#[derive(Clone, Copy, Debug)]
pub enum ReplyTo {
    Server(CommandId),
    Chat(ConnId),
}

/// Where a command came from.
#[derive(Clone, Debug)]
pub struct Origin {
    pub by: String,
    pub line: String,
    pub reply_to: ReplyTo,
}

impl Origin {
    /// Also logs that `by` gave the command.
    pub fn new(by: &str, command: &Command, reply_to: ReplyTo) -> Self {
        command.log(by);
        Self { by: by.to_owned(), line: command.to_string(), reply_to }
    }

    pub fn log_refusal(&self, why: &str) {
        tracing::info!(by = self.by, command = self.line, why, "admin command refused");
    }
}
