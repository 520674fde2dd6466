//! Writes the game's events to the log.

use secondwind_protocol::event::Record;
use secondwind_protocol::{Event, Stamped};
use tracing::Level;

/// The log's fields must be known when it is compiled, so those of all events are listed, and each
/// event fills the ones that it has. Text is logged as a value, which the log escapes.
macro_rules! log {
    ($level:expr, $stamped:expr) => {
        log!($level, $stamped,
            text: player npc target opponent team by item action cause method outcome reason name script text,
            numbers: amount count seconds x y z)
    };
    ($level:expr, $stamped:expr, text: $($text:ident)*, numbers: $($number:ident)*) => {
        if tracing::enabled!(target: "secondwind::events", $level) {
            let Record { tick, event, fields } = Record::from($stamped);
            tracing::event!(
                target: "secondwind::events",
                $level,
                tick = tick.0,
                $($text = fields.get(stringify!($text)).and_then(serde_json::Value::as_str),)*
                $($number = fields.get(stringify!($number)).and_then(serde_json::Value::as_f64),)*
                "{event}"
            );
        }
    };
}

pub(super) fn write(stamped: &Stamped) {
    use Event::*;
    match stamped.event {
        Damaged { .. }
        | Healed { .. }
        | TargetAcquired { .. }
        | TargetLost { .. }
        | NpcDied { .. }
        | Refused { .. }
        | Lost { .. }
        | Dropped { .. }
        | PickedUp { .. }
        | Pinged { .. }
        | GravestonePlaced { .. }
        | GravestoneRemoved { .. } => log!(Level::DEBUG, stamped),
        ScriptFailed { .. } => log!(Level::ERROR, stamped),
        _ => log!(Level::INFO, stamped),
    }
}
