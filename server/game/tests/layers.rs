//! The parts of the rules import one way, in the layers that `lib.rs` lists.

use std::fs;
use std::path::{Path, PathBuf};

/// Each part and its layer, counted from the top. A blank line in `lib.rs` ends a layer.
fn layers(lib: &str) -> Vec<(&str, usize)> {
    let paragraphs = lib.split("\n\n").enumerate();
    let parts = paragraphs.flat_map(|(layer, text)| text.lines().map(move |line| (line, layer)));
    parts
        .filter_map(|(line, layer)| Some((line.strip_prefix("mod ")?.strip_suffix(';')?, layer)))
        .collect()
}

fn files_of(src: &Path, part: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut pending = vec![src.join(part), src.join(format!("{part}.rs"))];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.is_file() {
            files.push(path);
        }
    }
    files
}

/// The first word of each path that starts with `crate::`, or of each in its braces.
fn imports(source: &str) -> Vec<&str> {
    let paths = source.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    let is_word = |char: char| char.is_alphanumeric() || char == '_';
    paths.filter_map(|path| path.trim().split(|char| !is_word(char)).next()).collect()
}

#[test]
fn each_part_imports_only_from_the_layers_below_it() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = fs::read_to_string(src.join("lib.rs")).unwrap().replace("\r\n", "\n");
    let layers = layers(&lib);
    let mut checked = 0;
    for &(part, layer) in &layers {
        for file in files_of(&src, part) {
            for import in imports(&fs::read_to_string(&file).unwrap()) {
                let is_below =
                    layers.iter().any(|&(other, below)| other == import && below > layer);
                assert!(import == part || is_below, "{} imports {import}", file.display());
                checked += 1;
            }
        }
    }
    assert!(checked > layers.len(), "only {checked} imports were found");
}
