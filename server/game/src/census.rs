//! A plain copy of the facts that must always add up, for tools that check that they do.

use crate::Game;
use crate::life::Life;
use crate::player::Player;
use crate::presence::{Presence, Seat};
use glam::DVec3;
use secondwind_protocol::hud::{Round, Stack};
use secondwind_protocol::{Block, BlockPos, LifeState, Name, Tick, Ticks};

/// The game after one tick.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Census {
    /// Which tick.
    pub tick: Tick,
    /// Everyone who has ever joined.
    pub players: Vec<CensusPlayer>,
    /// The stacks on the ground.
    pub ground: Vec<CensusStack>,
    /// Every gravestone and limbo floor that the terrain has, whoever owns it.
    pub fixtures: Vec<(BlockPos, Block)>,
    /// Where the NPCs are.
    pub npcs: Vec<DVec3>,
    /// The round.
    pub round: Round,
}

/// One player of a [`Census`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CensusPlayer {
    /// Their name.
    pub name: Name,
    /// Standing, down or dead.
    pub state: LifeState,
    /// Whether they have been given a body in this round.
    pub admitted: bool,
    /// Whether they are disconnected and out of the world.
    pub away: bool,
    /// Their feet.
    pub pos: DVec3,
    /// Their health.
    pub health: f64,
    /// What is left of their down's timer.
    pub time_left: Option<Ticks>,
    /// Whether a revive is holding that timer still.
    pub paused: bool,
    /// Self-revives and second chances left.
    pub charges: u32,
    /// The gravestone that their down owns.
    pub stone: Option<BlockPos>,
    /// The limbo floor that it owns.
    pub floor: Option<BlockPos>,
    /// What they carry.
    pub inventory: Vec<Stack>,
}

/// One stack on the ground.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CensusStack {
    /// What it is.
    pub item: Name,
    /// How many.
    pub count: u32,
    /// Where it lies.
    pub pos: DVec3,
    /// When it goes, if it does.
    pub expires: Option<Tick>,
}

impl Game {
    /// Counts everything. It is cheap enough to do on every tick of a small game.
    pub fn census(&self) -> Census {
        let ground = self.ground.iter().map(|lying| CensusStack {
            item: lying.stack.item.clone(),
            count: lying.stack.count,
            pos: lying.pos,
            expires: lying.expires,
        });
        Census {
            tick: self.now,
            players: self.players.iter().map(|player| self.count_player(player)).collect(),
            ground: ground.collect(),
            fixtures: self.terrain.fixtures().collect(),
            npcs: self.npcs.iter().map(|npc| npc.pos()).collect(),
            round: self.round().0,
        }
    }

    fn count_player(&self, player: &Player) -> CensusPlayer {
        let rules = &self.world.rules;
        let down = if let Life::Downed(down) = &player.life { Some(down) } else { None };
        let clock = if let Presence::Away { since } = player.presence { since } else { self.now };
        CensusPlayer {
            name: player.name.clone(),
            state: player.life.state(),
            admitted: matches!(player.seat, Seat::Held | Seat::Lapsed),
            away: player.is_away(),
            pos: player.pos(),
            health: player.health,
            time_left: down.and_then(|down| down.timer).map(|timer| clock.until(timer.ends)),
            paused: self.timer_is_paused(player.id),
            charges: player.self_revives_left(rules) + player.second_chances_left(rules),
            stone: down.and_then(|down| down.stone),
            floor: down.and_then(|down| down.limbo?.floor),
            inventory: player.inventory.describe(),
        }
    }
}
