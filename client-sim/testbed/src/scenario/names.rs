//! The names that mean something in a scenario, so that a misspelt one can never pass.
//!
//! Without this, `expect no died player=anna` and `check players.ana.state != daed` would hold
//! whatever the server did.

use super::check::Check;
use super::pattern::Field;
use super::step::{BotStep, Step, When};
use super::value::{number, unknown};
use crate::backend::MAIN;
use crate::sim::words;
use secondwind::{Command, Game, WorldConfig};
use secondwind_client::Action;
use secondwind_protocol::event::FieldKind;
use secondwind_protocol::limits::check_name;
use secondwind_protocol::{Block, LifeState, Request, RoundStatus};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use strum::VariantNames;

type Names = BTreeSet<String>;

/// Every name that the world declares or that a step introduces.
#[derive(Debug)]
pub(super) struct KnownNames {
    players: Names,
    /// Whether the server may add bots under names of its own: `bot1`, `bot2` and so on.
    has_numbered_bots: bool,
    /// Tags and kinds.
    npcs: Names,
    items: Names,
    teams: Names,
    /// The names of stages and phases.
    stages: Names,
    /// The codes that the steps give to matches, in lowercase.
    matches: Names,
}

/// The effects of the steps validated so far.
#[derive(Default)]
pub(super) struct Progress {
    joined: Names,
    expected: bool,
}

impl KnownNames {
    pub fn new<'a>(config: &WorldConfig, steps: impl Iterator<Item = &'a Step>) -> Self {
        let world = json!(config);
        let keys =
            |table: &str| world[table].as_object().into_iter().flat_map(|t| t.keys().cloned());
        let mut known = Self {
            players: Names::new(),
            has_numbered_bots: world["rules"]["round"]["fill_with_bots"] == true,
            npcs: keys("npcs").collect(),
            items: keys("items").collect(),
            teams: ["players".into()].into(),
            stages: Names::new(),
            matches: [MAIN.into()].into(),
        };
        gather(&world, "tag", &mut known.npcs);
        // Any word that a script has in quotes may be a team, a tag or a bot that it brings in.
        for script in config.scripts() {
            let adds_bots = script.text.contains("bot_add");
            let is_word = |text: &&str| check_name(text).is_ok();
            for word in script.text.split(['"', '\'']).filter(is_word) {
                known.teams.insert(word.into());
                known.npcs.insert(word.into());
                known.players.extend(adds_bots.then(|| word.into()));
            }
            known.has_numbered_bots |= adds_bots;
        }
        gather(&world["teams"], "name", &mut known.teams);
        gather(&world["stages"], "name", &mut known.stages);
        for step in steps {
            match step.unsent() {
                Step::Bot(name, BotStep::Join(..)) => {
                    known.players.insert(name.clone());
                }
                Step::Command { command, .. } => known.learn(command),
                Step::Bot(_, BotStep::Act(Action::Request(Request::Say(text)))) => {
                    if let Some(Ok(command)) = text.strip_prefix('/').map(Command::parse) {
                        known.learn(&command);
                    }
                }
                _ => {}
            }
        }
        known
    }

    /// Adds the names that a game from a recording has. Its players who are online count as joined.
    pub fn add_recorded(&mut self, game: &Game, progress: &mut Progress) {
        for player in game.census().players {
            self.players.insert(player.name.to_string());
            self.teams.insert(player.team.to_string());
            progress.joined.extend(player.online.then(|| player.name.to_string()));
        }
        self.npcs.extend(game.npc_cards().map(|card| card.tag.to_string()));
    }

    /// Adds the match, the tag, the bot or the team that `command` introduces, if any.
    fn learn(&mut self, command: &Command) {
        // A tag is written `--tag TAG` or `--tag=TAG`.
        let words = words(command);
        let words = Vec::from_iter(words.iter().flat_map(|word| word.split('=')));
        let words = if let ["match", "run", _, inner @ ..] = &words[..] { inner } else { &words };
        let flag = |name| Some(words.windows(2).find(|pair| pair[0] == name)?[1].to_owned());
        match words {
            ["match", "create", ..] => {
                self.matches.extend(flag("--id").map(|id| id.to_ascii_lowercase()));
            }
            ["summon", ..] => self.npcs.extend(flag("--tag")),
            ["bot", "add", ..] => {
                self.has_numbered_bots |= flag("--name").is_none();
                self.players.extend(flag("--name"));
                self.teams.extend(flag("--team"));
            }
            ["team", _, team] | ["win", team] => {
                self.teams.insert(team.to_string());
            }
            _ => {}
        }
    }

    /// Refuses a step that could not mean what it says.
    pub fn validate(&self, step: &Step, progress: &mut Progress) -> Result<(), String> {
        let joined = |name: &String| {
            if progress.joined.contains(name) {
                Ok(())
            } else {
                Err(format!("no step before this one is `{name}: join`"))
            }
        };
        match step.unsent() {
            Step::Bot(name, BotStep::Join(..)) => {
                progress.joined.insert(name.clone());
            }
            Step::Bot(name, bot_step) => {
                joined(name)?;
                if let BotStep::Act(action) = bot_step {
                    if let Some(who) = action.who() {
                        self.anyone(who)?;
                    }
                    if let Some(item) = action.item() {
                        among("item", item, &self.items)?;
                    }
                }
            }
            Step::Select(code) => among("match", &code.to_ascii_lowercase(), &self.matches)?,
            Step::SelectMatchOf(name) => joined(name)?,
            Step::Expect(_, When::After(_)) if !progress.expected => {
                return Err("`after` counts from an earlier `expect`, and there is none".into());
            }
            Step::Expect(pattern, _) | Step::ExpectNo(pattern, _) => {
                progress.expected |= matches!(step, Step::Expect(..));
                for field in &pattern.fields {
                    self.validate_field(field)?;
                }
            }
            Step::Check(check) => {
                if let Some(bot) = &check.bot {
                    joined(bot)?;
                }
                self.validate_value(check)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn validate_field(&self, Field { name, kind, value }: &Field) -> Result<(), String> {
        match (*kind, *name) {
            (FieldKind::Number, _) => number(value).map(|_| ()),
            (FieldKind::Word(words), _) => word(name, value, words),
            (FieldKind::Item, _) => among("item", value, &self.items),
            _ if value == "none" => Ok(()),
            (FieldKind::Who, "by" | "target") => self.anyone(value),
            (FieldKind::Who, "npc") => among("NPC tag or kind", kind_of(value), &self.npcs),
            (FieldKind::Who, _) if self.is_numbered_bot(value) => Ok(()),
            (FieldKind::Who, _) => among("player", value, &self.players),
            (_, "team") => among("team", value, &self.teams),
            (_, "name") => among("stage or phase", value, &self.stages),
            _ => Ok(()),
        }
    }

    fn validate_value(&self, Check { path, value, .. }: &Check) -> Result<(), String> {
        match path.split('.').collect::<Vec<_>>()[..] {
            ["blocks", _] => word("block", value, Block::VARIANTS),
            ["players", _, "state"] => word("state", value, LifeState::VARIANTS),
            ["players", _, "team"] => among("team", value, &self.teams),
            ["round", "status"] => word("status", value, RoundStatus::VARIANTS),
            _ if value == "none" => Ok(()),
            ["round", "phase"] => among("phase", value, &self.stages),
            ["npcs", _, "target"] => among("player", value, &self.players),
            _ => Ok(()),
        }
    }

    fn is_numbered_bot(&self, name: &str) -> bool {
        self.has_numbered_bots
            && name.strip_prefix("bot").is_some_and(|it| it.parse::<u32>().is_ok())
    }

    fn anyone(&self, who: &str) -> Result<(), String> {
        // An NPC whose tag is also a player's name is `#tag`.
        let npc = who.strip_prefix('#').unwrap_or(kind_of(who));
        if self.players.contains(who) || self.is_numbered_bot(who) || self.npcs.contains(npc) {
            return Ok(());
        }
        Err(unknown(
            "player or NPC",
            who,
            self.players.iter().chain(&self.npcs).map(String::as_str),
        ))
    }
}

/// The `bear` of `bear#12`.
fn kind_of(label: &str) -> &str {
    let numbered = label.split_once('#').filter(|(_, id)| id.parse::<u32>().is_ok());
    numbered.map_or(label, |(kind, _)| kind)
}

fn among(what: &str, name: &str, known: &Names) -> Result<(), String> {
    word(what, name, &Vec::from_iter(known.iter().map(String::as_str)))
}

fn word(what: &str, name: &str, known: &[&str]) -> Result<(), String> {
    if known.contains(&name) { Ok(()) } else { Err(unknown(what, name, known.iter().copied())) }
}

/// Collects the text under `key`, at any depth of `tree`.
fn gather(tree: &Value, key: &str, names: &mut Names) {
    names.extend(tree[key].as_str().map(String::from));
    let tables = tree.as_object().into_iter().flat_map(|table| table.values());
    for inner in tables.chain(tree.as_array().into_iter().flatten()) {
        gather(inner, key, names);
    }
}
