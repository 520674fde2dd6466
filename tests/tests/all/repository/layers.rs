//! Imports run one way.
//!
//! A `lib.rs`, `main.rs` or `mod.rs` whose comment has the words of [`MARKER`] lists its modules in
//! layers, with a blank line after each layer. A module may import only from the layers below its
//! own, and what that file itself defines.

use super::{files, imports};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const MARKER: &str = "layers from the top down";

/// The modules that one file lists.
struct Layers<'a> {
    /// The path of the listing module itself, from `crate`.
    parent: Vec<&'a str>,
    /// Each module's layer, counted from the top.
    depths: BTreeMap<&'a str, usize>,
    /// The module that each name comes from, for the names that the listing file imports.
    origins: BTreeMap<&'a str, &'a str>,
}

impl<'a> Layers<'a> {
    fn new(file: &'a Path, source: &'a str) -> Self {
        let mut depths = BTreeMap::new();
        for (depth, paragraph) in source.split("\n\n").enumerate() {
            depths.extend(paragraph.lines().filter_map(declared_module).map(|name| (name, depth)));
        }
        let paths = imports::paths(source);
        let own = paths.iter().filter(|path| depths.contains_key(path[0]));
        let origins = own.map(|path| (path[path.len() - 1], path[0])).collect();
        Self { parent: module_path(file), depths, origins }
    }

    /// The listed module that a path from `crate` leads into, if any.
    fn module_of(&self, path: &[&str]) -> Option<&'a str> {
        let name = *path.strip_prefix(&self.parent[..])?.first()?;
        let listed = self.depths.get_key_value(name).map(|(module, _)| module);
        listed.or(self.origins.get(name)).copied()
    }

    /// The modules that a file imports from its own layer or a higher one.
    fn wrong_imports(&self, file: &Path, source: &str) -> Vec<&'a str> {
        let here = module_path(file);
        if here == self.parent || here.contains(&"tests") {
            return Vec::new();
        }
        let Some(own) = self.module_of(&here) else { return Vec::new() };
        let paths = imports::paths(source);
        let imported = paths.iter().filter_map(|path| self.module_of(&absolute(&here, path)?));
        imported.filter(|&other| other != own && self.depths[other] <= self.depths[own]).collect()
    }
}

fn declared_module(line: &str) -> Option<&str> {
    let (visibility, rest) = line.split_once("mod ")?;
    (visibility.is_empty() || visibility.starts_with("pub")).then_some(rest.strip_suffix(';')?)
}

/// `["life", "player"]` for `src/life/player/mod.rs`.
fn module_path(file: &Path) -> Vec<&str> {
    let names = file.iter().map(|name| name.to_str().unwrap().trim_end_matches(".rs"));
    let inside = names.skip_while(|&name| name != "src").skip(1);
    inside.filter(|name| !["lib", "main", "mod"].contains(name)).collect()
}

/// Where a path that is written in the module `here` leads, unless it is to another crate.
fn absolute<'a>(here: &[&'a str], path: &[&'a str]) -> Option<Vec<&'a str>> {
    match path {
        ["crate", rest @ ..] => Some(rest.to_vec()),
        ["super", rest @ ..] => {
            let parent = here.split_last()?.1;
            absolute(parent, rest).or_else(|| Some([parent, rest].concat()))
        }
        _ => None,
    }
}

/// Every Rust file of a crate's `src`, with its text.
fn sources() -> Vec<(PathBuf, String)> {
    let files = files::with_extension("rs").into_iter();
    let in_crates = files.filter(|file| file.iter().any(|name| name == "src"));
    in_crates.map(|file| (file.clone(), files::read(&file))).collect()
}

#[test]
fn each_module_imports_only_from_the_layers_below_it() {
    let (sources, mut wrong) = (sources(), Vec::new());
    for (list, text) in sources.iter().filter(|(_, text)| text.contains(MARKER)) {
        let (layers, folder) = (Layers::new(list, text), list.parent().unwrap());
        for (file, source) in sources.iter().filter(|(file, _)| file.starts_with(folder)) {
            let imports = layers.wrong_imports(file, source).into_iter();
            wrong.extend(imports.map(|module| format!("{} imports {module}", file.display())));
        }
    }
    wrong.dedup();
    assert!(wrong.is_empty(), "these imports do not go down:\n{}", wrong.join("\n"));
}

#[test]
fn every_library_of_several_modules_lists_its_layers() {
    let mut libraries = sources();
    libraries.retain(|(file, text)| {
        file.ends_with("lib.rs") && text.lines().filter_map(declared_module).count() > 1
    });
    assert!(libraries.iter().any(|(file, _)| file.starts_with("server/game")));
    for (file, text) in libraries {
        assert!(text.contains(MARKER), "{} does not list its {MARKER}", file.display());
    }
}

#[test]
fn an_import_that_goes_up_or_sideways_is_found_however_it_is_spelled() {
    let list = "mod top;\n\npub mod left;\nmod right;\n\nmod bottom;\n\npub use top::Top;";
    let layers = Layers::new(Path::new("src/part/mod.rs"), list);
    for (file, source, wrong) in [
        ("src/part/left.rs", "use super::{bottom::B, top::T};", &["top"][..]),
        ("src/part/left.rs", "use super::Top;", &["top"]),
        ("src/part/left.rs", "fn f() { crate::part::right::f() }", &["right"]),
        ("src/part/left/inner.rs", "use super::super::right::R;", &["right"]),
        ("src/part/left/inner.rs", "use super::right::R; use crate::top::T;", &[]),
        ("src/part/top.rs", "use super::{left::L, Top};", &[]),
    ] {
        assert_eq!(layers.wrong_imports(Path::new(file), source), wrong, "{source}");
    }
}
