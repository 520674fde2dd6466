//! Joining, leaving and admission. Reconnecting never improves a player's state.
//!
//! Quitting, silence, a second login, a restart and a crash are all the same [`leave`].

use super::player::transition::transition;
use super::player::{DEFAULT_TEAM, ThisRound};
use super::playfield::Playfield;
use super::state::{Change, State};
use super::{cycle, duel, grave, interrupt, teams};
use crate::body::Inventory;
use crate::config::OnDisconnect;
use crate::config::limits::PLAYERS_KEPT;
use crate::entity::{BodyId, PlayerId};
use crate::tick::{Context, require};
use secondwind_protocol::{
    DeathReason, Event, Interruption, Name, Refusal, TICKS_PER_SECOND, Tick, Ticks,
};

/// The longest that a fight keeps a down whose owner will die on return. That is time enough for a
/// finisher, and it does not draw rescuers to someone whom they cannot help.
const DOOMED_STAY: Ticks = Ticks(5 * TICKS_PER_SECOND);

/// A `team` is theirs for any new place. Someone who comes back to a place stays in its team.
pub(crate) fn join(field: &mut Playfield, ctx: &mut Context, name: &Name, team: Option<&Name>) {
    let id = field.players.named(name).unwrap_or_else(|| {
        let id = ctx.new_id();
        field.players.add(id, name.clone(), ctx.config);
        id
    });
    leave(field, ctx, id);
    ctx.announce(Event::Joined { player: name.clone() });

    let state = field.players[id].state();
    let is_doomed = state.is_doomed(ctx.rules());
    let brings_down_back = state.open_down().is_some() && !state.is_present();
    let was_away = !state.is_present();
    transition(field, ctx, id, Change::Connect);
    field.players[id].choices_mut().give_team(team.cloned());
    if was_away {
        // The place may have been built over or flooded while they were gone.
        grave::move_out_of_harm(&mut field.players[id], &field.terrain);
    }
    if is_doomed {
        cycle::die(field, ctx, id, DeathReason::Rejoined, None);
    } else if brings_down_back {
        grave::place(&mut field.players[id], &mut field.terrain, ctx);
    }
    if field.scoreboard.is_in_lobby(ctx.rules()) {
        return;
    }
    field.scoreboard.start_round(ctx);
    if field.players[id].state().is_watching() {
        admit(field, ctx, id);
    } else if !ctx.rules().round.enabled {
        take_listed_team(field, ctx, id);
    }
}

/// Without rounds a place is for good, so a player from before the world listed teams gets one here.
fn take_listed_team(field: &mut Playfield, ctx: &Context, id: PlayerId) {
    let Playfield { players, scoreboard, .. } = field;
    let is_default = |team: &Name| **team == *DEFAULT_TEAM;
    let lists_default = ctx.config.teams.iter().any(|team| is_default(team.name.get()));
    if is_default(players[id].team())
        && !lists_default
        && players[id].choices().given_team().is_none()
        && let Some(team) = teams::team_for(players, scoreboard, ctx.config, id)
    {
        players.set_team(id, team);
    }
}

/// Takes a player offline. A player who is offline already is left alone.
pub(crate) fn leave(field: &mut Playfield, ctx: &mut Context, id: PlayerId) {
    let player = &field.players[id];
    if !player.state().is_online() {
        return;
    }
    let is_down = player.state().down().is_some();
    ctx.announce(Event::Left { player: player.name().clone() });
    duel::lose(field, ctx, id);
    if is_down && ctx.rules().down.on_disconnect == OnDisconnect::DieOnReturn {
        field.players[id].shorten_fight(ctx.rules(), DOOMED_STAY);
    }
    transition(field, ctx, id, Change::Disconnect);
    if is_down && ctx.rules().down.on_disconnect == OnDisconnect::Die {
        cycle::die(field, ctx, id, DeathReason::Disconnected, None);
    }
}

/// Gives a watcher a place and a new body, or else tells them why not. Returns whether it did.
pub(crate) fn admit(field: &mut Playfield, ctx: &mut Context, id: PlayerId) -> bool {
    if let Err(reason) = find_place(field, ctx, id) {
        field.players[id].refuse(ctx, "join", reason);
        return false;
    }
    field.scoreboard.use_place();
    let player = &mut field.players[id];
    player.this_round = ThisRound::default();
    let class = player.class(ctx.rules()).map(|class| &**class);
    (player.inventory, _) = Inventory::issued(ctx.config, class, player.team());
    let spawn = field.scoreboard.spawn_of(ctx.config, player.team());
    cycle::stand_up(field, ctx, id, spawn);
    true
}

/// Puts a player in a team, and checks that the round has a place for them there.
fn find_place(field: &mut Playfield, ctx: &Context, id: PlayerId) -> Result<(), Refusal> {
    let Playfield { players, scoreboard, .. } = field;
    let has_started = scoreboard.running_since().is_some_and(|since| since < ctx.now);
    let is_too_late = has_started && !ctx.rules().round.late_join;
    let mut has_team = true;
    let given = players[id].choices().given_team().cloned();
    if given.is_some() || !ctx.config.teams.is_empty() {
        let team = given.or_else(|| teams::team_for(players, scoreboard, ctx.config, id));
        let team = team.filter(|_| !is_too_late);
        has_team = team.is_some();
        // Someone who is in none of the world's teams cannot watch one and tell on it.
        players.set_team(id, team.unwrap_or_else(|| DEFAULT_TEAM.into()));
    }
    require(!is_too_late, Refusal::RoundUnderway)?;
    let is_shut = scoreboard.is_full(ctx.config) || scoreboard.is_over();
    require(has_team && !is_shut && !scoreboard.is_wiped(players[id].team()), Refusal::RoundFull)
}

/// Frees the places of players who have been offline for longer than a round reserves a place.
pub(super) fn lapse_reservations(field: &mut Playfield, ctx: &mut Context) {
    let rules = ctx.rules();
    let players = field.players.taking_part(rules);
    let offline =
        players.iter().filter_map(|player| Some((player.reservation_ends(rules)?, player.id())));
    let mut offline: Vec<(Tick, PlayerId)> = offline.collect();
    offline.sort();

    // When too many players are kept, the players with the least time left lapse early.
    let excess = players.len().saturating_sub(PLAYERS_KEPT);
    for (rank, (ends, id)) in offline.into_iter().enumerate() {
        if rank < excess || (rules.round.enabled && ends <= ctx.now) {
            give_up_body(field, ctx, id);
            if rules.round.enabled {
                transition(field, ctx, id, Change::Lapse);
            }
        }
    }
}

fn give_up_body(field: &mut Playfield, ctx: &mut Context, id: PlayerId) {
    // A down is a debt: waiting it out must cost what dying does.
    if field.players[id].state().open_down().is_some() {
        cycle::die(field, ctx, id, DeathReason::Disconnected, None);
    } else {
        cycle::remove_body(field, ctx, id);
    }
}

/// Deletes a player, who leaves and gives up their body first. The parts above this one must have
/// let go of them.
pub(crate) fn forget(field: &mut Playfield, ctx: &mut Context, id: PlayerId) {
    leave(field, ctx, id);
    give_up_body(field, ctx, id);
    let helpers: Vec<BodyId> = field.actions.on(id).map(|(actor, _)| actor).collect();
    for actor in helpers {
        interrupt::stop(field, ctx, actor, Interruption::Moot);
    }
    transition(field, ctx, id, Change::Unseat);
    field.players.delete(id);
}

/// Ends a player's part in a round that is over.
pub(crate) fn unseat(field: &mut Playfield, ctx: &mut Context, id: PlayerId) {
    duel::lose(field, ctx, id);
    if field.players[id].state().open_down().is_some() {
        cycle::remove_body(field, ctx, id);
    }
    let player = &mut field.players[id];
    player.had_place = player.state().was_admitted();
    player.choices_mut().ready = false;
    player.inventory = Inventory::default();
    transition(field, ctx, id, Change::Unseat);
}

/// Removes offline players' bodies once no rule keeps them in the world.
pub(crate) fn review_lingering(field: &mut Playfield, ctx: &mut Context) {
    for id in field.players.present_ids(|player| matches!(player.state(), State::Lingering { .. }))
    {
        transition(field, ctx, id, Change::Review);
    }
}
