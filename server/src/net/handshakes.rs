//! A connection's way from its first packet to its first bytes.

use super::admission::{Admission, Refused, Slot};
use crate::metrics::Metrics;
use quinn::{Connection, Endpoint, Incoming};
use secondwind_protocol::Farewell;
use secondwind_protocol::limits::HELLO_SECONDS;
use secondwind_protocol::quic::{self, Wire};
use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::{Semaphore, mpsc};
use tokio::time::{Instant, timeout};

/// The most handshakes at a time. Each costs about 2 ms, and the tick shares its thread.
const HANDSHAKES: usize = 64;
/// How many more may wait to begin.
pub(super) const WAITING_HANDSHAKES: usize = 2048;
/// The longest that one waits for its turn, and then keeps it. The wait ends well before a client
/// gives up, so that it hears the refusal.
const TURN_TIME: Duration = Duration::from_secs(5);
/// The longest that one takes in all. A client that has gone silent is dropped sooner.
const HANDSHAKE_TIME: Duration = Duration::from_secs(30);
const HELLO_TIME: Duration = Duration::from_secs(HELLO_SECONDS as u64);

/// A connection whose client has begun to speak.
pub(super) struct Arrival {
    pub wire: Wire,
    pub slot: Slot,
    /// The address that the client proved. The wire's own may change later.
    pub from: IpAddr,
}

/// What all handshakes share.
pub(super) struct Handshakes {
    turns: Semaphore,
    arrivals: mpsc::Sender<Arrival>,
    metrics: Arc<Metrics>,
}

impl Handshakes {
    pub fn new(arrivals: mpsc::Sender<Arrival>, metrics: Arc<Metrics>) -> Arc<Self> {
        Arc::new(Self { turns: Semaphore::new(HANDSHAKES), arrivals, metrics })
    }

    /// Answers every new connection, until the endpoint closes.
    pub async fn accept_all(self: Arc<Self>, endpoint: Endpoint, admission: Admission) {
        let began = Instant::now();
        while let Some(incoming) = endpoint.accept().await {
            if !incoming.remote_address_validated() {
                // A client must first prove its address. Otherwise forged packets could take every
                // place, or use up the limits of someone else's address.
                let _ = incoming.retry();
                continue;
            }
            match admission.admit(incoming.remote_address().ip().into(), began.elapsed()) {
                Ok(slot) => {
                    tokio::spawn(self.clone().bring_in(incoming, slot));
                }
                Err(why) => self.refuse(incoming, why),
            }
        }
    }

    /// Passes a connection on, if it shakes hands and opens its control stream in time.
    async fn bring_in(self: Arc<Self>, incoming: Incoming, slot: Slot) {
        let from = incoming.remote_address();
        let Some(connection) = self.shake_hands(incoming).await else { return };
        match timeout(HELLO_TIME, Wire::accept(connection.clone())).await {
            Ok(Ok(wire)) => {
                // Sending fails only when the server is stopping.
                let _ = self.arrivals.send(Arrival { wire, slot, from: from.ip() }).await;
            }
            Ok(Err(error)) => self.metrics.disconnected(quic::goodbye(error).why),
            Err(_) => {
                let text = format!("no hello came within {HELLO_SECONDS} seconds");
                connection.close((Farewell::Silent as u32).into(), text.as_bytes());
                self.metrics.disconnected(Farewell::Silent);
                tracing::debug!(%from, "{text}");
            }
        }
    }

    async fn shake_hands(&self, incoming: Incoming) -> Option<Connection> {
        let from = incoming.remote_address();
        let Ok(Ok(turn)) = timeout(TURN_TIME, self.turns.acquire()).await else {
            self.refuse(incoming, Refused::Overloaded);
            return None;
        };
        // QUIC carries no reason until the handshake is over. So a slow one loses its turn but
        // goes on, and its client can then be let in or told why not.
        let mut handshake = pin!(timeout(HANDSHAKE_TIME, incoming));
        let in_turn = timeout(TURN_TIME, &mut handshake).await;
        drop(turn);
        let outcome = match in_turn {
            Ok(outcome) => outcome,
            Err(_) => handshake.await,
        };
        let Ok(Ok(connection)) = outcome else {
            self.metrics.failed_handshakes.inc();
            tracing::debug!(%from, "a handshake failed");
            return None;
        };
        Some(connection)
    }

    fn refuse(&self, incoming: Incoming, why: Refused) {
        let reason: &str = why.into();
        tracing::debug!(from = %incoming.remote_address(), reason, "a connection was refused");
        self.metrics.refused_connection(reason);
        incoming.refuse();
    }
}
