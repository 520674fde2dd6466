//! A folder is small enough to take in at a glance.

use super::files;
use std::collections::BTreeMap;

const MOST_FILES: usize = 20;

#[test]
fn no_folder_holds_more_than_twenty_files() {
    let mut counts = BTreeMap::new();
    for file in files::all() {
        *counts.entry(file.parent().unwrap().display().to_string()).or_insert(0) += 1;
    }
    assert!(counts.contains_key("tests/tests/all/repository"), "the walk found {counts:?}");
    counts.retain(|_, count| *count > MOST_FILES);
    assert!(counts.is_empty(), "split these folders: {counts:?}");
}
