//! A map from loaded columns to values.

use crate::StableMap;
use crate::wire::ColumnPos;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

/// No two columns in a square of this side share a hint.
const HINTED_SIDE: usize = 16;

/// A map that first tries the place at which it last found a column. Steps, lines of sight and
/// searches for paths read many blocks from the same few columns.
#[derive(Debug)]
pub struct ColumnMap<T> {
    columns: StableMap<ColumnPos, T>,
    /// Indices into `columns`, by the low bits of a column's position. They may be out of date, and
    /// are atomic so that threads can share the map.
    hints: [AtomicU16; HINTED_SIDE * HINTED_SIDE],
}

impl<T> Default for ColumnMap<T> {
    fn default() -> Self {
        Self { columns: StableMap::default(), hints: [const { AtomicU16::new(0) }; _] }
    }
}

impl<T: Clone> Clone for ColumnMap<T> {
    fn clone(&self) -> Self {
        Self { columns: self.columns.clone(), ..Self::default() }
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
    fn hint(&self, at: ColumnPos) -> &AtomicU16 {
        &self.hints[at.z as usize % HINTED_SIDE * HINTED_SIDE + at.x as usize % HINTED_SIDE]
    }

    #[inline]
    fn index_of(&self, at: ColumnPos) -> Option<usize> {
        let hint = self.hint(at).load(Relaxed).into();
        match self.columns.get_index(hint) {
            Some((&found, _)) if found == at => Some(hint),
            _ => self.search(at),
        }
    }

    #[cold]
    fn search(&self, at: ColumnPos) -> Option<usize> {
        let index = self.columns.get_index_of(&at)?;
        self.hint(at).store(index as u16, Relaxed);
        Some(index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_that_takes_the_place_of_another_is_not_mistaken_for_it() {
        let [first, second] = [0, 1].map(|x| ColumnPos { x, z: 0 });
        let mut map = ColumnMap::default();
        map.insert(first, "first");
        map.insert(second, "second");
        assert_eq!(map.get(first), Some(&"first"));
        map.remove(first);
        assert_eq!((map.get(first), map.get(second)), (None, Some(&"second")));
    }
}
