//! A client's view and the game's events as JSON, which is how they cross to Python.

use secondwind_sim::protocol::event::Record;
use secondwind_sim::protocol::{Look, Stamped};
use secondwind_sim::{Seen, View};
use serde_json::{Map, Value, json};

/// A list of events, each as the server's log has it.
pub fn events_json(events: &[Stamped]) -> String {
    json!(events.iter().map(Record::from).collect::<Vec<_>>()).to_string()
}

/// All that a client knows, except the terrain and the rules.
pub fn describe(view: &View) -> Value {
    let players = view.players().map(|card| (card.name.to_string(), json!(card)));
    json!({
        "tick": view.now(),
        "position": view.position(),
        "status": view.status(),
        "players": players.collect::<Map<_, _>>(),
        "entities": view.entities().map(|seen| entity(view, seen)).collect::<Vec<_>>(),
        "offers": view.offers(),
        "round": view.round(),
        "lobby": view.lobby(),
        "ring": view.ring(),
    })
}

fn entity(view: &View, seen: &Seen) -> Value {
    let (look, kind) = match seen.look {
        Look::Player => ("player", None),
        Look::Npc(_) => ("npc", view.npc_kind(seen).map(|(kind, _)| kind)),
        Look::Item(_) => ("item", view.item_kind(seen).map(|(kind, _)| kind)),
        Look::Projectile => ("projectile", None),
        _ => ("unknown", None),
    };
    json!({
        "id": seen.id,
        "look": look,
        "kind": kind,
        "name": view.label(seen.id),
        "position": seen.pos,
        "velocity": seen.velocity,
        "amount": seen.amount,
        "in_sight": view.sees(seen.pos),
    })
}
