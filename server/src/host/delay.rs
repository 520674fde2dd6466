//! A match between players is shown late to those who have no part in it, so that neither a
//! spectator's link nor a second login helps anybody cheat.
//!
//! The match keeps its latest ticks in a timeline, which a second host plays back. Spectators are
//! that host's sessions. A latecomer is a player, and is lent to it for their snapshots and terrain.

use super::Host;
use super::playback::Playback;
use super::step::Input;
use crate::recording::Timeline;
use secondwind_game::Game;
use secondwind_protocol::{Farewell, Goodbye, Ticks};

impl Host {
    /// Sets how late spectators and latecomers are shown the match, whenever players play against each other in it.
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

    /// The playback that the match adds its ticks to, if it is shown late.
    pub(super) fn playback_of(delayed: &mut Option<Box<Self>>) -> Option<&mut Playback> {
        delayed.as_mut()?.playback.as_mut()
    }

    /// The host that an input is for, if that is not this one.
    pub(super) fn delayed_host_for(&mut self, input: &Input) -> Option<&mut Self> {
        self.delayed.as_deref_mut().filter(|host| match *input {
            Input::Arrival(ref arrival) => arrival.name.is_none(),
            Input::Packet(conn, ..)
            | Input::Closed(conn, _)
            | Input::RoundTrip(conn, _)
            | Input::Loss(conn, _)
            | Input::Rights(conn, _)
            | Input::Notice(conn, _) => host.sessions.has(conn),
            _ => false,
        })
    }

    /// Keeps the latecomers from the live game's terrain and snapshots, until [`Self::step_delayed`].
    pub(super) fn lend_latecomers(&mut self) {
        let Some(host) = &mut self.delayed else { return };
        // The latecomers' step has begun already, so the spectators' begins before they are mixed.
        host.sessions.begin_step(self.output.ticks > 0, &mut host.orders);
        self.sessions.move_latecomers(&mut host.sessions);
    }

    /// Shows the delayed game, sends its output with this host's, and takes the latecomers back.
    pub(super) fn step_delayed(&mut self) {
        let Some(host) = &mut self.delayed else { return };
        if !host.sessions.is_empty() {
            host.overloaded = self.overloaded;
            host.cards.copy_display_names(&self.cards);
            host.play_back(self.output.ticks > 0);
            host.send_terrain();
            host.flush_sessions();
            host.sessions.move_latecomers(&mut self.sessions);
        }
        self.output.packets.append(&mut host.output.packets);
        self.output.admitted.append(&mut host.output.admitted);
        self.output.refused.append(&mut host.output.refused);
        self.sessions.goodbyes.append(&mut host.sessions.goodbyes);
    }
}
