//! The lobby: players gather, choose and say that they are ready, and then a countdown runs.
//!
//! Nobody in it has a body, so nothing that is done there can carry into the round. Only the maker
//! of a private match can hold up a round that could be played without them: the wait for the others
//! to be ready has an end, and the countdown stops only if the round could no longer be played.

use super::bots;
use crate::config::{Rules, WorldConfig};
use crate::entity::PlayerId;
use crate::life::{Player, Players, Role};
use crate::scoreboard::{Scoreboard, Start};
use crate::tick::Context;
use secondwind_protocol::Event;

/// The reason why a round cannot start yet.
pub(crate) enum Shortfall {
    /// This many more players.
    Players(u32),
    /// Everyone has chosen the same team, in a round that teams fight out.
    Opponent,
}

pub(crate) fn shortfall(players: &Players, config: &WorldConfig) -> Option<Shortfall> {
    let rules = &config.rules.round;
    let count = players.online().count() as u32;
    if count < bots::filled_size(players, config) {
        return None;
    }
    // Bots that were invited to play with someone do not start without them.
    let is_invited = |player: &Player| player.bot().is_some_and(|bot| bot.role == Role::Invited);
    let least = u32::from(players.online().all(is_invited));
    let missing = rules.min_players.get().saturating_sub(count).max(least);
    if missing > 0 {
        return Some(Shortfall::Players(missing));
    }
    let mut chosen = players.online().map(|player| player.choices().team.as_ref());
    let first = chosen.next().flatten().filter(|_| rules.last_team && rules.team_choice)?;
    (count > 1 && chosen.all(|team| team == Some(first))).then_some(Shortfall::Opponent)
}

/// The maker of a private match, while the lobby waits for them to be ready.
pub(crate) fn awaited_maker<'a>(
    players: &'a Players,
    scoreboard: &Scoreboard,
    rules: &Rules,
) -> Option<&'a Player> {
    let maker = &players[players.named(scoreboard.maker()?)?];
    let asks_ready = rules.round.ready_seconds.nonzero().is_some();
    let is_counting_down = matches!(scoreboard.start(), Start::CountingDown(_));
    (asks_ready && !is_counting_down && !maker.is_ready()).then_some(maker)
}

/// Sorts the players who wait for a round, first in line first. Returns how many get a place.
pub(crate) fn line_up(players: &Players, config: &WorldConfig, waiting: &mut [PlayerId]) -> usize {
    waiting.sort_by_key(|&id| players[id].place_in_line());
    config.places().map_or(usize::MAX, |places| places as usize).min(waiting.len())
}

/// Moves the lobby on by a tick. Returns whether the round starts now.
pub(super) fn advance(players: &Players, scoreboard: &mut Scoreboard, ctx: &mut Context) -> bool {
    let rules = &ctx.rules().round;
    if shortfall(players, ctx.config).is_some() {
        if matches!(scoreboard.start(), Start::CountingDown(_)) {
            ctx.announce(Event::CountdownStopped);
        }
        scoreboard.plan_start(Start::Unplanned);
        return false;
    }
    // A maker who is away may be reloading the page or gone for good, so that wait has the usual end.
    let maker = awaited_maker(players, scoreboard, ctx.rules());
    if maker.is_some_and(|maker| maker.state().is_online()) {
        scoreboard.plan_start(Start::Unplanned);
        return false;
    }
    if scoreboard.start() == Start::Unplanned {
        scoreboard.plan_start(Start::AwaitingReady(ctx.now + rules.ready_seconds.ticks()));
    }
    if let Start::AwaitingReady(until) = scoreboard.start()
        && (until <= ctx.now || (maker.is_none() && players.online().all(Player::is_ready)))
    {
        scoreboard.plan_start(Start::CountingDown(ctx.now + rules.countdown_seconds.ticks()));
        if let Some(countdown) = rules.countdown_seconds.nonzero() {
            ctx.announce(Event::CountdownStarted { seconds: countdown.seconds() });
        }
    }
    matches!(scoreboard.start(), Start::CountingDown(ends) if ends <= ctx.now)
}
