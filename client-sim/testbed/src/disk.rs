//! The save of a server in memory.

use crate::backend::{SimError, broken};
use secondwind::{Batch, Store};
use std::sync::Arc;

/// SQLite is slow beside a tick, and most games never restart. So changes reach it only on a read.
#[derive(Default)]
pub(super) struct Disk {
    store: Option<Store>,
    /// All that the store has been given, from which a clone makes its own.
    stored: Vec<Arc<Batch>>,
    committed: Batch,
}

impl Disk {
    pub fn commit(&mut self, batch: Batch) {
        self.committed.merge(batch);
    }

    /// The store, with all that has been committed.
    pub fn store(&mut self) -> Result<&Store, SimError> {
        let given = if self.store.is_some() { self.stored.len() } else { 0 };
        self.stored.push(std::mem::take(&mut self.committed).into());
        let store = self.store.take().map_or_else(Store::in_memory, Ok).map_err(broken)?;
        let store = self.store.insert(store);
        self.stored[given..].iter().try_for_each(|batch| store.commit(batch)).map_err(broken)?;
        Ok(store)
    }
}

impl Clone for Disk {
    fn clone(&self) -> Self {
        Self { store: None, stored: self.stored.clone(), committed: self.committed.clone() }
    }
}
