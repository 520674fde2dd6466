//! Where a player's request goes: to the next tick, or to the admin commands if it is one.

use super::commands::{self, Commands};
use super::orders::PendingOrders;
use super::replication::ReplicatedCards;
use super::session::Session;
use crate::handle::ConnId;
use secondwind_game::Game;
use secondwind_protocol::{Goodbye, Message, Outcome, Refusal, Request, limits};

/// Numbers each request that has arrived whole, and passes it on. A request that no tick will see
/// gets its outcome at once.
pub(super) fn route_all(
    conn: ConnId,
    session: &mut Session,
    game: &Game,
    cards: &ReplicatedCards,
    commands: &mut Commands,
    orders: &mut PendingOrders,
) -> Result<(), Goodbye> {
    while let Some((number, frame)) = session.next_request()? {
        let Some(mut frame) = frame else {
            session
                .control
                .send(&Message::Outcome(number, Outcome::Refused(Refusal::UnknownRequest)));
            continue;
        };
        let outcome = answer_without_tick(conn, &frame.request, session, game, cards, commands);
        let outcome = match (outcome, session.player()) {
            (Some(outcome), _) => outcome,
            (None, None) => Outcome::Refused(Refusal::NotAllowed),
            // A recording is JSON, which cannot hold an infinity or a NaN.
            _ if !frame.request.is_finite() => Outcome::Refused(Refusal::OutOfBounds),
            (None, Some(player)) => {
                frame.saw = frame.saw.and_then(|claim| session.believe(claim, game.now()));
                orders.request(player, number, frame)?;
                continue;
            }
        };
        session.control.send(&Message::Outcome(number, outcome));
    }
    Ok(())
}

/// The outcome of a request that is not for the rules: following, a command, or muted chat.
fn answer_without_tick(
    conn: ConnId,
    request: &Request,
    session: &mut Session,
    game: &Game,
    cards: &ReplicatedCards,
    commands: &mut Commands,
) -> Option<Outcome> {
    if let Request::Follow(other) = *request {
        let followed = session.follow(other, game, cards);
        return Some(followed.map_or_else(Outcome::Refused, |()| Outcome::Done));
    }
    let name = session.name()?.clone();
    let is_operator = session.rights.is_operator;
    match request {
        Request::Say(line)
            if let Some(text) = commands::answer_player(line, is_operator, game, cards) =>
        {
            session.control.send(&Message::Notice(text));
            Some(Outcome::Done)
        }
        Request::Say(line) if is_operator && is_command(line) && !game.is_chat_command(line) => {
            commands.queue_from_chat(conn, name, line);
            Some(Outcome::Done)
        }
        Request::Say(_) | Request::SayToTeam(_) => {
            let notice = session.rights.mute_notice.clone()?;
            session.control.send(&Message::Notice(notice));
            Some(Outcome::Refused(Refusal::NotAllowed))
        }
        _ => None,
    }
}

fn is_command(line: &str) -> bool {
    line.starts_with('/') && line.chars().count() <= limits::CHAT_CHARS
}
