//! The kinds of value that a command's arguments take.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::str::FromStr;
use std::time::Duration;

/// One of an enum's words. Any other word is refused with the list of them.
pub(super) fn word<T>() -> impl TypedValueParser<Value = T>
where
    T: strum::VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|word| word.parse())
}

pub(super) fn on_or_off() -> impl TypedValueParser<Value = bool> {
    PossibleValuesParser::new(["on", "off"]).map(|word| word == "on")
}

/// Text that passes `check`, such as a name or a match's code.
pub(super) fn checked(
    check: fn(&str) -> Result<(), String>,
) -> impl TypedValueParser<Value = String> {
    move |text: &str| check(text).map(|()| text.to_owned())
}

pub(super) fn coordinate(text: &str) -> Result<f64, &'static str> {
    match text.parse::<f64>() {
        Ok(value) if value.is_finite() => Ok(value),
        _ => Err("it must be a number"),
    }
}

/// A length of real time.
pub(super) fn duration(text: &str) -> Result<Duration, &'static str> {
    match humantime::parse_duration(text) {
        Ok(duration) if duration.as_secs() > 0 => Ok(duration),
        _ => Err("it must be a second or more, with a unit, such as 30m, 12h or 7d"),
    }
}

/// How long a link is held up, in seconds.
pub(super) fn stall(text: &str) -> Result<Duration, &'static str> {
    match text.parse() {
        Ok(seconds) if (0.0..=60.0).contains(&seconds) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err("it must be a number of seconds, from 0 to 60"),
    }
}

pub(super) fn player_and_input(text: &str) -> Result<(String, u32), &'static str> {
    let read =
        text.split_once('=').and_then(|(name, input)| Some((name.into(), input.parse().ok()?)));
    read.ok_or("it must be a name and a number, such as ana=17")
}

/// An amount of health.
pub(super) fn amount(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(value) if (0.0..=1e9).contains(&value) => Ok(value),
        _ => Err("it must be from 0 to 1000000000"),
    }
}
