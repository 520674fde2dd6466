//! The datagrams that one system call has read, and when each arrived.

use quinn_udp::{BATCH_SIZE, RecvMeta, UdpSocketState};
use std::io::{ErrorKind, IoSliceMut};
use std::net::UdpSocket;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

/// The largest datagram that a peer is told it may send.
const DATAGRAM_BYTES: usize = 1472;
/// The system stamps arrivals with the wall clock, which can jump. A longer wait than this
/// counts as this long.
const LONGEST_WAIT: Duration = Duration::from_millis(250);

/// Room for the datagrams of one system call. Only the pages that are written to take memory.
pub(super) struct Inbox {
    bytes: Vec<u8>,
    headers: [RecvMeta; BATCH_SIZE],
    filled: usize,
    read_at: ReadTime,
}

pub(super) struct Datagram<'a> {
    pub header: &'a RecvMeta,
    /// When the datagram reached this machine, so that round trips exclude its wait to be read. Where
    /// the system does not say, it is when it was read.
    pub arrived: Instant,
    pub bytes: &'a [u8],
}

/// The same moment on the wall clock and on the monotonic clock.
#[derive(Clone, Copy)]
struct ReadTime {
    instant: Instant,
    since_epoch: Duration,
}

impl Inbox {
    pub fn new(state: &UdpSocketState) -> Self {
        Self {
            // The system may join several datagrams from one peer in each slot of a batch.
            bytes: vec![0; BATCH_SIZE * state.gro_segments() * DATAGRAM_BYTES],
            headers: [RecvMeta::default(); BATCH_SIZE],
            filled: 0,
            read_at: ReadTime::now(),
        }
    }

    /// Reads the next batch, and says whether more may be waiting.
    pub fn fill(&mut self, udp: &UdpSocket, state: &UdpSocketState) -> bool {
        let place_bytes = self.place_bytes();
        let mut places = self.bytes.chunks_mut(place_bytes);
        let mut places: [_; BATCH_SIZE] =
            std::array::from_fn(|_| IoSliceMut::new(places.next().unwrap_or_default()));
        let received = state.recv(udp.into(), &mut places, &mut self.headers);
        self.filled = *received.as_ref().unwrap_or(&0);
        self.read_at = ReadTime::now();
        match received {
            Ok(count) => count == BATCH_SIZE,
            // Windows reports here that an earlier datagram was unreachable, which anyone can forge.
            Err(error) => error.kind() == ErrorKind::ConnectionReset,
        }
    }

    /// Each datagram of the last batch.
    pub fn datagrams(&self) -> impl Iterator<Item = Datagram<'_>> {
        let places = self.headers[..self.filled].iter().zip(self.bytes.chunks(self.place_bytes()));
        places.flat_map(|(header, place)| {
            let arrived = self.read_at.arrival(header.timestamp);
            let joined = place.get(..header.len).unwrap_or_default();
            joined.chunks(header.stride.max(1)).map(move |bytes| Datagram {
                header,
                arrived,
                bytes,
            })
        })
    }

    fn place_bytes(&self) -> usize {
        self.bytes.len() / BATCH_SIZE
    }
}

impl ReadTime {
    fn now() -> Self {
        // In this order, a delay between the two readings can only make an arrival seem later.
        let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Self { instant: Instant::now(), since_epoch }
    }

    fn arrival(self, stamp: Option<Duration>) -> Instant {
        let wait = stamp.map_or(Duration::ZERO, |stamp| self.since_epoch.saturating_sub(stamp));
        self.instant.checked_sub(wait.min(LONGEST_WAIT)).unwrap_or(self.instant)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_datagram_is_dated_by_its_stamp_unless_the_clock_has_been_set() {
        let read = ReadTime::now();
        let wait = |stamp| read.instant - read.arrival(stamp);
        let (short, hour) = (Duration::from_millis(40), Duration::from_secs(3600));
        assert_eq!(wait(Some(read.since_epoch - short)), short);
        assert_eq!(wait(Some(read.since_epoch - hour)), LONGEST_WAIT);
        assert_eq!(wait(Some(read.since_epoch + hour)), Duration::ZERO);
        assert_eq!(wait(None), Duration::ZERO);
    }
}
