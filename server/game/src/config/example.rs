//! A world for unit tests.

use super::WorldConfig;
use secondwind_worlds::{CONTENT, DEFAULTS};
use toml::{Table, Value};

/// A small flat world with the default rules, changed by `rules`, as in `down.seconds = 30`.
pub(crate) fn example(rules: &str) -> WorldConfig {
    let world = "name = 'example'\nborder = 64\nspawn = [0.5, 64, 0.5]\n\
                 terrain = { kind = 'flat', height = 64 }";
    let mut world: Table = format!("{world}\n{CONTENT}").parse().unwrap();
    let mut defaults: Table = DEFAULTS.parse().unwrap();
    for (group, keys) in rules.parse::<Table>().unwrap() {
        defaults[&group].as_table_mut().unwrap().extend(keys.as_table().unwrap().clone());
    }
    world.insert("rules".into(), Value::Table(defaults));
    world.try_into().unwrap()
}
