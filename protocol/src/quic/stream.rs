//! Reads and writes QUIC streams by polling, with no task of their own.

use bytes::Bytes;
use quinn::{RecvStream, SendStream};
use std::collections::VecDeque;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};

/// A stream, and the bytes that it has had no room for yet.
#[derive(Debug)]
pub(super) struct Outgoing {
    stream: SendStream,
    backlog: VecDeque<Bytes>,
}

impl Outgoing {
    pub fn new(stream: SendStream) -> Self {
        Self { stream, backlog: VecDeque::new() }
    }

    /// Queues `bytes` for the next flush.
    pub fn push(&mut self, bytes: Bytes) {
        self.backlog.push_back(bytes);
    }

    /// Writes what there is room for, and returns how many bytes still wait.
    pub fn flush(&mut self) -> usize {
        while !self.backlog.is_empty() {
            let written = poll_once(self.stream.write_chunks(self.backlog.make_contiguous()));
            let Some(Ok(written)) = written else { break };
            self.backlog.drain(..written.chunks);
        }
        self.backlog.iter().map(Bytes::len).sum()
    }
}

/// A stream that is read only when it has something. On most ticks it has not.
#[derive(Debug)]
pub(super) struct Incoming {
    stream: RecvStream,
    woken: Arc<WakeFlag>,
}

/// A waker that only notes that it was woken.
#[derive(Debug)]
struct WakeFlag(AtomicBool);

impl Wake for WakeFlag {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Release);
    }
}

impl Incoming {
    pub fn new(stream: RecvStream) -> Self {
        Self { stream, woken: Arc::new(WakeFlag(true.into())) }
    }

    /// Hands over all that has arrived since the last call.
    pub fn read(&mut self, mut deliver: impl FnMut(Bytes)) {
        if self.woken.0.swap(false, Ordering::Acquire) {
            let waker = Waker::from(self.woken.clone());
            let mut context = Context::from_waker(&waker);
            while let Poll::Ready(Ok(Some(chunk))) =
                pin!(self.stream.read_chunk(usize::MAX, true)).poll(&mut context)
            {
                deliver(chunk.bytes);
            }
        }
    }
}

/// The result of `future` if it is ready at once. quinn's reads and writes are safe to cancel.
pub(super) fn poll_once<T>(future: impl Future<Output = T>) -> Option<T> {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => Some(value),
        Poll::Pending => None,
    }
}
