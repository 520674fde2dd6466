//! Lists and reads the repository's files.

use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// Folders that tools make. Hidden folders are left out as well.
const GENERATED: [&str; 7] =
    ["target", "node_modules", "__pycache__", "dist", "corpus", "artifacts", "secondwind-data"];

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Every source file, by its path from the root.
pub fn all() -> Vec<PathBuf> {
    let is_source = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_generated = name.starts_with('.') || GENERATED.contains(&&*name);
        entry.depth() == 0 || !(entry.file_type().is_dir() && is_generated)
    };
    let entries = WalkDir::new(root()).sort_by_file_name().into_iter().filter_entry(is_source);
    let files = entries.map(Result::unwrap).filter(|entry| !entry.file_type().is_dir());
    files.map(|entry| entry.path().strip_prefix(root()).unwrap().to_owned()).collect()
}

pub fn with_extension(extension: &str) -> Vec<PathBuf> {
    all().into_iter().filter(|file| file.extension().is_some_and(|it| it == extension)).collect()
}

pub fn read(file: &Path) -> String {
    std::fs::read_to_string(root().join(file)).unwrap().replace("\r\n", "\n")
}
