//! One of a connection's reliable streams, as the host writes to it.
//!
//! The host works in the latest version's terms. A frame becomes an older client's only here.

use bytes::Bytes;
use secondwind_protocol::{Column, Message, TerrainUpdate, Version};
use std::cell::OnceCell;

/// What goes on a lane.
pub(super) trait Outgoing {
    /// Its frame for a client of this version, unless that version has nothing like it.
    fn frame(&self, version: Version) -> Option<Vec<u8>>;
}

impl Outgoing for Message {
    fn frame(&self, version: Version) -> Option<Vec<u8>> {
        match version {
            Version::V1 => Some(version.frame(&*self.in_version_1()?)),
            _ => Some(version.frame(self)),
        }
    }
}

impl Outgoing for TerrainUpdate {
    fn frame(&self, version: Version) -> Option<Vec<u8>> {
        match self {
            Self::Column(at, bytes) if version != Version::LATEST => {
                let column = Column::decompress_for(Version::LATEST, bytes).ok()?;
                Some(version.frame(&Self::Column(*at, column.compress_for(version))))
            }
            _ => Some(version.frame(self)),
        }
    }
}

/// Something for many clients. It is encoded once for each version that it is sent in.
#[derive(Debug)]
pub(super) struct Shared<T> {
    value: T,
    frames: [OnceCell<Option<Vec<u8>>>; Version::LATEST as usize],
}

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self { value, frames: Default::default() }
    }

    pub fn value(&self) -> &T {
        &self.value
    }
}

/// The frames written to a stream. They leave together at the end of the step.
#[derive(Debug)]
pub(super) struct Lane {
    version: Version,
    unsent: Vec<u8>,
    frames: u32,
}

impl Lane {
    pub fn new(version: Version) -> Self {
        Self { version, unsent: Vec::new(), frames: 0 }
    }

    pub fn version(&self) -> Version {
        self.version
    }

    /// Writes something that is for this client alone.
    pub fn send(&mut self, value: &impl Outgoing) {
        self.push(value.frame(self.version).as_deref());
    }

    /// Writes something that other clients get too.
    pub fn share(&mut self, shared: &Shared<impl Outgoing>) {
        let frame = &shared.frames[self.version as usize - 1];
        self.push(frame.get_or_init(|| shared.value.frame(self.version)).as_deref());
    }

    fn push(&mut self, frame: Option<&[u8]>) {
        if let Some(frame) = frame {
            self.unsent.extend_from_slice(frame);
            self.frames = self.frames.wrapping_add(1);
        }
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
