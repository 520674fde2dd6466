//! What each timed action needs, and what it does when it completes.

use crate::Game;
use crate::config::{Cast, Rescuers};
use crate::life::{Life, Return};
use crate::player::Player;
use crate::stats::add_one;
use glam::DVec3;
use secondwind_protocol::Refusal::{self, *};
use secondwind_protocol::movement::EYES;
use secondwind_protocol::{
    Block, BlockPos, Blocks, DeathReason, EntityId, Event, Method, Name, Ticks, WorkKind, sight,
};

/// A timed action. Every id in it is a player's.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Task {
    Dig(BlockPos, Block),
    Revive(EntityId, Means),
    Treat(EntityId, Name),
    Finish(EntityId),
    /// Call a dead teammate back at a pad.
    Beacon(EntityId, BlockPos),
    Drag(EntityId),
}

/// How a revive is done.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Means {
    Hands,
    Item(Name),
    /// The rescuer's class's cast.
    Skill,
    Stone(BlockPos),
    /// The patient's own self-revive.
    Kit,
}

/// What a revive takes and gives.
struct Terms {
    ticks: Ticks,
    item: Option<Name>,
    range: f64,
    method: Method,
    health: Option<f64>,
}

pub(crate) fn require(holds: bool, otherwise: Refusal) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(otherwise) }
}

impl Task {
    pub fn kind(&self) -> WorkKind {
        match self {
            Task::Dig(..) => WorkKind::Dig,
            Task::Revive(_, Means::Kit) => WorkKind::SelfRevive,
            Task::Revive(..) => WorkKind::Revive,
            Task::Treat(..) => WorkKind::Treat,
            Task::Finish(_) => WorkKind::Finish,
            Task::Beacon(..) => WorkKind::Beacon,
            Task::Drag(_) => WorkKind::Drag,
        }
    }

    pub fn patient(&self) -> Option<EntityId> {
        match *self {
            Task::Dig(..) => None,
            Task::Revive(id, _) | Task::Treat(id, _) | Task::Beacon(id, _) => Some(id),
            Task::Finish(id) | Task::Drag(id) => Some(id),
        }
    }
}

impl Player {
    /// Whether they are on their feet to act.
    pub(crate) fn check_able(&self) -> Result<(), Refusal> {
        match self.life {
            Life::Alive => Ok(()),
            Life::Downed(_) => Err(Downed),
            Life::Dead(_) | Life::Duelling { .. } => Err(Dead),
        }
    }
}

impl Game {
    /// Whether `actor` may do `task` now, and how long all of it takes.
    pub(crate) fn check(&self, actor: EntityId, task: &Task) -> Result<Ticks, Refusal> {
        let rules = &self.world.rules;
        let Some(player) = self.players.get(actor) else {
            let (&Task::Finish(victim), Some(npc)) = (task, self.npcs.get(actor)) else {
                return Err(NotAllowed);
            };
            return self.check_finish(npc.pos(), victim, rules.finisher.by_npcs);
        };
        if task.kind() != WorkKind::SelfRevive {
            player.check_able()?;
        }
        let in_range = |place| self.check_range(player.pos(), place, rules.revive.range.get());
        match *task {
            Task::Dig(cell, block) => {
                self.check_reach(player, cell)?;
                require(self.terrain.block(cell) == block && !block.is_free(), NoTarget)?;
                require(block != Block::Bedrock, NotAllowed)?;
                Ok(rules.player.break_seconds.ticks())
            }
            Task::Revive(patient, ref means) => {
                self.check_revive(player, &self.players[patient], means)
            }
            Task::Treat(patient, ref item) => {
                let treatment = self.world.item(item).treatment.as_ref().ok_or(NotAllowed)?;
                let body = &self.players[patient];
                require(body.stands() || body.down().is_some(), NoTarget)?;
                require(
                    self.round.revives_work() || treatment.resilience.is_none(),
                    RevivesDisabled,
                )?;
                require(player.inventory.has(item), NoItem)?;
                in_range(body.rescue_point())?;
                self.check_patient(patient, treatment)?;
                Ok(treatment.seconds.ticks())
            }
            Task::Finish(victim) => {
                let allowed = rules.finisher.by_players && self.players[victim].team != player.team;
                self.check_finish(player.pos(), victim, allowed)
            }
            Task::Beacon(patient, pad) => {
                let dead = &self.players[patient];
                let waits = matches!(dead.life, Life::Dead(Return::Beacon));
                require(waits && !self.round.is_over(), NotAllowed)?;
                require(dead.team == player.team, NotTeammate)?;
                require(dead.is_online() && self.free_pads().any(|free| free == pad), NoTarget)?;
                in_range(pad.feet())?;
                Ok(rules.beacon.seconds.ticks())
            }
            Task::Drag(patient) => {
                let body = &self.players[patient];
                require(rules.down.drag_percent.get() > 0.0, NotAllowed)?;
                require(body.down().is_some(), NotDowned)?;
                require(body.team == player.team, NotTeammate)?;
                in_range(body.pos())?;
                Ok(Ticks::ZERO)
            }
        }
    }

    fn check_revive(
        &self,
        rescuer: &Player,
        patient: &Player,
        means: &Means,
    ) -> Result<Ticks, Refusal> {
        let rules = &self.world.rules;
        require(self.round.revives_work(), RevivesDisabled)?;
        require(rules.revive.by != Rescuers::Nobody, NotAllowed)?;
        let terms = self.terms(rescuer, means).ok_or(NotAllowed)?;
        let down = patient.down().ok_or(NotDowned)?;
        require(rules.revive.by == Rescuers::Anyone || rescuer.team == patient.team, NotTeammate)?;
        require(*means != Means::Kit || rescuer.self_revives_left(rules) > 0, NoCharges)?;
        require(terms.item.is_none_or(|item| rescuer.inventory.has(&item)), NoItem)?;
        require(*means != Means::Skill || rescuer.effects.cast_ready <= self.now, Cooldown)?;
        match *means {
            Means::Kit => {}
            Means::Stone(cell) if down.stone == Some(cell) => self.check_reach(rescuer, cell)?,
            Means::Stone(_) => return Err(NoTarget),
            _ => self.check_range(rescuer.pos(), patient.rescue_point(), terms.range)?,
        }
        Ok(terms.ticks)
    }

    /// `None` if the rules have no such revive for this rescuer.
    fn terms(&self, rescuer: &Player, means: &Means) -> Option<Terms> {
        let rules = &self.world.rules;
        let range = rules.revive.range.get();
        let terms = |method, ticks, item| Terms { method, ticks, item, range, health: None };
        Some(match means {
            Means::Hands => {
                let item = rules.revive.item.get().map(|item| item.get().clone());
                terms(Method::Channel, rules.revive.channel_seconds.nonzero()?, item)
            }
            Means::Item(item) => {
                let own = self.world.item(item).revive.as_ref()?;
                let health = Some(own.health_percent.of(rules.player.health.get()));
                Terms { health, ..terms(Method::Item, own.seconds.ticks(), Some(item.clone())) }
            }
            Means::Skill => {
                let cast = self.cast_of(rescuer)?;
                Terms {
                    range: cast.range.get(),
                    ..terms(Method::Skill, cast.seconds.ticks(), None)
                }
            }
            Means::Stone(_) => {
                terms(Method::Gravestone, rules.down.gravestone_seconds.ticks(), None)
            }
            Means::Kit => {
                let item = rules.self_revive.item.get()?.get().clone();
                terms(Method::SelfRevive, rules.self_revive.seconds.ticks(), Some(item))
            }
        })
    }

    fn check_finish(&self, from: DVec3, victim: EntityId, allowed: bool) -> Result<Ticks, Refusal> {
        let (rules, victim) = (&self.world.rules, &self.players[victim]);
        require(allowed && !rules.medical.enabled, NotAllowed)?;
        require(victim.down().is_some(), NotDowned)?;
        self.check_range(from, victim.pos(), rules.revive.range.get())?;
        Ok(rules.finisher.windup_seconds.ticks())
    }

    /// Whether a body at `from` is near enough to one at `to`, and can see it.
    pub(crate) fn check_range(&self, from: DVec3, to: DVec3, range: f64) -> Result<(), Refusal> {
        require(from.distance(to) <= range && sight::sees(&self.terrain, from, to), OutOfReach)
    }

    /// Whether a player can break or place at `cell`.
    pub(crate) fn check_reach(&self, player: &Player, cell: BlockPos) -> Result<(), Refusal> {
        require(cell.in_bounds(self.terrain.border()), OutOfBounds)?;
        let reach = self.world.rules.player.reach.get();
        require((player.pos() + EYES).distance(cell.centre()) <= reach, OutOfReach)
    }

    pub(crate) fn cast_of(&self, player: &Player) -> Option<&Cast> {
        self.world.classes.get(&**player.class(&self.world.rules)?)?.revive.as_ref()
    }

    pub(crate) fn free_pads(&self) -> impl Iterator<Item = BlockPos> {
        self.world
            .pads
            .iter()
            .map(|pad| pad.get())
            .filter(|pad| !self.round.pads_used.contains(pad))
    }

    /// Carries out a task that has just passed its check.
    pub(crate) fn complete(&mut self, actor: EntityId, task: Task) {
        let world = self.world.clone();
        match task {
            Task::Dig(cell, block) => {
                self.terrain.set(cell, Block::Air);
                let item: Name = block.to_string().into();
                if world.has_item(&item) && self.players[actor].inventory.add(&world, &item, 1) > 0
                {
                    self.drop_items(&item, 1, cell.feet(), None);
                }
            }
            Task::Revive(patient, means) => {
                let Some(terms) = self.terms(&self.players[actor], &means) else { return };
                let cooldown = self.cast_of(&self.players[actor]).map(|cast| cast.cooldown_seconds);
                let rescuer = &mut self.players[actor];
                terms.item.iter().for_each(|item| rescuer.inventory.spend(item));
                match (means, cooldown) {
                    (Means::Kit, _) => add_one(&mut rescuer.this_round.self_revives_used),
                    (Means::Skill, Some(wait)) => {
                        rescuer.effects.cast_ready = self.now + wait.ticks()
                    }
                    _ => {}
                }
                self.revive(patient, Some(actor), terms.method, terms.health);
            }
            Task::Treat(patient, item) => {
                let Some(treatment) = &world.item(&item).treatment else { return };
                self.players[actor].inventory.spend(&item);
                let (player, by) = (self.label(patient), self.label(actor));
                self.tell_team(patient, Some(actor), Event::Treated { player, by, item });
                self.treat(patient, actor, treatment);
            }
            Task::Finish(victim) => {
                self.die(victim, DeathReason::Finished, None);
                let (points, target) = (world.rules.finisher.points.get(), self.label(victim));
                if let Some(scorer) = self.players.get_mut(actor).filter(|_| points > 0) {
                    scorer.this_round.points = scorer.this_round.points.saturating_add(points);
                    let player = scorer.name.clone();
                    self.announce(Event::Scored { player, target, points });
                }
            }
            Task::Beacon(patient, pad) => {
                self.round.pads_used.push(pad);
                self.respawn(patient, Some(pad.feet()));
            }
            Task::Drag(_) => {}
        }
    }
}
