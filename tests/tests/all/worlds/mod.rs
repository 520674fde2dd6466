//! World files, maps and their checks.

mod maps;
mod tuning;
mod world_files;
