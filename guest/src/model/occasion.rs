//! When something happens, as opposed to when it was said.

use jiff::ToSpan;
use jiff::civil::{Date, Time};
use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;
use std::str::FromStr;

/// A day or a span of days, which may repeat. It has no zone, like iCalendar's floating time: "Friday at three" is
/// Friday at three wherever it is read.
///
/// Its text is an ISO 8601 date, date and time, or interval, and then any repeat: `2031-03-07T15:00 weekly`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Occasion {
    /// The first day on which it happens.
    pub day: Date,
    pub time: Option<Time>,
    /// How many more days it lasts.
    pub extra_days: u16,
    pub repeats: Option<Repeat>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Repeat {
    Weekly,
    Monthly,
    Yearly,
}

impl Repeat {
    pub fn name(self) -> &'static str {
        ["weekly", "monthly", "yearly"][self as usize]
    }

    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Weekly, Self::Monthly, Self::Yearly].into_iter().find(|repeat| repeat.name().eq_ignore_ascii_case(name))
    }
}

impl Occasion {
    /// Enough for each day of a week.
    pub const MAX_PER_FACT: usize = 7;
    const MAX_EXTRA_DAYS: u16 = 366;

    pub fn on(day: Date) -> Self {
        Self { day, time: None, extra_days: 0, repeats: None }
    }

    /// None if the last day is before the first, or over a year after it.
    pub fn until(self, last_day: Date) -> Option<Self> {
        let extra_days = u16::try_from((last_day - self.day).get_days()).ok()?;
        (extra_days <= Self::MAX_EXTRA_DAYS).then_some(Self { extra_days, ..self })
    }

    pub fn last_day(&self) -> Date {
        self.day.saturating_add(i32::from(self.extra_days).days())
    }

    /// Each time that it happens, if that touches some days. The 31st falls on the last day of a shorter month.
    pub fn within(self, days: &Range<Date>) -> impl Iterator<Item = Self> {
        let (days_apart, span): (i32, fn(i32) -> jiff::Span) = match self.repeats {
            None | Some(Repeat::Weekly) => (7, ToSpan::weeks),
            Some(Repeat::Monthly) => (31, ToSpan::months),
            Some(Repeat::Yearly) => (366, ToSpan::years),
        };
        let passed = (days.start - self.last_day()).get_days().max(0) / days_apart;
        let steps = if self.repeats.is_some() { passed..i32::MAX } else { 0..1 };
        let Range { start, end } = *days;
        steps
            .map_while(move |step| Some(Self { day: self.day.checked_add(span(step)).ok()?, ..self }))
            .take_while(move |occasion| occasion.day < end)
            .filter(move |occasion| occasion.last_day() >= start)
    }

    /// The buckets under which the index lists it, one for each of its days.
    pub fn buckets(&self) -> impl Iterator<Item = String> + use<> {
        let repeats = self.repeats;
        self.day.series(1.day()).take(usize::from(self.extra_days) + 1).map(move |day| bucket(day, repeats))
    }

    /// The buckets that hold every occasion of some days.
    pub fn buckets_of(days: &Range<Date>) -> BTreeSet<String> {
        let repeats = [None, Some(Repeat::Weekly), Some(Repeat::Monthly), Some(Repeat::Yearly)];
        let each_day = days.start.series(1.day()).take_while(|day| *day < days.end);
        each_day.flat_map(|day| repeats.map(|repeats| bucket(day, repeats))).collect()
    }
}

/// The last days of a month share a bucket, since a repeat may move among them.
fn bucket(day: Date, repeats: Option<Repeat>) -> String {
    let of_month = day.day().min(28);
    match repeats {
        None => day.to_string(),
        Some(Repeat::Weekly) => format!("weekly {}", day.weekday().to_monday_zero_offset()),
        Some(Repeat::Monthly) => format!("monthly {of_month}"),
        Some(Repeat::Yearly) => format!("yearly {} {of_month}", day.month()),
    }
}

impl fmt::Display for Occasion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = self.time.map(|time| time.strftime("T%H:%M").to_string());
        let end = (self.extra_days > 0).then(|| format!("/{}", self.last_day()));
        let repeat = self.repeats.map(|repeat| format!(" {}", repeat.name()));
        write!(formatter, "{}{}", self.day, [time, end, repeat].into_iter().flatten().collect::<String>())
    }
}

impl FromStr for Occasion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let read = || {
            let repeating = text.rsplit_once(' ').and_then(|(when, name)| Some((when, Repeat::from_name(name)?)));
            let when = repeating.map_or(text, |(when, _)| when);
            let (start, end) = when.split_once('/').unwrap_or((when, when));
            let has_time = start.contains(':');
            let time = if has_time { Some(start.parse().ok()?) } else { None };
            let repeats = repeating.map(|(_, repeat)| repeat);
            Self { time, repeats, ..Self::on(start.parse().ok()?) }.until(end.parse().ok()?)
        };
        read().ok_or_else(|| format!("{text:?} is no date, time or span of days"))
    }
}

super::serde_as_text!(Occasion);

#[cfg(test)]
mod tests {
    use super::*;

    fn days(occasion: &str, first: &str, end: &str) -> Vec<String> {
        let period = first.parse().unwrap()..end.parse().unwrap();
        occasion.parse::<Occasion>().unwrap().within(&period).map(|it| it.day.to_string()).collect()
    }

    #[test]
    fn its_text_is_read_back() {
        for text in ["2031-03-07", "2031-03-07T15:00 weekly", "2031-03-07/2031-03-09", "2028-02-29 yearly"] {
            assert_eq!(text.parse::<Occasion>().unwrap().to_string(), text);
        }
        for text in ["Friday", "2031-03-07 daily", "2031-03-07/2031-03-01", "2031-02-30", ""] {
            assert!(text.parse::<Occasion>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_repeat_falls_on_each_of_its_days_from_the_first() {
        assert_eq!(days("2031-03-04 weekly", "2031-02-01", "2031-03-13"), ["2031-03-04", "2031-03-11"]);
        assert_eq!(days("1961-06-12 yearly", "2031-06-12", "2031-06-13"), ["2031-06-12"]);
        assert_eq!(days("2028-02-29 yearly", "2031-02-01", "2032-04-01"), ["2031-02-28", "2032-02-29"]);
        assert_eq!(days("2031-01-31 monthly", "2031-02-01", "2031-04-01"), ["2031-02-28", "2031-03-31"]);
    }

    #[test]
    fn a_span_touches_each_of_its_days() {
        assert_eq!(days("2031-03-01/2031-03-09", "2031-03-09", "2031-03-12"), ["2031-03-01"]);
        assert_eq!(days("2031-03-01/2031-03-09", "2031-03-10", "2031-03-12"), [""; 0]);
    }
}
