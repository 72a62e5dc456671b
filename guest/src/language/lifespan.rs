//! Tells when a statement states its own end.
//!
//! A time word elsewhere in a sentence only dates it, so the whole statement must be one passing state and its period.
//! Anything else lasts, and is shown with its date.

use super::dates;
use crate::model::{Timestamp, Zone};
use crate::text::{self, Pattern, pattern};
use jiff::ToSpan;
use jiff::civil::Date;

const MAX_CHARS: usize = 120;

/// The period of a state, at the start or the end of an English statement and anywhere in a Chinese one.
static PERIOD: Pattern = pattern!(
    r"(?i:^(?<opening>today|tonight|this (week|weekend|month)),? )",
    r"|(?i: (all |for |for the rest of )?(?<closing>today|tonight|this (morning|afternoon|evening|week|weekend|month))$)",
    r"|(?i: (until|till) (?<until>[\w -]{3,24})$)",
    r"|(?<within>今天|今晚|[这這本][个個]?(周末?|週末?|星期|月))|[，,]?(一直)?直?到(?<up_to>[^，,]{2,8}?)([为為]止)?$",
);
/// A state that passes. A place counts only by its capital, since "in remission" and "in debt" are no places.
static PASSING: Pattern = pattern!(
    r"^(?i:i'm|i am|we're|we are|(the )?user is|i'll be|i will be) ",
    r"((?i:away|off|off work|off sick|out|out of (the )?office|out of town|busy|sick|ill|free|unavailable|travel+ing|fasting",
    r"|on (leave|holiday|vacation|call|duty|a business trip)|working from home|working remotely|working late",
    r"|(at|staying) home|at work|(at|in) the office|in meetings|at a conference)( (in|to) [A-Z][\w-]+( [A-Z][\w-]+)?)?",
    r"|((?i:staying|working) )?in [A-Z][a-z][\w-]+( [A-Z][\w-]+)?)$",
    r"|^(?i:(i have|user has) (a cold|a fever|a headache|the flu|the day off))$",
    r"|^(我们?|我們|用[户戶])[都要会會]*((在|去)[^，,。了]{1,6})?(出差|休假|度假|[请請]假|感冒|[发發][烧燒]|[头頭]疼|居家[办辦]公|值班|加班",
    r"|[没沒有]空|在家|在公司|在外地)[了中]?$",
);

/// A state that is said to hold now, and up to a day. A negation makes that day its start: "It isn't due until May".
static HOLDS_UNTIL: Pattern = pattern!(
    r"^[\w' ]{1,30}?('m|'re|'s|'ll be| am| is| are| will be| have| has)( [\w'-]+){1,8} (until|till) [\w -]+$",
    r"|^[^，,。]{0,20}([待呆住留]到|一直到|直到)[^，,。]+$|^[^，,。]{2,20}到[^，,。]+[为為]止$",
);
/// Chinese may also put the end first.
static STAYS_UNTIL: Pattern =
    pattern!(r"^我[们們]?(到(?<up_to>[^，,]{2,6}?)|(?<before>[^，,]{2,6}?)之?前)(都|一直)[住待]?在[^，,]+$");
static NO_PASSING_STATE: Pattern = pattern!(
    r"\b(not|never|no|was|were|had|been|and|but|so|because|postponed|delayed|put off|pushed|valid)\b|n't|[不没沒才]"
);
/// The length of a state that is in progress.
static DURATION: Pattern = pattern!(
    r"(?i)^[\w' ]{1,30}?(('m|'re|'s|'ll be| am| is| are| will be) (on|in|at|away|off|out|\w+ing)\b[\w' -]{0,40}? for( the next)?",
    r"| [\w' -]{1,40}? for the next) (?<count>\w+) (?<unit>day|week|month)s?$",
    r"|^[^，,。]{0,8}(接下[来來]|未[来來])的?(?<chinese>[0-9一二两兩三四五六七八九十]{1,3})[个個]?(?<chinese_unit>[天周週月]|星期)[^，,。]+$",
);
static END_OF_PERIOD: Pattern =
    pattern!(r"^the end of (the|this|(?<next>next)) (week|month)$|^([这這本]|(?<chinese_next>下))?[个個]?月底$");
/// What follows from a state ends with it.
static CONSEQUENCE: Pattern = pattern!(r"(?i:, so [\w' -]+|[，,](所以|不能)[^，,]+)$");
/// A later end is that of a contract or a term, which is worth knowing afterwards too.
const MAX_DAYS_AHEAD: i64 = 100;

/// When a passing state ends: at the end of the day, week or month that it names.
pub fn expiry(statement: &str, said: Timestamp, zone: &Zone) -> Option<Timestamp> {
    if statement.chars().nth(MAX_CHARS).is_some() {
        return None;
    }
    let statement = text::straighten(statement.trim().trim_end_matches(['.', '!', '。', '！']));
    let statement = CONSEQUENCE.replace(&statement, "");
    let today = zone.date(said);
    let is_near = |day: &Date| today.checked_add(MAX_DAYS_AHEAD.days()).is_ok_and(|limit| *day <= limit);
    let last_day = end_of_passing_state(&statement, today).or_else(|| stated_end(&statement, today).filter(is_near))?;
    zone.moment(last_day.tomorrow().ok()?.into())
}

fn end_of_passing_state(statement: &str, today: Date) -> Option<Date> {
    let period = PERIOD.captures(statement)?;
    if !PASSING.is_match(&statement.replacen(&period[0], "", 1)) {
        return None;
    }
    match period.name("until").or(period.name("up_to")) {
        Some(end) => named_day(&end.as_str().to_lowercase(), today),
        None => end_of(&period[0].to_lowercase(), today),
    }
}

/// The last day of any state that says how long it holds.
fn stated_end(statement: &str, today: Date) -> Option<Date> {
    if NO_PASSING_STATE.is_match(statement) {
        return None;
    }
    if let Some(duration) = DURATION.captures(statement) {
        let words = match duration.name("count") {
            Some(count) => format!("in {} {}s", count.as_str(), &duration["unit"]),
            None => format!("{}{}后", &duration["chinese"], duration["chinese_unit"].replace("星期", "周")),
        };
        return dates::counted_day(&words.to_lowercase(), today);
    }
    if let Some(stay) = STAYS_UNTIL.captures(statement) {
        return named_day(stay.name("up_to").or(stay.name("before"))?.as_str(), today);
    }
    let period = PERIOD.captures(statement).filter(|_| HOLDS_UNTIL.is_match(statement))?;
    named_day(&period.name("until").or(period.name("up_to"))?.as_str().to_lowercase(), today)
}

fn end_of(period: &str, today: Date) -> Option<Date> {
    let names = |words: &[&str]| words.iter().any(|word| period.contains(word));
    match () {
        () if names(&["week", "周", "週", "星期"]) => {
            today.checked_add(i64::from(6 - today.weekday().to_monday_zero_offset()).days()).ok()
        }
        () if names(&["month", "月"]) => Some(today.last_of_month()),
        () => Some(today),
    }
}

/// The day after "until", if it is clear.
fn named_day(words: &str, today: Date) -> Option<Date> {
    if let Some(period) = END_OF_PERIOD.captures(words) {
        let is_next = period.name("next").or(period.name("chinese_next")).is_some();
        let step = if words.contains("week") { 1.week() } else { 1.month() };
        return end_of(words, if is_next { today.checked_add(step).ok()? } else { today });
    }
    let relative = || dates::resolve_dates(words, today).pop()?.date.parse().ok();
    let calendar = || {
        let days = dates::named_days(words, today)?.pop().filter(|_| words.contains(|c: char| c.is_ascii_digit()))?;
        // A date with no year is the next such date.
        let day = days.end.yesterday().ok()?;
        if day < today { day.checked_add(1.year()).ok() } else { Some(day) }
    };
    dates::coming_weekday(words, today).or_else(relative).or_else(calendar).filter(|day| *day >= today)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The last day on which a statement of Tuesday 2031-03-04 holds.
    fn last_day(statement: &str) -> Option<String> {
        let zone = Zone::parse(Some("+08:00")).unwrap();
        let end = expiry(statement, "2031-03-04T09:00:00Z".parse().unwrap(), &zone)?;
        Some(zone.date(end.plus(-1)).to_string())
    }

    #[test]
    fn a_state_that_names_its_period_expires() {
        for (statement, day) in [
            ("I'm working from home today", "2031-03-04"),
            ("Today I am off sick.", "2031-03-04"),
            ("I am in New York this week", "2031-03-09"),
            ("We’re on holiday in Crete until Friday", "2031-03-07"),
            ("I'm on leave until 20 March", "2031-03-20"),
            ("我这周在上海出差", "2031-03-09"),
            ("今天我在家休假。", "2031-03-04"),
            ("我這個月都在外地", "2031-03-31"),
            ("我休假到下周三", "2031-03-12"),
            ("My van is at the garage till Thursday", "2031-03-06"),
            ("I'm staying with my aunt until Saturday.", "2031-03-08"),
            ("我在大阪待到周五", "2031-03-07"),
            ("I'm on steroids for the next five days, so no driving", "2031-03-09"),
            ("My nephew is staying with us for two weeks", "2031-03-18"),
            ("I'm in a cast till the end of the month", "2031-03-31"),
            ("我周五之前都在苏州", "2031-03-07"),
            ("我接下来两周要上夜班", "2031-03-18"),
            ("我在青岛住到下个月底", "2031-04-30"),
        ] {
            assert_eq!(last_day(statement).as_deref(), Some(day), "{statement}");
        }
    }

    #[test]
    fn a_statement_that_is_only_dated_lasts() {
        for statement in [
            "Today I learned that I am allergic to penicillin",
            "I'm on lithium, the psychiatrist raised the dose today",
            "I am in recovery today",
            "I'm out of debt this month",
            "I am at Initech now, I signed this week",
            "I'm free of cancer today",
            "I am in Leeds for good as of this week",
            "I'm working as a nurse this month",
            "I am away until further notice",
            "I bought a kiln today",
            "The rent isn't due until Friday",
            "The recital is postponed until Friday",
            "I was a postman until 3 March",
            "My lease is fixed until 1 December",
            "会议改到周五",
            "我周五都在公司",
            "I have been on statins for two months",
            "我今天发现自己对青霉素过敏",
            "我今天在医院查出了糖尿病",
            "我今天在备孕",
            "我这个月在戒烟",
            "我今天辞职了，以后都有空",
        ] {
            assert_eq!(last_day(statement), None, "{statement}");
        }
    }
}
