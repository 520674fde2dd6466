//! The bots of a round: they fill its empty places, stand in for leavers, and give way to people.

use crate::config::WorldConfig;
use crate::entity::PlayerId;
use crate::life::{Bot, Player, Players, Playfield, Role, Roster, admission, presence};
use crate::npc::Npcs;
use crate::tick::Context;
use secondwind_protocol::Event;

/// Bots take places only for the sake of someone who is there to play with them.
fn is_filling(players: &Players, config: &WorldConfig) -> bool {
    let round = &config.rules.round;
    round.enabled && round.fill_with_bots && players.people().next().is_some()
}

/// How many players `round.fill_with_bots` brings a round up to.
pub(super) fn filled_size(players: &Players, config: &WorldConfig) -> u32 {
    // Where places have no limit, one opponent is enough to make a contest.
    let sides = config.teams.len().min(2) as u32;
    let size = config.places().unwrap_or(config.rules.round.min_players.get().max(sides));
    if is_filling(players, config) { size } else { 0 }
}

/// On the tick that a round starts, adds a bot for each place that nobody has taken.
pub(super) fn fill(field: &mut Playfield, npcs: &Npcs, ctx: &mut Context) {
    if field.scoreboard.running_since() != Some(ctx.now) {
        return;
    }
    let size = filled_size(&field.players, ctx.config);
    let held = Roster::of(field, ctx.rules(), ctx.now).places_held();
    let mut classes = ctx.rules().round.class_choice.iter().cycle();
    for _ in held..size {
        let Ok(name) = field.players.name_for_bot(|name| npcs.has_tag(ctx.config, name)) else {
            return;
        };
        let class = classes.next().map(|class| class.get());
        presence::add_bot(field, ctx, &name, Bot::squad(Role::Filler), None, class);
    }
}

/// Gives each leaver's body to a bot, which plays it until the leaver is back. It comes with the
/// tick's joins, so that the body misses no phase.
pub(crate) fn stand_in(field: &mut Playfield, ctx: &mut Context) {
    if !is_filling(&field.players, ctx.config) || !field.scoreboard.is_running() {
        return;
    }
    let leavers = field.players.taking_part(ctx.rules()).filter_map(|player| {
        let is_in_play = !field.scoreboard.is_wiped(player.team());
        Some((player.id(), player.reservation_ends(ctx.rules()).filter(|_| is_in_play)?))
    });
    let mut leavers: Vec<_> = leavers.collect();
    leavers.sort();
    for (id, reserved_until) in leavers.into_iter().take(field.players.room_for_bots()) {
        presence::stand_in(field, ctx, id, Bot::squad(Role::StandIn { reserved_until }));
    }
}

/// Gives the life of a bot that has just respawned to a person who waits for a place. So the person
/// brings no extra body to the round, and takes over no fight.
pub(super) fn give_way(field: &mut Playfield, ctx: &mut Context) {
    if field.scoreboard.running_since() == Some(ctx.now) {
        return;
    }
    let respawned = ctx.events().filter_map(|event| match event {
        Event::Respawned { player } => field.players.named(player),
        _ => None,
    });
    for id in respawned.collect::<Vec<_>>() {
        let player = &field.players[id];
        if player.bot().is_some_and(|bot| bot.gives_way(ctx.now))
            && player.state().stands()
            && let Some(person) = first_in_line(&field.players, player)
            && let roster = Roster::of(field, ctx.rules(), ctx.now)
            && admission::takes_latecomers(&field.scoreboard, ctx.rules(), &&roster)
        {
            presence::replace_bot(field, ctx, id, person);
        }
    }
}

/// Someone who has played in this round, or has been given another team, cannot have the place.
fn first_in_line(players: &Players, bot: &Player) -> Option<PlayerId> {
    let may_have_it = |person: &&Player| {
        !person.state().was_admitted()
            && person.choices().given_team().is_none_or(|team| team == bot.team())
    };
    players.people().filter(may_have_it).min_by_key(|person| person.place_in_line()).map(Player::id)
}

/// Removes the bots that were only for the round that has ended.
pub(super) fn end_round(field: &mut Playfield, ctx: &mut Context) {
    let is_for_round = |player: &Player| {
        player.bot().is_some_and(|bot| bot.role == Role::Filler || bot.is_stand_in())
    };
    for id in field.players.present_ids(is_for_round) {
        presence::remove_bot(field, ctx, id);
    }
}
