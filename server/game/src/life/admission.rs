//! Whether the round has a place for a player, and in which team. Nothing here changes the game.
//!
//! The roster is passed as a `Deref`, so that a world with no limits need never count it.

use super::player::Player;
use super::players::Players;
use super::playfield::Playfield;
use super::roster::Roster;
use crate::config::{Rules, WorldConfig};
use crate::entity::PlayerId;
use crate::scoreboard::Scoreboard;
use crate::tick::{Context, require};
use secondwind_protocol::Name;
use secondwind_protocol::Refusal::{self, RoundFull, RoundUnderway};
use std::ops::Deref;

/// The team in which a player who is watching can have a place now.
pub(super) fn place_for(
    field: &Playfield,
    ctx: &Context,
    roster: &impl Deref<Target = Roster>,
    player: &Player,
) -> Result<Name, Refusal> {
    let (scoreboard, rules) = (&field.scoreboard, ctx.rules());
    if player.state().was_admitted() {
        // Their place has lapsed. They may have one again in their team, if it is still free.
        let has_room = |most| roster.team(player.team()).placed < most;
        require(rules.team_size().is_none_or(has_room), RoundFull)?;
        require(rules.uses_up_places() || !is_full(scoreboard, rules, roster), RoundFull)?;
        return Ok(player.team().clone());
    }
    let has_started = scoreboard.running_since().is_some_and(|since| since < ctx.now);
    require(!has_started || takes_latecomers(scoreboard, rules, roster), RoundUnderway)?;
    require(!scoreboard.is_over() && !is_full(scoreboard, rules, roster), RoundFull)?;
    let team = match player.choices().given_team() {
        Some(given) => given.clone(),
        None if ctx.config.teams.is_empty() => player.team().clone(),
        None => team_for(field, ctx.config, roster, player).ok_or(RoundFull)?,
    };
    require(!scoreboard.is_wiped(&team), RoundFull)?;
    // Whoever gives a person a team answers for its size. A bot was only asked to join one.
    let has_room = |most| player.bot().is_none() || roster.team(&team).placed < most;
    require(rules.team_size().is_none_or(has_room), RoundFull)?;
    Ok(team)
}

/// Whether a round that has started takes newcomers. A fresh body must not turn a fight between
/// teams that has already cost a life.
pub(crate) fn takes_latecomers(
    scoreboard: &Scoreboard,
    rules: &Rules,
    roster: &impl Deref<Target = Roster>,
) -> bool {
    let is_fight_joined = rules.round.last_team && scoreboard.has_losses() && roster.has_rivals();
    rules.round.late_join && !is_fight_joined && !scoreboard.is_sudden_death()
}

/// How many of `admission.places` cannot be given out.
pub(crate) fn places_taken(
    scoreboard: &Scoreboard,
    rules: &Rules,
    roster: &impl Deref<Target = Roster>,
) -> u32 {
    if rules.uses_up_places() { scoreboard.places_used() } else { roster.places_held() }
}

/// Whether every one of `admission.places` is taken.
pub(crate) fn is_full(
    scoreboard: &Scoreboard,
    rules: &Rules,
    roster: &impl Deref<Target = Roster>,
) -> bool {
    let places = rules.admission.places.get();
    rules.round.enabled && places > 0 && places_taken(scoreboard, rules, roster) >= places
}

/// The team for a player, unless all of the world's are full or wiped.
///
/// It is the one that they chose, if that has room. Otherwise it is the team in use that has the
/// fewest places taken, and then the fewest players online. Leavers count because they can come
/// back: otherwise friends could fill one team by joining and quitting in turn.
pub(super) fn team_for(
    field: &Playfield,
    config: &WorldConfig,
    roster: &Roster,
    player: &Player,
) -> Option<Name> {
    let listed = config.teams.iter().map(|team| team.name.get());
    let mut teams: Vec<_> = listed.map(|team| (team, roster.team(team))).collect();
    teams.retain(|(team, _)| !field.scoreboard.is_wiped(team));
    let in_use = teams.iter().filter(|(_, count)| count.placed > 0).count();
    let most = config.rules.team_size();
    teams.retain(|(_, count)| most.is_none_or(|most| count.placed < most));
    if teams.is_empty() {
        return None;
    }

    let chosen = player.choices().team.as_ref().filter(|_| config.rules.round.team_choice);
    let chosen = teams.iter().find(|&&(team, _)| Some(team) == chosen);
    // Where teams have a size, only as many are opened as the players need, so that six players
    // make two teams of three and not six of one.
    let needed = |most: u32| field.players.online().count().div_ceil(most as usize).max(2);
    let opens_team = most.is_none_or(|most| in_use < needed(most));
    let smallest = teams
        .iter()
        .min_by_key(|(_, count)| (count.placed == 0 && !opens_team, count.placed, count.online));
    chosen.or(smallest).map(|&(team, _)| team.clone())
}

/// Whether a player in the lobby, or a new one, can have a team, beside the others online who have chosen it.
pub(crate) fn has_room_in_lobby(
    players: &Players,
    rules: &Rules,
    player: Option<PlayerId>,
    team: &Name,
) -> bool {
    let others = players.online().filter(|other| Some(other.id()) != player);
    let members = others.filter(|other| other.choices().team.as_ref() == Some(team));
    rules.team_size().is_none_or(|size| members.count() < size as usize)
}
