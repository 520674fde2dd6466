//! The admin commands that change the game, as values. Their parser is the server's.

use glam::DVec3;
use secondwind_protocol::bot::{Behaviour, Goal, Skill};
use secondwind_protocol::{Block, BodyZone, Cause};
use serde::{Deserialize, Serialize};

/// A command that changes the game. `who` is a player's name or an NPC's tag.
///
/// A recording holds these as they serialise, so no variant or field may be renamed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are the command's arguments")]
pub enum Command {
    /// Moves a player or an NPC.
    Tp { who: String, to: Position },
    /// Puts items in a player's inventory.
    Give { player: String, item: String, count: u32 },
    /// Changes one block.
    Setblock { x: i32, y: i32, z: i32, block: Block },
    /// Changes every block of a box.
    Fill { x: i32, y: i32, z: i32, x2: i32, y2: i32, z2: i32, block: Block },
    /// Adds an NPC. The tag is its name in commands and events.
    Summon { kind: String, at: Position, tag: Option<String> },
    /// Deletes a body.
    Remove { who: String },
    /// Deals ordinary damage.
    Damage { who: String, amount: f64, cause: Cause, zone: BodyZone, by: Option<String> },
    /// Restores health.
    Heal { who: String, amount: f64 },
    /// Kills outright, whatever protects them.
    Kill { who: String },
    /// Stands a downed player up, even in a no-revive phase.
    Revive { player: String },
    /// Puts a player in a team.
    Team { player: String, team: String },
    /// Gives a player a class.
    Class { player: String, class: String },
    /// Allows revives, or stops them after the warning.
    Revives { on: bool },
    /// Reaches the next checkpoint. `which` is always `next`.
    Stage { which: String },
    /// Says these words to everyone.
    Say { text: Vec<String> },
    /// Fails the round.
    Abandon,
    /// Takes items out of a player's inventory, and out of the game.
    Take { player: String, item: String, count: u32 },
    /// Puts items of a player's on the ground where they are.
    Drop { player: String, item: String, count: u32 },
    /// Sets health. A player's stops at full, and an NPC's may be more than its kind starts with.
    Health { who: String, amount: f64 },
    /// Brings a dead player back at once, and their team if it was wiped.
    Respawn { player: String },
    /// Adds to a team's pool of lives, for this round.
    Lives { team: String, count: u32 },
    /// Ends the round as a win for a team.
    Win { team: String },
    /// Shows words across one player's screen, or everyone's, for a few seconds.
    Banner { player: Option<String>, text: String },
    /// Keeps a line of text on a player's HUD until they leave. No text takes it away.
    Line { player: String, text: String },
    /// Says something to one player.
    Tell { player: String, text: String },
    /// Joins a player whom the server plays.
    BotAdd { behaviour: Behaviour, team: Option<String>, skill: Skill, name: Option<String> },
    /// Takes a bot out of the game.
    BotRemove { name: String },
    /// Says where a bot is wanted, or with no goal leaves that to its behaviour again.
    BotGoal { name: String, goal: Option<Goal> },
    /// Makes an effect last for this long on a player or an NPC. With 0 it ends.
    Effect { who: String, name: String, seconds: f64 },
    /// Starts a revive that takes this long, and leaves the rescuer's hands free.
    StartRevive { player: String, by: String, seconds: f64 },
    /// Sets the time that a downed player has left.
    BleedOut { player: String, seconds: f64 },
    /// Sets how often a player has gone down in this life.
    Downs { player: String, count: u32 },
    /// Puts new items on the ground.
    Place { item: String, at: Position, count: u32 },
    /// Marks a place for a team, whose bots go there.
    Mark { team: String, label: String, at: Position },
    /// Takes a team's marker away.
    Unmark { team: String, label: String },
    /// Sends the present phase's waves now.
    Wave,
}

/// A place that a command names.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "coordinates")]
pub struct Position {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl From<DVec3> for Position {
    fn from(DVec3 { x, y, z }: DVec3) -> Self {
        Self { x, y, z }
    }
}

impl From<Position> for DVec3 {
    fn from(Position { x, y, z }: Position) -> Self {
        Self { x, y, z }
    }
}

/// Why a command was refused. It changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct CommandError(String);

impl CommandError {
    pub(crate) fn new(why: impl ToString) -> Self {
        Self(why.to_string())
    }
}
