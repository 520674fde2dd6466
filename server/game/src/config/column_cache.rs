//! The columns of a world before anyone has played in it, which all of its games share.

use secondwind_protocol::{Column, ColumnPos, StableMap};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// The cache is emptied when it has this many. That is more than any built-in map.
const MOST_COLUMNS: usize = 1024;

/// One column as the map has it.
#[derive(Debug)]
pub(crate) struct MapColumn {
    pub column: Arc<Column>,
    compressed: OnceLock<Arc<[u8]>>,
}

impl MapColumn {
    /// The column as clients are sent it.
    pub fn compressed(&self) -> Arc<[u8]> {
        self.compressed.get_or_init(|| self.column.compress().into()).clone()
    }
}

/// It is no part of what a world says, so any two are equal, and a copy starts empty: the copy of a
/// world may be changed.
#[derive(Debug, Default)]
pub(crate) struct ColumnCache(Arc<Mutex<Columns>>);

type Columns = StableMap<ColumnPos, Arc<MapColumn>>;

impl ColumnCache {
    /// The same cache, for a world that has the same map.
    pub fn shared(&self) -> Self {
        Self(self.0.clone())
    }

    /// The column at `at`, from `generate` unless it is known.
    pub fn get(&self, at: ColumnPos, generate: impl FnOnce() -> Column) -> Arc<MapColumn> {
        if let Some(known) = self.lock().get(&at) {
            return known.clone();
        }
        let column = generate();
        let mut columns = self.lock();
        // On flat ground, one column stands for thousands.
        let twin = columns.last().map(|(_, last)| last).filter(|last| *last.column == column);
        let made = twin.cloned().unwrap_or_else(|| {
            Arc::new(MapColumn { column: column.into(), compressed: OnceLock::new() })
        });
        if columns.len() >= MOST_COLUMNS {
            columns.clear();
        }
        columns.insert(at, made.clone());
        made
    }

    fn lock(&self) -> MutexGuard<'_, Columns> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for ColumnCache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for ColumnCache {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
