//! Takes `<private>` spans out of a text.

use mymem_escape::private::{self, Tag};
use std::borrow::Cow;

/// In backticks by itself, a tag is mentioned and not used.
pub fn without_private(text: &str) -> Cow<'_, str> {
    let is_mentioned = |tag: &Tag| text[..tag.range.start].ends_with('`') && text[tag.range.end..].starts_with('`');
    private::replace_spans(text, private::tags(text).filter(|tag| !is_mentioned(tag)), "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_spans_are_taken_out() {
        assert_eq!(without_private("a<private>b<PRIVATE>c</private>d</Private>e<private>密"), "ae");
        assert_eq!(without_private("甲＜private＞乙＜／private＞丙"), "甲丙");
        assert_eq!(without_private("I use the `<private>` tag"), "I use the `<private>` tag");
        assert_eq!(without_private("a private <b>word</b>"), "a private <b>word</b>");
    }
}
