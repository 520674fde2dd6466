//! Moving bodies, and what the world does to them: falls, lava, drowning and the void.

use crate::config::Hazards;
use crate::damage::Hit;
use crate::life::Life;
use crate::player::Player;
use crate::task::Task;
use crate::terrain::Terrain;
use crate::{Game, Move};
use glam::DVec3;
use secondwind_protocol::movement::{self, Body, EYES, Gait, Input};
use secondwind_protocol::{Block, BlockPos, Blocks, BodyZone, Cause, EntityId, Refusal};
use serde::{Deserialize, Serialize};

/// The physical part of a player or an NPC.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Figure {
    #[serde(with = "SavedBody")]
    pub body: Body,
    pub facing: u8,
    /// Ticks since it last breathed.
    submerged: u32,
    /// Ticks until lava, water or the void can hurt it again.
    respite: u32,
}

/// Keeps the save format from following the wire's.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Body")]
struct SavedBody {
    pos: DVec3,
    rise: f64,
    fallen: f64,
}

impl Figure {
    pub fn at(pos: DVec3) -> Self {
        Self { body: Body::at(pos), facing: 0, submerged: 0, respite: 0 }
    }

    pub fn place(&mut self, pos: DVec3) {
        self.body = Body::at(pos);
    }

    /// Gives it a full breath.
    pub fn refresh(&mut self) {
        (self.submerged, self.respite) = (0, 0);
    }

    /// Whether another tick with no input would change nothing, if the last one did not move it.
    pub fn is_at_ease(&self) -> bool {
        self.body.rise == 0.0 && self.submerged == 0 && self.respite == 0
    }

    /// One tick of movement, and the hits that the world deals for it.
    pub fn step(
        &mut self,
        terrain: &Terrain,
        rules: &Hazards,
        (input, gait): (Input, Gait),
        mut hurt: impl FnMut(Cause, f64),
    ) {
        let fell = movement::step(terrain, &mut self.body, input, gait);
        // Rounded, since a height summed over many ticks is never quite whole.
        let too_far = (fell * 1e3).round() / 1e3 - rules.safe_fall.get();
        if too_far > 0.0 {
            hurt(Cause::Fall, too_far * rules.fall_damage.get());
        }
        self.endure(terrain, rules, hurt);
    }

    /// One tick of whatever the body is in.
    fn endure(&mut self, terrain: &Terrain, rules: &Hazards, mut hurt: impl FnMut(Cause, f64)) {
        let pos = self.body.pos;
        let under_water = terrain.block(BlockPos::of(pos + EYES)) == Block::Water;
        self.submerged = if under_water { self.submerged.saturating_add(1) } else { 0 };
        self.respite = self.respite.saturating_sub(1);
        let (cause, amount) = if self.respite > 0 {
            return;
        } else if pos.y < 0.0 {
            (Cause::Void, rules.void_damage.get())
        } else if movement::cells(pos).cells().any(|cell| terrain.block(cell) == Block::Lava) {
            (Cause::Lava, rules.lava_damage.get())
        } else if self.submerged > rules.breath_seconds.ticks().0 {
            (Cause::Drowning, rules.drowning_damage.get())
        } else {
            return;
        };
        self.respite = rules.every_seconds.ticks().0.max(1);
        hurt(cause, amount);
    }
}

impl Hit {
    pub(crate) fn from_world(target: EntityId, cause: Cause, amount: f64) -> Self {
        let zone = if cause == Cause::Fall { BodyZone::LeftLeg } else { BodyZone::Torso };
        Self { target, amount, cause, zone, by: None }
    }
}

impl Game {
    /// Applies at most one input to each body, so no client can make itself faster.
    pub(crate) fn move_players(&mut self, moves: &[Move]) {
        let mut moves = moves.to_vec();
        moves.sort_by_key(|step| step.player);
        for id in self.players.ids(Player::has_body) {
            let player = &self.players[id];
            let sent = moves.binary_search_by_key(&id, |step| step.player).ok().map(|at| moves[at]);
            let sent = sent.filter(|step| step.teleport == player.teleport && player.is_online());
            let idle = Input { facing: player.figure.facing, ..Input::default() };
            let (input, gait) = (sent.map_or(idle, |step| step.input), self.gait(player));

            let player = &mut self.players[id];
            let straining = player.down().is_some() && (input.sprint || input.jump);
            let refused = straining && !player.straining;
            player.straining = if sent.is_some() { straining } else { player.straining };
            player.figure.facing = input.facing;
            let hurt = |cause, amount| self.hits.push(Hit::from_world(id, cause, amount));
            let hazards = &self.world.rules.hazards;
            match gait {
                Some(gait) => player.figure.step(&self.terrain, hazards, (input, gait), hurt),
                None if player.in_limbo() => {}
                None => player.figure.endure(&self.terrain, hazards, hurt),
            }
            if refused {
                self.refuse(id, if input.jump { "jump" } else { "sprint" }, Refusal::Downed);
            }
        }
        self.pull_dragged_bodies();
        let bodies = self.players.iter().filter(|player| player.has_body());
        self.crowd = bodies.map(|player| (player.pos(), player.id)).collect();
    }

    /// A dragged body goes exactly where its carrier has gone, so it can never be stuck behind.
    fn pull_dragged_bodies(&mut self) {
        let range = self.world.rules.revive.range.get();
        for (&carrier, channel) in &self.channels {
            if let Task::Drag(patient) = channel.task {
                let to = self.players[carrier].pos();
                // One that either has been teleported from is left for the link's own check.
                if self.players[patient].pos().distance(to) <= range + 1.0 {
                    self.players[patient].figure.place(to);
                }
            }
        }
    }

    /// How a player may move now. `None` holds them still.
    pub(crate) fn gait(&self, player: &Player) -> Option<Gait> {
        let rules = &self.world.rules;
        let (walk, sprint) = (rules.player.walk_speed.get(), rules.player.sprint_speed.get());
        let drags = |task: &Task| matches!(task, Task::Drag(_));
        let (walk, sprint, jumps) = match &player.life {
            Life::Dead(_) => return None,
            Life::Downed(_) if player.in_limbo() => return None,
            Life::Downed(_) if self.channels_on(player.id).any(|(_, held)| drags(&held.task)) => {
                return None;
            }
            Life::Downed(_) => {
                (rules.down.crawl_percent.of(walk), rules.down.crawl_percent.of(walk), false)
            }
            _ if self.channels.get(&player.id).is_some_and(|held| drags(&held.task)) => {
                (rules.down.drag_percent.of(walk), rules.down.drag_percent.of(walk), true)
            }
            _ => (walk, sprint, true),
        };
        let wounded = jumps && self.now < player.effects.wounded_until;
        let share = if wounded { 1.0 - rules.revive.wounded_speed_percent.share() } else { 1.0 };
        Some(Gait { walk: (walk * share) as f32, sprint: (sprint * share) as f32, jumps })
    }

    /// Where a player's or an NPC's body is, if it is in the world.
    pub(crate) fn position_of(&self, id: EntityId) -> Option<DVec3> {
        self.figure_of(id).map(|figure| figure.body.pos)
    }

    pub(crate) fn figure_of(&self, id: EntityId) -> Option<&Figure> {
        match self.players.get(id) {
            Some(player) => (player.has_body() && !player.in_limbo()).then_some(&player.figure),
            None => self.npcs.get(id).map(|npc| &npc.figure),
        }
    }
}
