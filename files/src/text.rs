//! Turns bytes, as people and other programs really write them, into clean text.

use encoding_rs::{Encoding, UTF_8};
use std::io::{self, Read};

/// The bytes are neither UTF-8 nor UTF-16 with a byte order mark.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("line {line} is not UTF-8; save the file as UTF-8")]
pub struct NotUtf8 {
    /// The line of the first wrong byte, counted from 1.
    pub line: usize,
}

/// Reads a source to its end. None if it has more than `max_bytes`, in which case only one byte more is read.
pub fn read_up_to(source: impl Read, max_bytes: u64) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    source.take(max_bytes + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= max_bytes).then_some(bytes))
}

/// As [`decode_verbatim`], and every line then ends in `\n` and starts with no byte order mark.
pub fn decode(bytes: Vec<u8>) -> Result<String, NotUtf8> {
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

/// Reads UTF-8, or UTF-16 with a byte order mark as Windows tools save it. The mark is dropped, and line endings stay.
pub fn decode_verbatim(bytes: Vec<u8>) -> Result<String, NotUtf8> {
    let (text, encoding, had_errors) = UTF_8.decode(&bytes);
    if had_errors && encoding == UTF_8 {
        let valid = &bytes[..Encoding::utf8_valid_up_to(&bytes)];
        return Err(NotUtf8 { line: 1 + valid.iter().filter(|byte| **byte == b'\n').count() });
    }
    Ok(text.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_and_line_endings_are_evened_out() {
        let utf16: Vec<u8> = "\u{feff}茶\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(decode(utf16).unwrap(), "茶\nb");
        assert_eq!(decode("\u{feff}a\r\u{feff}b".into()).unwrap(), "a\nb");
        assert!(decode(b"a\ncaf\xe9".into()).unwrap_err().to_string().starts_with("line 2 is not UTF-8"));
    }
}
