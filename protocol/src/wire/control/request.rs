//! What a player can ask for.

use crate::wire::value::{Block, BlockPos, EntityId, Name, PlayerOption, Tick};
use glam::DVec3;
use serde::{Deserialize, Serialize};

/// What a client sends on the control lane after its hello.
///
/// Requests are numbered from 1 in the order sent, and each gets exactly one
/// [`Outcome`](crate::Outcome). A timed request is held until it completes, is interrupted, is
/// released, or gives way to another timed request or an attack.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Request {
    /// Let go of the timed request being held, if any.
    Release,
    /// Break a block. Timed. Breaking a gravestone revives its owner, or gives up if it is yours.
    Break(BlockPos),
    /// Place a block from the inventory.
    Place(BlockPos, Block),
    /// Hold this item, or wear it if it is armour.
    Equip(Name),
    /// Put this many of an item on the ground.
    Drop(Name, u32),
    /// Strike once with the held melee weapon, or a fist.
    Strike(EntityId),
    /// Fire or throw the held ranged weapon at a point.
    Shoot(DVec3),
    /// Use an item on a player, or on oneself: a treatment, a revive or a self-revive. Timed.
    Use(Name, Option<EntityId>),
    /// Revive a downed player, or call a dead one back from the pad at hand. Timed.
    Revive(EntityId),
    /// Execute a downed enemy. Timed.
    Finish(EntityId),
    /// Drag a downed teammate until released.
    Drag(EntityId),
    /// Press the downed page's give-up button.
    GiveUp,
    /// Mark something for the team.
    Ping(Ping),
    /// Chat. A leading `/` makes it an admin command.
    Say(String),
    /// Switch an accessibility option on or off.
    Option(PlayerOption, bool),
    /// Chat that only the team hears.
    SayToTeam(String),
    /// With no body, see through this player's eyes. A team in play follows only its own.
    Follow(EntityId),
    /// In the lobby, say whether one is ready.
    Ready(bool),
    /// In the lobby, choose a team, or with `None` leave that to the server.
    ChooseTeam(Option<Name>),
    /// In the lobby, choose a class.
    ChooseClass(Name),
    /// Ask the team's bots to stay with this player, or stop asking. It lasts for the connection.
    Lead(bool),
    /// Go to this position of the recording that is being shown.
    Seek(Tick),
    /// Show the recording at this percentage of real time. 0 pauses it.
    Speed(u16),
    /// See the recording from this place, or with `None` from the player who is followed.
    Fly(Option<DVec3>),
    /// In the lobby of one's own private match, add a bot, to this team or to any.
    AddBot(Option<Name>),
    /// Remove a bot that was added in that way.
    RemoveBot(EntityId),
}

/// A request, with the client's timing when it was made. Every frame after the hello is
/// one of these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RequestFrame {
    /// The request.
    pub request: Request,
    /// The moment at which the client showed other bodies, in ticks. The server judges range and
    /// aim against where they were then, as far back as it allows.
    #[serde(default)]
    pub saw: Option<f64>,
    /// The number of an input that should be applied first, or 0.
    #[serde(default)]
    pub after_input: u32,
}

impl From<Request> for RequestFrame {
    fn from(request: Request) -> Self {
        Self { request, saw: None, after_input: 0 }
    }
}

/// What a ping marks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Ping {
    /// A call for help, from where a rescuer should go.
    Help,
    /// A place.
    Place(DVec3),
    /// An enemy in sight.
    Enemy(EntityId),
}

impl Request {
    /// Whether every number in it is finite.
    pub fn is_finite(&self) -> bool {
        match self {
            Request::Shoot(point)
            | Request::Ping(Ping::Place(point))
            | Request::Fly(Some(point)) => point.is_finite(),
            _ => true,
        }
    }

    /// The `action` of a `refused` event.
    pub fn action(&self) -> &'static str {
        match self {
            Request::Release => "stop",
            Request::Break(_) => "break",
            Request::Place(..) => "place",
            Request::Equip(_) => "equip",
            Request::Drop(..) => "drop",
            Request::Strike(_) | Request::Shoot(_) => "attack",
            Request::Use(..) => "use",
            Request::Revive(_) => "revive",
            Request::Finish(_) => "finish",
            Request::Drag(_) => "drag",
            Request::GiveUp => "give-up",
            Request::Ping(_) => "ping",
            Request::Say(_) | Request::SayToTeam(_) => "say",
            Request::Follow(_) => "follow",
            Request::Option(..) => "option",
            Request::Ready(_) => "ready",
            Request::ChooseTeam(_) => "team",
            Request::ChooseClass(_) => "class",
            Request::Lead(_) => "lead",
            Request::Seek(_) => "seek",
            Request::Speed(_) => "speed",
            Request::Fly(_) => "fly",
            Request::AddBot(_) | Request::RemoveBot(_) => "bot",
        }
    }
}
