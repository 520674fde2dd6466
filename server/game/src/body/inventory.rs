//! What a player carries, holds and wears.

use crate::config::{Bookmark, Item, Weapon, WorldConfig};
use crate::save::v1;
use crate::world::Stack;
use secondwind_protocol::{Name, hud};
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default)]
pub(crate) struct Inventory {
    /// The slots in use, with no gaps. Worn armour is listed too, but counts as no slot.
    slots: Vec<Slot>,
    /// Every item that it has ever held.
    has_held: BTreeSet<Name>,
}

#[derive(Clone, Debug)]
struct Slot {
    stack: Stack,
    /// Worn, if it is armour, and otherwise in the hand.
    equipped: bool,
    bookmark: Bookmark,
}

impl Slot {
    fn new(stack: Stack, equipped: bool) -> Self {
        Self { stack, equipped, bookmark: Bookmark::default() }
    }

    fn kind<'a>(&self, config: &'a WorldConfig) -> &'a Item {
        config.items.find(&self.stack.item, &self.bookmark).map_or(&Item::INERT, |(_, kind)| kind)
    }
}

/// What a death took from one slot.
pub(crate) struct Loss {
    pub item: Name,
    pub count: u32,
    pub durability: u32,
}

impl Inventory {
    /// The loadout for a class and a team, and whether all of it fitted.
    pub fn issued(config: &WorldConfig, class: Option<&str>, team: &str) -> (Self, bool) {
        let mut inventory = Self::default();
        let mut fits = true;
        for entry in config.loadout_of(class, team) {
            let name = entry.item.get();
            let facts = config.item(name);
            fits &= inventory.add(config, name, entry.count.get()) == 0;
            if facts.armour.is_some()
                || (facts.weapon.is_some() && inventory.held(config).is_none())
            {
                inventory.equip(config, name);
            }
        }
        (inventory, fits)
    }

    /// Whether it has one that works.
    pub fn has(&self, item: &str) -> bool {
        self.stacks(item).any(Stack::works)
    }

    pub fn has_held(&self, item: &str) -> bool {
        self.has_held.contains(item)
    }

    pub fn count(&self, item: &str) -> u32 {
        self.stacks(item).map(|stack| stack.count).fold(0, u32::saturating_add)
    }

    /// How many more of an item would fit.
    pub fn room_for(&self, config: &WorldConfig, item: &str) -> u32 {
        let worn = |slot: &&Slot| slot.equipped && slot.kind(config).armour.is_some();
        let used = self.slots.len() - self.slots.iter().filter(worn).count();
        let most = per_slot(config.item(item));
        let empty = config.rules.player.slots.get().saturating_sub(used as u32) * most;
        self.stacks(item)
            .map(|stack| most.saturating_sub(stack.count))
            .fold(empty, u32::saturating_add)
    }

    /// Adds unused items. Returns how many did not fit.
    pub fn add(&mut self, config: &WorldConfig, item: &Name, count: u32) -> u32 {
        self.put(config, &Stack::new(config, item, count))
    }

    /// Adds a stack. Returns how many did not fit.
    pub fn put(&mut self, config: &WorldConfig, stack: &Stack) -> u32 {
        let fits = stack.count.min(self.room_for(config, &stack.item));
        let most = per_slot(config.item(&stack.item));
        let mut left = fits;
        for slot in self.slots.iter_mut().filter(|slot| slot.stack.item == stack.item) {
            let moved = left.min(most.saturating_sub(slot.stack.count));
            slot.stack.count += moved;
            left -= moved;
        }
        while left > 0 {
            let count = left.min(most);
            self.slots.push(Slot::new(Stack { count, ..stack.clone() }, false));
            left -= count;
        }
        if fits > 0 {
            self.has_held.insert(stack.item.clone());
        }
        stack.count - fits
    }

    /// Takes out up to `count` of an item, from the last slots first.
    pub fn take(&mut self, item: &str, mut count: u32) -> Vec<Stack> {
        let mut taken = Vec::new();
        for Slot { stack, .. } in
            self.slots.iter_mut().rev().filter(|slot| *slot.stack.item == *item)
        {
            let moved = count.min(stack.count);
            stack.count -= moved;
            count -= moved;
            if moved > 0 {
                taken.push(Stack { count: moved, ..stack.clone() });
            }
        }
        self.slots.retain(|slot| slot.stack.count > 0);
        taken
    }

    /// Uses an item once: it wears if it has durability, and otherwise one is gone.
    pub fn spend(&mut self, item: &str) {
        let mut stacks = self.slots.iter_mut().map(|slot| &mut slot.stack);
        match stacks.find(|stack| *stack.item == *item && stack.works()) {
            Some(stack) if stack.durability.is_some() => stack.wear(1),
            _ => {
                self.take(item, 1);
            }
        }
    }

    /// Holds or wears an item, one that works if there is a choice. False if there is none.
    pub fn equip(&mut self, config: &WorldConfig, item: &str) -> bool {
        let matching = (0..self.slots.len()).filter(|&at| *self.slots[at].stack.item == *item);
        let Some(chosen) = matching.min_by_key(|&at| !self.slots[at].stack.works()) else {
            return false;
        };
        let place = |item: &str| config.item(item).armour.as_ref().map(|armour| armour.slot);
        for (at, slot) in self.slots.iter_mut().enumerate() {
            if place(&slot.stack.item) == place(item) {
                slot.equipped = at == chosen;
            }
        }
        true
    }

    /// The item in the hand.
    pub fn in_hand(&self, config: &WorldConfig) -> Option<&Name> {
        Some(&self.slots[self.held(config)?].stack.item)
    }

    /// The place among the world's items of the one in the hand, which is how clients know it.
    pub fn place_in_hand(&self, config: &WorldConfig) -> Option<u16> {
        let Slot { stack, bookmark, .. } = &self.slots[self.held(config)?];
        config.items.find(&stack.item, bookmark).map(|(place, _)| place)
    }

    /// The item of each slot that is not worn out, and its kind, in the slots' order.
    pub fn items<'a>(&self, config: &'a WorldConfig) -> impl Iterator<Item = (&Name, &'a Item)> {
        let working = self.slots.iter().filter(|slot| slot.stack.works());
        working.map(|slot| (&slot.stack.item, slot.kind(config)))
    }

    /// The weapon in the hand, unless it is worn out.
    pub fn weapon<'a>(&self, config: &'a WorldConfig) -> Option<&'a Weapon> {
        let stack = &self.slots[self.held(config)?].stack;
        config.item(&stack.item).weapon.as_ref().filter(|_| stack.works())
    }

    pub fn wear_weapon(&mut self, config: &WorldConfig) {
        if let Some(at) = self.held(config).filter(|_| self.weapon(config).is_some()) {
            self.slots[at].stack.wear(1);
        }
    }

    /// The percentage of a violent hit that worn armour stops.
    pub fn protection(&self, config: &WorldConfig) -> f64 {
        let worn = self.slots.iter().filter(|slot| slot.equipped && slot.stack.works());
        let pieces = worn.filter_map(|slot| slot.kind(config).armour.as_ref());
        pieces.map(|armour| armour.percent.get()).sum::<f64>().min(100.0)
    }

    pub fn wear_armour(&mut self, config: &WorldConfig) {
        let worn = |slot: &&mut Slot| slot.equipped && slot.kind(config).armour.is_some();
        for slot in self.slots.iter_mut().filter(worn) {
            slot.stack.wear(1);
        }
    }

    /// Tops up the ammunition of every weapon carried.
    pub fn refill(&mut self, config: &WorldConfig) {
        let weapons = self.slots.iter().filter_map(|slot| slot.kind(config).weapon.as_ref());
        for weapon in weapons.collect::<Vec<_>>() {
            if let Some(ammo) = &weapon.ammo {
                self.add(
                    config,
                    ammo.get(),
                    weapon.refill.get().saturating_sub(self.count(ammo.get())),
                );
            }
        }
    }

    /// Charges a death: each stack loses a share of its count, and gear of its full durability.
    pub fn take_losses(&mut self, config: &WorldConfig) -> Vec<Loss> {
        let rules = &config.rules.death;
        let mut losses = Vec::new();
        for Slot { stack, .. } in &mut self.slots {
            let mut loss = Loss { item: stack.item.clone(), count: 0, durability: 0 };
            if let Some(left) = stack.durability {
                let full = config.item(&stack.item).durability.map_or(0, |full| full.get());
                loss.durability = (rules.durability_loss_percent.of(full.into()) as u32).min(left);
            } else if rules.item_loss_percent.get() > 0.0 {
                loss.count = (rules.item_loss_percent.of(stack.count.into()) as u32).max(1);
            }
            stack.count = stack.count.saturating_sub(loss.count);
            stack.wear(loss.durability);
            if loss.count + loss.durability > 0 {
                losses.push(loss);
            }
        }
        self.slots.retain(|slot| slot.stack.count > 0);
        losses
    }

    pub fn describe(&self) -> Vec<hud::Stack> {
        let describe = |slot: &Slot| {
            hud::Stack::builder()
                .item(slot.stack.item.clone())
                .count(slot.stack.count)
                .durability(slot.stack.durability)
                .equipped(slot.equipped)
                .build()
        };
        self.slots.iter().map(describe).collect()
    }

    pub fn to_row(&self) -> v1::Inventory {
        let slot = |slot: &Slot| v1::Slot { stack: slot.stack.to_row(), equipped: slot.equipped };
        v1::Inventory {
            slots: self.slots.iter().map(slot).collect(),
            has_held: self.has_held.clone(),
        }
    }

    pub fn from_row(row: v1::Inventory) -> Self {
        let slot = |row: v1::Slot| Slot::new(Stack::from_row(row.stack), row.equipped);
        Self { slots: row.slots.into_iter().map(slot).collect(), has_held: row.has_held }
    }

    fn stacks(&self, item: &str) -> impl Iterator<Item = &Stack> {
        self.slots.iter().map(|slot| &slot.stack).filter(move |stack| *stack.item == *item)
    }

    fn held(&self, config: &WorldConfig) -> Option<usize> {
        self.slots.iter().position(|slot| slot.equipped && slot.kind(config).armour.is_none())
    }
}

fn per_slot(item: &Item) -> u32 {
    if item.durability.is_some() { 1 } else { item.stack.get() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::example;

    #[test]
    fn what_does_not_fit_is_handed_back() {
        let config = example("player.slots = 2");
        let mut inventory = Inventory::default();
        assert_eq!(inventory.add(&config, &"sword".into(), 1), 0);
        assert_eq!(inventory.add(&config, &"arrow".into(), 70), 6);
        assert_eq!(inventory.count("arrow"), 64);
    }

    #[test]
    fn a_death_takes_at_least_one_of_a_stack_and_wears_gear_by_its_full_durability() {
        let config = example("death.item_loss_percent = 10\ndeath.durability_loss_percent = 60");
        let mut inventory = Inventory::default();
        for (item, count) in [("arrow", 39), ("bandage", 1), ("sword", 1)] {
            inventory.add(&config, &item.into(), count);
        }
        let mut die = || -> Vec<_> {
            inventory
                .take_losses(&config)
                .iter()
                .map(|loss| (loss.count, loss.durability))
                .collect()
        };
        assert_eq!(die(), [(3, 0), (1, 0), (0, 60)]);
        assert_eq!(die(), [(3, 0), (0, 40)]);
        assert!(!inventory.has("sword"));
    }
}
