//! Whom an NPC goes after: a target must pass every filter of its kind.

use crate::config::{Attitude, Filter, NpcKind};
use crate::npc::{Mind, Npc};
use crate::player::Player;
use crate::{Audience, Game};
use secondwind_protocol::{EntityId, Event, Interruption, TargetLoss, movement, sight};

/// An NPC with no target looks for one once in this many ticks.
const LOOK_EVERY: u64 = 4;

/// Noticing a player takes more than keeping track of one.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Acquire,
    Keep,
}

impl Game {
    /// Checks a held target again, or now and then looks for one.
    pub(crate) fn review_target(&mut self, id: EntityId, kind: &NpcKind) {
        let npc = &self.npcs[id];
        if let Some(target) = npc.target() {
            if let Some(reason) = self.loss(npc, kind, &self.players[target]) {
                self.lose_target(id, target, kind, reason);
            }
        } else if (self.now.0 + u64::from(id.0)).is_multiple_of(LOOK_EVERY) {
            let range = kind.sight_range.get().max(kind.sense_range.get());
            let mut near: Vec<_> = self.crowd.within(npc.pos(), range).collect();
            near.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1)));
            let passes = |player: &EntityId| {
                let player = &self.players[*player];
                self.failed_filter(npc, kind, player, Purpose::Acquire).is_none()
            };
            if let Some(target) = near.into_iter().map(|(_, &player)| player).find(passes) {
                self.acquire(id, target);
            }
        }
    }

    /// Being hit acquires the attacker, seen or not, if the NPC could keep them as a target.
    pub(crate) fn retaliate(&mut self, id: EntityId, attacker: EntityId) {
        let (npc, Some(player)) = (&self.npcs[id], self.players.get(attacker)) else { return };
        let kind = &self.world.npcs[&*npc.kind];
        if npc.target() != Some(attacker) && self.loss(npc, kind, player).is_none() {
            self.acquire(id, attacker);
        }
    }

    fn loss(&self, npc: &Npc, kind: &NpcKind, player: &Player) -> Option<TargetLoss> {
        if player.is_away() {
            return Some(TargetLoss::Gone);
        }
        Some(match self.failed_filter(npc, kind, player, Purpose::Keep)? {
            Filter::Range => TargetLoss::OutOfRange,
            Filter::Leash => TargetLoss::Leash,
            Filter::LifeState => TargetLoss::LifeState,
            Filter::Attitude | Filter::ViewCone | Filter::LineOfSight => TargetLoss::Gone,
        })
    }

    fn failed_filter(
        &self,
        npc: &Npc,
        kind: &NpcKind,
        player: &Player,
        purpose: Purpose,
    ) -> Option<Filter> {
        let (toward, keeping) = (player.pos() - npc.pos(), purpose == Purpose::Keep);
        let distance = toward.length();
        let passes = |filter: &Filter| match filter {
            Filter::Attitude if keeping => kind.attitude != Attitude::Passive,
            Filter::Attitude => kind.attitude == Attitude::Hostile,
            Filter::Range if keeping => distance <= kind.tracking_range.get(),
            Filter::Range => distance <= kind.sight_range.get().max(kind.sense_range.get()),
            Filter::Leash => player.pos().distance(npc.home) <= kind.leash.get(),
            Filter::LifeState => {
                let wanted = self.world.rules.down.targetable || self.finishes(kind);
                player.stands() || (wanted && player.down().is_some())
            }
            Filter::ViewCone => {
                let ahead = movement::direction_of(npc.figure.facing)
                    .dot(toward.with_y(0.0).normalize_or_zero());
                keeping
                    || distance <= kind.sense_range.get()
                    || ahead >= libm::cos(kind.view_degrees.get().to_radians() / 2.0)
            }
            Filter::LineOfSight => keeping || sight::sees(&self.terrain, npc.pos(), player.pos()),
        };
        // Whatever a kind lists, there is nothing to go after without a body.
        let bodiless = (!player.has_body()).then_some(Filter::LifeState);
        kind.filters.iter().copied().find(|filter| !passes(filter)).or(bodiless)
    }

    /// Whether this kind executes the downed under the rules in force.
    pub(crate) fn finishes(&self, kind: &NpcKind) -> bool {
        kind.finisher && self.world.rules.finisher.by_npcs && !self.world.rules.medical.enabled
    }

    fn acquire(&mut self, id: EntityId, target: EntityId) {
        self.npcs[id].mind = Mind::Hunt { target, last_seen: self.players[target].pos() };
        let event = Event::TargetAcquired { npc: self.label(id), player: self.label(target) };
        self.tell(Audience::Parties(Some(target), None), event);
    }

    fn lose_target(&mut self, id: EntityId, target: EntityId, kind: &NpcKind, reason: TargetLoss) {
        self.interrupt(id, Interruption::Moot);
        let npc = &mut self.npcs[id];
        npc.mind = match npc.mind {
            Mind::Hunt { last_seen, .. } if reason != TargetLoss::Leash => {
                Mind::Search { at: last_seen, until: self.now + kind.search_seconds.ticks() }
            }
            _ => Mind::Return,
        };
        let event = Event::TargetLost { npc: self.label(id), player: self.label(target), reason };
        self.tell(Audience::Parties(Some(target), None), event);
    }
}
