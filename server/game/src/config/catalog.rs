//! A world's items, its classes, its effects, or its kinds of NPC.

use super::value::Id;
use secondwind_protocol::{Name, StableMap};
use serde::{Deserialize, Serialize};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Deref;

/// Entries in byte order of name. A tick looks up thousands, by name and for their place in that
/// order, which is how clients know them. Both are quick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline, description = ""))]
#[serde(from = "BTreeMap<Id, T>", into = "BTreeMap<Id, T>")]
pub(crate) struct Catalog<T: Clone>(StableMap<Id, T>);

/// Where in a catalog a name was last found. It is checked on each use, so a reload cannot make it
/// wrong.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bookmark(Cell<u16>);

impl<T: Clone> Catalog<T> {
    /// An entry and its place, for a name that is looked up on every tick.
    #[inline]
    pub fn find(&self, name: &Name, bookmark: &Bookmark) -> Option<(u16, &T)> {
        let marked = self.0.get_index(bookmark.0.get().into());
        if marked.is_none_or(|(id, _)| id.get() != name) {
            bookmark.0.set(self.place_of(name)?);
        }
        let place = bookmark.0.get();
        Some((place, self.0.get_index(place.into())?.1))
    }

    pub fn place_of(&self, name: &str) -> Option<u16> {
        self.0.get_index_of(name).map(|at| at as u16)
    }
}

impl<T: Clone> Default for Catalog<T> {
    fn default() -> Self {
        Self(StableMap::default())
    }
}

impl<T: Clone> Deref for Catalog<T> {
    type Target = StableMap<Id, T>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T: Clone> From<BTreeMap<Id, T>> for Catalog<T> {
    fn from(sorted: BTreeMap<Id, T>) -> Self {
        Self(sorted.into_iter().collect())
    }
}

impl<T: Clone> From<Catalog<T>> for BTreeMap<Id, T> {
    fn from(catalog: Catalog<T>) -> Self {
        catalog.0.into_iter().collect()
    }
}
