//! Items that lie in the world.

use crate::config::Supply;
use crate::inventory::Stack;
use crate::task::require;
use crate::{Audience, Game};
use glam::DVec3;
use secondwind_protocol::{EntityId, Event, Name, Refusal, Tick};
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct GroundItem {
    pub id: EntityId,
    pub stack: Stack,
    pub pos: DVec3,
    /// A world's own supplies never do.
    pub expires: Option<Tick>,
    claim: Option<Claim>,
}

/// A limit on who may pick an item up.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Claim {
    /// It was dropped for this player.
    Only(EntityId),
    /// This player dropped it, and may not take it back before this tick.
    Not(EntityId, Tick),
}

impl Game {
    /// Puts unused items on the nearest safe ground.
    pub(crate) fn drop_items(
        &mut self,
        item: &Name,
        count: u32,
        near: DVec3,
        claim: Option<Claim>,
    ) {
        self.drop_stack(Stack::new(&self.world, item, count), near, claim);
    }

    /// A player's request to drop something.
    pub(crate) fn let_fall(&mut self, id: EntityId, item: &str, count: u32) -> Result<(), Refusal> {
        let player = &mut self.players[id];
        player.check_able()?;
        require((1..=player.inventory.count(item)).contains(&count), Refusal::NoItem)?;
        let claim = Claim::Not(id, self.now + self.world.rules.ground.regrab_seconds.ticks());
        let pos = player.pos();
        for stack in player.inventory.take(item, count) {
            self.drop_stack(stack, pos, Some(claim));
        }
        Ok(())
    }

    pub(crate) fn lay_supplies(&mut self, supplies: &[Supply]) {
        for supply in supplies {
            let stack = Stack::new(&self.world, supply.item.get(), supply.count.get());
            let (id, pos) = (self.new_id(), supply.at.get());
            self.ground.insert(id, GroundItem { id, stack, pos, expires: None, claim: None });
        }
    }

    fn drop_stack(&mut self, stack: Stack, near: DVec3, claim: Option<Claim>) {
        let (id, pos @ DVec3 { x, y, z }) = (self.new_id(), self.terrain.nearest_safe(near));
        // Snapshots show it to those in sight. Telling anyone else would give a position away.
        let event = Event::Dropped { item: stack.item.clone(), count: stack.count, x, y, z };
        self.tell(Audience::Parties(None, None), event);
        let expires = Some(self.now + self.world.rules.ground.seconds.ticks());
        self.ground.insert(id, GroundItem { id, stack, pos, expires, claim });
    }

    /// Standing players pick up what they are next to, and old items go.
    pub(crate) fn tend_ground(&mut self) {
        let (now, world) = (self.now, self.world.clone());
        let mut pickups = Vec::new();
        for item in self.ground.iter() {
            let may_take = |&id: &EntityId| {
                let player = &self.players[id];
                let allowed = match item.claim {
                    Some(Claim::Only(owner)) => id == owner,
                    Some(Claim::Not(dropper, until)) => id != dropper || until <= now,
                    None => true,
                };
                allowed
                    && player.stands()
                    && player.is_online()
                    && player.inventory.room_for(&world, &item.stack.item) > 0
            };
            let near = self.crowd.within(item.pos, world.rules.ground.pickup_range.get());
            pickups.extend(near.map(|(_, &id)| id).filter(may_take).min().map(|id| (item.id, id)));
        }
        for (item, id) in pickups {
            let stack = &mut self.ground[item].stack;
            let left = self.players[id].inventory.put(&world, stack);
            let (name, count) =
                (stack.item.clone(), std::mem::replace(&mut stack.count, left) - left);
            if count > 0 {
                self.tell_team(
                    id,
                    None,
                    Event::PickedUp { player: self.label(id), item: name, count },
                );
            }
        }
        let gone =
            |item: &GroundItem| item.stack.count == 0 || item.expires.is_some_and(|at| at <= now);
        for id in self.ground.ids(gone) {
            self.ground.remove(id);
        }
    }
}
