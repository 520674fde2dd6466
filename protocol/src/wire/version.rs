//! The versions of the protocol, and the bytes that each has for a value.

use super::codec::{self, DecodeError, Layout, Reader, Writer};
use serde::{Serialize, de::DeserializeOwned};

/// A version of the protocol. A client names one in its hello, and the server speaks them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Version {
    /// Flat values, which cannot grow.
    V1 = 1,
    /// Records, which can.
    V2 = 2,
}

impl Version {
    /// The one that new clients should speak.
    pub const LATEST: Version = Version::V2;

    /// The version with this number, if this build speaks it.
    pub fn from_number(number: u32) -> Option<Self> {
        [Self::V1, Self::V2].into_iter().find(|version| version.number() == number)
    }

    /// What a hello calls it.
    pub fn number(self) -> u32 {
        self as u32
    }

    /// Adds the bytes of `value` to `out`. Version 1 gets the nearest to a word that it lacks.
    pub fn append<T: Serialize>(self, out: &mut Vec<u8>, value: &T) {
        match self {
            Self::V1 => Writer::for_version_1(out).put(value),
            Self::V2 => Writer::new(out, Layout::Records).put(value),
        }
    }

    /// The bytes of `value`.
    pub fn encode<T: Serialize>(self, value: &T) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(codec::USUAL_BYTES);
        self.append(&mut bytes, value);
        bytes
    }

    /// `value` as one frame of a stream.
    pub fn frame<T: Serialize>(self, value: &T) -> Vec<u8> {
        codec::framed(|out| self.append(out, value))
    }

    /// Reads a frame or a datagram. `None` is something that a newer peer has added: skip it.
    pub fn decode<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<Option<T>, DecodeError> {
        let read = match self {
            Self::V1 => codec::decode(bytes),
            Self::V2 => T::deserialize(&mut Reader::new(bytes, Layout::Records)),
        };
        match read {
            Ok(value) => Ok(Some(value)),
            Err(DecodeError::Unknown { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }
}
