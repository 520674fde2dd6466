//! The keys under `[rules]`. `worlds/defaults.toml` explains each and gives its default.

use super::effect::EffectTimes;
use super::pacing::{Director, RingRules, Scaling};
use super::value::*;
use secondwind_protocol::{Cause, WORLD_HEIGHT};

tables! {
    pub(crate) Rules {
        player: PlayerRules, combat: Combat, hazards: Hazards, ground: Ground, down: DownRules,
        revive: Revive, self_revive: SelfRevive, second_chance: SecondChance, finisher: Finisher,
        death: Death, beacon: Beacon, duel: Duel, round: RoundRules, lives: Lives, wipe: Wipe,
        admission: Admission, medical: Medical, accessibility: Accessibility,
        #[serde(default)]
        visibility: Visibility,
        #[serde(default)]
        ring: RingRules,
        #[serde(default)]
        scaling: Scaling,
        #[serde(default)]
        pin: Pin,
        #[serde(default)]
        director: Director,
    }

    pub(crate) PlayerRules {
        health: Health, walk_speed: Speed, sprint_speed: Speed, reach: Number<2, 16>,
        slots: Whole<1, 256>, class: OrNone<Id>, break_seconds: Seconds,
    }

    pub(crate) Combat {
        pvp: bool, friendly_fire: bool, strike_range: Distance, fist_damage: Amount,
        fist_seconds: Seconds, suppress_range: Number<0, 16>,
        #[serde(default)]
        logout_seconds: Seconds,
        #[serde(default = "Number::<0, 1>::new::<0>")]
        rewind_seconds: Number<0, 1>,
    }

    #[derive(Default)]
    pub(crate) Visibility { walls: bool }

    pub(crate) Hazards {
        safe_fall: Amount, fall_damage: Amount, every_seconds: Seconds, lava_damage: Amount,
        breath_seconds: Seconds, drowning_damage: Amount, void_damage: Health,
    }

    pub(crate) Ground { seconds: Seconds, pickup_range: Number<0, 16>, regrab_seconds: Seconds }

    pub(crate) DownRules {
        enabled: bool, seconds: Seconds, limbo: bool,
        limbo_y: Whole<1, { WORLD_HEIGHT as i64 - 2 }>, gravestone: bool,
        gravestone_seconds: Seconds, stun_pulse_seconds: Seconds, targetable: bool,
        crawl_percent: Percent, give_up: bool,
        #[cfg_attr(test, schemars(with = "Vec<super::schema::CauseWord>"))]
        skip_causes: Vec<Cause>, max_per_life: Count,
        when_alone: WhenAlone, on_disconnect: OnDisconnect, health: Amount,
        repeat_timer_percent: Percent, last_stand: bool, drag_percent: Percent,
    }

    pub(crate) Revive {
        by: Rescuers, channel_seconds: Seconds, range: Number<1, 256>,
        progress_kept_percent: Percent, pauses_timer: bool, health_percent: Percent,
        heal_delay_seconds: Seconds, invulnerable_seconds: Seconds, wounded_seconds: Seconds,
        wounded_damage_percent: Percent, wounded_speed_percent: Percent, refill: bool,
        item: OrNone<Id>, warning_seconds: Seconds,
        #[serde(default = "Whole::<1, 16>::new::<1>")]
        helpers: Whole<1, 16>,
        #[serde(default)]
        effects: EffectTimes,
    }

    #[derive(Default)]
    pub(crate) Pin { free_seconds: Seconds, break_damage: Amount, stagger_seconds: Seconds }

    pub(crate) SelfRevive { item: OrNone<Id>, charges: Count, seconds: Seconds }

    pub(crate) SecondChance { charges: Count }

    pub(crate) Finisher { by_npcs: bool, by_players: bool, windup_seconds: Seconds, points: Count }

    pub(crate) Death {
        item_loss_percent: Percent, durability_loss_percent: Percent, lost_items: LostItems,
        respawn: Respawn, respawn_seconds: Seconds, respawn_point: OrNone<Point>,
    }

    pub(crate) Beacon { seconds: Seconds, contest_range: Distance }

    pub(crate) Duel { wait_seconds: Seconds, seconds: Seconds }

    pub(crate) RoundRules {
        enabled: bool, restart_seconds: Seconds, on_stage_change: OnStageChange, last_team: bool,
        #[serde(default)]
        min_players: Count,
        #[serde(default)]
        ready_seconds: Seconds,
        #[serde(default)]
        countdown_seconds: Seconds,
        #[serde(default)]
        team_choice: bool,
        #[serde(default)]
        class_choice: Vec<Id>,
        #[serde(default)]
        team_size: Count,
        #[serde(default)]
        fill_with_bots: bool,
        #[serde(default = "yes")]
        late_join: bool,
        #[serde(default)]
        limit_seconds: Seconds,
    }

    pub(crate) Lives { shared: Count, spend_on: SpendOn }

    pub(crate) Wipe { when_all_down: bool, grace_seconds: Seconds }

    pub(crate) Admission { places: Count, reserve_seconds: Seconds }

    pub(crate) Medical {
        enabled: bool, blood: Health, resilience: Health, zone_health: Health,
        bleed_per_damage: Amount, bleed_damage_cap: Amount, faint_resilience: Health,
        faint_blood: Amount, wake_resilience: Amount, wake_blood: Amount, recovery_rate: Amount,
        recovery_delay_seconds: Seconds, weak_health: Amount,
    }

    pub(crate) Accessibility { allowed: bool, bleed_out_factor: Number<1, 10> }
}

impl Rules {
    /// Whether players gather before a round, rather than start it by joining.
    pub fn has_lobby(&self) -> bool {
        let round = &self.round;
        let waits = round.ready_seconds.nonzero().or(round.countdown_seconds.nonzero());
        round.enabled && (round.min_players.get() > 0 || waits.is_some())
    }

    /// Whether players play against each other.
    pub fn has_rivals(&self) -> bool {
        self.combat.pvp || (self.round.enabled && self.round.last_team)
    }

    /// The most players in a team, if there is a limit.
    pub fn team_size(&self) -> Option<u32> {
        Some(self.round.team_size.get()).filter(|&size| size > 0 && self.round.enabled)
    }

    /// The lives that each team starts with, if there is a pool.
    pub fn full_pool(&self, squad: u32) -> Option<u32> {
        let pool = self.scaling.lives(squad).unwrap_or(self.lives.shared);
        Some(pool.get()).filter(|&pool| pool > 0 && self.round.enabled)
    }
}

pub(super) fn yes() -> bool {
    true
}

choices! {
    WhenAlone { Down, Die }
    OnDisconnect { DieOnReturn, KeepBody, Pause, Die }
    Rescuers { Anyone, Team, Nobody }
    LostItems { Destroy, Drop }
    Respawn { Timer, Never, Beacon, Duel }
    OnStageChange { Revive, Fail }
    SpendOn { Death, Down }
}
