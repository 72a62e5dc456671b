//! The one grammar of relative dates, such as "last week" and 后天, for statements and for queries.

use super::tokens::number;
use crate::text::calendar::WEEKDAYS;
use crate::text::{Pattern, pattern};
use jiff::civil::{Date, Weekday};
use jiff::{Span, ToSpan};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Day,
    Week,
    Month,
    Year,
}

/// A time that is given by how it lies to today. Negative steps go back.
#[derive(Clone, Copy)]
pub enum Relative {
    /// A calendar unit: "yesterday", "next month".
    Calendar {
        unit: Unit,
        steps: i16,
    },
    /// A number of units: "3 weeks ago", "in 2 days".
    Counted {
        unit: Unit,
        steps: i16,
    },
    /// A day of a calendar week: 下周五.
    DayOfWeek {
        weekday: Weekday,
        steps: i16,
    },
    /// "Last Friday" and "next Friday" are the nearest ones. "This Friday" is that of this week.
    Weekday {
        weekday: Weekday,
        steps: i16,
    },
    /// A stretch that ends today: "the past 2 weeks".
    Trailing {
        unit: Unit,
        count: i16,
    },
    LastWeekend,
    Tonight,
}

impl Relative {
    /// Reads the expression that some folded tokens start with.
    pub fn parse(tokens: &[&str]) -> Option<Self> {
        let day = |steps| Some(Self::Calendar { unit: Unit::Day, steps });
        let year = |steps| Some(Self::Calendar { unit: Unit::Year, steps });
        if let Some(day) = Self::day_of_week(tokens) {
            return Some(day);
        }
        match tokens {
            ["大", "前", "天", ..] => day(-3),
            ["day", "before", "yesterday", ..] | ["前", "天", ..] => day(-2),
            ["yesterday", ..] | ["last", "night", ..] | ["昨", "天" | "晚" | "日", ..] => day(-1),
            ["today", ..] | ["this", "morning", ..] | ["今", "天" | "早" | "日", ..] => day(0),
            ["tonight", ..] | ["今", "晚", ..] => Some(Self::Tonight),
            ["tomorrow", ..] | ["明", "天" | "晚", ..] => day(1),
            ["day", "after", "tomorrow", ..] | ["后" | "後", "天", ..] => day(2),
            ["大", "后" | "後", "天", ..] => day(3),
            ["前", "年", ..] => year(-2),
            ["去", "年", ..] => year(-1),
            ["今", "年", ..] => year(0),
            ["明", "年", ..] => year(1),
            ["last", "weekend", ..] | ["上", "周" | "週", "末", ..] => Some(Self::LastWeekend),
            ["上", "上", rest @ ..] => Self::stepped(-2, rest),
            ["下", "下", rest @ ..] => Self::stepped(2, rest),
            ["last" | "past", count, unit, ..]
            | ["最", "近", count, unit, ..]
            | ["过" | "過", "去", count, unit, ..]
                if number(count).is_some() =>
            {
                Some(Self::Trailing { unit: Unit::named(unit)?, count: number(count)? })
            }
            ["past", unit, ..] => Some(Self::Trailing { unit: Unit::named(unit)?, count: 1 }),
            ["last" | "上", rest @ ..] => Self::stepped(-1, rest),
            ["this" | "这" | "這" | "本", rest @ ..] => Self::stepped(0, rest),
            ["next" | "下", rest @ ..] => Self::stepped(1, rest),
            ["in", count, unit, ..] | [count, unit, "后" | "後", ..] => {
                Some(Self::Counted { unit: Unit::named(unit)?, steps: number(count)? })
            }
            [count, unit, "ago" | "前", ..]
            | [count, unit @ "星", "期", "前", ..]
            | [count, unit @ ("礼" | "禮"), "拜", "前", ..] => {
                Some(Self::Counted { unit: Unit::named(unit)?, steps: -number(count)? })
            }
            _ => None,
        }
    }

    /// "Tuesday of last week", or "last week on Tuesday".
    fn day_of_week(tokens: &[&str]) -> Option<Self> {
        let ([day, which, "week", ..] | [day, "of", which, "week", ..] | [which, "week", "on", day, ..]) = tokens
        else {
            return None;
        };
        let steps = match *which {
            "last" => -1,
            "this" => 0,
            "next" => 1,
            _ => return None,
        };
        Some(Self::DayOfWeek { weekday: english_weekday(day)?, steps })
    }

    /// What follows "last", "this" or "next".
    fn stepped(steps: i16, tokens: &[&str]) -> Option<Self> {
        if let Some(weekday) = english_weekday(tokens.first()?) {
            return Some(Self::Weekday { weekday, steps });
        }
        if let Some(after) = after_chinese_week(tokens) {
            let day =
                after.first().and_then(|day| chinese_weekday(day)).map(|weekday| Self::DayOfWeek { weekday, steps });
            return day.or(Some(Self::Calendar { unit: Unit::Week, steps }));
        }
        // In Chinese, a week has been read above. Its first character alone, as in 上星级, is none.
        Unit::named(tokens[0])
            .filter(|unit| *unit != Unit::Day && (*unit != Unit::Week || tokens[0].is_ascii()))
            .map(|unit| Self::Calendar { unit, steps })
    }

    /// The days that it names. A counted week, month or year is the calendar one that the count leads to.
    pub fn days(self, today: Date) -> Option<Range<Date>> {
        match self {
            Self::Calendar { unit, steps } | Self::Counted { unit, steps } => unit.around(today, steps),
            Self::DayOfWeek { weekday, steps } | Self::Weekday { weekday, steps: steps @ 0 } => {
                Unit::Day.around(Unit::Week.around(today, steps)?.start, weekday.to_monday_zero_offset().into())
            }
            Self::Weekday { weekday, steps } => Unit::Day.around(today.nth_weekday(steps.into(), weekday).ok()?, 0),
            Self::Trailing { unit, count } => Some(today.checked_sub(unit.span(count)?).ok()?..today.tomorrow().ok()?),
            Self::LastWeekend => {
                let monday = Unit::Week.around(today, 0)?.start;
                Some(monday.checked_sub(2.days()).ok()?..monday)
            }
            Self::Tonight => Unit::Day.around(today, 0),
        }
    }
}

/// The weekday that some tokens name by itself, such as "friday" or 周五.
pub fn bare_weekday(tokens: &[&str]) -> Option<Weekday> {
    match (tokens, after_chinese_week(tokens)) {
        ([name], _) => english_weekday(name),
        (_, Some([day])) => chinese_weekday(day),
        _ => None,
    }
}

fn english_weekday(token: &str) -> Option<Weekday> {
    Weekday::from_monday_zero_offset(WEEKDAYS.iter().position(|name| *name == token)? as i8).ok()
}

fn chinese_weekday(token: &str) -> Option<Weekday> {
    let index = ["一", "二", "三", "四", "五", "六", "日", "天"].iter().position(|name| *name == token)?;
    Weekday::from_monday_zero_offset(index.min(6) as i8).ok()
}

/// The tokens after a Chinese word for "week", if they start with one.
fn after_chinese_week<'a>(tokens: &'a [&'a str]) -> Option<&'a [&'a str]> {
    match tokens {
        ["周" | "週", rest @ ..] | ["星", "期", rest @ ..] | ["礼" | "禮", "拜", rest @ ..] => Some(rest),
        _ => None,
    }
}

impl Unit {
    pub fn named(token: &str) -> Option<Self> {
        match token.trim_end_matches('s') {
            "day" | "天" => Some(Self::Day),
            "week" | "周" | "週" | "星" | "礼" | "禮" => Some(Self::Week),
            "month" | "月" => Some(Self::Month),
            "year" | "年" => Some(Self::Year),
            _ => None,
        }
    }

    pub fn span(self, count: i16) -> Option<Span> {
        match self {
            Self::Day => Span::new().try_days(count),
            Self::Week => Span::new().try_weeks(count),
            Self::Month => Span::new().try_months(count),
            Self::Year => Span::new().try_years(count),
        }
        .ok()
    }

    /// The calendar day, week, month or year that lies some steps from the one that holds a date.
    pub fn around(self, date: Date, steps: i16) -> Option<Range<Date>> {
        let first = match self {
            Self::Day => date,
            Self::Week => date.checked_sub(date.weekday().to_monday_zero_offset().days()).ok()?,
            Self::Month => date.first_of_month(),
            Self::Year => date.first_of_year(),
        };
        let start = first.checked_add(self.span(steps)?).ok()?;
        Some(start..start.checked_add(self.span(1)?).ok()?)
    }
}

/// Chinese has no spaces. A match whose first character ends one of these words is no date, as in 基本月薪 and 目前天气.
static WORD_ENDS: Pattern = pattern!(
    r"^([基日根原成版课課书書资資样樣文剧劇]本|[以之目提从從当當眼面空]前|[然以之最背落往今][后後]|[说說证證聪聰发發表文透照光声聲]明",
    r"|[过過失出回进進上下]去|[如至]今|[以加晚早马馬网網路身手楼樓]上|[一以楼樓手留剩地]下)$",
);

/// Whether a character that could begin a date belongs to the word before it.
pub fn ends_a_word(before: &str, first: &str) -> bool {
    let straddling: String = before.chars().next_back().into_iter().chain(first.chars().next()).collect();
    WORD_ENDS.is_match(&straddling)
}
