//! Finds the calendar date of each relative one, so that "tomorrow" still means something next month.

use super::relative::{Relative, Unit, bare_weekday, ends_a_word};
use super::tokens::tokenize;
use crate::model::ResolvedDate;
use crate::text::{Pattern, pattern};
use jiff::civil::Date;

const MAX_DATES: usize = 4;

/// The relative dates that are sure enough to store. [`Relative`] reads them.
static RELATIVE: Pattern = pattern!(
    r"(?i:\b(the day (after tomorrow|before yesterday)|today|tonight|tomorrow|yesterday|last night",
    r"|(last|next|this) (week|month|year|(mon|tues|wednes|thurs|fri|satur|sun)day)",
    r"|in \d{1,3} (day|week|month|year)s?|\d{1,3} (day|week|month|year)s? ago)\b)",
    r"|大?[前后後]天|[今明昨][天晚]|[今明去前]年|[上下这這本][个個]?(周|週|星期|礼拜|禮拜)[一二三四五六日天]?|[上下这這本][个個]?月",
    r"|\d{1,3}(天|周|週|[个個]月|年)[前后後]",
);
/// "The last Friday of the month" and "the next week" count from something other than today.
static OTHER_ANCHOR_BEFORE: Pattern = pattern!(r"(?i)(\b(the|every|each|my|our|his|her|their|its) |[每第])$");
static OTHER_ANCHOR_AFTER: Pattern = pattern!(r"(?i)^( (of|before|after|in (each|every))\b|[薪租供饼餅票卡亮性份])");
/// "In 2 weeks" is a date only in a plan. Otherwise it is how long something took.
static PLAN: Pattern =
    pattern!(r"(?i)\b(will|going to|due|is|am|are|starts?|comes?|leaves?|moves?|expires?)\b|'(ll|m|re)\b");

/// The first few relative dates of a statement. One that the statement itself explains in brackets is left out.
pub fn resolve_dates(statement: &str, today: Date) -> Vec<ResolvedDate> {
    let is_relative = |found: &regex::Match| {
        let before = &statement[statement.floor_char_boundary(found.start().saturating_sub(12))..found.start()];
        let after = &statement[found.end()..];

        let is_duration =
            found.as_str().to_lowercase().starts_with("in ") && !PLAN.is_match(&statement[..found.start()]);
        !OTHER_ANCHOR_BEFORE.is_match(before)
            && !OTHER_ANCHOR_AFTER.is_match(after)
            && !ends_a_word(before, found.as_str())
            && !is_duration
            && !after.trim_start().starts_with(['(', '（'])
    };
    let resolved = |found: regex::Match| {
        Some(ResolvedDate { words: found.as_str().to_owned(), date: resolve(&found.as_str().to_lowercase(), today)? })
    };
    RELATIVE.find_iter(statement).take(4 * MAX_DATES).filter(is_relative).filter_map(resolved).take(MAX_DATES).collect()
}

/// The first day from today on that is the weekday in a phrase such as "friday" or 周五.
pub fn coming_weekday(phrase: &str, today: Date) -> Option<Date> {
    today.yesterday().ok()?.nth_weekday(1, bare_weekday(&tokenize(phrase))?).ok()
}

/// The day that a phrase in lower case such as "in five days" or 两周后 counts to.
pub fn counted_day(phrase: &str, today: Date) -> Option<Date> {
    let Relative::Counted { unit, steps } = Relative::parse(&tokenize(phrase))? else { return None };
    today.checked_add(unit.span(steps)?).ok()
}

/// A phrase in lower case as a day, a range of days, a month or a year.
fn resolve(phrase: &str, today: Date) -> Option<String> {
    let relative = Relative::parse(&tokenize(phrase))?;
    let days = relative.days(today)?;
    Some(match relative {
        Relative::Counted { unit: Unit::Week, steps } => today.checked_add(Unit::Week.span(steps)?).ok()?.to_string(),
        Relative::Calendar { unit, .. } | Relative::Counted { unit, .. } => match unit {
            Unit::Day => days.start.to_string(),
            Unit::Week => format!("{} – {}", days.start, days.end.yesterday().ok()?),
            Unit::Month => days.start.strftime("%Y-%m").to_string(),
            Unit::Year => days.start.year().to_string(),
        },
        _ => days.start.to_string(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dates(statement: &str) -> Vec<String> {
        let tuesday = jiff::civil::date(2031, 3, 4);
        resolve_dates(statement, tuesday).into_iter().map(|found| format!("{} {}", found.words, found.date)).collect()
    }

    #[test]
    fn relative_dates_get_their_calendar_date() {
        for (statement, expected) in [
            ("The parcel comes tomorrow", &["tomorrow 2031-03-05"][..]),
            ("Last Friday I heard that it starts in 2 weeks", &["Last Friday 2031-02-28", "in 2 weeks 2031-03-18"]),
            ("next month or this Monday", &["next month 2031-04", "this Monday 2031-03-03"]),
            ("next week", &["next week 2031-03-10 – 2031-03-16"]),
            ("后天出发，下周日回来", &["后天 2031-03-06", "下周日 2031-03-16"]),
            ("去年买的，3天前坏了", &["去年 2030", "3天前 2031-03-01"]),
            ("我後天去台南", &["後天 2031-03-06"]),
        ] {
            assert_eq!(dates(statement), expected);
        }
    }

    #[test]
    fn words_that_only_look_like_a_date_get_none() {
        for statement in [
            "Choir meets on the last Tuesday of each term",
            "I always feel ill the next week",
            "It was my last year at school",
            "I learned to knit in 3 weeks",
            "tomorrow (2031-03-05)",
            "我喜欢吃日本月饼",
            "目前天气不错",
            "房贷加上月供一共八千",
            "这个病是后天性的",
            "我以前年轻的时候踢球",
        ] {
            assert_eq!(dates(statement), [""; 0], "{statement}");
        }
    }
}
