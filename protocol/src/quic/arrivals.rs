//! A connection's datagrams, from their arrival until the owner takes them.
//!
//! quinn has such a queue too, but does not say when each datagram came.

use bytes::Bytes;
use std::collections::VecDeque;
use std::time::Instant;

type Arrival = (Bytes, Instant);

#[derive(Debug)]
pub(super) struct Arrivals {
    waiting: VecDeque<Arrival>,
    bytes: usize,
    most_bytes: usize,
}

impl Arrivals {
    pub fn new(most_bytes: usize) -> Self {
        Self { waiting: VecDeque::new(), bytes: 0, most_bytes }
    }

    /// Adds a datagram. If too many wait, the oldest go.
    pub fn push(&mut self, datagram: Bytes, arrived: Instant) {
        self.bytes += cost(&datagram);
        self.waiting.push_back((datagram, arrived));
        while self.bytes > self.most_bytes {
            self.pop();
        }
    }

    pub fn pop(&mut self) -> Option<Arrival> {
        self.waiting.pop_front().inspect(|(datagram, _)| self.bytes -= cost(datagram))
    }
}

/// Even an empty datagram takes room.
fn cost(datagram: &Bytes) -> usize {
    datagram.len() + size_of::<Arrival>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_empty_datagrams_pushes_out_the_oldest() {
        let mut arrivals = Arrivals::new(10 * size_of::<Arrival>());
        arrivals.push("first".into(), Instant::now());
        (0..1000).for_each(|_| arrivals.push(Bytes::new(), Instant::now()));
        let left = std::iter::from_fn(|| arrivals.pop()).map(|(datagram, _)| datagram.len());
        assert_eq!(left.collect::<Vec<_>>(), [0; 10]);
    }
}
