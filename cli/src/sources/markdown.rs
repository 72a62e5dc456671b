//! Notes in Markdown, such as OpenClaw's `MEMORY.md` and `memory/*.md`.
//!
//! Each paragraph, top-level list item and table row is one memory, led by the heading that it stands under.

use super::{Source, WHOLE_BYTES, has_ending, is_named};
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use serde_json::json;
use std::path::{Path, PathBuf};

const MAX_DEPTH: usize = 127;
/// A heading, a lead-in or a column's name is repeated in each memory under it, so a long one would multiply the file.
const LABEL_CHARS: usize = 500;

/// A workspace's notes, or else all Markdown in a folder. A workspace's other files are instructions, not memories.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = |folder: &Path| {
        let mut paths: Vec<_> = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
        paths.sort();
        paths
    };
    let is_note = |path: &PathBuf| path.is_file() && has_ending(path, &["md", "markdown"]);
    let all = entries(folder);
    if !all.iter().any(|path| ["memory", "memory.md", "agents.md"].iter().any(|name| is_named(path, name))) {
        return all.into_iter().filter(is_note).collect();
    }
    let daily = all.iter().filter(|path| is_named(path, "memory")).flat_map(|path| entries(path));
    all.iter().filter(|path| is_named(path, "memory.md")).cloned().chain(daily).filter(is_note).collect()
}

pub fn unpack(path: &Path, text: &str, source: &mut Source) -> Result<(), String> {
    super::within(text.len() as u64, WHOLE_BYTES, "the Markdown")?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_date =
        |start: &&str| start.bytes().map(|byte| byte.is_ascii_digit()).eq("1111-11-11".bytes().map(|b| b == b'1'));
    let (date, mut reader) = (name.get(..10).filter(is_date), Reader::default());
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    // Text from a web page has no-break spaces, after which a dash would start no list.
    let (text, mut depth) = (text.replace('\u{a0}', " "), 0);
    let mut push = |text: String| source.push(&json!({"text": text, "at": date, "session": name}));
    for (event, span) in Parser::new_ext(&text, options).into_offset_iter() {
        match event {
            Event::Start(Tag::List(_) | Tag::BlockQuote(_)) => depth += 1,
            Event::End(TagEnd::List(_) | TagEnd::BlockQuote(_)) => depth -= 1,
            _ => {}
        }
        if depth > MAX_DEPTH {
            let line = 1 + text[..span.start].matches('\n').count();
            return Err(format!("line {line} nests lists or quotes deeper than the limit of {MAX_DEPTH}"));
        }
        reader.read(event);
        // The last may still grow.
        reader.memories.drain(..reader.memories.len().saturating_sub(1)).try_for_each(&mut push)?;
    }
    reader.memories.into_iter().try_for_each(push)
}

fn label(text: &str) -> String {
    text.chars().take(LABEL_CHARS).collect()
}

#[derive(Default)]
struct Reader {
    memories: Vec<String>,
    /// The block being read.
    text: String,
    heading: String,
    /// A paragraph that ends in a colon, for the list that follows it.
    lead_in: String,
    /// Whether the last memory is a paragraph of this section, which a code block may continue.
    follows_paragraph: bool,
    /// How many list items are open.
    depth: usize,
    columns: Vec<String>,
    cells: Vec<String>,
    link: Option<String>,
}

impl Reader {
    fn read(&mut self, event: Event) {
        match event {
            Event::Text(text) | Event::InlineHtml(text) | Event::Html(text) => self.text.push_str(&text),
            Event::Code(code) => self.text.push_str(&format!("`{code}`")),
            Event::SoftBreak | Event::HardBreak => self.text.push('\n'),
            Event::Start(Tag::Link { dest_url, .. }) => self.link = Some(dest_url.into_string()),
            Event::End(TagEnd::Link) => {
                let address = self.link.take().filter(|address| !self.text.ends_with(address.as_str()));
                self.text.extend(address.map(|address| format!(" ({address})")));
            }
            Event::Start(Tag::Item) => {
                self.text.push_str(if self.depth > 0 { "\n- " } else { "" });
                self.depth += 1;
            }
            Event::End(TagEnd::Item) if self.depth > 1 => self.depth -= 1,
            Event::End(TagEnd::Item) => {
                self.depth = 0;
                self.keep();
            }
            Event::Start(Tag::CodeBlock(_))
            | Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::TableCell)
                if self.depth > 0 =>
            {
                self.text.push('\n');
            }
            Event::Start(Tag::List(_) | Tag::Table(_)) if self.depth == 0 && self.follows_paragraph => {
                let leads_in =
                    |last: &mut String| last.ends_with([':', '：']) && last.chars().nth(LABEL_CHARS).is_none();
                self.lead_in = self.memories.pop_if(leads_in).unwrap_or_default();
            }
            Event::End(end) if self.depth == 0 => self.end(end),
            _ => {}
        }
    }

    fn end(&mut self, end: TagEnd) {
        match end {
            TagEnd::Heading(level) => {
                // A title, a date or a time says nothing of what follows.
                let whole = self.take();
                let heading = label(whole.trim_end_matches([':', '：']));
                // Such as a paragraph with a rule beneath it.
                self.memories.extend(whole.chars().nth(LABEL_CHARS).map(|_| whole.clone()));
                let is_topic = level != HeadingLevel::H1 && heading.contains(char::is_alphabetic);
                (self.heading, self.follows_paragraph) = (if is_topic { heading } else { String::new() }, false);
            }
            TagEnd::CodeBlock if self.follows_paragraph => {
                let code = self.take();
                self.memories.last_mut().into_iter().for_each(|last| last.extend(["\n", code.as_str()]));
            }
            TagEnd::HtmlBlock if self.text.trim_start().starts_with("<!--") => self.text.clear(),
            TagEnd::Paragraph | TagEnd::CodeBlock | TagEnd::HtmlBlock => self.follows_paragraph = self.keep(),
            TagEnd::MetadataBlock(_) => self.text.clear(),
            TagEnd::TableCell => {
                let cell = self.take();
                self.cells.push(cell);
            }
            TagEnd::TableHead => self.columns = self.cells.drain(..).map(|name| label(&name)).collect(),
            TagEnd::TableRow => {
                let cells = self.columns.iter().zip(self.cells.drain(..)).filter(|(_, cell)| !cell.is_empty());
                self.text = cells.map(|(column, cell)| format!("{column}: {cell}")).collect::<Vec<_>>().join("; ");
                self.keep();
            }
            TagEnd::List(_) | TagEnd::Table => (self.lead_in, self.follows_paragraph) = (String::new(), false),
            _ => {}
        }
    }

    fn take(&mut self) -> String {
        std::mem::take(&mut self.text).trim().replace("\n\n- ", "\n- ")
    }

    /// Says whether the block held any words.
    fn keep(&mut self) -> bool {
        let text = self.take();
        let has_words = text.contains(char::is_alphanumeric);
        self.memories.extend(has_words.then(|| match (self.lead_in.as_str(), self.heading.as_str()) {
            ("", "") => text,
            ("", heading) => format!("{heading}: {text}"),
            (lead_in, _) => format!("{lead_in} {text}"),
        }));
        has_words
    }
}
