//! How well a bot plays.

use crate::wire::Ticks;
use serde::{Deserialize, Serialize};
use std::str::FromStr;

/// How quickly a bot reacts and how well it aims. Its tactics are the same at every skill.
///
/// It is written `weak`, `normal` or `strong`, or as seconds and degrees, such as `0.4/2.5`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Skill {
    reaction_seconds: f64,
    aim_degrees: f64,
}

/// Why text is not a [`Skill`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "`{}` is not a skill: one is weak, normal, strong, or SECONDS/DEGREES, \
     for a reaction of 0 to {SLOWEST} s and an aim that is off by 0 to {WIDEST} degrees",
    .0.escape_debug()
)]
pub struct ParseSkillError(String);

const SLOWEST: f64 = 10.0;
const WIDEST: f64 = 45.0;

impl Skill {
    /// Reacts in 0.7 s, with an aim that is off by up to 2.5°.
    pub const WEAK: Self = Self { reaction_seconds: 0.7, aim_degrees: 2.5 };
    /// Reacts in 0.25 s, with an aim that is off by up to 1.4°.
    pub const NORMAL: Self = Self { reaction_seconds: 0.25, aim_degrees: 1.4 };
    /// Reacts in 0.1 s, with an aim that is off by up to 0.5°.
    pub const STRONG: Self = Self { reaction_seconds: 0.1, aim_degrees: 0.5 };

    /// The wait before a bot attacks a new target, or sets off to a teammate who has gone down.
    pub fn reaction(self) -> Ticks {
        Ticks::from_seconds(self.reaction_seconds)
    }

    /// How far a shot may stray from its target along each axis, for each block of distance.
    pub fn stray(self) -> f64 {
        self.aim_degrees.to_radians()
    }
}

impl FromStr for Skill {
    type Err = ParseSkillError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let within = |text: &str, most| text.parse().ok().filter(|n| (0.0..=most).contains(n));
        let numbers = || {
            let (seconds, degrees) = text.split_once('/')?;
            Some(Self {
                reaction_seconds: within(seconds, SLOWEST)?,
                aim_degrees: within(degrees, WIDEST)?,
            })
        };
        match text {
            "weak" => Ok(Self::WEAK),
            "normal" => Ok(Self::NORMAL),
            "strong" => Ok(Self::STRONG),
            _ => numbers().ok_or_else(|| ParseSkillError(text.into())),
        }
    }
}

impl TryFrom<String> for Skill {
    type Error = ParseSkillError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Skill> for String {
    fn from(skill: Skill) -> Self {
        format!("{}/{}", skill.reaction_seconds, skill.aim_degrees)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_skill_is_a_word_or_two_numbers_in_range() {
        assert_eq!("0.7/2.5".parse(), Ok(Skill::WEAK));
        assert_eq!("strong".parse(), Ok(Skill::STRONG));
        for text in ["", "good", "1", "-1/2", "1/46", "nan/1", "1/2/3"] {
            assert!(text.parse::<Skill>().is_err(), "{text}");
        }
    }
}
