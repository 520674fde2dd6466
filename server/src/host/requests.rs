//! Where a player's request goes: to the next tick, or to the admin commands if it is one.

use super::Host;
use super::commands;
use crate::handle::ConnId;
use secondwind_protocol::{Goodbye, Message, Outcome, Packet, Refusal, Request, limits};
use std::time::Duration;

impl Host {
    /// Numbers each request that has now arrived whole, and passes it on. A request that no tick
    /// will see gets its outcome at once. It fails if the client has broken the protocol.
    pub(super) fn receive(
        &mut self,
        conn: ConnId,
        packet: Packet,
        early: Duration,
    ) -> Result<(), Goodbye> {
        let Self { game, cards, sessions, commands, orders, playback, delayed, .. } = self;
        let Some(session) = sessions.get_mut(conn) else { return Ok(()) };
        let has_requests = matches!(packet, Packet::Control(_));
        session.receive(packet, early)?;
        while has_requests && let Some((number, frame)) = session.next_request()? {
            let Some(mut frame) = frame else {
                session
                    .control
                    .send(&Message::Outcome(number, Outcome::Refused(Refusal::UnknownRequest)));
                continue;
            };
            let is_operator = session.rights.is_operator;
            let outcome = match (&frame.request, session.name.clone(), session.player) {
                (&Request::Follow(other), ..) => {
                    let delayed = delayed.as_ref().filter(|_| session.is_latecomer());
                    let shown = delayed.map_or(&*game, |host| &host.game);
                    session.follow(other, shown).map_or_else(Outcome::Refused, |()| Outcome::Done)
                }
                (request @ (Request::Seek(_) | Request::Speed(_) | Request::Fly(_)), ..) => {
                    let playback = playback.as_mut().ok_or(Refusal::NotAllowed);
                    let obeyed = playback.and_then(|it| it.obey(request, session, game));
                    obeyed.map_or_else(Outcome::Refused, |()| Outcome::Done)
                }
                (Request::Say(line), Some(_), _)
                    if let Some(text) = commands::answer_player(line, is_operator, game, cards) =>
                {
                    session.control.send(&Message::Notice(text));
                    Outcome::Done
                }
                (Request::Say(line), Some(name), _)
                    if is_operator && is_command(line) && !game.is_chat_command(line) =>
                {
                    commands.queue_from_chat(conn, name, line);
                    Outcome::Done
                }
                (Request::Say(_) | Request::SayToTeam(_), ..)
                    if let Some(notice) = session.rights.mute_notice.clone() =>
                {
                    session.control.send(&Message::Notice(notice));
                    Outcome::Refused(Refusal::NotAllowed)
                }
                (Request::AddBot(_) | Request::RemoveBot(_), ..) if !session.is_maker => {
                    Outcome::Refused(Refusal::NotAllowed)
                }
                (.., None) => Outcome::Refused(Refusal::NotAllowed),
                // A recording is JSON, which cannot hold an infinity or a NaN.
                (request, ..) if !request.is_finite() => Outcome::Refused(Refusal::OutOfBounds),
                (.., Some(player)) => {
                    frame.saw = frame.saw.and_then(|claim| session.believe(claim, game.now()));
                    orders.request(player, number, frame)?;
                    continue;
                }
            };
            session.control.send(&Message::Outcome(number, outcome));
        }
        Ok(())
    }
}

fn is_command(line: &str) -> bool {
    line.starts_with('/') && line.chars().count() <= limits::CHAT_CHARS
}
