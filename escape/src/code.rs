//! Finds the code in a Markdown text, which must be given back as it was written.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

/// A stretch of code, with its backticks or fences.
#[derive(Debug, Clone, PartialEq)]
pub struct Code {
    /// In bytes.
    pub range: Range<usize>,
    /// Whether it is a fenced block, and not a span within a line.
    pub is_block: bool,
}

/// The code spans and the fenced blocks, in order. A block that is never closed is none.
pub fn find(text: &str) -> Vec<Code> {
    if !text.contains(['`', '~']) {
        return Vec::new();
    }
    let code = |(event, range): (Event, Range<usize>)| match event {
        Event::Code(_) => Some(Code { range, is_block: false }),
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) if is_closed(&text[range.clone()]) => {
            Some(Code { range, is_block: true })
        }
        _ => None,
    };
    Parser::new(text).into_offset_iter().filter_map(code).collect()
}

/// Whether a position lies within some code, after its first byte.
pub fn is_inside(code: &[Code], position: usize) -> bool {
    let next = code.partition_point(|code| code.range.end <= position);
    code.get(next).is_some_and(|code| code.range.start < position)
}

fn is_closed(block: &str) -> bool {
    let last_line = block.trim_end().rsplit_once('\n').map(|(_, last)| last.trim());
    last_line.zip(block.trim_start().get(..3)).is_some_and(|(last, fence)| last.starts_with(fence))
}
