//! Entities of one kind, by id.

use super::id::TypedId;
use secondwind_protocol::EntityId;
use std::ops::{Index, IndexMut};

/// Entities in the order of their rising ids.
///
/// It also notes what has changed since the last save: anything borrowed mutably has.
#[derive(Debug)]
pub(crate) struct Table<I, T> {
    /// Sorted by id.
    rows: Vec<Row<I, T>>,
    removed: Vec<I>,
}

#[derive(Debug)]
struct Row<I, T> {
    id: I,
    changed: bool,
    /// Boxed, so that a search or a removal moves through few bytes.
    value: Box<T>,
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self { rows: Vec::new(), removed: Vec::new() }
    }
}

impl<I: TypedId, T> Table<I, T> {
    pub fn insert(&mut self, id: I, value: T) {
        let at = self.rows.partition_point(|row| row.id < id);
        self.rows.insert(at, Row { id, changed: true, value: Box::new(value) });
    }

    pub fn remove(&mut self, id: I) -> Option<T> {
        let row = self.rows.remove(self.position(id)?);
        self.removed.push(id);
        Some(*row.value)
    }

    pub fn remove_if(&mut self, unwanted: impl Fn(&T) -> bool) {
        let gone = self.rows.extract_if(.., |row| unwanted(&row.value));
        self.removed.extend(gone.map(|row| row.id));
    }

    /// The typed id for a number from outside, if this table has it.
    pub fn find(&self, entity: EntityId) -> Option<I> {
        let id = I::unchecked(entity);
        self.position(id).map(|_| id)
    }

    pub fn get(&self, id: I) -> Option<&T> {
        Some(&self.rows[self.position(id)?].value)
    }

    pub fn get_mut(&mut self, id: I) -> Option<&mut T> {
        let at = self.position(id)?;
        let row = &mut self.rows[at];
        row.changed = true;
        Some(&mut row.value)
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    /// Everything, lowest id first.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.rows.iter().map(|row| &*row.value)
    }

    /// The ids of those that `wanted` accepts, for a loop that changes the game.
    pub fn ids(&self, wanted: impl Fn(&T) -> bool) -> Vec<I> {
        self.rows.iter().filter(|row| wanted(&row.value)).map(|row| row.id).collect()
    }

    /// What has changed since the last call: `None` for what was removed.
    pub fn take_changes(&mut self) -> impl Iterator<Item = (I, Option<&T>)> {
        let changed = self.rows.iter_mut().filter(|row| row.changed).map(|row| {
            row.changed = false;
            (row.id, Some(&*row.value))
        });
        self.removed.drain(..).map(|id| (id, None)).chain(changed)
    }

    fn position(&self, id: I) -> Option<usize> {
        self.rows.binary_search_by_key(&id, |row| row.id).ok()
    }
}

/// For an id that the table has just given. One that may have gone since goes through `get`.
impl<I: TypedId, T> Index<I> for Table<I, T> {
    type Output = T;

    fn index(&self, id: I) -> &T {
        self.get(id).expect("the id came from this table")
    }
}

impl<I: TypedId, T> IndexMut<I> for Table<I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        self.get_mut(id).expect("the id came from this table")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::entity::{Ids, ItemId};

    #[test]
    fn a_change_is_reported_once_and_reading_is_no_change() {
        let mut ids = Ids::default();
        let [read, written, removed]: [ItemId; 3] = [ids.issue(), ids.issue(), ids.issue()];
        let mut table = Table::default();
        for id in [removed, read, written] {
            table.insert(id, 0);
        }
        assert_eq!(table.ids(|_| true), [read, written, removed]);
        assert_eq!(table.take_changes().count(), 3);

        table[written] = table[read] + 1;
        table.remove(removed);
        let changes: Vec<_> = table.take_changes().collect();
        assert_eq!(changes, [(removed, None), (written, Some(&1))]);
        assert_eq!(table.take_changes().count(), 0);
    }
}
