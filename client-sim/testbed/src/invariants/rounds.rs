//! A round starts when it should, admits whom it should, ends in time, and is won fairly.

use super::change::{Change, is_over};
use super::{Checked, ensure};
use secondwind::hooks::Topic;
use secondwind::{Census, CensusPlayer, GameCommand as Command};
use secondwind_protocol::{
    Cause, Event, LifeState, Method, Name, Stamped, TICKS_PER_SECOND, Tick, Ticks,
};
use serde_json::Value;

/// The keys of a world's rounds, and when each of them started.
#[derive(Clone)]
pub(super) struct Rounds {
    late_join: bool,
    limit: Ticks,
    team_size: usize,
    places: usize,
    last_team: bool,
    /// How long revives go on after their end has been announced.
    warning: Ticks,
    starts: Vec<Tick>,
    /// Since when the ring has been closed, and nothing has switched revives back on.
    closed_since: Option<Tick>,
    /// Whether an operator has put anyone in a team, which no limit binds.
    reassigned: bool,
    /// Whether the server has just started, which empties the lobby.
    restarted: bool,
}

impl Rounds {
    pub fn new(world: &Value) -> Self {
        let round = &world["rules"]["round"];
        let number = |key: &str| round[key].as_f64().filter(|_| round["enabled"] == true);
        Self {
            late_join: round["late_join"] == true,
            limit: Ticks::from_seconds(number("limit_seconds").unwrap_or(0.0)),
            team_size: number("team_size").unwrap_or(0.0) as usize,
            places: world["rules"]["admission"]["places"]
                .as_u64()
                .filter(|_| round["enabled"] == true)
                .unwrap_or(0) as usize,
            last_team: round["last_team"] == true && round["enabled"] == true,
            warning: Ticks::from_seconds(
                world["rules"]["revive"]["warning_seconds"].as_f64().unwrap_or(0.0),
            ),
            starts: Vec::new(),
            closed_since: None,
            reassigned: false,
            restarted: false,
        }
    }

    /// Forgets the rounds that started after the save.
    pub fn restart(&mut self, restored: Tick) {
        self.starts.retain(|&tick| tick <= restored);
        self.closed_since = None;
        self.restarted = true;
    }

    pub fn check(&mut self, change: &Change) -> Checked {
        if change.has(|event| *event == Event::RoundStarted) {
            self.starts.push(change.after.tick);
        }
        self.reassigned |= change.has_reassignment();
        self.a_closed_ring_ends_the_round(change)?;
        the_winner_is_present(change)?;
        join_order_decides_no_trade(change)?;
        the_lobby_keeps_its_word(change, std::mem::take(&mut self.restarted))?;
        the_ring_hurts_only_those_outside(change)?;
        self.only_those_with_a_place_get_in(change)?;

        let is_played = change.after.lobby.is_none() && !is_over(change.after);
        let anyone_plays = change.after.players.iter().any(|player| player.admitted);
        if let Some(&start) = self.starts.last().filter(|_| is_played && anyone_plays) {
            let in_time = self.limit == Ticks::ZERO || change.after.tick < start + self.limit;
            ensure!(
                in_time || change.has_staging(),
                "the round that started on tick {} has outrun its limit",
                start.0
            );
        }
        Ok(())
    }

    fn only_those_with_a_place_get_in(&self, change: &Change) -> Checked {
        let has_started = self.starts.last().is_some_and(|&start| start < change.after.tick);
        for (_, player) in change.players().filter(|&(was, is)| change.admits(was, is)) {
            let name = &player.name;
            ensure!(self.late_join || !has_started, "{name} got into a round that had started");
            let is_too_late = self.last_team && has_started && has_cost_a_life(change.before);
            ensure!(
                !is_too_late || self.reassigned,
                "{name} got into a fight that had cost a life"
            );
            let playing =
                change.after.players.iter().filter(|it| it.admitted && it.state != LifeState::Dead);
            let size = playing.filter(|other| other.team == player.team).count();
            let fits = self.team_size == 0 || size <= self.team_size || self.reassigned;
            ensure!(fits, "{name} was put in a team of {size}");
        }
        let held = change.after.players.iter().filter(|player| player.has_place).count();
        ensure!(self.places == 0 || held <= self.places, "{held} players hold a place");
        Ok(())
    }

    /// A game is too short to wait for the end. But it must come if the ring spares nobody, nobody
    /// gets up or comes back, and the round does not go on without bodies.
    fn a_closed_ring_ends_the_round(&mut self, change: &Change) -> Checked {
        let now = change.after.tick;
        let is_closed = |census: &Census| {
            census.ring.is_some_and(|ring| ring.at(census.tick).radius <= 0.0 && ring.damage > 0.0)
        };
        if !is_closed(change.before) || !is_closed(change.after) {
            self.closed_since = None;
            return Ok(());
        }
        if change.has(|event| *event == Event::RevivesEnabled) {
            self.closed_since = Some(now + Ticks(1));
        }
        let revives_end = *self.closed_since.get_or_insert(now) + self.warning;
        let is_second = |start: &Tick| start.until(now).0.is_multiple_of(TICKS_PER_SECOND);
        let ring_hits = self.starts.last().is_some_and(is_second);

        for (before, after) in change.players() {
            let name = &after.name;
            let comes_in = change.admits(before, after) || change.respawns(name);
            let is_ordered = change.has_command(|it| matches!(it, Command::Respawn { .. }));
            ensure!(!comes_in || is_ordered, "{name} got a new body in a closed ring");
            let is_revived = change.has(|event| match event {
                Event::Revived { method: Method::Admin | Method::Stage, .. } => false,
                event => matches!(event, Event::Revived { player, .. } if player == name),
            });
            ensure!(!is_revived || now <= revives_end, "{name} was revived in a closed ring");
            let stands = |it: &CensusPlayer| it.in_world && it.state == LifeState::Alive;
            let is_hurt = |event: &Event| matches!(event, Event::Damaged { target, cause: Cause::Ring, .. } if target == name);
            let is_spared =
                ring_hits && before.is_some_and(stands) && stands(after) && !change.has(is_hurt);
            ensure!(!is_spared || change.overrules(Topic::Damage), "a closed ring spared {name}");
            let is_hidden = |it: &CensusPlayer| it.away && it.state == LifeState::Downed;
            let stays_hidden = before.is_some_and(is_hidden) && is_hidden(after);
            ensure!(!stays_hidden, "{name} waits out a closed ring, down and out of the world");
        }
        let players = &change.after.players;
        let is_played_out = players.iter().all(|player| player.state == LifeState::Dead);
        let is_watched = players.iter().any(|player| player.online);
        ensure!(
            !(is_played_out && is_watched) || change.has_staging(),
            "the round goes on with no body left"
        );
        Ok(())
    }
}

/// Whether two teams are in the round, and one of their players has died in it.
fn has_cost_a_life(census: &Census) -> bool {
    let admitted = || census.players.iter().filter(|player| player.admitted);
    admitted().any(|it| it.score.deaths > 0 && admitted().any(|other| other.team != it.team))
}

/// A team that wins has a player online, and did not fall on the same tick as its last rival.
fn the_winner_is_present(change: &Change) -> Checked {
    for Stamped { event, .. } in change.events.iter().filter(|_| !change.has_staging()) {
        if let Event::RoundEnded { team: Some(winner), .. } = event {
            let mut members = change.after.players.iter().filter(|it| it.team == *winner);
            ensure!(members.any(|it| it.has_place && it.online), "{winner} won with nobody online");
            let is_wiped = change.game.is_wiped(winner);
            ensure!(!is_wiped, "{winner} won, though it is wiped");
        }
    }
    Ok(())
}

/// A duel in which each fighter deals the other a lethal hit on one tick has no winner.
fn join_order_decides_no_trade(change: &Change) -> Checked {
    let duellists = change.before.players.iter().filter(|player| player.opponent.is_some());
    let [first, second] = duellists.map(|player| &player.name).collect::<Vec<_>>()[..] else {
        return Ok(());
    };
    let is_trade = change.has_lethal_hit(first, second) && change.has_lethal_hit(second, first);
    let forfeits =
        |it: &Event| matches!(it, Event::Left { player } if [first, second].contains(&player));
    // An effect may blunt either hit.
    let is_affected = change.has_command(|it| matches!(it, secondwind::GameCommand::Effect { .. }))
        || change.before.players.iter().any(|it| it.opponent.is_some() && !it.effects.is_empty());
    if is_trade && !is_affected && !change.has(forfeits) && !change.overrules(Topic::Damage) {
        let is_draw = change.has(|event| *event == Event::DuelEnded { player: None });
        ensure!(is_draw, "{first} and {second} traded lethal hits, and it was no draw");
    }
    Ok(())
}

/// Nobody in it has a body, a start that it has named is never put off, and it starts a round only
/// for enough players.
fn the_lobby_keeps_its_word(change: &Change, has_restarted: bool) -> Checked {
    let after = change.after;
    if let Some(lobby) = &after.lobby {
        ensure!(after.players.iter().all(|it| !it.admitted), "someone has a place in the lobby");
        ensure!(lobby.starts.is_none_or(|starts| after.tick < starts), "the round did not start");
    }
    let Some(before) = &change.before.lobby else { return Ok(()) };
    if let Some((was, is)) = before.starts.zip(after.lobby.as_ref().and_then(|it| it.starts)) {
        ensure!(
            is <= was || has_restarted,
            "the start was put off from tick {} to {}",
            was.0,
            is.0
        );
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
    let is_ordered =
        change.has_command(|it| matches!(it, Command::Damage { cause: Cause::Ring, .. }));
    if is_ordered || change.overrules(Topic::Damage) {
        return Ok(());
    }
    // A change of life later in the tick may have moved them, and a gravestone stands for its owner.
    let is_moved = |name: &Name| {
        change.has(|event| matches!(event, Event::Downed { player, .. } | Event::Revived { player, .. } | Event::Died { player, .. } if player == name))
    };
    for Stamped { event, .. } in change.events {
        if let Event::Damaged { target, cause: Cause::Ring, .. } = event
            && let Some((_, player)) =
                change.player(target).filter(|_| !is_moved(target) && !change.teleports(target))
        {
            let stone = player.stone.filter(|_| !player.in_world);
            let place = stone.map_or(player.place, |stone| stone.feet());
            let is_inside = now.depth(place) > 0.0;
            ensure!(!is_inside, "the ring hurt {target} at {place}, inside {now:?}");
        }
    }
    Ok(())
}
