//! Instants and time zones.

use crate::api::{Fault, Result};
use jiff::ZonedDateTime;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use mymem_messages as messages;
use std::fmt;
use std::str::FromStr;

/// Milliseconds since 1970 UTC, written as RFC 3339.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp(pub i64);

impl Timestamp {
    pub const SECOND: i64 = 1000;
    pub const MINUTE: i64 = 60 * Self::SECOND;
    pub const HOUR: i64 = 60 * Self::MINUTE;
    pub const DAY: i64 = 24 * Self::HOUR;

    pub fn plus(self, milliseconds: i64) -> Self {
        Self(self.0.saturating_add(milliseconds))
    }

    /// Whether another time is so far ahead of this one that one of the two clocks was wrong.
    pub fn is_behind(self, other: Self) -> bool {
        other > self.plus(10 * Self::MINUTE)
    }

    fn to_jiff(self) -> jiff::Timestamp {
        jiff::Timestamp::from_millisecond(self.0).unwrap_or(jiff::Timestamp::UNIX_EPOCH)
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_jiff().fmt(formatter)
    }
}

impl FromStr for Timestamp {
    type Err = jiff::Error;

    fn from_str(text: &str) -> std::result::Result<Self, jiff::Error> {
        text.parse::<jiff::Timestamp>().map(|timestamp| Self(timestamp.as_millisecond()))
    }
}

super::serde_as_text!(Timestamp);

/// A user's time zone, with the name that it was given by.
#[derive(Debug, Clone)]
pub struct Zone {
    name: String,
    rules: TimeZone,
}

impl Zone {
    pub fn utc() -> Self {
        Self { name: "UTC".into(), rules: TimeZone::UTC }
    }

    /// Reads an IANA name, or an offset such as `+08:00` or `UTC-6`. The default is UTC.
    pub fn parse(name: Option<&str>) -> Result<Self> {
        let name = name.map(str::trim).filter(|name| !name.is_empty()).unwrap_or("UTC");
        let rules = if name == "UTC" { Some(TimeZone::UTC) } else { offset(name).or_else(|| TimeZone::get(name).ok()) };
        let unknown = || Fault::Invalid(format!("zone {name:?} is neither a name like Asia/Shanghai nor an offset"));
        Ok(Self { name: name.to_owned(), rules: rules.ok_or_else(unknown)? })
    }

    pub fn local(&self, moment: Timestamp) -> ZonedDateTime {
        moment.to_jiff().to_zoned_datetime(self.rules.clone())
    }

    pub fn date(&self, moment: Timestamp) -> Date {
        self.local(moment).date()
    }

    /// The instant at which clocks here show a time.
    pub fn moment(&self, local: DateTime) -> Option<Timestamp> {
        local.to_zoned_datetime(self.rules.clone()).ok().map(|zoned| Timestamp(zoned.timestamp().as_millisecond()))
    }

    /// RFC 3339 with this zone's offset, so that it begins with the local date.
    pub fn write(&self, moment: Timestamp) -> String {
        let offset = self.local(moment).offset();
        if offset.seconds() == 0 {
            moment.to_string()
        } else {
            moment.to_jiff().display_with_offset(offset).to_string()
        }
    }

    /// The days of a range here, in milliseconds.
    pub fn span(&self, days: &std::ops::Range<Date>) -> Option<std::ops::Range<i64>> {
        let midnight = |date: Date| Some(self.moment(date.at(0, 0, 0, 0))?.0);
        Some(midnight(days.start)?..midnight(days.end)?)
    }

    /// Reads a time from a request. With no offset it is local; a date alone is the start of that day.
    pub fn read(&self, name: &str, text: &str) -> Result<Timestamp> {
        let text = text.trim();
        text.parse().ok().or_else(|| epoch(text)).or_else(|| self.moment(text.parse().ok()?)).ok_or_else(|| {
            let shown: String = text.chars().take(60).collect();
            Fault::Invalid(messages::not_a_time(name, format_args!("{shown:?}")))
        })
    }
}

/// Seconds or milliseconds since 1970. The two ranges do not meet between 1973 and 5138.
fn epoch(digits: &str) -> Option<Timestamp> {
    match digits.parse().ok()? {
        seconds @ 100_000_000..100_000_000_000 => Some(Timestamp(seconds * Timestamp::SECOND)),
        milliseconds @ 100_000_000_000..100_000_000_000_000 => Some(Timestamp(milliseconds)),
        _ => None,
    }
}

fn offset(name: &str) -> Option<TimeZone> {
    let signed = name.strip_prefix("UTC").or(name.strip_prefix("GMT")).unwrap_or(name);
    let (sign, clock) = signed.split_at_checked(1)?;
    let (hours, minutes) = clock.split_once(':').unwrap_or((clock, "0"));
    let seconds = 3600 * i32::from(hours.parse::<u8>().ok()?) + 60 * i32::from(minutes.parse::<u8>().ok()?);
    let seconds = match sign {
        "+" => seconds,
        "-" => -seconds,
        _ => return None,
    };
    jiff::tz::Offset::from_seconds(seconds).ok().map(TimeZone::fixed)
}

impl fmt::Display for Zone {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name)
    }
}

impl FromStr for Zone {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        Self::parse(Some(text)).map_err(|fault| fault.cause().to_owned())
    }
}

super::serde_as_text!(Zone);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_with_no_offset_is_local() {
        let read = |zone, text| Zone::parse(Some(zone)).unwrap().read("at", text).unwrap().to_string();
        assert_eq!(read("Asia/Shanghai", "2026-03-01"), "2026-02-28T16:00:00Z");
        assert_eq!(read("UTC-6", "2026-03-01 23:30"), "2026-03-02T05:30:00Z");
        assert_eq!(read("+05:30", "2026-03-01T09:00:00Z"), "2026-03-01T09:00:00Z");
    }

    #[test]
    fn nonsense_is_named() {
        assert!(Zone::parse(Some("Mars/Olympus")).unwrap_err().cause().contains("Mars/Olympus"));
        let fault = Zone::parse(None).unwrap().read("asOf", "01/02/2026").unwrap_err();
        assert!(fault.cause().starts_with("asOf must be a time"));
    }
}
