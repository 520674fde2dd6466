//! Reads what a handler has changed of the table that it was given for a decision.

use secondwind_game::Decision;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Makes in `decision` each change from `before` to `after`. One that could have no effect is an
/// error, so that a misspelt field does not pass for a rule that works.
pub(crate) fn apply(decision: &mut Decision, before: &Value, after: &Value) -> Result<(), String> {
    let fields = [before, after].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys());
    for field in fields.filter(|&field| before[field] != after[field]) {
        set(decision, field, &after[field]).map_err(|why| format!("`{field}` {why}"))?;
    }
    Ok(())
}

fn set(decision: &mut Decision, field: &str, value: &Value) -> Result<(), String> {
    use Decision::*;
    let topic = decision.topic();
    match (decision, field) {
        (Damage { amount, .. }, "amount") => read(amount, value),
        (Damage { cause, .. }, "cause") => read(cause, value),
        (Damage { zone, .. }, "zone") => read(zone, value),
        (Lethal { outcome, .. }, "outcome") => read(outcome, value),
        (Revive { seconds, .. } | Action { seconds, .. }, "seconds") => read(seconds, value),
        (StandUp { health, .. }, "health") => read(health, value),
        (StandUp { place, .. }, "x") => read(&mut place.x, value),
        (StandUp { place, .. }, "y") => read(&mut place.y, value),
        (StandUp { place, .. }, "z") => read(&mut place.z, value),
        (Target { player, .. }, "player") => read(player, value),
        (RoundEnd { team, .. }, "team") => read(team, value),
        (Wave { count, .. }, "count") => {
            // A count that a script has scaled is seldom whole.
            let rounded =
                value.as_f64().filter(|it| *it >= 0.0).map(|it| Value::from(it.round() as u32));
            read(count, rounded.as_ref().unwrap_or(value))
        }
        _ => Err(format!("is not a field of `{topic}` that can be changed")),
    }
}

fn read<T: DeserializeOwned>(field: &mut T, value: &Value) -> Result<(), String> {
    *field = T::deserialize(value).map_err(|why| format!("cannot be that: {why}"))?;
    Ok(())
}
