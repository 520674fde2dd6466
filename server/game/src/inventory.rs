//! What a player carries, holds and wears.

use crate::config::{Item, Weapon, WorldConfig};
use secondwind_protocol::{Name, hud};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Inventory {
    /// One a slot, with no gaps. Worn armour is among them, but takes none of the slots.
    slots: Vec<Slot>,
    /// Every item that it has ever held.
    has_held: BTreeSet<Name>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Slot {
    stack: Stack,
    /// Worn, if it is armour, and otherwise in the hand.
    equipped: bool,
}

/// Items of one kind, in a slot or on the ground.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Stack {
    pub item: Name,
    pub count: u32,
    pub durability: Option<u32>,
}

/// What a death took from one slot.
pub(crate) struct Loss {
    pub item: Name,
    pub count: u32,
    pub durability: u32,
}

impl Stack {
    /// Unused items.
    pub fn new(world: &WorldConfig, item: &Name, count: u32) -> Self {
        Self {
            item: item.clone(),
            count,
            durability: world.item(item).durability.map(|full| full.get()),
        }
    }

    fn works(&self) -> bool {
        self.durability != Some(0)
    }

    fn wear(&mut self, by: u32) {
        self.durability = self.durability.map(|left| left.saturating_sub(by));
    }
}

impl Inventory {
    /// The world's loadout, and whether all of it fitted.
    pub fn issued(world: &WorldConfig) -> (Self, bool) {
        let (mut inventory, mut fits) = (Self::default(), true);
        for ration in &world.loadout {
            let (name, facts) = (ration.item.get(), world.item(ration.item.get()));
            fits &= inventory.add(world, name, ration.count.get()) == 0;
            if facts.armour.is_some() || (facts.weapon.is_some() && inventory.held(world).is_none())
            {
                inventory.equip(world, name);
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
    pub fn room_for(&self, world: &WorldConfig, item: &str) -> u32 {
        let worn = |slot: &&Slot| slot.equipped && world.item(&slot.stack.item).armour.is_some();
        let used = self.slots.len() - self.slots.iter().filter(worn).count();
        let most = per_slot(world.item(item));
        let empty = world.rules.player.slots.get().saturating_sub(used as u32) * most;
        self.stacks(item)
            .map(|stack| most.saturating_sub(stack.count))
            .fold(empty, u32::saturating_add)
    }

    /// Adds unused items. Returns how many did not fit.
    pub fn add(&mut self, world: &WorldConfig, item: &Name, count: u32) -> u32 {
        self.put(world, &Stack::new(world, item, count))
    }

    /// Adds a stack. Returns how many did not fit.
    pub fn put(&mut self, world: &WorldConfig, stack: &Stack) -> u32 {
        let (fits, most) =
            (stack.count.min(self.room_for(world, &stack.item)), per_slot(world.item(&stack.item)));
        let mut left = fits;
        for slot in self.slots.iter_mut().filter(|slot| slot.stack.item == stack.item) {
            let moved = left.min(most.saturating_sub(slot.stack.count));
            (slot.stack.count, left) = (slot.stack.count + moved, left - moved);
        }
        while left > 0 {
            let count = left.min(most);
            self.slots.push(Slot { stack: Stack { count, ..stack.clone() }, equipped: false });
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
            (stack.count, count) = (stack.count - moved, count - moved);
            taken.extend((moved > 0).then(|| Stack { count: moved, ..stack.clone() }));
        }
        self.slots.retain(|slot| slot.stack.count > 0);
        taken
    }

    /// Uses an item once: it wears if it has durability, and otherwise one is gone.
    pub fn spend(&mut self, item: &str) {
        let mut stacks = self.slots.iter_mut().map(|slot| &mut slot.stack);
        match stacks.find(|stack| *stack.item == *item && stack.works()) {
            Some(stack) if stack.durability.is_some() => stack.wear(1),
            _ => drop(self.take(item, 1)),
        }
    }

    /// Holds or wears an item, one that works if there is a choice. False if there is none.
    pub fn equip(&mut self, world: &WorldConfig, item: &str) -> bool {
        let matching = (0..self.slots.len()).filter(|&at| *self.slots[at].stack.item == *item);
        let Some(chosen) = matching.min_by_key(|&at| !self.slots[at].stack.works()) else {
            return false;
        };
        let place = |item: &str| world.item(item).armour.as_ref().map(|armour| armour.slot);
        for (at, slot) in self.slots.iter_mut().enumerate() {
            if place(&slot.stack.item) == place(item) {
                slot.equipped = at == chosen;
            }
        }
        true
    }

    /// The weapon in the hand, unless it is worn out.
    pub fn weapon<'a>(&self, world: &'a WorldConfig) -> Option<&'a Weapon> {
        let stack = &self.slots[self.held(world)?].stack;
        world.item(&stack.item).weapon.as_ref().filter(|_| stack.works())
    }

    pub fn wear_weapon(&mut self, world: &WorldConfig) {
        if let Some(at) = self.held(world).filter(|_| self.weapon(world).is_some()) {
            self.slots[at].stack.wear(1);
        }
    }

    /// The percentage of a violent hit that worn armour stops.
    pub fn protection(&self, world: &WorldConfig) -> f64 {
        let worn = self.slots.iter().filter(|slot| slot.equipped && slot.stack.works());
        let pieces = worn.filter_map(|slot| world.item(&slot.stack.item).armour.as_ref());
        pieces.map(|armour| armour.percent.get()).sum::<f64>().min(100.0)
    }

    pub fn wear_armour(&mut self, world: &WorldConfig) {
        let worn =
            |slot: &&mut Slot| slot.equipped && world.item(&slot.stack.item).armour.is_some();
        self.slots.iter_mut().filter(worn).for_each(|slot| slot.stack.wear(1));
    }

    /// Tops up the ammunition of every weapon carried.
    pub fn refill(&mut self, world: &WorldConfig) {
        let weapons =
            self.slots.iter().filter_map(|slot| world.item(&slot.stack.item).weapon.as_ref());
        for weapon in weapons.collect::<Vec<_>>() {
            if let Some(ammo) = &weapon.ammo {
                self.add(
                    world,
                    ammo.get(),
                    weapon.refill.get().saturating_sub(self.count(ammo.get())),
                );
            }
        }
    }

    /// Charges a death: each stack loses a share of its count, and gear of its full durability.
    pub fn take_losses(&mut self, world: &WorldConfig) -> Vec<Loss> {
        let rules = &world.rules.death;
        let mut losses = Vec::new();
        for Slot { stack, .. } in &mut self.slots {
            let mut loss = Loss { item: stack.item.clone(), count: 0, durability: 0 };
            if let Some(left) = stack.durability {
                let full = world.item(&stack.item).durability.map_or(0, |full| full.get());
                loss.durability = (rules.durability_loss_percent.of(full.into()) as u32).min(left);
            } else if rules.item_loss_percent.get() > 0.0 {
                loss.count = (rules.item_loss_percent.of(stack.count.into()) as u32).max(1);
            }
            stack.count = stack.count.saturating_sub(loss.count);
            stack.wear(loss.durability);
            losses.extend((loss.count + loss.durability > 0).then_some(loss));
        }
        self.slots.retain(|slot| slot.stack.count > 0);
        losses
    }

    pub fn describe(&self) -> Vec<hud::Stack> {
        let describe = |&Slot { stack: Stack { ref item, count, durability }, equipped }| {
            hud::Stack { item: item.clone(), count, durability, equipped }
        };
        self.slots.iter().map(describe).collect()
    }

    fn stacks(&self, item: &str) -> impl Iterator<Item = &Stack> {
        self.slots.iter().map(|slot| &slot.stack).filter(move |stack| *stack.item == *item)
    }

    fn held(&self, world: &WorldConfig) -> Option<usize> {
        self.slots
            .iter()
            .position(|slot| slot.equipped && world.item(&slot.stack.item).armour.is_none())
    }
}

fn per_slot(item: &Item) -> u32 {
    if item.durability.is_some() { 1 } else { item.stack.get() }
}
