//! The life cycle. Every mode is this one state machine; only the keys differ.
//!
//! ```text
//!            go_down                 die
//!   Alive ────────────▶ Downed ────────────▶ Dead ◀───▶ Duelling
//!    ▲ ▲ │ ◀────────────            ▲         │
//!    │ │ │    revive                │         │
//!    │ │ └──────────────────────────┘         │
//!    │ │               die                    │
//!    │ └──────────────────────────────────────┘
//!    │                 respawn
//!  a new body
//! ```
//!
//! Every change of state goes through [`Game::transition`], which ends the down and every timed
//! action that depended on the old state. So no exit can forget its clean-up, and a down has
//! exactly one outcome: `revived`, `died`, or `removed` when the round is over.

use crate::config::{LostItems, Respawn};
use crate::damage::Blow;
use crate::gravestone::Limbo;
use crate::player::{Effects, Player, ThisLife};
use crate::presence::Seat;
use crate::stats::add_one;
use crate::{Game, medical::Vitals};
use glam::DVec3;
use secondwind_protocol::{
    BlockPos, Cause, DeathReason, EntityId, Event, LifeState, Method, PlayerOption, Tick, Ticks,
};
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Life {
    Alive,
    Downed(Box<Down>),
    Dead(Return),
    /// Dead, but with a body to fight for a return with.
    Duelling {
        opponent: EntityId,
        ends: Tick,
    },
}

/// One down. It owns all that must go when it ends.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Down {
    pub since: Tick,
    /// The hit that caused it, which a death will name.
    pub blow: Blow,
    pub fell_at: DVec3,
    pub timer: Option<Timer>,
    /// What is left of `down.health`.
    pub pool: Option<f64>,
    /// The share of a revive, from 0 to 1, kept from an interrupted try.
    pub progress: f64,
    pub stone: Option<BlockPos>,
    pub limbo: Option<Limbo>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Timer {
    pub ends: Tick,
    pub total: Ticks,
}

/// How a dead player comes back.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Return {
    At(Tick),
    Beacon,
    /// By a duel, or on this tick if there is nobody to fight.
    Duel(Tick),
    Never,
}

impl Life {
    pub fn state(&self) -> LifeState {
        match self {
            Life::Alive => LifeState::Alive,
            Life::Downed(_) => LifeState::Downed,
            Life::Dead(_) | Life::Duelling { .. } => LifeState::Dead,
        }
    }
}

impl Game {
    /// Alive → Downed.
    pub(crate) fn go_down(&mut self, id: EntityId, blow: Blow) {
        let (now, rules) = (self.now, &self.world.rules);
        let player = &mut self.players[id];
        let timer = rules.down.seconds.nonzero().map(|first| {
            let repeats = f64::from(player.this_life.downs);
            let mut factor = libm::pow(rules.down.repeat_timer_percent.share(), repeats);
            if player.has_option(PlayerOption::ExtendedBleedOut, rules) {
                factor *= rules.accessibility.bleed_out_factor.get();
            }
            let total = first.scaled(factor).max(Ticks(1));
            Timer { ends: now + total, total }
        });
        let pool =
            Some(rules.down.health.get()).filter(|&pool| pool > 0.0 && !rules.medical.enabled);
        add_one(&mut player.this_life.downs);
        player.effects.heal = None;

        let (fell_at, (stone, limbo)) = (player.pos(), (None, None));
        let (Blow { cause, by }, DVec3 { x, y, z }) = (blow.clone(), fell_at);
        let event = Event::Downed { player: player.name.clone(), cause, by, x, y, z };
        self.tell_team(id, self.player_named(&blow.by), event);
        let down = Down { since: now, blow, fell_at, timer, pool, progress: 0.0, stone, limbo };
        self.transition(id, Life::Downed(Box::new(down)));
        self.bury(id);
    }

    /// Downed → Alive. `health` is what a revive that has its own result gives.
    pub(crate) fn revive(
        &mut self,
        id: EntityId,
        by: Option<EntityId>,
        method: Method,
        health: Option<f64>,
    ) {
        let Life::Downed(down) = &self.players[id].life else { return };
        let (player, seconds) = (self.label(id), down.since.until(self.now).seconds());
        self.announce(Event::Revived { player, by: by.map(|by| self.label(by)), method, seconds });
        self.transition(id, Life::Alive);

        let world = self.world.clone();
        let (rules, player) = (&world.rules.revive, &mut self.players[id]);
        let now = player.clock(self.now);
        let until = |span: Option<Ticks>| span.map_or(Tick(0), |span| now + span);
        player.effects.invulnerable_until = until(rules.invulnerable_seconds.nonzero());
        player.effects.wounded_until = until(rules.wounded_seconds.nonzero());
        if rules.refill {
            (player.effects.attack_ready, player.effects.cast_ready) = (now, now);
            player.inventory.refill(&world);
        }
        player.vitals.knocked_out = false;
        if method != Method::Woke {
            player.vitals.restore();
            let health = health.unwrap_or(rules.health_percent.of(world.rules.player.health.get()));
            match rules.heal_delay_seconds.nonzero() {
                Some(delay) => player.effects.heal = Some((now + delay, health)),
                None => self.raise_health(id, health, by),
            }
        }
        self.set_down_safely(id);
        self.settle(id);
    }

    /// Alive or Downed → Dead: the one route, whatever the reason. Nothing can block it, and it
    /// does nothing to someone who is dead already. `blow` is used only if there is no down's.
    pub(crate) fn die(&mut self, id: EntityId, reason: DeathReason, blow: Option<Blow>) {
        let player = &self.players[id];
        let Blow { cause, by } = match &player.life {
            Life::Alive => blow.unwrap_or(Blow { cause: Cause::Admin, by: None }),
            Life::Downed(down) => down.blow.clone(),
            Life::Dead(_) | Life::Duelling { .. } => return,
        };
        let (name, team) = (player.name.clone(), player.team.clone());
        self.transition(id, Life::Dead(self.way_back(id)));
        self.apply_losses(id);
        self.round.count_death(team);
        self.announce(Event::Died { player: name, cause, by, reason });
        self.settle(id);
    }

    /// Takes a body out of the game with no death, so no losses and no life spent.
    pub(crate) fn remove_body(&mut self, id: EntityId) {
        if self.players[id].life.state() != LifeState::Dead {
            self.announce(Event::Removed { player: self.label(id) });
            self.transition(id, Life::Dead(self.way_back(id)));
            self.settle(id);
        }
    }

    /// Dead → Alive, near `at` or else at the player's spawn.
    pub(crate) fn respawn(&mut self, id: EntityId, at: Option<DVec3>) {
        let point = self.world.rules.death.respawn_point.get().map(|point| point.get());
        self.stand_up(id, at.or(point).unwrap_or_else(|| self.spawn_of(id)));
        self.announce(Event::Respawned { player: self.label(id) });
    }

    /// Begins a life.
    pub(crate) fn stand_up(&mut self, id: EntityId, near: DVec3) {
        self.transition(id, Life::Alive);
        let (pos, rules) = (self.terrain.nearest_safe(near), &self.world.rules);
        let player = &mut self.players[id];
        player.teleport_to(pos);
        player.figure.refresh();
        (player.health, player.this_life) = (rules.player.health.get(), ThisLife::default());
        if !rules.round.enabled {
            player.this_round.self_revives_used = 0;
        }
    }

    /// The only place where a player's state changes.
    pub(crate) fn transition(&mut self, id: EntityId, next: Life) {
        self.end_channels_around(id);
        self.unbury(id);
        let player = &mut self.players[id];
        if let Life::Dead(_) = next {
            (player.health, player.effects, player.vitals) =
                (0.0, Effects::default(), Vitals::default());
        }
        player.life = next;
        self.report.save_now = true;
    }

    fn way_back(&self, id: EntityId) -> Return {
        let (rules, player) = (&self.world.rules, &self.players[id]);
        // Never on the tick of the death, which must be judged first: it may have wiped the team.
        let after = |wait: Ticks| self.now + wait.max(Ticks(1));
        match rules.death.respawn {
            _ if self.round.is_wiped(&player.team) => Return::Never,
            Respawn::Timer => Return::At(after(rules.death.respawn_seconds.ticks())),
            Respawn::Beacon => Return::Beacon,
            Respawn::Duel if player.this_round.duelled && rules.round.enabled => Return::Never,
            Respawn::Duel => Return::Duel(after(rules.duel.wait_seconds.ticks())),
            Respawn::Never => Return::Never,
        }
    }

    /// Without rounds there is no next one, so the dead must not wait on rules that have gone.
    pub(crate) fn reschedule_the_stranded(&mut self) {
        let waits = |player: &Player| {
            player.seat == Seat::Held
                && matches!(player.life, Life::Dead(Return::Beacon | Return::Never))
        };
        if !self.world.rules.round.enabled {
            for id in self.players.ids(waits) {
                self.transition(id, Life::Dead(self.way_back(id)));
            }
        }
    }

    fn apply_losses(&mut self, id: EntityId) {
        let world = self.world.clone();
        for loss in self.players[id].inventory.take_losses(&world) {
            let (player, item, count) = (self.label(id), loss.item.clone(), loss.count);
            self.tell_team(
                id,
                None,
                Event::Lost { player, item, count, durability: loss.durability },
            );
            if count > 0 && world.rules.death.lost_items == LostItems::Drop {
                self.drop_items(&loss.item, count, self.players[id].pos(), None);
            }
        }
    }

    /// The give-up phase. Someone revived earlier in the tick has nothing to give up.
    pub(crate) fn give_up(&mut self) {
        for id in std::mem::take(&mut self.giving_up) {
            if self.players[id].down().is_some() {
                self.die(id, DeathReason::GaveUp, None);
            }
        }
    }

    /// The timer phase: delayed heals, bleed-outs and reservations.
    pub(crate) fn expire_timers(&mut self) {
        let now = self.now;
        for id in self.players.ids(|player| player.effects.heal.is_some() && player.stands()) {
            if let Some((_, to)) = self.players[id].effects.heal.take_if(|(due, _)| *due <= now) {
                self.raise_health(id, to, None);
            }
        }
        for id in self.players.ids(|player| player.down().is_some()) {
            let paused = self.timer_is_paused(id);
            let down = self.players[id].down_mut();
            let Some(timer) = down.and_then(|down| down.timer.as_mut()) else { continue };
            timer.ends = timer.ends + Ticks(paused.into());
            if timer.ends <= now {
                self.die(id, DeathReason::Timeout, None);
            }
        }
        self.lapse_reservations();
    }

    /// The respawn phase. Someone who is offline comes back when they do.
    pub(crate) fn respawn_the_due(&mut self) {
        let now = self.now;
        let due = |life: &Life| matches!(life, Life::Dead(Return::At(due)) if *due <= now);
        if !self.round.is_over() {
            for id in self.players.ids(|player| player.is_online() && due(&player.life)) {
                self.respawn(id, None);
            }
        }
    }
}
