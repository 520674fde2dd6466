//! Everyone who has ever joined.
//!
//! A tick looks only at those who are [present](State::is_present). The rest are kept apart, and
//! indexed by the few things that a round still asks of them, so their number costs a tick nothing.

use super::player::{Moving, Player};
use super::state::{Comeback, Life, State};
use crate::config::limits::BOTS;
use crate::config::{Rules, WorldConfig};
use crate::entity::{PlayerId, Revision, Table, TypedId};
use crate::save::v1;
use crate::world::Grid;
use glam::DVec3;
use secondwind_protocol::{EntityId, Name};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Index, IndexMut};

#[derive(Clone, Debug, Default)]
pub(crate) struct Players {
    present: Table<PlayerId, Player>,
    /// The players who are not present.
    archive: BTreeMap<PlayerId, Player>,
    groups: BTreeMap<Group, BTreeSet<PlayerId>>,
    /// The archived players who have changed since the last save, and in this tick.
    unsaved: BTreeSet<PlayerId>,
    touched: BTreeSet<PlayerId>,
    /// The players deleted since the last save.
    deleted: Vec<PlayerId>,
    /// The bots that have left, which are deleted when the tick ends.
    removed_bots: BTreeSet<PlayerId>,
    by_name: BTreeMap<Name, PlayerId>,
    /// Where the bodies stood after they last moved.
    grid: Grid<PlayerId>,
}

/// The part that an archived player still has in the round.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Away { downed: bool },
    Lapsed { team: Name, may_return: bool },
    Watching,
}

impl Group {
    fn of(player: &Player) -> Option<Group> {
        match player.state() {
            State::Away { life, .. } => {
                Some(Group::Away { downed: matches!(life, Life::Downed(_)) })
            }
            State::Lapsed { back, online: false } => Some(Group::Lapsed {
                team: player.team().clone(),
                may_return: *back != Comeback::Never,
            }),
            State::Watching { online: false } => Some(Group::Watching),
            _ => None,
        }
    }
}

// Finding players. Every list has the lowest id first.
impl Players {
    /// `@name` finds the player too. That is how a player is told from an NPC with the same name.
    pub fn named(&self, name: &str) -> Option<PlayerId> {
        self.by_name.get(name.strip_prefix('@').unwrap_or(name)).copied()
    }

    /// Every name, in order.
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.by_name.keys()
    }

    /// The typed id for a number from outside, if it is a player's.
    pub fn find(&self, entity: EntityId) -> Option<PlayerId> {
        self.get(entity).map(Player::id)
    }

    pub fn get(&self, entity: EntityId) -> Option<&Player> {
        let id = PlayerId::unchecked(entity);
        self.present.get(id).or_else(|| self.archive.get(&id))
    }

    pub fn present(&self) -> impl Iterator<Item = &Player> {
        self.present.iter()
    }

    /// The ids of the present players whom `wanted` accepts, for a loop that changes the game.
    pub fn present_ids(&self, wanted: impl Fn(&Player) -> bool) -> Vec<PlayerId> {
        self.present.ids(wanted)
    }

    /// The connected players, lowest id first. While a lobby is open, they are its members.
    pub fn online(&self) -> impl Iterator<Item = &Player> {
        self.present().filter(|player| player.state().is_online())
    }

    /// The connected players who are not bots.
    pub fn people(&self) -> impl Iterator<Item = &Player> {
        self.online().filter(|player| player.bot().is_none())
    }

    pub fn bots(&self) -> impl Iterator<Item = &Player> {
        self.present().filter(|player| player.bot().is_some())
    }

    /// How many more bots the game may have.
    pub fn room_for_bots(&self) -> usize {
        BOTS.saturating_sub(self.bots().count())
    }

    /// Whether no player has this name, in any capitals. A removed bot has its name until the tick ends.
    pub fn is_free_for_bot(&self, name: &str) -> bool {
        !self.names().any(|other| other.eq_ignore_ascii_case(name))
    }

    /// The first of `bot1`, `bot2` and so on that no player has, and that is not `taken`. It fails
    /// if there is no room for another bot.
    pub fn name_for_bot(&self, taken: impl Fn(&str) -> bool) -> Result<Name, String> {
        let mut names = (1_u32..).map(|number| format!("bot{number}"));
        let free = names
            .find(|name| self.named(name).is_none() && self.is_free_for_bot(name) && !taken(name));
        let free = free.filter(|_| self.room_for_bots() > 0).map(Name::from);
        free.ok_or_else(|| format!("there are {BOTS} bots already, which is the most"))
    }

    pub fn anyone_online(&self) -> bool {
        self.online().next().is_some()
    }

    /// The players whose bodies were within `radius` after they last moved, each with its squared
    /// distance.
    pub fn near(&self, centre: DVec3, radius: f64) -> impl Iterator<Item = (f64, &Player)> {
        self.ids_near(centre, radius).map(|(squared, id)| (squared, &self[id]))
    }

    /// The same by id, for a caller that will look at only a few.
    pub fn ids_near(&self, centre: DVec3, radius: f64) -> impl Iterator<Item = (f64, PlayerId)> {
        self.grid.within(centre, radius).map(|(squared, &id)| (squared, id))
    }

    /// The players who hold a place. Without rounds that is everyone, so a tick must not call this
    /// then.
    pub fn holding_places(&self) -> Vec<&Player> {
        self.select(State::holds_place, |group| matches!(group, Group::Away { .. }))
    }

    /// The players whose places the rules count. Without rounds, a place means nothing once its
    /// holder is out of the world.
    /// Unlike the other lists, it is in no order, since every tick counts it.
    pub fn taking_part(&self, rules: &Rules) -> impl Iterator<Item = &Player> {
        let has_rounds = rules.round.enabled;
        self.unordered(State::holds_place, move |group| {
            has_rounds && matches!(group, Group::Away { .. })
        })
    }

    /// The players who have asked for a place in this round, whether or not they got one.
    pub fn entrants(&self) -> Vec<&Player> {
        self.select(|_| true, |_| true)
    }

    /// The downed, in the world or out of it.
    pub fn downed(&self) -> Vec<&Player> {
        self.select(
            |state| state.open_down().is_some(),
            |group| *group == Group::Away { downed: true },
        )
    }

    /// The players admitted to the round, except any whose place has lapsed for good.
    pub fn admitted_in(&self, is_team: impl Fn(&Name) -> bool) -> Vec<&Player> {
        let mut members = self.select(State::was_admitted, |group| match group {
            Group::Away { .. } => true,
            Group::Lapsed { team, may_return } => *may_return && is_team(team),
            Group::Watching => false,
        });
        members.retain(|player| is_team(player.team()));
        members
    }

    /// The teams in which someone's place has lapsed.
    pub fn lapsed_teams(&self) -> impl Iterator<Item = &Name> {
        let offline = self.groups.keys().filter_map(|group| match group {
            Group::Lapsed { team, .. } => Some(team),
            _ => None,
        });
        let online = self.present().filter(|it| matches!(it.state(), State::Lapsed { .. }));
        offline.chain(online.map(Player::team))
    }

    /// The players who are not present. Unlike the other lists, this has the newest first.
    pub fn archived(&self) -> impl ExactSizeIterator<Item = &Player> {
        self.archive.values().rev()
    }

    /// Everyone who has ever joined. It is too slow for a tick.
    pub fn everyone(&self) -> Vec<&Player> {
        in_order(self.present().chain(self.archive.values()))
    }

    /// The present players whose state `present` accepts, and the archived groups that `archived`
    /// accepts.
    fn select(
        &self,
        present: impl Fn(&State) -> bool,
        archived: impl Fn(&Group) -> bool,
    ) -> Vec<&Player> {
        in_order(self.unordered(present, archived))
    }

    fn unordered(
        &self,
        present: impl Fn(&State) -> bool,
        archived: impl Fn(&Group) -> bool,
    ) -> impl Iterator<Item = &Player> {
        let present = self.present().filter(move |player| present(player.state()));
        let groups = self.groups.iter().filter(move |(group, _)| archived(group));
        present.chain(groups.flat_map(|(_, ids)| ids).map(|id| &self.archive[id]))
    }
}

fn in_order<'a>(players: impl Iterator<Item = &'a Player>) -> Vec<&'a Player> {
    let mut players: Vec<_> = players.collect();
    players.sort_by_key(|player| player.id());
    players
}

// Changing who is where.
impl Players {
    pub(super) fn add(&mut self, id: PlayerId, name: Name, config: &WorldConfig) {
        self.by_name.insert(name.clone(), id);
        self.store(Player::new(id, name, config));
    }

    pub fn restore(&mut self, row: v1::Player) -> &Player {
        let player = Player::from_row(row);
        let id = player.id();
        self.by_name.insert(player.name().clone(), id);
        // The first save lists the downed, and it finds them among the unsaved.
        if player.state().open_down().is_some() {
            self.unsaved.insert(id);
        }
        self.store(player);
        &self[id]
    }

    /// Deletes a player who is [absent](State::Absent). Nothing may hold their id any more.
    pub(super) fn delete(&mut self, id: PlayerId) {
        if let Some(player) = self.archive.remove(&id) {
            self.by_name.remove(player.name());
            self.deleted.push(id);
            self.update_grid();
        }
    }

    /// The bots that have been removed since the last call, and not added again.
    pub fn take_removed_bots(&mut self) -> Vec<PlayerId> {
        let removed = std::mem::take(&mut self.removed_bots).into_iter();
        removed.filter(|id| self.archive.get(id).is_some_and(Player::is_removed_bot)).collect()
    }

    /// The players deleted since the last call.
    pub fn take_deleted(&mut self) -> Vec<PlayerId> {
        std::mem::take(&mut self.deleted)
    }

    pub fn set_team(&mut self, id: PlayerId, team: Name) {
        self.update(id, |player| player.team = team);
    }

    /// Makes a change to a player's state or team, which decide where they are kept.
    pub(super) fn update<T>(&mut self, id: PlayerId, change: impl FnOnce(&mut Player) -> T) -> T {
        let old_group = Group::of(&self[id]);
        let result = change(&mut self[id]);
        if let Some(group) = old_group {
            self.leave_group(id, &group);
        }
        if self.present.get(id).is_some_and(|player| player.state().is_present()) {
            return result;
        }
        if let Some(player) = self.present.remove(id).or_else(|| self.archive.remove(&id)) {
            self.store(player);
            self.unsaved.insert(id);
            self.touched.insert(id);
        }
        result
    }

    fn store(&mut self, player: Player) {
        let id = player.id();
        if player.state().is_present() {
            return self.present.insert(id, player);
        }
        if player.is_removed_bot() {
            self.removed_bots.insert(id);
        }
        if let Some(group) = Group::of(&player) {
            self.groups.entry(group).or_default().insert(id);
        }
        self.archive.insert(id, player);
    }

    fn leave_group(&mut self, id: PlayerId, group: &Group) {
        if let Some(ids) = self.groups.get_mut(group) {
            ids.remove(&id);
            if ids.is_empty() {
                self.groups.remove(group);
            }
        }
    }

    /// A present player, to move their body. Every tick does, so it is no new revision.
    pub fn moving(&mut self, id: PlayerId) -> Option<Moving<'_>> {
        self.present.get_mut_unrevised(id).map(Moving::new)
    }

    /// A present player, and the revision of all of them but their body.
    pub fn revision(&self, entity: EntityId) -> Option<(&Player, Revision)> {
        self.present.revision(PlayerId::unchecked(entity))
    }

    /// Gives every player a new revision, since the rules have changed.
    pub fn revise_all(&mut self) {
        self.present.revise_all();
    }

    /// Notes where every body stands, for [`Self::near`].
    pub fn update_grid(&mut self) {
        let bodies = self.present().filter(|player| player.state().has_body());
        self.grid = bodies.map(|player| (player.pos(), player.id())).collect();
    }

    pub fn begin_tick(&mut self) {
        self.touched.clear();
    }

    /// Everyone whom the latest tick may have changed.
    pub fn touched(&self) -> impl Iterator<Item = &Player> {
        self.present().chain(self.touched.iter().filter_map(|id| self.archive.get(id)))
    }

    /// Every player who may have changed since the last save, with `None` for a deleted player.
    pub fn unsaved(&self) -> impl Iterator<Item = (PlayerId, Option<&Player>)> {
        let archived = self.unsaved.iter().filter_map(|id| self.archive.get(id));
        let kept = self.present().chain(archived).map(|player| (player.id(), Some(player)));
        kept.chain(self.deleted.iter().map(|&id| (id, None)))
    }

    /// The players who have changed since the last call.
    pub fn take_changes(&mut self) -> impl Iterator<Item = &Player> {
        let archive = &self.archive;
        let unsaved = std::mem::take(&mut self.unsaved).into_iter();
        let archived = unsaved.filter_map(|id| archive.get(&id));
        // A player who has left the `present` table is archived, not deleted.
        self.present.take_changes().filter_map(|(_, player)| player).chain(archived)
    }
}

/// A player is deleted only once nothing holds their id, so a [`PlayerId`] always finds one.
impl Index<PlayerId> for Players {
    type Output = Player;

    fn index(&self, id: PlayerId) -> &Player {
        self.present.get(id).unwrap_or_else(|| &self.archive[&id])
    }
}

impl IndexMut<PlayerId> for Players {
    fn index_mut(&mut self, id: PlayerId) -> &mut Player {
        if let Some(player) = self.present.get_mut(id) {
            return player;
        }
        self.unsaved.insert(id);
        self.touched.insert(id);
        self.archive.get_mut(&id).expect("no id outlives its player")
    }
}
