//! What can be told of a command without a game: whether it could ever work in this world.

use super::command::{Command, CommandError, Position};
use crate::config::WorldConfig;
use crate::config::limits::NAMES_LISTED;
use secondwind_protocol::bot::Goal;
use secondwind_protocol::limits::{CHAT_CHARS, check_name};

/// The most health that one hit or command may give or take.
const MOST_HEALTH: f64 = 1e9;

pub(crate) fn check_amount(what: &str, amount: f64) -> Result<(), String> {
    if (0.0..=MOST_HEALTH).contains(&amount) {
        return Ok(());
    }
    Err(format!("`{what}` must be from 0 to {MOST_HEALTH}, and is {amount}"))
}

/// The error for a name that is not among those `known`.
pub(crate) fn unknown(
    what: &str,
    name: &str,
    known: impl Iterator<Item = impl AsRef<str>>,
) -> CommandError {
    let known: Vec<String> =
        known.take(NAMES_LISTED).map(|name| name.as_ref().to_owned()).collect();
    CommandError::new(format!(
        "there is no {what} `{}` among [{}]",
        name.escape_debug(),
        known.join(", ")
    ))
}

impl Position {
    pub(crate) fn check(self) -> Result<(), String> {
        if [self.x, self.y, self.z].iter().all(|coordinate| coordinate.is_finite()) {
            return Ok(());
        }
        Err("x, y and z must be numbers".into())
    }
}

impl Command {
    pub(crate) fn check(&self, config: &WorldConfig) -> Result<(), CommandError> {
        self.check_values().map_err(CommandError::new)?;
        match self {
            Self::Give { item, .. } | Self::Take { item, .. } | Self::Drop { item, .. }
                if !config.has_item(item) =>
            {
                Err(unknown("item", item, config.items.keys().map(|item| item.get())))
            }
            Self::Summon { kind, .. } if !config.has_npc(kind) => {
                Err(unknown("NPC kind", kind, config.npcs.keys().map(|kind| kind.get())))
            }
            Self::Class { class, .. } if !config.classes.contains_key(class.as_str()) => {
                Err(unknown("class", class, config.classes.keys().map(|class| class.get())))
            }
            Self::BotGoal { goal: Some(Goal::Fetch { item, .. }), .. }
                if !config.has_item(item) =>
            {
                Err(unknown("item", item, config.items.keys().map(|item| item.get())))
            }
            Self::BotAdd { team: Some(team), .. }
                if !config.teams.is_empty() && config.team(team).is_none() =>
            {
                Err(unknown("team", team, config.team_names().into_iter()))
            }
            _ => Ok(()),
        }
    }

    fn check_values(&self) -> Result<(), String> {
        match self {
            Self::Tp { to, .. } => to.check(),
            Self::Summon { at, tag, .. } => {
                at.check()?;
                tag.as_deref().map_or(Ok(()), check_name)
            }
            Self::Health { amount, .. } if *amount <= 0.0 => {
                Err("health must be above 0: use `damage` or `kill` to take it all".into())
            }
            Self::Damage { amount, .. }
            | Self::Heal { amount, .. }
            | Self::Health { amount, .. } => check_amount("amount", *amount),
            Self::Team { team, .. } | Self::Win { team } => check_name(team),
            Self::BotAdd { team, name, .. } => {
                team.iter().chain(name).try_for_each(|it| check_name(it))
            }
            Self::BotGoal { goal: Some(Goal::Goto(place)), .. } => Position::from(*place).check(),
            Self::Say { text } => check_length(&text.join(" ")),
            Self::Banner { text, .. } | Self::Line { text, .. } | Self::Tell { text, .. } => {
                check_length(text)
            }
            _ => Ok(()),
        }
    }
}

fn check_length(text: &str) -> Result<(), String> {
    if text.chars().count() > CHAT_CHARS {
        return Err(format!("chat is at most {CHAT_CHARS} characters"));
    }
    Ok(())
}
