//! The newest events, numbered from 1, for any number of readers who each go at their own pace.

use futures_util::Stream;
use secondwind_protocol::{Name, Stamped};
use std::collections::VecDeque;
use tokio::sync::watch;

/// How many events are kept for readers who are behind.
const KEPT: usize = 16_384;

/// An event, after the code of its match on a server of many.
pub(crate) type Published = (Option<Name>, Stamped);

#[derive(Default)]
struct Ring {
    events: VecDeque<Published>,
    last_id: u64,
}

impl Ring {
    /// The oldest event kept that is newer than the id `seen`, with its id. There must be one.
    fn next_after(&self, seen: u64) -> (u64, Published) {
        let behind = self.events.len().min((self.last_id - seen) as usize);
        (self.last_id + 1 - behind as u64, self.events[self.events.len() - behind].clone())
    }
}

/// Where the game's thread publishes events. When it is dropped, readers get what is left and then
/// end.
#[derive(Default)]
pub(crate) struct EventBuffer(watch::Sender<Ring>);

#[derive(Clone)]
pub(crate) struct EventReader(watch::Receiver<Ring>);

impl EventBuffer {
    pub fn publish(&self, match_code: Option<&Name>, events: Vec<Stamped>) {
        if events.is_empty() {
            return;
        }
        self.0.send_modify(|ring| {
            for event in events {
                if ring.events.len() == KEPT {
                    ring.events.pop_front();
                }
                ring.events.push_back((match_code.cloned(), event));
                ring.last_id += 1;
            }
        });
    }

    pub fn last_id(&self) -> u64 {
        self.0.borrow().last_id
    }

    pub fn reader(&self) -> EventReader {
        EventReader(self.0.subscribe())
    }
}

impl EventReader {
    /// The events after the one with id `after`, or else those from now on. A reader who is too far
    /// behind finds a gap in the ids.
    pub fn follow(self, after: Option<u64>) -> impl Stream<Item = (u64, Published)> {
        let newest = self.0.borrow().last_id;
        let seen = match after {
            None => newest,
            // An id that has not been given yet is from before a restart.
            Some(after) if after > newest => 0,
            Some(after) => after,
        };
        futures_util::stream::unfold((self.0, seen), |(mut ring, seen)| async move {
            let (id, event) =
                ring.wait_for(|ring| ring.last_id > seen).await.ok()?.next_after(seen);
            Some(((id, event), (ring, id)))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use futures_util::StreamExt;
    use secondwind_protocol::{Event, Tick};

    #[tokio::test]
    async fn a_reader_who_is_too_far_behind_gets_what_is_kept_with_its_true_ids() {
        let buffer = EventBuffer::default();
        let events = buffer.reader().follow(Some(0));
        let last = KEPT as u64 + 5;
        buffer.publish(
            None,
            (1..=last).map(|n| Stamped { tick: Tick(n), event: Event::GraceReset }).collect(),
        );
        drop(buffer);
        let read: Vec<_> = events.map(|(id, (_, event))| (id, event.tick.0)).collect().await;
        assert_eq!(read, (6..=last).map(|n| (n, n)).collect::<Vec<_>>());
    }
}
