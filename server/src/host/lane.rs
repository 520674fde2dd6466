//! One of a connection's reliable streams, as the host writes to it.

use bytes::Bytes;
use secondwind_protocol::codec;
use serde::Serialize;

/// The frames written to a stream. They leave together at the end of the step.
#[derive(Debug, Default)]
pub(super) struct Lane {
    unsent: Vec<u8>,
    frames: u32,
}

impl Lane {
    /// Encodes and writes a message that is for this client alone.
    pub fn send(&mut self, message: &impl Serialize) {
        self.push(&codec::frame(message));
    }

    /// Writes a frame that was encoded once for many clients.
    pub fn push(&mut self, frame: &[u8]) {
        self.unsent.extend_from_slice(frame);
        self.frames = self.frames.wrapping_add(1);
    }

    /// How many frames have ever been written. The count wraps.
    pub fn frames(&self) -> u32 {
        self.frames
    }

    /// What has been written since the last call, if anything has.
    pub fn take_unsent(&mut self) -> Option<Bytes> {
        if self.unsent.is_empty() {
            return None;
        }
        Some(std::mem::take(&mut self.unsent).into())
    }
}
