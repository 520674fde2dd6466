//! Coming back to a server that has stopped, once it has started again.

use super::dialer::{ConnectError, Dialer};
use crate::client::Client;
use crate::identity::{Fingerprint, Identity};
use crate::task::Autopilot;
use secondwind_protocol::quic::Wire;
use secondwind_protocol::{Goodbye, TICK};
use std::net::SocketAddr;
use std::time::Duration;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout, timeout_at};

/// How long a server may take to start again and let the player in.
const PATIENCE: Duration = Duration::from_secs(10);
/// QUIC would wait a second before it repeats a hello that nobody heard, so a bot dials again
/// instead. Each try gets longer, for a server that is far away or busy with a crowd's handshakes.
const FIRST_TRY: Duration = Duration::from_millis(200);
const LONGEST_TRY: Duration = Duration::from_secs(1);

/// All that a bot needs to log in again.
#[derive(Clone, Debug)]
pub(super) struct Login {
    pub dialer: Dialer,
    pub server: SocketAddr,
    pub fingerprint: Fingerprint,
    pub identity: Identity,
}

/// A bot's way back. It keeps its progress, so that waiting for it is safe to cancel.
#[derive(Debug)]
pub(super) struct Rejoin<A> {
    login: Login,
    deadline: Instant,
    /// It has one task at most, which ends when this is dropped.
    dialling: JoinSet<Option<Wire>>,
    greeting: Option<(Client<A>, Wire)>,
}

impl<A: Autopilot> Rejoin<A> {
    pub fn new(login: Login) -> Self {
        Self {
            login,
            deadline: Instant::now() + PATIENCE,
            dialling: JoinSet::new(),
            greeting: None,
        }
    }

    /// A new client that is back in the game, or else why the bot is not.
    pub async fn finish(&mut self) -> Result<(Client<A>, Wire), Goodbye> {
        let ended = timeout_at(self.deadline, self.keep_trying()).await;
        ended.unwrap_or_else(|_| Err(Goodbye::server_stop()))
    }

    async fn keep_trying(&mut self) -> Result<(Client<A>, Wire), Goodbye> {
        loop {
            let Some((client, wire)) = &mut self.greeting else {
                self.greeting = Some((Client::new(&self.login.identity, 0), self.dial().await?));
                continue;
            };
            wire.receive(|packet| client.receive(packet));
            client.transmit().into_iter().for_each(|packet| wire.send(packet));
            match client.goodbye() {
                // The old server has answered, on its way out.
                Some(goodbye) if goodbye.is_server_stop() => self.greeting = None,
                Some(refusal) => return Err(refusal.clone()),
                None => {}
            }
            if let Some(back) = self.greeting.take_if(|(client, _)| is_back(client, &self.login)) {
                return Ok(back);
            }
            sleep(TICK).await;
        }
    }

    async fn dial(&mut self) -> Result<Wire, Goodbye> {
        if self.dialling.is_empty() {
            self.dialling.spawn(dial_until_answered(self.login.clone()));
        }
        let dialled = self.dialling.join_next().await.and_then(Result::ok).flatten();
        dialled.ok_or_else(Goodbye::server_stop)
    }
}

fn is_back<A: Autopilot>(client: &Client<A>, login: &Login) -> bool {
    if login.identity.is_spectator() { client.is_welcomed() } else { client.is_playing() }
}

/// `None` if another server has taken the address.
async fn dial_until_answered(login: Login) -> Option<Wire> {
    let mut longest = FIRST_TRY;
    loop {
        match timeout(longest, login.dialer.dial(login.server, Some(login.fingerprint))).await {
            Ok(Ok((wire, _))) => return Some(wire),
            Ok(Err(ConnectError::WrongFingerprint { .. })) => return None,
            Ok(Err(_)) => sleep(FIRST_TRY).await,
            Err(_) => longest = LONGEST_TRY.min(longest * 3 / 2),
        }
    }
}
