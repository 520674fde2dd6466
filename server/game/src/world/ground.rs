//! Items that lie in the world.

use super::stack::Stack;
use crate::config::Supply;
use crate::config::limits::GROUND_STACKS;
use crate::entity::{ItemId, PlayerId, Table, TypedId};
use crate::save::v1;
use crate::tick::{Audience, Context};
use glam::DVec3;
use secondwind_protocol::{BlockPos, EntityId, Event, Tick};
use std::collections::{BTreeSet, VecDeque};

/// Every stack on the ground.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ground {
    items: Table<ItemId, GroundItem>,
    /// The world's `supplies` that this round has placed, each with its stack if that is known.
    placed: Vec<(Option<EntityId>, v1::Supply)>,
}

#[derive(Clone, Debug)]
pub(crate) struct GroundItem {
    id: ItemId,
    stack: Stack,
    pos: DVec3,
    /// A world's own supplies never expire.
    expires: Option<Tick>,
    claim: Option<Claim>,
}

/// A limit on who may pick an item up.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Claim {
    /// The stack was dropped for this player.
    Only(PlayerId),
    /// This player dropped it, and may not take it back before this tick.
    Not(PlayerId, Tick),
}

impl Ground {
    /// Every stack, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = &GroundItem> {
        self.items.iter()
    }

    /// Puts a stack down at `pos`. It joins a like one in the same cell, so litter stays one entity.
    pub fn drop_stack(
        &mut self,
        ctx: &mut Context,
        stack: Stack,
        pos: DVec3,
        claim: Option<Claim>,
    ) {
        let DVec3 { x, y, z } = pos;
        // Snapshots show the stack to players in sight. Telling anyone else would give a position
        // away.
        let event = Event::Dropped { item: stack.item.clone(), count: stack.count, x, y, z };
        ctx.tell(Audience::Parties(None, None), event);
        let expires = Some(ctx.now + ctx.rules().ground.seconds.ticks());
        let like = self
            .iter()
            .find(|item| item.can_absorb(&stack, pos, claim, ctx.now))
            .map(GroundItem::id);
        if let Some(id) = like {
            let item = &mut self.items[id];
            item.stack.count += stack.count;
            item.expires = expires;
            item.claim = claim;
        } else {
            let id = ctx.new_id();
            self.items.insert(id, GroundItem { id, stack, pos, expires, claim });
        }
    }

    /// Puts down a stack that never expires.
    pub fn lay_supply(&mut self, ctx: &mut Context, supply: &Supply) -> ItemId {
        let id = ctx.new_id();
        let stack = Stack::new(ctx.config, supply.item.get(), supply.count.get());
        let item = GroundItem { id, stack, pos: supply.at.get(), expires: None, claim: None };
        self.items.insert(id, item);
        id
    }

    /// Lays each of the world's `supplies` that is new, and removes those that it no longer has.
    pub fn follow_file(&mut self, ctx: &mut Context) {
        let mut gone = VecDeque::from(std::mem::take(&mut self.placed));
        for supply in &ctx.config.supplies {
            let row = row_of(supply);
            let kept = take_match(&mut gone, &row);
            let entry = kept.unwrap_or_else(|| (Some(self.lay_supply(ctx, supply).entity()), row));
            self.placed.push(entry);
        }
        let gone: BTreeSet<EntityId> = gone.into_iter().filter_map(|(stack, _)| stack).collect();
        self.items.remove_if(|item| gone.contains(&item.id.entity()));
    }

    pub fn placed(&self) -> &[(Option<EntityId>, v1::Supply)] {
        &self.placed
    }

    pub fn restore_placed(&mut self, placed: Vec<(Option<EntityId>, v1::Supply)>) {
        self.placed = placed;
    }

    /// Works out what a save with no `placed` row had placed. A supply that is not there is taken
    /// to have been picked up.
    pub fn infer_placed(&mut self, supplies: &[Supply]) {
        let lasting = self.iter().filter(|item| item.expires.is_none());
        let mut lying: VecDeque<_> =
            lasting.map(|item| (item.id.entity(), (item.stack.item.clone(), item.pos))).collect();
        let with_stack = |row: v1::Supply| {
            (take_match(&mut lying, &(row.item.clone(), row.at)).map(|(id, _)| id), row)
        };
        self.placed = supplies.iter().map(row_of).map(with_stack).collect();
    }

    /// A stack to take from. Once it is empty, [`Self::remove_spent`] clears it away.
    pub fn stack_mut(&mut self, id: ItemId) -> &mut Stack {
        &mut self.items[id].stack
    }

    /// Removes the stacks that have been picked up, have lain too long, or are past the limit.
    pub fn remove_spent(&mut self, now: Tick) {
        self.items
            .remove_if(|item| item.stack.count == 0 || item.expires.is_some_and(|at| at <= now));
        let excess = self.items.count().saturating_sub(GROUND_STACKS);
        if excess > 0 {
            let mut by_expiry: Vec<_> =
                self.iter().filter_map(|item| Some((item.expires?, item.id))).collect();
            by_expiry.sort();
            let early: BTreeSet<ItemId> =
                by_expiry.into_iter().take(excess).map(|(_, id)| id).collect();
            self.items.remove_if(|item| early.contains(&item.id));
        }
    }

    pub fn clear(&mut self) {
        self.items.remove_if(|_| true);
        self.placed.clear();
    }

    /// The stacks that changed since the last call, with `None` for a removed stack.
    pub fn take_changes(&mut self) -> impl Iterator<Item = (ItemId, Option<&GroundItem>)> {
        self.items.take_changes()
    }

    pub fn restore(&mut self, row: v1::Item) {
        let claim = row.claim.map(|claim| match claim {
            v1::Claim::Only(owner) => Claim::Only(PlayerId::unchecked(owner)),
            v1::Claim::Not(dropper, until) => Claim::Not(PlayerId::unchecked(dropper), until),
        });
        let id = ItemId::unchecked(row.id);
        let stack = Stack::from_row(row.stack);
        self.items.insert(id, GroundItem { id, stack, pos: row.pos, expires: row.expires, claim });
    }
}

/// Takes out the first entry with this value. That is quick while two lists have the same order.
pub(crate) fn take_match<K, V: PartialEq>(
    entries: &mut VecDeque<(K, V)>,
    wanted: &V,
) -> Option<(K, V)> {
    entries.remove(entries.iter().position(|(_, value)| value == wanted)?)
}

fn row_of(supply: &Supply) -> v1::Supply {
    v1::Supply { item: supply.item.get().clone(), at: supply.at.get(), count: supply.count.get() }
}

impl GroundItem {
    pub fn id(&self) -> ItemId {
        self.id
    }

    pub fn stack(&self) -> &Stack {
        &self.stack
    }

    pub fn pos(&self) -> DVec3 {
        self.pos
    }

    pub fn expires(&self) -> Option<Tick> {
        self.expires
    }

    /// Whether its claim, if it has one, lets this player pick it up.
    pub fn is_open_to(&self, player: PlayerId, now: Tick) -> bool {
        match self.claim {
            Some(Claim::Only(owner)) => player == owner,
            Some(Claim::Not(dropper, until)) => player != dropper || until <= now,
            None => true,
        }
    }

    /// Whether a stack that is dropped at `pos` would change nothing by becoming a part of this one.
    fn can_absorb(&self, stack: &Stack, pos: DVec3, claim: Option<Claim>, now: Tick) -> bool {
        let owner = |claim| if let Some(Claim::Only(owner)) = claim { Some(owner) } else { None };
        BlockPos::of(self.pos) == BlockPos::of(pos)
            && self.stack.item == stack.item
            && self.stack.durability == stack.durability
            && self.stack.count.checked_add(stack.count).is_some()
            && owner(self.claim) == owner(claim)
            && self.expires.is_some_and(|at| now < at)
    }

    pub fn to_row(&self) -> v1::Item {
        v1::Item {
            id: self.id.entity(),
            stack: self.stack.to_row(),
            pos: self.pos,
            expires: self.expires,
            claim: self.claim.map(|claim| match claim {
                Claim::Only(owner) => v1::Claim::Only(owner.entity()),
                Claim::Not(dropper, until) => v1::Claim::Not(dropper.entity(), until),
            }),
        }
    }
}
