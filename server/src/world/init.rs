//! Writes a world folder for people to edit.

use super::node::Node;
use super::{LoadError, Text, WorldSource, import, is_inward};
use secondwind_game::Script;
use secondwind_protocol::limits::{NAME_CHARS, check_name};
use secondwind_worlds::{DEFAULTS, PRESETS, SCHEMA};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const SCHEMA_FILE: &str = "world.schema.json";
const DEFINITIONS_FILE: &str = "secondwind.d.lua";

const SCRIPTS_HINT: &str = "\
# For rules of your own, in Lua:
# scripts = [\"rule.lua\"]

";

const CONTENT_HINT: &str = "\
# Items, NPC kinds and classes can be changed or added here too. For example:
#   [npcs.bear]
#   tracking_range = 40
";

const RULES_HINT: &str = "\
# Every rule is listed below. One that is commented out shows the value that the preset gave it
# when this file was written: remove the `#` to change it.
";

/// Makes `folder` a copy of the world `from`, with every rule listed and explained, and returns
/// the path of its `world.toml`. Its presets, maps and scripts go along, and a schema and Lua
/// type definitions for editors. `import` is a GlymeraRevive `config.json` to take settings from.
///
/// The copy is named after the folder. Nothing is written if a file is in the way or the result
/// would not load.
pub fn init_world(folder: &Path, from: &str, import: Option<&Path>) -> Result<PathBuf, LoadError> {
    let whole = std::path::absolute(folder).map_err(|error| failed(folder, &error))?;
    let name = whole.file_name().unwrap_or_default().to_string_lossy();
    let mut source = WorldSource::new(from);
    if let Some(file) = import {
        source.settings = import::settings(file, &name)?;
    }
    let own = source.own_layers()?;
    let merged = source.with_defaults(own.clone())?;
    let loaded = source.check(&merged)?;

    let Text { name: origin, body } = source.text()?;
    let body = match body.split_once('\n') {
        Some((first, rest)) if first.starts_with("#:schema") => rest,
        _ => &body,
    };
    let mut map: toml_edit::DocumentMut =
        body.parse().map_err(|error| LoadError::new(origin, error))?;
    map.remove("rules");
    if let Some(old) = map["name"].as_value_mut() {
        *old = name_after(&name).into();
    }
    let scripts_hint = if body.contains("scripts =") { "" } else { SCRIPTS_HINT };
    let text = format!(
        "#:schema ./{SCHEMA_FILE}\n\n{scripts_hint}{}\n\n{CONTENT_HINT}\n{}",
        map.to_string().trim(),
        rules(&own, &merged)
    );

    let world = folder.join("world.toml");
    let mut files = BTreeMap::from([(folder.join(SCHEMA_FILE), SCHEMA.into())]);
    files.insert(folder.join(DEFINITIONS_FILE), secondwind_lua::definitions().into_bytes());
    for Script { file, text } in loaded.scripts() {
        if !is_inward(file) {
            let why = "the copy would not be whole: move this script into the world's folder";
            return Err(LoadError::new(file.escape_debug(), why));
        }
        files.insert(folder.join(file), text.as_bytes().to_vec());
    }
    for map in loaded.map_files() {
        let bytes = source.map_bytes(&map).map_err(|why| LoadError::new(&map, why))?;
        files.insert(folder.join(map), bytes);
    }
    files.insert(world.clone(), text.into_bytes());
    for preset in source.presets().into_iter().flat_map(fs::read_dir).flatten().flatten() {
        if preset.path().extension().is_some_and(|extension| extension == "toml") {
            let copy = folder.join("presets").join(preset.file_name());
            files.insert(copy, Text::read(&preset.path())?.body.into_bytes());
        }
    }
    if let Some(taken) = [&world].into_iter().chain(files.keys()).find(|path| path.exists()) {
        return Err(LoadError::new(taken.display(), "it already exists: choose another folder"));
    }
    for (path, bytes) in files {
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| File::create_new(&path)?.write_all(&bytes))
            .map_err(|error| failed(&path, &error))?;
    }
    Ok(world)
}

fn failed(path: &Path, error: &io::Error) -> LoadError {
    LoadError::new(path.display(), format!("cannot write it: {error}"))
}

/// The `[rules]` table. What the world sets itself stays set, and the rest is commented out.
fn rules(own: &Node, merged: &Node) -> String {
    let set = |key: &str| Some(own.nearest(key)).filter(|node| node.key == key);
    let preset = set("rules.preset")
        .map_or("# preset = \"squad\"".into(), |name| format!("preset = {name}"));
    let mut lines = vec![
        format!("{RULES_HINT}[rules]"),
        "# A file presets/NAME.toml beside this one, or a built-in preset:".into(),
        format!("# {}.", super::names(PRESETS)),
        preset,
    ];
    // The first line of the defaults is about that file itself.
    lines.extend(DEFAULTS.lines().skip(1).map(|line| {
        let Some((rule, _)) = line.split_once(" = ").filter(|_| !line.starts_with('#')) else {
            return line.to_owned();
        };
        let key = format!("rules.{rule}");
        let comment = if set(&key).is_some() { "" } else { "# " };
        format!("{comment}{rule} = {}", merged.nearest(&key))
    }));
    lines.join("\n") + "\n"
}

/// The nearest that a world's name can be to a folder's. A copy that kept its source's name would
/// share its save.
fn name_after(folder: &str) -> String {
    let plain = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
    match check_name(folder) {
        Ok(()) => folder.to_owned(),
        Err(_) => folder.chars().map(plain).take(NAME_CHARS - 1).chain(['_']).collect(),
    }
}
