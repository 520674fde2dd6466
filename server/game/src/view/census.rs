//! A plain copy of the facts that must always add up, for tools that check that they do.

use super::source::Parts;
use super::{hud, lobby, round};
use crate::TimedActionView;
use crate::entity::PlayerId;
use crate::life::{Down, Player, timers};
use crate::ring;
use crate::timed_action::TimedAction;
use glam::DVec3;
use secondwind_protocol::hud::{ClosingRing, Lobby, Round, Score, Stack};
use secondwind_protocol::{Block, BlockPos, EntityId, LifeState, Name, Tick, Ticks};

/// The game after one tick.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Census {
    /// The tick on which the census was taken.
    pub tick: Tick,
    /// Everyone who has ever joined.
    pub players: Vec<CensusPlayer>,
    /// The stacks on the ground.
    pub ground: Vec<CensusStack>,
    /// Every gravestone and limbo floor that the terrain has, whoever owns it.
    pub overlays: Vec<(BlockPos, Block)>,
    /// Where the NPCs are.
    pub npcs: Vec<(EntityId, DVec3)>,
    /// The timed actions that are under way.
    pub actions: Vec<TimedActionView>,
    /// A number that changes whenever the ground does.
    pub terrain_revision: u64,
    /// The round.
    pub round: Round,
    /// The lobby, while it is open.
    pub lobby: Option<Lobby>,
    /// The phase that the ring is in, while there is one.
    pub ring: Option<ClosingRing>,
}

/// One player of a [`Census`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CensusPlayer {
    /// The player's id.
    pub id: EntityId,
    /// The player's name.
    pub name: Name,
    /// The player's team.
    pub team: Name,
    /// Standing, down or dead.
    pub state: LifeState,
    /// Whether they have been given a body in this round.
    pub admitted: bool,
    /// Whether they hold a place in the round now.
    pub has_place: bool,
    /// Whom they are fighting in a duel.
    pub opponent: Option<EntityId>,
    /// What they have done in this round.
    pub score: Score,
    /// The points that they have scored in this round.
    pub points: u32,
    /// Whether they are disconnected and out of the world.
    pub away: bool,
    /// Whether they are connected.
    pub online: bool,
    /// Whether the server plays them.
    pub bot: bool,
    /// Whether they have a body that others can see and hit.
    pub in_world: bool,
    /// The position of the player's feet.
    pub pos: DVec3,
    /// The position of the player's feet or, while they are in limbo, where they fell.
    pub place: DVec3,
    /// The block that they are digging.
    pub digs: Option<BlockPos>,
    /// The player's health.
    pub health: f64,
    /// The names of the effects on them.
    pub effects: Vec<Name>,
    /// The time left on the bleed-out timer.
    pub time_left: Option<Ticks>,
    /// The bleed-out timer's whole length.
    pub timer_total: Option<Ticks>,
    /// Whether a revive is holding that timer still.
    pub paused: bool,
    /// Self-revives and second chances left.
    pub charges: u32,
    /// The gravestone that their down owns.
    pub stone: Option<BlockPos>,
    /// The limbo floor that it owns.
    pub floor: Option<BlockPos>,
    /// The items that the player carries.
    pub inventory: Vec<Stack>,
}

/// One stack on the ground.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CensusStack {
    /// The item's name.
    pub item: Name,
    /// How many.
    pub count: u32,
    /// Where it lies.
    pub pos: DVec3,
    /// When it goes, if it does.
    pub expires: Option<Tick>,
}

pub(crate) fn take(game: Parts) -> Census {
    let ground = game.field.ground.iter().map(|item| CensusStack {
        item: item.stack().item.clone(),
        count: item.stack().count,
        pos: item.pos(),
        expires: item.expires(),
    });
    let actions =
        game.field.actions.iter().map(|(actor, underway)| hud::action_view(actor, underway));
    let players = game.field.players.everyone().into_iter();
    Census {
        tick: game.now,
        players: players.map(|player| describe(game, player)).collect(),
        ground: ground.collect(),
        overlays: game.field.terrain.overlays().collect(),
        npcs: game.npcs.iter().map(|npc| (npc.id().entity(), npc.pos())).collect(),
        actions: actions.collect(),
        terrain_revision: game.field.terrain.revision(),
        round: round::describe(game).0,
        lobby: lobby::describe(game),
        ring: ring::current(&game.field.scoreboard, game.config, game.now),
    }
}

fn describe(game: Parts, player: &Player) -> CensusPlayer {
    let rules = &game.config.rules;
    let state = player.state();
    let down = state.open_down();
    let digs = match game.field.actions.of(player.id()).map(|underway| &underway.action) {
        Some(&TimedAction::Dig(cell, _)) => Some(cell),
        _ => None,
    };
    CensusPlayer {
        id: player.id().entity(),
        name: player.name().clone(),
        team: player.team().clone(),
        state: state.life_state(),
        admitted: state.was_admitted(),
        has_place: state.holds_place(),
        opponent: state.opponent().map(PlayerId::entity),
        score: player.score(),
        points: player.points(),
        away: !state.is_present(),
        online: state.is_online(),
        bot: player.bot().is_some(),
        in_world: player.body_in_world().is_some(),
        pos: player.pos(),
        place: down.filter(|down| down.is_in_limbo()).map_or(player.pos(), Down::fell_at),
        digs,
        health: player.health(),
        effects: player.effects().names().cloned().collect(),
        time_left: down.and_then(Down::timer).map(|timer| state.clock(game.now).until(timer.ends)),
        paused: timers::is_paused(&game.field.actions, rules, player),
        timer_total: down.and_then(Down::timer).map(|timer| timer.total),
        charges: player.self_revives_left(rules) + player.second_chances_left(rules),
        stone: down.and_then(Down::stone),
        floor: down.and_then(Down::limbo_floor),
        inventory: player.inventory().describe(),
    }
}
