//! Helpers for JSON that other programs write, and SHA-256 in hex.

use std::borrow::Cow;

/// Replaces the escape of half a surrogate pair, which JavaScript writes when it cuts a string inside an emoji,
/// and which no Rust string can hold.
pub fn repair_surrogates(json: &str) -> Cow<'_, str> {
    let unit_at = |index: usize| u16::from_str_radix(json.get(index..index + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut repaired = Cow::Borrowed(json);
    let mut index = 0;
    while let Some(offset) = json.as_bytes().get(index..).and_then(|rest| rest.iter().position(|byte| *byte == b'\\')) {
        index += offset;
        match (unit_at(index), unit_at(index + 6)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => index += 6,
            (Some(0xd800..0xe000), _) => repaired.to_mut().replace_range(index..index + 6, "\\ufffd"),
            _ => {}
        }
        index += 2;
    }
    repaired
}

/// Why some JSON was refused, in words that name the limit if that is the cause.
pub fn json_error(error: &serde_json::Error) -> String {
    error.to_string().replace("recursion limit exceeded", "it nests deeper than the limit of 127")
}

/// The SHA-256 of some bytes, as `sha256sum` prints it.
pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(ring::digest::digest(&ring::digest::SHA256, bytes).as_ref())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_halves_are_replaced() {
        let repaired = repair_surrogates(r#""\ud83e\udeb4 \ud83e \udeb4 \\ud83e""#);
        assert_eq!(serde_json::from_str::<String>(&repaired).unwrap(), "🪴 \u{fffd} \u{fffd} \\ud83e");
    }
}
