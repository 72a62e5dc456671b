//! Reads a time of day.

use super::tokens::number;
use crate::text::{Pattern, pattern};
use jiff::civil::Time;

pub static CLOCK: Pattern = pattern!(
    r"\b(?<hour>\d{1,2})(([:.](?<minute>\d\d))? ?(?<half_day>[ap])\.?m\b|:(?<digital>\d\d)\b)",
    r"|(?<chinese_hour>[0-9一二两三四五六七八九十]{1,3})点((?<half>半)|(?<chinese_minute>[0-9一二三四五十]{1,3}))?",
);
static MORNING: Pattern = pattern!(r"\bmorning\b|[明今]早|早[上晨]|上午|凌晨");
static AFTERNOON: Pattern = pattern!(r"\b(afternoon|evening|tonight)\b|[明今傍]晚|晚上|[中下]午");

/// The one time that a folded text names. None if it names several, or leaves open which half of the day it means.
pub fn time_of_day(text: &str) -> Option<Time> {
    let mut found = CLOCK.captures_iter(text);
    let only = found.next().filter(|_| found.next().is_none())?;
    let part = |names: &[&str]| names.iter().find_map(|name| only.name(name)).map(|part| part.as_str());
    let written = part(&["hour", "chinese_hour"])?;
    let hour = number(written)?;
    let minute = part(&["minute", "digital", "chinese_minute"]).and_then(number);
    let minute = minute.unwrap_or(30 * i16::from(only.name("half").is_some()));
    let hour = match part(&["half_day"]) {
        Some(half_day) => hour % 12 + 12 * i16::from(half_day == "p"),
        None if hour >= 12 || written.starts_with('0') || MORNING.is_match(text) => hour,
        None if AFTERNOON.is_match(text) && !(hour == 11 && text.contains("中午")) => hour + 12,
        None => return None,
    };
    Time::new(hour.try_into().ok()?, minute.try_into().ok()?, 0, 0).ok()
}
