//! Pins relative dates to the calendar, so that "tomorrow" still means something next month.

use crate::text::{Pattern, pattern};
use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

static RELATIVE: Pattern = pattern!(
    r"(?i:\b(the day (after tomorrow|before yesterday)|today|tonight|tomorrow|yesterday|last night",
    r"|(last|next|this) (week|month|year|(mon|tues|wednes|thurs|fri|satur|sun)day)",
    r"|in \d{1,3} (day|week|month|year)s?|\d{1,3} (day|week|month|year)s? ago)\b)",
    r"|大?[前后]天|[今明昨][天晚]|[今明去前]年|[上下这本]个?(周|星期|礼拜)[一二三四五六日天]?|[上下这本]个?月|\d{1,3}(天|周|个月|年)[前后]",
);

const WEEKDAYS: [[&str; 2]; 7] =
    [["mon", "一"], ["tue", "二"], ["wed", "三"], ["thu", "四"], ["fri", "五"], ["sat", "六"], ["sun", "日"]];

/// Writes the date after each relative one that has none yet.
pub fn pin(statement: &str, today: Date) -> String {
    let pinned = RELATIVE.replace_all(statement, |found: &regex::Captures| {
        let rest = statement[found.get(0).map_or(0, |whole| whole.end())..].trim_start();
        match resolve(&found[0].to_lowercase(), today).filter(|_| !rest.starts_with(['(', '（'])) {
            Some(date) if found[0].is_ascii() => format!("{} ({date})", &found[0]),
            Some(date) => format!("{}（{date}）", &found[0]),
            None => found[0].to_owned(),
        }
    });
    pinned.into_owned()
}

fn resolve(phrase: &str, today: Date) -> Option<String> {
    let has = |words: &[&str]| words.iter().any(|word| phrase.contains(word));
    let sign: i64 = match () {
        () if has(&["last", "ago", "yesterday", "上", "昨", "前", "去"]) => -1,
        () if has(&["next", "in ", "tomorrow", "下", "明", "后"]) => 1,
        () => 0,
    };
    let number = phrase.split(|character: char| !character.is_ascii_digit()).find_map(|digits| digits.parse().ok());
    let steps = sign
        * number.unwrap_or(match () {
            () if has(&["大"]) => 3,
            () if has(&["the day", "前", "后"]) => 2,
            () => 1,
        });
    let is_week = has(&["week", "周", "星期", "礼拜"]);
    let named = |[english, chinese]: &[&str; 2]| {
        (phrase.ends_with("day") && phrase.contains(&format!(" {english}")))
            || (is_week && phrase.replace('天', "日").ends_with(chinese))
    };
    let monday = today.checked_sub(i64::from(today.weekday().to_monday_zero_offset()).days()).ok()?;
    Some(match WEEKDAYS.iter().position(named) {
        // "Next Friday" is the first one ahead, while 下周五 is the Friday of next week.
        Some(weekday) if phrase.is_ascii() && sign != 0 => {
            today.nth_weekday(sign as i32, Weekday::from_monday_zero_offset(weekday as i8).ok()?).ok()?.to_string()
        }
        Some(weekday) => monday.checked_add((7 * steps + weekday as i64).days()).ok()?.to_string(),
        None if is_week && number.is_some() => today.checked_add(steps.weeks()).ok()?.to_string(),
        None if is_week => {
            let start = monday.checked_add(steps.weeks()).ok()?;
            format!("{start} – {}", start.checked_add(6.days()).ok()?)
        }
        None if has(&["month", "月"]) => today.checked_add(steps.months()).ok()?.strftime("%Y-%m").to_string(),
        None if has(&["year", "年"]) => (i64::from(today.year()) + steps).to_string(),
        None => today.checked_add(steps.days()).ok()?.to_string(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_dates_get_their_calendar_date() {
        let tuesday = jiff::civil::date(2031, 3, 4);
        for (statement, pinned) in [
            ("The parcel comes tomorrow", "The parcel comes tomorrow (2031-03-05)"),
            ("Last Friday, and in 2 weeks", "Last Friday (2031-02-28), and in 2 weeks (2031-03-18)"),
            ("next month or this Monday", "next month (2031-04) or this Monday (2031-03-03)"),
            ("next week", "next week (2031-03-10 – 2031-03-16)"),
            ("后天出发，下周日回来", "后天（2031-03-06）出发，下周日（2031-03-16）回来"),
            ("去年买的，3天前坏了", "去年（2030）买的，3天前（2031-03-01）坏了"),
            ("tomorrow (2031-03-05)", "tomorrow (2031-03-05)"),
        ] {
            assert_eq!(pin(statement, tuesday), pinned);
        }
    }
}
