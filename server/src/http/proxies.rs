//! Finds the client behind a reverse proxy.

use crate::address::Address;
use axum::http::{HeaderMap, Uri, header};
use ipnet::IpNet;
use std::net::{IpAddr, SocketAddr};
use std::sync::Once;

/// Headers that only a proxy adds.
const PROXY_HEADERS: [&str; 6] =
    ["x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip", "forwarded", "via"];

/// The proxies whose `X-Forwarded-For` is believed: those on this machine, and those that are listed.
pub(crate) struct Proxies {
    listed: Vec<IpNet>,
    /// Done once a proxy has been seen to name no client.
    silent_proxy: Once,
    unlisted_proxy: Once,
}

impl Proxies {
    pub fn new(listed: Vec<IpNet>) -> Self {
        Self { listed, silent_proxy: Once::new(), unlisted_proxy: Once::new() }
    }

    /// The client of a request from `peer`. It is [`Address::BEHIND_PROXY`] if a proxy does not say,
    /// and `None` on this machine, which has no limits and is never banned.
    pub fn client(&self, peer: IpAddr, headers: &HeaderMap) -> Option<IpAddr> {
        let peer = peer.to_canonical();
        if !peer.is_loopback() && !self.is_listed(peer) {
            if headers.contains_key("x-forwarded-for") {
                self.unlisted_proxy.call_once(|| {
                    tracing::warn!(%peer, "X-Forwarded-For is ignored; if this is your proxy, name it with --trusted-proxy");
                });
            }
            return Some(peer);
        }
        match self.forwarded_for(headers) {
            // This is what a proxy reports of another relay on its machine, so it may be anyone.
            Some(client) if is_localhost(client) => {}
            Some(client) => return Some(client),
            None if peer.is_loopback()
                && !PROXY_HEADERS.iter().any(|it| headers.contains_key(*it)) => {}
            None => return Some(self.behind_silent_proxy(peer)),
        }
        // A client can leave out all that shows a relay, so one sighting counts for every request.
        let is_relayed = self.silent_proxy.is_completed() || names_another_host(headers);
        is_relayed.then(|| self.behind_silent_proxy(peer))
    }

    /// Each proxy appends the address that it sees. The last entry that is not a listed proxy is
    /// the client, who may have made up all before it.
    fn forwarded_for(&self, headers: &HeaderMap) -> Option<IpAddr> {
        let lines = headers.get_all("x-forwarded-for").iter().rev();
        let mut client = None;
        for entry in lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b',')) {
            let address = parse_ip(str::from_utf8(entry).ok()?)?;
            client = Some(address);
            if !self.is_listed(address) {
                break;
            }
        }
        client
    }

    fn is_listed(&self, ip: IpAddr) -> bool {
        self.listed.iter().any(|range| range.contains(&ip))
    }

    fn behind_silent_proxy(&self, peer: IpAddr) -> IpAddr {
        self.silent_proxy.call_once(|| {
            tracing::warn!(%peer, "a proxy does not name its clients in X-Forwarded-For, so they share the limits of one address");
        });
        Address::BEHIND_PROXY
    }
}

/// Reads an address with or without brackets and a port.
fn parse_ip(text: &str) -> Option<IpAddr> {
    let text = text.trim();
    let with_port = text.parse().map(|addr: SocketAddr| addr.ip());
    let ip = with_port.or_else(|_| text.trim_matches(['[', ']']).parse()).ok()?;
    Some(ip.to_canonical())
}

fn is_localhost(ip: IpAddr) -> bool {
    ip == std::net::Ipv4Addr::LOCALHOST || ip == std::net::Ipv6Addr::LOCALHOST
}

/// Whether the client asked for, or loaded its page from, a host other than this machine.
fn names_another_host(headers: &HeaderMap) -> bool {
    let is_local = |host: &str| {
        let is_own = |ip: IpAddr| ip.is_loopback() || ip.is_unspecified();
        // A page that was opened from a file has the origin `null`.
        ["localhost", "null"].contains(&host) || parse_ip(host).is_some_and(is_own)
    };
    let named = [header::HOST, header::ORIGIN].into_iter().filter_map(|name| headers.get(name));
    let mut named = named.filter_map(|value| Uri::try_from(value.as_bytes()).ok());
    named.any(|uri| uri.host().is_some_and(|host| !is_local(host)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHARED: Option<&str> = Some("0.0.0.0");

    fn client(proxies: &Proxies, peer: &str, lines: &[(&'static str, &str)]) -> Option<String> {
        let mut headers = HeaderMap::new();
        for &(name, value) in lines {
            headers.append(name, value.parse().unwrap());
        }
        proxies.client(peer.parse().unwrap(), &headers).map(|ip| ip.to_string())
    }

    #[test]
    fn the_client_is_the_last_address_that_a_trusted_proxy_gives() {
        for (peer, forwarded, expected) in [
            ("127.0.0.1", "203.0.113.1, 192.0.2.7", Some("192.0.2.7")),
            ("::1", "192.0.2.7:51000", Some("192.0.2.7")),
            ("127.0.0.1", "[2001:db8::7]:51000", Some("2001:db8::7")),
            ("127.0.0.1", "[2001:db8::7]", Some("2001:db8::7")),
            ("::ffff:10.0.0.1", "203.0.113.1, 192.0.2.7, 10.0.0.2", Some("192.0.2.7")),
            ("10.0.0.1", "10.0.0.3", Some("10.0.0.3")),
            ("198.51.100.1", "192.0.2.7", Some("198.51.100.1")),
            ("127.0.0.1", "192.0.2.7, 127.0.0.1", None),
            ("127.0.0.1", "192.0.2.7, unknown", SHARED),
            ("10.0.0.1", "", SHARED),
        ] {
            let proxies = Proxies::new(vec!["10.0.0.0/8".parse().unwrap()]);
            let found = client(&proxies, peer, &[("x-forwarded-for", forwarded)]);
            assert_eq!(found.as_deref(), expected, "{forwarded} from {peer}");
        }
    }

    #[test]
    fn once_a_local_proxy_names_no_client_all_who_are_unnamed_share_an_address() {
        for sign in [("host", "game.test"), ("origin", "https://game.test"), ("via", "1.1 a")] {
            let proxies = Proxies::new(Vec::new());
            let local = [("host", "[::1]:5522"), ("origin", "http://localhost:5522")];
            assert_eq!(client(&proxies, "::1", &local), None);
            assert_eq!(client(&proxies, "::1", &[sign]).as_deref(), SHARED);
            assert_eq!(client(&proxies, "::1", &local).as_deref(), SHARED);
        }
    }
}
