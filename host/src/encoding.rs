//! Turns bytes, as people and other programs really write them, into clean text.

use std::borrow::Cow;
use std::io::{self, Read};

/// None if there are more bytes than the limit, of which it reads only one.
pub fn read_up_to(source: impl Read, most_bytes: u64) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    source.take(most_bytes + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= most_bytes).then_some(bytes))
}

/// Reads UTF-8, or UTF-16 with a byte order mark as Windows tools save it. Every line ending becomes `\n`.
pub fn decode(bytes: Vec<u8>) -> Result<String, String> {
    let mut text = decode_verbatim(bytes)?;
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    // Joining files leaves a mark at the start of each part.
    if text.contains('\u{feff}') {
        text = text.trim_start_matches('\u{feff}').replace("\n\u{feff}", "\n");
    }
    Ok(text)
}

/// As [`decode`], for text in which line endings matter.
pub fn decode_verbatim(bytes: Vec<u8>) -> Result<String, String> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes[2..].as_chunks().0.iter().map(|pair| unit(*pair)).collect();
        String::from_utf16_lossy(&units)
    };
    match bytes.first_chunk() {
        Some([0xff, 0xfe]) => Ok(utf16(u16::from_le_bytes)),
        Some([0xfe, 0xff]) => Ok(utf16(u16::from_be_bytes)),
        _ => String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = 1 + valid.iter().filter(|byte| **byte == b'\n').count();
            format!("line {line} is not UTF-8; save the file as UTF-8")
        }),
    }
}

/// Replaces the escape of half a surrogate pair, which JavaScript writes when it cuts a string inside an emoji,
/// and which no Rust string can hold.
pub fn repair_surrogates(json: &str) -> Cow<'_, str> {
    let unit_at = |index: usize| u16::from_str_radix(json.get(index..index + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut repaired, mut index) = (Cow::Borrowed(json), 0);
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
    hex(ring::digest::digest(&ring::digest::SHA256, bytes).as_ref())
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_and_line_endings_are_evened_out() {
        let utf16: Vec<u8> = "\u{feff}茶\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(decode(utf16).unwrap(), "茶\nb");
        assert_eq!(decode("\u{feff}a\r\u{feff}b".into()).unwrap(), "a\nb");
        assert!(decode(b"a\ncaf\xe9".into()).unwrap_err().starts_with("line 2 is not UTF-8"));
    }

    #[test]
    fn only_lone_halves_are_replaced() {
        let repaired = repair_surrogates(r#""\ud83e\udeb4 \ud83e \udeb4 \\ud83e""#);
        assert_eq!(serde_json::from_str::<String>(&repaired).unwrap(), "🪴 \u{fffd} \u{fffd} \\ud83e");
    }
}
