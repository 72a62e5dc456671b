//! Takes `<private>` text out of a prompt before it is written to disk.

use mymem_escape::private;
use std::borrow::Cow;

pub fn has_private(text: &str) -> bool {
    private::tags(text).any(|tag| !tag.closes)
}

/// The empty tags still tell that the reply is to be left out.
pub fn empty_private_spans(text: &str) -> Cow<'_, str> {
    private::replace_spans(text, private::tags(text), "<private></private>")
}
