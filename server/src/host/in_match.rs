//! A host as one of a server's many matches. The server has the accounts, and tells it what it needs.

use super::{Access, Arrival, ConnId, Host};
use crate::recording;
use secondwind_game::{RestoreError, Save, WorldConfig};
use secondwind_protocol::{Message, Name};
use std::sync::Arc;

impl Host {
    pub(crate) fn of_match(
        code: Name,
        world: Arc<WorldConfig>,
        save: &Save,
        is_recorded: bool,
    ) -> Result<Self, RestoreError> {
        let mut host = Self::new(world.clone(), save)?;
        if is_recorded {
            recording::write_header(host.recording.insert(Vec::new()), Some(&code), world, save);
        }
        host.match_code = Some(code);
        Ok(host)
    }

    /// Takes over a connection that has said hello, and any requests that came with that.
    pub(crate) fn take_in(&mut self, Arrival { conn, connection, greeting, uuid }: Arrival) {
        self.connections.adopt(conn, connection);
        let result =
            self.log_in(conn, greeting, Some(uuid)).and_then(|()| self.read_messages(conn));
        if let Err(goodbye) = result {
            self.connections.close(conn, goodbye, &mut self.orders);
        }
    }

    /// Takes the server's lists of who may chat and give commands.
    pub(crate) fn set_access(&mut self, access: Access) {
        self.members.access = access;
    }

    /// Sends a notice on one connection, or with `None` on all.
    pub(crate) fn notify(&mut self, to: Option<ConnId>, text: String) {
        let notice = Message::Notice(text);
        for (conn, session) in self.connections.sessions_mut() {
            if to.is_none_or(|to| to == conn) {
                session.send(&notice);
            }
        }
    }

    /// Drops all that the game keeps of a player whose account has been deleted.
    pub(crate) fn forget(&mut self, name: Name) {
        self.orders.forget(name);
    }
}
