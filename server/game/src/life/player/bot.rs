//! The mark on a player whom the server plays. The rules treat that player as they do any other.

use crate::save::v1;
use secondwind_protocol::Tick;
use secondwind_protocol::bot::{Behaviour, Goal, Skill};

/// How the server is to play a player.
#[derive(Clone, Debug, PartialEq)]
pub struct Bot {
    /// The way in which the bot plays.
    pub behaviour: Behaviour,
    /// How well.
    pub skill: Skill,
    /// Where a script or an operator wants the bot.
    pub goal: Option<Goal>,
    pub(crate) role: Role,
}

/// Why a bot is in the game, which decides when it goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    /// A command added the bot, and only a command removes it.
    Added,
    /// The maker of a private match asked for the bot in the lobby.
    Invited,
    /// The bot fills an empty place for one round.
    Filler,
    /// The bot plays the body of a person who has left, and whose place is reserved until then.
    StandIn { reserved_until: Tick },
}

impl Bot {
    /// A bot that plays the whole game as one of a team.
    pub(crate) fn squad(role: Role) -> Self {
        Self { behaviour: Behaviour::Squad, skill: Skill::NORMAL, goal: None, role }
    }

    pub(crate) fn is_stand_in(&self) -> bool {
        matches!(self.role, Role::StandIn { .. })
    }

    /// Whether a person who has no place may have this bot's.
    pub(crate) fn gives_way(&self, now: Tick) -> bool {
        match self.role {
            Role::Added => false,
            Role::Invited | Role::Filler => true,
            Role::StandIn { reserved_until } => reserved_until <= now,
        }
    }

    pub(super) fn to_row(&self) -> v1::Bot {
        let role = match self.role {
            Role::Added => v1::BotRole::Added,
            Role::Invited => v1::BotRole::Invited,
            Role::Filler => v1::BotRole::Filler,
            Role::StandIn { reserved_until } => v1::BotRole::StandIn { reserved_until },
        };
        v1::Bot { behaviour: self.behaviour, skill: self.skill, goal: self.goal.clone(), role }
    }

    pub(super) fn from_row(v1::Bot { behaviour, skill, goal, role }: v1::Bot) -> Self {
        let role = match role {
            v1::BotRole::Added => Role::Added,
            v1::BotRole::Invited => Role::Invited,
            v1::BotRole::Filler => Role::Filler,
            v1::BotRole::StandIn { reserved_until } => Role::StandIn { reserved_until },
        };
        Self { behaviour, skill, goal, role }
    }
}
