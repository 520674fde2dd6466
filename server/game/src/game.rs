//! The whole state of a game, and the order in which a tick changes it.

use crate::channel::Channel;
use crate::config::WorldConfig;
use crate::damage::Hit;
use crate::ground::GroundItem;
use crate::npc::Npc;
use crate::player::Player;
use crate::projectile::Projectile;
use crate::round::Round;
use crate::stats::Stats;
use crate::table::Table;
use crate::terrain::Terrain;
use crate::{Audience, Grid, Order, Orders, Report};
use rand::SeedableRng;
use rand_pcg::Pcg32;
use secondwind_protocol::{EntityId, Event, Name, Stamped, Tick};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

/// How often columns that nothing reads are dropped, in ticks.
const UNLOAD_EVERY: u64 = 100;

/// A running game.
#[derive(Debug)]
pub struct Game {
    pub(crate) world: Arc<WorldConfig>,
    pub(crate) now: Tick,
    pub(crate) last_id: u32,
    pub(crate) terrain: Terrain,
    /// Everyone who has ever joined. None is ever removed.
    pub(crate) players: Table<Player>,
    pub(crate) names: BTreeMap<Name, EntityId>,
    pub(crate) npcs: Table<Npc>,
    pub(crate) ground: Table<GroundItem>,
    pub(crate) projectiles: Vec<Projectile>,
    /// The timed action that each player or NPC is holding.
    pub(crate) channels: BTreeMap<EntityId, Channel>,
    pub(crate) round: Round,
    pub(crate) stats: Stats,
    /// Decides where strikes and shots land. Nothing else in the rules is random.
    pub(crate) aim: Pcg32,
    /// NPCs that are waiting for a path, longest first.
    pub(crate) path_queue: VecDeque<EntityId>,

    // What one phase of a tick leaves for a later one.
    pub(crate) crowd: Grid<EntityId>,
    pub(crate) hits: Vec<Hit>,
    pub(crate) giving_up: Vec<EntityId>,
    pub(crate) report: Report,
}

impl Game {
    /// A fresh game of a world that has passed [`WorldConfig::validate`].
    pub fn new(world: Arc<WorldConfig>) -> Self {
        let mut game = Self::empty(world);
        game.populate();
        game
    }

    pub(crate) fn empty(world: Arc<WorldConfig>) -> Self {
        Self {
            now: Tick(0),
            last_id: 0,
            terrain: Terrain::new(world.clone()),
            players: Table::default(),
            names: BTreeMap::new(),
            npcs: Table::default(),
            ground: Table::default(),
            projectiles: Vec::new(),
            channels: BTreeMap::new(),
            round: Round::default(),
            stats: Stats::default(),
            aim: Pcg32::seed_from_u64(world.seed.bits()),
            path_queue: VecDeque::new(),
            crowd: Grid::default(),
            hits: Vec::new(),
            giving_up: Vec::new(),
            report: Report::default(),
            world,
        }
    }

    /// Runs one tick. `ended` is told as each phase ends, for a caller that has a clock.
    ///
    /// The order settles every race. A revive beats a finisher or a bleed-out on the same tick, a
    /// rescuer who is downed on that tick revives nobody, and the round is judged on what is left.
    /// Within a phase, the lower id goes first.
    pub fn tick(&mut self, orders: &Orders, mut ended: impl FnMut(&'static str)) -> Report {
        self.now.0 += 1;

        orders.admin.iter().for_each(|order| self.obey(order));
        ended("admin");

        self.move_players(&orders.moves);
        self.take_requests(&orders.requests);
        self.tend_ground();
        ended("players");

        self.run_npcs();
        ended("npcs");

        self.fly_projectiles();
        self.deal_damage();
        self.advance_vitals();
        ended("damage");

        self.complete_channels();
        self.give_up();
        self.expire_timers();
        self.run_duels();
        self.respawn_the_due();
        ended("life");

        self.judge_round();
        if self.now.0.is_multiple_of(UNLOAD_EVERY) {
            self.terrain.unload_unused();
        }
        ended("round");

        self.report.terrain = self.terrain.take_changes();
        std::mem::take(&mut self.report)
    }

    fn obey(&mut self, order: &Order) {
        match order {
            Order::Join(name) => self.join(name),
            Order::Leave(name) => self.player_id(name).into_iter().for_each(|id| self.leave(id)),
            Order::Command(command) => {
                let reply = self.run_command(command);
                self.report.replies.push(reply);
            }
        }
    }

    pub(crate) fn new_id(&mut self) -> EntityId {
        self.last_id += 1;
        EntityId(self.last_id)
    }

    /// Announces an event to everyone.
    pub(crate) fn announce(&mut self, event: Event) {
        self.tell(Audience::Everyone, event);
    }

    /// Announces an event to a player's team, and to whoever else had a part in it.
    pub(crate) fn tell_team(&mut self, of: EntityId, other: Option<EntityId>, event: Event) {
        self.tell(Audience::Team(self.players[of].team.clone(), other), event);
    }

    pub(crate) fn tell(&mut self, audience: Audience, event: Event) {
        self.tally(&event);
        self.report.events.push((audience, Stamped { tick: self.now, event }));
    }

    /// What events call a player or an NPC.
    pub(crate) fn label(&self, id: EntityId) -> Name {
        match (self.players.get(id), self.npcs.get(id)) {
            (Some(player), _) => player.name.clone(),
            (None, Some(npc)) => npc.label(),
            (None, None) => format!("#{}", id.0).into(),
        }
    }
}
