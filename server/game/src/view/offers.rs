//! The state path `offers`: what each player who is online can do to whom, or why they cannot.

use super::source::Parts;
use crate::action::Offers;
use secondwind_protocol::hud::Offer;
use secondwind_protocol::state::{self, NoSuchPath};
use serde_json::{Map, Value, json};

/// The value at `offers`, `offers.NAME` or a path below that.
pub(crate) fn lookup(game: Parts, offers: &Offers, path: &str) -> Result<Value, NoSuchPath> {
    let players = &game.field.players;
    let describe = |offer: Offer| {
        json!({
            "action": offer.kind,
            "target": players.get(offer.target).map(|target| target.name()),
            "item": offer.item,
            "refusal": offer.refusal,
            "reason": offer.reason,
        })
    };
    let by_player = players.online().map(|player| {
        let own = offers.to(player.id().entity()).into_iter().map(describe);
        (player.name().to_string(), own.collect::<Value>())
    });
    let known = json!({ "offers": by_player.collect::<Map<_, _>>() });
    state::lookup(&known, path, |_| None, |_, _| false)
}
