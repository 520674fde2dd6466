//! The control lane: all that the server says reliably.

use super::Stamped;
use super::hud::{Access, Card, ClosingRing, Hurt, Lobby, NpcCard, Offer, Round, Status};
use super::playback::{Playback, Timeline};
use crate::wire::codec;
use crate::wire::value::{EntityId, Interruption, Name, Refusal, Tick};
use glam::DVec3;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

/// A frame that the server sends on the control lane.
///
/// A message that holds state replaces the last of its kind, and is sent when the state changes.
/// A tick's teleport comes first, then that state, then the tick's events,
/// then its outcomes: whoever reads an event already knows the state it led to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Message {
    /// The login worked. Always first.
    Welcome {
        /// The account's lasting identity.
        uuid: Uuid,
    },
    /// The rules in force, as a JSON object: `world` (its name), `border`, `spawn`, and the tables
    /// `rules`, `items`, `npcs` and `classes` with the keys of a world file. Keys that are not set
    /// are `null`. It is text so that new keys need no new protocol version.
    Briefing(String),
    /// The server moved the player. Inputs made before this teleport will be dropped.
    Teleport {
        /// Rises with each teleport, respawn and login.
        number: u32,
        /// The new position.
        to: DVec3,
    },
    /// The player's own state.
    Status(Box<Status>),
    /// A player who is online or has a body in the world, oneself included.
    Player(Box<Card>),
    /// An NPC that has a tag.
    Npc(NpcCard),
    /// The player or NPC card with this id no longer applies.
    Forget(EntityId),
    /// The round, as the player's team sees it.
    Round(Box<Round>),
    /// Something happened.
    Event(Stamped),
    /// The request with this number is over.
    Outcome(u32, Outcome),
    /// Text for this player alone, such as the reply to a command.
    Notice(String),
    /// All that the player can do to themselves or to other players now, or why they cannot.
    Offers(#[serde(deserialize_with = "codec::known_items")] Vec<Offer>),
    /// What to call the player with this id on a screen, or `None` for their plain name.
    DisplayName(EntityId, Option<String>),
    /// The tick on which the player's breath runs out, while their head is under water.
    Breath(Option<Tick>),
    /// The player through whose eyes a client with no body sees.
    Following(Option<EntityId>),
    /// Where a hit on the player came from.
    Hurt(Hurt),
    /// The lobby, while it is open.
    Lobby(Option<Box<Lobby>>),
    /// The phase that the ring is in, while there is one.
    Ring(Option<Box<ClosingRing>>),
    /// The members of the player's team who have asked its bots to stay with them.
    Leaders(Vec<EntityId>),
    /// The code of the match that the player is in. Only a server of many sends it.
    Match(Name),
    /// The line of text that a script or an operator keeps on the player's HUD, if there is one.
    Line(Option<String>),
    /// How the game is being shown, to a spectator of a recording or of a match that is shown late.
    Playback(Playback),
    /// The recording that is being shown.
    Timeline(Box<Timeline>),
    /// The player made this private match, and so may add bots in its lobby and remove them.
    Maker,
    /// Who else may come. It is not sent in a public match that nobody may watch.
    Access(Access),
}

/// How a request ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// The request was carried out.
    Done,
    /// The request was refused before it began.
    Refused(Refusal),
    /// The timed request began, and was interrupted.
    Interrupted(Interruption),
}
