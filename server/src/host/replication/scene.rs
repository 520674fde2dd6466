//! Everything that can be seen on one step, made ready for every client's datagrams.
//!
//! Each entity is encoded once, and every snapshot copies those bytes.

use super::cards::ReplicatedCards;
use super::cues::{self, Soundscape};
use super::walls::Eyes;
use bytes::Bytes;
use secondwind_game::{Game, Grid, SIGHT};
use secondwind_protocol::movement::Aim;
use secondwind_protocol::{
    Cue, DVec3, Datagram, EntityId, EntityState, IdMap, LifeState, Look, Name, StableMap, Teammate,
    Teammates,
};

/// In a crowd, each entity has its turn once in this many ticks, by its id.
const ROTATION_TICKS: u64 = 36;
/// Teammates who are out of sight are sent once in this many steps.
const TEAMMATES_EVERY: u64 = 5;
/// The most that are sent at once. A larger team takes turns.
const TEAMMATES_AT_ONCE: usize = 16;
/// How far a body that moves is heard, in blocks.
const FOOTSTEP_RANGE: f64 = 8.0;
/// With more than this many to a square of the usual grid, a snapshot is filled from a few blocks
/// around, and smaller squares find those sooner.
const CROWDED_SQUARE: usize = 48;
const SMALL_SIDE: u32 = 4;
/// Few entities take more bytes than this.
const USUAL_ENTITY_BYTES: usize = 24;

/// What the host keeps from one scene to the next.
#[derive(Clone, Debug, Default)]
pub struct SceneMemory {
    steps: u64,
    /// How many entities there were, which is about how many there will be.
    entities: usize,
    /// The cues of the latest tick, until they have been sent.
    pub cues: Vec<Cue>,
    /// Where each body was, if walls hide enemies. One that has moved since is heard.
    positions: StableMap<EntityId, DVec3>,
}

/// The lists hold indices into `entities`.
pub struct Scene<'a> {
    pub game: &'a Game,
    pub entities: Vec<SceneEntity<'a>>,
    /// Where each player is among them.
    players: IdMap<EntityId, usize>,
    /// How far a client is shown, in blocks.
    pub sight: f64,
    pub teams: StableMap<&'a Name, Team>,
    /// Whether this is a step on which teams have a roll call.
    pub calls_roll: bool,
    /// Players, NPCs and projectiles are chosen apart from items, so that no litter can hide one.
    pub actors: Layer,
    pub items: Layer,
    pub sounds: Soundscape,
    /// How each entity shows through walls, if they hide enemies.
    pub giveaways: Option<Vec<Giveaway>>,
    pub encoding: Encoding,
}

pub struct SceneEntity<'a> {
    pub state: EntityState,
    /// A player's card, of which this much is needed.
    pub team: Option<&'a Name>,
    pub duel: Option<EntityId>,
    pub downed: bool,
    pub has_turn: bool,
}

/// How an enemy could see or hear a body.
pub struct Giveaway {
    pub eyes: Eyes,
    /// How far it is heard on this tick, in blocks.
    pub noise: f64,
}

#[derive(Default)]
pub struct Team {
    pub members: Vec<usize>,
    /// The positions of the members who are sent at any distance on this step, and their datagram.
    pub roll_call: Option<(Vec<DVec3>, Bytes)>,
}

/// Entities that compete for the same room in a snapshot.
pub struct Layer {
    pub grid: Grid<usize>,
    pub downed: Vec<usize>,
    pub turns: Vec<usize>,
}

/// Every entity's bytes.
pub struct Encoding {
    bytes: Vec<u8>,
    /// Where each entity begins, and then where the last one ends.
    starts: Vec<usize>,
    /// The length of the longest entity in bytes, and at least 1.
    pub longest: usize,
}

impl<'a> Scene<'a> {
    /// `aims` has which way each player last looked.
    pub fn new(
        game: &'a Game,
        cards: &'a ReplicatedCards,
        aims: &IdMap<EntityId, Aim>,
        memory: &mut SceneMemory,
        overloaded: bool,
    ) -> Self {
        let now = game.now().0;
        let mut entities = Vec::with_capacity(memory.entities);
        let mut teams = StableMap::<_, Team>::default();
        let mut players = IdMap::default();
        game.entities().enumerate().for_each(|(index, mut state)| {
            let card = if state.look == Look::Player { cards.player(state.id) } else { None };
            if let Some(card) = card {
                teams.entry(&card.team).or_default().members.push(index);
                refine_aim(&mut state, aims);
            }
            if state.look == Look::Player {
                players.insert(state.id, index);
            }
            entities.push(SceneEntity {
                team: card.map(|card| &card.team),
                duel: card.and_then(|card| card.duel),
                downed: card.is_some_and(|card| card.state == LifeState::Downed),
                has_turn: u64::from(state.id.0) % ROTATION_TICKS == now % ROTATION_TICKS,
                state,
            });
        });

        memory.entities = entities.len();
        memory.steps += 1;
        let calls_roll = memory.steps.is_multiple_of(TEAMMATES_EVERY);
        if calls_roll {
            for team in teams.values_mut() {
                team.call_roll(game, &entities, memory.steps / TEAMMATES_EVERY);
            }
        }
        let cues = std::mem::take(&mut memory.cues);
        let has_walls = game.config().walls_hide_enemies();
        Self {
            game,
            players,
            sight: if overloaded { SIGHT / 2.0 } else { SIGHT },
            teams,
            calls_roll,
            actors: Layer::new(&entities, |look| !matches!(look, Look::Item(_)), now),
            items: Layer::new(&entities, |look| matches!(look, Look::Item(_)), now),
            sounds: Soundscape::new(&cues),
            giveaways: has_walls.then(|| giveaways(&entities, &cues, &mut memory.positions)),
            encoding: Encoding::new(&entities),
            entities,
        }
    }

    pub fn index_of_player(&self, id: EntityId) -> Option<usize> {
        self.players.get(id).copied()
    }
}

/// The rules keep only a coarse facing. The finer aim that it came from is for others to draw.
fn refine_aim(player: &mut EntityState, aims: &IdMap<EntityId, Aim>) {
    if let Some(&aim) = aims.get(player.id)
        && aim.facing() == player.aim.facing()
    {
        player.aim = aim;
    }
}

fn giveaways(
    entities: &[SceneEntity],
    cues: &[Cue],
    positions: &mut StableMap<EntityId, DVec3>,
) -> Vec<Giveaway> {
    let mut noises = StableMap::<EntityId, f64>::default();
    for cue in cues {
        if let Some(body) = cue.body {
            let noise = noises.entry(body).or_default();
            *noise = noise.max(cues::range(cue.kind));
        }
    }
    let giveaway = |SceneEntity { state, .. }: &SceneEntity| {
        let has_moved = positions.get(&state.id).is_some_and(|&before| before != state.pos);
        let footsteps = if has_moved { FOOTSTEP_RANGE } else { 0.0 };
        let noise = noises.get(&state.id).map_or(footsteps, |noise| noise.max(footsteps));
        Giveaway { eyes: Eyes::of_enemy(state.pos), noise }
    };
    let giveaways = entities.iter().map(giveaway).collect();
    positions.clear();
    positions.extend(entities.iter().map(|entity| (entity.state.id, entity.state.pos)));
    giveaways
}

impl Team {
    fn call_roll(&mut self, game: &Game, entities: &[SceneEntity], round: u64) {
        let turns = self.members.len().div_ceil(TEAMMATES_AT_ONCE) as u64;
        let Some(called) = self.members.chunks(TEAMMATES_AT_ONCE).nth((round % turns) as usize)
        else {
            return;
        };
        let states = || called.iter().map(|&index| &entities[index].state);
        let mut teammates = Teammates::default();
        teammates.tick = game.now();
        teammates.teammates = states().map(Teammate::from).collect();
        let datagram = Datagram::Teammates(teammates).encode().into();
        self.roll_call = Some((states().map(|state| state.pos).collect(), datagram));
    }
}

impl Layer {
    fn new(entities: &[SceneEntity], is_member: impl Fn(Look) -> bool, now: u64) -> Self {
        let (mut places, mut downed, mut turns) = (Vec::new(), Vec::new(), Vec::new());
        for (index, entity) in entities.iter().enumerate().filter(|it| is_member(it.1.state.look)) {
            places.reserve(entities.len() - index);
            places.push((entity.state.pos, index));
            downed.extend(entity.downed.then_some(index));
            turns.extend(entity.has_turn.then_some(index));
        }
        // There may be no room for all whose turn it is, so each rotation starts with other ones.
        let rotation = (now / ROTATION_TICKS) as usize;
        let first = rotation * (ROTATION_TICKS as usize + 1) % turns.len().max(1);
        turns.rotate_left(first);

        let mut grid = Grid::from_iter(places);
        if grid.crowding() > CROWDED_SQUARE {
            grid = grid.with_other_side(SMALL_SIDE);
        }
        Self { grid, downed, turns }
    }
}

impl Encoding {
    fn new(entities: &[SceneEntity]) -> Self {
        let mut bytes = Vec::with_capacity(entities.len() * USUAL_ENTITY_BYTES);
        let mut starts = Vec::with_capacity(entities.len() + 1);
        let mut longest = 1;
        starts.push(0);
        for entity in entities {
            let start = bytes.len();
            entity.state.append(&mut bytes);
            longest = longest.max(bytes.len() - start);
            starts.push(bytes.len());
        }
        Self { bytes, starts, longest }
    }

    pub fn of(&self, index: usize) -> &[u8] {
        &self.bytes[self.starts[index]..self.starts[index + 1]]
    }
}
