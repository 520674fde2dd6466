//! The page that a person plays in.

/// Each file's path and contents.
pub const FILES: &[(&str, &str)] = &[];
