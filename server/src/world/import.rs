//! Takes over the settings of the GlymeraRevive plugin, from its `config.json`.

use super::node::Place;
use super::{LoadError, Text};
use serde_json::Value;
use serde_json::value::RawValue;
use std::collections::BTreeMap;
use std::path::Path;

/// The plugin's plain keys, and the rules that they become.
const KEYS: [(&str, &str); 3] = [
    ("downedSeconds", "rules.down.seconds"),
    ("healPercent", "rules.revive.health_percent"),
    ("healDelaySeconds", "rules.revive.heal_delay_seconds"),
];
const POINTS: &str = "respawnPoints";

/// A JSON object whose values are read only when they are used, so that no other can be at fault.
type Object<'a> = BTreeMap<String, &'a RawValue>;

/// The file's settings as `KEY=VALUE`, each with its place. `folder` picks among respawn points.
pub(super) fn settings(file: &Path, folder: &str) -> Result<Vec<(Place, String)>, LoadError> {
    let Text { name, body } = Text::read(file)?;
    let mut config: Object =
        serde_json::from_str(&body).map_err(|error| LoadError::new(&name, error))?;
    let place = |key: &str| {
        let line = body.lines().position(|line| line.contains(&format!("\"{key}\"")));
        Place::whole(&format!("{name}:{}: {key}", line.unwrap_or(0) + 1))
    };
    let known = KEYS.map(|(key, _)| key);
    if !config.keys().any(|key| key == POINTS || known.contains(&key.as_str())) {
        let why = format!("it has none of the keys {}, {POINTS}", known.join(", "));
        return Err(LoadError::new(&name, why));
    }
    let mut settings = Vec::new();
    for (key, rule) in KEYS {
        if let Some(value) = config.remove(key) {
            let value: Value = serde_json::from_str(value.get())
                .map_err(|_| LoadError::new(place(key), "expected a number of a usual size"))?;
            settings.push((place(key), format!("{rule}={value}")));
        }
    }
    let point = respawn_point(config.remove(POINTS).unwrap_or(RawValue::NULL), folder);
    if let Some(point) = point.map_err(|why| LoadError::new(place(POINTS), why))? {
        settings.push((place(POINTS), format!("rules.death.respawn_point={point}")));
    }
    for key in config.keys() {
        tracing::warn!(file = name, key, "this setting has no counterpart, and was left out");
    }
    Ok(settings)
}

/// The only point, or else the one for `folder`. The others may hold anything.
fn respawn_point(points: &RawValue, folder: &str) -> Result<Option<Value>, String> {
    let points: Option<Object> = serde_json::from_str(points.get())
        .map_err(|_| "expected an object from world names to [x, y, z]")?;
    let mut points = points.unwrap_or_default();
    let used = match points.len() {
        0 => return Ok(None),
        1 => points.pop_first(),
        _ => points.remove_entry(folder),
    };
    let (world, point) = used.ok_or_else(|| {
        let worlds: Vec<&String> = points.keys().collect();
        format!("there are points for {worlds:?}: name the new folder after one, or keep only one")
    })?;
    match serde_json::from_str(point.get()) {
        Ok(point @ Value::Array(_)) => Ok(Some(point)),
        _ => Err(format!("the point for {world:?} is not written [x, y, z]")),
    }
}
