//! Reads the stretch of time that a query names: "last week", "in May 2023", "上个月".

use super::relative::{Relative, Unit, bare_weekday, ends_a_word};
use super::tokens::{number, tokenize};
use crate::text::calendar::MONTHS;
use crate::text::fold;
use jiff::civil::Date;
use std::ops::Range;

/// A date with no year stands for that date in each of this many years.
const YEARS_BACK: i16 = 30;

/// Ranges of days, in rising order.
pub type Days = Vec<Range<Date>>;

/// The days that a text names, if any. A calendar date wins over a relative one.
pub fn named_days(text: &str, today: Date) -> Option<Days> {
    read_days(text, today, past_days)
}

/// The days on which something was said, for a text such as "on Tuesday" or 上周二 that asks for those very days.
pub fn days_said(text: &str, today: Date) -> Option<Range<Date>> {
    let exactly = |tokens: &[&str], today: Date| match Relative::parse(tokens) {
        Some(relative) => relative.days(today),
        None => {
            let weekday = (1..=tokens.len().min(3)).find_map(|length| bare_weekday(&tokens[..length]))?;
            Unit::Day.around(today.tomorrow().ok()?.nth_weekday(-1, weekday).ok()?, 0)
        }
    };
    read_days(text, today, exactly)?.into_iter().rfind(|days| days.start <= today)
}

/// Each reading of such a text. On a Friday, "last Tuesday" is three days back for some people, and ten for others.
pub fn days_meant(text: &str, today: Date) -> Days {
    let of_last_week = |tokens: &[&str], today: Date| match Relative::parse(tokens)? {
        Relative::Weekday { weekday, steps: -1 } => Relative::DayOfWeek { weekday, steps: -1 }.days(today),
        _ => None,
    };
    let nearest = days_said(text, today);
    let earlier = read_days(text, today, of_last_week).unwrap_or_default().into_iter();
    let earlier = earlier.filter(|days| nearest.as_ref().is_some_and(|it| (it.start - days.start).get_days() == 7));
    earlier.chain(nearest.clone()).collect()
}

fn read_days(text: &str, today: Date, relative: impl Fn(&[&str], Date) -> Option<Range<Date>>) -> Option<Days> {
    let folded = fold(text);
    let tokens = tokenize(&folded);
    let begins_a_word = |start: &usize| *start == 0 || !ends_a_word(tokens[start - 1], tokens[*start]);
    let tails = || (0..tokens.len()).filter(begins_a_word).map(|start| &tokens[start..]);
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

fn small(token: &str) -> Option<i8> {
    number(token).filter(|value| (1..=31).contains(value) && token != "a").map(|value| value as i8)
}

fn year(token: &str) -> Option<i16> {
    token.parse().ok().filter(|year| (1900..2200).contains(year))
}

pub fn month(token: &str) -> Option<i8> {
    let abbreviates = |name: &str| name.starts_with(token) && (token.len() == 3 || token == "sept");
    (1..).zip(MONTHS).find(|(_, name)| *name == token || abbreviates(name)).map(|(month, _)| month)
}

/// The year of 2023年, 去年 or 今年, and what follows it.
fn chinese_year<'a>(tokens: &'a [&'a str], today: Date) -> (Option<i16>, &'a [&'a str]) {
    match tokens {
        ["去", "年", rest @ ..] => (Some(today.year() - 1), rest),
        ["今", "年", rest @ ..] => (Some(today.year()), rest),
        ["明", "年", rest @ ..] => (Some(today.year() + 1), rest),
        [number, "年", rest @ ..] => (year(number), rest),
        _ => (None, tokens),
    }
}

/// The year if it is given, the month and the day that some tokens start with.
pub fn full_date(tokens: &[&str], today: Date) -> Option<(Option<i16>, i8, Option<i8>)> {
    let leading_year = |rest: &[&str]| rest.first().and_then(|token| year(token));
    match chinese_year(tokens, today) {
        (year, [month, "月", day, "日" | "号", ..]) => return Some((year, small(month)?, Some(small(day)?))),
        (_, [first, mark @ ("-" | "/" | "."), second, again, third, ..]) if mark == again => {
            if let Some(year) = year(first) {
                return Some((Some(year), small(second)?, Some(small(third)?)));
            }
            // The day comes first, except between slashes where the other order can be meant.
            let first = small(first)?;
            let second = small(second)?;
            let (month, day) =
                if second > 12 || (*mark == "/" && first <= 12) { (first, second) } else { (second, first) };
            return Some((Some(year(third)?), month, Some(day)));
        }
        _ => {}
    }
    let ([first, "of", second, rest @ ..] | [first, second, rest @ ..]) = tokens else { return None };
    let digits = |token: &str| small(token).filter(|_| token.starts_with(char::is_numeric));
    let (month, day) = month(second).zip(digits(first)).or(month(first).zip(digits(second)))?;
    Some((leading_year(rest), month, Some(day)))
}

fn month_alone(tokens: &[&str], today: Date) -> Option<(Option<i16>, i8, Option<i8>)> {
    match chinese_year(tokens, today) {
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

/// The days of a relative date that has begun, since a memory's time is when it was said.
fn past_days(tokens: &[&str], today: Date) -> Option<Range<Date>> {
    match Relative::parse(tokens)? {
        Relative::Tonight | Relative::Weekday { steps: 0, .. } => None,
        // What happened on one day is often told later in that week.
        Relative::DayOfWeek { steps, .. } => Unit::Week.around(today, steps),
        relative => relative.days(today),
    }
    .filter(|days| days.start <= today)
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
    fn the_end_of_a_word_begins_no_date() {
        assert_eq!(latest("晚上礼拜堂开门吗"), None);
    }

    #[test]
    fn what_was_said_on_a_weekday_is_of_that_day() {
        let day =
            |text| days_said(text, jiff::civil::date(2031, 3, 12)).map(|days| format!("{} {}", days.start, days.end));
        assert_eq!(day("上周二").as_deref(), Some("2031-03-04 2031-03-05"));
        assert_eq!(day("on Monday").as_deref(), Some("2031-03-10 2031-03-11"));
        assert_eq!(day("on Monday last week").as_deref(), Some("2031-03-03 2031-03-04"));
        assert_eq!(
            ["last Monday", "last Friday"].map(|text| days_meant(text, jiff::civil::date(2031, 3, 12)).len()),
            [2, 1]
        );
    }

    #[test]
    fn dates_are_read_in_english_and_chinese() {
        for (texts, expected) in [
            (&["what broke last week?", "上周", "上个星期做了什么", "a week ago"][..], "2031-03-03 2031-03-10"),
            (&["上上礼拜", "上上週", "两礼拜前"], "2031-02-24 2031-03-03"),
            (&["過去3天"], "2031-03-09 2031-03-13"),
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
