//! What hooks are asked before it takes effect.

use crate::TimedActionKind;
use crate::config::WorldConfig;
use crate::tick::{Position, check_amount};
use secondwind_protocol::{BodyZone, Cause, EndReason, Method, Name, limits};
use serde::{Deserialize, Serialize};

/// The longest that a hook may make a timed action.
const LONGEST_SECONDS: f64 = 3600.0;
/// The most NPCs that a hook may put in a wave.
const LARGEST_WAVE: u32 = 500;

/// Something that the rules are about to do. Each variant says which fields a hook may change, and
/// a change to any other has no effect. Players go by name, and NPCs by tag or as in `bear#12`.
#[derive(Clone, Debug, PartialEq, Serialize, strum::EnumDiscriminants)]
#[serde(untagged)]
#[strum_discriminants(
    name(Topic),
    doc = "A kind of [`Decision`].",
    derive(strum::Display, strum::EnumString, strum::VariantArray, strum::VariantNames),
    strum(serialize_all = "snake_case"),
    non_exhaustive
)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each decision's own lines explain its fields")]
pub enum Decision {
    /// A hit has got through armour and every other filter. Change its `amount`, `cause` or `zone`.
    /// `angle` is how many degrees from straight ahead of the target it came from, up to 180.
    /// The void is not asked about, since nothing could get a body out of it.
    #[non_exhaustive]
    Damage {
        target: Name,
        amount: f64,
        cause: Cause,
        by: Option<Name>,
        zone: BodyZone,
        angle: Option<f64>,
    },
    /// A hit would take all of a standing player's health. Change its `outcome`. To refuse is to
    /// let them survive. It is not asked in a duel, nor under medical rules, where no hit kills.
    #[non_exhaustive]
    Lethal { player: Name, amount: f64, cause: Cause, by: Option<Name>, outcome: Lethal },
    /// `by` is about to start reviving `player`, who may be themselves. Change its `seconds`.
    #[non_exhaustive]
    Revive { player: Name, by: Name, method: Method, seconds: f64 },
    /// `by` is about to start any other timed action, on `player` unless it is digging. Change its
    /// `seconds`, which a drag and a pin do not have.
    #[non_exhaustive]
    Action {
        action: TimedActionKind,
        player: Option<Name>,
        by: Name,
        item: Option<Name>,
        seconds: f64,
    },
    /// A player has been revived by `method`, or with none has respawned. Change their `health`, or
    /// `place`, near which they are put somewhere safe. It cannot be refused.
    #[non_exhaustive]
    StandUp {
        player: Name,
        method: Option<Method>,
        health: f64,
        #[serde(flatten)]
        place: Position,
    },
    /// An NPC is about to go after `player`. Change that to another whom it could keep track of.
    /// If it is refused, the next nearest whom the NPC has noticed is put forward.
    #[non_exhaustive]
    Target { npc: Name, player: Name },
    /// The round is about to end. Change the `team` that wins it: with none, it is failed. One that
    /// is refused is put forward again on each tick, for as long as its reason holds.
    #[non_exhaustive]
    RoundEnd { reason: EndReason, team: Option<Name> },
    /// A player or an NPC is about to strike or shoot. A player's shot has no `target`, and `item` is
    /// a player's weapon. It can only be refused, which costs a player nothing.
    #[non_exhaustive]
    Attack { by: Name, target: Option<Name>, item: Option<Name> },
    /// A wave of NPCs of one `kind` is due. Change its `count`. One that is refused does not come.
    #[non_exhaustive]
    Wave { kind: Name, count: u32 },
}

/// What a lethal hit does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Lethal {
    /// The player goes down.
    Down,
    /// The player dies outright.
    Die,
    /// The player stays standing, with one point of health.
    Survive,
}

impl Decision {
    /// The kind of decision.
    pub fn topic(&self) -> Topic {
        self.into()
    }

    /// Why the rules could not carry it out as a hook has left it, if they could not.
    pub(super) fn check(&self, is_refused: bool, config: &WorldConfig) -> Result<(), String> {
        match self {
            Self::StandUp { .. } if is_refused => {
                Err("`stand_up` cannot be refused: refuse the `revive` before it".into())
            }
            _ if is_refused => Ok(()),
            Self::Damage { amount, .. } => check_amount("amount", *amount),
            Self::Lethal { outcome: Lethal::Down, .. } if !config.rules.down.enabled => {
                Err("nobody can go down while `rules.down.enabled` is false".into())
            }
            Self::Revive { seconds, .. } | Self::Action { seconds, .. }
                if !(0.0..=LONGEST_SECONDS).contains(seconds) =>
            {
                Err(format!("`seconds` must be from 0 to {LONGEST_SECONDS}"))
            }
            Self::StandUp { health, .. } if *health <= 0.0 => {
                Err("`health` must be above 0".into())
            }
            Self::StandUp { health, place, .. } => {
                check_amount("health", *health)?;
                place.check()
            }
            Self::RoundEnd { team: Some(team), .. } => limits::check_name(team),
            Self::Wave { count, .. } if *count > LARGEST_WAVE => {
                Err(format!("`count` must be from 0 to {LARGEST_WAVE}"))
            }
            _ => Ok(()),
        }
    }
}
