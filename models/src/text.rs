//! Text on its way to and from a model.

use std::borrow::Cow;

/// A reply or a model's file as text, without its byte order mark. Bytes that are not UTF-8 become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_with_bom_removal(bytes).0
}

/// At most the first `characters` characters of a text.
pub fn truncate(text: &str, characters: usize) -> &str {
    text.char_indices().nth(characters).map_or(text, |(end, _)| &text[..end])
}
