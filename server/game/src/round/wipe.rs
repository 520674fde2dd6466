//! How a round is lost: wipes, the pool of lives, and everyone lying unconscious.

use super::ending::Ending;
use crate::body::Blow;
use crate::config::{Rules, SpendOn};
use crate::life::{
    Comeback, Headcount, Player, Players, Playfield, Roster, State, admission, cycle, duel, timers,
};
use crate::scoreboard::RoundState;
use crate::tick::Context;
use secondwind_protocol::{DeathReason, EndReason, Event, Name, RoundStatus, Tick};
use std::collections::BTreeMap;

/// The lives that each team has left, if there is a pool. Under `spend_on = "down"` each open down
/// has borrowed one, which its end either gives back or turns into a death.
pub(crate) fn lives_left(field: &Playfield, rules: &Rules, now: Tick) -> BTreeMap<Name, u32> {
    if field.scoreboard.full_pool(rules).is_none() {
        return BTreeMap::new();
    }
    let left = |(team, count): (&Name, Headcount)| {
        let borrowed = if rules.lives.spend_on == SpendOn::Down { count.down } else { 0 };
        let left = field.scoreboard.lives(rules, team)?.saturating_sub(borrowed);
        Some((team.clone(), left))
    };
    Roster::of(field, rules, now).teams().filter_map(left).collect()
}

/// Wipes the teams that are out, and returns the round's end if that decides it.
pub(super) fn judge_teams(field: &mut Playfield, ctx: &mut Context) -> Option<Ending> {
    if !field.scoreboard.is_running() {
        return None;
    }
    let rules = ctx.rules();
    let roster = Roster::of(field, rules, ctx.now);
    let anyone_online = field.players.anyone_online();
    let is_empty = |(_, team): (_, Headcount)| team.standing + team.down + team.returning == 0;
    if !anyone_online && roster.teams().all(is_empty) && rules.admission.places.get() > 0 {
        // A place that is still free could bring a new body.
        let is_full = admission::is_full(&field.scoreboard, rules, &&roster);
        return is_full.then(|| Ending::failed(EndReason::AdmissionExhausted));
    }

    let mut last_wipe = None;
    for (team, count) in roster.teams() {
        let is_out_of_lives = field.scoreboard.lives(rules, team) == Some(0);
        if let Some(reason) = wipe_reason(&count, is_out_of_lives, anyone_online, rules)
            && field.scoreboard.wipe(team, ctx.now)
        {
            announce_wipe(&mut field.players, ctx, team, reason);
            last_wipe = Some(reason);
        }
    }
    clear_wiped_teams(field, ctx);

    let left: Vec<_> =
        roster.teams().filter(|(team, _)| !field.scoreboard.is_wiped(team)).collect();
    match left[..] {
        [] => Some(Ending::failed(last_wipe.unwrap_or(EndReason::AllDead))),
        [(team, count)] if rules.round.last_team && roster.has_rivals() => {
            // A team that has quit wins nothing, but one that has just dropped out is waited for.
            let winner = (count.online > 0).then(|| team.clone());
            let is_decided = winner.is_some() || count.expected == 0;
            is_decided.then_some(Ending { reason: EndReason::LastTeam, winner })
        }
        _ => None,
    }
}

/// Why a team is out, if it is.
fn wipe_reason(
    team: &Headcount,
    is_out_of_lives: bool,
    anyone_online: bool,
    rules: &Rules,
) -> Option<EndReason> {
    if team.standing + team.down == 0 && (anyone_online || team.placed > 0) {
        Some(EndReason::AllDead)
    } else if is_out_of_lives {
        Some(EndReason::NoLives)
    } else if rules.wipe.when_all_down && team.down > 0 && team.standing + team.can_rise == 0 {
        Some(EndReason::AllDown)
    } else {
        None
    }
}

fn announce_wipe(players: &mut Players, ctx: &mut Context, team: &Name, reason: EndReason) {
    let event = Event::Wiped { team: team.clone(), reason };
    for id in players.present_ids(|player| player.team() == team) {
        players[id].count(ctx, &event);
    }
    ctx.announce(event);
}

/// Kills every member of a wiped team, with no respawn.
fn clear_wiped_teams(field: &mut Playfield, ctx: &mut Context) {
    if field.scoreboard.wiped_teams().next().is_none() {
        return;
    }
    let members = field.players.admitted_in(|team| field.scoreboard.is_wiped(team)).into_iter();
    let remaining = members.filter(|player| player.state().comeback() != Some(Comeback::Never));
    // Someone who still stands dies of what took the team's last life, but by nobody's hand.
    let blow = |player: &Player| {
        field.scoreboard.last_cause(player.team()).map(|cause| Blow { cause, by: None })
    };
    let remaining: Vec<_> = remaining.map(|player| (player.id(), blow(player))).collect();
    let duellists =
        remaining.iter().filter(|&&(id, _)| field.players[id].state().opponent().is_some());
    if duellists.count() == 2 {
        super::duel::call_a_draw(field, ctx);
    }
    // Otherwise a teammate could deny an execution by giving up and so wiping the team.
    for &(id, _) in &remaining {
        cycle::concede(field, ctx, id);
    }
    for (id, blow) in remaining {
        duel::lose(field, ctx, id);
        cycle::die(field, ctx, id, DeathReason::Wiped, blow);
        cycle::reschedule(field, ctx, id, Comeback::Never);
    }
}

/// Works out the round's status, and runs the count to an all-unconscious failure.
pub(crate) fn judge_consciousness(field: &mut Playfield, ctx: &mut Context) -> Option<Ending> {
    let RoundState::Running { grace_ends: counting, .. } = *field.scoreboard.state() else {
        return None;
    };
    let status = status(field, ctx.rules());
    let full_grace = ctx.now + ctx.rules().wipe.grace_seconds.ticks();
    let grace_ends = (status == RoundStatus::Grace).then(|| counting.unwrap_or(full_grace));
    field.scoreboard.set_status(status, grace_ends);
    match (counting, grace_ends) {
        (None, Some(_)) => ctx.announce(Event::GraceStarted),
        (Some(_), None) => ctx.announce(Event::GraceReset),
        _ => {}
    }
    grace_ends
        .is_some_and(|ends| ends <= ctx.now)
        .then(|| Ending::failed(EndReason::AllUnconscious))
}

fn status(field: &Playfield, rules: &Rules) -> RoundStatus {
    let anyone =
        |test: fn(&State) -> bool| field.players.present().any(|player| test(player.state()));
    // With nobody standing, the only help there can be is a self-revive.
    let is_recovering = |player: &Player| {
        let has_help =
            timers::holds_clock(&field.actions, player, rules.wipe.grace_seconds.ticks());
        has_help || (player.state().down().is_some() && player.vitals().rose())
    };
    if !field.players.anyone_online() {
        RoundStatus::Waiting
    } else if !rules.needs_someone_conscious()
        || anyone(|state| state.stands() && state.is_online())
    {
        RoundStatus::Active
    } else if anyone(State::stands) {
        RoundStatus::AwaitingReconnect
    } else if field.players.present().any(is_recovering) {
        RoundStatus::Recovering
    } else {
        RoundStatus::Grace
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::example;

    #[test]
    fn a_team_is_out_for_the_first_reason_that_holds() {
        let rules = example("round.enabled = true\nwipe.when_all_down = true").rules;
        let reason = |standing, down, can_rise, deaths| {
            let team = Headcount { placed: 2, standing, down, can_rise, ..Headcount::default() };
            wipe_reason(&team, deaths >= 2, true, &rules)
        };
        assert_eq!(reason(1, 1, 0, 1), None);
        assert_eq!(reason(0, 2, 1, 0), None, "one of them has a kit");
        assert_eq!(reason(0, 2, 0, 0), Some(EndReason::AllDown));
        assert_eq!(reason(0, 2, 0, 2), Some(EndReason::NoLives));
        assert_eq!(reason(0, 0, 0, 2), Some(EndReason::AllDead));
    }

    #[test]
    fn a_team_whose_places_have_all_lapsed_is_out_only_if_someone_is_there_to_play_on() {
        let rules = example("round.enabled = true").rules;
        assert_eq!(wipe_reason(&Headcount::default(), false, false, &rules), None);
        assert_eq!(
            wipe_reason(&Headcount::default(), false, true, &rules),
            Some(EndReason::AllDead)
        );
    }
}
