//! Keeps players' names apart from NPCs' tags, for hooks.
//!
//! A hook knows both by a plain name, and a player chooses their own. When a player is called
//! `tank` and `tank` is also a tag, the plain name is the NPC's for hooks, and the player is
//! `@tank`. The game's own events say it the other way round: `tank` is the player, and the NPC is
//! `#tank` in any field that could hold either.

use super::Decision;
use secondwind_protocol::event::{FieldKind, Record};
use secondwind_protocol::{Event, Name, Stamped, Tick};
use serde_json::Value;
use std::collections::BTreeSet;

/// The tags that are also the names of players. Nearly always there are none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Namesakes(BTreeSet<Name>);

impl Namesakes {
    pub fn contains(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    pub(super) fn count(&self) -> usize {
        self.0.len()
    }

    pub(super) fn add(&mut self, tag: &str) {
        self.0.insert(tag.into());
    }

    /// What hooks call the player or NPC that the game calls `name`.
    pub(super) fn for_hooks(&self, name: &str) -> Name {
        match name.strip_prefix('#') {
            Some(tag) => tag.into(),
            None if self.contains(name) => format!("@{name}").into(),
            None => name.into(),
        }
    }

    pub(super) fn rename(&self, name: &mut Name) {
        if !self.0.is_empty() {
            *name = self.for_hooks(name);
        }
    }

    pub(super) fn rename_in_decision(&self, decision: &mut Decision) {
        use Decision::*;
        let names = match decision {
            Damage { target: player, by, .. } | Lethal { player, by, .. } => {
                [Some(player), by.as_mut()]
            }
            Revive { player, by, .. } => [Some(player), Some(by)],
            Action { player, by, .. } | Attack { target: player, by, .. } => {
                [player.as_mut(), Some(by)]
            }
            StandUp { player, .. } | Target { player, .. } => [Some(player), None],
            RoundEnd { .. } | Wave { .. } => [None, None],
        };
        names.into_iter().flatten().for_each(|name| self.rename(name));
    }

    /// The event as hooks hear it, if that may differ.
    pub(super) fn renamed_event(&self, event: &Event) -> Option<Event> {
        self.0.first()?;
        let (_, fields) = Event::schema().find(|&(name, _)| name == event.name())?;
        let mut record = Record::from(&Stamped { tick: Tick(0), event: event.clone() });
        for &(field, kind) in fields {
            if matches!(kind, FieldKind::Who) && field != "npc" {
                record.fields.get_mut(field).into_iter().for_each(|it| self.rename_in_value(it));
            }
        }
        Some(Stamped::try_from(record).ok()?.event)
    }

    /// The value at a state path as hooks see it, given `get` for the game's own.
    pub(super) fn get(&self, path: &str, get: impl FnOnce(&str) -> Option<Value>) -> Option<Value> {
        if self.0.is_empty() {
            return get(path);
        }
        let mut value = get(path)?;
        let mut rename_target = |npc: &mut Value| self.rename_in_value(&mut npc["target"]);
        match Vec::from_iter(path.split('.'))[..] {
            ["players", name, ..] if self.contains(name) => return None,
            ["players"] => {
                let players = std::mem::take(value.as_object_mut()?).into_iter();
                value = players.map(|(name, it)| (self.for_hooks(&name).to_string(), it)).collect();
            }
            ["npcs"] => value.as_object_mut()?.values_mut().for_each(&mut rename_target),
            ["npcs", _] => rename_target(&mut value),
            ["npcs", _, "target"] => self.rename_in_value(&mut value),
            _ => {}
        }
        Some(value)
    }

    fn rename_in_value(&self, names: &mut Value) {
        match names {
            Value::String(name) => *name = self.for_hooks(name).to_string(),
            Value::Array(names) => names.iter_mut().for_each(|name| self.rename_in_value(name)),
            _ => {}
        }
    }
}
