//! World files, maps and their checks.

mod changes;
mod maps;
mod tuning;
mod world_files;
