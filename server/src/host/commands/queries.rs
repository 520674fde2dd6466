//! The answers to commands that only look at the game.

use crate::command::{Query, Reply, never_joined};
use crate::host::replication::ReplicatedCards;
use crate::host::session::Sessions;
use secondwind_game::Game;
use secondwind_protocol::hud::Card;
use secondwind_protocol::state::{self, NoSuchPath};
use serde_json::{Value, json};

pub(super) fn answer(
    game: &Game,
    cards: &ReplicatedCards,
    sessions: &Sessions,
    query: Query,
) -> Reply {
    match query {
        Query::Help(text) => Ok(text.into()),
        Query::State { path: None } => Ok(state(game, sessions)),
        Query::State { path: Some(path) } => {
            lookup(game, sessions, &path).map_err(|why| why.to_string())
        }
        Query::List => Ok(list(game, cards, usize::MAX).into()),
        Query::Stats { player } => {
            game.stats(player.as_deref()).ok_or_else(|| never_joined(&player.unwrap_or_default()))
        }
        Query::MissionStatus => Ok(mission_status(game).into()),
    }
}

/// The game's state, and under `connections` what only the host knows.
pub fn state(game: &Game, sessions: &Sessions) -> Value {
    let mut state = game.state();
    state["connections"] = sessions.connections();
    state
}

/// The value at one path of [`state`](fn@state).
pub fn lookup(game: &Game, sessions: &Sessions, path: &str) -> Result<Value, NoSuchPath> {
    if path.split('.').next() != Some("connections") {
        return game.lookup(path);
    }
    state::lookup(&json!({ "connections": sessions.connections() }), path, |_| None, |_, _| false)
}

/// Who is online, naming at most `most_named` of them.
pub(super) fn list(game: &Game, cards: &ReplicatedCards, most_named: usize) -> String {
    let online = || cards.players().filter(|card| card.online);
    let line = |card: &Card| format!("\n{}", describe_player(game, cards, card));
    let lines: String = online().take(most_named).map(line).collect();
    let count = online().count();
    match count.saturating_sub(most_named) {
        0 => format!("{count} online{lines}"),
        more => format!("{count} online{lines}\nand {more} more"),
    }
}

fn describe_player(game: &Game, cards: &ReplicatedCards, card: &Card) -> String {
    // A complaint gives the display name, and `kick` and `ban` need the name.
    let shown = cards.display_name(card.id).map(|shown| format!(", shown as {shown:?}"));
    let shown = if card.bot { ", played by a bot".to_owned() } else { shown.unwrap_or_default() };
    if game.is_in_lobby() {
        format!("{} (in the lobby){shown}", card.name)
    } else if game.status(card.id).is_some_and(|status| status.watching) {
        format!("{} (watching, with no place in this round){shown}", card.name)
    } else {
        format!("{} ({}, team {}){shown}", card.name, card.state, card.team)
    }
}

pub(super) fn mission_status(game: &Game) -> String {
    let (round, _) = game.round();
    let left = round.ends.map(|ends| format!(" ({} s left)", game.now().until(ends).seconds()));
    format!("{}: {}{}", round.status, round.why, left.unwrap_or_default())
}
