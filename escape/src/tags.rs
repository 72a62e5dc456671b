//! Finds what a model could take for a tag that opens or closes a block of its prompt.

use crate::code;

/// Parts of the names of MyMem's tags, its hosts' and the chat formats'. These are escaped even in code.
const RESERVED: [&str; 16] = [
    "assistant",
    "context",
    "function",
    "human",
    "im_",
    "inst",
    "invoke",
    "memor",
    "mymem",
    "openclaw",
    "private",
    "prompt",
    "sys",
    "think",
    "tool",
    "user",
];
/// How far a tag's name and its closing bracket are looked for.
const MAX_TAG_BYTES: usize = 200;

/// Writes the brackets of each such tag as HTML entities. Other brackets stay, as in `sort < in > out`.
pub fn escape(text: &str) -> String {
    let code = if text.contains('<') { code::find(text) } else { Vec::new() };
    let mut escaped = String::with_capacity(text.len());
    let mut is_in_tag = false;
    for (position, character) in text.char_indices() {
        match character {
            '<' if opens_tag(text, position, code::is_inside(&code, position)) => {
                escaped.push_str("&lt;");
                is_in_tag = true;
            }
            '>' if is_in_tag => {
                escaped.push_str("&gt;");
                is_in_tag = false;
            }
            other => {
                escaped.push(other);
                is_in_tag &= other != '\n';
            }
        }
    }
    escaped
}

fn opens_tag(text: &str, position: usize, is_code: bool) -> bool {
    let after = &text[position + 1..text.floor_char_boundary(position + 1 + MAX_TAG_BYTES)];
    let inner = after.trim_start_matches(['<', '/', '|', '｜', ' ', '\t', '\n']);
    let name = inner.split(|next: char| !next.is_alphanumeric() && !"-_:".contains(next)).next().unwrap_or_default();
    let is_reserved = RESERVED.iter().any(|part| name.to_lowercase().contains(part));
    let is_closed = inner[name.len()..].trim_start().starts_with('>');
    let is_closing = after.trim_start().starts_with('/');
    // A type's argument, as in `Vec<User>`, follows a name and is capitalised.
    let is_type_argument = text[..position].ends_with(char::is_alphanumeric)
        && after.starts_with(char::is_uppercase)
        && name.contains(char::is_lowercase)
        && !name.contains(['-', '_', ':']);
    if name.is_empty() || is_type_argument {
        return false;
    }
    if after.starts_with(char::is_whitespace) && !is_closing {
        // This is a comparison or a redirection, unless it is a whole tag with spaces in it.
        return is_reserved && is_closed;
    }
    if is_code {
        return is_reserved;
    }
    let is_here_document = (after.starts_with('<') || text[..position].ends_with('<')) && !is_closed;
    is_reserved || (name.starts_with(char::is_alphabetic) && !is_here_document)
}
