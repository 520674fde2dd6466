//! One of a connection's reliable streams, as the host writes to it.

use bytes::Bytes;
use secondwind_protocol::{Message, codec};
use serde::Serialize;
use std::cell::OnceCell;
use std::ops::Range;

/// A part of a [`Bundle`] that is shorter than this is copied, since sharing it would save little.
const WORTH_SHARING: usize = 4096;

/// A value for many clients. It is encoded once, when it is first sent.
#[derive(Clone, Debug)]
pub struct Shared<T> {
    value: T,
    frame: OnceCell<Vec<u8>>,
}

impl<T: Serialize> Shared<T> {
    pub fn new(value: T) -> Self {
        Self { value, frame: OnceCell::new() }
    }

    pub fn value(&self) -> &T {
        &self.value
    }

    fn frame(&self) -> &[u8] {
        self.frame.get_or_init(|| codec::frame(&self.value))
    }
}

/// Many frames in one buffer. Lanes keep parts of it until they are acknowledged, with no copy.
#[derive(Clone, Debug)]
pub struct Bundle {
    bytes: Bytes,
    /// Where each frame begins, and then where the last one ends.
    starts: Vec<usize>,
}

impl Bundle {
    pub fn new<'a>(values: impl Iterator<Item = &'a Shared<Message>>) -> Self {
        let frames: Vec<_> = values.map(Shared::frame).collect();
        let mut starts = vec![0];
        let mut end = 0;
        for frame in &frames {
            end += frame.len();
            starts.push(end);
        }
        Self { bytes: frames.concat().into(), starts }
    }
}

/// The frames written to a stream. They leave together at the end of the step.
#[derive(Clone, Debug, Default)]
pub struct Lane {
    /// The bytes written since the last step: these pieces, and then `unsent`.
    pieces: Vec<Bytes>,
    unsent: Vec<u8>,
    frames: u32,
}

impl Lane {
    /// Writes something that is for this client alone.
    pub fn send(&mut self, value: &impl Serialize) {
        self.push(&codec::frame(value));
    }

    /// Writes something that other clients get too.
    pub fn share(&mut self, shared: &Shared<impl Serialize>) {
        self.push(shared.frame());
    }

    /// Writes some of the frames of a bundle.
    pub fn share_part(&mut self, bundle: &Bundle, frames: Range<usize>) {
        let (start, end) = (bundle.starts[frames.start], bundle.starts[frames.end]);
        self.frames = self.frames.wrapping_add(frames.len() as u32);
        if end - start < WORTH_SHARING {
            return self.unsent.extend_from_slice(&bundle.bytes[start..end]);
        }
        let earlier = self.take_last_piece();
        self.pieces.extend(earlier.into_iter().chain([bundle.bytes.slice(start..end)]));
    }

    fn push(&mut self, frame: &[u8]) {
        self.unsent.extend_from_slice(frame);
        self.frames = self.frames.wrapping_add(1);
    }

    /// How many frames have ever been written. The count wraps.
    pub fn frames(&self) -> u32 {
        self.frames
    }

    /// The bytes written since the last call, in order.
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
        let value = |number| Shared::new(Message::Forget(EntityId(number)));
        let values: Vec<_> = (0..3000).map(value).collect();
        let bundle = Bundle::new(values.iter());
        let (mut bundled, mut singly) = (Lane::default(), Lane::default());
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
