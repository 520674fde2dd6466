//! The one tally of what each player has done in a round. It is counted from events.

use super::credit::are_rivals;
use super::players::Players;
use crate::tick::{Context, add_one};
use secondwind_protocol::{Event, Name};

/// Adds a down, a revive or a death to the scores and totals of the players whom it names.
pub(crate) fn count(players: &mut Players, ctx: &Context, event: &Event) {
    if !ctx.is_counting() {
        return;
    }
    let (name, by) = match event {
        Event::Downed { player, by, .. }
        | Event::Revived { player, by, .. }
        | Event::Died { player, by, .. } => (Some(player), by),
        Event::NpcDied { by, .. } => (None, by),
        Event::ReviveShared { by, .. } => (None, &Some(by.clone())),
        _ => return,
    };
    let find = |name: Option<&Name>| players.named(name?);
    let subject = find(name);
    let other = find(by.as_ref()).filter(|&other| Some(other) != subject);
    // An NPC, which is no `subject`, is anyone's kill.
    let earns_kill = other.is_some_and(|killer| {
        subject.is_none_or(|victim| are_rivals(ctx.config, &players[killer], &players[victim]))
    });

    if let Some(id) = subject {
        let player = &mut players[id];
        player.count(ctx, event);
        match event {
            Event::Downed { .. } => add_one(&mut player.this_round.score.downs),
            Event::Died { .. } => add_one(&mut player.this_round.score.deaths),
            _ => {}
        }
    }
    if let Some(id) = other {
        let score = &mut players[id].this_round.score;
        match event {
            Event::Revived { .. } | Event::ReviveShared { .. } => add_one(&mut score.revives),
            Event::Died { .. } | Event::NpcDied { .. } if earns_kill => add_one(&mut score.kills),
            _ => {}
        }
    }
}
