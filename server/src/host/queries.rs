//! The answers to commands that only look at the game.

use super::accounts::never_joined;
use super::cards::ReplicatedCards;
use super::replies::Reply;
use crate::command::Query;
use secondwind_game::Game;
use secondwind_protocol::hud::Card;

pub(super) fn answer(game: &Game, cards: &ReplicatedCards, query: Query) -> Reply {
    match query {
        Query::Help(text) => Ok(text.into()),
        Query::State { path: None } => Ok(game.state()),
        Query::State { path: Some(path) } => game.lookup(&path).map_err(|why| why.to_string()),
        Query::List => Ok(list(game, cards).into()),
        Query::Stats { player } => {
            game.stats(player.as_deref()).ok_or_else(|| never_joined(&player.unwrap_or_default()))
        }
        Query::MissionStatus => Ok(mission_status(game).into()),
    }
}

fn list(game: &Game, cards: &ReplicatedCards) -> String {
    let line = |card: Card| {
        // A complaint gives the display name, and `kick` and `ban` need the name.
        let shown = cards.display_name(card.id).map(|shown| format!(", shown as {shown:?}"));
        let shown = shown.unwrap_or_default();
        if game.status(card.id).is_some_and(|status| status.watching) {
            format!("\n{} (watching, with no place in this round){shown}", card.name)
        } else {
            format!("\n{} ({}, team {}){shown}", card.name, card.state, card.team)
        }
    };
    let lines: Vec<String> = game.cards().filter(|card| card.online).map(line).collect();
    format!("{} online{}", lines.len(), lines.concat())
}

fn mission_status(game: &Game) -> String {
    let (round, _) = game.round();
    let left = round.ends.map(|ends| format!(" ({} s left)", game.now().until(ends).seconds()));
    format!("{}: {}{}", round.status, round.why, left.unwrap_or_default())
}
