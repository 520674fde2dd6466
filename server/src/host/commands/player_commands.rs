//! The commands that any player may type in chat.
//!
//! They are matched here, without the parser, so that only operators can make the game's thread
//! parse whatever they like. Each answer has a bounded length.

use super::queries;
use crate::host::replication::ReplicatedCards;
use secondwind_game::Game;

/// The most players that `/who` names.
const NAMES_LISTED: usize = 50;

/// The longest that the scripts' commands can make `/help`.
const HELP_CHARS: usize = 4000;

const HELP: &str = "You may type:\n\
    /who: who is here\n\
    /mission status: how the round stands\n\
    /help: this list";

/// The answer to a line of chat, if it is one of these commands.
pub fn answer(
    line: &str,
    is_operator: bool,
    game: &Game,
    cards: &ReplicatedCards,
) -> Option<String> {
    let words: Vec<&str> = line.strip_prefix('/')?.split_whitespace().collect();
    match words[..] {
        ["who"] => Some(queries::list(game, cards, NAMES_LISTED)),
        // An operator gets the admin commands of these names, which say more.
        _ if is_operator => None,
        ["list"] => Some(queries::list(game, cards, NAMES_LISTED)),
        ["help"] => Some(help(game)),
        ["mission", "status"] | ["esc", "mission", "status"] => Some(queries::mission_status(game)),
        _ => None,
    }
}

fn help(game: &Game) -> String {
    let of_hooks =
        game.chat_commands().map(|command| format!("\n/{}: {}", command.name, command.help));
    HELP.chars().chain(String::from_iter(of_hooks).chars()).take(HELP_CHARS).collect()
}
