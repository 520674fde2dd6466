//! What can be told of a command without a game: whether it could ever work in this world.

use super::command::{Command, CommandError, Position};
use crate::config::WorldConfig;
use crate::config::limits::NAMES_LISTED;
use secondwind_protocol::bot::Goal;
use secondwind_protocol::limits::{CHAT_CHARS, check_name};

/// The most health that one hit or command may give or take.
const MOST_HEALTH: f64 = 1e9;
/// The longest effect, revive or bleed-out that a command may set, as for a key.
const LONGEST_SECONDS: f64 = 1e6;
/// The most items that one `place` may put down.
const LARGEST_PILE: u32 = 10_000;
const LABEL_CHARS: usize = 64;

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
            Self::Give { item, .. }
            | Self::Take { item, .. }
            | Self::Drop { item, .. }
            | Self::Place { item, .. }
                if !config.has_item(item) =>
            {
                Err(unknown("item", item, config.items.keys().map(|item| item.get())))
            }
            Self::Effect { name, .. } if !config.effects_to_give().any(|known| known == name) => {
                Err(unknown("effect", name, config.effects_to_give()))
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

    /// Whether the command is sound, but for an amount or a count of 0.
    pub(crate) fn asks_for_nothing(&self) -> bool {
        match *self {
            Self::Heal { amount, .. } => amount == 0.0,
            Self::Give { count, .. } | Self::Take { count, .. } | Self::Drop { count, .. } => {
                count == 0
            }
            Self::Lives { count, .. } => count == 0,
            _ => false,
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
            Self::Effect { seconds, .. }
            | Self::StartRevive { seconds, .. }
            | Self::BleedOut { seconds, .. }
                if !(0.0..=LONGEST_SECONDS).contains(seconds) =>
            {
                Err(format!("`seconds` must be from 0 to {LONGEST_SECONDS}, and is {seconds}"))
            }
            Self::Place { count, .. } if !(1..=LARGEST_PILE).contains(count) => {
                Err(format!("`count` must be from 1 to {LARGEST_PILE}"))
            }
            Self::Place { at, .. } => at.check(),
            Self::Mark { label, .. } if !(1..=LABEL_CHARS).contains(&label.chars().count()) => {
                Err(format!("a label has from 1 to {LABEL_CHARS} characters"))
            }
            Self::Mark { at, .. } => at.check(),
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
