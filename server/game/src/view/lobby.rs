//! What players are told about the lobby.

use super::source::Parts;
use crate::life::Player;
use crate::round::lobby::{self, Shortfall};
use crate::scoreboard::Start;
use secondwind_protocol::Tick;
use secondwind_protocol::hud::{Lobby, LobbyMember};
use secondwind_protocol::limits::LOBBY_MEMBERS;
use std::collections::BTreeSet;

/// The lobby, while it is open.
pub(crate) fn describe(game: Parts) -> Option<Lobby> {
    let rules = &game.config.rules;
    if !game.field.scoreboard.is_in_lobby(rules) {
        return None;
    }
    let mut line = game.field.players.present_ids(|player| player.state().is_online());
    let getting_in = lobby::line_up(&game.field.players, game.config, &mut line);
    let sitting_out = BTreeSet::from_iter(&line[getting_in..]);
    let member = |player: &Player| {
        let choices = player.choices();
        let team =
            choices.team.clone().filter(|_| rules.round.team_choice || choices.is_team_given);
        let mut member = LobbyMember::new(
            player.id().entity(),
            player.is_ready(),
            team,
            player.class(rules).cloned(),
        );
        member.sits_out = sitting_out.contains(&player.id());
        member
    };
    let teams = game.config.teams.iter().filter(|_| rules.round.team_choice);
    let mut lobby = Lobby::default();
    lobby.players = line.len() as u32;
    lobby.needed =
        if rules.round.fill_with_bots { 1 } else { rules.round.min_players.get().max(1) };
    lobby.starts = starts(game);
    lobby.counting_down = matches!(game.field.scoreboard.start(), Start::CountingDown(_));
    lobby.asks_ready = rules.round.ready_seconds.nonzero().is_some();
    lobby.teams = teams.map(|team| team.name.get().clone()).collect();
    lobby.team_size = rules.team_size();
    lobby.classes = rules.round.class_choice.iter().map(|class| class.get().clone()).collect();
    lobby.members = game.field.players.online().take(LOBBY_MEMBERS).map(member).collect();
    lobby.awaited = awaited_maker(game).map(|maker| maker.name().clone());
    Some(lobby)
}

fn awaited_maker(game: Parts<'_>) -> Option<&Player> {
    lobby::awaited_maker(&game.field.players, &game.field.scoreboard, &game.config.rules)
}

/// When the round starts at the latest, once that is known.
pub(super) fn starts(game: Parts) -> Option<Tick> {
    match game.field.scoreboard.start() {
        Start::Unplanned => None,
        Start::AwaitingReady(until) => {
            Some(until + game.config.rules.round.countdown_seconds.ticks())
        }
        Start::CountingDown(ends) => Some(ends),
    }
}

/// What the lobby is waiting for, in words.
pub(super) fn why(game: Parts) -> String {
    match (lobby::shortfall(&game.field.players, game.config), game.field.scoreboard.start()) {
        (Some(Shortfall::Players(1)), _) => "the lobby needs 1 more player".into(),
        (Some(Shortfall::Players(more)), _) => format!("the lobby needs {more} more players"),
        (Some(Shortfall::Opponent), _) => "everyone has chosen the same team".into(),
        (None, Start::CountingDown(_)) => "the round is about to start".into(),
        (None, _) if awaited_maker(game).is_some() => "the match's maker is not ready".into(),
        (None, _) => "not everyone is ready".into(),
    }
}
