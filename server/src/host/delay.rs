//! Spectators of a match between players are shown it late, so that their link helps nobody cheat.
//!
//! The match keeps its latest ticks in a timeline. Its spectators are the sessions of a second host,
//! which plays that timeline back.

use super::Host;
use super::playback::Playback;
use super::step::Input;
use crate::recording::Timeline;
use secondwind_game::Game;
use secondwind_protocol::{Farewell, Goodbye, Ticks};
use std::sync::Arc;

impl Host {
    /// Sets how late spectators are shown the match, whenever players play against each other in it.
    pub(crate) fn delay_spectators(&mut self, delay: Ticks) {
        self.spectator_delay = delay;
        self.review_delay();
    }

    /// Starts or ends the delay, as the world's rules now need. Spectators then have to join again.
    pub(super) fn review_delay(&mut self) {
        let is_needed = self.spectator_delay > Ticks::ZERO && self.config().has_rivals();
        if is_needed == self.delayed.is_some() {
            return;
        }
        let goodbye = Goodbye::new(Farewell::Stopping, "the rules have changed: watch it again");
        let watched = self.delayed.as_deref().map_or(&self.sessions, |host| &host.sessions);
        let spectators = watched.iter().filter(|(_, session)| session.name.is_none());
        for conn in spectators.map(|(conn, _)| conn).collect::<Vec<_>>() {
            self.sessions.close(conn, goodbye.clone(), &mut self.orders);
        }
        self.delayed = is_needed.then(|| {
            // Until the delay has passed there is nothing to show but the world with nobody in it.
            let mut host = Self::of(Game::new(self.config().clone()));
            let timeline = Timeline::new(&self.game, Ticks(self.spectator_delay.0 + 1));
            host.playback = Some(Playback::new(timeline.into(), self.spectator_delay));
            host.into()
        });
    }

    /// The timeline that the match adds its ticks to, if it is shown late.
    pub(super) fn timeline_of(delayed: &mut Option<Box<Self>>) -> Option<&mut Timeline> {
        Some(Arc::make_mut(&mut delayed.as_mut()?.playback.as_mut()?.timeline))
    }

    /// The host that an input is for, if that is not this one.
    pub(super) fn delayed_host_for(&mut self, input: &Input) -> Option<&mut Self> {
        self.delayed.as_deref_mut().filter(|host| match *input {
            Input::Arrival(ref arrival) => arrival.name.is_none(),
            Input::Packet(conn, ..)
            | Input::Closed(conn)
            | Input::RoundTrip(conn, _)
            | Input::Rights(conn, _)
            | Input::Notice(conn, _) => host.sessions.has(conn),
            _ => false,
        })
    }

    /// Steps the spectators' host, and sends its output with this one's.
    pub(super) fn step_delayed(&mut self) {
        let Some(host) = &mut self.delayed else { return };
        host.take(Input::Freeze(self.output.ticks == 0));
        host.overloaded = self.overloaded;
        host.cards.copy_display_names(&self.cards);
        let mut step = host.step();
        self.output.packets.append(&mut step.packets);
        self.output.admitted.append(&mut step.admitted);
        self.output.refused.append(&mut step.refused);
        self.sessions.goodbyes.append(&mut step.goodbyes);
    }
}
