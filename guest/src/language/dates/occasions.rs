//! Reads when what a statement tells will happen, and which coming days a question asks about.

use super::clock::{CLOCK, time_of_day};
use super::mentions::{Kind, MENTION, Mention, mentions};
use crate::model::{Memory, Occasion, Repeat, Timestamp, Zone};
use crate::text::calendar::MONTHS;
use crate::text::{self, Pattern, Term, pattern};
use jiff::ToSpan;
use jiff::civil::Date;
use std::ops::Range;

/// A longer text is a note or a report, and its dates are not all the user's plans.
const MAX_CHARS: usize = 400;
/// A date with no year and no tense is taken to be past if it came by this lately.
const JUST_PAST_DAYS: i32 = 60;

static YEARLY: Pattern = pattern!(
    r"\b(birthday|b-?day|anniversary|born|name day|turns \w+ on|(every|each) year|yearly|annual(ly)?)\b|生日|纪念日|每年|出生|生于|忌日|周年"
);
/// A party is held once, on whichever day suits.
static CELEBRATION: Pattern = pattern!(
    r"\b(party|dinner|lunch|drinks|present|gift|cake|trip|celebrat\w+)\b|派对|聚[会餐]|宴|礼物|蛋糕|庆祝|生日会|提前"
);
static WEEKLY: Pattern = pattern!(
    r"\b((every|each) (week\b|\w+day\b)|(mon|tues|wednes|thurs|fri|satur|sun)days\b|weekly\b)|每[个逢]?(周|星期|礼拜)|固定"
);
static MONTHLY: Pattern = pattern!(r"\b((every|each|of the) month|monthly)\b|每个?月");
/// Their days cannot be told from the words: the lunar calendar, and repeats that skip or count weeks.
static UNPLACEABLE: Pattern = pattern!(
    r"\b(lunar|fortnight\w*|bi-?weekly|every (other|second|two|three)|alternate)\b|[农阴旧]历|[隔单双]周|每[两二三]周",
);
static PAST: Pattern = pattern!(
    r"\b(was|were|had|did|went|met|saw|got|ate|ran|took|came|made|bought|sold|paid|spent|lost|won|left|flew|drove|gave",
    r"|began|broke|found|wrote|told|said|sent|quit|fell|felt|used to|[a-z]{2,}[a-df-z]ed)\b",
    r"|[^为除]了|[去看吃做见来到聊说跑]过|以前|曾经|那天",
);
/// Forms that look past and are not, as in "is scheduled" and "I've got".
static NOT_PAST: Pattern = pattern!(
    r"(\b(am|is|are|be|being|gets?|getting)|'(m|re|s)) (\w+ly )?\w+ed\b|(\bha(ve|s)|'ve|'s) got\b|\b(called|named)\b",
);
static PLANNED: Pattern = pattern!(
    r"\b(will|going to|due|(book|schedul|reschedul|plann|invit|reserv|promis|agre|decid|arrang|postpon)ed)\b|'ll\b",
    r"|[要将得约订定]|打算|计划|准备|安排|报了?名",
);
static PRESENT: Pattern = pattern!(r"\b(am|is|are|have|has)\b|'(m|re|s)\b|是");
/// What stands before a new date, or before one that something is meant for.
static TOWARDS: Pattern = pattern!(r"\b(for|to|by|until|till) (the |this )?$|[改推延挪换迟前][到成在为至]$");
static RESCHEDULED: Pattern = pattern!(
    r"\b(moved|changed|pushed|postponed|rescheduled|brought forward|put (back|off)|cancell?ed|called off|is off|no longer",
    r"|any ?more|stopped|quit|given up|gave up|dropped|instead)\b|改[到成在为期]|推[迟到]|延[期后到]|提前到|挪到|取消|不[去上办练]了|[退停]了|不再",
);
/// What stands before a date that no longer holds.
static GIVEN_UP_BEFORE: Pattern = pattern!(r"\b(not|instead of|rather than) (on )?$|(不是|原定|原来是?|本来是?)$");
/// What stands after the date on which something began, as "since" stands before it.
static SINCE: Pattern = pattern!(r"^(起|以来|开始就)");
static THIS_WEEK: Pattern = pattern!(r"\bthis week\b|[这本]个?(周|星期|礼拜)($|[^一二三四五六日天末])");
static SPAN_JOINT: Pattern = pattern!(r"^ ?(to|until|till|through|-|–|~|到|至) ?$");

/// When a fact happens. One that was stored with no such time, as imports are, is read now.
pub fn occasions_of(fact: &Memory, zone: &Zone) -> Vec<Occasion> {
    read_on(fact, &[zone.date(fact.at)])
}

/// The same for a reader in any zone, since the day on which it was said depends on that.
pub fn occasions_anywhere(fact: &Memory) -> Vec<Occasion> {
    let mut days = [-12, 0, 14].map(|hours| Zone::utc().date(fact.at.plus(hours * Timestamp::HOUR))).to_vec();
    days.dedup();
    read_on(fact, &days)
}

fn read_on(fact: &Memory, days_said: &[Date]) -> Vec<Occasion> {
    match &fact.happens[..] {
        _ if fact.passage.is_some() || fact.standing => Vec::new(),
        [] if may_name_a_day(&fact.text) => days_said.iter().flat_map(|day| occasions(&fact.text, *day)).collect(),
        stored => stored.to_vec(),
    }
}

/// A quick test that spares most facts the patterns, which take milliseconds to compile.
fn may_name_a_day(statement: &str) -> bool {
    let lower = text::shorten(statement, MAX_CHARS).to_lowercase();
    let is_cue = |word: &str| {
        let is_numbered = word.starts_with(char::is_numeric) && word.ends_with(['t', 'd', 'h']);
        let is_month = word.len() >= 3 && MONTHS.iter().any(|month| month.starts_with(word));
        is_numbered || is_month || ["day", "week", "month", "night", "morrow"].iter().any(|part| word.contains(part))
    };
    let has_numeric_date = || {
        lower
            .as_bytes()
            .windows(3)
            .any(|it| it[0].is_ascii_digit() && b"-/.".contains(&it[1]) && it[2].is_ascii_digit())
    };
    lower.split(|it: char| !it.is_ascii_alphanumeric()).any(is_cue)
        || ["this morning", "this afternoon", "this evening"].iter().any(|part| lower.contains(part))
        || lower.contains(['今', '明', '天', '周', '週', '期', '拜', '月', '号', '號', '日'])
        || has_numeric_date()
}

/// The times that a statement looks ahead to, from the day on which it was said.
fn occasions(statement: &str, today: Date) -> Vec<Occasion> {
    if statement.chars().nth(MAX_CHARS).is_some() {
        return Vec::new();
    }
    let text = plain(statement);
    let mut found = joined(&text, mentions(&text, today).collect());
    if found.is_empty() || UNPLACEABLE.is_match(&text) {
        return Vec::new();
    }
    let new_date = found.iter().rposition(|mention| TOWARDS.is_match(&text[..mention.place.start]));
    found.drain(..new_date.filter(|_| RESCHEDULED.is_match(&text)).unwrap_or(0));
    let time = time_of_day(&text);
    let mut occasions: Vec<Occasion> = Vec::new();
    for occasion in found.iter().filter_map(|mention| as_meant(&text, mention, today)) {
        if occasions.iter().all(|known| known.day != occasion.day) {
            occasions.push(Occasion { time: time.filter(|_| occasion.extra_days == 0), ..occasion });
        }
    }
    // "Next week, on the 12th" is one day.
    let single_days: Vec<Date> = occasions.iter().filter(|it| it.extra_days == 0).map(|it| it.day).collect();
    occasions.retain(|it| it.extra_days == 0 || !single_days.iter().any(|day| (it.day..=it.last_day()).contains(day)));
    occasions.truncate(Occasion::MAX_PER_FACT);
    occasions
}

/// The days from today on that a question names.
pub fn days_ahead(question: &str, today: Date) -> Option<Range<Date>> {
    let text = Some(plain(&text::shorten(question, MAX_CHARS))).filter(|text| may_name_a_day(text))?;
    let named: Vec<Occasion> = mentions(&text, today).map(|mention| mention.occasion).collect();
    let days =
        named.iter().map(|it| it.day).min()?.max(today)..named.iter().map(Occasion::last_day).max()?.tomorrow().ok()?;
    (!days.is_empty()).then_some(days)
}

/// Whether a statement looks ahead to a day and a time of day. The date on which it was said makes no difference to that.
pub fn is_appointment(statement: &str) -> bool {
    may_name_a_day(statement) && occasions(statement, Date::constant(2000, 1, 3)).iter().any(|it| it.time.is_some())
}

/// The terms that tell which plan a statement is about: not its times, nor any words for a change.
pub fn subject_of_plan(statement: &str) -> Vec<Term> {
    let text = plain(&text::shorten(statement, MAX_CHARS));
    let rest =
        [&MENTION, &CLOCK, &RESCHEDULED, &WEEKLY].iter().fold(text, |text, it| it.replace_all(&text, " ").into_owned());
    text::subject_terms(&rest)
}

/// Whether a question speaks of the week in progress.
pub fn names_this_week(question: &str) -> bool {
    THIS_WEEK.is_match(&plain(&text::shorten(question, MAX_CHARS)))
}

/// Whether a statement says that something was moved or called off.
pub fn reschedules(statement: &str) -> bool {
    RESCHEDULED.is_match(&plain(&text::shorten(statement, MAX_CHARS)))
}

fn plain(text: &str) -> String {
    text::straighten(&text::simplified(&text::fold(text)))
}

/// Makes one span of "from Monday to Thursday", and one day of "Friday 7 March".
fn joined(text: &str, mentions: Vec<Mention>) -> Vec<Mention> {
    let mut joined: Vec<Mention> = Vec::new();
    for next in mentions {
        let between = joined.last().and_then(|last| text.get(last.place.end..next.place.start));
        let is_beside = between.is_some_and(|it| it.chars().all(|mark| " ,(（)）".contains(mark)));
        match joined.last_mut() {
            Some(last) if is_beside && last.kind == Kind::Weekday && next.kind != Kind::Weekday => {
                *last = Mention { place: last.place.start..next.place.end, ..next };
            }
            Some(last) if is_beside && last.kind != Kind::Weekday && next.kind == Kind::Weekday => {
                let days = last.occasion.day..last.occasion.last_day().saturating_add(1.day());
                let within = Occasion { repeats: Some(Repeat::Weekly), ..next.occasion }.within(&days).next();
                last.occasion = within.map_or(last.occasion, |it| Occasion::on(it.day));
            }
            Some(last) if between.is_some_and(|it| SPAN_JOINT.is_match(it)) && !RESCHEDULED.is_match(text) => {
                let weeks = i32::from(next.kind == Kind::Weekday && next.occasion.day < last.occasion.day);
                let last_day = next.occasion.last_day().saturating_add(weeks.weeks());
                last.occasion = last.occasion.until(last_day).unwrap_or(next.occasion);
                last.place.end = next.place.end;
            }
            _ => joined.push(next),
        }
    }
    joined
}

/// A mention's occasion with its repeat, or None if it is past or given up.
fn as_meant(text: &str, mention: &Mention, today: Date) -> Option<Occasion> {
    let Mention { place, occasion, kind } = mention;
    let (before, after) = (&text[..place.start], &text[place.end..]);
    if GIVEN_UP_BEFORE.is_match(before) || (SINCE.is_match(after) && *kind != Kind::Fixed) {
        return None;
    }
    let repeats = match kind {
        Kind::Weekday if WEEKLY.is_match(text) => Some(Repeat::Weekly),
        Kind::DayOfMonth if MONTHLY.is_match(text) => Some(Repeat::Monthly),
        _ if occasion.extra_days == 0 && YEARLY.is_match(text) && !CELEBRATION.is_match(text) => Some(Repeat::Yearly),
        _ => None,
    };
    if repeats == Some(Repeat::Yearly) {
        return Some(Occasion { repeats, day: earliest_year(occasion.day, today), ..*occasion });
    }
    let clause = clause_around(text, place);
    let is_planned = PLANNED.is_match(clause) || TOWARDS.is_match(before);
    let is_past = PAST.is_match(&NOT_PAST.replace_all(clause, " "));
    let came_by_lately = (occasion.day - today).get_days() > 365 - JUST_PAST_DAYS && !PRESENT.is_match(clause);
    let is_ahead = *kind == Kind::Fixed || is_planned || !(is_past || came_by_lately);
    (is_ahead && occasion.last_day() >= today).then_some(Occasion { repeats, ..*occasion })
}

/// A yearly 29 February must count from a leap year that has been.
fn earliest_year(day: Date, today: Date) -> Date {
    if (day - today).get_days() > 366 && (day.month(), day.day()) == (2, 29) {
        day.saturating_sub(4.years())
    } else {
        day
    }
}

fn clause_around<'a>(text: &'a str, place: &Range<usize>) -> &'a str {
    let marks = [';', '。', '\n', '!'];
    let start = text[..place.start].rfind(marks).unwrap_or(0);
    let end = text[place.end..].find(marks).map_or(text.len(), |end| place.end + end);
    &text[start..end]
}

#[cfg(test)]
mod tests {
    use super::*;

    const TUESDAY: Date = jiff::civil::date(2031, 3, 4);

    fn misread(cases: &[(&str, &str)]) -> Vec<String> {
        assert!(cases.iter().all(|(statement, expected)| expected.is_empty() || may_name_a_day(statement)));
        let read =
            |statement| occasions(statement, TUESDAY).iter().map(Occasion::to_string).collect::<Vec<_>>().join(", ");
        let wrong = cases.iter().filter(|(statement, expected)| read(statement) != *expected);
        wrong.map(|(statement, _)| format!("{statement}: {}", read(statement))).collect()
    }

    #[test]
    fn a_plan_gets_its_day_and_time() {
        let cases = [
            ("I have the dentist on Friday at 3pm", "2031-03-07T15:00"),
            ("I've got a viva on Friday 14 March at 09:30", "2031-03-14T09:30"),
            ("Dinner with Ana tomorrow at 7:30", "2031-03-05"),
            ("I booked the ferry for May 3rd", "2031-05-03"),
            ("We're getting married on 2 Feb", "2032-02-02"),
            ("User's visa interview is on 2031-04-09", "2031-04-09"),
            ("The rent review is due on the 20th", "2031-03-20"),
            ("My results come in 2 weeks", "2031-03-18"),
            ("I fly out on 3 May and come back on 10 May", "2031-05-03, 2031-05-10"),
            ("The plumber comes next week, Thursday", "2031-03-13"),
            ("下周三下午三点半去医院复查", "2031-03-12T15:30"),
            ("周五约了牙医", "2031-03-07"),
            ("我後天去台南", "2031-03-06"),
            ("下个月8号交房", "2031-04-08"),
            ("明早八点的飞机", "2031-03-05T08:00"),
            ("明年1月5日考研", "2032-01-05"),
        ];
        assert_eq!(misread(&cases), [""; 0]);
    }

    #[test]
    fn a_stretch_of_days_is_one_occasion() {
        let cases = [
            ("I'm in Oslo from Thursday to Monday", "2031-03-06/2031-03-10"),
            ("The conference runs 3-7 May", "2031-05-03/2031-05-07"),
            ("We are away May 3-7", "2031-05-03/2031-05-07"),
            ("My parents visit this weekend", "2031-03-08/2031-03-09"),
            ("We move house in June", "2031-06-01/2031-06-30"),
            ("5月1日到5日去云南", "2031-05-01/2031-05-05"),
            ("我下周出差", "2031-03-10/2031-03-16"),
        ];
        assert_eq!(misread(&cases), [""; 0]);
    }

    #[test]
    fn repeats_are_read() {
        let cases = [
            ("Mia's birthday is 12 June", "2031-06-12 yearly"),
            ("My father was born on 3 January 1958", "1958-01-03 yearly"),
            ("Our anniversary is tomorrow", "2031-03-05 yearly"),
            ("Mia's birthday party is on Saturday", "2031-03-08"),
            ("I swim on Mondays and Thursdays", "2031-03-10 weekly, 2031-03-06 weekly"),
            ("Choir is every Wednesday at 7pm", "2031-03-05T19:00 weekly"),
            ("The mortgage goes out on the 28th of every month", "2031-03-28 monthly"),
            ("我妈生日是十月二十八号", "2031-10-28 yearly"),
            ("我每周一三晚上八点上课", "2031-03-10T20:00 weekly, 2031-03-05T20:00 weekly"),
            ("每月15号还房贷", "2031-03-15 monthly"),
        ];
        assert_eq!(misread(&cases), [""; 0]);
    }

    #[test]
    fn only_the_new_date_of_a_change_counts() {
        let cases = [
            ("The recital has moved from Thursday to Saturday", "2031-03-08"),
            ("It's on Saturday, not Thursday", "2031-03-08"),
            ("周四的会改到下周一了", "2031-03-10"),
        ];
        assert_eq!(misread(&cases), [""; 0]);
    }

    #[test]
    fn what_is_past_or_cannot_be_placed_has_none() {
        let statements = [
            "I saw the dentist on Friday",
            "I bought a kiln today",
            "We moved here on 3 May 2019",
            "I learned to knit in 3 weeks",
            "I used to swim on Mondays",
            "I dread Sundays",
            "Book club is on the first Monday of the month",
            "Bins go out every other Thursday",
            "I live on the 3rd floor",
            "I may march with the band",
            "周一去看了牙医",
            "2月20日体检",
            "我每周三次去健身房",
            "我生日是农历八月十五号",
            "我坐2号线上班",
            "三号柜是我的",
            "上周五开的会",
        ];
        assert_eq!(misread(&statements.map(|statement| (statement, ""))), [""; 0]);
    }

    #[test]
    fn a_question_names_the_days_that_are_left() {
        for (question, expected) in [
            ("What's on this week?", Some("2031-03-04 2031-03-10")),
            ("anything in the next 3 days", Some("2031-03-04 2031-03-08")),
            ("Am I free on Friday?", Some("2031-03-07 2031-03-08")),
            ("下个月有什么事", Some("2031-04-01 2031-05-01")),
            ("這週末有安排嗎", Some("2031-03-08 2031-03-10")),
            ("What was on 2 March 2031?", None),
            ("What's coming up?", None),
        ] {
            let days = days_ahead(question, TUESDAY).map(|days| format!("{} {}", days.start, days.end));
            assert_eq!(days.as_deref(), expected, "{question}");
        }
    }
}
