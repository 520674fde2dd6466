//! A client that plays over QUIC in real time.

use super::rejoin::{Login, Rejoin};
use crate::action::{Action, ActionError};
use crate::client::Client;
use crate::task::Autopilot;
use crate::view::View;
use secondwind_protocol::quic::Wire;
use secondwind_protocol::{Goodbye, Packet, Stamped, TICK};
use std::collections::VecDeque;
use std::time::Duration;
use tokio::time::Instant;

/// A [`Client`] on a connection, ticking 20 times a second in step with the server.
///
/// A bot has no task of its own, and plays only while one of its methods is being awaited. So its view
/// holds still between awaits, and a bot that is left alone for ten seconds is dropped as silent.
/// Every method is safe to cancel.
///
/// A bot that has [joined](Self::join) or [logged in](Self::log_in) comes back by itself after its
/// server restarts, and goes on with its action. It gives the server ten seconds.
#[derive(Debug)]
pub struct Bot<A> {
    client: Client<A>,
    wire: Wire,
    /// When the next tick is.
    due: Instant,
    events: VecDeque<Stamped>,
    /// `None` for a bot that was only given a connection, and so cannot come back.
    pub(super) login: Option<Login>,
    rejoin: Option<Box<Rejoin<A>>>,
}

impl<A: Autopilot> Bot<A> {
    /// Puts a new client on a connection from [`Dialer::dial`](super::Dialer::dial). It must be
    /// called inside a tokio runtime.
    pub fn new(client: Client<A>, wire: Wire) -> Self {
        Self {
            client,
            wire,
            due: Instant::now(),
            events: VecDeque::new(),
            login: None,
            rejoin: None,
        }
    }

    /// All that the bot has been told.
    pub fn view(&self) -> &View {
        self.client.view()
    }

    /// The client, to [steer](Client::steer) it or to [start](Client::act) an action that is not
    /// awaited.
    pub fn client(&mut self) -> &mut Client<A> {
        &mut self.client
    }

    /// The connection's smoothed round-trip time.
    pub fn rtt(&self) -> Duration {
        self.wire.look(|connection| connection.round_trip())
    }

    /// Plays one tick.
    pub async fn tick(&mut self) -> Result<(), Goodbye> {
        tokio::time::sleep_until(self.due).await;
        self.receive().await;
        self.client.tick();
        self.flush();
        self.due += self.client.end_tick();
        // Ticks that were missed are skipped whole, which keeps the rest in step.
        while self.due < Instant::now() {
            self.due += TICK;
        }
        match self.client.goodbye() {
            Some(goodbye) => Err(goodbye.clone()),
            None => Ok(()),
        }
    }

    /// Plays until `done` holds.
    pub async fn until(&mut self, mut done: impl FnMut(&Client<A>) -> bool) -> Result<(), Goodbye> {
        while !done(&self.client) {
            self.tick().await?;
        }
        Ok(())
    }

    /// Does `action` to its end. A walk or a behaviour ends only with the connection.
    pub async fn act(&mut self, action: impl Into<Action>) -> Result<(), ActionError> {
        let id = self.client.act(action.into());
        self.flush();
        loop {
            let mut finished = self.client.take_finished().into_iter();
            if let Some((_, result)) = finished.find(|&(ended, _)| ended == id) {
                return result;
            }
            self.tick().await?;
        }
    }

    /// Plays until there is an event that has not been returned yet.
    pub async fn next_event(&mut self) -> Result<Stamped, Goodbye> {
        loop {
            self.events.extend(self.client.take_events());
            if let Some(event) = self.events.pop_front() {
                return Ok(event);
            }
            self.tick().await?;
        }
    }

    /// Leaves the game.
    pub async fn quit(mut self) {
        self.client.quit();
        self.flush();
        // A program that exits at once would take the goodbye with it, unsent.
        tokio::time::sleep(TICK).await;
    }

    async fn receive(&mut self) {
        self.wire.receive(|packet| match (&packet, &self.login) {
            (Packet::Close(goodbye), Some(login)) if goodbye.is_server_stop() => {
                let identity = login.identity.clone().back_in(self.client.view().match_code());
                let login = Login { identity, ..login.clone() };
                self.rejoin.get_or_insert_with(|| Rejoin::new(login).into());
            }
            _ => self.client.receive(packet),
        });
        let Some(rejoin) = &mut self.rejoin else { return };
        match rejoin.finish().await {
            Ok((client, wire)) => {
                self.client.carry_on_as(client);
                self.wire = wire;
            }
            Err(goodbye) => {
                self.client.receive(Packet::Close(goodbye));
                self.login = None;
            }
        }
        self.rejoin = None;
    }

    fn flush(&mut self) {
        for packet in self.client.transmit() {
            self.wire.send(packet);
        }
    }
}
