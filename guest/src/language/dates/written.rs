//! Reads a date as people write one in a heading, a file's name or a table: always with its year.

use super::period::{full_date, month};
use super::tokens::{number, tokenize};
use crate::text::calendar::WEEKDAYS;
use crate::text::{self, Pattern, listed, pattern};
use jiff::civil::{Date, DateTime, Time};

/// A date is looked for in this much of a text.
const READ_CHARS: usize = 120;

static CLOCK: Pattern = pattern!(r"(\d{1,2}):(\d\d)(:(\d\d))? ?([ap]m)?");

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct WrittenDate {
    pub day: Date,
    /// Nothing but a weekday comes before it.
    pub is_leading: bool,
}

/// The first date in a text. One such as 03/04/2031 is none, since countries differ on which number is the month.
pub fn written_date(text: &str) -> Option<WrittenDate> {
    let folded = text::fold(&text::shorten(text, READ_CHARS)).replace('_', "-");
    let mut tokens = tokenize(&folded);
    // "Jun. 3" and "3-Jun-2025" are read without their marks.
    let is_beside_month = |index: usize| {
        [index.wrapping_sub(1), index + 1].iter().any(|at| tokens.get(*at).is_some_and(|it| month(it).is_some()))
    };
    let is_spare = |(index, token): (usize, &&str)| listed!(*token, "." "-" "/") && is_beside_month(index);
    let mut spare = tokens.iter().enumerate().map(is_spare).collect::<Vec<_>>().into_iter();
    tokens.retain(|_| spare.next() == Some(false));
    (0..tokens.len()).find_map(|start| {
        let day = date_at(&tokens[start..])?;
        Some(WrittenDate { day, is_leading: tokens[..start].iter().all(|token| is_weekday(token)) })
    })
}

fn date_at(tokens: &[&str]) -> Option<Date> {
    let is_a_month = |token: &str| number(token).is_some_and(|value| value <= 12);
    match tokens {
        [first, "/" | "-", second, "/" | "-", ..] if first != second && is_a_month(first) && is_a_month(second) => None,
        // A year such as 去年 depends on when it was written.
        [_, "年", ..] if number(tokens[0]).is_none() => None,
        _ => {
            let (year, month, day) = full_date(tokens, Date::ZERO)?;
            Date::new(year?, month, day?).ok()
        }
    }
}

fn is_weekday(token: &str) -> bool {
    token.len() >= 3 && WEEKDAYS.iter().any(|name| name.starts_with(token))
}

/// Whether a text holds nothing but numbers and the words of a date or a time.
pub fn only_tells_time(text: &str) -> bool {
    let tells_time = |token: &&str| {
        !token.contains(char::is_alphabetic)
            || number(token).is_some()
            || month(token).is_some()
            || is_weekday(token)
            || listed!(*token, "am" "pm" "at" "of" "t" "z" "utc" "gmt")
            || "年月日号周星期天上下午点分".contains(token)
    };
    tokenize(&text::fold(text)).iter().all(tells_time)
}

/// A text that is only a date, with or without a time of day.
pub fn written_time(text: &str) -> Option<DateTime> {
    let day = written_date(text).filter(|_| only_tells_time(text))?.day;
    let folded = text::fold(text);
    let Some(clock) = CLOCK.captures(&folded) else { return Some(day.into()) };
    let part = |index: usize| clock.get(index).and_then(|digits| digits.as_str().parse::<i8>().ok()).unwrap_or(0);
    let hour = match clock.get(5).map(|half| half.as_str() == "pm").or(folded.contains("下午").then_some(true)) {
        Some(is_after_noon) => part(1) % 12 + 12 * i8::from(is_after_noon),
        None => part(1),
    };
    Some(day.to_datetime(Time::new(hour, part(2), part(4), 0).ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_read_however_it_is_written_unless_it_is_ambiguous() {
        let day = |text| written_time(text).map(|time| time.date().to_string());
        for text in [
            "2025/06/03",
            "2025.6.3",
            "3 Jun 2025",
            "Tuesday, June 3rd, 2025",
            "Jun. 3, 2025",
            "03-Jun-2025",
            "2025年6月3日 周二",
            "3.6.2025",
        ] {
            assert_eq!(day(text).as_deref(), Some("2025-06-03"), "{text}");
        }
        for text in ["03/06/2025", "3 June", "去年6月3日", "v1.2.3", "2025-13-03", "Trip on 3 June 2025"] {
            assert_eq!(day(text), None, "{text}");
        }
        assert_eq!(written_time("25/06/2025 2:30 PM").unwrap().to_string(), "2025-06-25T14:30:00");
    }
}
