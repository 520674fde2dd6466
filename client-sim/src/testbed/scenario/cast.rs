//! The names that mean something in a scenario, so that a misspelt one can never pass.
//!
//! Without this, `expect no died player=anna` and `check players.ana.state != daed` would hold
//! whatever the server did.

use super::check::Check;
use super::pattern::Field;
use super::step::{Deed, Step, When};
use super::value::{number, unknown};
use crate::Action;
use crate::testbed::sim::words;
use secondwind::{Command, WorldConfig};
use secondwind_protocol::event::FieldKind;
use secondwind_protocol::{Block, LifeState, Request, RoundStatus};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use strum::VariantNames;

type Names = BTreeSet<String>;
type Vetted = Result<(), String>;

#[derive(Debug)]
pub(super) struct Cast {
    /// The world's seed, which the bots and the link share.
    pub seed: u64,
    players: Names,
    /// Tags and kinds.
    npcs: Names,
    items: Names,
    teams: Names,
    /// The names of stages and phases.
    stages: Names,
}

/// What the steps vetted so far have done.
#[derive(Default)]
pub(super) struct Progress {
    joined: Names,
    expected: bool,
}

impl Cast {
    pub fn new<'a>(config: &WorldConfig, steps: impl Iterator<Item = &'a Step>) -> Self {
        let world = json!(config);
        let keys =
            |table: &str| world[table].as_object().into_iter().flat_map(|t| t.keys().cloned());
        let mut cast = Self {
            seed: world["seed"].as_i64().unwrap_or(0).cast_unsigned(),
            players: Names::new(),
            npcs: keys("npcs").collect(),
            items: keys("items").collect(),
            teams: ["players".into()].into(),
            stages: Names::new(),
        };
        gather(&world, "tag", &mut cast.npcs);
        gather(&world["teams"], "name", &mut cast.teams);
        gather(&world["stages"], "name", &mut cast.stages);
        for step in steps {
            match step {
                Step::Bot(name, Deed::Join) => drop(cast.players.insert(name.clone())),
                Step::Command { command, .. } => cast.learn(command),
                Step::Bot(_, Deed::Act(Action::Request(Request::Say(text)))) => {
                    text.strip_prefix('/').map(Command::parse).iter().flatten().for_each(
                        |command| {
                            cast.learn(command);
                        },
                    );
                }
                _ => {}
            }
        }
        cast
    }

    fn learn(&mut self, command: &Command) {
        // A tag is written `--tag TAG` or `--tag=TAG`.
        let words = words(command);
        match &Vec::from_iter(words.iter().flat_map(|word| word.split('=')))[..] {
            ["summon", rest @ ..] => {
                self.npcs
                    .extend(rest.windows(2).find(|two| two[0] == "--tag").map(|two| two[1].into()));
            }
            ["team", _, team] => self.teams.extend([team.to_string()]),
            _ => {}
        }
    }

    /// Refuses a step that could not mean what it says.
    pub fn vet(&self, step: &Step, progress: &mut Progress) -> Vetted {
        let joined = |name: &String| match progress.joined.contains(name) {
            true => Ok(()),
            false => Err(format!("no step before this one is `{name}: join`")),
        };
        match step {
            Step::Bot(name, Deed::Join) => drop(progress.joined.insert(name.clone())),
            Step::Bot(name, deed) => {
                joined(name)?;
                if let Deed::Act(action) = deed {
                    action.who().map_or(Ok(()), |who| self.anyone(who))?;
                    action.item().map_or(Ok(()), |item| among("item", item, &self.items))?;
                }
            }
            Step::Expect(_, When::After(_)) if !progress.expected => {
                return Err("`after` counts from an earlier `expect`, and there is none".into());
            }
            Step::Expect(pattern, _) | Step::ExpectNo(pattern, _) => {
                progress.expected |= matches!(step, Step::Expect(..));
                pattern.fields.iter().try_for_each(|field| self.vet_field(field))?;
            }
            Step::Check(check) => {
                check.bot.iter().try_for_each(joined)?;
                self.vet_value(check)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn vet_field(&self, Field { name, kind, value }: &Field) -> Vetted {
        match (*kind, *name) {
            (FieldKind::Number, _) => number(value).map(drop),
            (FieldKind::Word(words), _) => word(name, value, words),
            (FieldKind::Item, _) => among("item", value, &self.items),
            _ if value == "none" => Ok(()),
            (FieldKind::Who, "by" | "target") => self.anyone(value),
            (FieldKind::Who, "npc") => among("NPC tag or kind", kind_of(value), &self.npcs),
            (FieldKind::Who, _) => among("player", value, &self.players),
            (_, "team") => among("team", value, &self.teams),
            (_, "name") => among("stage or phase", value, &self.stages),
            _ => Ok(()),
        }
    }

    fn vet_value(&self, Check { path, value, .. }: &Check) -> Vetted {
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

    fn anyone(&self, who: &str) -> Vetted {
        if self.players.contains(who) || self.npcs.contains(kind_of(who)) {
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

fn among(what: &str, name: &str, known: &Names) -> Vetted {
    word(what, name, &Vec::from_iter(known.iter().map(String::as_str)))
}

fn word(what: &str, name: &str, known: &[&str]) -> Vetted {
    if known.contains(&name) { Ok(()) } else { Err(unknown(what, name, known.iter().copied())) }
}

/// Collects the text under `key`, at any depth of `tree`.
fn gather(tree: &Value, key: &str, names: &mut Names) {
    names.extend(tree[key].as_str().map(String::from));
    let tables = tree.as_object().into_iter().flat_map(|table| table.values());
    tables.chain(tree.as_array().into_iter().flatten()).for_each(|inner| gather(inner, key, names));
}
