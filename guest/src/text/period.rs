//! Reads the stretch of time that a query names: "last week", "in May 2023", "上个月".

use super::words::listed;
use super::{fold, is_cjk};
use jiff::civil::Date;
use jiff::{Span, ToSpan};
use std::ops::Range;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const NUMBERS: [&str; 12] =
    ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];
/// A date with no year stands for that date in each of this many years.
const YEARS_BACK: i16 = 30;

/// Ranges of days, in rising order.
pub type Days = Vec<Range<Date>>;

#[derive(Clone, Copy)]
enum Unit {
    Day,
    Week,
    Month,
    Year,
}

/// The days that a text names, if any. A calendar date wins over a relative one.
pub fn named_days(text: &str, today: Date) -> Option<Days> {
    let folded = fold(text);
    let pieces = pieces(&folded);
    let tails = || (0..pieces.len()).map(|start| &pieces[start..]);
    let calendar = |(year, month, day): (Option<i16>, i8, Option<i8>)| {
        let years = year.map_or(today.year() - YEARS_BACK..=today.year(), |year| year..=year);
        let unit = if day.is_some() { Unit::Day } else { Unit::Month };
        let days: Days =
            years.filter_map(|year| unit.around(Date::new(year, month, day.unwrap_or(1)).ok()?, 0)).collect();
        (!days.is_empty()).then_some(days)
    };
    let bare_year = |tail: &[&str]| match tail {
        ["in" | "during" | "of" | "summer" | "winter" | "spring" | "autumn", number, ..] | [number, "年", ..] => {
            Unit::Year.around(Date::new(year(number)?, 1, 1).ok()?, 0)
        }
        _ => None,
    };
    tails()
        .find_map(|tail| full_date(tail, today).and_then(calendar))
        .or_else(|| tails().find_map(|tail| month_alone(tail, today).and_then(calendar)))
        .or_else(|| tails().find_map(|tail| relative(tail, today).or_else(|| bare_year(tail))).map(|days| vec![days]))
}

/// Whether a folded word is the name of a month or a weekday.
pub fn is_calendar_word(word: &str) -> bool {
    MONTHS.contains(&word) || WEEKDAYS.contains(&word)
}

/// Words, numbers, single CJK characters, and the marks inside numeric dates.
fn pieces(text: &str) -> Vec<&str> {
    let class = |character: char| match character {
        _ if character.is_ascii_digit() || "一二两三四五六七八九十".contains(character) => 1,
        _ if character.is_alphabetic() && !is_cjk(character) => 2,
        _ => 0,
    };
    let (mut pieces, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let end = match class(first) {
            0 => first.len_utf8(),
            run => rest.find(|next| class(next) != run).unwrap_or(rest.len()),
        };
        let piece = &rest[..end];
        if (first.is_alphanumeric() || "-/.".contains(first)) && !listed!(piece, "st" "nd" "rd" "th" "the" "个") {
            pieces.push(piece);
        }
        rest = &rest[end..];
    }
    pieces
}

fn number(piece: &str) -> Option<i16> {
    let digit = |piece: &str| {
        (1..)
            .zip(["一", "二", "三", "四", "五", "六", "七", "八", "九"])
            .find(|(_, name)| *name == piece)
            .map(|(value, _)| value)
    };
    match (piece, piece.split_once('十')) {
        ("a", _) => Some(1),
        ("两", _) => Some(2),
        (_, Some((tens, ones))) => Some(10 * digit(tens).unwrap_or(1) + digit(ones).unwrap_or(0)),
        _ => piece
            .parse()
            .ok()
            .or(digit(piece))
            .or((1..).zip(NUMBERS).find(|(_, name)| *name == piece).map(|(value, _)| value)),
    }
}

fn small(piece: &str) -> Option<i8> {
    number(piece).filter(|value| (1..=31).contains(value) && piece != "a").map(|value| value as i8)
}

fn year(piece: &str) -> Option<i16> {
    piece.parse().ok().filter(|year| (1900..2200).contains(year))
}

fn month(piece: &str) -> Option<i8> {
    let abbreviates = |name: &str| name.starts_with(piece) && (piece.len() == 3 || piece == "sept");
    (1..).zip(MONTHS).find(|(_, name)| *name == piece || abbreviates(name)).map(|(month, _)| month)
}

/// The year of 2023年, 去年 or 今年, and what follows it.
fn chinese_year<'a>(pieces: &'a [&'a str], today: Date) -> (Option<i16>, &'a [&'a str]) {
    match pieces {
        ["去", "年", rest @ ..] => (Some(today.year() - 1), rest),
        ["今", "年", rest @ ..] => (Some(today.year()), rest),
        [number, "年", rest @ ..] => (year(number), rest),
        _ => (None, pieces),
    }
}

fn full_date(pieces: &[&str], today: Date) -> Option<(Option<i16>, i8, Option<i8>)> {
    let leading_year = |rest: &[&str]| rest.first().and_then(|piece| year(piece));
    match chinese_year(pieces, today) {
        (year, [month, "月", day, "日" | "号", ..]) => return Some((year, small(month)?, Some(small(day)?))),
        (_, [first, mark @ ("-" | "/" | "."), second, again, third, ..]) if mark == again => {
            if let Some(year) = year(first) {
                return Some((Some(year), small(second)?, Some(small(third)?)));
            }
            // The day comes first, except between slashes where the other order can be meant.
            let (first, second) = (small(first)?, small(second)?);
            let (month, day) =
                if second > 12 || (*mark == "/" && first <= 12) { (first, second) } else { (second, first) };
            return Some((Some(year(third)?), month, Some(day)));
        }
        _ => {}
    }
    let ([first, "of", second, rest @ ..] | [first, second, rest @ ..]) = pieces else { return None };
    let digits = |piece: &str| small(piece).filter(|_| piece.starts_with(char::is_numeric));
    let (month, day) = month(second).zip(digits(first)).or(month(first).zip(digits(second)))?;
    Some((leading_year(rest), month, Some(day)))
}

fn month_alone(pieces: &[&str], today: Date) -> Option<(Option<i16>, i8, Option<i8>)> {
    match chinese_year(pieces, today) {
        (year, [month, "月", after @ ..]) if after.first() != Some(&"前") => Some((year, small(month)?, None)),
        (_, [name, "of", number, ..] | [name, number, ..]) if year(number).is_some() => {
            Some((year(number), month(name)?, None))
        }
        // "May" and "march" are also verbs, so a month with no number needs a preposition.
        (_, ["in" | "during" | "of" | "last" | "early" | "late" | "mid", name, rest @ ..]) if MONTHS.contains(name) => {
            let given = match rest {
                ["last", "year", ..] => Some(today.year() - 1),
                ["of", number, ..] | [number, ..] => year(number),
                [] => None,
            };
            Some((given, month(name)?, None))
        }
        _ => None,
    }
}

fn relative(pieces: &[&str], today: Date) -> Option<Range<Date>> {
    match pieces {
        ["day", "before", "yesterday", ..] | ["前", "天", ..] => Unit::Day.around(today, 2),
        ["yesterday", ..] | ["last", "night", ..] | ["昨", "天" | "晚" | "日", ..] => Unit::Day.around(today, 1),
        ["today", ..] | ["this", "morning", ..] | ["今", "天" | "早" | "日", ..] => Unit::Day.around(today, 0),
        ["去", "年", ..] => Unit::Year.around(today, 1),
        ["前", "年", ..] => Unit::Year.around(today, 2),
        ["今", "年", ..] => Unit::Year.around(today, 0),
        ["last", "weekend", ..] | ["上", "周", "末", ..] => {
            let week = Unit::Week.around(today, 1)?;
            Some(week.end.checked_sub(2.days()).ok()?..week.end)
        }
        ["last", name, ..] if WEEKDAYS.contains(name) => {
            let wanted = WEEKDAYS.iter().position(|weekday| weekday == name)? as i16;
            Unit::Day.around(today, (i16::from(today.weekday().to_monday_zero_offset()) - wanted + 6) % 7 + 1)
        }
        ["上", "上", unit, ..] => Unit::named(unit)?.around(today, 2),
        ["last" | "past", count, unit, ..] | ["最", "近", count, unit, ..] | ["过", "去", count, unit, ..]
            if number(count).is_some() =>
        {
            Some(today.checked_sub(Unit::named(unit)?.span(number(count)?)?).ok()?..today.tomorrow().ok()?)
        }
        ["past", unit, ..] => Some(today.checked_sub(Unit::named(unit)?.span(1)?).ok()?..today.tomorrow().ok()?),
        ["last" | "上", unit, ..] => Unit::named(unit).filter(|unit| !matches!(unit, Unit::Day))?.around(today, 1),
        ["this" | "这" | "本", unit, ..] => {
            Unit::named(unit).filter(|unit| !matches!(unit, Unit::Day))?.around(today, 0)
        }
        [count, unit, "ago" | "前", ..] | [count, unit @ "星", "期", "前", ..] => {
            Unit::named(unit)?.around(today, number(count)?)
        }
        _ => None,
    }
}

impl Unit {
    fn named(piece: &str) -> Option<Self> {
        match piece.trim_end_matches('s') {
            "day" | "天" => Some(Self::Day),
            "week" | "周" | "星" => Some(Self::Week),
            "month" | "月" => Some(Self::Month),
            "year" | "年" => Some(Self::Year),
            _ => None,
        }
    }

    fn span(self, count: i16) -> Option<Span> {
        match self {
            Self::Day => Span::new().try_days(count),
            Self::Week => Span::new().try_weeks(count),
            Self::Month => Span::new().try_months(count),
            Self::Year => Span::new().try_years(count),
        }
        .ok()
    }

    /// The calendar day, week, month or year that lies `back` of them before the one that holds a date.
    fn around(self, date: Date, back: i16) -> Option<Range<Date>> {
        let first = match self {
            Self::Day => date,
            Self::Week => date.checked_sub(date.weekday().to_monday_zero_offset().days()).ok()?,
            Self::Month => date.first_of_month(),
            Self::Year => date.first_of_year(),
        };
        let start = first.checked_sub(self.span(back)?).ok()?;
        Some(start..start.checked_add(self.span(1)?).ok()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The latest range, on Wednesday 12 March 2031.
    fn latest(text: &str) -> Option<String> {
        let days = named_days(text, jiff::civil::date(2031, 3, 12))?.pop()?;
        Some(format!("{} {}", days.start, days.end))
    }

    #[test]
    fn dates_are_read_in_english_and_chinese() {
        for (texts, expected) in [
            (&["what broke last week?", "上周", "上个星期做了什么", "a week ago"][..], "2031-03-03 2031-03-10"),
            (&["last month", "上个月", "一个月前"], "2031-02-01 2031-03-01"),
            (&["in May 2023", "May, 2023", "2023年5月", "２０２３年五月"], "2023-05-01 2023-06-01"),
            (
                &[
                    "8 May 2023",
                    "May 8th, 2023",
                    "the 8th of May 2023",
                    "2023-05-08",
                    "08.05.2023",
                    "5/8/2023",
                    "2023年5月8号",
                ],
                "2023-05-08 2023-05-09",
            ),
            (&["on Feb 21", "二月二十一日"], "2031-02-21 2031-02-22"),
            (&["yesterday", "昨晚", "last Tuesday"], "2031-03-11 2031-03-12"),
            (&["three days ago", "3天前"], "2031-03-09 2031-03-10"),
            (&["in the past 2 weeks", "最近两周"], "2031-02-26 2031-03-13"),
            (&["last weekend", "上周末"], "2031-03-08 2031-03-10"),
            (&["in 2030", "last year", "去年"], "2030-01-01 2031-01-01"),
            (&["in June last year", "去年6月"], "2030-06-01 2030-07-01"),
        ] {
            for text in texts {
                assert_eq!(latest(text).as_deref(), Some(expected), "{text}");
            }
        }
    }

    #[test]
    fn other_numbers_and_words_are_no_dates() {
        for text in ["May I march on?", "version 1.2.3", "port 2048", "2023-13-45", "30000 years ago", "the last day"] {
            assert_eq!(latest(text), None, "{text}");
        }
    }
}
