//! NPCs: idle → chase → attack → search → return home. A mind only writes an input, and the body
//! moves by the players' physics.

use crate::Game;
use crate::config::{NpcKind, Spawn};
use crate::damage::Hit;
use crate::ground::Claim;
use crate::motion::Figure;
use crate::presence::Seat;
use crate::stats::add_one;
use crate::task::Task;
use glam::DVec3;
use secondwind_protocol::movement::{self, Gait, Input, MIDDLE};
use secondwind_protocol::path::Path;
use secondwind_protocol::{BlockPos, EntityId, Event, Interruption, Name, Tick, Ticks, sight};
use serde::{Deserialize, Serialize};

/// How many cells all path searches may look at in one tick, and how many one may.
const PATH_BUDGET: usize = 2000;
const SEARCH_BUDGET: usize = 400;
/// The least time between an NPC's searches.
const SEARCH_EVERY: Ticks = Ticks(10);
/// How near is there.
const ARRIVED: f64 = 1.2;
/// How fast an idle NPC turns to look about, in 256ths of a turn per tick.
const TURN: u8 = 4;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Npc {
    pub id: EntityId,
    /// Always one that the world knows.
    pub kind: Name,
    pub tag: Option<Name>,
    pub origin: Origin,
    pub home: DVec3,
    pub figure: Figure,
    pub health: f64,
    pub mind: Mind,
    attack_ready: Tick,
    #[serde(skip)]
    route: Route,
    /// The terrain's revision, if its last step changed nothing. Until that moves, nor will the next.
    #[serde(skip)]
    resting: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Origin {
    /// One of the world's own, which may come back this long after its death.
    World(Option<Ticks>),
    Stage,
    Summoned,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Mind {
    Idle,
    /// Chase, and attack when near enough.
    Hunt {
        target: EntityId,
        last_seen: DVec3,
    },
    Search {
        at: DVec3,
        until: Tick,
    },
    Return,
}

#[derive(Debug, Default)]
struct Route {
    path: Path,
    goal: DVec3,
    queued: bool,
    next_search: Tick,
}

/// A dead NPC that will come back.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Revenant {
    due: Tick,
    kind: Name,
    tag: Option<Name>,
    origin: Origin,
    home: DVec3,
}

impl Npc {
    pub fn pos(&self) -> DVec3 {
        self.figure.body.pos
    }

    pub fn label(&self) -> Name {
        self.tag.clone().unwrap_or_else(|| format!("{}#{}", self.kind, self.id.0).into())
    }

    pub fn target(&self) -> Option<EntityId> {
        if let Mind::Hunt { target, .. } = self.mind { Some(target) } else { None }
    }

    /// Moves it at once, and makes that its home.
    pub fn relocate(&mut self, pos: DVec3) {
        self.figure.place(pos);
        (self.home, self.resting) = (pos, None);
    }
}

impl Game {
    /// Adds an NPC, unless the world has no such kind.
    pub(crate) fn summon(
        &mut self,
        kind: &Name,
        tag: Option<Name>,
        origin: Origin,
        home: DVec3,
    ) -> Option<EntityId> {
        let (health, id) = (self.world.npcs.get(&**kind)?.health.get(), self.new_id());
        let (kind, figure, mind) = (kind.clone(), Figure::at(home), Mind::Idle);
        let (attack_ready, route, resting) = Default::default();
        self.npcs.insert(
            id,
            Npc { id, kind, tag, origin, home, figure, health, mind, attack_ready, route, resting },
        );
        Some(id)
    }

    pub(crate) fn spawn_npcs(&mut self, spawn: &Spawn, origin: Origin) {
        let at = spawn.at.get();
        let beside = self.terrain.safe_spots(at).filter(|spot| spot.distance(at) >= 1.0);
        let spots = std::iter::once(at).chain(beside).take(spawn.count.get() as usize);
        for home in spots.collect::<Vec<_>>() {
            self.summon(
                spawn.npc.get(),
                spawn.tag.as_ref().map(|tag| tag.get().clone()),
                origin,
                home,
            );
        }
    }

    pub(crate) fn run_npcs(&mut self) {
        let (now, world) = (self.now, self.world.clone());
        for back in self.round.revenants.extract_if(.., |dead| dead.due <= now).collect::<Vec<_>>()
        {
            self.summon(&back.kind, back.tag, back.origin, self.terrain.nearest_safe(back.home));
        }
        for id in self.npcs.ids(|_| true) {
            let kind = &world.npcs[&*self.npcs[id].kind];
            self.review_target(id, kind);
            let input = self.think(id, kind);
            self.move_npc(id, kind, input);
        }
        self.find_paths();
    }

    fn think(&mut self, id: EntityId, kind: &NpcKind) -> Input {
        let npc = &mut self.npcs[id];
        let look_about = Input { facing: npc.figure.facing.wrapping_add(TURN), ..Input::default() };
        let goal = match npc.mind {
            Mind::Hunt { target, .. } => return self.hunt(id, kind, target),
            Mind::Search { at, until } if self.now < until => at,
            Mind::Search { .. } => {
                npc.mind = Mind::Return;
                npc.home
            }
            Mind::Return if npc.pos().distance(npc.home) > ARRIVED => npc.home,
            Mind::Return | Mind::Idle => {
                npc.mind = Mind::Idle;
                return if kind.speed.get() > 0.0 { look_about } else { Input::default() };
            }
        };
        self.travel(id, goal).unwrap_or(look_about)
    }

    fn hunt(&mut self, id: EntityId, kind: &NpcKind, target: EntityId) -> Input {
        let (from, at) = (self.npcs[id].pos(), self.players[target].pos());
        let face = Input { facing: movement::facing_of(at - from), ..Input::default() };
        self.npcs[id].mind = Mind::Hunt { target, last_seen: at };
        let finishing = self.finishes(kind) && self.players[target].down().is_some();
        let range = match kind.weapon.as_ref().and_then(|weapon| weapon.shot.as_ref()) {
            _ if finishing => self.world.rules.revive.range.get(),
            Some(shot) => shot.range.get() - 1.0,
            None => kind.strike_range.get(),
        };
        if self.channels.contains_key(&id) {
            return face;
        }
        if from.distance(at) > range || !sight::sees(&self.terrain, from, at) {
            return self.travel(id, at).unwrap_or(face);
        }
        if self.npcs[id].attack_ready <= self.now {
            match &kind.weapon {
                // If another is at it already, this one waits its turn.
                _ if finishing => {
                    return self.begin(id, Task::Finish(target), None).map_or(face, |()| face);
                }
                Some(weapon) if weapon.shot.is_some() => self.launch(id, from, at + MIDDLE, weapon),
                Some(weapon) => self.swing(id, from, target, weapon.damage.get()),
                None => {}
            }
            self.stagger(id);
        }
        face
    }

    /// Makes an NPC wait as long as after an attack.
    pub(crate) fn stagger(&mut self, id: EntityId) {
        let npc = &mut self.npcs[id];
        let weapon = self.world.npcs[&*npc.kind].weapon.as_ref();
        npc.attack_ready =
            self.now + weapon.map_or(Ticks::ZERO, |weapon| weapon.cooldown_seconds.ticks());
    }

    /// The input that takes an NPC on towards `goal`. It asks for a new path when it needs one.
    fn travel(&mut self, id: EntityId, goal: DVec3) -> Option<Input> {
        let Npc { route, figure, .. } = &mut self.npcs[id];
        let input = route.path.steer(&self.terrain, figure.body.pos);
        let lost = input.is_none() && figure.body.pos.distance(goal) > ARRIVED;
        if (lost || route.goal.distance(goal) > ARRIVED) && route.next_search <= self.now {
            route.goal = goal;
            if !std::mem::replace(&mut route.queued, true) {
                self.path_queue.push_back(id);
            }
        }
        input
    }

    /// Serves those who have waited longest, until the tick's budget is spent.
    fn find_paths(&mut self) {
        let mut spent = 0;
        while spent < PATH_BUDGET
            && let Some(id) = self.path_queue.pop_front()
        {
            let Some(Npc { route, figure, .. }) = self.npcs.get_mut(id) else { continue };
            let goal = route.goal;
            let there = |cell: BlockPos| cell.feet().distance(goal) <= ARRIVED - 0.3;
            let path = Path::find(&self.terrain, figure.body.pos, goal, SEARCH_BUDGET, there);
            spent += path.searched().max(1);
            *route = Route { path, goal, queued: false, next_search: self.now + SEARCH_EVERY };
        }
    }

    fn move_npc(&mut self, id: EntityId, kind: &NpcKind, mut input: Input) {
        let npc = &mut self.npcs[id];
        npc.figure.facing = input.facing;
        let still = (input.x, input.z, input.jump) == (0, 0, false);
        // A resting NPC reads no blocks, so the columns far from every player can unload.
        if still && npc.resting == Some(self.terrain.revision()) {
            return;
        }
        let (before, speed) = (npc.pos(), kind.speed.get() as f32);
        input.jump |= still && movement::swimming(&self.terrain, before);
        let gait = Gait { walk: speed, sprint: speed, jumps: speed > 0.0 };
        let hurt = |cause, amount| self.hits.push(Hit::from_world(id, cause, amount));
        npc.figure.step(&self.terrain, &self.world.rules.hazards, (input, gait), hurt);
        npc.resting =
            (npc.pos() == before && npc.figure.is_at_ease()).then(|| self.terrain.revision());
    }

    pub(crate) fn hurt_npc(&mut self, hit: &Hit) {
        let npc = &mut self.npcs[hit.target];
        npc.health -= hit.amount;
        if npc.health <= 0.0 {
            self.kill_npc(hit.target, hit.blow().by);
        } else if let Some(attacker) = hit.attacker() {
            self.retaliate(hit.target, attacker);
        }
    }

    pub(crate) fn kill_npc(&mut self, id: EntityId, by: Option<Name>) {
        self.announce(Event::NpcDied { npc: self.label(id), by });
        let Some(Npc { kind, tag, origin, home, figure, .. }) = self.remove_npc(id) else { return };
        let kills = self.round.kills.entry(kind.clone()).or_default();
        add_one(kills);
        let (world, kills, pos) = (self.world.clone(), *kills, figure.body.pos);
        for loot in world.drops.iter().filter(|loot| *loot.npc.get() == kind) {
            let (item, count) = (loot.item.get(), loot.count.get());
            let without = self
                .players
                .ids(|player| player.seat == Seat::Held && !player.inventory.has_held(item));
            match loot.kill {
                Some(kill) if kill.get() != kills => {}
                _ if loot.for_each_without => {
                    without
                        .into_iter()
                        .for_each(|id| self.drop_items(item, count, pos, Some(Claim::Only(id))));
                }
                _ => self.drop_items(item, count, pos, None),
            }
        }
        if let Origin::World(Some(wait)) = origin {
            self.round.revenants.push(Revenant { due: self.now + wait, kind, tag, origin, home });
        }
    }

    pub(crate) fn remove_npc(&mut self, id: EntityId) -> Option<Npc> {
        self.interrupt(id, Interruption::Damaged);
        self.npcs.remove(id)
    }
}
