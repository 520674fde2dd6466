//! Every connection, and the match that its packets go to.

use crate::address::Address;
use crate::handle::{ConnId, MatchKey};
use crate::host::{Connection, Input, Rights};
use crate::router::Router;
use crate::trace;
use secondwind_protocol::{Farewell, Goodbye, Name, Packet};
use serde_json::Value;
use slotmap::SlotMap;
use std::time::Duration;

/// The most bytes of one client's requests that wait for a match which is behind.
const QUEUED_BYTES: usize = 256 * 1024;
/// A match is told of a round trip again only once it has changed by this much.
const ROUND_TRIP_STEP: Duration = Duration::from_millis(1);
/// Loss is the mean of about this many of the latest packets, which is ten seconds' worth.
const LOSS_WINDOW: f64 = 200.0;

#[derive(Clone, Default)]
pub(super) struct Routes {
    open: SlotMap<ConnId, Route>,
    /// The connections that have ended, and the last packet of each that the server has ended. Their
    /// handles are freed only when the driver is told, so that no table of its has two in one slot.
    closed: Vec<(ConnId, Option<Goodbye>)>,
    /// The last line of each traced connection that has ended.
    pub traces: Vec<(Name, Value)>,
}

#[derive(Clone)]
pub(super) enum Route {
    AwaitingHello(Box<Connection>, Option<Address>),
    InMatch(Seat),
    Closed,
}

/// A connection whose hello has been accepted.
#[derive(Clone)]
pub(super) struct Seat {
    pub key: MatchKey,
    /// A spectator has none.
    pub name: Option<Name>,
    /// The name that bans and the allowlist go by.
    pub identity: Option<Name>,
    pub address: Option<Address>,
    /// Whether the match has let it in.
    pub is_admitted: bool,
    /// These two as the match was last told them.
    pub rights: Rights,
    pub round_trip: Duration,
    pub loss: Loss,
    pub queued_bytes: usize,
}

/// The share of a connection's latest packets that were lost.
#[derive(Clone, Default)]
pub(super) struct Loss {
    share: f64,
    packets: f64,
    /// As the match was last told it.
    percent: u8,
}

impl Routes {
    pub fn open(&mut self, from: Option<Address>) -> ConnId {
        self.open.insert(Route::AwaitingHello(Box::default(), from))
    }

    pub fn get_mut(&mut self, conn: ConnId) -> Option<&mut Route> {
        self.open.get_mut(conn)
    }

    pub fn seat(&self, conn: ConnId) -> Option<&Seat> {
        if let Route::InMatch(seat) = self.open.get(conn)? { Some(seat) } else { None }
    }

    pub fn seats(&self) -> impl Iterator<Item = (ConnId, &Seat)> {
        self.open.keys().filter_map(|conn| Some((conn, self.seat(conn)?)))
    }

    /// The connections of those seats that are `wanted`.
    pub fn find(&self, wanted: impl Fn(&Seat) -> bool) -> Vec<ConnId> {
        self.seats().filter(|(_, seat)| wanted(seat)).map(|(conn, _)| conn).collect()
    }

    /// The connections that have yet to say hello.
    pub fn awaiting_hello(&mut self) -> impl Iterator<Item = (ConnId, &mut Connection)> {
        self.open.iter_mut().filter_map(|(conn, route)| match route {
            Route::AwaitingHello(connection, _) => Some((conn, &mut **connection)),
            _ => None,
        })
    }

    /// Queues an input for the match that a connection is in.
    pub fn tell_match(&self, conn: ConnId, input: Input, router: &mut Router) {
        if let Some(running) = self.seat(conn).and_then(|seat| router.running(seat.key)) {
            running.queue(input);
        }
    }

    pub fn set_round_trip(&mut self, conn: ConnId, round_trip: Duration, router: &mut Router) {
        if let Some(Route::InMatch(seat)) = self.open.get_mut(conn)
            && seat.round_trip.abs_diff(round_trip) >= ROUND_TRIP_STEP
            && let Some(running) = router.running(seat.key).filter(|it| !it.is_behind())
        {
            seat.round_trip = round_trip;
            running.queue(Input::RoundTrip(conn, round_trip));
        }
    }

    pub fn count_packets(&mut self, conn: ConnId, sent: u64, lost: u64, router: &mut Router) {
        let Some(Route::InMatch(Seat { key, loss, .. })) = self.open.get_mut(conn) else { return };
        let (sent, lost) = (sent as f64, lost as f64);
        loss.packets = (loss.packets + sent).min(LOSS_WINDOW.max(sent));
        loss.share += (lost - loss.share * sent) / loss.packets.max(1.0);
        let percent = (100.0 * loss.share.min(1.0) + 0.5) as u8;
        if percent != loss.percent
            && let Some(running) = router.running(*key).filter(|it| !it.is_behind())
        {
            loss.percent = percent;
            running.queue(Input::Loss(conn, percent));
        }
    }

    /// Tells the matches of each player whose rights are no longer what `rights_of` gives.
    pub fn update_rights(&mut self, rights_of: impl Fn(&str) -> Rights, router: &mut Router) {
        for (conn, route) in &mut self.open {
            if let Route::InMatch(Seat { key, name: Some(name), rights, .. }) = route
                && std::mem::replace(rights, rights_of(name)) != *rights
                && let Some(running) = router.running(*key)
            {
                running.queue(Input::Rights(conn, rights.clone()));
            }
        }
    }

    /// Ends a connection, and tells its match. The client is told why, unless it `has_gone`.
    pub fn close(&mut self, conn: ConnId, goodbye: Goodbye, has_gone: bool, router: &mut Router) {
        let Some(route) = self.open.get_mut(conn) else { return };
        match std::mem::replace(route, Route::Closed) {
            Route::Closed => return,
            Route::AwaitingHello(..) => {}
            Route::InMatch(seat) => {
                if let Some(running) = router.running(seat.key) {
                    let why = if has_gone { in_own_words(goodbye.why) } else { goodbye.clone() };
                    running.queue(Input::Closed(conn, why));
                    running.online -= usize::from(seat.name.is_some());
                }
                let traced = seat.name.filter(|_| seat.rights.is_traced);
                self.traces.extend(traced.map(|name| (name, trace::close(has_gone, &goodbye))));
            }
        }
        self.closed.push((conn, (!has_gone).then_some(goodbye)));
    }

    /// The last packet of each connection that the server has ended since the last call.
    pub fn take_goodbyes(&mut self) -> Vec<(ConnId, Packet)> {
        let goodbyes = self.closed.drain(..).filter_map(|(conn, goodbye)| {
            self.open.remove(conn);
            Some((conn, Packet::Close(goodbye?)))
        });
        goodbyes.collect()
    }
}

/// Why a connection has gone. A client may close with any code and any text, so only what a
/// transport could have found is believed: nobody can pass for having been kicked.
fn in_own_words(why: Farewell) -> Goodbye {
    match why {
        Farewell::Quit => Goodbye::new(why, ""),
        Farewell::Silent => Goodbye::new(why, "the connection timed out"),
        Farewell::Flooding => Goodbye::new(why, "the client sent too much"),
        Farewell::NotReading => Goodbye::new(why, "too much was left unread"),
        Farewell::Malformed => Goodbye::new(why, "a message could not be read"),
        _ => Goodbye::new(Farewell::Lost, "the connection was lost"),
    }
}

impl Seat {
    /// Queues a packet for the match. A host limits what it is given, but one that is behind does
    /// not look, so its queue is limited here.
    pub fn forward(
        &mut self,
        conn: ConnId,
        packet: Packet,
        early: Duration,
        router: &mut Router,
    ) -> Result<(), Goodbye> {
        let Some(running) = router.running(self.key) else { return Ok(()) };
        match &packet {
            _ if !running.is_behind() => self.queued_bytes = 0,
            Packet::Control(bytes) | Packet::Terrain(bytes) => self.queued_bytes += bytes.len(),
            _ => return Ok(()),
        }
        if self.queued_bytes > QUEUED_BYTES {
            return Err(Goodbye::new(Farewell::Flooding, "too many requests wait for this match"));
        }
        running.queue(Input::Packet(conn, packet, early));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_client_cannot_pass_for_having_been_kicked() {
        assert_eq!(in_own_words(Farewell::Kicked).why, Farewell::Lost);
    }
}
