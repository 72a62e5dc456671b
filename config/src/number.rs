//! Readers of bounded numbers, for `deserialize_with`.
//!
//! Each also takes a number as text, since that is what OpenClaw makes of a number given as `${VAR}`.

use serde::de::{Deserialize, Deserializer, Error};
use serde_json::Value;
use std::ops::RangeInclusive;

/// A whole number from `MIN` to `MAX`.
pub fn whole<'de, D: Deserializer<'de>, const MIN: u32, const MAX: u32>(deserializer: D) -> Result<u32, D::Error> {
    let number = whole_within(&Value::deserialize(deserializer)?, MIN..=MAX);
    number.ok_or_else(|| Error::custom(format_args!("a whole number from {MIN} to {MAX}")))
}

/// A whole number above 0.
pub fn positive<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    let number = whole_within(&Value::deserialize(deserializer)?, 1..=u32::MAX);
    number.ok_or_else(|| Error::custom("a whole number above 0"))
}

/// A whole number above 0, for a key with no default.
pub fn optional_positive<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    positive(deserializer).map(Some)
}

/// A TCP port, or 0 for any free one.
pub fn port<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u16, D::Error> {
    whole::<D, 0, { u16::MAX as u32 }>(deserializer).map(|port| port as u16)
}

/// A number of hours up to a year, which may have a fraction.
pub fn hours<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let hours = any_number(&Value::deserialize(deserializer)?).filter(|hours| (0.0001..=8760.0).contains(hours));
    hours.ok_or_else(|| Error::custom("a number from 0.0001 to 8760"))
}

fn whole_within(value: &Value, range: RangeInclusive<u32>) -> Option<u32> {
    let number = any_number(value)?;
    let whole = number as u32;
    (f64::from(whole) == number && range.contains(&whole)).then_some(whole)
}

fn any_number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}
