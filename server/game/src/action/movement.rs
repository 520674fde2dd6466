//! Moving players by their inputs.

use crate::TimedActionKind;
use crate::body::{Hit, LateInputs};
use crate::config::Rules;
use crate::life::{Moving, Player, Players};
use crate::tick::{Context, Move};
use crate::timed_action::{TimedAction, TimedActions};
use crate::world::Terrain;
use secondwind_protocol::Refusal;
use secondwind_protocol::movement::feet_cell;
use secondwind_protocol::movement::{self, Gait, Input};

/// Applies at most one input to each body, so no client can make itself faster. Returns the hits
/// that hazards dealt.
pub(crate) fn move_players(
    players: &mut Players,
    actions: &TimedActions,
    terrain: &Terrain,
    ctx: &mut Context,
    moves: &[Move],
) -> Vec<Hit> {
    let mut moves = moves.to_vec();
    moves.sort_by_key(|sent| sent.player);
    let mut hits = Vec::new();
    for id in players.present_ids(|player| player.state().has_body()) {
        let Some(player) = &mut players.moving(id) else { continue };
        let sent = input_of(player, &moves);
        let input = sent.unwrap_or(Input { facing: player.body().facing(), ..Input::default() });

        let hazards = &ctx.rules().hazards;
        let mut hurt = |cause, amount| hits.push(Hit::from_hazard(id.into(), cause, amount));
        player.body_mut().face(input.facing);
        match gait(player, actions, ctx.rules()) {
            Some(gait) => {
                for _ in 0..steps_due(player, terrain, sent.is_some()) {
                    player.body_mut().travel(terrain, hazards, input, gait, &mut hurt);
                }
            }
            None => *player.late_inputs_mut() = LateInputs::default(),
        }
        if !player.state().in_limbo() {
            player.body_mut().suffer_hazards(terrain, hazards, hurt);
        }

        // A key that is held down is refused once, not on every tick.
        let strains = player.state().down().is_some() && (input.sprint || input.jump);
        if sent.is_some() && player.set_straining(strains) {
            player.refuse(ctx, if input.jump { "jump" } else { "sprint" }, Refusal::Downed);
        }
    }
    pull_dragged_bodies(players, actions, terrain, ctx.rules());
    players.update_grid();
    hits
}

/// An input is one step. Without one, the body waits for it for a while.
fn steps_due(player: &mut Moving, terrain: &Terrain, has_input: bool) -> u32 {
    if !has_input {
        return player.late_inputs_mut().miss();
    }
    let is_supported =
        player.body().motion().rise == 0.0 || movement::swimming(terrain, player.pos());
    player.late_inputs_mut().arrive(is_supported);
    1
}

/// A player's input for this tick, unless they made it before their latest teleport.
fn input_of(player: &Player, sorted: &[Move]) -> Option<Input> {
    let at = sorted.binary_search_by_key(&player.id().entity(), |sent| sent.player).ok()?;
    let counts = sorted[at].teleport == player.teleport_number() && player.state().is_online();
    counts.then_some(sorted[at].input)
}

/// A dragged body goes exactly where its carrier has gone, so it can never be stuck behind.
fn pull_dragged_bodies(
    players: &mut Players,
    actions: &TimedActions,
    terrain: &Terrain,
    rules: &Rules,
) {
    for (actor, underway) in actions.iter() {
        if let (Some(carrier), &TimedAction::Drag(patient)) = (actor.player(), &underway.action) {
            let to = players[carrier].pos();
            // If either has been teleported away or a wall has come between, the drag's check ends it.
            let from = players[patient].pos();
            let is_near = from.distance(to) <= rules.revive.range.get() + 1.0
                && terrain.is_at_hand(to, feet_cell(from));
            // Otherwise a carrier could pull a body out of every rescuer's range.
            let is_held_still = actions.on(patient).any(|(_, action)| {
                matches!(action.kind(), TimedActionKind::Revive | TimedActionKind::Treat)
            });
            if is_near && !is_held_still {
                players[patient].body_mut().carry(to);
            }
        }
    }
}

/// How a player may move now. `None` holds them still.
pub(crate) fn gait(player: &Player, actions: &TimedActions, rules: &Rules) -> Option<Gait> {
    let state = player.state();
    if !state.has_body() || state.in_limbo() {
        return None;
    }
    let is_drag = |action: &TimedAction| matches!(action, TimedAction::Drag(_));
    let pace = player.effects().pace();
    let mut walk = rules.player.walk_speed.get() * pace;
    let mut sprint = rules.player.sprint_speed.get() * pace;
    if state.down().is_some() {
        let crawl = rules.down.crawl_percent.of(walk) as f32;
        let is_carried = actions.on(player.id()).any(|(_, action)| is_drag(action));
        return (!is_carried).then_some(Gait { walk: crawl, sprint: crawl, jumps: false });
    }
    if actions.of(player.id()).is_some_and(|underway| is_drag(&underway.action)) {
        walk = rules.down.drag_percent.of(walk);
        sprint = walk;
    }
    Some(Gait { walk: walk as f32, sprint: sprint as f32, jumps: pace > 0.0 })
}
