//! A tree of TOML values in which each remembers where it was written, so that a fault found after
//! the layers are merged still names its file and line.

use super::{LoadError, Text};
use std::collections::BTreeMap;
use std::{fmt, sync::Arc};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// The most segments in a setting's key. No real key is half as deep.
const KEY_DEPTH: usize = 24;

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub place: Place,
    /// The whole path, as in `stages[1].name`.
    pub key: String,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub(super) enum Value {
    Bool(bool),
    Whole(i64),
    Number(f64),
    Text(String),
    List(Vec<Node>),
    Table(BTreeMap<String, Node>),
}

/// A file or an option, and the line in it.
#[derive(Clone, Debug)]
pub(super) struct Place {
    source: Arc<str>,
    line: Option<usize>,
}

impl Place {
    pub fn whole(source: &str) -> Self {
        Self { source: source.into(), line: None }
    }

    pub fn is_in(&self, source: &str) -> bool {
        *self.source == *source
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.source)?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        Ok(())
    }
}

impl Node {
    /// Reads a file whose keys belong under `key`.
    pub fn parse(text: &Text, key: &str) -> Result<Self, LoadError> {
        let file = Place::whole(&text.name);
        let line_ends: Vec<usize> = text.body.match_indices('\n').map(|(at, _)| at).collect();
        let line = |offset| line_ends.partition_point(|&end| end < offset);
        let place = |offset| Place { line: Some(line(offset) + 1), ..file.clone() };
        let table = DeTable::parse(&text.body).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let written = text.body.lines().nth(line(offset)).unwrap_or_default().trim();
            let written: String = written.chars().take(80).collect();
            LoadError::new(place(offset), format!("{}, in {written:?}", error.message()))
        })?;
        let root = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
        Ok(Self { place: file.clone(), ..Self::convert(&root, key.to_owned(), &place)? })
    }

    fn convert(
        from: &Spanned<DeValue>,
        key: String,
        place: &dyn Fn(usize) -> Place,
    ) -> Result<Self, LoadError> {
        let value = match from.get_ref() {
            DeValue::Boolean(on) => Some(Value::Bool(*on)),
            DeValue::Integer(n) => {
                i64::from_str_radix(n.as_str(), n.radix()).ok().map(Value::Whole)
            }
            DeValue::Float(n) => n.as_str().parse().ok().map(Value::Number),
            DeValue::String(text) => Some(Value::Text(text.to_string())),
            DeValue::Datetime(date) => Some(Value::Text(date.to_string())),
            DeValue::Array(items) => {
                let items = items.iter().enumerate();
                let items =
                    items.map(|(at, item)| Self::convert(item, format!("{key}[{at}]"), place));
                Some(Value::List(items.collect::<Result<_, _>>()?))
            }
            DeValue::Table(entries) => {
                let entries = entries.iter().map(|(name, inner)| {
                    let name = name.get_ref().to_string();
                    Self::convert(inner, join(&key, &name), place).map(|node| (name, node))
                });
                Some(Value::Table(entries.collect::<Result<_, _>>()?))
            }
        };
        let place = place(from.span().start);
        match value {
            Some(value) => Ok(Self { place, key, value }),
            None => Err(LoadError::new(format!("{place}: {key}"), "the number is too large")),
        }
    }

    fn table(place: Place, key: String) -> Self {
        Self { place, key, value: Value::Table(BTreeMap::new()) }
    }

    /// A root table that holds only this node.
    pub fn under(self, name: &str) -> Self {
        let place = self.place.clone();
        Self { place, key: String::new(), value: Value::Table([(name.to_owned(), self)].into()) }
    }

    /// Lays `over` on this.
    pub fn merge(&mut self, over: Node) {
        match (&mut self.value, over.value) {
            (Value::Table(mine), Value::Table(theirs)) => {
                for (name, node) in theirs {
                    match mine.get_mut(&name) {
                        Some(own) => own.merge(node),
                        None => _ = mine.insert(name, node),
                    }
                }
            }
            (_, value) => *self = Self { value, ..over },
        }
    }

    /// Fills in from `under` what this does not say.
    pub fn underlay(&mut self, under: Node) {
        let (Value::Table(mine), Value::Table(theirs)) = (&mut self.value, under.value) else {
            return;
        };
        for (name, node) in theirs {
            match mine.get_mut(&name) {
                Some(own) => own.underlay(node),
                None => _ = mine.insert(name, node),
            }
        }
    }

    /// Removes the value at `path`.
    pub fn take(&mut self, path: &[&str]) -> Option<Node> {
        let Value::Table(entries) = &mut self.value else { return None };
        match path {
            [] => None,
            [name] => entries.remove(*name),
            [name, rest @ ..] => entries.get_mut(*name)?.take(rest),
        }
    }

    /// Whether this is a table that has the key `name`.
    pub fn has(&self, name: &str) -> bool {
        matches!(&self.value, Value::Table(entries) if entries.contains_key(name))
    }

    /// The value that this table has under `name`.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut Node> {
        self.table_mut()?.get_mut(name)
    }

    /// The values of the table that this one has under `name`.
    pub fn entries_mut(&mut self, name: &str) -> impl Iterator<Item = &mut Node> {
        let inner = self.get_mut(name).and_then(Node::table_mut);
        inner.into_iter().flat_map(BTreeMap::values_mut)
    }

    fn table_mut(&mut self) -> Option<&mut BTreeMap<String, Node>> {
        if let Value::Table(entries) = &mut self.value { Some(entries) } else { None }
    }

    /// The node at `key`, or else the deepest on the way to it.
    pub fn nearest(&self, key: &str) -> &Node {
        let mut node = self;
        for segment in segments(key) {
            let inner = match &node.value {
                Value::Table(entries) => entries.get(segment),
                Value::List(items) => segment.parse().ok().and_then(|at: usize| items.get(at)),
                _ => None,
            };
            let Some(inner) = inner else { break };
            node = inner;
        }
        node
    }

    /// Applies `KEY=VALUE`.
    pub fn set(&mut self, place: &Place, setting: &str) -> Result<(), LoadError> {
        let refuse = |why: &str| LoadError::new(format!("{place} {}", setting.escape_debug()), why);
        let (key, written) = setting
            .split_once('=')
            .filter(|(key, _)| (1..=KEY_DEPTH).contains(&segments(key).count()))
            .ok_or_else(|| refuse("write KEY=VALUE, as in rules.down.seconds=30"))?;
        let mut node = self;
        for segment in segments(key) {
            let key = join(&node.key, segment);
            node = match &mut node.value {
                Value::Table(entries) => {
                    entries.entry(segment.into()).or_insert_with(|| Self::table(place.clone(), key))
                }
                Value::List(items) => {
                    let why =
                        format!("`{}` is a list of {}, counted from 0", node.key, items.len());
                    let item = segment.parse().ok().and_then(|at: usize| items.get_mut(at));
                    item.ok_or_else(|| refuse(&why))?
                }
                _ => return Err(refuse(&format!("`{}` is not a table", node.key))),
            };
        }
        let value = Self::from_shell(written, node.key.clone(), place)?;
        node.merge(value);
        Ok(())
    }

    /// A value as it is typed in a shell, which eats quotes: TOML, or else bare words.
    fn from_shell(written: &str, key: String, place: &Place) -> Result<Self, LoadError> {
        let written = written.trim();
        if let Ok(value) = DeValue::parse(written) {
            return Self::convert(&value, key, &|_| place.clone());
        }
        let list = written.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let value = match list.filter(|list| !list.contains('[')) {
            Some(list) => {
                let items = list.split(',').enumerate();
                let items =
                    items.map(|(at, item)| Self::from_shell(item, format!("{key}[{at}]"), place));
                Value::List(items.collect::<Result<_, _>>()?)
            }
            None => Value::Text(written.to_owned()),
        };
        Ok(Self { place: place.clone(), key, value })
    }

    /// An error that names this node's place and key.
    pub fn error(&self, why: impl ToString) -> LoadError {
        match self.key.as_str() {
            "" => LoadError::new(&self.place, why),
            key => LoadError::new(format!("{}: {}", self.place, key.escape_debug()), why),
        }
    }
}

/// The value as TOML.
impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.value {
            Value::Bool(on) => on.fmt(f),
            Value::Whole(number) => number.fmt(f),
            Value::Number(number) => number.fmt(f),
            Value::Text(text) => write!(f, "{text:?}"),
            Value::List(items) => {
                write!(f, "[{}]", items.iter().map(Node::to_string).collect::<Vec<_>>().join(", "))
            }
            Value::Table(entries) => {
                let entries = entries.iter().map(|(name, node)| format!("{name:?} = {node}"));
                write!(f, "{{ {} }}", entries.collect::<Vec<_>>().join(", "))
            }
        }
    }
}

fn segments(key: &str) -> impl Iterator<Item = &str> {
    key.split(['.', '[', ']']).map(str::trim).filter(|segment| !segment.is_empty())
}

fn join(table: &str, name: &str) -> String {
    if table.is_empty() { name.to_owned() } else { format!("{table}.{name}") }
}
