//! Takes `<private>` spans out of a text.

use mymem_escape::private::{self, Tag};
use std::borrow::Cow;

pub fn without_private(text: &str) -> Cow<'_, str> {
    private::replace_spans(text, used_tags(text), "")
}

/// In backticks by itself, a tag is mentioned and not used.
fn used_tags(text: &str) -> impl Iterator<Item = Tag> {
    let is_mentioned = |tag: &Tag| text[..tag.range.start].ends_with('`') && text[tag.range.end..].starts_with('`');
    private::tags(text).filter(move |tag| !is_mentioned(tag))
}

/// Takes the spans out of a text that comes in pieces. It holds how many are open.
#[derive(Clone, Default)]
pub struct PrivateSpans(usize);

impl PrivateSpans {
    pub fn remove_from(&mut self, piece: &str) -> String {
        let mut public = String::new();
        let mut position = 0;
        for tag in used_tags(piece) {
            public.extend((self.0 == 0).then_some(&piece[position..tag.range.start]));
            self.0 = if tag.closes { self.0.saturating_sub(1) } else { self.0 + 1 };
            position = tag.range.end;
        }
        public.extend((self.0 == 0).then_some(&piece[position..]));
        public
    }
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
