//! Reads a world from its layers of TOML.

mod import;
mod init;
mod node;
mod read;
mod scripts;
mod vox;

pub use init::init_world;

use node::{Node, Place, Value};
use secondwind_game::{Problem, WorldConfig};
use secondwind_protocol::limits::check_name;
use secondwind_worlds::{ARMED_NPC_DEFAULTS, CONTENT, DEFAULTS, PRESETS, PVP_DEFAULTS, WORLDS};
use serde::Deserialize;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// The longest world, preset, script or imported file.
const FILE_BYTES: u64 = 1 << 20;
/// The most presets in one chain of `extends`.
const PRESET_CHAIN: usize = 16;

/// The keys of a scenario file that are its own, and not its world's.
pub const SCENARIO_KEYS: [&str; 7] =
    ["close_when_empty", "invariants", "matches", "recording", "steps", "tick", "world"];

/// Why a world cannot be read or written. It names the file, and the line and key if it has them.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {why}")]
pub struct LoadError {
    place: String,
    why: String,
}

impl LoadError {
    fn new(place: impl ToString, why: impl ToString) -> Self {
        Self { place: place.to_string(), why: why.to_string() }
    }
}

/// Where a world comes from, and what is laid over it.
///
/// Each layer overrides those before it: the defaults and built-in content, the chain of presets,
/// the world, overlays, and single settings. Tables merge key by key; a list is replaced whole.
///
/// ```
/// let world = secondwind::WorldSource::new("flat").set("rules.down.seconds=30").load()?;
/// assert_eq!(world.name(), "flat");
/// # Ok::<(), secondwind::LoadError>(())
/// ```
#[derive(Clone, Debug)]
pub struct WorldSource {
    world: String,
    overlays: Vec<Text>,
    settings: Vec<(Place, String)>,
}

/// A world that has been loaded. All of its matches share it.
#[derive(Clone, Debug)]
pub struct World {
    /// Where `reload` reads it again.
    pub source: WorldSource,
    /// What was read.
    pub config: Arc<WorldConfig>,
}

impl World {
    /// Reads a world's files as they are now.
    pub fn load(source: WorldSource) -> Result<Self, LoadError> {
        Ok(Self { config: Arc::new(source.load()?), source })
    }

    pub(crate) fn name(&self) -> &str {
        self.config.name()
    }
}

/// A file's contents, and what messages call it.
#[derive(Clone, Debug)]
struct Text {
    name: String,
    body: String,
}

impl WorldSource {
    /// A folder that holds a `world.toml`, that file itself, or else a built-in world's name.
    pub fn new(world: &str) -> Self {
        Self { world: world.to_owned(), overlays: Vec::new(), settings: Vec::new() }
    }

    /// Lays a scenario file over the world: all its top-level keys but the scenario's own.
    #[must_use]
    pub fn overlay(mut self, file_name: &str, text: &str) -> Self {
        self.overlays.push(Text { name: file_name.to_owned(), body: text.to_owned() });
        self
    }

    /// Sets one key, as in `rules.down.seconds=30` or `spawns[0].npc=bear`. Text needs no quotes.
    #[must_use]
    pub fn set(self, setting: &str) -> Self {
        self.set_by("--set", setting)
    }

    /// [`Self::set`], with any fault in the setting blamed on `flag`.
    #[doc(hidden)]
    pub fn set_by(mut self, flag: &str, setting: &str) -> Self {
        self.settings.push((Place::whole(flag), setting.to_owned()));
        self
    }

    /// The folder or the name, as it was given.
    pub(crate) fn given(&self) -> &str {
        &self.world
    }

    /// The folder or the name, in a form that works from any working folder.
    pub(crate) fn absolute(&self) -> String {
        let path = self.file().and_then(|file| std::path::absolute(file).ok());
        path.map_or_else(|| self.world.clone(), |path| path.to_string_lossy().into_owned())
    }

    /// Whether the world is one of those built in, which have no file to edit.
    pub fn is_built_in(&self) -> bool {
        self.file().is_none()
    }

    /// Reads the files as they are now, merges the layers and checks the result.
    pub fn load(&self) -> Result<WorldConfig, LoadError> {
        self.check(&self.with_defaults(self.own_layers()?)?)
    }

    fn file(&self) -> Option<PathBuf> {
        let path = Path::new(&self.world);
        let in_folder = path.join("world.toml");
        if in_folder.is_file() {
            return Some(in_folder);
        }
        let is_toml =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        (is_toml && path.is_file()).then(|| path.to_owned())
    }

    /// The folder of the world's own presets.
    fn presets(&self) -> Option<PathBuf> {
        self.file().map(|file| file.with_file_name("presets"))
    }

    fn text(&self) -> Result<Text, LoadError> {
        if let Some(file) = self.file() {
            return Text::read(&file);
        }
        Text::built_in(WORLDS, &self.world, "world").ok_or_else(|| {
            let why = format!(
                "there is no such world: name a folder that holds a world.toml, or one of {}",
                names(WORLDS)
            );
            LoadError::new(self.world.escape_debug(), why)
        })
    }

    /// The world and all that is laid over it.
    fn own_layers(&self) -> Result<Node, LoadError> {
        let mut world = Node::parse(&self.text()?, "")?;
        for overlay in &self.overlays {
            let mut overlay = Node::parse(overlay, "")?;
            SCENARIO_KEYS.into_iter().for_each(|key| _ = overlay.take(&[key]));
            world.merge(overlay);
        }
        for (place, setting) in &self.settings {
            world.set(place, setting)?;
        }
        Ok(world)
    }

    /// Lays under `world` its presets, the default rules and the shared content.
    fn with_defaults(&self, mut world: Node) -> Result<Node, LoadError> {
        let mut chain: Vec<String> = Vec::new();
        let mut next = world.take(&["rules", "preset"]);
        while let Some(mention) = next {
            let name = String::deserialize(&mention)?;
            let circular = chain.contains(&name);
            chain.push(name.clone());
            if circular || chain.len() > PRESET_CHAIN {
                return Err(mention.error(format!(
                    "presets may not extend each other in a circle or over {PRESET_CHAIN} deep: {}",
                    chain.join(" extends ")
                )));
            }
            let mut preset = Node::parse(&self.preset(&name, &mention)?, "rules")?;
            next = preset.take(&["extends"]);
            world.underlay(preset.under("rules"));
        }
        let built_in = |name: &str, body: &str, key: &str| {
            Node::parse(&Text { name: format!("<built-in {name}>"), body: body.into() }, key)
        };
        if matches!(world.nearest("rules.combat.pvp").value, Value::Bool(true)) {
            world.underlay(built_in("defaults", PVP_DEFAULTS, "rules")?.under("rules"));
        }
        world.underlay(built_in("defaults", DEFAULTS, "rules")?.under("rules"));
        world.underlay(built_in("content", CONTENT, "")?);
        lend_weapons(&mut world)?;
        for kind in world.entries_mut("npcs").filter(|kind| kind.has("weapon")) {
            kind.underlay(built_in("defaults", ARMED_NPC_DEFAULTS, &kind.key)?);
        }
        Ok(world)
    }

    fn preset(&self, name: &str, mention: &Node) -> Result<Text, LoadError> {
        check_name(name).map_err(|why| mention.error(why))?;
        match self.presets().map(|folder| folder.join(format!("{name}.toml"))) {
            Some(file) if file.exists() => Text::read(&file),
            _ => Text::built_in(PRESETS, name, "preset").ok_or_else(|| {
                mention.error(format!(
                    "there is no preset `{name}`: write presets/{name}.toml in the world's \
                     folder, or use one of {}",
                    names(PRESETS)
                ))
            }),
        }
    }

    /// Makes a world of the merged layers, with its maps and scripts read in.
    fn check(&self, tree: &Node) -> Result<WorldConfig, LoadError> {
        let blame = |Problem { keys, why, .. }| {
            let places = keys.iter().map(|key| format!("{}: {key}", tree.nearest(key).place));
            LoadError::new(places.collect::<Vec<_>>().join(", with "), why)
        };
        let mut world = WorldConfig::deserialize(tree)?;
        for (at, file) in world.map_files().iter().enumerate() {
            let scene = self.map_bytes(file).and_then(|bytes| vox::Scene::parse(&bytes));
            let scene = scene.map_err(|why| {
                let mention = tree.nearest(&format!("maps[{at}].file"));
                mention.error(format!("{}: {why}", file.escape_debug()))
            })?;
            world.load_map(at, scene.voxels()).map_err(blame)?;
        }
        world.validate().map_err(blame)?;
        self.read_scripts(tree, &mut world)?;
        world.check_rivals().map_err(blame)?;
        Ok(world)
    }

    /// Maps stay inside the world's folder, so that a copy of the folder is whole.
    fn map_bytes(&self, name: &str) -> Result<Vec<u8>, String> {
        let world = self.file().ok_or("a built-in world has no folder for maps: `init` one")?;
        if !is_inward(name) {
            return Err("a map must be inside the world's folder, as in maps/keep.vox".into());
        }
        let file = world.with_file_name(name);
        if !file.is_file() {
            return Err("the world's folder has no such file".into());
        }
        read_at_most(&file, vox::FILE_BYTES).map_err(|error| error.to_string())
    }
}

/// Whether a path stays inside the folder that it starts from.
fn is_inward(path: &str) -> bool {
    Path::new(path)
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

fn read_at_most(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::other(format!("it is over the limit of {limit} bytes")));
    }
    Ok(bytes)
}

fn names(files: &[(&str, &str)]) -> String {
    files.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(", ")
}

impl Text {
    fn built_in(among: &[(&str, &str)], name: &str, kind: &str) -> Option<Self> {
        let (_, body) = among.iter().find(|&&(known, _)| known == name)?;
        Some(Self { name: format!("<built-in {kind} {name}>"), body: (*body).to_owned() })
    }

    fn read(path: &Path) -> Result<Self, LoadError> {
        let name = path.display().to_string();
        let bytes = read_at_most(path, FILE_BYTES).map_err(|error| LoadError::new(&name, error))?;
        match str::from_utf8(&bytes) {
            Ok(body) => Ok(Self { name, body: body.trim_start_matches('\u{feff}').to_owned() }),
            Err(error) => {
                let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
                Err(LoadError::new(format!("{name}:{line}"), "it is not UTF-8: save it as UTF-8"))
            }
        }
    }
}

/// Gives each NPC whose `weapon` is an item's name that item's weapon.
fn lend_weapons(world: &mut Node) -> Result<(), LoadError> {
    let items = world.nearest("items").clone();
    for weapon in world.entries_mut("npcs").filter_map(|kind| kind.get_mut("weapon")) {
        let Value::Text(name) = &weapon.value else { continue };
        let item = items.nearest(name);
        if !items.has(name) || !item.has("weapon") {
            return Err(weapon.error(format!("no item `{}` is a weapon", name.escape_debug())));
        }
        *weapon = item.nearest("weapon").clone();
    }
    Ok(())
}
