//! Where a client connects from, as limits and bans see it.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::time::Duration;

/// An IPv4 address, or an IPv6 /64, since one machine can use every address in that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Address(IpAddr);

impl Address {
    /// Stands for every client of a proxy that does not say who they are.
    pub const BEHIND_PROXY: IpAddr = IpAddr::V4(Ipv4Addr::UNSPECIFIED);

    /// Whether it stands for a proxy's clients, so that to ban it would be to ban them all.
    pub fn is_shared(self) -> bool {
        self.0 == Self::BEHIND_PROXY
    }

    /// Whether limits apply. The server's own machine has none, so tests and relays work.
    pub fn is_limited(self) -> bool {
        !self.0.is_loopback()
    }
}

impl From<IpAddr> for Address {
    fn from(ip: IpAddr) -> Self {
        // A socket bound to `[::]` reports IPv4 clients as `::ffff:a.b.c.d`, which share one /64.
        Self(match ip.to_canonical() {
            IpAddr::V6(ip) if !ip.is_loopback() => {
                Ipv6Addr::from_bits(ip.to_bits() & (u128::MAX << 64)).into()
            }
            ip => ip,
        })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Self::BEHIND_PROXY => f.write_str("this server's proxy"),
            IpAddr::V6(ip) if !ip.is_loopback() => write!(f, "{ip}/64"),
            ip => ip.fmt(f),
        }
    }
}

/// How often each address may do something in one period. All counts start again with the next
/// period, which also bounds how many addresses are remembered.
#[derive(Clone, Debug)]
pub(crate) struct Quota {
    most: u32,
    period: Duration,
    /// The number of the period that `used` is about.
    current: u64,
    used: BTreeMap<Address, u32>,
}

impl Quota {
    pub fn new(most: u32, period: Duration) -> Self {
        Self { most, period, current: 0, used: BTreeMap::new() }
    }

    /// How many uses an address has left.
    pub fn left(&self, address: Address, now: Duration) -> usize {
        let is_current = now.as_secs() / self.period.as_secs() == self.current;
        let used = self.used.get(&address).filter(|_| is_current).copied().unwrap_or(0);
        if address.is_limited() { (self.most - used) as usize } else { usize::MAX }
    }

    /// Counts one use, unless the address has none left. `now` is the time since any fixed moment.
    pub fn try_use(&mut self, address: Address, now: Duration) -> bool {
        let period = now.as_secs() / self.period.as_secs();
        if period != self.current {
            self.current = period;
            self.used.clear();
        }
        let allowed = self.left(address, now) > 0;
        if allowed && address.is_limited() {
            *self.used.entry(address).or_default() += 1;
        }
        allowed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_one_machine_is_one_address() {
        for (ip, address, limited) in [
            ("192.0.2.1", "192.0.2.1", true),
            ("::ffff:192.0.2.1", "192.0.2.1", true),
            ("2001:db8:0:1:a:b:c:d", "2001:db8:0:1::/64", true),
            ("127.0.0.9", "127.0.0.9", false),
            ("::ffff:127.0.0.1", "127.0.0.1", false),
            ("::1", "::1", false),
        ] {
            let found = Address::from(ip.parse::<IpAddr>().unwrap());
            assert_eq!((found.to_string().as_str(), found.is_limited()), (address, limited));
        }
    }
}
