//! A round starts when it should, admits whom it should, and ends in time.

use super::change::{Change, is_over};
use super::{Checked, ensure};
use secondwind::Census;
use secondwind_protocol::{Cause, Event, LifeState, Name, Stamped, Tick, Ticks};
use serde_json::Value;

/// The keys of a world's rounds, and when each of them started.
pub(super) struct Rounds {
    late_join: bool,
    limit: Ticks,
    team_size: usize,
    starts: Vec<Tick>,
    /// Whether an operator has put anyone in a team, which no limit binds.
    reassigned: bool,
}

impl Rounds {
    pub fn new(world: &Value) -> Self {
        let round = &world["rules"]["round"];
        let number = |key: &str| round[key].as_f64().filter(|_| round["enabled"] == true);
        Self {
            late_join: round["late_join"] == true,
            limit: Ticks::from_seconds(number("limit_seconds").unwrap_or(0.0)),
            team_size: number("team_size").unwrap_or(0.0) as usize,
            starts: Vec::new(),
            reassigned: false,
        }
    }

    /// Forgets the rounds that started after the save.
    pub fn restart(&mut self, restored: Tick) {
        self.starts.retain(|&tick| tick <= restored);
    }

    pub fn check(&mut self, change: &Change) -> Checked {
        if change.has(|event| *event == Event::RoundStarted) {
            self.starts.push(change.after.tick);
        }
        self.reassigned |= change.reassigned;
        the_lobby_keeps_its_word(change)?;
        the_ring_hurts_only_those_outside(change)?;
        self.only_those_with_a_place_get_in(change)?;

        let is_played = change.after.lobby.is_none() && !is_over(change.after);
        let anyone_plays = change.after.players.iter().any(|player| player.admitted);
        if let Some(&start) = self.starts.last().filter(|_| is_played && anyone_plays) {
            let in_time = self.limit == Ticks::ZERO || change.after.tick < start + self.limit;
            ensure!(in_time, "the round that started on tick {} has outrun its limit", start.0);
        }
        Ok(())
    }

    fn only_those_with_a_place_get_in(&self, change: &Change) -> Checked {
        let has_started = self.starts.last().is_some_and(|&start| start < change.after.tick);
        for (_, player) in change.players().filter(|&(was, is)| change.admits(was, is)) {
            let name = &player.name;
            ensure!(self.late_join || !has_started, "{name} got into a round that had started");
            let playing =
                change.after.players.iter().filter(|it| it.admitted && it.state != LifeState::Dead);
            let size = playing.filter(|other| other.team == player.team).count();
            let fits = self.team_size == 0 || size <= self.team_size || self.reassigned;
            ensure!(fits, "{name} was put in a team of {size}");
        }
        Ok(())
    }
}

/// Nobody in it has a body, a start that it has named is never put off, and it starts a round only
/// for enough players.
fn the_lobby_keeps_its_word(change: &Change) -> Checked {
    let after = change.after;
    if let Some(lobby) = &after.lobby {
        ensure!(after.players.iter().all(|it| !it.admitted), "someone has a place in the lobby");
        ensure!(lobby.starts.is_none_or(|starts| after.tick < starts), "the round did not start");
    }
    let Some(before) = &change.before.lobby else { return Ok(()) };
    if let Some((was, is)) = before.starts.zip(after.lobby.as_ref().and_then(|it| it.starts)) {
        ensure!(is <= was, "the start was put off from tick {} to {}", was.0, is.0);
    }
    let online = after.players.iter().filter(|player| player.online).count();
    ensure!(
        !change.leaves_lobby() || online >= before.needed as usize,
        "a round started for {online}"
    );
    Ok(())
}

fn the_ring_hurts_only_those_outside(change: &Change) -> Checked {
    let circle = |census: &Census| census.ring.map(|ring| ring.at(census.tick));
    let Some(now) = circle(change.after) else { return Ok(()) };
    if let Some(was) = circle(change.before) {
        let has_grown = now.radius > was.radius;
        ensure!(!has_grown, "the ring grew from {was:?} to {now:?}");
    }
    // A change of life later in the tick may have moved them, and a gravestone stands for its owner.
    let is_moved = |name: &Name| {
        change.has(|event| matches!(event, Event::Downed { player, .. } | Event::Revived { player, .. } | Event::Died { player, .. } if player == name))
    };
    for Stamped { event, .. } in change.events {
        if let Event::Damaged { target, cause: Cause::Ring, .. } = event
            && let Some((_, player)) = change.player(target).filter(|_| !is_moved(target))
        {
            let stone = player.stone.filter(|_| !player.in_world);
            let place = stone.map_or(player.place, |stone| stone.feet());
            let is_inside = now.depth(place) > 0.0;
            ensure!(!is_inside, "the ring hurt {target} at {place}, inside {now:?}");
        }
    }
    Ok(())
}
