//! Every session of a match. However one ends, its player's leave is ordered here.

use super::state::Session;
use crate::handle::ConnId;
use crate::host::orders::PendingOrders;
use secondwind_protocol::{Goodbye, IdMap, Message, Name, Tick};
use serde_json::Value;
use std::time::Duration;

#[derive(Clone, Debug, Default)]
pub struct Sessions {
    /// A match has few of the server's connections, so a table with a slot for each would be
    /// mostly empty.
    open: IdMap<ConnId, Box<Session>>,
    /// How many of them are people's who play, rather than spectators' or bots'.
    online: usize,
    /// The sessions that the host has ended since the previous step.
    pub goodbyes: Vec<(ConnId, Goodbye)>,
    /// The last lines of the traces of sessions that have ended.
    traces: Vec<(Name, Value)>,
}

impl Sessions {
    pub fn insert(&mut self, conn: ConnId, session: Session) {
        self.online += usize::from(session.name.is_some() && !conn.is_bot());
        self.open.insert(conn, Box::new(session));
    }

    /// Moves the latecomers' sessions to `other`. The players stay in the game.
    pub fn move_latecomers(&mut self, other: &mut Self) {
        let latecomers = self.iter().filter(|(_, session)| session.is_latecomer());
        for conn in latecomers.map(|(conn, _)| conn).collect::<Vec<_>>() {
            if let Some(session) = self.open.remove(conn) {
                self.online -= 1;
                other.insert(conn, *session);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    /// How many people are logged in to play.
    pub fn online(&self) -> usize {
        self.online
    }

    pub fn iter(&self) -> impl Iterator<Item = (ConnId, &Session)> {
        self.open.iter().map(|(conn, session)| (conn, &**session))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (ConnId, &mut Session)> {
        self.open.iter_mut().map(|(conn, session)| (conn, &mut **session))
    }

    /// The sessions that a step sends to. A bot is sent nothing while game time stands still, so that
    /// how long a game was frozen changes nothing that it does.
    pub fn receivers(&mut self, time_ran: bool) -> impl Iterator<Item = (ConnId, &mut Session)> {
        self.iter_mut().filter(move |(conn, _)| time_ran || !conn.is_bot())
    }

    pub fn has(&self, conn: ConnId) -> bool {
        self.open.get(conn).is_some()
    }

    pub fn get_mut(&mut self, conn: ConnId) -> Option<&mut Session> {
        self.open.get_mut(conn).map(Box::as_mut)
    }

    /// Changes a session, unless it has ended.
    pub fn with(&mut self, conn: ConnId, change: impl FnOnce(&mut Session)) {
        if let Some(session) = self.get_mut(conn) {
            change(session);
        }
    }

    /// The connection on which this player is logged in.
    pub fn find_player(&self, name: &str) -> Option<ConnId> {
        let is_theirs = |session: &Session| session.name.as_deref() == Some(name);
        self.iter().find(|(_, session)| is_theirs(session)).map(|(conn, _)| conn)
    }

    /// Whether a player's input of this number has arrived, or a later one.
    pub fn has_heard(&self, name: &str, input: u32) -> bool {
        let session = self.find_player(name).and_then(|conn| self.open.get(conn));
        session.and_then(|it| it.input_progress()).is_some_and(|(_, it)| it.arrived >= input)
    }

    /// How each player's connection is doing, by name.
    pub fn connections(&self) -> Value {
        let of_player = |(_, it): (_, &Session)| Some((it.name.as_ref()?.to_string(), it.health()));
        Value::Object(
            self.iter().filter(|(conn, _)| !conn.is_bot()).filter_map(of_player).collect(),
        )
    }

    /// The lines that have been traced since the last call, in a step that ends at `now`.
    pub fn take_traces(&mut self, now: Tick) -> Vec<(Name, Value)> {
        let mut traces = std::mem::take(&mut self.traces);
        self.iter_mut().for_each(|(_, session)| session.move_trace(&mut traces));
        traces.iter_mut().for_each(|(_, line)| line["tick"] = now.0.into());
        traces
    }

    pub fn notify(&mut self, conn: ConnId, text: String) {
        self.with(conn, |session| session.control.send(&Message::Notice(text)));
    }

    /// Sends everyone a notice.
    pub fn announce(&mut self, text: &str) {
        let notice = Message::Notice(text.to_owned());
        self.iter_mut().for_each(|(_, session)| session.control.send(&notice));
    }

    pub fn pass_time(&mut self, elapsed: Duration) {
        self.iter_mut().for_each(|(_, session)| session.connection.pass_time(elapsed));
    }

    /// Begins a step for every connection, and closes those that have been silent for too long.
    pub fn begin_step(&mut self, time_runs: bool, orders: &mut PendingOrders) {
        let silent = self
            .iter_mut()
            .filter_map(|(conn, it)| Some((conn, it.connection.begin_step(time_runs).err()?)));
        for (conn, goodbye) in silent.collect::<Vec<_>>() {
            self.close(conn, goodbye, orders);
        }
    }

    /// Ends a session, and has the server tell the client why.
    pub fn close(&mut self, conn: ConnId, goodbye: Goodbye, orders: &mut PendingOrders) {
        self.remove(conn, &goodbye, orders);
        self.goodbyes.push((conn, goodbye));
    }

    pub fn close_all(&mut self, goodbye: &Goodbye, orders: &mut PendingOrders) {
        for conn in self.open.ids().to_vec() {
            self.close(conn, goodbye.clone(), orders);
        }
    }

    /// Ends a session whose connection has gone.
    pub fn remove(&mut self, conn: ConnId, goodbye: &Goodbye, orders: &mut PendingOrders) {
        let Some(mut session) = self.open.remove(conn) else { return };
        session.move_trace(&mut self.traces);
        orders.drop_requests(session.player);
        // Only the game says when a bot leaves.
        if let Some(name) = session.name.filter(|_| !conn.is_bot()) {
            self.online -= 1;
            orders.leave(name, goodbye);
        }
    }
}
