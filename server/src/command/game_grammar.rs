//! How the commands that change the game are typed. Each variant's doc comment is its help text.

use super::values::{amount, checked, coordinate, on_or_off, word};
use clap::{ArgAction, Args, Subcommand};
use secondwind_game::{Command, Position};
use secondwind_protocol::bot::{Behaviour, Goal, Skill};
use secondwind_protocol::limits::check_name;
use secondwind_protocol::{Block, BodyZone, Cause};

#[derive(Subcommand)]
pub(super) enum GameSyntax {
    /// Move a player or an NPC
    Tp {
        who: String,
        #[command(flatten)]
        to: Coordinates,
    },
    /// Put items in a player's inventory
    Give(Items),
    /// Take items out of a player's inventory
    Take(Items),
    /// Put a player's items on the ground
    Drop(Items),
    /// Change one block
    Setblock {
        x: i32,
        y: i32,
        z: i32,
        #[arg(value_parser = word::<Block>())]
        block: Block,
    },
    /// Change every block of a box
    Fill {
        x: i32,
        y: i32,
        z: i32,
        x2: i32,
        y2: i32,
        z2: i32,
        #[arg(value_parser = word::<Block>())]
        block: Block,
    },
    /// Add an NPC
    Summon {
        kind: String,
        #[command(flatten)]
        at: Coordinates,
        /// Its name in commands and events
        #[arg(long, value_parser = checked(check_name))]
        tag: Option<String>,
    },
    /// Delete a body
    Remove { who: String },
    /// Deal ordinary damage
    Damage {
        #[command(flatten)]
        dealt: Amount,
        #[arg(long, default_value = "melee", value_parser = word::<Cause>())]
        cause: Cause,
        #[arg(long, default_value = "torso", value_parser = word::<BodyZone>())]
        zone: BodyZone,
        /// The attacker
        #[arg(long)]
        by: Option<String>,
    },
    /// Restore health
    Heal(Amount),
    /// Set health. An NPC's may be more than its kind starts with
    Health(Amount),
    /// Kill outright, whatever protects them
    Kill { who: String },
    /// Stand a downed player up, even in a no-revive phase
    Revive { player: String },
    /// Bring a dead player back at once
    Respawn { player: String },
    /// Add to a team's pool of lives
    Lives {
        team: String,
        #[arg(default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
        count: u32,
    },
    /// End the round as a win for a team
    Win {
        #[arg(value_parser = checked(check_name))]
        team: String,
    },
    /// Put a player in a team
    Team {
        player: String,
        #[arg(value_parser = checked(check_name))]
        team: String,
    },
    /// Give a player a class
    Class { player: String, class: String },
    /// Allow revives, or stop them after the warning
    Revives {
        #[arg(action = ArgAction::Set, value_name = "on|off", value_parser = on_or_off())]
        on: bool,
    },
    /// Reach the next checkpoint
    Stage {
        #[arg(value_parser = ["next"])]
        which: String,
    },
    /// Say something to everyone
    Say {
        #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        text: Vec<String>,
    },
    /// Say something to one player
    Tell {
        player: String,
        #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        text: Vec<String>,
    },
    /// Show words across everyone's screen
    Banner {
        /// Show them to this player alone
        #[arg(long, value_name = "PLAYER")]
        to: Option<String>,
        #[arg(required = true, trailing_var_arg = true)]
        text: Vec<String>,
    },
    /// Keep a line of text on a player's HUD, or with none take it away
    Line {
        player: String,
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        text: Vec<String>,
    },
    /// Make an effect last for this long on a player or an NPC. With 0 it ends
    Effect {
        who: String,
        name: String,
        #[arg(value_parser = amount)]
        seconds: f64,
    },
    /// Start a revive that takes this long, and leaves the rescuer's hands free
    StartRevive {
        player: String,
        by: String,
        #[arg(value_parser = amount)]
        seconds: f64,
    },
    /// Set the time that a downed player has left
    BleedOut {
        player: String,
        #[arg(value_parser = amount)]
        seconds: f64,
    },
    /// Set how often a player has gone down in this life
    Downs { player: String, count: u32 },
    /// Put new items on the ground
    Place {
        item: String,
        #[command(flatten)]
        at: Coordinates,
        #[arg(default_value_t = 1)]
        count: u32,
    },
    /// Mark a place for a team, whose bots go there
    Mark {
        team: String,
        label: String,
        #[command(flatten)]
        at: Coordinates,
    },
    /// Take a team's marker away
    Unmark { team: String, label: String },
    /// Send the present phase's waves now
    Wave,
    /// Add, remove or direct a player whom the server plays
    #[command(subcommand)]
    Bot(BotSyntax),
}

#[derive(Subcommand)]
pub(super) enum BotSyntax {
    /// Join a bot
    Add {
        #[arg(default_value = "squad", value_parser = word::<Behaviour>())]
        behaviour: Behaviour,
        #[arg(long, value_parser = checked(check_name))]
        team: Option<String>,
        /// weak, normal, strong, or SECONDS/DEGREES
        #[arg(long, default_value = "normal")]
        skill: Skill,
        /// [default: the first of bot1, bot2 and so on that is free]
        #[arg(long, value_parser = checked(check_name))]
        name: Option<String>,
    },
    /// Take a bot out of the game
    Remove { name: String },
    /// Say where a bot is wanted
    #[command(subcommand_value_name = "GOAL")]
    Goal {
        name: String,
        #[command(subcommand)]
        goal: GoalSyntax,
    },
}

#[derive(Subcommand)]
pub(super) enum GoalSyntax {
    /// Stay near a player or an NPC
    Follow { who: String },
    /// Go to a place, and stay there
    #[command(allow_negative_numbers = true)]
    Goto(Coordinates),
    /// Stay where it is
    Hold,
    /// Pick up each stack of an item that it sees, and bring it to a player if one is named
    Fetch { item: String, player: Option<String> },
    /// Go where its behaviour takes it
    None,
}

impl From<GoalSyntax> for Option<Goal> {
    fn from(syntax: GoalSyntax) -> Self {
        Some(match syntax {
            GoalSyntax::Follow { who } => Goal::Follow(who.into()),
            GoalSyntax::Goto(place) => Goal::Goto(Position::from(place).into()),
            GoalSyntax::Hold => Goal::Hold,
            GoalSyntax::Fetch { item, player } => {
                Goal::Fetch { item: item.into(), to: player.map(Into::into) }
            }
            GoalSyntax::None => return None,
        })
    }
}

#[derive(Args)]
pub(super) struct Items {
    player: String,
    item: String,
    #[arg(default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
}

#[derive(Args)]
pub(super) struct Amount {
    who: String,
    #[arg(value_parser = amount)]
    amount: f64,
}

#[derive(Args)]
pub(super) struct Coordinates {
    #[arg(value_parser = coordinate)]
    x: f64,
    #[arg(value_parser = coordinate)]
    y: f64,
    #[arg(value_parser = coordinate)]
    z: f64,
}

impl From<Coordinates> for Position {
    fn from(Coordinates { x, y, z }: Coordinates) -> Self {
        Self { x, y, z }
    }
}

impl From<GameSyntax> for Command {
    fn from(syntax: GameSyntax) -> Self {
        match syntax {
            GameSyntax::Tp { who, to } => Self::Tp { who, to: to.into() },
            GameSyntax::Give(Items { player, item, count }) => Self::Give { player, item, count },
            GameSyntax::Take(Items { player, item, count }) => Self::Take { player, item, count },
            GameSyntax::Drop(Items { player, item, count }) => Self::Drop { player, item, count },
            GameSyntax::Setblock { x, y, z, block } => Self::Setblock { x, y, z, block },
            GameSyntax::Fill { x, y, z, x2, y2, z2, block } => {
                Self::Fill { x, y, z, x2, y2, z2, block }
            }
            GameSyntax::Summon { kind, at, tag } => Self::Summon { kind, at: at.into(), tag },
            GameSyntax::Remove { who } => Self::Remove { who },
            GameSyntax::Damage { dealt: Amount { who, amount }, cause, zone, by } => {
                Self::Damage { who, amount, cause, zone, by }
            }
            GameSyntax::Heal(Amount { who, amount }) => Self::Heal { who, amount },
            GameSyntax::Health(Amount { who, amount }) => Self::Health { who, amount },
            GameSyntax::Respawn { player } => Self::Respawn { player },
            GameSyntax::Lives { team, count } => Self::Lives { team, count },
            GameSyntax::Win { team } => Self::Win { team },
            GameSyntax::Tell { player, text } => Self::Tell { player, text: text.join(" ") },
            GameSyntax::Banner { to, text } => Self::Banner { player: to, text: text.join(" ") },
            GameSyntax::Line { player, text } => Self::Line { player, text: text.join(" ") },
            GameSyntax::Kill { who } => Self::Kill { who },
            GameSyntax::Revive { player } => Self::Revive { player },
            GameSyntax::Team { player, team } => Self::Team { player, team },
            GameSyntax::Class { player, class } => Self::Class { player, class },
            GameSyntax::Revives { on } => Self::Revives { on },
            GameSyntax::Stage { which } => Self::Stage { which },
            GameSyntax::Say { text } => Self::Say { text },
            GameSyntax::Effect { who, name, seconds } => Self::Effect { who, name, seconds },
            GameSyntax::StartRevive { player, by, seconds } => {
                Self::StartRevive { player, by, seconds }
            }
            GameSyntax::BleedOut { player, seconds } => Self::BleedOut { player, seconds },
            GameSyntax::Downs { player, count } => Self::Downs { player, count },
            GameSyntax::Place { item, at, count } => Self::Place { item, at: at.into(), count },
            GameSyntax::Mark { team, label, at } => Self::Mark { team, label, at: at.into() },
            GameSyntax::Unmark { team, label } => Self::Unmark { team, label },
            GameSyntax::Wave => Self::Wave,
            GameSyntax::Bot(BotSyntax::Add { behaviour, team, skill, name }) => {
                Self::BotAdd { behaviour, team, skill, name }
            }
            GameSyntax::Bot(BotSyntax::Remove { name }) => Self::BotRemove { name },
            GameSyntax::Bot(BotSyntax::Goal { name, goal }) => {
                Self::BotGoal { name, goal: goal.into() }
            }
        }
    }
}
