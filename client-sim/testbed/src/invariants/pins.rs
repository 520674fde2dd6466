//! A pin has one start and one end, and its victim is helpless for just that long.

use super::change::Change;
use super::{Checked, ensure};
use secondwind::{Census, CensusPlayer};
use secondwind_protocol::hud::{PINNED, Work};
use secondwind_protocol::{Event, LifeState, Stamped, WorkKind, movement};

#[derive(Clone, Default)]
pub(super) struct Pins {
    /// Whether the server has just started, which ends every pin with no event.
    restarted: bool,
}

impl Pins {
    pub fn restart(&mut self) {
        self.restarted = true;
    }

    pub fn check(&mut self, change: &Change) -> Checked {
        let restarted = std::mem::take(&mut self.restarted);
        for (before, after) in change.players() {
            let was_pinned = !restarted && pins_on(change.before, after).next().is_some();
            let is_pinned = is_held_by_one(change.after, after)?;
            let has_been_free = follows_events(change, after, was_pinned, is_pinned)?;
            if let Some(before) = before.filter(|_| !has_been_free) {
                is_helpless(change, before, after)?;
            }
        }
        Ok(())
    }
}

fn pins_on<'a>(census: &'a Census, player: &CensusPlayer) -> impl Iterator<Item = &'a Work> {
    let id = player.id;
    census.actions.iter().filter(move |it| it.kind == WorkKind::Pin && it.target == Some(id))
}

/// Returns whether a player is pinned.
fn is_held_by_one(census: &Census, player: &CensusPlayer) -> Checked<bool> {
    let CensusPlayer { name, state, away, effects, .. } = player;
    let pins = Vec::from_iter(pins_on(census, player));
    ensure!(pins.len() <= 1, "{name} is pinned by {} NPCs", pins.len());
    let has_effect = effects.iter().any(|effect| **effect == *PINNED);
    ensure!(
        *away || has_effect != pins.is_empty(),
        "{name} has {effects:?}, and the pins {pins:?}"
    );
    for pin in &pins {
        ensure!(*state == LifeState::Alive && !away, "{name} is pinned, and does not stand here");
        ensure!(census.npcs.iter().any(|&(id, _)| id == pin.by), "{name}'s holder has gone");
    }
    Ok(!pins.is_empty())
}

/// Returns whether the player was free at any moment of the tick.
fn follows_events(change: &Change, player: &CensusPlayer, was: bool, is: bool) -> Checked<bool> {
    let (name, mut is_pinned, mut has_been_free) = (&player.name, was, !was);
    // The events may be about the name's last owner.
    if change.deleted().any(|other| other.name == *name) {
        return Ok(true);
    }
    for Stamped { event, .. } in change.events {
        let pins = match event {
            Event::Pinned { player, .. } if player == name => true,
            Event::Freed { player, .. } if player == name => false,
            _ => continue,
        };
        ensure!(pins != is_pinned, "{name} being pinned was {is_pinned}, and yet: {event:?}");
        (is_pinned, has_been_free) = (pins, has_been_free || !pins);
    }
    ensure!(is_pinned == is, "{name} being pinned is {is}, and the events say otherwise");
    Ok(has_been_free)
}

fn is_helpless(change: &Change, before: &CensusPlayer, after: &CensusPlayer) -> Checked {
    let name = &after.name;
    let has_walked = (after.pos - before.pos).with_y(0.0).length() > 0.0;
    // A reload moves a body out of any block that it is in.
    let mut cells = movement::cells(before.pos).cells();
    let was_buried = cells.any(|cell| change.block(cell).is_none_or(|block| block.is_solid()));
    let is_moved = change.teleports(name) || before.online != after.online || was_buried;
    ensure!(!has_walked || is_moved, "{name} is pinned, and went to {}", after.pos);
    let work = change.game.status(after.id).and_then(|status| status.work);
    ensure!(work.is_none(), "{name} is pinned, and holds {work:?}");
    Ok(())
}
