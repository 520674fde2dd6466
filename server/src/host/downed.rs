//! The list of the downed that goes with each save.

use super::accounts::Accounts;
use secondwind_game::Game;
use secondwind_protocol::EntityId;
use std::collections::BTreeMap;
use uuid::Uuid;

/// Everyone who quit while down stays on it, so it is amended rather than made again.
#[derive(Debug, Default)]
pub(super) struct DownedList(BTreeMap<EntityId, Uuid>);

impl DownedList {
    /// The list as it stands. It must be taken before each of [`Game::take_changes`].
    pub fn update(&mut self, game: &Game, accounts: &Accounts) -> Vec<Uuid> {
        for (id, name_if_down) in game.unsaved_downs() {
            match name_if_down.and_then(|name| accounts.uuid(name)) {
                Some(uuid) => self.0.insert(id, uuid),
                None => self.0.remove(&id),
            };
        }
        self.0.values().copied().collect()
    }
}
