//! The players of a save, for a server that has to know them without running the game.

use super::rows::{RowKind, Save};
use super::v1;
use secondwind_protocol::Name;
use serde::Deserialize;
use serde_json::Value;

/// A player whom a save has.
#[derive(Debug)]
pub struct SavedPlayer {
    /// The player's name.
    pub name: Name,
    /// Whether the player has a down that has not ended.
    pub is_down: bool,
}

/// The parts of a [`v1::Player`] that are read here.
#[derive(Deserialize)]
struct Row {
    name: Name,
    life: v1::Life,
    bot: Option<v1::Bot>,
}

impl Save {
    /// Every person. A damaged row is passed over, and is reported when the game is restored.
    #[doc(hidden)]
    pub fn players(&self) -> impl Iterator<Item = SavedPlayer> {
        let is_person = |(_, row): &(_, Row)| {
            row.bot.as_ref().is_none_or(|bot| matches!(bot.role, v1::BotRole::StandIn { .. }))
        };
        let people = self.read(RowKind::Player).flatten().filter(is_person);
        people.map(|(_, Row { name, life, .. })| SavedPlayer {
            name,
            is_down: matches!(life, v1::Life::Downed(_)),
        })
    }

    /// Gives each player the name that `new_name` has for them, if it has one.
    #[doc(hidden)]
    pub fn rename_players(&mut self, new_name: impl Fn(&str) -> Option<Name>) {
        let mut renamed = Save::default();
        for (key, mut row) in self.read::<Value>(RowKind::Player).flatten() {
            if let Some(name) = row["name"].as_str().and_then(&new_name) {
                row["name"] = (*name).into();
                renamed.put(RowKind::Player, key, Some(&row));
            }
        }
        self.merge(renamed);
    }
}
