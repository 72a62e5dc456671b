//! Secrets that show by their form: an issuer's prefix, a place in a URL or a command, or high entropy.

use super::{entropy, lead_in, runs};
use crate::text::{Pattern, Phrases, Wording, pattern, phrases};
use std::ops::Range;

/// No issued key is shorter.
const MIN_KEY_BYTES: usize = 16;
/// A value with no label and no known prefix must be this long and this random. Hex digits cannot reach the entropy,
/// so hashes and UUIDs stay.
const MIN_RANDOM_BYTES: usize = 32;
const MIN_RANDOM_ENTROPY: f32 = 4.2;
const PUBLIC_VALUES: &str = "id|ids|hash|digest|checksum|sha|sha256|commit|fingerprint|public|ssh|address|order|ref\
    |reference|tracking|doc|document|sheet|folder|file|playlist|base64|编号|編號|单号|單號|哈希|地址|公钥|公鑰|文档";

static PRIVATE_KEY: Pattern =
    pattern!(r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|$)");
static ISSUED: Pattern = pattern!(
    r"\b(sk|rk|gsk|xai|pplx|whsec|gh[pousr]|github_pat|hf|npm|pypi|glpat|xox[a-z]|xapp|shpat|dop_v1)[-_][\w-]{16,}",
    r"|\b(AKIA|ASIA|LTAI|AKID)[0-9A-Za-z]{12,}|\bAIza[\w-]{30,}|\bya29\.[\w.-]{20,}|\bSG\.[\w-]{16,}\.[\w-]{16,}",
    r"|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+|\b\d{8,10}:[\w-]{35}\b",
);
/// The group that matches is the secret.
static PLACED: Pattern = pattern!(
    r"://[^\s/:@]*:([^\s/@$<\[{]\S*)@|(?:\b[Bb]earer|[Aa]uthorization: *Basic) +([\w.~+/=-]{16,})",
    r"|\bcurl\b[^\n]{0,200}? (?:-u|--user) +[^\s:]+:([^\s$\[]\S*)|\bsshpass +-p *([^\s$\[]\S*)",
    r"|\bmysql\w* [^\n]{0,200}?-p([^\s$\[]\S{3,})|(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]{20,})",
);
static PLACES: Phrases = Phrases::new(|| phrases(["://", "earer ", "Basic ", "curl ", "sshpass ", "mysql"]));

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    // Most texts can hold none of these, and then no pattern is compiled.
    if text.contains("-----BEGIN") {
        found.extend(PRIVATE_KEY.find_iter(text).map(|key| key.range()));
    }
    if PLACES.is_match(text) {
        let values = PLACED.captures_iter(text).filter_map(|placed| placed.iter().skip(1).flatten().next());
        found.extend(values.map(|value| value.range()));
    }
    for run in runs(text, |byte| byte.is_ascii_graphic()).filter(|run| run.len() >= MIN_KEY_BYTES) {
        let word = &text[run.clone()];
        let issued = ISSUED.find_iter(word).filter(|key| is_generated(key.as_str()));
        found.extend(issued.map(|key| run.start + key.start()..run.start + key.end()));
        found.extend(unlabelled_key(text, run));
    }
    found
}

/// Tells a key from a name with the same prefix, such as `sk-learn-for-beginners`.
fn is_generated(value: &str) -> bool {
    let has_long_part = value.split(['-', '_']).any(|part| part.len() >= MIN_KEY_BYTES);
    has_long_part || value.bytes().filter(u8::is_ascii_digit).count() > 4 || (has_mixed_case(value) && has_digit(value))
}

/// A word of random letters and digits that nothing marks as an id, a hash or part of an address.
fn unlabelled_key(text: &str, run: Range<usize>) -> Option<Range<usize>> {
    let word = &text[run.clone()];
    let value = word.trim_matches(|character: char| !character.is_ascii_alphanumeric() && character != '=');
    let is_base64 =
        value.trim_end_matches('=').bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/_-".contains(&byte));
    if value.len() < MIN_RANDOM_BYTES || !is_base64 || !has_digit(value) || entropy(value) < MIN_RANDOM_ENTROPY {
        return None;
    }
    // Services open their ids with the kind of object, as in `msg_…` and `sha512-…`.
    let has_type_prefix =
        value.split_once(['_', '-', '/']).is_some_and(|(kind, _)| kind.len() > 1 && !has_mixed_case(kind));
    // In random text the class of character changes at more than every third step. In joined words it does not.
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let changes = value.as_bytes().windows(2).filter(|pair| class(&pair[0]) != class(&pair[1])).count();
    let start = run.start + word.find(value)?;
    let is_public = Wording::new(&lead_in(text, start, 32)).has(PUBLIC_VALUES);
    let is_random = has_mixed_case(value) && 5 * changes > 2 * value.len();
    (is_random && !has_type_prefix && !is_public).then_some(start..start + value.len())
}

fn has_mixed_case(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_uppercase()) && value.bytes().any(|byte| byte.is_ascii_lowercase())
}

fn has_digit(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_digit())
}
