//! The kinds of tuning warning.

use serde::{Deserialize, Serialize};

/// What a tuning warning is about. A world accepts one by name, under `[accepted_warnings]`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Concern {
    /// The timer is shorter than the walk across the map and the revive.
    ShortBleedOut,
    /// A revive exposes the rescuer to nothing.
    RisklessRevive,
    /// A revive gives full health.
    FullHealthRevive,
    /// One hit downs a revived player again.
    OneHitRedown,
    /// Self-revives never run out.
    UnlimitedSelfRevives,
    /// A player who is alone goes down, and cannot get up.
    SoloNoWayUp,
    /// A no-revive phase comes with no warning.
    UnannouncedNoRevives,
    /// A finisher comes with no warning.
    UnannouncedFinisher,
    /// Keys that only a round reads are set, and there are no rounds.
    UnreadRoundKeys,
    /// Rules need two teams, and the world gives out one. It is refused unless it is accepted.
    OneTeam,
}
