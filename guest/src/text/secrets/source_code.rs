//! Tells the expressions of source code from secrets. A program names passwords often, but can only hold one in a
//! string, a number or a comment.

use mymem_escape::code;

use super::lead_in;
use crate::text::words::listed;
use crate::text::{Pattern, pattern, shape};
use std::ops::Range;

/// How much of a line is read around a value.
const LINE_CHARS: usize = 200;

static SIGNATURE: Pattern = pattern!(
    r"^[ \t]*((pub|async|export) )*((def|fn|fun|func|function) |(public|private|protected) (\S+ )+)",
    r"\w+\([^\n{#/]*$",
);

/// Drops the candidates that are expressions, types or names in code.
pub fn spare(text: &str, candidates: &mut Vec<Range<usize>>) {
    if candidates.is_empty() {
        return;
    }
    let programs: Vec<Program> = code::find(text).into_iter().filter_map(|it| Program::of(text, it)).collect();
    candidates.retain(|value| {
        let program = programs.get(programs.partition_point(|it| it.range.end <= value.start));
        match program.filter(|it| it.range.start < value.start) {
            Some(program) => program.may_hold_a_literal(text, value),
            None => !is_in_signature(text, value),
        }
    });
}

/// A fenced block in a language that quotes its strings, as a shell or a config file need not.
struct Program {
    range: Range<usize>,
    /// Where each string or comment that may span lines starts or ends.
    delimiters: Vec<usize>,
}

impl Program {
    fn of(text: &str, code: code::Code) -> Option<Self> {
        let (fence, body) = text[code.range.clone()].split_once('\n').filter(|_| code.is_block)?;
        let language = fence.trim().trim_start_matches(['`', '~']).to_ascii_lowercase();
        let quotes_strings = listed!(&*language, "python" "py" "javascript" "js" "jsx" "typescript" "ts" "tsx" "rust"
            "rs" "go" "java" "kotlin" "swift" "c" "cpp" "csharp" "cs" "scala" "dart");
        let marks = ["\"\"\"", "'''", "`", "/*", "*/"].into_iter().flat_map(|mark| body.match_indices(mark));
        let mut delimiters: Vec<usize> = marks.map(|(_, mark)| shape::offset(text, mark)).collect();
        delimiters.sort_unstable();
        quotes_strings.then_some(Self { range: code.range, delimiters })
    }

    fn may_hold_a_literal(&self, text: &str, value: &Range<usize>) -> bool {
        let line = line_before(text, value.start);
        line.chars().count() == LINE_CHARS
            || self.delimiters.partition_point(|at| *at < value.start) % 2 == 1
            || ['"', '\''].into_iter().any(|quote| line.matches(quote).count() % 2 == 1)
            || line.contains('#')
            || line.contains("//")
            || text[value.clone()].starts_with(|first: char| first.is_ascii_digit())
    }
}

fn line_before(text: &str, position: usize) -> String {
    lead_in(text, position, LINE_CHARS).rsplit('\n').next().unwrap_or_default().to_owned()
}

/// In the signature of a function, a bare identifier is a type or a parameter, unless it is a default value.
fn is_in_signature(text: &str, value: &Range<usize>) -> bool {
    let line = line_before(text, value.start);
    let is_identifier = text[value.clone()].bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_<>".contains(&byte));
    // A type may come before the function's name.
    let rest = shape::shorten(&text[value.start..], LINE_CHARS);
    let up_to_list = rest.split_inclusive('(').next().filter(|_| !line.contains('(')).unwrap_or_default();
    is_identifier && !line.trim_end().ends_with(['=', '"', '\'']) && SIGNATURE.is_match(&format!("{line}{up_to_list}"))
}
