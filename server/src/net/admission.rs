//! Which connections are let in. It has no socket and no clock.

use crate::address::{Address, Quota};
use crate::metrics::Metrics;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// How many connections a server takes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ConnectionLimits {
    pub total: usize,
    pub per_address: usize,
    /// In one minute.
    pub handshakes_per_address: u32,
}

/// Why a connection was refused, as the log and the metrics spell it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Refused {
    MaxConnections,
    MaxConnectionsPerAddress,
    MaxHandshakesPerAddress,
    /// Too many wait for their turn to shake hands, or its own did not come in time.
    Overloaded,
    /// The process may open no more sockets.
    Descriptors,
}

impl Refused {
    /// Tells the log and the metrics.
    pub fn report(self, from: impl Display, metrics: &Metrics) {
        let reason: &str = self.into();
        tracing::debug!(%from, reason, "a connection was refused");
        metrics.refused_connection(reason);
    }

    /// The reason, for the person who was refused.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::MaxConnections | Self::Descriptors => "the server is full",
            Self::MaxConnectionsPerAddress => "this address has too many connections already",
            Self::MaxHandshakesPerAddress => "this address has connected too often; wait a minute",
            Self::Overloaded => "the server is overloaded; try again later",
        }
    }
}

/// Counts each connection from before its handshake, so that a rush cannot overshoot a limit.
#[derive(Debug)]
pub(super) struct Admission {
    limits: ConnectionLimits,
    taken: Rc<RefCell<Taken>>,
    handshakes: Quota,
    started: Instant,
}

#[derive(Debug, Default)]
struct Taken {
    total: usize,
    by_address: BTreeMap<Address, usize>,
}

/// One connection's place, until it is dropped.
#[derive(Debug)]
pub(super) struct Slot(Address, Rc<RefCell<Taken>>);

impl Admission {
    pub fn new(limits: ConnectionLimits, started: Instant) -> Self {
        let handshakes = Quota::new(limits.handshakes_per_address, Duration::from_secs(60));
        Self { limits, taken: Rc::default(), handshakes, started }
    }

    pub fn admit(&mut self, address: Address, now: Instant) -> Result<Slot, Refused> {
        let mut taken = self.taken.borrow_mut();
        if taken.total >= self.limits.total {
            return Err(Refused::MaxConnections);
        }
        let held = taken.by_address.get(&address).copied().unwrap_or(0);
        if address.is_limited() && held >= self.limits.per_address {
            return Err(Refused::MaxConnectionsPerAddress);
        }
        if !self.handshakes.try_use(address, now - self.started) {
            return Err(Refused::MaxHandshakesPerAddress);
        }
        taken.total += 1;
        taken.by_address.insert(address, held + 1);
        Ok(Slot(address, self.taken.clone()))
    }

    pub fn connections(&self) -> usize {
        self.taken.borrow().total
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut taken = self.1.borrow_mut();
        taken.total -= 1;
        if let Some(held @ 2..) = taken.by_address.remove(&self.0) {
            taken.by_address.insert(self.0, held - 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::net::IpAddr;

    const LIMITS: ConnectionLimits =
        ConnectionLimits { total: 5, per_address: 2, handshakes_per_address: 3 };

    fn admit(admission: &mut Admission, ip: &str, second: u64) -> Result<Slot, Refused> {
        let now = admission.started + Duration::from_secs(second);
        admission.admit(ip.parse::<IpAddr>().unwrap().into(), now)
    }

    #[test]
    fn one_address_cannot_take_the_places_of_others() {
        let mut admission = Admission::new(LIMITS, Instant::now());
        let first = admit(&mut admission, "2001:db8::1", 0).unwrap();
        let second = admit(&mut admission, "2001:db8::2", 0).unwrap();
        let third = admit(&mut admission, "2001:db8::3", 0);
        assert_eq!(third.err(), Some(Refused::MaxConnectionsPerAddress));
        let other = admit(&mut admission, "2001:db8:0:1::1", 0).unwrap();
        drop(first);
        let third = admit(&mut admission, "2001:db8::3", 0).unwrap();
        drop([second, third, other]);
        assert!(admission.taken.borrow().by_address.is_empty());
    }

    #[test]
    fn an_address_that_keeps_reconnecting_waits_for_the_next_minute() {
        let mut admission = Admission::new(LIMITS, Instant::now());
        let refusals =
            [0, 1, 2, 59, 60].map(|second| admit(&mut admission, "192.0.2.1", second).err());
        assert_eq!(refusals, [None, None, None, Some(Refused::MaxHandshakesPerAddress), None]);
    }

    #[test]
    fn loopback_has_only_the_limit_on_all_connections() {
        let mut admission = Admission::new(LIMITS, Instant::now());
        let _slots = [(); 5].map(|()| admit(&mut admission, "127.0.0.1", 0).unwrap());
        assert_eq!(admit(&mut admission, "127.0.0.1", 0).err(), Some(Refused::MaxConnections));
    }
}
