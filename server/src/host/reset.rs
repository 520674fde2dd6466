//! `reset`: a fresh game in a host that goes on, with its accounts.

use super::{Host, Reply};
use crate::{recording, scripts};
use secondwind_protocol::{Farewell, Goodbye};

impl Host {
    /// Everyone is disconnected, since no client expects time to go back.
    pub(super) fn reset(&mut self, seed: Option<u64>) -> Reply {
        let mut fresh = self.game.afresh(seed)?;
        let hooks = scripts::start(fresh.config(), &self.added_hooks);
        fresh.set_hooks(hooks.map_err(|why| why.to_string())?);

        self.commands.abandon_queued("the game was reset first", &mut self.connections);
        let goodbye = Goodbye::new(Farewell::Stopping, "the game has been reset: join it again");
        self.connections.close_all(&goodbye, &mut self.orders);
        for old in [self.game.take_changes(), self.game.save()] {
            for (shelf, key, _) in old.rows() {
                self.to_delete.set(shelf, key.to_owned(), None);
            }
        }
        self.game = fresh;
        self.orders = Default::default();
        self.cards = Default::default();
        self.scene_memory = Default::default();
        self.downed = Default::default();
        self.saves = Default::default();
        if let Some(out) = &mut self.recording {
            recording::write_reset(out, seed);
        }
        Ok("reset".into())
    }
}
