//! Nothing crosses bedrock: no body, stack, dig or placed block.

use super::change::Change;
use super::room::{Room, Side, side_of_body, side_of_cell};
use super::{Checked, ensure};
use secondwind::{CensusPlayer, GameCommand as Command};
use secondwind_protocol::{Block, BlockPos, DVec3, Event, Method, Name, Stamped, Zone};

/// A safe place this near must be found. The rules look 16 blocks from where a body is in the middle
/// of a tick, and a census shows only where it was at the start.
const SEARCH: i32 = 13;

/// The blocks in one room. A cell under an overlay is `None`.
type Contents = Vec<Option<Block>>;

#[derive(Clone)]
pub(super) struct Walls {
    rooms: Vec<Room>,
    /// What each room held after the latest tick. It is empty until a tick has been seen.
    contents: Vec<Contents>,
}

/// One tick, and what the rooms held at either end of it.
struct Crossings<'a> {
    change: &'a Change<'a>,
    rooms: &'a [Room],
    held_before: &'a [Contents],
    held_after: &'a [Contents],
}

impl Walls {
    pub fn new(rooms: Vec<Room>) -> Self {
        Self { rooms, contents: Vec::new() }
    }

    /// A crash may have undone edits.
    pub fn restart(&mut self) {
        self.contents.clear();
    }

    pub fn check(&mut self, change: &Change) -> Checked {
        if change.has_building()
            && !self.rooms.iter().all(|room| room.is_sealed(change.game.blocks()))
        {
            self.rooms.clear();
        }
        if self.rooms.is_empty() {
            return Ok(());
        }
        let read = |room: &Room| room.inside.cells().map(|cell| change.block(cell)).collect();
        let is_stale = self.contents.is_empty()
            || change.is_edited()
            || change.before.overlays != change.after.overlays;
        let fresh: Option<Vec<Contents>> = is_stale.then(|| self.rooms.iter().map(read).collect());
        if !self.contents.is_empty() && !change.is_new_round() {
            let held_before = &self.contents;
            let held_after = fresh.as_ref().unwrap_or(held_before);
            let tick = Crossings { change, rooms: &self.rooms, held_before, held_after };
            tick.bodies_stay()?;
            tick.digs_stay()?;
            tick.building_stays()?;
            tick.stacks_stay()?;
        }
        if let Some(fresh) = fresh {
            self.contents = fresh;
        }
        Ok(())
    }
}

impl Crossings<'_> {
    fn bodies_stay(&self) -> Checked {
        for (before, after) in self.change.players() {
            let Some(before) = before.filter(|before| before.place != after.place) else {
                continue;
            };
            let from = self.first_side(before, after);
            if differ(from, side_of_body(self.rooms, after.place)) {
                let (name, was, is) = (&after.name, before.place, after.place);
                ensure!(self.may_leave(was), "{name} went through bedrock, from {was} to {is}");
            }
        }
        let is_npc = |who: &str| self.change.player(&who.into()).is_none();
        if self.change.has_command(|it| matches!(it, Command::Tp { who, .. } if is_npc(who))) {
            return Ok(());
        }
        for &(id, is) in &self.change.after.npcs {
            if let Some(&(_, was)) = self.change.before.npcs.iter().find(|(other, _)| *other == id)
            {
                let crossed = differ(side_of_body(self.rooms, was), side_of_body(self.rooms, is));
                ensure!(!crossed, "an NPC went through bedrock, from {was} to {is}");
            }
        }
        Ok(())
    }

    fn digs_stay(&self) -> Checked {
        let check = |name: &Name, cell| {
            let crossed = differ(self.side_of(name), side_of_cell(self.rooms, cell));
            ensure!(!crossed, "{name} dug at {cell}, through bedrock");
            Ok(())
        };
        for player in &self.change.after.players {
            if let Some(cell) = player.digs {
                check(&player.name, cell)?;
            }
        }
        for Stamped { event, .. } in self.change.events {
            if let Event::Revived { player, by: Some(by), method: Method::Gravestone, .. } = event
                && !self.change.joins(player)
                && let Some((Some(before), _)) = self.change.player(player)
                && let Some(stone) = before.stone
            {
                check(by, stone)?;
            }
        }
        Ok(())
    }

    /// Placing has no event, so it is told by what a room holds and by what players carry.
    fn building_stays(&self) -> Checked {
        let change = self.change;
        if !change.is_edited() || change.has_building() {
            return Ok(());
        }
        for (index, (was, is)) in self.held_before.iter().zip(self.held_after).enumerate() {
            let room = Some(Side::Room(index));
            let corner = self.rooms[index].inside.min;
            let players = change.after.players.iter();
            let within: Vec<_> = players.filter(|p| !differ(self.side_of(&p.name), room)).collect();
            let edited = was.iter().zip(is).any(|(&was, &is)| differ(was, is));
            ensure!(!edited || !within.is_empty(), "the room at {corner} was changed from outside");

            let lost = |event: &Event| matches!(event, Event::Dropped { .. } | Event::Lost { .. });
            if let [only] = within[..]
                && self.side_of(&only.name) == room
                && let Some((Some(before), after)) = change.player(&only.name)
                && !change.has(lost)
            {
                let blocks = |player| count(player, |item| item.parse::<Block>().is_ok());
                let placed = blocks(after) < blocks(before);
                let unchanged = was == is && !is.contains(&None);
                ensure!(!(placed && unchanged), "{} built outside the room at {corner}", only.name);
            }
        }
        Ok(())
    }

    fn stacks_stay(&self) -> Checked {
        let change = self.change;
        let side_of_stack = |pos| side_of_cell(self.rooms, BlockPos::of(pos));
        let mut dropped = Vec::new();
        for Stamped { event, .. } in change.events {
            match event {
                &Event::Dropped { ref item, x, y, z, .. } => {
                    let pos = DVec3 { x, y, z };
                    let explained =
                        change.places(item) || self.could_drop(item, side_of_stack(pos));
                    ensure!(explained, "`{item}` was dropped through bedrock, to {pos}");
                    dropped.push((item, pos));
                }
                // A phase's supplies may be taken on the tick that lays them.
                Event::PickedUp { player, item, .. }
                    if !change.has(|event| matches!(event, Event::PhaseStarted { .. })) =>
                {
                    let side = self.side_of(player);
                    let lying = change.before.ground.iter().map(|stack| (&stack.item, stack.pos));
                    let at_hand = lying
                        .chain(dropped.iter().copied())
                        .any(|(other, pos)| other == item && !differ(side, side_of_stack(pos)));
                    ensure!(at_hand, "{player} picked up `{item}` through bedrock");
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether anyone who may have let go of `item` could have put it on side `to`. The event does
    /// not say who did.
    fn could_drop(&self, item: &Name, to: Option<Side>) -> bool {
        let change = self.change;
        let mut sources = Vec::new();
        for (before, after) in change.players() {
            let Some(before) = before else { return true };
            let name = &after.name;
            let took = |e: &Event| matches!(e, Event::PickedUp { player, .. } if player == name);
            let held = |player| count(player, |other| other == item);
            let was_given = change.gifts().any(|(to, ..)| *to == **name);
            if held(before) != held(after) || was_given || change.has(took) {
                sources.push((self.side_of(name), before.place));
            }
        }
        if change.has(|event| matches!(event, Event::NpcDied { .. })) {
            let is_gone = |id| change.after.npcs.iter().all(|(other, _)| other != id);
            let gone = change.before.npcs.iter().filter(|(id, _)| is_gone(id));
            sources.extend(gone.map(|&(_, pos)| (side_of_body(self.rooms, pos), pos)));
        }
        // A block that is dug with no room to carry it falls from its own cell.
        let was_dug = change.is_edited() && item.parse::<Block>().is_ok();
        was_dug
            || sources.is_empty()
            || sources.iter().any(|&(from, _)| !differ(from, to))
            || sources.iter().any(|&(_, pos)| self.may_leave(pos))
    }

    /// The side on which a player began the tick, unless something was free to put them anywhere.
    fn first_side(&self, before: &CensusPlayer, after: &CensusPlayer) -> Option<Side> {
        let change = self.change;
        let is_loose = |before: Option<&CensusPlayer>, after: &CensusPlayer| {
            change.teleports(&after.name)
                || change.admits(before, after)
                || change.respawns(&after.name)
                || change.starts_duel(&after.name)
                || before.is_none_or(|before| side_of_body(self.rooms, before.place).is_none())
        };
        // A dragged body goes wherever its carrier does.
        let mut carriers = change.carriers(after);
        if is_loose(Some(before), after) || carriers.any(|(before, after)| is_loose(before, after))
        {
            return None;
        }
        side_of_body(self.rooms, before.place)
    }

    /// The side on which a player spent the whole tick, if there is one.
    fn side_of(&self, name: &Name) -> Option<Side> {
        let (before, after) = self.change.player(name)?;
        let first = self.first_side(before?, after)?;
        side_of_body(self.rooms, after.place).filter(|&last| last == first)
    }

    /// Whether a body or a stack at `pos` may have had no safe place on its own side.
    fn may_leave(&self, pos: DVec3) -> bool {
        let change = self.change;
        let is_open = |block| matches!(block, Some(Block::Air | Block::Water));
        let start = BlockPos::of(pos);
        match side_of_body(self.rooms, pos) {
            Some(Side::Room(index)) => {
                let fits = |feet: BlockPos| is_open(change.block(feet.offset(0, 1, 0)));
                let mut floor = self.rooms[index].inside.cells();
                let has_place = floor.any(|feet| is_open(change.block(feet)) && fits(feet));
                // The place may have been made later in the tick than it was looked for.
                let was_dug =
                    self.held_before[index] != self.held_after[index] && change.is_edited();
                !has_place || was_dug
            }
            // The void under hills is cut off by their own bedrock.
            _ if start.y < 1
                && change.block(BlockPos { y: 0, ..start }) == Some(Block::Bedrock) =>
            {
                true
            }
            _ => {
                let is_place = |feet: BlockPos| {
                    let block = |up| change.block(feet.offset(0, up, 0));
                    feet.feet().distance(pos) <= f64::from(SEARCH)
                        && side_of_cell(self.rooms, feet) == Some(Side::Outside)
                        && is_open(block(0))
                        && is_open(block(1))
                        && (block(0) == Some(Block::Water)
                            || block(-1).is_some_and(Block::is_solid))
                };
                let low = start.offset(-SEARCH, -SEARCH, -SEARCH);
                let near = Zone::between(low, start.offset(SEARCH, SEARCH, SEARCH));
                !near.cells().any(is_place)
            }
        }
    }
}

/// Whether both are known, and are not the same.
fn differ<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
    a.zip(b).is_some_and(|(a, b)| a != b)
}

/// How many of the `wanted` items a player carries.
fn count(player: &CensusPlayer, wanted: impl Fn(&Name) -> bool) -> u32 {
    player.inventory.iter().filter(|stack| wanted(&stack.item)).map(|stack| stack.count).sum()
}
