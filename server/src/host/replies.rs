//! Who waits for each command, and how their reply reaches them.

use super::connections::{ConnId, Connections};
use secondwind_protocol::Message;
use serde_json::Value;

/// The longest reply that goes to chat.
const NOTICE_CHARS: usize = 8000;

/// Matches a [`Reply`] to the command that it answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(u64);

/// A command's result, or why it was refused. A JSON string is plain text for people.
pub type Reply = Result<Value, String>;

/// Where a command's reply goes.
#[derive(Clone, Copy, Debug)]
pub(super) enum ReplyTo {
    Driver(Ticket),
    Chat(ConnId),
}

/// The driver's tickets, and the replies that the next step will give it.
#[derive(Debug, Default)]
pub(super) struct Replies {
    last_ticket: u64,
    for_driver: Vec<(Ticket, Reply)>,
}

impl Replies {
    pub fn new_ticket(&mut self) -> Ticket {
        self.last_ticket += 1;
        Ticket(self.last_ticket)
    }

    pub fn send(&mut self, to: ReplyTo, reply: Reply, connections: &mut Connections) {
        match to {
            ReplyTo::Driver(ticket) => self.for_driver.push((ticket, reply)),
            ReplyTo::Chat(conn) => {
                let text = match reply {
                    Ok(Value::String(text)) | Err(text) => text,
                    Ok(value) => value.to_string(),
                };
                connections.send(conn, &Message::Notice(text.chars().take(NOTICE_CHARS).collect()));
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.for_driver.is_empty()
    }

    pub fn take(&mut self) -> Vec<(Ticket, Reply)> {
        std::mem::take(&mut self.for_driver)
    }
}
