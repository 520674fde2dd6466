//! Entities of one kind, by id.

use secondwind_protocol::EntityId;
use slotmap::{DefaultKey, SlotMap};
use std::ops::{Index, IndexMut};

/// Entities in a slot map, reached and listed only by their rising ids. Slot keys never leave it,
/// so they cannot reach the wire, the disk or an ordering.
///
/// It also notes what has changed since the last save: anything borrowed mutably has.
#[derive(Debug)]
pub(crate) struct Table<T> {
    slots: SlotMap<DefaultKey, T>,
    /// Sorted by id.
    rows: Vec<Row>,
    removed: Vec<EntityId>,
}

#[derive(Debug)]
struct Row {
    id: EntityId,
    key: DefaultKey,
    changed: bool,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { slots: SlotMap::new(), rows: Vec::new(), removed: Vec::new() }
    }
}

impl<T> Table<T> {
    pub fn insert(&mut self, id: EntityId, value: T) {
        let at = self.rows.partition_point(|row| row.id < id);
        self.rows.insert(at, Row { id, key: self.slots.insert(value), changed: true });
    }

    pub fn remove(&mut self, id: EntityId) -> Option<T> {
        let row = self.rows.remove(self.find(id)?);
        self.removed.push(id);
        self.slots.remove(row.key)
    }

    pub fn clear(&mut self) {
        self.removed.extend(self.rows.drain(..).map(|row| row.id));
        self.slots.clear();
    }

    pub fn get(&self, id: EntityId) -> Option<&T> {
        self.slots.get(self.rows[self.find(id)?].key)
    }

    pub fn get_mut(&mut self, id: EntityId) -> Option<&mut T> {
        let at = self.find(id)?;
        self.rows[at].changed = true;
        self.slots.get_mut(self.rows[at].key)
    }

    /// Everything, lowest id first.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.rows.iter().map(|row| &self.slots[row.key])
    }

    /// The ids of those that `wanted` accepts, for a loop that changes the game.
    pub fn ids(&self, wanted: impl Fn(&T) -> bool) -> Vec<EntityId> {
        self.rows.iter().filter(|row| wanted(&self.slots[row.key])).map(|row| row.id).collect()
    }

    /// What has changed since the last call: `None` for what was removed.
    pub fn take_changes(&mut self) -> impl Iterator<Item = (EntityId, Option<&T>)> {
        let slots = &self.slots;
        let changed = self.rows.iter_mut().filter_map(|row| {
            std::mem::take(&mut row.changed).then(|| (row.id, slots.get(row.key)))
        });
        self.removed.drain(..).map(|id| (id, None)).chain(changed)
    }

    fn find(&self, id: EntityId) -> Option<usize> {
        self.rows.binary_search_by_key(&id, |row| row.id).ok()
    }
}

/// For an id that came from the table itself. One from a client goes through `get`.
impl<T> Index<EntityId> for Table<T> {
    type Output = T;

    fn index(&self, id: EntityId) -> &T {
        self.get(id).expect("the id came from this table")
    }
}

impl<T> IndexMut<EntityId> for Table<T> {
    fn index_mut(&mut self, id: EntityId) -> &mut T {
        self.get_mut(id).expect("the id came from this table")
    }
}
