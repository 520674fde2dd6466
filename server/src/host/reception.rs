//! The front of a server of many matches: it reads each hello, and finds out who has sent it.
//!
//! A host in such a server keeps no accounts. It is handed connections that have passed here.

use super::access::Access;
use super::connection::{ClientMessage, Connection, Greeting};
use super::connections::ConnId;
use super::members::Members;
use super::moderation::{Moderator, Roster};
use crate::address::Address;
use crate::command::Moderation;
use secondwind_game::Save;
use secondwind_protocol::{Goodbye, Packet, Profile};
use std::collections::BTreeMap;
use std::net::IpAddr;
use std::time::Duration;
use uuid::Uuid;

/// The server's members, and the connections that have yet to say hello.
#[derive(Debug)]
pub(crate) struct Reception {
    members: Members,
    waiting: BTreeMap<ConnId, Connection>,
    last_conn: ConnId,
}

/// A connection whose player has proved who they are, on its way to a match.
pub(crate) struct Arrival {
    pub conn: ConnId,
    pub(super) connection: Connection,
    pub(super) greeting: Greeting,
    pub(super) uuid: Uuid,
}

impl Reception {
    pub fn new(members: Members) -> Self {
        Self { members, waiting: BTreeMap::new(), last_conn: ConnId::NONE }
    }

    pub fn connect_from(&mut self, ip: IpAddr) -> ConnId {
        self.last_conn = self.last_conn.next();
        self.waiting.insert(self.last_conn, Connection::new(Some(ip.into())));
        self.last_conn
    }

    /// Takes a packet of a connection that waits here. After an arrival or an error it has gone.
    pub fn receive(&mut self, conn: ConnId, packet: Packet) -> Result<Option<Arrival>, Goodbye> {
        let Some(mut connection) = self.waiting.remove(&conn) else { return Ok(None) };
        if matches!(packet, Packet::Close(_)) {
            return Ok(None);
        }
        connection.receive(packet)?;
        let Some(ClientMessage::Hello(mut greeting)) = connection.next_message()? else {
            self.waiting.insert(conn, connection);
            return Ok(None);
        };
        self.members.read_ticket(&mut greeting)?;
        let uuid = self.members.authenticate(&greeting, connection.address())?;
        Ok(Some(Arrival { conn, connection, greeting: *greeting, uuid }))
    }

    /// Counts the time since the last step, and is told the time since the Unix epoch. Returns the
    /// connections that have taken too long over their hello.
    pub fn begin_step(&mut self, elapsed: Duration, now: Duration) -> Vec<(ConnId, Goodbye)> {
        self.members.access.set_time(now);
        let mut late = Vec::new();
        self.waiting.retain(|&conn, connection| {
            connection.pass_time(elapsed);
            connection.begin_step(true).map_err(|goodbye| late.push((conn, goodbye))).is_ok()
        });
        late
    }

    /// Lets go of every connection that waits, and returns them.
    pub fn take_waiting(&mut self) -> Vec<ConnId> {
        std::mem::take(&mut self.waiting).into_keys().collect()
    }

    /// Carries out a command about accounts, on those in `roster` who are online.
    pub fn moderate(
        &mut self,
        command: Moderation,
        roster: &mut dyn Roster,
    ) -> Result<String, String> {
        let reply = Moderator { members: &mut self.members, roster }.carry_out(command);
        // Each match has been told by now to forget a deleted player.
        self.members.access.note_tick();
        reply
    }

    /// Who may chat and give commands. Each match needs a copy, and a new one after a change.
    pub fn access(&self) -> Access {
        self.members.access.clone()
    }

    /// The rows that have changed since the last call, if any have.
    pub fn take_changes(&mut self) -> Option<Save> {
        self.members.has_changes().then(|| {
            let mut save = Save::default();
            self.members.take_changes(&mut save);
            save
        })
    }
}

impl Arrival {
    /// A spectator has none.
    pub fn name(&self) -> Option<&str> {
        (!self.greeting.profile.spectate).then_some(&self.greeting.hello.name)
    }

    pub fn address(&self) -> Option<Address> {
        self.connection.address()
    }

    /// What the client has asked for.
    pub fn profile(&self) -> &Profile {
        &self.greeting.profile
    }

    /// The match that their ticket names.
    pub fn ticket_match(&self) -> Option<&str> {
        self.greeting.claims.as_ref()?.match_code.as_deref()
    }
}
