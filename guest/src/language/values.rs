//! Recognises values by their type, such as an email address, a date or a time of day.

use crate::text::{Pattern, pattern};

/// One group for each type. Of two that match at one place, the first wins.
static VALUE: Pattern = pattern!(
    r"(?<email>[\w.+-]+@[\w-]+(?:\.[\w-]+)+)",
    r"|(?<url>(?:https?://|www\.)[!-~]+)",
    r"|(?<ip>\b\d{1,3}(?:\.\d{1,3}){3}\b)",
    r"|(?<date>\b\d{4}[-/.]\d{1,2}[-/.]\d{1,2}\b|\b\d{1,2}/\d{1,2}/\d{2,4}\b",
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6} \d{1,2}(?:st|nd|rd|th)?\b(?:,? \d{4})?",
    r"|\b\d{1,2}(?:st|nd|rd|th)? (?:of )?(?:january|february|march|april|may|june|july|august|(?:septem|octo|novem|decem)ber)",
    r"(?: \d{4})?|(?:\d{4}年)?[0-9一二三四五六七八九十]{1,3}月[0-9一二三四五六七八九十]{1,3}[日号號])",
    r"|(?<time>\b\d{1,2}(?::\d\d)? ?[ap]m\b|(?:[早晚]上|[上中下]午)?(?:\b\d{1,2}:\d\d\b|[0-9一二两兩三四五六七八九十]{1,3}[点點](?:半|\d{1,2}分?)?))",
    r"|(?<version>\bv\d+(?:\.\d+)*\b|\b\d+\.\d+\.\d+\b)",
    r"|(?<phone>[+(]{0,2}\b\d(?:[ ()-]{0,2}\d){6,})",
    r"|(?<weekday>\b(?:mon|tues|wednes|thurs|fri|satur|sun)days?\b|(?:周|週|星期|礼拜|禮拜)[一二三四五六日天])",
    r"|(?<month>\b(?:january|february|march|april|june|july|august|(?:septem|octo|novem|decem)ber)\b)",
    r"|(?<code>\b[a-z]{1,3}-?\d[a-z0-9-]*\b)",
    r"|(?<number>-?\d+(?:[,.]\d+)*(?:st\b|nd\b|rd\b|th\b)?|\b(?:one|two|three|four|five|six|seven|eight|nine|ten)\b",
    r"|[零一二两兩三四五六七八九十百千万萬]+)",
);

/// Placeholders are characters of Unicode's private use area, one for each type.
const FIRST_PLACEHOLDER: u32 = 0xe000;

/// A text with a placeholder for each value, and the values in order.
pub struct Template {
    pub text: String,
    pub values: Vec<String>,
}

impl Template {
    /// The text must be folded.
    pub fn of(folded: &str) -> Self {
        let mut values = Vec::new();
        let text = VALUE.replace_all(folded, |found: &regex::Captures| {
            values.push(found[0].to_owned());
            let group = found.iter().skip(1).position(|group| group.is_some()).unwrap_or_default();
            format!(" {} ", char::from_u32(FIRST_PLACEHOLDER + group as u32).unwrap_or_default())
        });
        Self { text: text.split_whitespace().collect::<Vec<_>>().join(" "), values }
    }
}

pub fn is_placeholder(word: &str) -> bool {
    word.starts_with(|character: char| (FIRST_PLACEHOLDER..FIRST_PLACEHOLDER + 32).contains(&u32::from(character)))
}
