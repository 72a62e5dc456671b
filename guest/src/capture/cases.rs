//! Turns a failed tool call and what mended it into a case.

use crate::api::{Category, ToolError};
use crate::language::{self, Extracted};
use crate::model::{Excerpt, Timestamp, Turn};
use crate::reflect::{self, Kind};
use crate::text;

const MAX_AT_ONCE: usize = 5;
const PART_CHARS: usize = 200;

/// A failure with no known ending teaches nothing, and is left out.
pub fn describe(errors: &[ToolError], turns: &[Turn], now: Timestamp) -> Vec<Excerpt> {
    if errors.is_empty() || turns.is_empty() {
        return Vec::new();
    }
    let part = |words: &str| {
        text::one_line(
            &text::redact(&language::without_private(&language::clean(&text::shorten(words, 2000))))
                .replace(text::REDACTED, "…"),
            PART_CHARS,
        )
    };
    let lesson =
        reflect::by_rule(turns).into_iter().rfind(|insight| insight.kind == Kind::Lesson).map(|lesson| lesson.text);
    let reply =
        turns.last().filter(|turn| !turn.by_user && text::terms(&turn.text).len() >= 3).map(|turn| turn.text.as_str());
    let is_chinese = turns.iter().any(|turn| turn.by_user && turn.text.contains(text::is_cjk));
    let case = |failure: &ToolError| {
        let tool = part(failure.tool.as_deref().unwrap_or("tool"));
        let error = part(&failure.error);
        let fix = failure.fix.as_deref().or(lesson.as_deref());
        let ending = part(fix.or(reply)?);
        let text = match (is_chinese, fix.is_some()) {
            (false, true) => format!("The {tool} call failed: {error}. What fixed it: {ending}"),
            (false, false) => format!("The {tool} call failed: {error}. How it ended: {ending}"),
            (true, true) => format!("调用 {tool} 失败：{error}。解决办法：{ending}"),
            (true, false) => format!("调用 {tool} 失败：{error}。结果：{ending}"),
        };
        (!error.is_empty()).then_some(Excerpt { text, at: now })
    };
    errors.iter().filter_map(case).take(MAX_AT_ONCE).collect()
}

pub fn as_memories(cases: &[Excerpt]) -> Vec<Extracted> {
    let memory = |(index, case): (usize, &Excerpt)| Extracted {
        category: Category::Cases,
        quote: None,
        ..Extracted::verbatim(&case.text, 0.5, index)
    };
    cases.iter().enumerate().map(memory).collect()
}
