//! All that the game keeps about one player.

use crate::config::{OnDisconnect, Rules, WorldConfig};
use crate::inventory::Inventory;
use crate::life::{Down, Life, Return};
use crate::medical::Vitals;
use crate::motion::Figure;
use crate::presence::{Presence, Seat};
use crate::stats::Stats;
use glam::DVec3;
use secondwind_protocol::{EntityId, Name, PlayerOption, Tick, Ticks};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The team of those who have been given no other.
pub(crate) const DEFAULT_TEAM: &str = "players";

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Player {
    pub id: EntityId,
    pub name: Name,
    pub team: Name,
    /// One that an operator gave, in place of `player.class`.
    pub class: Option<Name>,
    pub options: BTreeSet<PlayerOption>,
    pub stats: Stats,

    pub presence: Presence,
    pub seat: Seat,
    pub life: Life,

    pub figure: Figure,
    /// The number of the latest teleport.
    pub teleport: u32,
    pub health: f64,
    pub vitals: Vitals,
    pub inventory: Inventory,
    pub effects: Effects,
    pub this_life: ThisLife,
    pub this_round: ThisRound,
    /// Whether the last input asked for a move that the downed may not make.
    #[serde(skip)]
    pub straining: bool,
}

/// Timers on a body. Death clears them all.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Effects {
    pub invulnerable_until: Tick,
    pub wounded_until: Tick,
    pub attack_ready: Tick,
    pub cast_ready: Tick,
    /// When a revive's health arrives, and what it raises health to.
    pub heal: Option<(Tick, f64)>,
}

/// What a respawn forgets.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct ThisLife {
    pub downs: u32,
    pub second_chances_used: u32,
}

/// What a new round forgets.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct ThisRound {
    pub self_revives_used: u32,
    pub points: u32,
    pub duelled: bool,
}

impl Player {
    /// Someone who has an account, but no body yet.
    pub fn new(id: EntityId, name: Name, world: &WorldConfig) -> Self {
        Self {
            id,
            name,
            team: DEFAULT_TEAM.into(),
            class: None,
            options: BTreeSet::new(),
            stats: Stats::default(),
            presence: Presence::Away { since: Tick(0) },
            seat: Seat::None,
            life: Life::Dead(Return::Never),
            figure: Figure::at(world.spawn.get()),
            teleport: 0,
            health: 0.0,
            vitals: Vitals::default(),
            inventory: Inventory::default(),
            effects: Effects::default(),
            this_life: ThisLife::default(),
            this_round: ThisRound::default(),
            straining: false,
        }
    }

    pub fn pos(&self) -> DVec3 {
        self.figure.body.pos
    }

    /// Moves the body at once. Inputs that the client made before hearing of it are dropped.
    pub fn teleport_to(&mut self, pos: DVec3) {
        self.figure.place(pos);
        self.teleport = self.teleport.wrapping_add(1);
    }

    pub fn is_online(&self) -> bool {
        self.presence == Presence::Online
    }

    /// Whether they have a body in the world, connected or not.
    pub fn has_body(&self) -> bool {
        !self.is_away() && !matches!(self.life, Life::Dead(_))
    }

    pub fn is_away(&self) -> bool {
        matches!(self.presence, Presence::Away { .. })
    }

    /// Whether they are alive and in the world.
    pub fn stands(&self) -> bool {
        !self.is_away() && matches!(self.life, Life::Alive)
    }

    /// Their down, if they are lying in the world or in limbo.
    pub fn down(&self) -> Option<&Down> {
        match &self.life {
            Life::Downed(down) if !self.is_away() => Some(down),
            _ => None,
        }
    }

    pub fn down_mut(&mut self) -> Option<&mut Down> {
        if let Life::Downed(down) = &mut self.life { Some(down) } else { None }
    }

    pub fn in_limbo(&self) -> bool {
        self.down().is_some_and(|down| down.limbo.is_some())
    }

    /// Where someone must go to help them.
    pub fn rescue_point(&self) -> DVec3 {
        self.down().and_then(Down::grave).unwrap_or(self.pos())
    }

    pub fn class<'a>(&'a self, rules: &'a Rules) -> Option<&'a Name> {
        self.class.as_ref().or(rules.player.class.get().map(|class| class.get()))
    }

    pub fn has_option(&self, option: PlayerOption, rules: &Rules) -> bool {
        rules.accessibility.allowed && self.options.contains(&option)
    }

    pub fn self_revives_left(&self, rules: &Rules) -> u32 {
        rules.self_revive.charges.get().saturating_sub(self.this_round.self_revives_used)
    }

    pub fn second_chances_left(&self, rules: &Rules) -> u32 {
        rules.second_chance.charges.get().saturating_sub(self.this_life.second_chances_used)
    }

    /// The tick that the body's timers count from. It stands still while the body is away.
    pub fn clock(&self, now: Tick) -> Tick {
        if let Presence::Away { since } = self.presence { since } else { now }
    }

    /// Whether they are down and may yet get up, even if their body has left the world for now.
    pub fn awaits_help(&self, rules: &Rules) -> bool {
        let doomed = self.is_away() && rules.down.on_disconnect == OnDisconnect::DieOnReturn;
        matches!(self.life, Life::Downed(_)) && !doomed
    }

    /// Puts every timer on the body back by the time that it spent out of the world.
    pub fn postpone(&mut self, since: Tick, by: Ticks) {
        let Effects { invulnerable_until, wounded_until, attack_ready, cast_ready, heal } =
            &mut self.effects;
        let down = if let Life::Downed(down) = &mut self.life { Some(down) } else { None };
        let timers = [invulnerable_until, wounded_until, attack_ready, cast_ready]
            .into_iter()
            .chain(heal.as_mut().map(|(due, _)| due))
            .chain(down.and_then(|down| down.timer.as_mut()).map(|timer| &mut timer.ends));
        timers.filter(|ends| **ends > since).for_each(|ends| *ends = *ends + by);
    }
}
