//! Starts a game's hooks: the world's scripts, and then any that the program has added.

use crate::command::Command;
use secondwind_game::{Hooks, RestoreError, WorldConfig};
use secondwind_lua::LuaHooks;
use std::sync::Arc;

/// What players may type in any world, beside the admin commands' names.
const PLAYERS_COMMANDS: [&str; 2] = ["who", "help"];

/// Each game gets interpreters of its own, so that no match waits for another's script.
pub(crate) fn start(
    world: &WorldConfig,
    added: &[Arc<dyn Hooks>],
) -> Result<Vec<Arc<dyn Hooks>>, RestoreError> {
    let mut all = Vec::<Arc<dyn Hooks>>::new();
    for script in world.scripts() {
        let blame = |fault| RestoreError::Hooks(format!("{}:{fault}", script.file));
        all.push(Arc::new(LuaHooks::load(script).map_err(blame)?));
    }
    all.extend(added.iter().cloned());
    check_commands(&all).map_err(RestoreError::Hooks)?;
    Ok(all)
}

/// A command in chat must mean one thing, whoever types it.
pub(crate) fn check_commands(all: &[Arc<dyn Hooks>]) -> Result<(), String> {
    let mut taken: Vec<String> = Vec::new();
    for hooks in all {
        for command in hooks.chat_commands() {
            let name = command.name;
            if PLAYERS_COMMANDS.contains(&&*name)
                || Command::names().contains(&name)
                || taken.contains(&name)
            {
                return Err(format!("{}: there is a command `/{name}` already", hooks.name()));
            }
            taken.push(name);
        }
    }
    Ok(())
}
