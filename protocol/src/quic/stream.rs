//! The two directions of a lane that is a QUIC stream.

use bytes::Bytes;
use quinn_proto::{Connection, StreamId};
use std::collections::VecDeque;

/// A stream that this end writes, and the bytes that it has had no room for yet.
#[derive(Debug, Default)]
pub(super) struct Outgoing {
    /// `None` until the stream has been opened.
    pub id: Option<StreamId>,
    backlog: VecDeque<Bytes>,
    backlog_bytes: usize,
}

impl Outgoing {
    /// Queues `bytes` for the next flush.
    pub fn push(&mut self, bytes: Bytes) {
        if !bytes.is_empty() {
            self.backlog_bytes += bytes.len();
            self.backlog.push_back(bytes);
        }
    }

    /// Writes what there is room for, and returns how many bytes still wait.
    pub fn flush(&mut self, quic: &mut Connection) -> usize {
        while self.backlog_bytes > 0
            && let Some(id) = self.id
            && let Ok(written) = quic.send_stream(id).write_chunks(self.backlog.make_contiguous())
            && written.bytes > 0
        {
            self.backlog.drain(..written.chunks);
            self.backlog_bytes -= written.bytes;
        }
        self.backlog_bytes
    }
}

/// Delivers the bytes that have arrived on a stream. Returns whether the peer must be told that it
/// may send more.
pub(super) fn read(quic: &mut Connection, id: StreamId, mut deliver: impl FnMut(Bytes)) -> bool {
    let mut stream = quic.recv_stream(id);
    // A stream that the peer has ended or reset has nothing more. Silence then ends the connection.
    let Ok(mut chunks) = stream.read(true) else { return false };
    while let Ok(Some(chunk)) = chunks.next(usize::MAX) {
        deliver(chunk.bytes);
    }
    chunks.finalize().should_transmit()
}
