//! Each command that changes the game, as a function of `game`.

use crate::arguments::Arguments;
use secondwind_game::{Command, Position};
use secondwind_protocol::bot::{Behaviour, Goal, Skill};
use secondwind_protocol::{BodyZone, Cause};

type Read = fn(&mut Arguments) -> Result<Command, String>;

/// The arguments come in the order of the admin command's.
pub(crate) const COMMANDS: &[(&str, Read)] = &[
    ("abandon", |_| Ok(Command::Abandon)),
    ("banner", |args| {
        let player = if args.left() > 1 { Some(args.required("player")?) } else { None };
        Ok(Command::Banner { player, text: args.text()? })
    }),
    ("bleed_out", |args| {
        Ok(Command::BleedOut {
            player: args.required("player")?,
            seconds: args.required("seconds")?,
        })
    }),
    ("bot_add", |args| {
        Ok(Command::BotAdd {
            behaviour: args.optional("behaviour")?.unwrap_or(Behaviour::Squad),
            team: args.optional("team")?,
            skill: args.optional("skill")?.unwrap_or(Skill::NORMAL),
            name: args.optional("name")?,
        })
    }),
    ("bot_goal", |args| Ok(Command::BotGoal { name: args.required("name")?, goal: goal(args)? })),
    ("bot_remove", |args| Ok(Command::BotRemove { name: args.required("name")? })),
    ("class", |args| {
        Ok(Command::Class { player: args.required("player")?, class: args.required("class")? })
    }),
    ("damage", |args| {
        Ok(Command::Damage {
            who: args.required("who")?,
            amount: args.required("amount")?,
            cause: args.optional("cause")?.unwrap_or(Cause::Melee),
            zone: args.optional("zone")?.unwrap_or(BodyZone::Torso),
            by: args.optional("by")?,
        })
    }),
    ("downs", |args| {
        Ok(Command::Downs { player: args.required("player")?, count: args.required("count")? })
    }),
    ("drop", |args| items(args).map(|(player, item, count)| Command::Drop { player, item, count })),
    ("effect", |args| {
        let (who, name) = (args.required("who")?, args.required("name")?);
        Ok(Command::Effect { who, name, seconds: args.required("seconds")? })
    }),
    ("fill", |args| {
        let ([x, y, z], [x2, y2, z2]) = (cell(args)?, cell(args)?);
        Ok(Command::Fill { x, y, z, x2, y2, z2, block: args.required("block")? })
    }),
    ("give", |args| items(args).map(|(player, item, count)| Command::Give { player, item, count })),
    ("heal", |args| {
        Ok(Command::Heal { who: args.required("who")?, amount: args.required("amount")? })
    }),
    ("health", |args| {
        Ok(Command::Health { who: args.required("who")?, amount: args.required("amount")? })
    }),
    ("kill", |args| Ok(Command::Kill { who: args.required("who")? })),
    ("line", |args| Ok(Command::Line { player: args.required("player")?, text: args.text()? })),
    ("lives", |args| Ok(Command::Lives { team: args.required("team")?, count: count(args)? })),
    ("mark", |args| {
        let (team, label) = (args.required("team")?, args.required("label")?);
        Ok(Command::Mark { team, label, at: position(args)? })
    }),
    ("place", |args| {
        Ok(Command::Place {
            item: args.required("item")?,
            at: position(args)?,
            count: count(args)?,
        })
    }),
    ("remove", |args| Ok(Command::Remove { who: args.required("who")? })),
    ("respawn", |args| Ok(Command::Respawn { player: args.required("player")? })),
    ("revive", |args| Ok(Command::Revive { player: args.required("player")? })),
    ("revives", |args| Ok(Command::Revives { on: args.required("on")? })),
    ("say", |args| Ok(Command::Say { text: vec![args.text()?] })),
    ("setblock", |args| {
        let [x, y, z] = cell(args)?;
        Ok(Command::Setblock { x, y, z, block: args.required("block")? })
    }),
    ("stage", |args| match args.optional::<String>("which")?.as_deref() {
        None | Some("next") => Ok(Command::Stage { which: "next".into() }),
        Some(_) => Err(args.blame("which", "it can only be `next`")),
    }),
    ("start_revive", |args| {
        let (player, by) = (args.required("player")?, args.required("by")?);
        Ok(Command::StartRevive { player, by, seconds: args.required("seconds")? })
    }),
    ("summon", |args| {
        Ok(Command::Summon {
            kind: args.required("kind")?,
            at: position(args)?,
            tag: args.optional("tag")?,
        })
    }),
    ("take", |args| items(args).map(|(player, item, count)| Command::Take { player, item, count })),
    ("team", |args| {
        Ok(Command::Team { player: args.required("player")?, team: args.required("team")? })
    }),
    ("tell", |args| Ok(Command::Tell { player: args.required("player")?, text: args.text()? })),
    ("tp", |args| Ok(Command::Tp { who: args.required("who")?, to: position(args)? })),
    ("unmark", |args| {
        Ok(Command::Unmark { team: args.required("team")?, label: args.required("label")? })
    }),
    ("wave", |_| Ok(Command::Wave)),
    ("win", |args| Ok(Command::Win { team: args.required("team")? })),
];

fn goal(args: &mut Arguments) -> Result<Option<Goal>, String> {
    Ok(Some(match args.optional::<String>("goal")?.as_deref() {
        None | Some("none") => return Ok(None),
        Some("follow") => Goal::Follow(args.required("who")?),
        Some("goto") => Goal::Goto(position(args)?.into()),
        Some("hold") => Goal::Hold,
        Some("fetch") => Goal::Fetch { item: args.required("item")?, to: args.optional("player")? },
        Some(_) => return Err(args.blame("goal", "it is follow, goto, hold, fetch or none")),
    }))
}

fn items(args: &mut Arguments) -> Result<(String, String, u32), String> {
    Ok((args.required("player")?, args.required("item")?, count(args)?))
}

fn count(args: &mut Arguments) -> Result<u32, String> {
    Ok(args.optional("count")?.unwrap_or(1))
}

fn position(args: &mut Arguments) -> Result<Position, String> {
    Ok(Position { x: args.required("x")?, y: args.required("y")?, z: args.required("z")? })
}

/// The cell that a position is in, so that a player's own will do.
fn cell(args: &mut Arguments) -> Result<[i32; 3], String> {
    let Position { x, y, z } = position(args)?;
    Ok([x, y, z].map(|coordinate| coordinate.floor() as i32))
}
