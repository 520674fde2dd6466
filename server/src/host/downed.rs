//! The list of the downed that goes with each save.

use secondwind_game::Game;
use secondwind_protocol::{EntityId, Name};
use std::collections::BTreeMap;

/// Everyone who quit while down stays on the list, so it is amended rather than made again.
#[derive(Debug, Default)]
pub(super) struct DownedList(BTreeMap<EntityId, Name>);

impl DownedList {
    /// The list as it stands. It must be taken before each of [`Game::take_changes`].
    pub fn update(&mut self, game: &Game) -> Vec<Name> {
        for (id, name_if_down) in game.unsaved_downs() {
            match name_if_down {
                Some(name) => self.0.insert(id, name.clone()),
                None => self.0.remove(&id),
            };
        }
        self.0.values().cloned().collect()
    }
}
