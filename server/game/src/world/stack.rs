//! Items of one kind, in a slot or on the ground.

use crate::config::WorldConfig;
use crate::save::v1;
use secondwind_protocol::Name;

#[derive(Clone, Debug)]
pub(crate) struct Stack {
    pub item: Name,
    pub count: u32,
    /// The uses that are left, for an item that wears out.
    pub durability: Option<u32>,
}

impl Stack {
    /// Unused items.
    pub fn new(config: &WorldConfig, item: &Name, count: u32) -> Self {
        let durability = config.item(item).durability.map(|full| full.get());
        Self { item: item.clone(), count, durability }
    }

    pub fn works(&self) -> bool {
        self.durability != Some(0)
    }

    pub fn wear(&mut self, by: u32) {
        self.durability = self.durability.map(|left| left.saturating_sub(by));
    }

    pub fn to_row(&self) -> v1::Stack {
        v1::Stack { item: self.item.clone(), count: self.count, durability: self.durability }
    }

    pub fn from_row(row: v1::Stack) -> Self {
        Self { item: row.item, count: row.count, durability: row.durability }
    }
}
