//! When an endpoint reads, and when each of its connections acts.
//!
//! With few connections, every packet is read and answered at once. In a crowd that would cost a
//! wake-up for each packet, and a packet for each acknowledgement. So a crowded endpoint lets
//! packets gather, and leaves a connection alone until its owner sends on it, which a game does
//! every tick. The acknowledgement then rides on that, and a player is sent one packet a tick.

use crate::wire::TICK;
use std::time::{Duration, Instant};

/// With fewer connections than this, little is saved by waiting and quick answers are worth more.
const CROWD: usize = 128;
/// How often a crowded endpoint reads while anything cannot wait for a tick.
pub(super) const READ_SOON: Duration = Duration::from_millis(5);
/// How long a crowded endpoint waits for its owner's tick, before it acts alone.
const PATIENCE: Duration = TICK.saturating_mul(2);
/// How soon sending is tried again after the system had no room.
const SEND_AGAIN: Duration = Duration::from_millis(1);
/// How much of a socket's buffer is allowed for each waiting datagram. A network card gives even
/// the smallest about this much.
const BUFFER_BYTES_EACH: usize = 2048;
/// The most that a client usually sends in a tick: an input, and an acknowledgement of its own.
const USUAL_DATAGRAMS: usize = 2;

/// When an endpoint next needs to be read and flushed.
#[derive(Clone, Copy, Debug)]
pub struct Wake {
    pub(super) at: Option<Instant>,
    /// Whether to wake early if a packet arrives.
    pub(super) on_packet: bool,
}

#[derive(Debug)]
pub(super) struct Schedule {
    /// When each connection next needs a flush, by its index.
    due: Vec<Option<Instant>>,
    connections: usize,
    last_read: Instant,
    /// Whether the last read ran out of time.
    has_unread: bool,
    /// How many datagrams may be left to gather in the socket.
    room: usize,
    /// Until this time the endpoint reads often, however much room the socket has.
    hurry_until: Instant,
}

impl Schedule {
    pub fn new(now: Instant) -> Self {
        Self {
            due: Vec::new(),
            connections: 0,
            last_read: now,
            has_unread: false,
            room: 0,
            hurry_until: now,
        }
    }

    /// Says that the owner reads on every tick, so reading in between is needed only to keep a
    /// buffer of this size from filling. Each wake-up finds the caches cold.
    pub fn leave_reading_to_ticks(&mut self, buffer_bytes: usize) {
        self.room = buffer_bytes / BUFFER_BYTES_EACH;
    }

    pub fn connections(&self) -> usize {
        self.connections
    }

    /// Adds a connection, which is due at once.
    pub fn add(&mut self, index: usize) {
        if index >= self.due.len() {
            self.due.resize(index + 1, None);
        }
        self.connections += 1;
        self.make_due(index);
    }

    pub fn remove(&mut self, index: usize) {
        self.due[index] = None;
        self.connections -= 1;
    }

    /// Makes a connection due for the next flush, by giving it a time in the past.
    pub fn make_due(&mut self, index: usize) {
        self.due[index] = Some(self.last_read);
    }

    pub fn is_due(&self, index: usize, now: Instant) -> bool {
        self.due[index].is_some_and(|due| due <= now)
    }

    /// Makes the endpoint read often for a while, because an urgent answer is expected.
    pub fn hurry(&mut self, now: Instant) {
        self.hurry_until = self.hurry_until.max(now + TICK);
    }

    pub fn note_read(&mut self, now: Instant, datagrams: usize, has_unread: bool) {
        let gathered_for = (now - self.last_read).max(READ_SOON);
        self.last_read = now;
        self.has_unread = has_unread;
        // A flood is judged by its rate, because frequent reads each find only a few datagrams.
        let each_tick = datagrams as f64 * TICK.div_duration_f64(gathered_for);
        if each_tick > self.room.max(USUAL_DATAGRAMS * self.connections) as f64 {
            self.hurry(now);
        }
    }

    /// Notes that a connection has received a datagram, which it may have to answer.
    pub fn note_arrival(&mut self, index: usize, arrived: Instant, can_wait: bool) {
        let due = arrived + self.slack(can_wait);
        self.due[index] = Some(self.due[index].map_or(due, |old| old.min(due)));
    }

    /// Notes that a connection has sent all that it may, and its next timer ends at `timeout`.
    pub fn note_flush(
        &mut self,
        index: usize,
        now: Instant,
        timeout: Option<Instant>,
        can_wait: bool,
    ) {
        self.due[index] = timeout.map(|timeout| timeout + self.slack(can_wait));
        if !can_wait {
            self.hurry(now);
        }
    }

    pub fn next_wake(&self, now: Instant, is_socket_full: bool) -> Wake {
        let read = if self.has_unread {
            Some(self.last_read)
        } else {
            self.is_crowded().then(|| self.last_read + self.time_between_reads())
        };
        let flush = if is_socket_full {
            Some(now + SEND_AGAIN)
        } else {
            self.due.iter().flatten().min().copied()
        };
        Wake { at: read.into_iter().chain(flush).min(), on_packet: !self.is_crowded() }
    }

    fn time_between_reads(&self) -> Duration {
        if self.last_read < self.hurry_until {
            return READ_SOON;
        }
        TICK.mul_f64(self.room as f64 / self.connections as f64).clamp(READ_SOON, PATIENCE)
    }

    /// How late a connection may act.
    fn slack(&self, can_wait: bool) -> Duration {
        if can_wait && self.is_crowded() { PATIENCE } else { Duration::ZERO }
    }

    fn is_crowded(&self) -> bool {
        self.connections >= CROWD
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A server's schedule just after a quiet tick, with room for this many datagrams.
    fn after_a_tick(connections: usize, room: usize, now: Instant) -> Schedule {
        let mut schedule = Schedule::new(now);
        schedule.leave_reading_to_ticks(room * BUFFER_BYTES_EACH);
        for index in 0..connections {
            schedule.add(index);
            schedule.note_flush(index, now, None, true);
        }
        schedule
    }

    fn wait(schedule: &Schedule, now: Instant) -> Option<Duration> {
        schedule.next_wake(now, false).at.map(|at| at - now)
    }

    #[test]
    fn a_crowd_is_read_only_as_often_as_its_buffer_needs() {
        let now = Instant::now();
        let waits = [2000, 500, 50].map(|room| wait(&after_a_tick(1000, room, now), now));
        assert_eq!(waits, [PATIENCE, TICK / 2, READ_SOON].map(Some));
    }

    #[test]
    fn a_few_connections_are_read_on_every_packet() {
        let now = Instant::now();
        let wake = after_a_tick(CROWD - 1, 2000, now).next_wake(now, false);
        assert_eq!((wake.at, wake.on_packet), (None, true));
    }

    #[test]
    fn a_connection_that_cannot_wait_hurries_the_reads_for_a_tick() {
        let now = Instant::now();
        let mut schedule = after_a_tick(1000, 2000, now);
        schedule.note_flush(7, now, None, false);
        assert_eq!(wait(&schedule, now), Some(READ_SOON));
        schedule.note_read(now + TICK, 1000, false);
        assert_eq!(wait(&schedule, now + TICK), Some(PATIENCE));
    }

    #[test]
    fn a_flood_hurries_the_reads_for_as_long_as_it_lasts() {
        let mut now = Instant::now();
        let mut schedule = after_a_tick(1000, 2000, now);
        now += TICK;
        schedule.note_read(now, 2001, false);
        for _ in 0..30 {
            assert_eq!(wait(&schedule, now), Some(READ_SOON));
            now += READ_SOON;
            schedule.note_read(now, 201, false);
        }
        now += TICK;
        schedule.note_read(now, 1600, false);
        assert_eq!(wait(&schedule, now), Some(PATIENCE));
    }
}
