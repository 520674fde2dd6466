//! The connections of one port, and which to close when a newcomer needs the room.

use crate::address::Address;
use parking_lot::Mutex;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::Notify;

/// The most requests that are served at once. Others wait in the system's queue.
const REQUESTS: usize = 256;
/// How long a client may keep a full pool waiting. A real request comes right behind its handshake.
const GRACE: Duration = Duration::from_millis(200);
/// How often a full pool looks for a connection whose grace has run out.
const LOOK_EVERY: Duration = Duration::from_millis(10);

/// How many sockets one port may have open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Capacity {
    pub sockets: usize,
    /// How many of those may be event streams or WebSockets, which last as long as their clients like.
    pub streams: usize,
}

pub(super) struct Pool {
    capacity: Capacity,
    open: Mutex<Open>,
    freed: Notify,
}

#[derive(Default)]
struct Open {
    last_id: u64,
    requests: BTreeMap<u64, Request>,
    streams: usize,
}

struct Request {
    from: Address,
    /// Since when the client has had to send or to read. `None` while the server is at work.
    idle_since: Option<Instant>,
    evicted: Arc<Notify>,
}

/// A connection's place in the pool, until the last clone is dropped. Each request carries its
/// connection's as an extension.
#[derive(Clone)]
pub(crate) struct Slot(Arc<Place>);

struct Place {
    id: u64,
    pool: Arc<Pool>,
    evicted: Arc<Notify>,
}

impl Pool {
    pub fn new(capacity: Capacity) -> Arc<Self> {
        Arc::new(Self { capacity, open: Mutex::default(), freed: Notify::new() })
    }

    /// Waits for a place, and evicts an idle connection if there is none.
    pub async fn enter(self: &Arc<Self>, from: Address) -> Slot {
        loop {
            if let Some(slot) = self.try_enter(from) {
                return slot;
            }
            self.evict_one(Instant::now());
            let _ = tokio::time::timeout(LOOK_EVERY, self.freed.notified()).await;
        }
    }

    fn try_enter(self: &Arc<Self>, from: Address) -> Option<Slot> {
        let mut open = self.open.lock();
        if open.requests.len() >= REQUESTS.min(self.capacity.sockets - open.streams) {
            return None;
        }
        open.last_id += 1;
        let (id, evicted) = (open.last_id, Arc::new(Notify::new()));
        let request = Request { from, idle_since: Some(Instant::now()), evicted: evicted.clone() };
        open.requests.insert(id, request);
        Some(Slot(Arc::new(Place { id, pool: self.clone(), evicted })))
    }

    /// Evicts the idlest connection of the address that holds the most, so a flood pays for itself.
    pub fn evict_one(&self, now: Instant) {
        let mut open = self.open.lock();
        let mut held = BTreeMap::<Address, usize>::new();
        open.requests.values().for_each(|request| *held.entry(request.from).or_default() += 1);
        let idle = open.requests.values_mut();
        let idle = idle.filter(|it| it.idle_since.is_some_and(|since| since + GRACE <= now));
        if let Some(request) = idle.max_by_key(|it| (held[&it.from], Reverse(it.idle_since))) {
            request.idle_since = None;
            request.evicted.notify_one();
        }
    }
}

impl Slot {
    /// Moves the connection among the streams, which are never evicted. If no place is free there,
    /// the error is how many streams are open.
    pub fn become_stream(&self) -> Result<(), usize> {
        let Place { id, pool, .. } = &*self.0;
        let mut open = pool.open.lock();
        if open.streams >= pool.capacity.streams {
            return Err(open.streams);
        }
        open.streams += usize::from(open.requests.remove(id).is_some());
        pool.freed.notify_one();
        Ok(())
    }

    /// Says whether the server is waiting for the client, which is when the connection may be evicted.
    pub(super) fn set_idle(&self, is_idle: bool) {
        if let Some(request) = self.0.pool.open.lock().requests.get_mut(&self.0.id) {
            request.idle_since = is_idle.then(Instant::now);
        }
    }

    /// Returns when the connection has to be closed, to make room.
    pub async fn evicted(&self) {
        self.0.evicted.notified().await;
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut open = self.pool.open.lock();
        if open.requests.remove(&self.id).is_none() {
            open.streams -= 1;
        }
        self.pool.freed.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use futures_util::FutureExt;
    use std::net::IpAddr;

    #[test]
    fn only_an_idle_connection_is_evicted_and_first_one_of_the_address_with_the_most() {
        let pool = Pool::new(Capacity { sockets: 4, streams: 1 });
        let enter = |last: u8| pool.try_enter(IpAddr::from([192, 0, 2, last]).into());
        let slots = [1, 2, 2, 2].map(|last| enter(last).unwrap());
        assert!(enter(3).is_none());
        assert_eq!([slots[1].become_stream(), slots[2].become_stream()], [Ok(()), Err(1)]);
        slots[2].set_idle(false);
        let evicted_at = |now| {
            pool.evict_one(now);
            slots.iter().position(|slot| slot.evicted().now_or_never().is_some())
        };
        let later = Instant::now() + GRACE;
        assert_eq!([later; 3].map(evicted_at), [Some(3), Some(0), None]);
        drop(slots);
        assert_eq!(enter(3).unwrap().become_stream(), Ok(()));
    }
}
