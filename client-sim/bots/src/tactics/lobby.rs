//! Getting ready in the lobby.

use crate::turn::Turn;
use rand::seq::IndexedRandom;
use secondwind_client::Intent;
use secondwind_protocol::{Request, Ticks};

/// A long lobby does not list everyone, so a bot may never see that it is ready.
const ASK_EVERY: Ticks = Ticks(20);

/// Picks a class, unless it has been given one, and then says that it is ready.
pub fn get_ready(turn: &mut Turn) -> Option<Intent> {
    let lobby = turn.view.lobby()?;
    let asked = &mut turn.memory.lobby;
    let has_default = turn.status.class == turn.view.briefing().rules.player.class;
    // The world's own class suits someone who plays alone.
    if !std::mem::replace(&mut asked.has_class, true)
        && has_default
        && lobby.players > 1
        && let Some(class) = lobby.classes.choose(&mut turn.memory.rng)
    {
        return Some(Intent::ask(Request::ChooseClass(class.clone())));
    }
    let is_ready = lobby.members.iter().any(|member| member.id == turn.me.id && member.ready);
    if is_ready || !lobby.asks_ready || turn.now < asked.next_ready {
        return Some(Intent::WAIT);
    }
    asked.next_ready = turn.now + ASK_EVERY;
    Some(Intent::ask(Request::Ready(true)))
}
