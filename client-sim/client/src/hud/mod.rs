//! All that a renderer needs to draw a HUD, worked out afresh from a [`View`] by [`View::hud`].
//!
//! Times are in seconds, and shares run from 0 to 1.

mod derive;

use secondwind_protocol::hud::{ClosingRing, Comeback, Hurt, Lobby, Objective, Pad, Vitals};
use secondwind_protocol::{
    BlockPos, DVec3, Name, PingKind, Request, RoundStatus, Stamped, WorkKind,
};

#[cfg(doc)]
use crate::view::View;

/// One frame of the HUD.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hud {
    /// The player's health.
    pub health: f32,
    /// The player's vitals, under medical rules.
    pub vitals: Option<Vitals>,
    /// The breath that is left, while the player's head is under water.
    pub breath: Option<f64>,
    /// Where the hits of the last second came from.
    pub hurts: Vec<Hurt>,
    /// The downed screen, while the player is down.
    pub down: Option<Down>,
    /// How the player comes back, while dead.
    pub comeback: Option<Comeback>,
    /// The timed action that the player is holding.
    pub channel: Option<Channel>,
    /// Self-revive charges left.
    pub self_revives: u32,
    /// Second-chance charges left.
    pub second_chances: u32,
    /// The time left on the player's cooldowns and timed effects.
    pub cooldowns: Cooldowns,
    /// Each effect on the player, with its seconds left unless its cause decides that.
    pub effects: Vec<(Name, Option<f64>)>,
    /// Each pin on the player or a teammate.
    pub pins: Vec<Channel>,
    /// The places that are marked for the team.
    pub markers: Vec<secondwind_protocol::hud::TeamMarker>,
    /// Each downed teammate, at any distance.
    pub teammates: Vec<DownedTeammate>,
    /// Each downed player of another team who is nearby.
    pub enemies: Vec<DownedEnemy>,
    /// Each finisher that is winding up on the player or a teammate.
    pub finishers: Vec<Channel>,
    /// Each stun cue.
    pub stuns: Vec<StunCue>,
    /// The team's recent pings.
    pub pings: Vec<PingMark>,
    /// The beacon pads not yet used.
    pub pads: Vec<Pad>,
    /// The lines to show across the screen, most pressing first.
    pub banners: Vec<Banner>,
    /// The line of text that a script or an operator keeps there.
    pub line: Option<String>,
    /// The team's pool of lives, if there is one.
    pub lives: Option<u32>,
    /// Whether the team has just been wiped, or the round lost.
    pub wipe_sting: bool,
    /// The lobby, while it is open.
    pub lobby: Option<Lobby>,
    /// The phase that the closing ring is in, while there is one.
    pub closing_ring: Option<ClosingRing>,
    /// How the round stands.
    pub mission: Mission,
}

/// The screen of a player who is down.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Down {
    /// The bleed-out timer, if there is one.
    pub countdown: Option<Ring>,
    /// The share of colour to drain. It grows as the timer runs out.
    pub desaturation: f32,
    /// Heartbeats a minute. The rate rises as the timer runs out.
    pub heartbeat: f32,
    /// In the last five seconds, the seconds left, rounded up. Play a tick when it changes.
    pub final_second: Option<u32>,
    /// Whether there is a give-up button.
    pub give_up: bool,
    /// The item to use, if a self-revive would be accepted now.
    pub self_revive: Option<Name>,
    /// The health left in the damage pool, if there is a pool.
    pub pool: Option<f32>,
    /// The revive, treatment or drag that someone is doing for the player.
    pub help: Option<Channel>,
}

/// A bleed-out timer.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ring {
    /// The time left.
    pub seconds_left: f64,
    /// The share left.
    pub share_left: f32,
    /// Whether the timer is paused.
    pub paused: bool,
}

/// A timed action under way.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Channel {
    /// The kind of action.
    pub kind: WorkKind,
    /// Who is doing the action, unless that is an untagged NPC out of sight.
    pub by: Option<Name>,
    /// The player whom the action is done to.
    pub target: Option<Name>,
    /// The share done, with any kept from an earlier try. It stays 0 for a drag.
    pub progress: f32,
    /// The time left, unless it is a drag.
    pub seconds_left: Option<f64>,
}

/// Time left on each of the player's own clocks. One that is not running is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cooldowns {
    /// Until the next attack.
    pub attack: f64,
    /// Until the class's revive can be cast.
    pub cast: f64,
    /// Until invulnerability ends.
    pub invulnerable: f64,
    /// Until the wounded debuff ends.
    pub wounded: f64,
}

/// A teammate who needs help.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DownedTeammate {
    /// The player's name.
    pub name: Name,
    /// Where to draw the marker.
    pub marker: DVec3,
    /// The distance to the marker, in blocks.
    pub distance: f64,
    /// The teammate's bleed-out timer, if there is one.
    pub ring: Option<Ring>,
    /// The request for the help key, if it would work from here.
    pub prompt: Option<Request>,
    /// The revive, treatment or drag that someone is doing for the teammate.
    pub help: Option<Channel>,
    /// The share of a revive that is kept from an interrupted try.
    pub progress_kept: f32,
    /// The player's vitals, under medical rules.
    pub vitals: Option<Vitals>,
}

/// A player of another team who is down.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DownedEnemy {
    /// The player's name.
    pub name: Name,
    /// Where the body lies.
    pub at: DVec3,
    /// The request for the execute key, if it would work from here.
    pub prompt: Option<Request>,
}

/// The cue that pulses on a downed player and on their gravestone.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StunCue {
    /// The downed player.
    pub player: Name,
    /// The player's gravestone.
    pub stone: Option<BlockPos>,
    /// The share of the present pulse that has passed.
    pub phase: f32,
}

/// A teammate's mark, or the player's own.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PingMark {
    /// The player who pinged.
    pub by: Name,
    /// The kind of ping.
    pub kind: PingKind,
    /// The marked place. A ping on an enemy follows that enemy while it is nearby.
    pub at: DVec3,
}

/// A line across the screen.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Banner {
    /// The player got no place, and watches until the next round.
    Watching,
    /// Revives stop in this many seconds.
    RevivesEnding(f64),
    /// Revives have stopped.
    RevivesOff,
    /// Something that has just happened. [`narrate`](crate::narration::narrate) has words for it.
    News(Stamped),
    /// The player is outside the closing ring.
    OutsideRing,
}

/// How the round stands.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mission {
    /// The round's status.
    pub status: RoundStatus,
    /// Why that status holds.
    pub why: String,
    /// The time left of the grace period or else of the round, or until the next round.
    pub seconds_left: Option<f64>,
    /// The team's next objective.
    pub objective: Option<Objective>,
}
