//! A map from loaded columns to values.

use crate::StableMap;
use crate::wire::ColumnPos;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// A map that tries the column that was last asked for first. A step, a line of sight or a search
/// for a path reads many blocks in a row from one column.
#[derive(Debug)]
pub struct ColumnMap<T> {
    columns: StableMap<ColumnPos, T>,
    /// The index of the last column looked up, as a hint. It is atomic so that threads can share
    /// the map.
    latest: AtomicUsize,
}

impl<T> Default for ColumnMap<T> {
    fn default() -> Self {
        Self { columns: StableMap::default(), latest: AtomicUsize::new(0) }
    }
}

impl<T> ColumnMap<T> {
    /// A column's value, if the column is loaded.
    #[inline]
    pub fn get(&self, at: ColumnPos) -> Option<&T> {
        Some(&self.columns[self.index_of(at)?])
    }

    /// A column's value, mutably.
    #[inline]
    pub fn get_mut(&mut self, at: ColumnPos) -> Option<&mut T> {
        let index = self.index_of(at)?;
        Some(&mut self.columns[index])
    }

    /// Adds a column, or replaces it.
    pub fn insert(&mut self, at: ColumnPos, value: T) {
        self.columns.insert(at, value);
    }

    /// Forgets a column.
    pub fn remove(&mut self, at: ColumnPos) {
        self.columns.swap_remove(&at);
    }

    /// Forgets every column for which `keep` is false.
    pub fn retain(&mut self, mut keep: impl FnMut(&mut T) -> bool) {
        self.columns.retain(|_, value| keep(value));
    }

    /// Every column, in an order that depends only on what was added and removed.
    pub fn iter(&self) -> impl Iterator<Item = (ColumnPos, &T)> {
        self.columns.iter().map(|(&at, value)| (at, value))
    }

    #[inline]
    fn index_of(&self, at: ColumnPos) -> Option<usize> {
        let latest = self.latest.load(Relaxed);
        match self.columns.get_index(latest) {
            Some((&found, _)) if found == at => Some(latest),
            _ => self.search(at),
        }
    }

    #[inline(never)]
    fn search(&self, at: ColumnPos) -> Option<usize> {
        let index = self.columns.get_index_of(&at)?;
        self.latest.store(index, Relaxed);
        Some(index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_that_takes_the_place_of_the_latest_is_not_mistaken_for_it() {
        let [first, second] = [0, 1].map(|x| ColumnPos { x, z: 0 });
        let mut map = ColumnMap::default();
        map.insert(first, "first");
        map.insert(second, "second");
        assert_eq!(map.get(first), Some(&"first"));
        map.remove(first);
        assert_eq!((map.get(first), map.get(second)), (None, Some(&"second")));
    }
}
