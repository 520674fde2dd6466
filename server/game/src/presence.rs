//! Joining, leaving and admission. Reconnecting never improves a player's state.

use crate::Game;
use crate::config::OnDisconnect;
use crate::inventory::Inventory;
use crate::life::{Life, Return};
use crate::player::{Player, ThisRound};
use crate::stats::add_one;
use glam::DVec3;
use secondwind_protocol::{DeathReason, EntityId, Event, Name, Refusal, Tick};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Presence {
    Online,
    /// Disconnected, but the body is still in the world and its time runs.
    Lingering {
        since: Tick,
    },
    /// Disconnected and out of the world. The body's time stands still.
    Away {
        since: Tick,
    },
}

/// A player's part in the present round. Without rounds, everyone who has joined holds a place.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Seat {
    None,
    /// Asked for a place and got none.
    Watching,
    Held,
    /// Stayed away for longer than the reservation. The place is used up, and the body gone.
    Lapsed,
}

impl Game {
    pub(crate) fn join(&mut self, name: &Name) {
        let id = self.player_id(name).unwrap_or_else(|| self.enrol(name));
        self.leave(id);
        self.announce(Event::Joined { player: name.clone() });
        let player = &mut self.players[id];
        let was = std::mem::replace(&mut player.presence, Presence::Online);
        // The new connection's inputs need a teleport to count from. A fall goes on as it was.
        player.teleport = player.teleport.wrapping_add(1);
        if let Presence::Away { since } = was {
            self.players[id].postpone(since, since.until(self.now));
            match (self.players[id].down(), self.world.rules.down.on_disconnect) {
                (None, _) => {}
                (Some(_), OnDisconnect::DieOnReturn) => self.die(id, DeathReason::Rejoined, None),
                (Some(_), _) => self.bury(id),
            }
        }
        self.open_round();
        match self.players[id].seat {
            Seat::None | Seat::Watching => drop(self.admit(id)),
            Seat::Held | Seat::Lapsed => self.players[id].seat = Seat::Held,
        }
    }

    pub(crate) fn leave(&mut self, id: EntityId) {
        let now = self.now;
        if !self.players[id].is_online() {
            return;
        }
        self.players[id].presence = Presence::Lingering { since: now };
        self.announce(Event::Left { player: self.label(id) });
        self.abandon_channel(id);
        match (&self.players[id].life, self.world.rules.down.on_disconnect) {
            (Life::Downed(_), OnDisconnect::Die) => self.die(id, DeathReason::Disconnected, None),
            (Life::Downed(_), OnDisconnect::DieOnReturn | OnDisconnect::Pause) => {
                self.end_channels_around(id);
                self.unbury(id);
                self.players[id].presence = Presence::Away { since: now };
                self.report.save_now = true;
            }
            (Life::Duelling { .. }, _) => self.lose_duel(id),
            _ => {}
        }
        self.settle(id);
    }

    /// Takes a disconnected player out of the world, unless a round or a down keeps them in it.
    pub(crate) fn settle(&mut self, id: EntityId) {
        let player = &self.players[id];
        let reserved = self.world.rules.round.enabled && player.seat == Seat::Held;
        if matches!(player.presence, Presence::Lingering { .. })
            && !reserved
            && player.down().is_none()
        {
            self.end_channels_around(id);
            self.players[id].presence = Presence::Away { since: self.now };
        }
    }

    pub(crate) fn lapse_reservations(&mut self) {
        let (now, reserve) = (self.now, self.world.rules.admission.reserve_seconds.ticks());
        let overdue = |player: &Player| match player.presence {
            Presence::Online => false,
            Presence::Lingering { since } | Presence::Away { since } => {
                player.seat == Seat::Held && since + reserve <= now
            }
        };
        if self.world.rules.round.enabled {
            for id in self.players.ids(overdue) {
                self.players[id].seat = Seat::Lapsed;
                // A down is a debt: waiting it out must cost what dying does.
                match self.players[id].life {
                    Life::Downed(_) => self.die(id, DeathReason::Disconnected, None),
                    _ => self.remove_body(id),
                }
                self.settle(id);
            }
        }
    }

    /// Gives a player a place and a new body, or else tells them to watch.
    pub(crate) fn admit(&mut self, id: EntityId) -> bool {
        if let Some(team) = self.smallest_team() {
            self.players[id].team = team;
        }
        let places = self.world.rules.admission.places.get();
        let full = self.world.rules.round.enabled && places > 0 && self.round.places_used >= places;
        if full || self.round.is_over() || self.round.is_wiped(&self.players[id].team) {
            self.refuse(id, "join", Refusal::RoundFull);
            self.players[id].seat = Seat::Watching;
            return false;
        }
        add_one(&mut self.round.places_used);
        let player = &mut self.players[id];
        (player.seat, player.this_round) = (Seat::Held, ThisRound::default());
        (player.inventory, _) = Inventory::issued(&self.world);
        self.stand_up(id, self.spawn_of(id));
        true
    }

    /// Ends a player's part in a round that is over.
    pub(crate) fn unseat(&mut self, id: EntityId) {
        self.lose_duel(id);
        self.players[id].seat = Seat::None;
        if matches!(self.players[id].life, Life::Downed(_)) {
            self.remove_body(id);
        }
        self.transition(id, Life::Dead(Return::Never));
        self.players[id].inventory = Inventory::default();
        self.settle(id);
    }

    /// The latest checkpoint, or else the team's spawn, or else the world's.
    pub(crate) fn spawn_of(&self, id: EntityId) -> DVec3 {
        let mut reached = self.world.stages.iter().take(self.round.progress.stage + 1).rev();
        let team = self.world.teams.iter().find(|team| *team.name.get() == self.players[id].team);
        let spawn = reached.find_map(|stage| stage.spawn).or(team.and_then(|team| team.spawn));
        spawn.unwrap_or(self.world.spawn).get()
    }

    fn enrol(&mut self, name: &Name) -> EntityId {
        let id = self.new_id();
        self.players.insert(id, Player::new(id, name.clone(), &self.world));
        self.names.insert(name.clone(), id);
        id
    }

    fn smallest_team(&self) -> Option<Name> {
        let members =
            self.players.iter().filter(|player| player.seat == Seat::Held && !player.is_away());
        let mut sizes = std::collections::BTreeMap::<&Name, u32>::new();
        if !self.world.teams.is_empty() {
            members.for_each(|player| *sizes.entry(&player.team).or_default() += 1);
        }
        let teams = self.world.teams.iter().map(|team| team.name.get());
        teams.min_by_key(|&team| (self.round.is_wiped(team), sizes.get(team))).cloned()
    }
}
