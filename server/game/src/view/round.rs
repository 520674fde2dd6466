//! What players are told about the round.

use super::lobby;
use super::source::Parts;
use crate::config::{Respawn, Until};
use crate::life::{Comeback, Player, Playfield, Roster, admission};
use crate::round::{stage, wipe};
use crate::scoreboard::{Revives, RoundState};
use crate::timed_action::TimedAction;
use secondwind_protocol::hud::{self, Goal, Objective, Pad};
use secondwind_protocol::{BlockPos, Name, RoundOutcome, RoundStatus, Tick};
use std::cell::LazyCell;
use std::collections::BTreeMap;

/// The round as it is for everyone, and each team's lives where there is a pool.
pub(crate) fn describe(game: Parts) -> (hud::Round, BTreeMap<Name, u32>) {
    let rules = &game.config.rules;
    let scoreboard = &game.field.scoreboard;
    let (status, ends) = status(game);
    let pads = scoreboard.free_pads(game.config).filter(|_| rules.death.respawn == Respawn::Beacon);
    let round = hud::Round::builder()
        .number(scoreboard.number())
        .status(status)
        .why(why(game, status))
        .ends(ends)
        // A team with no member yet has the whole pool.
        .lives(scoreboard.full_pool(rules))
        .revives(match scoreboard.revives() {
            Revives::On => hud::Revives::On,
            Revives::Ending(tick) => hud::Revives::Ending(tick),
            Revives::Off => hud::Revives::Off,
        })
        .objective(objective(game))
        .pads(pads.map(|at| pad(game, at)).collect())
        .markers(Vec::from_iter(scoreboard.markers().iter().map(|((team, label), &at)| {
            hud::TeamMarker::builder().team(team.clone()).label(label.clone()).at(at).build()
        })))
        .result(match scoreboard.state() {
            RoundState::Over { result, .. } => Some(result.clone()),
            _ => None,
        })
        .build();
    (round, wipe::lives_left(game.field, rules, game.now))
}

/// How many more players would get a place, now or when the next round starts.
pub(crate) fn free_places(game: Parts) -> Option<u32> {
    let Playfield { players, scoreboard, .. } = game.field;
    let rules = &game.config.rules;
    if !scoreboard.is_running() {
        // People go before bots.
        return Some(game.config.places()?.saturating_sub(players.people().count() as u32));
    }
    let roster = LazyCell::new(|| Roster::of(game.field, rules, game.now));
    if !admission::takes_latecomers(scoreboard, rules, &roster) {
        return Some(0);
    }
    let places = game.config.places()?;
    // A place in a team always comes free again.
    let taken = match rules.admission.places.get() {
        0 => roster.places_held(),
        _ => admission::places_taken(scoreboard, rules, &roster),
    };
    Some(places.saturating_sub(taken) + places_of_bots(game))
}

/// The places of the dead bots that will give way when they respawn, beyond those that are awaited.
/// A living bot's place is not free, since it may live to the end of the round.
fn places_of_bots(game: Parts) -> u32 {
    let players = &game.field.players;
    let gives_way = |player: &&Player| {
        matches!(player.state().comeback(), Some(Comeback::At(_)))
            && player.state().holds_place()
            && player.bot().is_some_and(|it| it.gives_way(game.now))
    };
    let waiting = players.people().filter(|person| person.state().is_watching());
    players.bots().filter(gives_way).count().saturating_sub(waiting.count()) as u32
}

/// The status, and when it ends if it is counting down.
pub(crate) fn status(game: Parts) -> (RoundStatus, Option<Tick>) {
    let (scoreboard, rules) = (&game.field.scoreboard, &game.config.rules);
    match *scoreboard.state() {
        RoundState::Unstarted if rules.has_lobby() => (RoundStatus::Waiting, lobby::starts(game)),
        RoundState::Unstarted if game.field.players.anyone_online() => (RoundStatus::Active, None),
        RoundState::Unstarted => (RoundStatus::Waiting, None),
        RoundState::Running { status, grace_ends } => {
            (status, grace_ends.or(scoreboard.deadline(rules)))
        }
        RoundState::Over { outcome: RoundOutcome::Won, next, .. } => (RoundStatus::Won, Some(next)),
        RoundState::Over { next, .. } => (RoundStatus::Failed, Some(next)),
    }
}

fn why(game: Parts, status: RoundStatus) -> String {
    if let RoundState::Over { result, .. } = game.field.scoreboard.state() {
        return format!("the round is over: {}", result.reason);
    }
    if game.field.scoreboard.is_in_lobby(&game.config.rules) {
        return lobby::why(game);
    }
    let why = match status {
        RoundStatus::Waiting => "nobody is online",
        RoundStatus::Active if game.config.rules.needs_someone_conscious() => {
            "a conscious player is online"
        }
        RoundStatus::AwaitingReconnect => "a conscious player is disconnected, and may come back",
        RoundStatus::Recovering => "a treatment is under way, or blood or resilience is rising",
        RoundStatus::Grace => "everyone is unconscious, and nobody is recovering",
        _ => "someone is online",
    };
    why.to_owned()
}

fn objective(game: Parts) -> Option<Objective> {
    let scoreboard = &game.field.scoreboard;
    if scoreboard.is_in_lobby(&game.config.rules) {
        return None;
    }
    let stage = game.config.stages.get(scoreboard.stage())?;
    let phase = scoreboard.phase(game.config)?;
    let goal = match &phase.until {
        Until::Reach(area) => Goal::Reach(area.zone()),
        Until::Seconds(wait) => Goal::Survive(scoreboard.phase_since()? + wait.ticks()),
        until => {
            let npc = stage::blocking_npc(until, game.npcs, game.config);
            Goal::Defeat(npc.map(|npc| roughly(BlockPos::of(npc.pos()))))
        }
    };
    Some(
        Objective::builder().stage(stage.name.clone()).phase(phase.name.clone()).goal(goal).build(),
    )
}

/// The middle of a cell's square of four blocks, so that the goal is not sent again with every step.
fn roughly(BlockPos { x, y, z }: BlockPos) -> BlockPos {
    BlockPos::new(x.div_euclid(4) * 4 + 2, y, z.div_euclid(4) * 4 + 2)
}

fn pad(game: Parts, at: BlockPos) -> Pad {
    let players = &game.field.players;
    let caller = game.field.actions.iter().find_map(|(actor, underway)| match underway.action {
        TimedAction::Beacon(_, pad) if pad == at => actor.player(),
        _ => None,
    });
    let held_by = caller.map(|id| players[id].team().clone());
    let contested = held_by.as_ref().is_some_and(|team| {
        let mut near = players.near(at.feet(), game.config.rules.beacon.contest_range.get());
        near.any(|(_, player)| player.state().stands() && player.team() != team)
    });
    Pad::builder().at(at).held_by(held_by).contested(contested).build()
}
