//! Entities of one kind, by id.

use super::id::TypedId;
use secondwind_protocol::{EntityId, IdMap};
use std::ops::{Index, IndexMut};

/// Entities in the order of their rising ids.
///
/// It also notes what has changed since the last save: anything borrowed mutably has.
#[derive(Clone, Debug)]
pub(crate) struct Table<I, T> {
    rows: IdMap<I, Row<T>>,
    removed: Vec<I>,
    /// The latest revision that any row was given.
    latest: Revision,
}

/// Stands for one row as it was at one time. No other row of its table ever has the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Revision(u64);

impl Revision {
    fn advance(&mut self) -> Self {
        self.0 += 1;
        *self
    }
}

#[derive(Clone, Debug)]
struct Row<T> {
    changed: bool,
    revision: Revision,
    /// Boxed, so that a removal moves through few bytes.
    value: Box<T>,
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self { rows: IdMap::default(), removed: Vec::new(), latest: Revision::default() }
    }
}

impl<I: TypedId, T> Table<I, T> {
    pub fn insert(&mut self, id: I, value: T) {
        let revision = self.latest.advance();
        self.rows.insert(id, Row { changed: true, revision, value: Box::new(value) });
    }

    pub fn remove(&mut self, id: I) -> Option<T> {
        let row = self.rows.remove(id)?;
        self.removed.push(id);
        Some(*row.value)
    }

    pub fn remove_if(&mut self, unwanted: impl Fn(&T) -> bool) {
        self.rows.retain(|id, row| {
            let goes = unwanted(&row.value);
            self.removed.extend(goes.then_some(id));
            !goes
        });
    }

    /// The typed id for a number from outside, if this table has it.
    pub fn find(&self, entity: EntityId) -> Option<I> {
        let id = I::unchecked(entity);
        self.rows.get(id).map(|_| id)
    }

    pub fn get(&self, id: I) -> Option<&T> {
        Some(&self.rows.get(id)?.value)
    }

    pub fn get_mut(&mut self, id: I) -> Option<&mut T> {
        let row = self.rows.get_mut(id)?;
        row.changed = true;
        row.revision = self.latest.advance();
        Some(&mut row.value)
    }

    /// [`Self::get_mut`], for a change that the row's [revision](Self::revision) does not cover.
    pub fn get_mut_unrevised(&mut self, id: I) -> Option<&mut T> {
        let row = self.rows.get_mut(id)?;
        row.changed = true;
        Some(&mut row.value)
    }

    /// A row and its revision, which is new whenever the row has been borrowed mutably.
    pub fn revision(&self, id: I) -> Option<(&T, Revision)> {
        self.rows.get(id).map(|row| (&*row.value, row.revision))
    }

    /// Gives every row a new revision.
    pub fn revise_all(&mut self) {
        self.rows.iter_mut().for_each(|(_, row)| row.revision = self.latest.advance());
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    /// Everything, lowest id first.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.rows.values().map(|row| &*row.value)
    }

    /// The ids of the entries that `wanted` accepts, for a loop that changes the game.
    pub fn ids(&self, wanted: impl Fn(&T) -> bool) -> Vec<I> {
        self.rows.iter().filter(|(_, row)| wanted(&row.value)).map(|(id, _)| id).collect()
    }

    /// The entries that changed since the last call, with `None` for a removed entry.
    pub fn take_changes(&mut self) -> impl Iterator<Item = (I, Option<&T>)> {
        let changed = self.rows.iter_mut().filter(|(_, row)| row.changed).map(|(id, row)| {
            row.changed = false;
            (id, Some(&*row.value))
        });
        self.removed.drain(..).map(|id| (id, None)).chain(changed)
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
