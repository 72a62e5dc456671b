//! One item of a Markdown file, and how a long one is divided.

use crate::api::LineRange;
use crate::text::{self, Pattern, pattern};
use jiff::civil::Date;

/// A heading, a lead-in or a column's name is repeated in each item under it, so a long one would multiply the file.
pub const LABEL_CHARS: usize = 200;
/// A longer item is divided, so that a hit shows the part that matches and cites its lines.
const ITEM_CHARS: usize = 700;

/// Code is matched too, so that a comment inside it is left alone.
static COMMENT: Pattern = pattern!(r"(?s)```.*?```|`[^`\n]*`|<!--(?<comment>.*?)-->|(?:^|\s)%%(?<obsidian>.*?)%%");

#[derive(Debug, Clone)]
pub struct Item {
    /// The headings above it, the outermost first.
    pub labels: Vec<String>,
    /// It has a line for each line of the file.
    pub body: String,
    pub lines: LineRange,
    pub day: Option<Date>,
}

impl Item {
    /// Its headings, as they lead its text.
    pub fn lead(&self) -> String {
        let space = if self.body.trim_start().starts_with("```") { '\n' } else { ' ' };
        if self.labels.is_empty() { String::new() } else { format!("{}:{space}", self.labels.join(" > ")) }
    }

    /// Its words without comments and spare blank lines, and the subjects of OpenClaw's `trigger:` comments.
    pub fn words(&self) -> (String, Vec<String>) {
        let mut triggers = Vec::new();
        if self.body.contains("<!--") {
            let comments = COMMENT.captures_iter(&self.body).filter_map(|found| found.name("comment"));
            let lists = comments.filter_map(|comment| comment.as_str().trim().strip_prefix("trigger:"));
            triggers.extend(lists.map(|list| text::one_line(list, LABEL_CHARS)));
        }
        let body = without_comments(&self.body);
        let lines = lines_with_code(&body).filter(|(line, is_code)| *is_code || !line.trim().is_empty());
        (lines.map(|(line, _)| line.trim_end()).collect::<Vec<_>>().join("\n").trim().to_owned(), triggers)
    }

    /// Itself if it is short. Otherwise each nested item, led by its parent, or else passages of its text.
    pub fn divide(self) -> Vec<Self> {
        if self.body.chars().nth(ITEM_CHARS).is_none() {
            return vec![self];
        }
        let lines: Vec<(&str, bool)> = lines_with_code(&self.body).collect();
        let is_child = |(line, is_code): &(&str, bool)| !is_code && line.starts_with("  - ");
        let mut groups = lines.chunk_by(|_, next| !is_child(next));
        let head = groups.next().unwrap_or_default();
        if head.len() == lines.len() {
            return self.passages();
        }
        let parent = self.part(0, head.iter().map(|(line, _)| *line).collect());
        let label = parent.words().0;
        let mut items = if label.chars().nth(LABEL_CHARS).is_some() { parent.divide() } else { Vec::new() };
        let mut offset = head.len();
        for group in groups {
            let outdented = group.iter().enumerate().map(|(index, (line, is_code))| match (index, is_code) {
                (0, _) => line.strip_prefix("  - ").unwrap_or(line),
                (_, true) => line,
                (_, false) => line.strip_prefix("  ").unwrap_or(line),
            });
            let mut child = self.part(offset, outdented.collect());
            child.labels.extend(as_label(&label));
            items.extend(child.divide());
            offset += group.len();
        }
        items
    }

    fn passages(&self) -> Vec<Self> {
        let body = without_comments(&self.body);
        let mut position = 0;
        let mut offset = 0;
        let locate = |passage: String| {
            // A part of a block of code has fences of its own, which the file lacks.
            let first = passage.lines().find(|line| line.contains(char::is_alphanumeric) && !line.starts_with("```"));
            let start = body[position..].find(first.unwrap_or_default()).map_or(position, |found| position + found);
            offset += body[position..start].matches('\n').count();
            position = start + first.filter(|first| body[start..].starts_with(first)).map_or(0, str::len);
            self.part(offset, passage.split('\n').collect())
        };
        text::passages(&body).into_iter().map(locate).collect()
    }

    /// Some lines of it, from an offset on.
    fn part(&self, offset: usize, lines: Vec<&str>) -> Self {
        let body = lines.join("\n");
        let line = |offset: usize| self.lines.first.saturating_add(offset as u32).min(self.lines.last);
        let lines = LineRange { first: line(offset), last: line(offset + body.trim_end().matches('\n').count()) };
        Self { labels: self.labels.clone(), body, lines, day: self.day }
    }
}

/// A text as a label: on one short line, with no colon. None if it has no words.
pub fn as_label(text: &str) -> Option<String> {
    let label = text::one_line(without_comments(text).trim().trim_end_matches([':', '：']), LABEL_CHARS);
    label.contains(char::is_alphanumeric).then_some(label)
}

/// The line breaks of a comment stay.
fn without_comments(text: &str) -> String {
    if !text.contains("<!--") && !text.contains("%%") {
        return text.to_owned();
    }
    let rest = |found: &regex::Captures| match found.name("comment").or(found.name("obsidian")) {
        Some(_) => found[0].matches('\n').collect(),
        None => found[0].to_owned(),
    };
    COMMENT.replace_all(text, rest).into_owned()
}

/// Each line, with whether it is inside a fenced block.
fn lines_with_code(text: &str) -> impl Iterator<Item = (&str, bool)> {
    text.split('\n').scan(false, |is_open, line| {
        let was_open = *is_open;
        *is_open ^= line.trim_start().starts_with("```");
        Some((line, was_open))
    })
}
