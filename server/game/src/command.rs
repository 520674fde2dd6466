//! The admin commands that change the game.

use crate::Game;
use crate::damage::Hit;
use crate::life::Life;
use crate::npc::Origin;
use crate::round::RoundState;
use clap::{
    ArgAction, Args, Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use glam::DVec3;
use secondwind_protocol::{
    Block, BlockPos, BodyZone, Cause, DeathReason, EndReason, EntityId, Event, Method, Name, Zone,
    limits, movement,
};
use serde::{Deserialize, Serialize};
use std::str::FromStr;

/// The most cells that one `fill` may change.
const FILL_CELLS: u64 = 1_000_000;

/// A command that runs at the start of a tick. WHO is a player's name or an NPC's tag.
#[derive(Clone, Debug, PartialEq, Subcommand, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are the command's arguments")]
pub enum Command {
    /// Move a player or an NPC
    Tp {
        who: String,
        #[command(flatten)]
        to: Position,
    },
    /// Put items in a player's inventory
    Give {
        player: String,
        item: String,
        #[arg(default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
        count: u32,
    },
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
        at: Position,
        /// Its name in commands and events
        #[arg(long, value_parser = name)]
        tag: Option<String>,
    },
    /// Delete a body
    Remove { who: String },
    /// Deal ordinary damage
    Damage {
        who: String,
        #[arg(value_parser = amount)]
        amount: f64,
        #[arg(long, default_value = "melee", value_parser = word::<Cause>())]
        cause: Cause,
        #[arg(long, default_value = "torso", value_parser = word::<BodyZone>())]
        zone: BodyZone,
        /// The attacker
        #[arg(long)]
        by: Option<String>,
    },
    /// Restore health
    Heal {
        who: String,
        #[arg(value_parser = amount)]
        amount: f64,
    },
    /// Kill outright, whatever protects them
    Kill { who: String },
    /// Stand a downed player up, even in a no-revive phase
    Revive { player: String },
    /// Put a player in a team
    Team {
        player: String,
        #[arg(value_parser = name)]
        team: String,
    },
    /// Give a player a class
    Class { player: String, class: String },
    /// Allow revives, or stop them after the warning
    Revives {
        #[arg(action = ArgAction::Set, value_name = "on|off", value_parser = PossibleValuesParser::new(["on", "off"]).map(|word| word == "on"))]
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
    /// Fail the round. It is typed as `mission abandon`.
    #[command(skip)]
    Abandon,
}

/// Three coordinates on a command line.
#[derive(Clone, Copy, Debug, PartialEq, Args, Serialize, Deserialize)]
#[expect(missing_docs, reason = "coordinates")]
pub struct Position {
    #[arg(value_parser = coordinate)]
    pub x: f64,
    #[arg(value_parser = coordinate)]
    pub y: f64,
    #[arg(value_parser = coordinate)]
    pub z: f64,
}

/// Why a command was refused. It changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct CommandError(String);

fn word<T>() -> impl TypedValueParser<Value = T>
where
    T: strum::VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|word| word.parse())
}

fn name(text: &str) -> Result<String, String> {
    limits::check_name(text).map(|()| text.to_owned())
}

fn coordinate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value: &f64| value.is_finite()).ok_or("it must be a number")
}

fn amount(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|value| (0.0..=1e9).contains(value))
        .ok_or("it must be from 0 to 1000000000")
}

fn refuse<T>(why: impl ToString) -> Result<T, CommandError> {
    Err(CommandError(why.to_string()))
}

fn unknown<T>(
    what: &str,
    name: &str,
    known: impl Iterator<Item = impl AsRef<str>>,
) -> Result<T, CommandError> {
    let known: Vec<String> = known.take(30).map(|name| name.as_ref().to_owned()).collect();
    refuse(format!("there is no {what} `{}` among [{}]", name.escape_debug(), known.join(", ")))
}

impl Game {
    pub(crate) fn run_command(&mut self, command: &Command) -> Result<String, CommandError> {
        let world = self.world.clone();
        match *command {
            Command::Tp { ref who, to } => {
                let (id, to) = (self.body_named(who)?, self.in_world(to)?);
                match self.players.get_mut(id) {
                    Some(player) if player.in_limbo() => {
                        return refuse(format!("{who} is in limbo"));
                    }
                    Some(player) => player.teleport_to(to),
                    None => self.npcs[id].relocate(to),
                }
            }
            Command::Give { ref player, ref item, count } => {
                let id = self.player_called(player)?;
                if !world.has_item(item) {
                    return unknown("item", item, world.items.keys().map(|item| item.get()));
                }
                let inventory = &mut self.players[id].inventory;
                match inventory.room_for(&world, item) {
                    room if room < count => {
                        return refuse(format!("{player} has room for only {room}"));
                    }
                    _ => inventory.add(&world, &item.as_str().into(), count),
                };
            }
            Command::Setblock { x, y, z, block } => self.fill([BlockPos { x, y, z }; 2], block)?,
            Command::Fill { x, y, z, x2, y2, z2, block } => {
                self.fill([BlockPos { x, y, z }, BlockPos::new(x2, y2, z2)], block)?;
            }
            Command::Summon { ref kind, at, ref tag } => {
                if let Some(tag) = tag.as_ref().filter(|tag| self.find(tag).is_some()) {
                    return refuse(format!("the name `{tag}` is taken"));
                }
                let (tag, at) = (tag.as_deref().map(Name::from), self.in_world(at)?);
                return match self.summon(&kind.as_str().into(), tag, Origin::Summoned, at) {
                    Some(id) => Ok(format!("summoned {}", self.label(id))),
                    None => unknown("NPC kind", kind, world.npcs.keys().map(|kind| kind.get())),
                };
            }
            Command::Remove { ref who } | Command::Kill { ref who } => {
                let (id, kill) = (self.mortal_named(who)?, matches!(command, Command::Kill { .. }));
                match self.players.get(id).map(|player| &player.life) {
                    None if kill => self.kill_npc(id, None),
                    None => drop(self.remove_npc(id)),
                    Some(Life::Duelling { .. }) => self.lose_duel(id),
                    Some(Life::Alive) if !kill => self.remove_body(id),
                    Some(_) => self.die(id, DeathReason::Admin, None),
                }
            }
            Command::Damage { ref who, amount, cause, zone, ref by } => {
                let by = by.as_deref().map(|by| self.named(by)).transpose()?;
                let (target, by) = (self.body_named(who)?, by.map(|id| (id, self.label(id))));
                self.hits.push(Hit { target, amount, cause, zone, by });
            }
            Command::Heal { ref who, amount } => self.heal(self.body_named(who)?, amount, None),
            Command::Revive { ref player } => {
                let id = self.player_called(player)?;
                match self.players[id].life {
                    Life::Downed(_) => self.revive(id, None, Method::Admin, None),
                    _ => {
                        return refuse(format!(
                            "not_downed: {player} is {}",
                            self.players[id].life.state()
                        ));
                    }
                }
            }
            Command::Team { ref player, ref team } => {
                let id = self.player_called(player)?;
                self.players[id].team = team.as_str().into();
            }
            Command::Class { ref player, ref class } => {
                let id = self.player_called(player)?;
                if !world.classes.contains_key(class.as_str()) {
                    return unknown("class", class, world.classes.keys().map(|class| class.get()));
                }
                self.players[id].class = Some(class.as_str().into());
            }
            Command::Revives { on } => self.set_revives(on),
            Command::Stage { .. } if self.round.is_over() => return refuse("the round is over"),
            Command::Stage { .. } => self.next_stage(),
            Command::Say { ref text } => match text.join(" ") {
                text if text.chars().count() > limits::CHAT_CHARS => {
                    return refuse(format!("chat is at most {} characters", limits::CHAT_CHARS));
                }
                text => self.announce(Event::Chat { player: None, text }),
            },
            Command::Abandon => match self.round.state {
                RoundState::Running { .. } => self.end_round(EndReason::Abandoned, None),
                _ => return refuse("no round is being played"),
            },
        }
        Ok("done".to_owned())
    }

    fn fill(&mut self, corners: [BlockPos; 2], block: Block) -> Result<(), CommandError> {
        corners.iter().try_for_each(|&cell| self.terrain.check_bounds(cell).or_else(refuse))?;
        let zone = Zone::between(corners[0], corners[1]);
        if zone.volume() > FILL_CELLS {
            return refuse(format!(
                "that is {} cells, and the most is {FILL_CELLS}",
                zone.volume()
            ));
        }
        self.terrain.fill(zone, block);
        Ok(())
    }

    fn in_world(&self, Position { x, y, z }: Position) -> Result<DVec3, CommandError> {
        let pos = DVec3 { x, y, z };
        self.terrain.check_bounds(BlockPos::of(pos)).or_else(refuse)?;
        // A body that began partly in the border could walk on through it.
        let most = f64::from(self.terrain.border()) - movement::WIDTH / 2.0;
        Ok(DVec3::new(x.clamp(-most, most), y, z.clamp(-most, most)))
    }

    fn find(&self, who: &str) -> Option<EntityId> {
        self.player_id(who)
            .or_else(|| self.npcs.iter().find(|npc| *npc.label() == *who).map(|npc| npc.id))
    }

    fn named(&self, who: &str) -> Result<EntityId, CommandError> {
        let known = || self.names.keys().chain(self.npcs.iter().filter_map(|npc| npc.tag.as_ref()));
        self.find(who).map_or_else(|| unknown("player or NPC", who, known()), Ok)
    }

    fn player_called(&self, name: &str) -> Result<EntityId, CommandError> {
        self.player_id(name).map_or_else(|| unknown("player", name, self.names.keys()), Ok)
    }

    /// Someone who is not dead, though they may be offline.
    fn mortal_named(&self, who: &str) -> Result<EntityId, CommandError> {
        let id = self.named(who)?;
        match self.players.get(id).map(|player| &player.life) {
            Some(Life::Dead(_)) => refuse(format!("{who} is dead")),
            _ => Ok(id),
        }
    }

    /// Someone whose body is in the world.
    fn body_named(&self, who: &str) -> Result<EntityId, CommandError> {
        let id = self.mortal_named(who)?;
        match self.players.get(id) {
            Some(player) if player.is_away() => {
                refuse(format!("{who} is offline, and out of the world"))
            }
            _ => Ok(id),
        }
    }
}
