//! A client that plays in the background, so that a test can be written as a plain story.

use crate::wire::{NETWORK, dial};
use crate::{Serve, until};
use secondwind_protocol::quic::Wire;
use secondwind_protocol::{Goodbye, TICK};
use secondwind_sim::{ActionError, Client, Identity};
use serde_json::Value;
use std::sync::{Arc, Mutex, MutexGuard};

/// A player on a real connection. Dropping it closes that.
pub struct Player(Arc<Mutex<Client>>);

impl Player {
    /// Logs in, and waits until the player can play.
    #[track_caller]
    pub fn join(server: &Serve, name: &str) -> Self {
        Self::join_with(server, name, |identity| identity)
    }

    /// Joins as [`Self::join`] does, with whatever `ask` adds to the identity.
    #[track_caller]
    pub fn join_with(server: &Serve, name: &str, ask: impl Fn(Identity) -> Identity) -> Self {
        let player = Self::knock_with(server, name, ask);
        until("a login is answered", || {
            let client = player.client();
            client.is_playing() || client.goodbye().is_some()
        });
        assert_eq!(player.client().goodbye(), None);
        player
    }

    /// Says hello, and does not wait for the answer.
    pub fn knock(server: &Serve, name: &str) -> Self {
        Self::knock_with(server, name, |identity| identity)
    }

    /// Says hello as [`Self::knock`] does, with whatever `ask` adds to the identity.
    pub fn knock_with(server: &Serve, name: &str, ask: impl Fn(Identity) -> Identity) -> Self {
        Self::on(dial(server, &server.fingerprint).unwrap(), &ask(Identity::new(name, [7; 32])))
    }

    /// Says hello on a connection that has been made.
    pub fn on(mut wire: Wire, identity: &Identity) -> Self {
        let client = Arc::new(Mutex::new(Client::new(identity, 0)));
        let playing = Arc::downgrade(&client);
        NETWORK.spawn(async move {
            let mut clock = tokio::time::interval(TICK);
            clock.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Skip);
            loop {
                clock.tick().await;
                let Some(client) = playing.upgrade() else { break };
                let Ok(mut client) = client.lock() else { break };
                wire.receive(|packet| client.receive(packet));
                client.tick();
                client.transmit().into_iter().for_each(|packet| wire.send(packet));
            }
        });
        Self(client)
    }

    /// The client, which stands still while this is held.
    pub fn client(&self) -> MutexGuard<'_, Client> {
        self.0.lock().unwrap()
    }

    /// The code of the match that the player is in.
    #[track_caller]
    pub fn match_code(&self) -> String {
        self.client().view().match_code().expect("the server has matches").to_owned()
    }

    /// Waits for a notice that has these words in it.
    #[track_caller]
    pub fn is_told(&self, words: &str) {
        until(words, || self.client().take_notices().iter().any(|text| text.contains(words)));
    }

    /// Does an action, spelled as in a scenario, to its end.
    #[track_caller]
    pub fn act(&self, action: &str) -> Result<(), ActionError> {
        let id = self.client().act(action.parse().unwrap());
        let mut ended = None;
        until(action, || {
            ended = self.client().take_finished().into_iter().find(|&(ended, _)| ended == id);
            ended.is_some()
        });
        ended.unwrap().1
    }

    /// Waits until the client knows that a state path has this value.
    #[track_caller]
    pub fn sees(&self, path: &str, value: impl Into<Value>) {
        let value = Ok(value.into());
        until(&format!("{path} is {value:?}"), || self.client().view().lookup(path) == value);
    }

    /// Waits for the connection to end.
    #[track_caller]
    pub fn goodbye(&self) -> Goodbye {
        until("the connection ends", || self.client().goodbye().is_some());
        self.client().goodbye().cloned().unwrap()
    }
}
