//! Items are conserved, but for the sources and losses that a tick states.

use super::change::Change;
use super::{Checked, ensure};
use secondwind::{Census, CensusPlayer, CensusStack, GameCommand as Command};
use secondwind_protocol::{Block, Event, Method, Name, Ticks};
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::Arc;

/// An item that the soak adds to every world. It has no use and fills one stack, so what a death
/// should cost can be worked out exactly.
pub(crate) const COIN: &str = "soak_coin";
/// An item whose count is tracked too, and which has durability.
pub(crate) const RELIC: &str = "soak_relic";

#[derive(Clone)]
pub(super) struct Ledger {
    /// The world's keys, for its loadouts.
    world: Arc<Value>,
    /// The items that weapons use up, which no event reports.
    ammunition: Vec<String>,
    /// The item that a self-revive uses.
    kit: Option<String>,
    /// The item that a channelled revive uses.
    tool: Option<String>,
    /// The items with a revive of their own. The event does not say which was used.
    revivers: Vec<String>,
    durable: Vec<String>,
    loss_percent: f64,
    refills: bool,
    /// Whether what is dropped can be gone before it is counted.
    drops_expire_at_once: bool,
}

impl Ledger {
    pub fn new(world: &Value) -> Self {
        let text = |value: &Value| value.as_str().map(String::from);
        let items = || world["items"].as_object().into_iter().flatten();
        let with =
            |key| items().filter(move |(_, item)| !item[key].is_null()).map(|(n, _)| n.clone());
        let rules = &world["rules"];
        Self {
            world: world.clone().into(),
            ammunition: items().filter_map(|(_, item)| text(&item["weapon"]["ammo"])).collect(),
            kit: text(&rules["self_revive"]["item"]),
            tool: text(&rules["revive"]["item"]),
            revivers: with("revive").collect(),
            durable: with("durability").collect(),
            loss_percent: rules["death"]["item_loss_percent"].as_f64().unwrap_or_default(),
            refills: rules["revive"]["refill"] == true,
            drops_expire_at_once: rules["ground"]["seconds"].as_f64() <= Some(Ticks(1).seconds()),
        }
    }

    pub fn check(&self, change: &Change) -> Checked {
        if change.is_new_round() {
            let bodies = change.after.players.iter().filter(|player| player.admitted);
            let mut items = bodies.flat_map(carried).chain(lying(change.after));
            ensure!(items.all(|(item, _)| item != RELIC), "a {RELIC} outlasted its round");
            return Ok(());
        }
        // A deleted player takes their items along, and a newcomer may have their name on the same tick.
        if change.deleted().next().is_some() {
            return Ok(());
        }
        for player in &change.after.players {
            self.check_losses(change, player)?;
        }

        // The loadout was that of a team or a class which they may no longer have.
        if change.has_reassignment()
            && change.players().any(|(before, after)| change.admits(before, after))
        {
            return Ok(());
        }

        let mut surplus = BTreeMap::<&str, i64>::new();
        let mut add = |item, count: i64| *surplus.entry(item).or_default() += count;
        if held(change.after).ne(held(change.before)) {
            held(change.after).for_each(|(item, count)| add(item, count));
            held(change.before).for_each(|(item, count)| add(item, -count));
        }
        self.sources(change, &mut |item, count| add(item, -count));

        let by_item = |event: &Event| matches!(event, Event::Revived { method: Method::Item, .. });
        let refilled = self.refills && change.has(|event| matches!(event, Event::Revived { .. }));
        let supplied = change.has(|event| matches!(event, Event::PhaseStarted { .. }));
        // An item may be picked up on its last tick, and that may also be its first.
        let picked_up_expiring = change.has(|event| matches!(event, Event::PickedUp { .. }))
            && expiring(change).next().is_some();
        let dropped_and_expired =
            self.drops_expire_at_once && change.has(|event| matches!(event, Event::Dropped { .. }));
        for (item, surplus) in surplus.into_iter().filter(|&(_, surplus)| surplus != 0) {
            let among = |list: &[String]| list.iter().any(|name| name == item);
            let is_taken = change.has_command(|command| {
                matches!(command, Command::Take { item: it, .. } | Command::Drop { item: it, .. } | Command::Place { item: it, .. } if it == item)
            });
            let explained = if item.parse::<Block>().is_ok() || is_taken {
                // Digging and building have no events, and those commands do not say what they moved.
                true
            } else if surplus > 0 {
                // A stack that a drop joins on its last tick takes the drop's expiry.
                let is_drop =
                    |e: &Event| matches!(e, Event::Dropped { item: new, .. } if **new == *item);
                let renewed = change.has(is_drop) && expiring(change).any(|old| *old.item == *item);
                supplied || picked_up_expiring || renewed || (refilled && among(&self.ammunition))
            } else {
                dropped_and_expired
                    || among(&self.ammunition)
                    || (change.has(by_item) && among(&self.revivers))
            };
            ensure!(explained, "there are {surplus:+} of `{item}` that nothing accounts for");
        }
        Ok(())
    }

    /// What a player is issued: the world's loadout, their team's and their class's.
    fn loadout(&self, change: &Change, player: &CensusPlayer) -> Vec<(&str, i64)> {
        let mut teams = self.world["teams"].as_array().into_iter().flatten();
        let team = teams.find(|team| team["name"] == *player.team);
        let class = change.game.status(player.id).and_then(|status| status.class);
        let class = class.map(|class| &self.world["classes"][&*class]);
        let owners = [Some(&*self.world), team, class].into_iter().flatten();
        let entries = owners.filter_map(|owner| owner["loadout"].as_array()).flatten();
        entries.filter_map(|it| Some((it["item"].as_str()?, it["count"].as_i64()?))).collect()
    }

    /// Tells `stated` of every item that came into the game or left it.
    fn sources<'a>(&'a self, change: &'a Change, stated: &mut dyn FnMut(&'a str, i64)) {
        for (_, item, count) in change.gifts() {
            stated(item, count.into());
        }
        for stack in expiring(change) {
            stated(&stack.item, -i64::from(stack.count));
        }
        for (before, after) in change.players() {
            if change.admits(before, after) {
                for (item, count) in self.loadout(change, after) {
                    stated(item, count);
                }
                if let Some(before) = before {
                    for (item, count) in carried(before) {
                        stated(item, -count);
                    }
                }
            }
        }
        let mut after_death = false;
        for stamped in change.events {
            let mut spent = |item: &'a str| {
                // An item with durability wears, and is not used up.
                if !self.durable.iter().any(|name| name == item) {
                    stated(item, -1);
                }
            };
            match &stamped.event {
                Event::Treated { item, .. } => spent(item),
                Event::Revived { method: Method::SelfRevive, .. } => {
                    if let Some(kit) = &self.kit {
                        spent(kit);
                    }
                }
                Event::Revived { method: Method::Channel, .. } => {
                    if let Some(tool) = &self.tool {
                        spent(tool);
                    }
                }
                Event::Lost { item, count, .. } => stated(item, -i64::from(*count)),
                // What a death or an NPC leaves is new to the ledger. What a player drops is not.
                Event::Dropped { item, count, .. } if after_death => stated(item, (*count).into()),
                _ => {}
            }
            match stamped.event {
                Event::Lost { .. } | Event::NpcDied { .. } => after_death = true,
                Event::Dropped { .. } => {}
                _ => after_death = false,
            }
        }
    }

    /// A death is charged once, and at the rate of the rules. Nothing else is charged at all.
    fn check_losses(&self, change: &Change, player: &CensusPlayer) -> Checked {
        let name: &Name = &player.name;
        let lost = change.events.iter().filter_map(|stamped| match &stamped.event {
            Event::Lost { player, item, count, .. } if player == name && **item == *COIN => {
                Some(*count)
            }
            _ => None,
        });
        let lost = i64::from(lost.sum::<u32>());
        let died =
            change.has(|event| matches!(event, Event::Died { player, .. } if player == name));
        let left: i64 = carried(player).filter(|&(item, _)| item == COIN).map(|(_, n)| n).sum();
        let due = match lost + left {
            had if died && had > 0 && self.loss_percent > 0.0 => {
                ((had as f64 * self.loss_percent / 100.0) as i64).max(1)
            }
            _ => 0,
        };
        // A gift may have come before the death or after it.
        let given = change.gifts().any(|(to, ..)| *to == **name);
        ensure!(
            lost == due || given,
            "{name} lost {lost} of {} {COIN}, and owed {due}",
            lost + left
        );
        Ok(())
    }
}

fn carried(player: &CensusPlayer) -> impl Iterator<Item = (&str, i64)> {
    player.inventory.iter().map(|stack| (&*stack.item, stack.count.into()))
}

fn lying(census: &Census) -> impl Iterator<Item = (&str, i64)> {
    census.ground.iter().map(|stack| (&*stack.item, stack.count.into()))
}

fn held(census: &Census) -> impl Iterator<Item = (&str, i64)> {
    census.players.iter().flat_map(carried).chain(lying(census))
}

fn expiring<'a>(change: &Change<'a>) -> impl Iterator<Item = &'a CensusStack> {
    let now = change.after.tick;
    change.before.ground.iter().filter(move |stack| stack.expires.is_some_and(|at| at <= now))
}
