//! Every relative link of the manual leads to a file, and every anchor to a heading.

use super::files;
use secondwind_sim::testbed::Conformance;
use std::path::Path;

/// The lines of a page that are outside its code blocks.
fn prose(page: &str) -> impl Iterator<Item = &str> {
    let mut in_code = false;
    page.lines().filter(move |line| {
        in_code ^= line.trim_start().starts_with("```");
        !in_code
    })
}

fn relative_links(page: &str) -> impl Iterator<Item = &str> {
    let after_brackets = prose(page).flat_map(|line| line.split("](").skip(1));
    after_brackets.filter_map(|rest| Some(rest.split_once(')')?.0)).filter(|to| !to.contains(':'))
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|&char| char.is_alphanumeric() || "-_".contains(char)).collect()
}

fn resolves(page: &Path, link: &str) -> bool {
    let (path, wanted) = link.split_once('#').unwrap_or((link, ""));
    let target = if path.is_empty() { page.to_owned() } else { page.with_file_name(path) };
    let has_anchor = || {
        let text = files::read(&target);
        prose(&text).any(|line| line.starts_with('#') && anchor(line) == wanted)
    };
    files::root().join(&target).exists() && (wanted.is_empty() || has_anchor())
}

#[test]
fn every_relative_link_and_anchor_resolves() {
    let (mut checked, mut broken) = (0, Vec::new());
    for page in files::with_extension("md") {
        for link in relative_links(&files::read(&page)) {
            checked += 1;
            if !resolves(&page, link) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(checked > 0, "no links were found");
    assert!(broken.is_empty(), "these links lead nowhere:\n{}", broken.join("\n"));
}

#[test]
fn a_link_to_a_missing_page_or_heading_does_not_resolve() {
    let links = ["README.md#manual", "README.md#no-such-heading", "no-such-page.md"];
    assert_eq!(links.map(|link| resolves(Path::new("README.md"), link)), [true, false, false]);
}

#[test]
fn every_case_of_conform_names_a_section_of_the_manual() {
    let page = Path::new("docs/program/conform.md");
    for (name, rule, _) in Conformance::new(["any"]).cases() {
        assert!(rule.contains('#') && resolves(page, rule), "{name}: {rule}");
    }
}
