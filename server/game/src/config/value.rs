//! The values of a world file. Each knows its range, and says so when it is given something else.

use glam::DVec3;
use secondwind_protocol::{Block, BlockPos, Name, Ticks, limits};
use serde::de::{self, Deserializer, IntoDeserializer, Unexpected, Visitor};
use serde::{Deserialize, Serialize, Serializer};
use std::{fmt, marker::PhantomData};

/// A number from `MIN` to `MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Number<const MIN: i64, const MAX: i64>(pub(super) f64);

pub(crate) type Amount = Number<0, 1_000_000>;
pub(crate) type Health = Number<1, 1_000_000>;
pub(crate) type Distance = Number<0, 256>;
pub(crate) type Speed = Number<0, 20>;
pub(crate) type Percent = Number<0, 100>;

/// A whole number from `MIN` to `MAX`. `60.0` is as good as `60`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Whole<const MIN: i64, const MAX: i64>(pub(super) i64);

pub(crate) type Count = Whole<0, 1_000_000>;
/// Whole numbers up to this are exact in JSON, whoever reads it.
pub(crate) type Seed = Whole<0, { (1 << 53) - 1 }>;

/// A time, written in seconds and rounded to ticks once.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Seconds(Ticks);
pub(super) const MOST_SECONDS: i64 = 1_000_000;

/// A position, as `[x, y, z]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(expecting = "a position, as [x, y, z]")]
pub(crate) struct Point(Coordinate, Coordinate, Coordinate);
type Coordinate = Number<-1_000_000, 1_000_000>;

/// A block's cell, as `[x, y, z]` in whole numbers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(expecting = "a cell, as [x, y, z]")]
pub(crate) struct Cell(Index, Index, Index);
type Index = Whole<-1_000_000, 1_000_000>;

/// A name that is fit to stand in a command and a state path.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Id(Name);

/// A block that a world may be built of.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Block")]
pub(crate) struct Material(Block);

/// A value, or the word `"none"`: TOML has no other way to unset what a preset has set.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct OrNone<T>(Option<T>);

impl<const MIN: i64, const MAX: i64> Number<MIN, MAX> {
    pub(super) fn new<const N: i64>() -> Self {
        Self(N as f64)
    }

    pub fn get(self) -> f64 {
        self.0
    }
}

impl<const MAX: i64> Default for Number<0, MAX> {
    fn default() -> Self {
        Self(0.0)
    }
}

impl<const MAX: i64> Default for Whole<0, MAX> {
    fn default() -> Self {
        Self(0)
    }
}

impl<T> Default for OrNone<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl Percent {
    /// From 0 to 1.
    pub fn share(self) -> f64 {
        self.0 / 100.0
    }

    /// This share of `whole`, with no rounding error where the result is a whole number.
    pub fn of(self, whole: f64) -> f64 {
        whole * self.0 / 100.0
    }
}

impl<const MIN: i64, const MAX: i64> Whole<MIN, MAX> {
    pub(super) fn new<const N: i64>() -> Self {
        Self(N)
    }

    pub fn get(self) -> u32 {
        self.0 as u32
    }

    pub fn signed(self) -> i32 {
        self.0 as i32
    }
}

impl Seed {
    pub fn bits(self) -> u64 {
        self.0 as u64
    }
}

impl Seconds {
    pub(super) fn new<const SECONDS: u32>() -> Self {
        Self(Ticks::from_seconds(SECONDS.into()))
    }

    pub fn ticks(self) -> Ticks {
        self.0
    }

    /// `None` for 0, which keys use to mean that there is no such timer.
    pub fn nonzero(self) -> Option<Ticks> {
        Some(self.0).filter(|&ticks| ticks > Ticks::ZERO)
    }
}

impl Point {
    pub fn get(self) -> DVec3 {
        DVec3::new(self.0.get(), self.1.get(), self.2.get())
    }
}

impl Cell {
    pub fn get(self) -> BlockPos {
        BlockPos::new(self.0.signed(), self.1.signed(), self.2.signed())
    }
}

impl Id {
    pub fn get(&self) -> &Name {
        &self.0
    }
}

impl std::borrow::Borrow<str> for Id {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Id {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        limits::check_name(&name).map(|()| Id(name.into()))
    }
}

impl Material {
    pub fn get(self) -> Block {
        self.0
    }
}

impl TryFrom<Block> for Material {
    type Error = &'static str;

    fn try_from(block: Block) -> Result<Self, Self::Error> {
        (block != Block::Gravestone).then_some(Self(block)).ok_or("only a down makes a gravestone")
    }
}

impl<T> OrNone<T> {
    pub fn get(&self) -> Option<&T> {
        self.0.as_ref()
    }
}

/// Reads a number of the kind `what`, within bounds.
struct Bounds {
    what: &'static str,
    min: i64,
    max: i64,
    whole: bool,
}

impl Visitor<'_> for Bounds {
    type Value = f64;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} from {} to {}", self.what, self.min, self.max)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<f64, E> {
        let within = (self.min as f64..=self.max as f64).contains(&value);
        if within && (!self.whole || value.fract() == 0.0) {
            return Ok(value);
        }
        Err(E::invalid_value(Unexpected::Other(&value.to_string()), &self))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<f64, E> {
        self.visit_f64(value as f64)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<f64, E> {
        self.visit_f64(value as f64)
    }
}

impl<'de, const MIN: i64, const MAX: i64> Deserialize<'de> for Number<MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_f64(Bounds { what: "a number", min: MIN, max: MAX, whole: false })
            .map(Self)
    }
}

impl<'de, const MIN: i64, const MAX: i64> Deserialize<'de> for Whole<MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let bounds = Bounds { what: "a whole number", min: MIN, max: MAX, whole: true };
        from.deserialize_f64(bounds).map(|value| Self(value as i64))
    }
}

impl<'de> Deserialize<'de> for Seconds {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let bounds =
            Bounds { what: "a number of seconds", min: 0, max: MOST_SECONDS, whole: false };
        let seconds = from.deserialize_f64(bounds)?;
        // A very short time must not round to 0, which would switch its timer off.
        Ok(Self(Ticks::from_seconds(seconds).max(Ticks((seconds > 0.0).into()))))
    }
}

impl Serialize for Seconds {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_f64(self.0.seconds())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for OrNone<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(NoneOr(PhantomData)).map(OrNone)
    }
}

struct NoneOr<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for NoneOr<T> {
    type Value = Option<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("\"none\", or else a name in quotes or a position as [x, y, z]")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        (text != "none").then(|| T::deserialize(text.into_deserializer())).transpose()
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        T::deserialize(de::value::SeqAccessDeserializer::new(list)).map(Some)
    }
}
