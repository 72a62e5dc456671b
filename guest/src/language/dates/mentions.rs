//! Finds the words of a text that name a day or some days, and reads each as the next such time.

use super::period::{full_date, month};
use super::relative::{Relative, Unit, bare_weekday, ends_a_word};
use super::tokens::{number, tokenize};
use crate::model::Occasion;
use crate::text::{Pattern, compile, pattern};
use jiff::ToSpan;
use jiff::civil::{Date, Weekday};
use regex::Captures;
use std::ops::Range;
use std::sync::LazyLock;

const MONTH: &str = "(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sept?(ember)?|oct(ober)?\
    |(nov|dec)(ember)?)";
const WEEKDAY: &str = "(mon|tues|wednes|thurs|fri|satur|sun)day";
const DAY: &str = r"\d{1,2}(st|nd|rd|th)?";
const NUMERAL: &str = "[0-9一二两三四五六七八九十]{1,3}";
const WEEK: &str = "(周|星期|礼拜)";

/// Each named group is one way to name a time. Of two that start at one place, the earlier wins.
pub static MENTION: Pattern = LazyLock::new(|| {
    let year = r"(,? \d{4}\b)?";
    let dates = [
        format!(r"\b({DAY}( of)? {MONTH}|{MONTH}\.? (the )?{DAY})\b{year}"),
        r"\b\d{4}[-/]\d\d?[-/]\d\d?\b|\b\d\d?[./]\d\d?[./]\d{4}\b".to_owned(),
        format!(r"(\d{{4}}年|[去今明]年)?{NUMERAL}月{NUMERAL}[日号]"),
    ];
    let up_to_a_day = r"( ?[-–~] ?|[到至])(?<last>\d{1,2})(st|nd|rd|th|[日号])?($|[^0-9:.月点ap])";
    // "The 3rd floor" and 2号线 are no days.
    let after_ordinal = r" of (each|every|(?<next>next)|this|the) month|$|[,.;!?]| (at|in|and|with|every|each)\b";
    let before_numbered = "(?<chinese_next>下个?月)|[这本每]个?月|^我?们?|[，,在于到是]";
    let after_numbered = "$|[^线楼柜房门座床院馆车位码机键店口厅室球衣字的本语]";
    let relatives = [
        format!(r"\b({WEEKDAY} (of )?(this|next) week|(this|next) week on {WEEKDAY}|next {WEEKDAY})\b"),
        r"\b((this|next) (week|month)|day after tomorrow|tomorrow|in \w+ (day|week|month)s?)\b".to_owned(),
        format!("大?后天|明[天晚]|(下下?|[这本])个?({WEEK}[一二三四五六日天]?|月)|{NUMERAL}(天|周|个月)后"),
    ];
    let stretches = [
        r"\b(next|coming) (\w+ )?(day|week|month)s\b|\bcoming (week|month)\b".to_owned(),
        format!("(未来|接下来)的?({NUMERAL}|几)个?(天|月|{WEEK})|这[几两]天"),
    ];
    let alternatives = [
        format!(r"\b(?<first>{DAY}) ?(-|–|to) ?(?<span_end>{DAY}( of)? {MONTH}\b{year})"),
        format!("(?<date>{})({up_to_a_day})?", dates.join("|")),
        format!(r"\b(on|by|for|is|until|to|due) the (?<ordinal>\d{{1,2}})(st|nd|rd|th)({after_ordinal})"),
        format!("({before_numbered})的?(?<numbered>{NUMERAL})[号日]({after_numbered})"),
        r"(?<weekend>\b(this|next|at the|on the|for the|the coming) weekend\b|[这本下]?个?周末)".to_owned(),
        format!("(?<ahead>{})", stretches.join("|")),
        format!("(?<relative>{})", relatives.join("|")),
        r"(?<today>\b(today|tonight|this (morning|afternoon|evening))\b|今[天晚早])|(?<morrow>明早)".to_owned(),
        format!(r"(?<weekdays>\b{WEEKDAY}s?\b|{WEEK}[一二三四五六日天]([、和]?[一二三四五六日])*)"),
        format!(r"\bin (?<month>{MONTH})($|[,.;!?]| [a-z])|(?<chinese_month>{NUMERAL})月份"),
    ];
    compile(&alternatives.join("|"))
});
/// 每周三次 is three times a week, and 周六点 is no Saturday.
static COUNTED: Pattern = pattern!(r"^[次回节遍趟点个天小]");
/// "The last Friday of term" and "the first Monday" count from something other than today.
static OTHER_ANCHOR: Pattern =
    pattern!(r"\b(last|first|second|third|fourth|other|alternate|since|previous|that|black|good) $|[上隔一]个?$");

/// Some words that name a time.
pub struct Mention {
    /// In bytes.
    pub place: Range<usize>,
    pub occasion: Occasion,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// It can mean only one time: "tomorrow", "3 May 2031".
    Fixed,
    /// It may mean the past as well: "3 May", "today".
    Open,
    /// "Friday", which may also be past, or every week.
    Weekday,
    /// "The 15th", which may also be past, or every month.
    DayOfMonth,
}

/// The text must be folded, and in simplified characters.
pub fn mentions(text: &str, today: Date) -> impl Iterator<Item = Mention> {
    MENTION.captures_iter(text).flat_map(move |found| {
        let place = found.get_match().range();
        let (before, after) = (&text[..place.start], &text[place.end..]);
        let is_counted = found.name("weekdays").is_some() && COUNTED.is_match(after);
        let is_a_subject =
            found[0].ends_with("days") && found.name("weekdays").is_some() && !is_adverbial(before, after);
        let is_other =
            ends_a_word(before, &found[0]) || (found.name("date").is_none() && OTHER_ANCHOR.is_match(before));
        let read = if is_counted || is_a_subject || is_other { Vec::new() } else { read(&found, today) };
        read.into_iter().map(move |(occasion, kind)| Mention { place: place.clone(), occasion, kind })
    })
}

/// Whether "Mondays" tells when, as it does not in "I hate Mondays" and "Mondays are grim".
fn is_adverbial(before: &str, after: &str) -> bool {
    let is_listed = |text: &str, words: &[&str]| words.contains(&text.trim_matches(|it: char| !it.is_alphanumeric()));
    let last = before.split_whitespace().next_back().unwrap_or_default();
    let next = after.split_whitespace().next().unwrap_or_default();
    is_listed(last, &["on", "and", "is", "are", "most"])
        || last.ends_with(',')
        || is_listed(next, &["i", "we", "at", "and", "from"])
        || next.starts_with(char::is_numeric)
}

fn read(found: &Captures, today: Date) -> Vec<(Occasion, Kind)> {
    let Some(words) = found.name("weekdays") else { return read_one(found, today).into_iter().collect() };
    let coming = |weekday| Some((Occasion::on(coming(weekday, today)?), Kind::Weekday));
    weekdays(words.as_str()).into_iter().filter_map(coming).collect()
}

fn read_one(found: &Captures, today: Date) -> Option<(Occasion, Kind)> {
    let group = |name: &str| found.name(name).map(|group| group.as_str());
    if let Some(words) = group("date") {
        let (day, kind) = calendar_date(words, today)?;
        let last_day = group("last").and_then(|last| same_month(day, last));
        return Some((last_day.and_then(|last| Occasion::on(day).until(last)).unwrap_or(Occasion::on(day)), kind));
    }
    if let Some((first, end)) = group("first").zip(group("span_end")) {
        let (last_day, kind) = calendar_date(end, today)?;
        let span = same_month(last_day, first).and_then(|day| Occasion::on(day).until(last_day));
        return Some((span.unwrap_or(Occasion::on(last_day)), kind));
    }
    if let Some(day) = group("ordinal").or(group("numbered")) {
        let is_next = group("next").or(group("chinese_next")).is_some();
        let start = if is_next { Unit::Month.around(today, 1)?.start } else { today };
        let months = start.first_of_month().series(1.month()).take(3);
        let day = months.filter_map(|month| same_month(month, day)).find(|day| *day >= start)?;
        return Some((Occasion::on(day), if is_next { Kind::Fixed } else { Kind::DayOfMonth }));
    }
    if let Some(words) = group("weekend") {
        let is_next = words.starts_with("next") || words.starts_with('下');
        let week = Unit::Week.around(today, is_next.into())?;
        return Some((spanning(week.start.checked_add(5.days()).ok()?..week.end)?, Kind::Open));
    }
    if let Some(words) = group("ahead") {
        return Some((Occasion::on(today).until(today.checked_add(length_of(words)).ok()?)?, Kind::Fixed));
    }
    if let Some(words) = group("relative") {
        return relative(words, today);
    }
    if let Some(number) = group("month").and_then(month).or(group("chinese_month").and_then(small_number)) {
        let day = Date::new(today.year() + i16::from(number < today.month()), number, 1).ok()?;
        return Some((spanning(Unit::Month.around(day, 0)?)?, Kind::Open));
    }
    match group("today") {
        Some(_) => Some((Occasion::on(today), Kind::Open)),
        None => group("morrow").and(Some((Occasion::on(today.tomorrow().ok()?), Kind::Fixed))),
    }
}

/// A date with no year is the next such date. For 29 February that may be years away.
fn calendar_date(words: &str, today: Date) -> Option<(Date, Kind)> {
    let without_point = if words.starts_with(char::is_alphabetic) { words.replace('.', "") } else { words.to_owned() };
    let (year, month, day) = full_date(&tokenize(&without_point), today)?;
    let in_year = |year| Date::new(year, month, day?).ok();
    match year {
        Some(year) => Some((in_year(year)?, Kind::Fixed)),
        None => Some(((today.year()..today.year() + 8).filter_map(in_year).find(|day| *day >= today)?, Kind::Open)),
    }
}

fn relative(words: &str, today: Date) -> Option<(Occasion, Kind)> {
    let relative = Relative::parse(&tokenize(words))?;
    let occasion = match relative {
        Relative::Counted { unit, steps } => Occasion::on(today.checked_add(unit.span(steps)?).ok()?),
        _ => spanning(relative.days(today)?)?,
    };
    // "I learned it in three weeks" tells how long it took.
    let is_fixed = occasion.day > today && !matches!(relative, Relative::Counted { .. });
    Some((occasion, if is_fixed { Kind::Fixed } else { Kind::Open }))
}

/// How far "the next three days" reaches. With no number, such as "the next few weeks", it is three.
fn length_of(words: &str) -> jiff::Span {
    let tokens = tokenize(words);
    let is_single = words.ends_with("week") || words.ends_with("month");
    let count = tokens.iter().find_map(|token| number(token)).unwrap_or(if is_single { 1 } else { 3 });
    let unit = tokens.iter().find_map(|token| Unit::named(token)).unwrap_or(Unit::Day);
    unit.span(count).unwrap_or_default()
}

/// Chinese lists several after one word for "week": 周一三五.
fn weekdays(words: &str) -> Vec<Weekday> {
    match words.is_ascii() {
        true => bare_weekday(&[words.trim_end_matches('s')]).into_iter().collect(),
        false => words.chars().filter_map(|day| bare_weekday(&["周", day.encode_utf8(&mut [0; 4])])).collect(),
    }
}

fn coming(weekday: Weekday, today: Date) -> Option<Date> {
    today.yesterday().ok()?.nth_weekday(1, weekday).ok()
}

fn small_number(words: &str) -> Option<i8> {
    number(words.trim_end_matches(|it: char| it.is_ascii_alphabetic()))?.try_into().ok()
}

fn same_month(date: Date, day: &str) -> Option<Date> {
    Date::new(date.year(), date.month(), small_number(day)?).ok()
}

fn spanning(days: Range<Date>) -> Option<Occasion> {
    Occasion::on(days.start).until(days.end.yesterday().ok()?)
}
