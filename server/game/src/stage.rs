//! A raid's stages and their phases, which are data in the world file.

use crate::Game;
use crate::config::{OnStageChange, Phase, Until};
use crate::npc::{Npc, Origin};
use crate::player::Player;
use secondwind_protocol::hud::{Goal, Objective};
use secondwind_protocol::{BlockPos, EndReason, Event, Method, Tick};
use serde::{Deserialize, Serialize};

/// How far the players have got.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    /// From 0. Past the last, there is nothing more to do.
    pub stage: usize,
    phase: usize,
    /// When the phase began. The first does not until someone is there to play it.
    since: Option<Tick>,
}

impl Game {
    pub(crate) fn advance_stages(&mut self) {
        let Some(phase) = self.phase() else { return };
        match self.round.progress.since {
            None if self.players.iter().any(Player::stands) => self.begin_phase(),
            Some(since) if self.is_met(&phase.until, since) => {
                self.round.progress.phase += 1;
                match self.phase() {
                    Some(_) => self.begin_phase(),
                    None => self.next_stage(),
                }
            }
            _ => {}
        }
    }

    /// Reaches the next checkpoint, or wins if there is none. A world with no stages has only
    /// the checkpoints that an operator declares.
    pub(crate) fn next_stage(&mut self) {
        let (world, stage) = (self.world.clone(), self.round.progress.stage + 1);
        self.round.progress = Progress { stage, ..Progress::default() };
        if !world.stages.is_empty() && stage >= world.stages.len() {
            let hero = self
                .players
                .iter()
                .filter(|player| player.has_body())
                .min_by_key(|player| !player.stands());
            let team =
                hero.map_or(crate::player::DEFAULT_TEAM.into(), |player| player.team.clone());
            self.set_revives(true);
            return self.end_round(EndReason::Objective, Some(team));
        }
        let name = world.stages.get(stage).map(|stage| stage.name.clone()).unwrap_or_default();
        self.announce(Event::StageReached { stage: stage as u32 + 1, name });
        for id in self.players.ids(|player| player.awaits_help(&world.rules)) {
            match world.rules.round.on_stage_change {
                OnStageChange::Revive => self.revive(id, None, Method::Stage, None),
                OnStageChange::Fail => self.end_round(EndReason::LeftBehind, None),
            }
        }
        if !self.round.is_over() {
            self.begin_phase();
        }
    }

    fn phase(&self) -> Option<&Phase> {
        self.world.stages.get(self.round.progress.stage)?.phases.get(self.round.progress.phase)
    }

    fn begin_phase(&mut self) {
        let Some(phase) = self.phase().cloned() else { return };
        self.round.progress.since = Some(self.now);
        self.announce(Event::PhaseStarted { name: phase.name });
        self.set_revives(!phase.no_revives);
        phase.spawns.iter().for_each(|spawn| self.spawn_npcs(spawn, Origin::Stage));
        self.lay_supplies(&phase.supplies);
    }

    fn is_met(&self, until: &Until, since: Tick) -> bool {
        match until {
            Until::Cleared | Until::Weakened(_) => self.foe(until).is_none(),
            Until::Seconds(wait) => since + wait.ticks() <= self.now,
            Until::Reach(area) => {
                let mut standing = self.players.iter().filter(|player| player.stands()).peekable();
                standing.peek().is_some()
                    && standing.all(|player| area.zone().contains(BlockPos::of(player.pos())))
            }
        }
    }

    /// An NPC that keeps the phase from ending.
    fn foe(&self, until: &Until) -> Option<&Npc> {
        self.npcs.iter().find(|npc| match until {
            Until::Weakened(goal) => {
                let limit = goal.health_percent.of(self.world.npcs[&*npc.kind].health.get());
                npc.tag.as_ref() == Some(goal.tag.get()) && npc.health > limit
            }
            _ => npc.origin == Origin::Stage,
        })
    }

    pub(crate) fn objective(&self) -> Option<Objective> {
        let (stage, phase) = (self.world.stages.get(self.round.progress.stage)?, self.phase()?);
        let goal = match &phase.until {
            Until::Reach(area) => Goal::Reach(area.zone()),
            Until::Seconds(wait) => Goal::Survive(self.round.progress.since? + wait.ticks()),
            // To the nearest few blocks, so that it is not sent again with every step.
            until => Goal::Defeat(self.foe(until).map(|npc| {
                let BlockPos { x, y, z } = BlockPos::of(npc.pos());
                BlockPos::new((x & !3) + 2, y, (z & !3) + 2)
            })),
        };
        Some(Objective { stage: stage.name.clone(), phase: phase.name.clone(), goal })
    }
}
