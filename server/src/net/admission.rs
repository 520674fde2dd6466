//! Which connections are let in. It has no socket and no clock.

use crate::address::{Address, Quota};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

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
    /// Its turn to shake hands did not come in time.
    Overloaded,
}

/// Counts each connection from before its handshake, so that a rush cannot overshoot a limit.
#[derive(Clone, Debug)]
pub(super) struct Admission(Arc<Mutex<Counts>>);

#[derive(Debug)]
struct Counts {
    limits: ConnectionLimits,
    total: usize,
    by_address: BTreeMap<Address, usize>,
    handshakes: Quota,
}

/// One connection's place, which is free again once this is dropped.
#[derive(Debug)]
pub(super) struct Slot {
    admission: Admission,
    address: Address,
}

impl Admission {
    pub fn new(limits: ConnectionLimits) -> Self {
        let handshakes = Quota::new(limits.handshakes_per_address, Duration::from_secs(60));
        let counts = Counts { limits, total: 0, by_address: BTreeMap::new(), handshakes };
        Self(Arc::new(Mutex::new(counts)))
    }

    /// `now` is the time since any fixed moment.
    pub fn admit(&self, address: Address, now: Duration) -> Result<Slot, Refused> {
        let mut counts = self.counts();
        if counts.total >= counts.limits.total {
            return Err(Refused::MaxConnections);
        }
        let held = counts.by_address.get(&address).copied().unwrap_or(0);
        if address.is_limited() && held >= counts.limits.per_address {
            return Err(Refused::MaxConnectionsPerAddress);
        }
        if !counts.handshakes.try_use(address, now) {
            return Err(Refused::MaxHandshakesPerAddress);
        }
        counts.total += 1;
        counts.by_address.insert(address, held + 1);
        Ok(Slot { admission: self.clone(), address })
    }

    pub fn connections(&self) -> usize {
        self.counts().total
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut counts = self.admission.counts();
        counts.total -= 1;
        if let Some(held @ 2..) = counts.by_address.remove(&self.address) {
            counts.by_address.insert(self.address, held - 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::net::IpAddr;

    const LIMITS: ConnectionLimits =
        ConnectionLimits { total: 5, per_address: 2, handshakes_per_address: 3 };

    fn admit(admission: &Admission, ip: &str, second: u64) -> Result<Slot, Refused> {
        admission.admit(ip.parse::<IpAddr>().unwrap().into(), Duration::from_secs(second))
    }

    #[test]
    fn one_address_cannot_take_the_places_of_others() {
        let admission = Admission::new(LIMITS);
        let first = admit(&admission, "2001:db8::1", 0).unwrap();
        let second = admit(&admission, "2001:db8::2", 0).unwrap();
        let third = admit(&admission, "2001:db8::3", 0);
        assert_eq!(third.err(), Some(Refused::MaxConnectionsPerAddress));
        assert!(admit(&admission, "2001:db8:0:1::1", 0).is_ok());
        drop(first);
        assert!(admit(&admission, "2001:db8::3", 0).is_ok());
        drop(second);
        assert!(admission.counts().by_address.is_empty());
    }

    #[test]
    fn an_address_that_keeps_reconnecting_waits_for_the_next_minute() {
        let admission = Admission::new(LIMITS);
        let refusals = [0, 1, 2, 59, 60].map(|second| admit(&admission, "192.0.2.1", second).err());
        assert_eq!(refusals, [None, None, None, Some(Refused::MaxHandshakesPerAddress), None]);
    }

    #[test]
    fn loopback_has_only_the_limit_on_all_connections() {
        let admission = Admission::new(LIMITS);
        let _slots = [(); 5].map(|()| admit(&admission, "127.0.0.1", 0).unwrap());
        assert_eq!(admit(&admission, "127.0.0.1", 0).err(), Some(Refused::MaxConnections));
    }
}
