//! A client that has caught up knows what the server knows.

use super::{Checked, ensure};
use secondwind::{Game, Viewpoint};
use secondwind_client::View;
use secondwind_protocol::hud::Card;
use secondwind_protocol::{Column, EntityState, Section, Ticks};

pub(crate) fn check(game: &Game, name: &str, view: &View) -> Checked {
    let id = game.player_id(name);
    ensure!(id.is_some(), "{name} was never let in");
    let Some(id) = id else { return Ok(()) };
    macro_rules! agree {
        ($what:literal, $client:expr, $server:expr) => {
            let client = $client;
            let server = $server;
            ensure!(
                client == server,
                "{name} has {} as {client:?}, and the server as {server:?}",
                $what
            );
        };
    }
    agree!("its status", view.status().cloned(), game.status(id));
    if view.following().is_none() {
        agree!("its body", view.confirmed_body(), game.own_body(id).map(|own| own.body));
    }
    agree!("its offers", view.offers(), game.offers().to(id));

    let team = view.me().map(|me| &me.team);
    let as_told = |mut card: Card| {
        card.mate = card.mate.filter(|_| Some(&card.team) == team);
        card
    };
    let cards: Vec<Card> = game.cards().map(as_told).collect();
    agree!("the players", Vec::from_iter(view.players()), Vec::from_iter(&cards));

    let (round, _) = game.round();
    let told = view.round().map(|round| (round.number, round.status, round.revives));
    agree!("the round", told, Some((round.number, round.status, round.revives)));

    agree!("the lobby", view.lobby().cloned(), game.lobby());
    agree!("the ring", view.ring().copied(), game.ring());

    // A latecomer's bodies and blocks are those of an earlier tick.
    if view.playback().is_some_and(|playback| playback.delay > Ticks::ZERO) {
        ensure!(game.watching().is_latecomer(id), "{name} is shown the game late");
        return Ok(());
    }

    for seen in view.entities().filter(|seen| seen.tick == game.now()) {
        let real = game.entities().find(|entity| entity.id == seen.id);
        let real = real.map(|entity| (EntityState::round(entity.pos), entity.amount));
        agree!("an entity", Some((seen.pos, seen.amount)), real);
    }

    // A client that sees from nowhere is not told what happens to the blocks.
    let last = view.following().map_or(Viewpoint::OwnBody, Viewpoint::Following);
    let viewpoint = game.watching().viewpoint(Some(id), last);
    agree!("the player whom it follows", view.following(), viewpoint.followed());
    if viewpoint == Viewpoint::Nowhere {
        return Ok(());
    }
    for (at, column) in view.terrain().columns() {
        let real = game.column(at).and_then(|bytes| Column::decompress(&bytes).ok());
        // Equal sections may be packed differently.
        let same = |(ours, real): (&Section, &Section)| {
            ours == real || (0..Section::VOLUME).all(|cell| ours.get(cell) == real.get(cell))
        };
        let same = real.is_some_and(|real| column.sections.iter().zip(&real.sections).all(same));
        ensure!(same, "{name} and the server have different blocks in {at:?}");
    }
    Ok(())
}
