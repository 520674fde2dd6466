//! Joining, leaving and admission. Reconnecting never improves a player's state.
//!
//! Quitting, silence, a second login, a restart and a crash are all the same [`leave`].

use super::player::transition::transition;
use super::player::{Player, ThisRound};
use super::players::Players;
use super::playfield::Playfield;
use super::state::{Change, State};
use super::{cycle, duel, grave};
use crate::body::Inventory;
use crate::config::{OnDisconnect, WorldConfig};
use crate::entity::PlayerId;
use crate::scoreboard::Scoreboard;
use crate::tick::Context;
use secondwind_protocol::{DeathReason, Event, Name, Refusal};

pub(crate) fn join(field: &mut Playfield, ctx: &mut Context, name: &Name) {
    let id = field.players.named(name).unwrap_or_else(|| {
        let id = ctx.new_id();
        field.players.add(id, name.clone(), ctx.config);
        id
    });
    leave(field, ctx, id);
    ctx.announce(Event::Joined { player: name.clone() });

    let state = field.players[id].state();
    let brings_down_back = state.open_down().is_some() && !state.is_present();
    transition(field, ctx, id, Change::Connect);
    if brings_down_back {
        match ctx.rules().down.on_disconnect {
            OnDisconnect::DieOnReturn => cycle::die(field, ctx, id, DeathReason::Rejoined, None),
            _ => grave::place(&mut field.players[id], &mut field.terrain, ctx),
        }
    }
    field.scoreboard.start_round(ctx);
    if field.players[id].state().is_watching() {
        admit(field, ctx, id);
    }
}

/// It does nothing to someone who is offline already.
pub(crate) fn leave(field: &mut Playfield, ctx: &mut Context, id: PlayerId) {
    let player = &field.players[id];
    if !player.state().is_online() {
        return;
    }
    let is_down = player.state().down().is_some();
    ctx.announce(Event::Left { player: player.name().clone() });
    duel::lose(field, ctx, id);
    transition(field, ctx, id, Change::Disconnect);
    if is_down && ctx.rules().down.on_disconnect == OnDisconnect::Die {
        cycle::die(field, ctx, id, DeathReason::Disconnected, None);
    }
}

/// Gives a watcher a place and a new body, or else tells them why not. Returns whether it did.
pub(crate) fn admit(field: &mut Playfield, ctx: &mut Context, id: PlayerId) -> bool {
    if let Some(team) = smallest_team(&field.players, &field.scoreboard, ctx.config) {
        field.players.set_team(id, team);
    }
    let player = &mut field.players[id];
    let scoreboard = &mut field.scoreboard;
    if scoreboard.is_full(ctx.config) || scoreboard.is_over() || scoreboard.is_wiped(player.team())
    {
        player.refuse(ctx, "join", Refusal::RoundFull);
        return false;
    }
    scoreboard.use_place();
    player.this_round = ThisRound::default();
    (player.inventory, _) = Inventory::issued(ctx.config);
    let spawn = scoreboard.spawn_of(ctx.config, player.team());
    cycle::stand_up(field, ctx, id, spawn);
    true
}

/// The world's team with the fewest members present, and one that is not wiped if there is any.
fn smallest_team(players: &Players, scoreboard: &Scoreboard, config: &WorldConfig) -> Option<Name> {
    let size = |team: &Name| {
        let is_member = |player: &&Player| player.state().holds_place() && player.team() == team;
        players.present().filter(is_member).count()
    };
    let teams = config.teams.iter().map(|team| team.name.get());
    teams.min_by_key(|&team| (scoreboard.is_wiped(team), size(team))).cloned()
}

/// Takes the places of those who have stayed offline for longer than a round reserves one.
pub(super) fn lapse_reservations(field: &mut Playfield, ctx: &mut Context) {
    if !ctx.rules().round.enabled {
        return;
    }
    let reserve = ctx.rules().admission.reserve_seconds.ticks();
    let is_overdue = |player: &&Player| {
        player.state().offline_since().is_some_and(|since| since + reserve <= ctx.now)
    };
    let holders = field.players.holding_places();
    let overdue: Vec<PlayerId> = holders.into_iter().filter(is_overdue).map(Player::id).collect();
    for id in overdue {
        // A down is a debt: waiting it out must cost what dying does.
        if field.players[id].state().open_down().is_some() {
            cycle::die(field, ctx, id, DeathReason::Disconnected, None);
        } else {
            cycle::remove_body(field, ctx, id);
        }
        transition(field, ctx, id, Change::Lapse);
    }
}

/// Ends a player's part in a round that is over.
pub(crate) fn unseat(field: &mut Playfield, ctx: &mut Context, id: PlayerId) {
    duel::lose(field, ctx, id);
    if field.players[id].state().open_down().is_some() {
        cycle::remove_body(field, ctx, id);
    }
    transition(field, ctx, id, Change::Unseat);
    field.players[id].inventory = Inventory::default();
}

/// Takes those bodies out of the world that the rules in force no longer keep in it.
pub(crate) fn review_lingering(field: &mut Playfield, ctx: &mut Context) {
    for id in field.players.present_ids(|player| matches!(player.state(), State::Lingering { .. }))
    {
        transition(field, ctx, id, Change::Reconfigure);
    }
}
