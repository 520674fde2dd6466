//! The damage pipeline: gather → filter → lethal decision → apply → react.
//!
//! Anything that hurts only adds a [`Hit`]. They are all dealt in one phase, by one function.

use crate::config::WhenAlone;
use crate::life::Life;
use crate::stats::add_one;
use crate::{Audience, Game};
use secondwind_protocol::{BodyZone, Cause, DeathReason, EntityId, Event, Interruption, Name};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug)]
pub(crate) struct Hit {
    pub target: EntityId,
    pub amount: f64,
    pub cause: Cause,
    pub zone: BodyZone,
    /// The attacker, with a label that outlasts an NPC who dies before the hit lands.
    pub by: Option<(EntityId, Name)>,
}

/// What is remembered of a hit, for a death to name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Blow {
    pub cause: Cause,
    pub by: Option<Name>,
}

/// What a hit that would empty a standing player's health does.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Death,
    SecondChance,
    Down,
    /// Medical rules: it wounds, and cannot kill.
    Protected,
}

impl Hit {
    /// Whether it is a strike, a shot or a blast: what armour stops and what makes a wound bleed.
    pub fn is_violent(&self) -> bool {
        matches!(self.cause, Cause::Melee | Cause::Projectile | Cause::Explosion)
    }

    pub fn blow(&self) -> Blow {
        Blow { cause: self.cause, by: self.by.as_ref().map(|(_, label)| label.clone()) }
    }

    pub fn attacker(&self) -> Option<EntityId> {
        self.by.as_ref().map(|&(id, _)| id)
    }
}

impl Game {
    pub(crate) fn deal_damage(&mut self) {
        let mut hits = std::mem::take(&mut self.hits);
        hits.sort_by_key(|hit| hit.target);
        for hit in hits {
            let hit = Hit { amount: self.filter(&hit), ..hit };
            if hit.amount > 0.0 {
                let (Blow { cause, by }, amount) = (hit.blow(), hit.amount);
                let event = Event::Damaged { target: self.label(hit.target), amount, cause, by };
                self.tell(Audience::Parties(Some(hit.target), hit.attacker()), event);
                match self.players.get(hit.target) {
                    Some(_) => self.hurt_player(&hit),
                    None => self.hurt_npc(&hit),
                }
                self.shake(hit.target, Interruption::Damaged);
            }
        }
    }

    /// Whether the rules let one body hurt another at all. Shots pass through those they cannot.
    pub(crate) fn may_hurt(&self, attacker: EntityId, target: EntityId) -> bool {
        let rules = &self.world.rules.combat;
        let opponent = |id| match self.players.get(id)?.life {
            Life::Duelling { opponent, .. } => Some(opponent),
            _ => None,
        };
        match (self.players.get(attacker), self.players.get(target)) {
            _ if attacker == target => true,
            _ if opponent(attacker).or(opponent(target)).is_some() => {
                opponent(attacker) == Some(target)
            }
            (Some(attacker), Some(target)) => {
                rules.pvp && (rules.friendly_fire || attacker.team != target.team)
            }
            (None, None) => false,
            _ => true,
        }
    }

    /// How much of a hit gets through.
    fn filter(&self, hit: &Hit) -> f64 {
        let rules = &self.world.rules;
        if hit.attacker().is_some_and(|attacker| !self.may_hurt(attacker, hit.target)) {
            return 0.0;
        }
        // Timers expire after this phase, so an effect still holds on its last tick.
        let attacker = hit.attacker().and_then(|id| self.players.get(id));
        let wounded = attacker.is_some_and(|attacker| self.now <= attacker.effects.wounded_until);
        let weakness =
            if wounded { rules.revive.wounded_damage_percent.of(hit.amount) } else { 0.0 };
        let amount = hit.amount - weakness;

        let Some(player) = self.players.get(hit.target) else {
            return self.npcs.get(hit.target).map_or(0.0, |_| amount);
        };
        let numb = player.down().is_some_and(|down| {
            down.pool.is_none() && !rules.medical.enabled && hit.cause != Cause::Void
        });
        if !player.has_body() || numb || self.now <= player.effects.invulnerable_until {
            return 0.0;
        }
        let armour = if hit.is_violent() { player.inventory.protection(&self.world) } else { 0.0 };
        amount - amount * armour / 100.0
    }

    /// The lethal decision. It spends at most one thing.
    fn decide(&self, hit: &Hit) -> Verdict {
        let (rules, player) = (&self.world.rules, &self.players[hit.target]);
        let downs_used_up = (1..=player.this_life.downs).contains(&rules.down.max_per_life.get());
        let alone = || {
            let mut others = self.players.iter().filter(|other| other.id != player.id);
            !others.any(|other| other.team == player.team && other.is_online() && other.stands())
        };
        if rules.down.skip_causes.contains(&hit.cause) {
            Verdict::Death
        } else if rules.medical.enabled {
            Verdict::Protected
        } else if player.second_chances_left(rules) > 0 {
            Verdict::SecondChance
        } else if !rules.down.enabled
            || !self.round.revives_work()
            || downs_used_up
            || (rules.down.when_alone == WhenAlone::Die && alone())
        {
            Verdict::Death
        } else {
            Verdict::Down
        }
    }

    fn hurt_player(&mut self, hit: &Hit) {
        let (id, medical) = (hit.target, self.world.rules.medical.enabled);
        let lethal = hit.amount >= self.players[id].health;
        let verdict = lethal.then(|| self.decide(hit));
        let player = &mut self.players[id];
        if player.stands() && hit.is_violent() {
            player.inventory.wear_armour(&self.world);
        }
        match (&mut player.life, verdict) {
            (Life::Duelling { .. }, Some(_)) => self.lose_duel(id),
            (Life::Duelling { .. }, None) => player.health -= hit.amount,

            // Nobody could reach a body in the void, so it is never left there.
            (Life::Downed(_), _) if hit.cause == Cause::Void => {
                match self.world.rules.down.skip_causes.contains(&Cause::Void) {
                    true => self.die(id, DeathReason::Finished, None),
                    false => self.set_down_safely(id),
                }
            }
            (Life::Downed(_), Some(Verdict::Death)) if medical => {
                self.die(id, DeathReason::Finished, None)
            }
            (Life::Downed(down), _) if !medical => {
                down.pool = down.pool.map(|pool| pool - hit.amount);
                if down.pool.is_some_and(|pool| pool <= 0.0) {
                    self.die(id, DeathReason::Finished, None);
                }
            }

            (_, Some(Verdict::Death)) => self.die(id, DeathReason::Outright, Some(hit.blow())),
            (_, Some(Verdict::SecondChance)) => {
                player.health = 1.0;
                add_one(&mut player.this_life.second_chances_used);
                self.announce(Event::SecondChance { player: self.label(id) });
            }
            (_, Some(Verdict::Down)) => {
                player.health = 1.0;
                self.go_down(id, hit.blow());
            }
            (_, None) if !medical => player.health -= hit.amount,
            (_, Some(Verdict::Protected) | None) => self.wound(hit),
        }
    }

    /// Adds to health, up to full. It does nothing for the downed, except under medical rules.
    pub(crate) fn heal(&mut self, id: EntityId, amount: f64, by: Option<EntityId>) {
        let health = match self.players.get(id) {
            Some(player) if player.down().is_some() && !self.world.rules.medical.enabled => return,
            Some(player) => player.health,
            None => self.npcs[id].health,
        };
        self.raise_health(id, health + amount, by);
    }

    /// Raises health to `level`, or to full if that is less. It never lowers it.
    pub(crate) fn raise_health(&mut self, id: EntityId, level: f64, by: Option<EntityId>) {
        let (health, full) = match self.players.get_mut(id) {
            Some(player) => (&mut player.health, self.world.rules.player.health),
            None => {
                let npc = &mut self.npcs[id];
                (&mut npc.health, self.world.npcs[&*npc.kind].health)
            }
        };
        let amount = level.min(full.get()) - *health;
        if amount > 0.0 {
            *health = level.min(full.get());
            let event =
                Event::Healed { target: self.label(id), amount, by: by.map(|by| self.label(by)) };
            self.tell(Audience::Parties(Some(id), by), event);
        }
    }

    /// The player that an event's `by` names, if it names one.
    pub(crate) fn player_named(&self, label: &Option<Name>) -> Option<EntityId> {
        self.player_id(label.as_ref()?)
    }
}
