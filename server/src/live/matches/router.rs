//! Carries each connection's packets to its match.

use super::messages::{Input, Receipt};
use super::placement::{self, Placement};
use super::pool::Pool;
use crate::address::{Address, Quota};
use crate::admin::directory::Directory;
use crate::command::Moderation;
use crate::host::{Arrival, Reception, Roster};
use crate::net::PacketSink;
use crate::{ConnId, Save};
use secondwind_protocol::{Farewell, Goodbye, Name, Packet, StableMap};
use std::net::IpAddr;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// How many matches the logins from one address may start in a minute.
const NEW_MATCHES_PER_MINUTE: u32 = 6;
/// The most bytes of one client's requests that wait for a match which is behind.
const QUEUED_BYTES: usize = 256 * 1024;
/// A match is told of a round trip again only once it has changed by this much.
const ROUND_TRIP_STEP: Duration = Duration::from_millis(1);

pub(in crate::live) struct Router {
    reception: Reception,
    routes: Routes,
    new_matches: Quota,
    /// The time since the Unix epoch.
    now: Duration,
    pub(super) is_overloaded: bool,
}

/// The matches, and the connections that are in one.
struct Routes {
    pool: Pool,
    by_conn: StableMap<ConnId, Route>,
    /// The last packets of the connections that the router itself has closed.
    goodbyes: Vec<(ConnId, Packet)>,
}

struct Route {
    serial: u64,
    /// A spectator has none.
    name: Option<Name>,
    address: Option<Address>,
    round_trip: Duration,
    queued_bytes: usize,
}

impl Router {
    pub fn new(reception: Reception, pool: Pool) -> Self {
        Self {
            reception,
            routes: Routes { pool, by_conn: StableMap::default(), goodbyes: Vec::new() },
            new_matches: Quota::new(NEW_MATCHES_PER_MINUTE, Duration::from_secs(60)),
            now: Duration::ZERO,
            is_overloaded: false,
        }
    }

    pub fn directory(&self) -> Directory {
        self.routes.pool.directory()
    }

    pub(super) fn pool(&self) -> &Pool {
        &self.routes.pool
    }

    pub(super) fn pool_mut(&mut self) -> &mut Pool {
        &mut self.routes.pool
    }

    /// Counts the time since the last step. It comes before the packets that arrived in it.
    pub(super) fn begin_step(&mut self, elapsed: Duration) {
        self.now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        for (conn, goodbye) in self.reception.begin_step(elapsed, self.now) {
            self.routes.close(conn, goodbye);
        }
    }

    /// Notes the connections that a match has closed.
    pub(super) fn note_closes(&mut self, packets: &[(ConnId, Packet)]) {
        for (conn, _) in packets.iter().filter(|(_, packet)| matches!(packet, Packet::Close(_))) {
            self.routes.remove(*conn);
        }
    }

    pub(super) fn take_goodbyes(&mut self) -> Vec<(ConnId, Packet)> {
        std::mem::take(&mut self.routes.goodbyes)
    }

    /// What has changed of the accounts, and of which matches there are.
    pub(super) fn take_changes(&mut self) -> impl Iterator<Item = Save> + use<> {
        self.reception.take_changes().into_iter().chain(self.routes.pool.take_changes())
    }

    /// Each player who is online, and the code of their match.
    pub(super) fn players(&self) -> impl Iterator<Item = (&Name, &Name)> {
        let routes = self.routes.by_conn.values();
        routes.filter_map(|route| Some((route.name.as_ref()?, self.pool().get(route.serial)?.id())))
    }

    pub(super) fn moderate(&mut self, command: Moderation) -> Result<String, String> {
        let reply = self.reception.moderate(command, &mut self.routes);
        self.routes.pool.set_access(self.reception.access());
        reply
    }

    /// Closes a match, and tells all who are in it why. See [`Pool::close`] for the rest.
    pub(super) fn close_match(
        &mut self,
        serial: u64,
        goodbye: &Goodbye,
        reason: &'static str,
        keeps_save: bool,
        receipt: Option<Receipt>,
    ) {
        let inside = self.routes.by_conn.iter().filter(|(_, route)| route.serial == serial);
        for conn in inside.map(|(&conn, _)| conn).collect::<Vec<_>>() {
            self.routes.close(conn, goodbye.clone());
        }
        self.routes.pool.close(serial, reason, keeps_save, receipt);
    }

    /// Turns away those who have not said hello yet.
    pub(super) fn close_reception(&mut self, goodbye: &Goodbye) {
        for conn in self.reception.take_waiting() {
            self.routes.close(conn, goodbye.clone());
        }
    }

    fn let_in(&mut self, arrival: Arrival) -> Result<(), Goodbye> {
        let pool = &mut self.routes.pool;
        let placement = placement::place(&arrival, pool)?;
        let name = arrival.name().map(Name::from);
        // Whoever still has a body or a place may always come back to it.
        let comes_back = name.as_ref().is_some_and(|name| {
            matches!(placement, Placement::Existing(serial) if pool.get(serial).is_some_and(|open| open.keeps_place_for(name)))
        });
        if self.is_overloaded && !comes_back {
            return Err(Goodbye::new(Farewell::Full, "the server is overloaded; try again later"));
        }
        let serial = match placement {
            Placement::Existing(serial) => serial,
            Placement::New { id, world, entry } => {
                // A ticket's match is the matchmaker's doing, and not the player's.
                if let (None, Some(from)) = (&id, arrival.address())
                    && !self.new_matches.try_use(from, self.now)
                {
                    let why = format!(
                        "{from} has started all the matches that one address may in a minute"
                    );
                    return Err(Goodbye::new(Farewell::Full, why));
                }
                let kind = if pool.is_draining { Farewell::Stopping } else { Farewell::Full };
                pool.create(id, world, entry).map_err(|why| Goodbye::new(kind, why))?.serial
            }
        };

        if let Some(earlier) = name.as_ref().and_then(|name| self.routes.find(name)) {
            let goodbye = Goodbye::new(Farewell::Replaced, "this player has logged in again");
            self.routes.close(earlier, goodbye);
        }
        let Some(open) = self.routes.pool.get_mut(serial) else { return Ok(()) };
        open.count_arrival(name.is_some());
        let route = Route {
            serial,
            name,
            address: arrival.address(),
            round_trip: Duration::ZERO,
            queued_bytes: 0,
        };
        self.routes.by_conn.insert(arrival.conn, route);
        open.queue(Input::Arrival(Box::new(arrival)));
        Ok(())
    }
}

impl PacketSink for Router {
    fn connect_from(&mut self, ip: IpAddr) -> ConnId {
        self.reception.connect_from(ip)
    }

    fn set_round_trip(&mut self, conn: ConnId, round_trip: Duration) {
        if let Some(route) = self.routes.by_conn.get_mut(&conn)
            && route.round_trip.abs_diff(round_trip) >= ROUND_TRIP_STEP
            && let Some(open) = self.routes.pool.get_mut(route.serial).filter(|it| it.takes_steps())
        {
            route.round_trip = round_trip;
            open.queue(Input::RoundTrip(conn, round_trip));
        }
    }

    fn receive(&mut self, conn: ConnId, packet: Packet) {
        let result = if self.routes.by_conn.contains_key(&conn) {
            self.routes.forward(conn, packet)
        } else {
            let arrival = self.reception.receive(conn, packet);
            arrival.and_then(|arrival| arrival.map_or(Ok(()), |arrival| self.let_in(arrival)))
        };
        if let Err(goodbye) = result {
            self.routes.close(conn, goodbye);
        }
    }

    fn name_on(&self, conn: ConnId) -> Option<Name> {
        self.routes.by_conn.get(&conn)?.name.clone()
    }
}

impl Routes {
    fn forward(&mut self, conn: ConnId, packet: Packet) -> Result<(), Goodbye> {
        let Some(route) = self.by_conn.get_mut(&conn) else { return Ok(()) };
        let Some(open) = self.pool.get_mut(route.serial) else { return Ok(()) };
        match &packet {
            Packet::Close(_) => {
                open.queue(Input::Packet(conn, packet));
                self.remove(conn);
                return Ok(());
            }
            // The host limits what it is given, but one that is behind does not look.
            _ if open.takes_steps() => route.queued_bytes = 0,
            Packet::Datagram(_) => return Ok(()),
            Packet::Control(bytes) | Packet::Terrain(bytes) => route.queued_bytes += bytes.len(),
        }
        if route.queued_bytes > QUEUED_BYTES {
            return Err(Goodbye::new(Farewell::Flooding, "too many requests wait for this match"));
        }
        open.queue(Input::Packet(conn, packet));
        Ok(())
    }

    /// Forgets a connection, and returns the number of the match that it was in.
    fn remove(&mut self, conn: ConnId) -> Option<u64> {
        let route = self.by_conn.swap_remove(&conn)?;
        if let (Some(_), Some(open)) = (route.name, self.pool.get_mut(route.serial)) {
            open.count_leave();
        }
        Some(route.serial)
    }
}

impl Roster for Routes {
    fn online(&self) -> Vec<(ConnId, Option<Name>, Option<Address>)> {
        self.by_conn
            .iter()
            .map(|(&conn, route)| (conn, route.name.clone(), route.address))
            .collect()
    }

    fn find(&self, name: &str) -> Option<ConnId> {
        let mut routes = self.by_conn.iter();
        routes.find(|(_, route)| route.name.as_deref() == Some(name)).map(|(&conn, _)| conn)
    }

    fn close(&mut self, conn: ConnId, goodbye: Goodbye) {
        if let Some(open) = self.remove(conn).and_then(|serial| self.pool.get_mut(serial)) {
            open.queue(Input::Packet(conn, Packet::Close(goodbye.clone())));
        }
        self.goodbyes.push((conn, Packet::Close(goodbye)));
    }

    fn notify(&mut self, conn: ConnId, text: String) {
        if let Some(open) =
            self.by_conn.get(&conn).and_then(|route| self.pool.get_mut(route.serial))
        {
            open.queue(Input::Notice(conn, text));
        }
    }

    fn forget(&mut self, name: &str) {
        for open in self.pool.iter_mut() {
            open.queue(Input::Forget(name.into()));
        }
    }
}
