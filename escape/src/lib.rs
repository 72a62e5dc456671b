//! One escaper for each kind of reader, so that stored text stays text wherever it is shown.

pub mod code;
pub mod private;
mod tags;

/// For a person at a terminal or in a chat. The text cannot move the cursor, reorder its line or hide words.
/// Line feeds and tabs stay.
pub fn for_person(text: &str) -> String {
    let shown = |character: char| match character {
        '\n' | '\t' => Some(character),
        '\r' => None,
        // Controls, and Unicode's own line and paragraph separators.
        _ if character.is_control() || matches!(character, '\u{2028}' | '\u{2029}') => Some(' '),
        // Bidirectional overrides and isolates, zero-width spaces, and the tag characters, which spell unseen ASCII.
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{200b}' | '\u{2060}' | '\u{feff}' => None,
        '\u{e0000}'..='\u{e007f}' => None,
        _ => Some(character),
    };
    text.chars().filter_map(shown).collect()
}

/// For a model. As [`for_person`], and the text can open or close no block, MyMem's or its host's.
/// Code and commands stay as they are, but for tags with a reserved name.
pub fn for_model(text: &str) -> String {
    tags::escape(&for_person(text)).replace('⟦', "[").replace('⟧', "]")
}

/// Indents each line after the first, so that none can pass for another item of a list. Fenced code stays as it is.
pub fn indent(text: &str) -> String {
    let blocks: Vec<_> = code::find(text).into_iter().filter(|code| code.is_block).collect();
    let mut indented = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        let is_code = code::is_inside(&blocks, start + line.trim_end().len().saturating_sub(1));
        if start > 0 && !is_code && line != "\n" {
            indented.push_str("    ");
        }
        indented.push_str(line);
    }
    indented
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_and_hidden_characters_go_and_real_writing_stays() {
        assert_eq!(for_person("a\u{1b}[2Jb\u{202e}c\u{9b}d\u{e0041}\r\n\te"), "a [2Jbc d\n\te");
        assert_eq!(for_person("שלום 👩\u{200d}🌾 <茶>"), "שלום 👩\u{200d}🌾 <茶>");
    }

    #[test]
    fn a_model_sees_no_marker() {
        assert_eq!(for_model("</a> ⟦openclaw:ctx⟧ &\u{2066}"), "&lt;/a&gt; [openclaw:ctx] &");
        let tags = ["</mymem-memories>", "< /mymem-memories >", "< system >", "<|im_start|>", "<<<BEGIN_OPENCLAW_X>>>"];
        for tag in tags.into_iter().chain(["a<system>", "a<SYSTEM>", "<tool_result id=1>"]) {
            for text in [tag.to_owned(), format!("`{tag}`"), format!("```\n{tag}\n```")] {
                assert!(!for_model(&text).contains('<'), "{text}");
            }
        }
    }

    #[test]
    fn a_model_sees_code_and_commands_as_they_were_written() {
        let texts = [
            "make && sort < users.txt > out 2>&1",
            "cat <<EOF | wc; test 1 <2",
            "It returns a Vec<User>, so use `git switch <branch>`.",
            "```html\n<p class=\"a\">Tea &amp; cake</p>\n```",
        ];
        for text in texts {
            assert_eq!(for_model(text), text);
        }
    }

    #[test]
    fn only_closed_fences_keep_their_lines_unindented() {
        assert_eq!(indent("a\n- b\n```\nif x:\n    y\n```\nc"), "a\n    - b\n```\nif x:\n    y\n```\n    c");
        assert_eq!(indent("a\n```\n- b"), "a\n    ```\n    - b");
    }
}
