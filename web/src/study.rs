//! The page of a study. `secondwind-sim` writes its markup, and it has no script.

/// The style sheet.
pub const STYLE: &str = include_str!("../study/style.css");
