//! Turns bytes, as people and other programs really write them, into clean text.

use encoding_rs::{Encoding, UTF_8};
use std::borrow::Cow;
use std::io::{self, Read};

const BYTE_ORDER_MARK: char = '\u{feff}';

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

/// The text of a file, and what it takes to write that file again.
#[derive(Debug, Clone, Default)]
pub struct Decoded {
    /// Without a leading byte order mark. Line endings are as they were.
    pub text: String,
    /// Whether the file was UTF-16.
    pub was_utf16: bool,
    had_utf8_mark: bool,
}

impl Decoded {
    /// Reads UTF-8, or UTF-16 with a byte order mark as Windows tools save it.
    pub fn new(mut bytes: Vec<u8>) -> Result<Self, NotUtf8> {
        let (text, encoding, had_errors) = UTF_8.decode(&bytes);
        if encoding != UTF_8 {
            return Ok(Self { text: text.into_owned(), was_utf16: true, had_utf8_mark: false });
        }
        if had_errors {
            let valid = &bytes[..Encoding::utf8_valid_up_to(&bytes)];
            return Err(NotUtf8 { line: 1 + valid.iter().filter(|byte| **byte == b'\n').count() });
        }
        // A file to import may have 2 GiB, so its buffer is reused.
        let mark_bytes = bytes.len() - text.len();
        bytes.drain(..mark_bytes);
        let text = String::from_utf8(bytes).expect("the decoder found no error");
        Ok(Self { text, was_utf16: false, had_utf8_mark: mark_bytes > 0 })
    }

    /// Some text, led by the byte order mark of UTF-8 if this file was.
    pub fn with_original_mark(&self, text: &str) -> String {
        if self.had_utf8_mark { format!("{BYTE_ORDER_MARK}{text}") } else { text.to_owned() }
    }
}

/// Text in which every line ends in `\n`, and none starts with a byte order mark.
pub fn decode(bytes: Vec<u8>) -> Result<String, NotUtf8> {
    let mut text = decode_verbatim(bytes)?;
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    // Joining files leaves a mark at the start of each part.
    if text.contains(BYTE_ORDER_MARK) {
        text = text.split_inclusive('\n').map(|line| line.trim_start_matches(BYTE_ORDER_MARK)).collect();
    }
    Ok(text)
}

/// Text whose line endings are as they were.
pub fn decode_verbatim(bytes: Vec<u8>) -> Result<String, NotUtf8> {
    Ok(Decoded::new(bytes)?.text)
}

/// For a stream that must not be refused: a wrong byte becomes U+FFFD.
pub fn decode_lossy(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edited_file_gets_back_the_mark_that_it_had() {
        let marked = Decoded::new("\u{feff}a\r\n".into()).unwrap();
        assert_eq!(marked.text, "a\r\n");
        assert_eq!(marked.with_original_mark("b"), "\u{feff}b");
        assert_eq!(Decoded::new("a".into()).unwrap().with_original_mark("b"), "b");
    }

    #[test]
    fn marks_and_line_endings_are_evened_out() {
        let utf16: Vec<u8> = "\u{feff}茶\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(decode(utf16).unwrap(), "茶\nb");
        assert_eq!(decode("\u{feff}a\r\u{feff}b".into()).unwrap(), "a\nb");
        assert!(decode(b"a\ncaf\xe9".into()).unwrap_err().to_string().starts_with("line 2 is not UTF-8"));
    }
}
