//! Secrets that show by a label beside them: "my password is …", `API_TOKEN=…`, 密码改成….
//!
//! The weaker the label and its link to the value, the more the value itself must look like a secret.

use super::values::{
    digit_groups, is_arbitrary, is_description, is_password_like, is_reference, looks_made_up, phrase, quoted,
    wide_code, word,
};
use super::{REDACTED, entropy, lead_in};
use crate::text::words::listed;
use crate::text::{Wording, shape};
use aho_corasick::{AhoCorasick, AhoCorasickKind};
use std::ops::Range;
use std::sync::LazyLock;

/// How far after its label a value may start, in characters.
const REACH_CHARS: usize = 48;
const MAX_VALUE_BYTES: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Any word can be one.
    Password,
    /// Several words.
    Phrase,
    /// A few digits.
    Pin,
    /// Letters and digits that a service made.
    Key,
    /// A list of such.
    Keys,
    /// A word with everyday meanings too, such as "token".
    Vague,
    /// It only says that a password may be near.
    Hint,
}

const LABELS: [(Kind, &str); 7] = [
    (Kind::Password, "password|pasword|passwrod|passwd|passcode|pwd|pw|_pass|密码|密碼|口令"),
    (Kind::Phrase, "passphrase|seed phrase|recovery phrase|助记词|助記詞"),
    (
        Kind::Pin,
        "pin|cvv|cvc|otp|security code|verification code|door code|alarm code|unlock code|unlocks with|safe code|access code\
         |验证码|驗證碼|安全码|安全碼|解锁码|解鎖碼",
    ),
    (Kind::Key, "api key|api_key|api-key|apikey|密钥|密鑰|秘钥|私钥|私鑰|金鑰|令牌|權杖|授权码|授權碼"),
    (Kind::Keys, "recovery code|recovery codes|backup code|backup codes|恢复码|恢復碼|备用码|備用碼"),
    (Kind::Vague, "token|secret|key|credential|credentials|auth"),
    (Kind::Hint, "pass|login|creds|log in|log into|sign in|sign into|登录|登錄|登入"),
];

/// What joins a label to its value.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// `=` or `:` straight after the label.
    Assignment,
    /// "is", 是.
    Copula,
    /// "to", 成, or nothing at all.
    Loose,
}

const COPULAS: &str = " is | are | was | be |'s |’s |:|：|=|是|为|為";
const LOOSE_LINKS: &str = " to | from | as | - |成|到|用";
/// After a label, these begin another subject.
const OTHER_SUBJECTS: &str = " and | but | because |username|user name|账号|帳號|用户名";
/// These carry the label over into the next clause.
const RESUMPTIONS: &str = "it's |it’s |it is |now it's |the new one is |现在是|現在是|新的是|也就是|就是|是";

pub fn find(text: &str) -> Vec<Range<usize>> {
    // Only ASCII changes, so positions stay the same.
    let lower = text.to_ascii_lowercase();
    let mut found = Vec::new();
    for (kind, label) in labels(text, &lower) {
        let scene = Labelled { text, lower: &lower, kind, label };
        let values = scene.values_after();
        found.extend(values.last().map(|first| scene.rest_of_list(first.end)).unwrap_or_default());
        found.extend(values);
        found.extend(scene.value_before());
        found.extend(scene.values_nearby());
    }
    found
}

/// Whether a message ends by asking for a password or the like.
pub fn asks_for_secret(text: &str) -> bool {
    if !text.trim_end().ends_with(['?', '？', ':', '：']) {
        return false;
    }
    let ending = lead_in(text, text.len(), 2 * REACH_CHARS);
    if shape::sentences(&ending).last().is_some_and(|question| asks_for_a_method(question)) {
        return false;
    }
    labels(&ending, &ending).iter().any(|(kind, _)| !matches!(kind, Kind::Vague | Kind::Hint))
}

/// The secret in a message that is little more than the answer to such a question.
pub fn bare_answer(text: &str) -> Option<Range<usize>> {
    let mut words = super::runs(text, |byte| byte.is_ascii_graphic());
    let is_short = text.len() <= 2 * REACH_CHARS;
    words.find(|word| is_short && looks_made_up(&text[word.clone()]) && !is_reference(&text[word.clone()]))
}

/// Whether a message asks how to do something, and so not for a secret that it names.
pub fn asks_for_a_method(message: &str) -> bool {
    Wording::new(message).opens_with("how do i|how can i|how should i|how to|如何")
}

/// Whether the start of a message names a PIN. In small letters, that word has other meanings.
pub fn names_a_pin(opening: &str) -> bool {
    let is_pin =
        |(kind, label): &(Kind, Range<usize>)| *kind == Kind::Pin && !matches!(&opening[label.clone()], "pin" | "Pin");
    labels(opening, &opening.to_ascii_lowercase()).iter().any(is_pin)
}

/// Whether the start of a message names a password or a key.
pub fn names_a_secret(opening: &str) -> bool {
    let text = opening.to_lowercase().replace("passwords", "password").replace("passcodes", "passcode");
    labels(&text, &text).iter().any(|(kind, _)| !matches!(kind, Kind::Pin | Kind::Hint))
}

fn labels(text: &str, lower: &str) -> Vec<(Kind, Range<usize>)> {
    static FINDER: LazyLock<(AhoCorasick, Vec<Kind>)> = LazyLock::new(|| {
        let named = LABELS.iter().flat_map(|(kind, names)| names.split('|').map(|name| (name, *kind)));
        let (names, kinds): (Vec<&str>, Vec<Kind>) = named.unzip();
        let finder = AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(names);
        (finder.expect("a few short labels fit"), kinds)
    });
    let (finder, kinds) = &*FINDER;
    let found = finder.find_overlapping_iter(lower).map(|label| (kinds[label.pattern().as_usize()], label.range()));
    found.filter(|(_, range)| is_label(text, lower, range)).collect()
}

/// A label is a whole word or the end of an identifier, and is not part of a compound such as "password manager".
fn is_label(text: &str, lower: &str, range: &Range<usize>) -> bool {
    let name = &lower[range.clone()];
    let is_letter = |character: char| character.is_ascii_alphabetic();
    if name.is_ascii() {
        let starts_a_word = !text[..range.start].ends_with(is_letter)
            || name.starts_with(['_', 'p']) && name.len() > 4
            || text[range.start..].starts_with(char::is_uppercase) && text[..range.start].ends_with(char::is_lowercase);
        if !starts_a_word || text[range.end..].starts_with(is_letter) {
            return false;
        }
    }
    let after = Wording::new(&shape::shorten(&lower[range.end..], 16));
    let is_compound = !lower[range.end..].starts_with([':', '=', '：'])
        && after.opens_with(
            "manager|policy|reset|field|hint|length|hash|file|prompt|id|name|fingerprint|limit|count|contract|address\
             |管理|策略|学|學|长度|長度|提示",
        );
    let before = lead_in(lower, range.start, 16);
    let qualifier = before.rsplit(|character: char| !is_letter(character)).find(|word| !word.is_empty());
    let is_public = name == "key"
        && qualifier.is_some_and(|word| {
            listed!(word, "public" "primary" "foreign" "cache" "idempotency" "issue" "project" "partition" "sort"
                "object" "row" "host" "publishable")
        });
    let is_directive = lower[..range.end].ends_with("_pass") && opens_with_an_address(&lower[range.end..]);
    !is_compound && !is_public && !is_directive
}

/// A web server's configuration passes requests on with lines such as `proxy_pass app:8080;`.
fn opens_with_an_address(rest: &str) -> bool {
    let line = rest[..rest.floor_char_boundary(MAX_VALUE_BYTES)].lines().next().unwrap_or_default();
    let operand = line.strip_prefix([' ', '\t']).and_then(|line| line.split_whitespace().next()?.strip_suffix(';'));
    let has_port =
        |word: &str| word.split_once(':').is_some_and(|(host, port)| !host.is_empty() && port.parse::<u16>().is_ok());
    operand.is_some_and(|word| word.contains("://") || word.starts_with("unix:") || has_port(word))
}

/// One label in its text.
struct Labelled<'a> {
    text: &'a str,
    lower: &'a str,
    kind: Kind,
    label: Range<usize>,
}

impl Labelled<'_> {
    fn values_after(&self) -> Vec<Range<usize>> {
        let start = self.label.end;
        let (position, link) = self.assignment().unwrap_or((start, Link::Loose));
        if let Some(value) = self.value_at(position, link) {
            return vec![value];
        }
        let clause = self.clause_after();
        let linked = |links: &'static str, link: Link| {
            let ends = links.split('|').flat_map(|word| clause.match_indices(word).map(|(at, word)| at + word.len()));
            ends.filter_map(|end| self.value_at(start + end, link)).collect::<Vec<_>>()
        };
        let mut values = linked(COPULAS, Link::Copula);
        if values.is_empty() && !clause.contains(REDACTED) {
            values = linked(LOOSE_LINKS, Link::Loose);
        }
        values.extend(self.resumed(start + clause.len()));
        values
    }

    /// The values that follow the first of a list.
    fn rest_of_list(&self, mut position: usize) -> Vec<Range<usize>> {
        const MAX_LISTED: usize = 20;
        let next = || {
            let rest = self.text[position..].trim_start_matches([',', ';', ' ', '\n', '，', '、', '和']);
            let rest = rest.strip_prefix("and ").unwrap_or(rest);
            self.value_at(self.text.len() - rest.len(), Link::Loose).inspect(|value| position = value.end)
        };
        std::iter::from_fn(next).take(if self.kind == Kind::Keys { MAX_LISTED } else { 0 }).collect()
    }

    /// Where the value starts in `NAME=value`, `"name": "value"` or `NAME_PROD = value`.
    fn assignment(&self) -> Option<(usize, Link)> {
        let rest = &self.text[self.label.end..];
        let suffix = rest.bytes().take(REACH_CHARS).take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
        let suffix = if rest.starts_with('_') { suffix.count() } else { 0 };
        let operator = rest[suffix..].trim_start_matches(['"', '\'', ']', '*', ' ']);
        let value = operator.strip_prefix(['=', ':', '：'])?.trim_start_matches(['=', '>', '*', '\n']);
        Some((self.text.len() - value.len(), if suffix == 0 { Link::Assignment } else { Link::Loose }))
    }

    /// The rest of the label's clause, as far as it is within reach.
    fn clause_after(&self) -> &str {
        let rest = &self.lower[self.label.end..];
        let reach = &rest[..rest.char_indices().nth(REACH_CHARS).map_or(rest.len(), |(end, _)| end)];
        let ends = [", ", ". ", "; ", "? ", "! ", "\n", "，", "。", "；", "？", "！"]
            .into_iter()
            .chain(OTHER_SUBJECTS.split('|'));
        &reach[..ends.filter_map(|end| reach.find(end)).min().unwrap_or(reach.len())]
    }

    /// "I have a new password. It's …", "the password is the usual one, …", or "my PIN, which is new, is …".
    fn resumed(&self, clause_end: usize) -> Option<Range<usize>> {
        let next =
            self.lower[clause_end..].strip_prefix([',', '.', ';', '?', '!', '\n', '，', '。', '；', '？', '！'])?;
        let value_in = |rest: &str| self.value_at(self.text.len() - rest.len(), Link::Loose);
        let is_after_comma = self.text[clause_end..].starts_with([',', '，']);
        let reach = &next[..next.floor_char_boundary(2 * REACH_CHARS)];
        let aside = reach.split(['.', '。', '\n']).next().filter(|_| is_after_comma).unwrap_or_default();
        let copula_end = [", is ", "，是"].iter().find_map(|copula| Some(aside.find(copula)? + copula.len()));
        let start = self.text.len() - next.len();
        if let Some(value) = copula_end.and_then(|end| self.value_at(start + end, Link::Copula)) {
            return Some(value);
        }
        match RESUMPTIONS.split('|').find_map(|opening| next.trim_start().strip_prefix(opening)) {
            Some(rest) => value_in(rest),
            None => value_in(next).filter(|value| {
                let is_apposition = is_after_comma && !self.text[value.clone()].contains('=');
                is_apposition && !self.text[value.end..].trim_start_matches(' ').starts_with(char::is_alphanumeric)
            }),
        }
    }

    /// "… is my new password", "use … as the PIN", …是我的密码.
    fn value_before(&self) -> Option<Range<usize>> {
        let before = &self.lower[..self.label.start];
        let reach = before.floor_char_boundary(before.len().saturating_sub(28));
        let links = [" is my ", " is the ", " is our ", " as my ", " as the ", " as a ", "是我", "作为", "当作"];
        let link = reach + links.iter().filter_map(|link| before[reach..].rfind(link)).max()?;
        let word = before[..link].trim_end();
        let start = word.len() - word.bytes().rev().take(MAX_VALUE_BYTES).take_while(u8::is_ascii_graphic).count();
        let is_one_clause = !before[link..].contains([',', '.', '，', '。', '\n']);
        self.value_at(start, Link::Loose).filter(|value| is_one_clause && value.end <= link)
    }

    /// Words in the label's sentence that look like nothing but a password, however they are linked to it.
    fn values_nearby(&self) -> Vec<Range<usize>> {
        if !matches!(self.kind, Kind::Password | Kind::Hint) {
            return Vec::new();
        }
        let start = self.text.floor_char_boundary(self.label.start.saturating_sub(REACH_CHARS));
        let end = self.text.floor_char_boundary(self.label.end + 2 * REACH_CHARS);
        let runs = super::runs(&self.text[start..end], |byte| byte.is_ascii_graphic());
        let is_whole =
            |run: &Range<usize>| (run.start > 0 || start == 0) && (start + run.end < end || end == self.text.len());
        let values = runs.filter(is_whole).map(|run| {
            start + run.start..start + run.start + word(&self.text[start + run.start..start + run.end]).len()
        });
        values.filter(|value| is_password_like(&self.text[value.clone()]) && self.is_unattached(value)).collect()
    }

    /// Whether a word is in the label's sentence, and is no name of the account, as in "the password for Office365".
    fn is_unattached(&self, value: &Range<usize>) -> bool {
        let Some(between) = self.lower.get(self.label.end..value.start).or(self.lower.get(value.end..self.label.start))
        else {
            return false;
        };
        let before = lead_in(self.text, value.start, 16);
        let is_named = before.split_whitespace().next_back().is_some_and(
            |word| listed!(word, "at" "for" "in" "of" "on" "to" "my" "our" "the" "from" "with" "user" "username"),
        );
        let qualifies_label = value.end <= self.label.start && matches!(between.trim(), "" | "的");
        let other_subjects =
            [". ", "? ", "。", "？", "\n\n", "username", "user name", "账号", "帳號", "用户名", "号是", "號是"];
        let could_be_a_name =
            !self.text[value.clone()].trim_end_matches('!').contains(['!', '#', '$', '%', '^', '&', '*']);
        !(could_be_a_name && (is_named || qualifies_label))
            && !other_subjects.iter().any(|subject| between.contains(subject))
    }

    /// The value that starts at a position, if it can be this label's secret.
    fn value_at(&self, position: usize, link: Link) -> Option<Range<usize>> {
        let mut rest = self.text[position..].trim_start_matches([' ', '\t', '\u{3000}', ':', '：', '了']);
        while let Some(after) = ["now ", "still ", "just ", "actually "].iter().find_map(|word| rest.strip_prefix(word))
        {
            rest = after;
        }
        let start = self.text.len() - rest.len();
        let rest = &rest[..rest.floor_char_boundary(MAX_VALUE_BYTES)];
        if let Some(inner) = quoted(rest) {
            let value = &rest[inner.clone()];
            let is_any_text =
                matches!(self.kind, Kind::Password | Kind::Phrase) && link != Link::Loose && value.len() > 2;
            let is_secret = !is_reference(value) && (is_any_text || self.fits(value, link, true));
            return is_secret.then_some(start + inner.start..start + inner.end);
        }
        if let Some(code) = wide_code(rest).filter(|_| matches!(self.kind, Kind::Password | Kind::Pin)) {
            return Some(start..start + code.len());
        }
        let value = match self.kind {
            Kind::Phrase if link != Link::Loose => {
                phrase(rest).filter(|words| is_arbitrary(words) || !is_description(word(words))).unwrap_or(word(rest))
            }
            Kind::Password if link != Link::Loose && !self.text[..start].ends_with('=') => {
                phrase(rest).filter(|words| is_arbitrary(words)).unwrap_or(word(rest))
            }
            Kind::Pin => digit_groups(rest),
            _ => word(rest),
        };
        // In a shell, a space ends the value of `NAME=value`.
        let ends_clause = self.text[..start].ends_with('=')
            || !rest[value.len()..].trim_start_matches(' ').starts_with(char::is_alphanumeric);
        let is_a_measure =
            rest[value.len()..].starts_with(['年', '月', '位', '元', '次']) && value.parse::<u32>().is_ok();
        (!is_reference(value) && !is_a_measure && self.fits(value, link, ends_clause))
            .then_some(start..start + value.len())
    }

    fn fits(&self, value: &str, link: Link, ends_clause: bool) -> bool {
        let is_random = || value.len() >= 16 && looks_made_up(value) && entropy(value) >= 3.0;
        match self.kind {
            Kind::Password | Kind::Phrase => {
                let could_be_one = link != Link::Loose && ends_clause && value.len() > 2 && !is_description(value);
                looks_made_up(value) || could_be_one
            }
            Kind::Pin => (3..=10).contains(&value.bytes().filter(u8::is_ascii_digit).count()),
            Kind::Key | Kind::Keys => {
                let is_too_long_for_a_word = value.len() >= 16 && value.bytes().all(|byte| byte.is_ascii_alphabetic());
                (value.len() >= 8 && looks_made_up(value)) || (link != Link::Loose && is_too_long_for_a_word)
            }
            Kind::Vague if link == Link::Assignment && &self.lower[self.label.clone()] != "key" => {
                value.len() >= 8 && looks_made_up(value)
            }
            Kind::Vague => is_random(),
            Kind::Hint => false,
        }
    }
}
