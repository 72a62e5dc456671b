//! Decides which items a Markdown file holds.
//!
//! Each paragraph, top-level list item and table row is one item, led by the headings that it stands under.

use super::item::{Item, LABEL_CHARS, as_label};
use super::outline::{LABEL_LEVEL, Outline};
use crate::api::{Block, BlockKind, LineRange};
use crate::language::{self, PrivateSpans};
use crate::text;
use jiff::civil::Date;

/// The keys of front matter that are about the file, and not about its subject.
const FILE_KEYS: [&str; 10] =
    ["title", "date", "created", "updated", "modified", "tags", "id", "layout", "draft", "cssclasses"];
/// A heading with nothing under it is an item if it has this many terms.
const MIN_STATEMENT_TERMS: usize = 3;

/// What the blocks so far mean for the next.
#[derive(Clone)]
pub struct Reader {
    outline: Outline,
    private: PrivateSpans,
    /// The last paragraph, which a block of code may continue, and which may lead a list in.
    paragraph: Option<Item>,
    /// The last heading and its level, while nothing stands under it.
    empty_section: Option<(u32, Item)>,
    /// The paragraph that leads the present list or table in.
    lead_in: Option<String>,
    columns: Vec<String>,
    finished: Vec<Item>,
}

impl Reader {
    pub fn new(path: &str, today: Date) -> Self {
        Self {
            outline: Outline::of_file(path, today),
            private: PrivateSpans::default(),
            paragraph: None,
            empty_section: None,
            lead_in: None,
            columns: Vec::new(),
            finished: Vec::new(),
        }
    }

    /// The items that a page completes.
    pub fn read(&mut self, blocks: &[Block], is_last: bool) -> Vec<Item> {
        blocks.iter().for_each(|block| self.read_block(block));
        if is_last {
            self.end_section(0);
        }
        std::mem::take(&mut self.finished).into_iter().flat_map(Item::divide).collect()
    }

    fn read_block(&mut self, Block { kind, text, level, cells, lines }: &Block) {
        let text = self.private.remove_from(text);
        let cells: Vec<String> = cells.iter().map(|cell| self.private.remove_from(cell)).collect();
        let is_a_sentence = text.ends_with(['.', '!', '?', '。', '！', '？']);
        match (kind, &mut self.paragraph) {
            (BlockKind::FrontMatter, _) => self.read_front_matter(&text, *lines),
            (BlockKind::Heading, _) => self.start_section(level.unwrap_or(1), &text, *lines),
            (BlockKind::Label, _) if !is_a_sentence => self.start_section(LABEL_LEVEL, &text, *lines),
            (BlockKind::Code, Some(paragraph)) => {
                let gap = lines.first.saturating_sub(paragraph.lines.last).clamp(1, 3);
                paragraph.body.extend(["\n".repeat(gap as usize), text]);
                paragraph.lines.last = lines.last;
            }
            (BlockKind::Label | BlockKind::Paragraph | BlockKind::Code, _) => {
                self.end_paragraph();
                self.paragraph = self.item(text, *lines);
            }
            (BlockKind::Start, paragraph) => {
                let leads_in = |it: &mut Item| it.body.ends_with([':', '：']) && it.body.chars().count() <= LABEL_CHARS;
                self.lead_in = paragraph.take_if(leads_in).and_then(|paragraph| as_label(&paragraph.body));
                self.end_paragraph();
            }
            (BlockKind::Item, _) => self.keep(text, *lines),
            (BlockKind::Columns, _) => self.columns = cells.iter().map(|it| text::one_line(it, LABEL_CHARS)).collect(),
            (BlockKind::Row, _) => self.read_row(&cells, *lines),
            (BlockKind::End, _) => {
                self.lead_in = None;
                self.outline.close(LABEL_LEVEL);
            }
        }
    }

    fn read_front_matter(&mut self, yaml: &str, lines: LineRange) {
        let field = |line: &'_ str| line.split_once(':').map(|(key, _)| key.trim().to_lowercase());
        let value = |key: &str| {
            let line = yaml.lines().find(|line| field(line).as_deref() == Some(key))?;
            Some(line.split_once(':')?.1.trim().trim_matches(['"', '\'']))
        };
        self.outline.describe_file(value("title"), value("date").or(value("created")));
        let mut is_kept = true;
        let about_the_subject = |line: &&str| {
            if !line.starts_with([' ', '-']) {
                is_kept = field(line).is_none_or(|key| !FILE_KEYS.contains(&key.as_str()));
            }
            is_kept
        };
        self.keep(yaml.lines().filter(about_the_subject).collect::<Vec<_>>().join("\n"), lines);
    }

    fn read_row(&mut self, cells: &[String], lines: LineRange) {
        let filled = self.columns.iter().zip(cells).filter(|(_, cell)| !cell.trim().is_empty());
        let named = |(column, cell): (&String, &String)| match column.is_empty() {
            true => cell.clone(),
            false => format!("{column}: {cell}"),
        };
        let day = cells.first().and_then(|first| self.outline.leading_day(first));
        let item = self.item(filled.map(named).collect::<Vec<_>>().join("; "), lines);
        self.finished.extend(item.map(|item| Item { day: day.or(item.day), ..item }));
    }

    fn start_section(&mut self, level: u32, heading: &str, lines: LineRange) {
        self.end_section(level);
        self.outline.close(level);
        let own = self.item(heading.to_owned(), lines);
        // A paragraph with a rule beneath it is a heading in Markdown.
        if heading.chars().nth(LABEL_CHARS).is_some() {
            self.finished.extend(own);
        } else if text::terms(heading).len() >= MIN_STATEMENT_TERMS && !language::only_tells_time(heading) {
            self.empty_section = own.filter(|_| level > 1).map(|own| (level, own));
        }
        self.outline.open(level, heading);
    }

    /// A heading that ends with nothing under it is all that its section says.
    fn end_section(&mut self, level: u32) {
        self.end_paragraph();
        self.finished.extend(self.empty_section.take().filter(|(own, _)| level <= *own).map(|(_, heading)| heading));
    }

    fn end_paragraph(&mut self) {
        self.finished.extend(self.paragraph.take());
    }

    fn keep(&mut self, body: String, lines: LineRange) {
        let item = self.item(body, lines);
        self.finished.extend(item);
    }

    /// None for a text with no words.
    fn item(&mut self, body: String, lines: LineRange) -> Option<Item> {
        as_label(&body)?;
        self.empty_section = None;
        let labels = self.outline.labels().into_iter().chain(self.lead_in.clone()).collect();
        let lead_in_day = || self.outline.leading_day(self.lead_in.as_ref()?);
        let day = self.outline.leading_day(&body).or_else(lead_in_day).or(self.outline.day());
        Some(Item { labels, body, lines, day })
    }
}
