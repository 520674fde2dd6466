//! A connection's way from its first packet to its first bytes.

use super::admission::{Admission, Refused, Slot};
use crate::metrics::Metrics;
use quinn_proto::Incoming;
use secondwind_protocol::limits::HELLO_SECONDS;
use secondwind_protocol::quic::{ConnectionKey, Endpoint, WAITING_HANDSHAKES};
use secondwind_protocol::{Farewell, Goodbye, Packet};
use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The most handshakes at a time.
const HANDSHAKES: usize = 64;
/// The longest that one call spends on beginning handshakes, because the tick shares its thread.
const LONGEST_WORK: Duration = Duration::from_millis(2);
/// The longest that one waits for its turn, and then keeps it. The wait ends well before a client
/// gives up, so that it hears the refusal.
const TURN_TIME: Duration = Duration::from_secs(5);
/// How long one waits for a busy server to have time for it. A rush of newcomers would otherwise
/// take all the spare time, and overload a server that has room for them all.
const DELAY_WHEN_BUSY: Duration = Duration::from_secs(3);
/// How often a busy server hands newcomers to the host. Every player is told of them on each tick
/// that has any, so a steady trickle costs far more than the same number at once.
const ARRIVE_EVERY_WHEN_BUSY: Duration = Duration::from_millis(500);
/// The longest that one takes in all. A client that has gone silent is dropped sooner.
const HANDSHAKE_TIME: Duration = Duration::from_secs(30);
const HELLO_TIME: Duration = Duration::from_secs(HELLO_SECONDS as u64);

/// A connection that has been let in.
pub(super) struct Arrival {
    pub key: ConnectionKey,
    pub slot: Slot,
    /// The address that the client proved. The connection's own may change later.
    pub from: SocketAddr,
}

/// A client that waits for its turn.
struct Waiting {
    client: Incoming,
    slot: Slot,
    since: Instant,
}

/// A connection whose client has not spoken yet.
struct Begun {
    arrival: Arrival,
    stage: Stage,
    /// When it reached that stage.
    since: Instant,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    ShakingHands,
    AwaitingHello,
}

/// The connections that the host has not been told of yet.
pub(crate) struct Handshakes {
    waiting: VecDeque<Waiting>,
    begun: Vec<Begun>,
    /// Whether the server is short of time, which makes newcomers wait a little.
    pub is_busy: bool,
    /// When a busy server next hands newcomers to the host.
    next_arrivals: Instant,
    metrics: Arc<Metrics>,
}

impl Handshakes {
    pub(super) fn new(metrics: Arc<Metrics>) -> Self {
        Self {
            waiting: VecDeque::new(),
            begun: Vec::new(),
            is_busy: false,
            next_arrivals: Instant::now(),
            metrics,
        }
    }

    /// Puts a new client in the queue, or refuses it.
    pub(super) fn enqueue(
        &mut self,
        client: Incoming,
        endpoint: &mut Endpoint,
        admission: &mut Admission,
    ) {
        if self.waiting.len() >= WAITING_HANDSHAKES {
            return self.refuse(client, Refused::Overloaded, endpoint);
        }
        match admission.admit(client.remote_address().ip().into(), Instant::now()) {
            Ok(slot) => self.waiting.push_back(Waiting { client, slot, since: Instant::now() }),
            Err(why) => self.refuse(client, why, endpoint),
        }
    }

    /// Refuses those who have waited too long, and begins the handshakes whose turn has come.
    pub(super) fn give_turns(&mut self, endpoint: &mut Endpoint) {
        let now = Instant::now();
        while let Some(late) = self.waiting.pop_front_if(|next| now - next.since >= TURN_TIME) {
            self.refuse(late.client, Refused::Overloaded, endpoint);
        }
        if self.waiting.is_empty() {
            return;
        }
        let delay = if self.is_busy { DELAY_WHEN_BUSY } else { Duration::ZERO };
        let mut turns = self.begun.iter().filter(|begun| begun.has_turn(endpoint, now)).count();
        while turns < HANDSHAKES
            && now.elapsed() < LONGEST_WORK
            && let Some(Waiting { client, slot, .. }) =
                self.waiting.pop_front_if(|next| now - next.since >= delay)
        {
            let from = client.remote_address();
            match endpoint.accept(client) {
                Some(key) => {
                    let arrival = Arrival { key, slot, from };
                    self.begun.push(Begun { arrival, stage: Stage::ShakingHands, since: now });
                    turns += 1;
                }
                None => self.count_failure(from),
            }
        }
    }

    /// Takes the connections whose clients have begun to speak, and drops those that have ended or
    /// taken too long.
    pub(super) fn take_arrivals(&mut self, endpoint: &mut Endpoint) -> Vec<Arrival> {
        let now = Instant::now();
        if self.is_busy && now < self.next_arrivals {
            return Vec::new();
        }
        self.next_arrivals = now + ARRIVE_EVERY_WHEN_BUSY;
        let mut arrivals = Vec::new();
        for mut begun in std::mem::take(&mut self.begun) {
            let connection = endpoint.connection(&begun.arrival.key);
            if connection.has_lanes() {
                arrivals.push(begun.arrival);
                continue;
            }
            if begun.stage == Stage::ShakingHands && connection.has_shaken_hands() {
                begun.stage = Stage::AwaitingHello;
                begun.since = now;
            }
            let ended = connection.goodbye().map(|goodbye| goodbye.why);
            let Arrival { key, from, .. } = &begun.arrival;
            let limit =
                if begun.stage == Stage::ShakingHands { HANDSHAKE_TIME } else { HELLO_TIME };
            match (begun.stage, ended) {
                (_, None) if now - begun.since < limit => {
                    self.begun.push(begun);
                    continue;
                }
                (Stage::ShakingHands, _) => self.count_failure(*from),
                (Stage::AwaitingHello, Some(why)) => self.metrics.disconnected(why),
                (Stage::AwaitingHello, None) => {
                    let text = format!("no hello came within {HELLO_SECONDS} seconds");
                    tracing::debug!(%from, "{text}");
                    endpoint.send(key, Packet::Close(Goodbye::new(Farewell::Silent, text)));
                    self.metrics.disconnected(Farewell::Silent);
                }
            }
            endpoint.release(begun.arrival.key);
        }
        arrivals
    }

    /// Turns away all who are still arriving.
    pub(super) fn close(&mut self, goodbye: &Goodbye, endpoint: &mut Endpoint) {
        for Waiting { client, .. } in self.waiting.drain(..) {
            endpoint.refuse(client);
        }
        for Begun { arrival, .. } in self.begun.drain(..) {
            endpoint.send(&arrival.key, Packet::Close(goodbye.clone()));
            endpoint.release(arrival.key);
        }
    }

    fn count_failure(&self, from: SocketAddr) {
        self.metrics.failed_handshakes.inc();
        tracing::debug!(%from, "a handshake failed");
    }

    fn refuse(&self, client: Incoming, why: Refused, endpoint: &mut Endpoint) {
        why.report(client.remote_address(), &self.metrics);
        endpoint.refuse(client);
    }
}

impl Begun {
    /// QUIC carries no reason until the handshake is over. So a slow one loses its turn but goes
    /// on, and its client can then be let in or told why not.
    fn has_turn(&self, endpoint: &Endpoint, now: Instant) -> bool {
        self.stage == Stage::ShakingHands
            && now - self.since < TURN_TIME
            && !endpoint.connection(&self.arrival.key).has_shaken_hands()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::net::ConnectionLimits;
    use quinn_proto::crypto::rustls::{QuicClientConfig, QuicServerConfig};
    use rustls::pki_types::PrivateKeyDer;

    /// A server's endpoint, and a client's that has begun to connect and speak `count` times.
    fn dialled(count: usize) -> (Endpoint, Endpoint) {
        let made = rcgen::generate_simple_self_signed(["secondwind".to_owned()]).unwrap();
        let certificate = made.cert.der();
        #[allow(deprecated, reason = "it is the provider that the server uses")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let key = PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into());
        let tls = rustls::ServerConfig::builder_with_provider(provider.clone())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![certificate.clone()], key)
            .unwrap();
        let loopback = "127.0.0.1:0".parse().unwrap();
        let tls = Arc::new(QuicServerConfig::try_from(tls).unwrap());
        let server = Endpoint::server(loopback, tls).unwrap();

        let mut roots = rustls::RootCertStore::empty();
        roots.add(certificate.clone()).unwrap();
        let tls = rustls::ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_root_certificates(roots)
            .with_no_client_auth();
        let tls = Arc::new(QuicClientConfig::try_from(tls).unwrap());
        let mut client = Endpoint::client(loopback).unwrap();
        for _ in 0..count {
            let key = client.connect(server.local_addr().unwrap(), tls.clone()).unwrap();
            client.send(&key, Packet::Control("hello".into()));
        }
        (server, client)
    }

    /// A server at which three clients wait for their turn.
    struct Rush {
        server: Endpoint,
        client: Endpoint,
        admission: Admission,
        handshakes: Handshakes,
        deadline: Instant,
    }

    impl Rush {
        fn of_three() -> Self {
            let (server, client) = dialled(3);
            let limits = ConnectionLimits { total: 3, per_address: 3, handshakes_per_address: 3 };
            let mut rush = Self {
                server,
                client,
                admission: Admission::new(limits, Instant::now()),
                handshakes: Handshakes::new(Arc::new(Metrics::new())),
                deadline: Instant::now() + HANDSHAKE_TIME,
            };
            while rush.handshakes.waiting.len() < 3 {
                assert!(Instant::now() < rush.deadline, "the clients never arrived");
                rush.trade_packets();
            }
            rush
        }

        fn trade_packets(&mut self) {
            self.client.read(LONGEST_WORK);
            self.client.flush();
            for incoming in self.server.read(LONGEST_WORK) {
                self.handshakes.enqueue(incoming, &mut self.server, &mut self.admission);
            }
            self.server.flush();
        }

        fn have_spoken(&self) -> usize {
            let begun = self.handshakes.begun.iter();
            begun.filter(|it| self.server.connection(&it.arrival.key).has_lanes()).count()
        }
    }

    #[test]
    fn a_busy_server_makes_clients_wait_but_not_for_ever() {
        let mut rush = Rush::of_three();
        let mut begun_after = |is_busy, first_has_waited| {
            rush.handshakes.is_busy = is_busy;
            for waiting in &mut rush.handshakes.waiting {
                waiting.since = Instant::now();
            }
            rush.handshakes.waiting[0].since -= first_has_waited;
            // One call may run out of time.
            for _ in 0..10 {
                rush.handshakes.give_turns(&mut rush.server);
            }
            rush.handshakes.begun.len()
        };
        assert_eq!(begun_after(true, Duration::ZERO), 0);
        assert_eq!(begun_after(true, DELAY_WHEN_BUSY), 1);
        assert_eq!(begun_after(false, Duration::ZERO), 3);
    }

    #[test]
    fn a_busy_server_hands_newcomers_over_together() {
        let mut rush = Rush::of_three();
        while rush.have_spoken() < 3 {
            assert!(Instant::now() < rush.deadline, "the clients never spoke");
            rush.handshakes.give_turns(&mut rush.server);
            rush.trade_packets();
        }
        rush.handshakes.is_busy = true;
        rush.handshakes.next_arrivals = rush.deadline;
        assert_eq!(rush.handshakes.take_arrivals(&mut rush.server).len(), 0);
        let due = Instant::now();
        rush.handshakes.next_arrivals = due;
        assert_eq!(rush.handshakes.take_arrivals(&mut rush.server).len(), 3);
        assert!(rush.handshakes.next_arrivals >= due + ARRIVE_EVERY_WHEN_BUSY);
    }
}
