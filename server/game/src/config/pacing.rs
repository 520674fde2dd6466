//! The keys that shape a whole round: its ring, its director, and how it scales with the squad.

use super::value::*;

/// A percentage of what the world file says.
type Scale = Number<1, 1000>;

tables! {
    #[derive(Default)]
    pub(crate) RingRules {
        phases: Vec<RingPhase>, centre: OrNone<Point>, radius: Amount, drift_percent: Percent,
    }

    /// The ring stands still, and then shrinks.
    pub(crate) RingPhase {
        wait_seconds: Seconds,
        close_seconds: Seconds,
        /// What it shrinks to.
        radius: Amount,
        /// What it deals each second to those outside, from the start of the wait.
        damage: Amount,
    }

    #[derive(Default)]
    pub(crate) Director {
        enabled: bool, per_damage: Amount, per_down: Amount, fade_per_second: Amount, peak: Amount,
        lull_seconds: Seconds,
    }

    #[derive(Default)]
    pub(crate) Scaling {
        count_percent: Vec<Scale>, health_percent: Vec<Scale>, damage_percent: Vec<Scale>,
        lives: Vec<Count>,
    }
}

impl Scaling {
    pub fn is_set(&self) -> bool {
        *self != Self::default()
    }

    /// The pool of lives for a squad of this size, if it is scaled.
    pub fn lives(&self, squad: u32) -> Option<Count> {
        for_squad(&self.lives, squad)
    }

    /// How many NPCs stand for `planned`. It is never none, so no phase is skipped.
    pub fn count(&self, planned: u32, squad: u32) -> u32 {
        scale_count(planned, factor(&self.count_percent, squad))
    }

    /// The most that [`Self::count`] gives for any squad.
    pub fn most_count(&self, planned: u32) -> u32 {
        let counts = self.count_percent.iter().map(|it| scale_count(planned, it.get() / 100.0));
        counts.max().unwrap_or(planned)
    }

    /// What a player's hit takes from an NPC. Scaling the hit rather than the NPC's health lets a
    /// fight change as someone joins, and keeps health bars and `until.weakened` true.
    pub fn damage_to_npc(&self, amount: f64, squad: u32) -> f64 {
        amount / factor(&self.health_percent, squad)
    }

    pub fn damage_by_npc(&self, amount: f64, squad: u32) -> f64 {
        amount * factor(&self.damage_percent, squad)
    }
}

fn scale_count(planned: u32, factor: f64) -> u32 {
    ((f64::from(planned) * factor).round() as u32).max(1)
}

fn factor(percents: &[Scale], squad: u32) -> f64 {
    for_squad(percents, squad).map_or(1.0, |percent| percent.get() / 100.0)
}

/// The first entry is for a squad of one, and the last also stands for all that are larger.
fn for_squad<T: Copy>(entries: &[T], squad: u32) -> Option<T> {
    entries.get(squad.saturating_sub(1) as usize).or(entries.last()).copied()
}

#[cfg(test)]
mod tests {
    use crate::config::example;

    #[test]
    fn the_last_entry_stands_for_larger_squads_and_no_spawn_is_scaled_away() {
        let scaling = example("scaling.count_percent = [10, 50, 150]").rules.scaling;
        assert_eq!([0, 1, 2, 3, 9].map(|squad| scaling.count(4, squad)), [1, 1, 2, 6, 6]);
        assert_eq!(scaling.most_count(4), 6);
    }
}
