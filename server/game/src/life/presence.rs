//! Joining, leaving and admission. Reconnecting never improves a player's state.
//!
//! Quitting, silence, a second login, a restart and a crash all [`disconnect`] a player alike.

use super::player::transition::transition;
use super::player::{Bot, DEFAULT_TEAM, Player, ThisRound};
use super::playfield::Playfield;
use super::roster::Roster;
use super::state::{Change, State};
use super::{admission, cycle, duel, grave, interrupt, place};
use crate::body::Inventory;
use crate::config::limits::PLAYERS_KEPT;
use crate::config::{OnDisconnect, WorldConfig};
use crate::entity::PlayerId;
use crate::tick::Context;
use glam::DVec3;
use secondwind_protocol::{
    DeathReason, EndReason, Event, Interruption, Name, TICKS_PER_SECOND, Tick, Ticks,
};
use std::cell::LazyCell;

/// The longest that a fight keeps a down whose owner will die on return. That is time enough for a
/// finisher, and it does not draw rescuers to someone whom they cannot help.
const DOOMED_STAY: Ticks = Ticks(5 * TICKS_PER_SECOND);

/// A `team` is theirs for any new place. Someone who comes back to a place stays in its team.
pub(crate) fn join(field: &mut Playfield, ctx: &mut Context, name: &Name, team: Option<&Name>) {
    let id = find_or_add(field, ctx, name);
    if field.players[id].bot.take().is_some() {
        // The body goes on as the bot had it, since the person did not choose to leave just now.
        interrupt::abandon(field, ctx, id);
    } else {
        leave(field, ctx, id);
    }
    enter(field, ctx, id, team);
}

/// Joins a new player whom the server plays. The name must be [free](super::Players::is_free_for_bot).
pub(crate) fn add_bot(
    field: &mut Playfield,
    ctx: &mut Context,
    name: &Name,
    bot: Bot,
    team: Option<&Name>,
    class: Option<&Name>,
) {
    let id = find_or_add(field, ctx, name);
    field.players[id].bot = Some(bot.into());
    class.into_iter().for_each(|class| field.players[id].set_class(class.clone()));
    enter(field, ctx, id, team);
    ctx.save_now();
}

/// Has a bot come back in a leaver's stead, to all that the leaver would have come back to.
pub(crate) fn stand_in(field: &mut Playfield, ctx: &mut Context, id: PlayerId, bot: Bot) {
    ctx.announce(Event::StoodIn { player: field.players[id].name().clone() });
    connect(field, ctx, id);
    field.players[id].bot = Some(bot.into());
}

/// Takes a bot out of the game. The leaver whom it stood in for loses their place, if they have one.
pub(crate) fn remove_bot(field: &mut Playfield, ctx: &mut Context, id: PlayerId) {
    let player = &field.players[id];
    if player.bot().is_some_and(Bot::is_stand_in) && player.state().holds_place() {
        return expel(field, ctx, id);
    }
    withdraw(field, ctx, id);
    ctx.save_now();
}

/// Puts a person who has no place where a bot stands, and removes the bot.
pub(crate) fn replace_bot(
    field: &mut Playfield,
    ctx: &mut Context,
    bot: PlayerId,
    person: PlayerId,
) {
    let (team, place) = (field.players[bot].team().clone(), field.players[bot].pos());
    give_first_body(field, ctx, person, team, place);
    remove_bot(field, ctx, bot);
    ctx.announce(Event::Respawned { player: field.players[person].name().clone() });
}

fn find_or_add(field: &mut Playfield, ctx: &mut Context, name: &Name) -> PlayerId {
    field.players.named(name).unwrap_or_else(|| {
        let id = ctx.new_id();
        field.players.add(id, name.clone(), ctx.config);
        id
    })
}

/// Brings a player online, and gives them a place if they need one and can have one.
fn enter(field: &mut Playfield, ctx: &mut Context, id: PlayerId, team: Option<&Name>) {
    ctx.announce(Event::Joined { player: field.players[id].name().clone() });
    connect(field, ctx, id);
    review_team_choice(field, ctx, id, team);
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

/// Brings a player online, to the state that they left.
fn connect(field: &mut Playfield, ctx: &mut Context, id: PlayerId) {
    let state = field.players[id].state();
    let is_doomed = state.is_doomed(ctx.rules());
    let brings_down_back = state.open_down().is_some() && !state.is_present();
    let was_away = !state.is_present();
    transition(field, ctx, id, Change::Connect);
    if was_away {
        place::move_out_of_new_harm(field, ctx, id);
    }
    if is_doomed {
        cycle::die(field, ctx, id, DeathReason::Rejoined, None);
    } else if brings_down_back {
        grave::place(field, ctx, id);
    }
}

/// A team that was chosen or given outlasts the connection, unless a ticket now names another.
fn review_team_choice(field: &mut Playfield, ctx: &Context, id: PlayerId, ticket: Option<&Name>) {
    let (players, rules) = (&mut field.players, ctx.rules());
    if let Some(team) = ticket {
        players[id].choices_mut().give_team(team.clone());
    } else if !field.scoreboard.is_in_lobby(rules) {
        // A team that was given binds no later than the round that it was given for.
        players[id].choices_mut().is_team_given = false;
    } else if let Some(team) = &players[id].choices().team
        && !players[id].choices().is_team_given
        && (ctx.config.team(team).is_none()
            || !admission::has_room_in_lobby(players, rules, Some(id), team))
    {
        players[id].choices_mut().team = None;
    }
}

/// Without rounds a place is for good, so a player from before the world listed teams gets one here.
fn take_listed_team(field: &mut Playfield, ctx: &Context, id: PlayerId) {
    let player = &field.players[id];
    let is_default = |team: &Name| **team == *DEFAULT_TEAM;
    let lists_default = ctx.config.teams.iter().any(|team| is_default(team.name.get()));
    if is_default(player.team())
        && !lists_default
        && !ctx.config.teams.is_empty()
        && player.choices().given_team().is_none()
        && let roster = Roster::of(field, ctx.rules(), ctx.now)
        && let Some(team) = admission::team_for(field, ctx.config, &roster, player)
    {
        field.players.set_team(id, team);
    }
}

/// Takes a player offline. A player who is offline already is left alone.
pub(crate) fn leave(field: &mut Playfield, ctx: &mut Context, id: PlayerId) {
    if !field.players[id].state().is_online() {
        return;
    }
    disconnect(field, ctx, id);
    if field.players[id].state().dies_for_leaving(ctx.rules()) {
        cycle::die(field, ctx, id, DeathReason::Disconnected, None);
    }
}

/// Carries out `on_disconnect = "die"` for those who have not come back after a restart.
pub(crate) fn kill_downed_leavers(field: &mut Playfield, ctx: &mut Context) {
    if ctx.rules().down.on_disconnect == OnDisconnect::Die {
        for id in field.players.present_ids(|player| player.state().dies_for_leaving(ctx.rules())) {
            cycle::die(field, ctx, id, DeathReason::Disconnected, None);
        }
    }
}

/// Takes an online player offline. A restart does only this, so that the downed have until the
/// next tick to be back.
pub(crate) fn disconnect(field: &mut Playfield, ctx: &mut Context, id: PlayerId) {
    let player = &field.players[id];
    let is_down = player.state().down().is_some();
    if player.bot().is_some_and(Bot::is_stand_in) {
        // The person was said to have left when they did.
        field.players[id].bot = None;
    } else {
        ctx.announce(Event::Left { player: player.name().clone() });
    }
    duel::lose(field, ctx, id);
    if is_down && ctx.rules().down.on_disconnect == OnDisconnect::DieOnReturn {
        field.players[id].shorten_fight(ctx.rules(), DOOMED_STAY);
    }
    transition(field, ctx, id, Change::Disconnect);
}

/// Gives a watcher a place, or else tells them why not. Returns whether they have a new body.
pub(crate) fn admit(field: &mut Playfield, ctx: &mut Context, id: PlayerId) -> bool {
    let player = &field.players[id];
    let roster = LazyCell::new(|| Roster::of(field, ctx.rules(), ctx.now));
    let place = admission::place_for(field, ctx, &roster, player);
    drop(roster);
    match place {
        Ok(team) => seat(field, ctx, id, team),
        Err(reason) => {
            player.refuse(ctx, "join", reason);
            // A watcher leaves last round's team, so as not to share its chat and its view.
            let has_teams = !ctx.config.teams.is_empty() || player.choices().is_team_given;
            if has_teams && !player.state().was_admitted() {
                field.players.set_team(id, team_of_watchers(ctx.config));
            }
            false
        }
    }
}

/// The default team, unless the world has made that one side of a contest.
fn team_of_watchers(config: &WorldConfig) -> Name {
    let is_a_side = |name: &str| config.teams.len() > 1 && config.team(name).is_some();
    let mut names = (1_u32..).map(|number| format!("watchers{number}"));
    let spare = is_a_side(DEFAULT_TEAM).then(|| names.find(|name| !is_a_side(name))).flatten();
    spare.as_deref().unwrap_or(DEFAULT_TEAM).into()
}

/// Gives the places that have come free to the watchers who are first in line.
pub(crate) fn admit_watchers(field: &mut Playfield, ctx: &mut Context) {
    let is_waiting = |player: &Player| player.state().is_watching();
    let mut line = field.players.present_ids(is_waiting);
    line.sort_by_key(|&id| field.players[id].place_in_line());
    let mut line = line.into_iter();
    while let Some((id, team)) = next_with_place(field, ctx, &mut line) {
        if seat(field, ctx, id, team) {
            ctx.announce(Event::Respawned { player: field.players[id].name().clone() });
        }
    }
}

fn next_with_place(
    field: &Playfield,
    ctx: &Context,
    line: &mut impl Iterator<Item = PlayerId>,
) -> Option<(PlayerId, Name)> {
    let roster = LazyCell::new(|| Roster::of(field, ctx.rules(), ctx.now));
    line.find_map(|id| {
        Some((id, admission::place_for(field, ctx, &roster, &field.players[id]).ok()?))
    })
}

/// Gives a watcher a place in a team. Returns whether they have a new body, which someone whose
/// place had lapsed does not: they come back as the dead do.
fn seat(field: &mut Playfield, ctx: &mut Context, id: PlayerId, team: Name) -> bool {
    if field.players[id].state().was_admitted() {
        transition(field, ctx, id, Change::Reclaim);
        return false;
    }
    field.scoreboard.use_place();
    let spawn = field.scoreboard.spawn_of(ctx.config, &team);
    give_first_body(field, ctx, id, team, spawn);
    true
}

fn give_first_body(
    field: &mut Playfield,
    ctx: &mut Context,
    id: PlayerId,
    team: Name,
    near: DVec3,
) {
    field.players.set_team(id, team);
    let player = &mut field.players[id];
    player.this_round = ThisRound::default();
    let class = player.class(ctx.rules()).map(|class| &**class);
    (player.inventory, _) = Inventory::issued(ctx.config, class, player.team());
    cycle::stand_up(field, ctx, id, near);
}

/// Frees the places of players who have been offline for longer than a round reserves a place.
pub(super) fn lapse_reservations(field: &mut Playfield, ctx: &mut Context) {
    let rules = ctx.rules();
    let players = || field.players.taking_part(rules);
    let offline =
        players().filter_map(|player| Some((player.reservation_ends(rules)?, player.id())));
    let mut offline: Vec<(Tick, PlayerId)> = offline.collect();
    offline.sort();

    // When too many players are kept, the players with the least time left lapse early.
    let excess = players().count().saturating_sub(PLAYERS_KEPT);
    for (rank, (ends, id)) in offline.into_iter().enumerate() {
        if rank < excess || (rules.round.enabled && ends <= ctx.now) {
            lapse(field, ctx, id);
        }
    }
}

/// Takes a banned player out of the round at once, since a place reserved for them would be wasted.
pub(crate) fn expel(field: &mut Playfield, ctx: &mut Context, id: PlayerId) {
    // A bot has no account, so the ban is of someone else by that name.
    if field.players[id].bot().is_some_and(|bot| !bot.is_stand_in()) {
        return;
    }
    leave(field, ctx, id);
    field.scoreboard.release_lobbies(field.players[id].name());
    if ctx.rules().round.enabled {
        lapse(field, ctx, id);
    }
}

fn lapse(field: &mut Playfield, ctx: &mut Context, id: PlayerId) {
    give_up_body(field, ctx, id);
    if ctx.rules().round.enabled {
        transition(field, ctx, id, Change::Lapse);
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
    withdraw(field, ctx, id);
    field.scoreboard.forget(field.players[id].name());
    field.players.delete(id);
}

/// Leaves nothing of a player in the world or the round.
fn withdraw(field: &mut Playfield, ctx: &mut Context, id: PlayerId) {
    leave(field, ctx, id);
    give_up_body(field, ctx, id);
    let helpers: Vec<_> = field.actions.on(id).map(|(actor, _)| actor).collect();
    for actor in helpers {
        interrupt::stop(field, ctx, actor, Interruption::Moot);
    }
    let player = &field.players[id];
    let team = player.state().was_admitted().then(|| player.team().clone());
    transition(field, ctx, id, Change::Unseat);
    // With no trace left of the team, its rivals would never be the last of two.
    if let Some(team) =
        team.filter(|_| ctx.rules().round.last_team && field.scoreboard.is_running())
        && Roster::of(field, ctx.rules(), ctx.now).team(&team).placed == 0
        && field.scoreboard.wipe(&team, ctx.now)
    {
        ctx.announce(Event::Wiped { team, reason: EndReason::AllDead });
    }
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
    player.this_round = ThisRound::default();
    transition(field, ctx, id, Change::Unseat);
}

/// Removes offline players' bodies once no rule keeps them in the world.
pub(crate) fn review_lingering(field: &mut Playfield, ctx: &mut Context) {
    for id in field.players.present_ids(|player| matches!(player.state(), State::Lingering { .. }))
    {
        transition(field, ctx, id, Change::Review);
    }
}
