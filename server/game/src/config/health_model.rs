//! What follows from a world's model of health: plain points, or medical rules.
//!
//! The rules ask these questions, and never read `medical.enabled` for themselves.

use super::rules::{Medical, Rules};

impl Rules {
    /// The keys of the body model, if bodies have blood, resilience and zones.
    pub fn medical(&self) -> Option<&Medical> {
        self.medical.enabled.then_some(&self.medical)
    }

    /// Whether each of `admission.places` is given out only once in a round. Where nobody can be
    /// killed, a fresh body for each leaver would be a way round every wound.
    pub fn uses_up_places(&self) -> bool {
        self.medical.enabled
    }

    /// Whether the downed keep their health, so that they can be hurt, healed and treated.
    pub fn downed_keep_health(&self) -> bool {
        self.medical.enabled
    }

    /// The separate health that a new down has, if it has any.
    pub fn down_pool(&self) -> Option<f64> {
        Some(self.down.health.get()).filter(|&pool| pool > 0.0 && !self.downed_keep_health())
    }

    pub fn npcs_may_finish(&self) -> bool {
        self.finisher.by_npcs && !self.medical.enabled
    }

    pub fn players_may_finish(&self) -> bool {
        self.finisher.by_players && !self.medical.enabled
    }

    /// Whether a round fails once nobody has been conscious for `wipe.grace_seconds`.
    pub fn needs_someone_conscious(&self) -> bool {
        self.medical.enabled
    }
}
