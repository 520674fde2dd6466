//! A save as rows of JSON text, by kind and key.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::collections::BTreeMap;

/// The kinds of row in a [`Save`].
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum RowKind {
    /// The clock, the round and the totals.
    World,
    /// By id.
    Player,
    /// By id.
    Npc,
    /// Items on the ground, by id.
    Item,
    /// What hooks remember, by its key.
    Memory,
    /// Changed sections, by `x,y,z` in sections.
    Section,
    /// The world's `spawns` and `supplies` that have been put in it.
    Placed,
}

/// Rows of one tick's state: all of them, or those that have changed. `None` deletes a row.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Save(BTreeMap<RowKind, BTreeMap<String, Option<String>>>);

/// Why a save cannot be played on with.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RestoreError {
    /// A row is not what was written.
    #[error("the save is damaged: {kind} `{}`: {why}", key.escape_debug())]
    Damaged {
        /// The row's kind.
        kind: RowKind,
        /// The row's key.
        key: String,
        /// What is wrong with it.
        why: String,
    },
    /// A save belongs to a world by its name.
    #[error("a new `name` means another game, which takes a restart")]
    OtherName,
    /// The save holds only changes to the terrain, so it needs the terrain that it was made on.
    #[error(
        "the game so far has {saved}, but the world now has {given}; change it back, or give the world another `name`"
    )]
    OtherTerrain {
        /// The seed and terrain of the save.
        saved: String,
        /// The terrain settings that the world has now.
        given: String,
    },
    /// The hooks cannot be started. It names the script, and the line if there is one.
    #[error("{0}")]
    Hooks(String),
}

impl RestoreError {
    pub(crate) fn damaged(kind: RowKind, key: impl ToString, why: impl ToString) -> Self {
        Self::Damaged { kind, key: key.to_string(), why: why.to_string() }
    }
}

impl Save {
    /// Every row.
    #[doc(hidden)]
    pub fn rows(&self) -> impl Iterator<Item = (RowKind, &str, Option<&str>)> {
        let kinds = self.0.iter();
        kinds.flat_map(|(&kind, rows)| {
            rows.iter().map(move |(key, row)| (kind, &**key, row.as_deref()))
        })
    }

    /// Writes a row, or deletes it.
    #[doc(hidden)]
    pub fn set(&mut self, kind: RowKind, key: String, row: Option<String>) {
        self.0.entry(kind).or_default().insert(key, row);
    }

    /// Lays a later save over this one.
    pub fn merge(&mut self, newer: Save) {
        for (kind, rows) in newer.0 {
            self.0.entry(kind).or_default().extend(rows);
        }
    }

    /// Writes a value as a row, or deletes the row.
    #[doc(hidden)]
    pub fn put(&mut self, kind: RowKind, key: impl ToString, value: Option<&impl Serialize>) {
        let text =
            |value| serde_json::to_string(value).expect("state has only keys that JSON can hold");
        self.set(kind, key.to_string(), value.map(text));
    }

    /// Reads the rows of one kind.
    #[doc(hidden)]
    pub fn read<T: DeserializeOwned>(
        &self,
        kind: RowKind,
    ) -> impl Iterator<Item = Result<(&str, T), RestoreError>> {
        let rows = self.0.get(&kind).into_iter().flatten();
        rows.filter_map(move |(key, row)| {
            let value = serde_json::from_str(row.as_ref()?)
                .map_err(|why| RestoreError::damaged(kind, key, why));
            Some(value.map(|value| (&**key, value)))
        })
    }
}
