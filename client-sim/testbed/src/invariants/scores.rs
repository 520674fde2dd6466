//! Each score is the sum of the round's events, and is final once the round has ended.

use super::change::{Change, is_over};
use super::{Checked, ensure};
use secondwind::CensusPlayer;
use secondwind_protocol::hud::Score;
use secondwind_protocol::{Event, Name, Stamped};
use serde_json::Value;

#[derive(Clone)]
pub(super) struct Scores {
    /// The team that everyone joins under friendly fire, in which a teammate's death is a kill too.
    free_for_all: Option<Name>,
}

impl Scores {
    pub fn new(world: &Value) -> Self {
        let only_team = match world["teams"].as_array().map(Vec::as_slice) {
            None | Some([]) => Some("players"),
            Some([only]) => only["name"].as_str(),
            Some(_) => None,
        };
        let friendly_fire = world["rules"]["combat"]["friendly_fire"] == true;
        Self { free_for_all: only_team.filter(|_| friendly_fire).map(Name::from) }
    }

    pub fn check(&self, change: &Change) -> Checked {
        // It is then unclear who were teammates at the moment of a death.
        let teams_changed =
            change.players().any(|(was, is)| was.is_some_and(|was| was.team != is.team));
        for (before, after) in change.players() {
            let CensusPlayer { name, score, points, .. } = after;
            if change.is_new_round() {
                let has_played = after.admitted || before.is_some_and(|before| before.admitted);
                let is_clear = (*score, *points) == (Score::default(), 0);
                ensure!(is_clear || !has_played, "{name} took {score:?} into a new round");
            } else if let Some(before) = before.filter(|_| !change.admits(before, after)) {
                let (mut sum, sum_of_points) = self.add_up(change, before);
                if teams_changed {
                    sum.kills = score.kills;
                }
                ensure!(
                    (sum, sum_of_points) == (*score, *points),
                    "{name} has {score:?} and {points} points, and the round's events make \
                     {sum:?} and {sum_of_points}"
                );
            }
        }
        Ok(())
    }

    /// The score and the points that a player should have after the tick.
    fn add_up(&self, change: &Change, before: &CensusPlayer) -> (Score, u32) {
        let CensusPlayer { ref name, ref team, mut score, mut points, .. } = *before;
        let is_rival = |other: &Name| {
            let is_enemy = change.last_seen(other).is_some_and(|other| other.team != *team);
            other != name && (is_enemy || self.free_for_all.as_ref() == Some(team))
        };
        let events = change.events.iter().map(|Stamped { event, .. }| event);
        let in_round =
            |event: &&Event| !is_over(change.before) && !matches!(event, Event::RoundEnded { .. });
        for event in events.take_while(in_round) {
            match event {
                Event::Downed { player, .. } if player == name => score.downs += 1,
                Event::Died { player, .. } if player == name => score.deaths += 1,
                Event::Died { player, by: Some(by), .. } if by == name && is_rival(player) => {
                    score.kills += 1;
                }
                Event::NpcDied { by: Some(by), .. } if by == name => score.kills += 1,
                Event::Revived { player, by: Some(by), .. } if by == name && player != name => {
                    score.revives += 1;
                }
                Event::ReviveShared { by, .. } if by == name => score.revives += 1,
                Event::Scored { player, points: more, .. } if player == name => points += more,
                _ => {}
            }
        }
        (score, points)
    }
}
