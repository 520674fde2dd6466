//! A world's items, its classes, or its kinds of NPC.

use super::value::Id;
use secondwind_protocol::StableMap;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::Deref;

/// Entries in byte order of name. A tick looks up thousands, by name and for their place in that
/// order, which is how clients know them. Both are quick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(inline, description = ""))]
#[serde(from = "BTreeMap<Id, T>", into = "BTreeMap<Id, T>")]
pub(crate) struct Catalog<T: Clone>(StableMap<Id, T>);

impl<T: Clone> Catalog<T> {
    pub fn place_of(&self, name: &str) -> Option<u16> {
        self.0.get_index_of(name).map(|at| at as u16)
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
