//! One of a connection's reliable streams, as the host writes to it.
//!
//! The host works in the latest version's terms. A frame becomes an older client's only here.

use bytes::Bytes;
use secondwind_protocol::{Column, Message, TerrainUpdate, Version};
use std::cell::OnceCell;
use std::ops::Range;

/// A part of a [`Bundle`] that is shorter than this is copied, since sharing it would save little.
const WORTH_SHARING: usize = 4096;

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

impl<T: Outgoing> Shared<T> {
    fn frame(&self, version: Version) -> Option<&[u8]> {
        self.frames[version as usize - 1].get_or_init(|| self.value.frame(version)).as_deref()
    }
}

/// Many frames in one buffer. Lanes keep parts of it until they are acknowledged, with no copy.
#[derive(Debug)]
pub(super) struct Bundle {
    bytes: Bytes,
    /// Before each value and after the last: how many bytes there have been, and how many frames.
    marks: Vec<(usize, u32)>,
}

impl Bundle {
    pub fn new<'a>(values: impl Iterator<Item = &'a Shared<Message>>, version: Version) -> Self {
        let frames: Vec<_> = values.map(|value| value.frame(version)).collect();
        let mut bytes = Vec::with_capacity(frames.iter().flatten().map(|frame| frame.len()).sum());
        let (mut marks, mut count) = (vec![(0, 0)], 0);
        for frame in frames {
            bytes.extend_from_slice(frame.unwrap_or_default());
            count += u32::from(frame.is_some());
            marks.push((bytes.len(), count));
        }
        Self { bytes: bytes.into(), marks }
    }
}

/// The frames written to a stream. They leave together at the end of the step.
#[derive(Debug)]
pub(super) struct Lane {
    version: Version,
    /// What has been written since the last step: these pieces, and then `unsent`.
    pieces: Vec<Bytes>,
    unsent: Vec<u8>,
    frames: u32,
}

impl Lane {
    pub fn new(version: Version) -> Self {
        Self { version, pieces: Vec::new(), unsent: Vec::new(), frames: 0 }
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
        self.push(shared.frame(self.version));
    }

    /// Writes some of the values of a bundle that was made for this lane's version.
    pub fn share_part(&mut self, bundle: &Bundle, values: Range<usize>) {
        let (start, frames_before) = bundle.marks[values.start];
        let (end, frames_after) = bundle.marks[values.end];
        self.frames = self.frames.wrapping_add(frames_after - frames_before);
        if end - start < WORTH_SHARING {
            return self.unsent.extend_from_slice(&bundle.bytes[start..end]);
        }
        let earlier = self.take_last_piece();
        self.pieces.extend(earlier.into_iter().chain([bundle.bytes.slice(start..end)]));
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

    /// What has been written since the last call, in order.
    pub fn take_unsent(&mut self) -> impl Iterator<Item = Bytes> + use<> {
        std::mem::take(&mut self.pieces).into_iter().chain(self.take_last_piece())
    }

    fn take_last_piece(&mut self) -> Option<Bytes> {
        (!self.unsent.is_empty()).then(|| std::mem::take(&mut self.unsent).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use secondwind_protocol::EntityId;

    #[test]
    fn parts_of_a_bundle_are_the_same_frames_as_their_values_one_by_one() {
        // Version 1 has no frame for every third.
        let value = |number| match number % 3 {
            0 => Message::Following(None),
            _ => Message::Forget(EntityId(number)),
        };
        let values: Vec<_> = (0..3000).map(|number| Shared::new(value(number))).collect();
        for version in [Version::V1, Version::V2] {
            let bundle = Bundle::new(values.iter(), version);
            let (mut bundled, mut singly) = (Lane::new(version), Lane::new(version));
            for part in [0..2, 2..1500, 1501..1502, 1600..3000, 7..9] {
                bundled.share_part(&bundle, part.clone());
                values[part].iter().for_each(|value| singly.share(value));
            }
            let pieces: Vec<_> = bundled.take_unsent().collect();
            assert_eq!(pieces.len(), 5);
            assert_eq!(pieces.concat(), singly.take_unsent().collect::<Vec<_>>().concat());
            assert_eq!(bundled.frames(), singly.frames());
        }
    }
}
