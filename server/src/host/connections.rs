//! Every open connection. However one ends, its player's leave is ordered here.

use super::connection::Connection;
use super::orders::PendingOrders;
use super::session::Session;
use crate::address::Address;
use secondwind_protocol::{Goodbye, IdMap, Message, Packet};
use std::time::Duration;

/// One connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnId(u64);

impl ConnId {
    /// It comes before the first.
    pub(super) const NONE: ConnId = ConnId(0);

    pub(super) fn next(self) -> ConnId {
        ConnId(self.0 + 1)
    }
}

/// The open connections, oldest first.
#[derive(Debug, Default)]
pub(super) struct Connections {
    open: IdMap<ConnId, Connection>,
    last_id: u64,
    /// The last packets of those that the host has closed since the previous step.
    goodbyes: Vec<(ConnId, Packet)>,
}

impl Connections {
    pub fn open(&mut self, from: Option<Address>) -> ConnId {
        self.last_id += 1;
        let conn = ConnId(self.last_id);
        self.open.insert(conn, Connection::new(from));
        conn
    }

    /// Takes over a connection that was opened elsewhere, under the id that it has there.
    pub fn adopt(&mut self, conn: ConnId, connection: Connection) {
        self.open.insert(conn, connection);
    }

    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (ConnId, &Connection)> {
        self.open.iter()
    }

    pub fn get_mut(&mut self, conn: ConnId) -> Option<&mut Connection> {
        self.open.get_mut(conn)
    }

    pub fn session(&self, conn: ConnId) -> Option<&Session> {
        self.open.get(conn)?.session()
    }

    pub fn session_mut(&mut self, conn: ConnId) -> Option<&mut Session> {
        self.open.get_mut(conn)?.session_mut()
    }

    pub fn sessions_mut(&mut self) -> impl Iterator<Item = (ConnId, &mut Session)> {
        self.open.iter_mut().filter_map(|(conn, open)| Some((conn, open.session_mut()?)))
    }

    pub fn sessions(&self) -> impl Iterator<Item = (ConnId, &Session)> {
        self.open.iter().filter_map(|(conn, open)| Some((conn, open.session()?)))
    }

    /// How many players are logged in.
    pub fn online(&self) -> usize {
        self.sessions().filter(|(_, session)| session.name().is_some()).count()
    }

    /// The connection on which this player is logged in.
    pub fn find_player(&self, name: &str) -> Option<ConnId> {
        let is_theirs = |session: &Session| session.name().is_some_and(|own| **own == *name);
        self.sessions().find(|(_, session)| is_theirs(session)).map(|(conn, _)| conn)
    }

    /// Sends a message, unless the player has gone.
    pub fn send(&mut self, conn: ConnId, message: &Message) {
        if let Some(session) = self.session_mut(conn) {
            session.send(message);
        }
    }

    pub fn pass_time(&mut self, elapsed: Duration) {
        for (_, connection) in self.open.iter_mut() {
            connection.pass_time(elapsed);
        }
    }

    /// Begins a step for every connection, and closes those that have been silent for too long.
    pub fn begin_step(&mut self, time_runs: bool, orders: &mut PendingOrders) {
        let mut silent = Vec::new();
        for (conn, connection) in self.open.iter_mut() {
            if let Err(goodbye) = connection.begin_step(time_runs) {
                silent.push((conn, goodbye));
            }
        }
        for (conn, goodbye) in silent {
            self.close(conn, goodbye, orders);
        }
    }

    /// Ends a connection, and tells the client why.
    pub fn close(&mut self, conn: ConnId, goodbye: Goodbye, orders: &mut PendingOrders) {
        self.remove(conn, orders);
        self.goodbyes.push((conn, Packet::Close(goodbye)));
    }

    pub fn close_all(&mut self, goodbye: &Goodbye, orders: &mut PendingOrders) {
        for conn in self.open.ids().to_vec() {
            self.close(conn, goodbye.clone(), orders);
        }
    }

    /// Forgets a connection without a word to its client.
    pub fn remove(&mut self, conn: ConnId, orders: &mut PendingOrders) {
        if let Some(connection) = self.open.remove(conn)
            && let Some(session) = connection.session()
            && let Some(name) = session.name()
        {
            orders.leave(name.clone(), session.player());
        }
    }

    pub fn take_goodbyes(&mut self) -> Vec<(ConnId, Packet)> {
        std::mem::take(&mut self.goodbyes)
    }
}
