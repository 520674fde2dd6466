//! Logging in with a keyring, even to a server whose certificate has changed since the name was
//! claimed.

use super::bot::Bot;
use super::dialer::{ConnectError, Dialer, resolve};
use super::rejoin::Login;
use crate::client::Client;
use crate::identity::{Fingerprint, Identity, Keyring};
use crate::task::Autopilot;
use secondwind_protocol::quic::Wire;
use secondwind_protocol::{Farewell, Goodbye};
use std::io;
use std::time::Duration;
use tokio::net::ToSocketAddrs;

/// A hello that is not answered in this time has failed.
const WELCOME_WITHIN: Duration = Duration::from_secs(10);

impl<A: Autopilot> Bot<A> {
    /// Joins `server` as `name`, with the user's [`Keyring`], and waits until the bot can play.
    /// The server's fingerprint is remembered from first use.
    pub async fn join(server: impl ToSocketAddrs, name: &str) -> Result<Self, ConnectError> {
        Self::join_with(server, name, |identity| identity).await
    }

    /// [`Self::join`], with a [display name](Identity::with_display_name).
    pub async fn join_as(
        server: impl ToSocketAddrs,
        name: &str,
        display_name: &str,
    ) -> Result<Self, ConnectError> {
        Self::join_with(server, name, |identity| identity.with_display_name(display_name)).await
    }

    /// [`Self::join`], with whatever `ask` adds to the identity, such as [a match](Identity::in_match).
    pub async fn join_with(
        server: impl ToSocketAddrs,
        name: &str,
        ask: impl Fn(Identity) -> Identity,
    ) -> Result<Self, ConnectError> {
        let server = resolve(server).await?;
        let keyring = Keyring::of_user()?;
        let dialer = Dialer::reaching(server)?;
        let dialled = dialer.dial_known(server, &keyring).await?;
        let seed = getrandom::u64().map_err(|why| io::Error::other(why.to_string()))?;
        let mut bot = Self::log_in_with(&dialer, dialled, &keyring, name, ask, seed).await?;
        bot.until(Client::is_playing).await?;
        Ok(bot)
    }

    /// Logs in as `name` on a connection from [`Dialer::dial`], and waits for the welcome.
    ///
    /// If the name was claimed under an earlier certificate, this dials again and proves that claim.
    pub async fn log_in(
        dialer: &Dialer,
        dialled: (Wire, Fingerprint),
        keyring: &Keyring,
        name: &str,
        seed: u64,
    ) -> Result<Self, ConnectError> {
        Self::log_in_with(dialer, dialled, keyring, name, |identity| identity, seed).await
    }

    /// [`Self::log_in`], with whatever `ask` adds to the identity.
    pub async fn log_in_with(
        dialer: &Dialer,
        (wire, fingerprint): (Wire, Fingerprint),
        keyring: &Keyring,
        name: &str,
        ask: impl Fn(Identity) -> Identity,
        seed: u64,
    ) -> Result<Self, ConnectError> {
        let server = wire.look(|connection| connection.remote_address());
        let login = |identity| Login {
            dialer: dialer.clone(),
            server,
            fingerprint,
            identity: ask(identity),
        };
        let refusal = match say_hello(wire, login(keyring.identity(fingerprint, name)), seed).await
        {
            Err(refusal) if refusal.why == Farewell::WrongSecret => refusal,
            answer => return Ok(answer?),
        };
        let named = refusal.text.rsplit(' ').next().and_then(|word| word.parse().ok());
        if named == Some(fingerprint) {
            // The certificate is not the cause, so the name is someone else's.
            return Err(refusal.into());
        }
        let mut guesses = keyring.guesses(server);
        guesses.retain(|&guess| guess != fingerprint && Some(guess) != named);
        for earlier in named.into_iter().chain(guesses) {
            let (wire, _) = dialer.dial(server, Some(fingerprint)).await?;
            match say_hello(wire, login(keyring.proof(earlier, fingerprint, name)), seed).await {
                Err(refusal) if refusal.why == Farewell::WrongSecret => {}
                answer => return Ok(answer?),
            }
        }
        Err(refusal.into())
    }
}

async fn say_hello<A: Autopilot>(wire: Wire, login: Login, seed: u64) -> Result<Bot<A>, Goodbye> {
    let mut bot = Bot::new(Client::new(&login.identity, seed), wire);
    let late = |_| Goodbye::new(Farewell::Silent, "no welcome came");
    tokio::time::timeout(WELCOME_WITHIN, bot.until(Client::is_welcomed)).await.map_err(late)??;
    bot.login = Some(login);
    Ok(bot)
}
