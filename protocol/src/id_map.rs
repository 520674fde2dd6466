//! A map keyed by ids that are handed out in increasing order.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Values in one list, in the order of their ids.
///
/// A tick goes through its players many times, nearly always in that order. So a search tries the
/// last place that it found, and the next, before it looks anywhere else. Adding the highest id is
/// quick, but any other change moves all that follows, so large values belong in boxes.
#[derive(Debug)]
pub struct IdMap<I, T> {
    /// The ids are stored apart from the values, so that a search touches little memory.
    ids: Vec<I>,
    values: Vec<T>,
    /// The index that the last search found, as a hint. It is atomic so that threads can share the map.
    latest: AtomicUsize,
}

impl<I, T> Default for IdMap<I, T> {
    fn default() -> Self {
        Self { ids: Vec::new(), values: Vec::new(), latest: AtomicUsize::new(0) }
    }
}

impl<I: Clone, T: Clone> Clone for IdMap<I, T> {
    fn clone(&self) -> Self {
        Self { ids: self.ids.clone(), values: self.values.clone(), ..Self::default() }
    }
}

impl<I: Copy + Ord, T> FromIterator<(I, T)> for IdMap<I, T> {
    fn from_iter<E: IntoIterator<Item = (I, T)>>(entries: E) -> Self {
        let mut map = Self::default();
        entries.into_iter().for_each(|(id, value)| map.insert(id, value));
        map
    }
}

impl<I: Copy + Ord, T> IdMap<I, T> {
    /// The number of values.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// Whether the map has no values.
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// The value with this id.
    #[inline]
    pub fn get(&self, id: I) -> Option<&T> {
        Some(&self.values[self.place_of(id).ok()?])
    }

    /// The value with this id, mutably.
    #[inline]
    pub fn get_mut(&mut self, id: I) -> Option<&mut T> {
        let place = self.place_of(id).ok()?;
        Some(&mut self.values[place])
    }

    /// Adds a value, or replaces the one with its id.
    pub fn insert(&mut self, id: I, value: T) {
        let is_highest = self.ids.last().is_none_or(|&last| last < id);
        let place = if is_highest { Err(self.len()) } else { self.place_of(id) };
        match place {
            Ok(place) => self.values[place] = value,
            Err(place) => {
                self.ids.insert(place, id);
                self.values.insert(place, value);
            }
        }
    }

    /// Takes out the value with this id.
    pub fn remove(&mut self, id: I) -> Option<T> {
        let place = self.place_of(id).ok()?;
        self.ids.remove(place);
        Some(self.values.remove(place))
    }

    /// Drops every value for which `keep` is false. `keep` is called once for each, lowest id first.
    pub fn retain(&mut self, mut keep: impl FnMut(I, &T) -> bool) {
        let (mut asked, mut kept) = (0, 0);
        self.values.retain(|value| {
            let id = self.ids[asked];
            let stays = keep(id, value);
            self.ids[kept] = id;
            asked += 1;
            kept += usize::from(stays);
            stays
        });
        self.ids.truncate(kept);
    }

    /// Every id, lowest first.
    pub fn ids(&self) -> &[I] {
        &self.ids
    }

    /// Every value, lowest id first.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.values.iter()
    }

    /// Every id and its value, lowest first.
    pub fn iter(&self) -> impl Iterator<Item = (I, &T)> {
        self.ids.iter().copied().zip(&self.values)
    }

    /// Every id and its value, mutably, lowest id first.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (I, &mut T)> {
        self.ids.iter().copied().zip(&mut self.values)
    }

    /// The index of an id, or else the index at which to insert it.
    #[inline]
    fn place_of(&self, id: I) -> Result<usize, usize> {
        let latest = self.latest.load(Relaxed);
        let guess = [latest, latest + 1].into_iter().find(|&at| self.ids.get(at) == Some(&id));
        let place = guess.map_or_else(|| self.ids.binary_search(&id), Ok)?;
        self.latest.store(place, Relaxed);
        Ok(place)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng};
    use std::collections::BTreeMap;

    #[test]
    fn it_agrees_with_a_tree_whatever_it_is_asked_in_whatever_order() {
        let mut rng = rand_pcg::Pcg32::seed_from_u64(1);
        let (mut map, mut tree) = (IdMap::default(), BTreeMap::new());
        for value in 0..5000_u32 {
            let id = rng.random_range(0..12_u32);
            match rng.random_range(0..8) {
                0..3 => {
                    map.insert(id, value);
                    tree.insert(id, value);
                }
                3 => assert_eq!(map.remove(id), tree.remove(&id)),
                4 => {
                    map.retain(|other, value| (other + value) % 5 != id);
                    tree.retain(|other, value| (other + *value) % 5 != id);
                }
                _ => assert_eq!(map.get(id), tree.get(&id)),
            }
            assert!(map.iter().eq(tree.iter().map(|(&id, value)| (id, value))));
        }
    }
}
