//! Which team a player is put in when they are given a place.

use super::players::Players;
use crate::config::WorldConfig;
use crate::entity::PlayerId;
use crate::scoreboard::Scoreboard;
use secondwind_protocol::Name;
use std::collections::BTreeMap;

/// The team for a player, unless all of the world's are full or wiped.
///
/// It is the one that they chose, if that has room, and otherwise the smallest of those in use.
pub(super) fn team_for(
    players: &Players,
    scoreboard: &Scoreboard,
    config: &WorldConfig,
    id: PlayerId,
) -> Option<Name> {
    let mut sizes = BTreeMap::<&Name, usize>::new();
    for member in players.present().filter(|player| player.state().holds_place()) {
        *sizes.entry(member.team()).or_default() += 1;
    }
    let size = |team| sizes.get(team).copied().unwrap_or(0);
    let listed = config.teams.iter().map(|team| team.name.get());
    let mut teams: Vec<(&Name, usize)> = listed.map(|team| (team, size(team))).collect();
    teams.retain(|(team, _)| !scoreboard.is_wiped(team));
    let in_use = teams.iter().filter(|&&(_, size)| size > 0).count();
    let most = config.rules.team_size().map(|most| most as usize);
    teams.retain(|&(_, size)| most.is_none_or(|most| size < most));

    let chosen = players[id].choices().team.as_ref().filter(|_| config.rules.round.team_choice);
    let chosen = teams.iter().find(|&&(team, _)| Some(team) == chosen);
    // Where teams have a size, only as many are opened as the players need, so that six players
    // make two teams of three and not six of one.
    let online = players.online().count();
    let opens_team = most.is_none_or(|most| in_use < online.div_ceil(most).max(2));
    let smallest = teams.iter().min_by_key(|&&(_, size)| (size == 0 && !opens_team, size));
    chosen.or(smallest).map(|&(team, _)| team.clone())
}
