//! Where a player's request goes: to the next tick, or to the admin commands if it is one.

use super::access::Access;
use super::cards::ReplicatedCards;
use super::connections::{ConnId, Connections};
use super::operate::Commands;
use super::orders::PendingOrders;
use super::player_commands;
use super::replies::ReplyTo;
use crate::command::Command;
use secondwind_game::Game;
use secondwind_protocol::{Goodbye, Message, Outcome, Refusal, Request, RequestFrame, limits};

/// What routing reads. What it changes is in the signature of [`route`].
pub(super) struct Facts<'a> {
    pub game: &'a Game,
    pub access: &'a Access,
    pub cards: &'a ReplicatedCards,
}

/// Numbers a request and passes it on. One that no tick will see gets its outcome at once.
pub(super) fn route(
    conn: ConnId,
    frame: Option<RequestFrame>,
    facts: Facts,
    connections: &mut Connections,
    commands: &mut Commands,
    orders: &mut PendingOrders,
) -> Result<(), Goodbye> {
    let Some(session) = connections.session_mut(conn) else { return Ok(()) };
    let number = session.count_request();
    let Some(mut frame) = frame else {
        session.send(&Message::Outcome(number, Outcome::Refused(Refusal::UnknownRequest)));
        return Ok(());
    };
    let Facts { game, access, cards } = facts;
    // Whom a client follows changes what it is sent, and nothing in the game.
    if let Request::Follow(other) = frame.request {
        let outcome =
            session.follow(other, game, cards).map_or_else(Outcome::Refused, |()| Outcome::Done);
        session.send(&Message::Outcome(number, outcome));
        return Ok(());
    }
    let Some(name) = session.name().cloned() else {
        session.send(&Message::Outcome(number, Outcome::Refused(Refusal::NotAllowed)));
        return Ok(());
    };
    frame.saw = frame.saw.and_then(|claim| session.believe(claim, game.now()));

    let is_operator = access.is_operator(&name);
    let outcome = match (&frame.request, session.player()) {
        (Request::Say(line), _)
            if let Some(text) = player_commands::answer(line, is_operator, game, cards) =>
        {
            connections.send(conn, &Message::Notice(text));
            Outcome::Done
        }
        (Request::Say(line), _)
            if is_operator && is_command(line) && !game.is_chat_command(line) =>
        {
            match Command::parse(line) {
                Ok(command) => commands.queue(&name, ReplyTo::Chat(conn), command),
                Err(bad) => commands.answer(ReplyTo::Chat(conn), Err(bad.to_string()), connections),
            }
            Outcome::Done
        }
        (Request::Say(_) | Request::SayToTeam(_), _)
            if let Some(notice) = access.mute_notice(&name) =>
        {
            connections.send(conn, &Message::Notice(notice));
            Outcome::Refused(Refusal::NotAllowed)
        }
        (_, None) => Outcome::Refused(Refusal::NotAllowed),
        // A recording is JSON, which cannot hold an infinity or a NaN.
        _ if !frame.request.is_finite() => Outcome::Refused(Refusal::OutOfBounds),
        (_, Some(player)) => return orders.request(player, number, frame),
    };
    connections.send(conn, &Message::Outcome(number, outcome));
    Ok(())
}

fn is_command(line: &str) -> bool {
    line.starts_with('/') && line.chars().count() <= limits::CHAT_CHARS
}
