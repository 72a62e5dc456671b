//! Decides which memories a Markdown file holds, such as OpenClaw's `MEMORY.md`.
//!
//! Each paragraph, top-level list item and table row is one memory, led by the heading that it stands under.

use crate::access::Access;
use crate::api::{Block, BlockKind, Fault, NotesRequest, Result, Unpacked};
use crate::call::Call;
use crate::store;
use serde::{Deserialize, Serialize};
use serde_json::json;

const MAX_BLOCKS: usize = 1000;
/// A heading, a lead-in or a column's name is repeated in each memory under it, so a long one would multiply the file.
const LABEL_CHARS: usize = 500;

pub fn unpack_notes(_: &Call, _: &Access, request: &NotesRequest) -> Result<Unpacked> {
    if request.blocks.len() > MAX_BLOCKS {
        return Err(Fault::Invalid(format!("one call unpacks at most {MAX_BLOCKS} blocks")));
    }
    let resumed = request.after.as_deref().map(serde_json::from_str::<Reader>).transpose();
    let mut reader =
        resumed.map_err(|_| Fault::Invalid("after must be the `next` of the page before".into()))?.unwrap_or_default();
    request.blocks.iter().for_each(|block| reader.read(block));

    // The last memory may still grow, or turn out to lead a list in.
    let finished = reader.memories.len().saturating_sub(usize::from(!request.is_last));
    let name = request.name.to_lowercase();
    let line = |text| json!({"text": text, "at": leading_date(&name), "session": name}).to_string();
    let lines = reader.memories.drain(..finished).map(line).collect();
    let next = (!request.is_last).then(|| store::encode(&reader));
    Ok(Unpacked { lines, next, skipped: Vec::new(), warnings: Vec::new() })
}

/// The date of a daily note, such as `2031-03-04-standup`.
fn leading_date(name: &str) -> Option<&str> {
    let digits = |text: &'_ str| text.bytes().map(|byte| byte.is_ascii_digit()).collect::<Vec<_>>();
    name.get(..10).filter(|start| digits(start) == digits("2031-03-04"))
}

/// What the blocks so far mean for the next. It is also the cursor between two pages.
#[derive(Default, Serialize, Deserialize)]
struct Reader {
    memories: Vec<String>,
    heading: String,
    /// A paragraph that ends in a colon, for the list or table that follows it.
    lead_in: String,
    /// Whether the last memory is a paragraph of this section, which a code block may continue.
    follows_paragraph: bool,
    columns: Vec<String>,
}

impl Reader {
    fn read(&mut self, Block { kind, text, cells }: &Block) {
        match kind {
            BlockKind::Title | BlockKind::Heading => self.start_section(text, *kind == BlockKind::Title),
            BlockKind::Code if self.follows_paragraph => {
                self.memories.last_mut().into_iter().for_each(|last| last.extend(["\n", text.as_str()]));
            }
            BlockKind::Html if text.starts_with("<!--") => {}
            BlockKind::Paragraph | BlockKind::Code | BlockKind::Html => self.follows_paragraph = self.keep(text),
            BlockKind::Start if self.follows_paragraph => {
                let leads_in = |last: &mut String| last.ends_with([':', '：']) && is_label(last);
                self.lead_in = self.memories.pop_if(leads_in).unwrap_or_default();
            }
            BlockKind::Start => {}
            BlockKind::Item => _ = self.keep(text),
            BlockKind::Columns => self.columns = cells.iter().map(|name| label(name)).collect(),
            BlockKind::Row => {
                let filled = self.columns.iter().zip(cells).filter(|(_, cell)| !cell.is_empty());
                let row = filled.map(|(column, cell)| format!("{column}: {cell}")).collect::<Vec<_>>().join("; ");
                self.keep(row.trim());
            }
            BlockKind::End => {
                self.lead_in.clear();
                self.follows_paragraph = false;
            }
        }
    }

    fn start_section(&mut self, text: &str, is_title: bool) {
        // A paragraph with a rule beneath it is a heading in Markdown.
        if !is_label(text) {
            self.memories.push(text.to_owned());
        }
        let heading = label(text.trim_end_matches([':', '：']));
        // A title, a date or a time says nothing of what follows.
        let is_topic = !is_title && heading.contains(char::is_alphabetic);
        self.heading = if is_topic { heading } else { String::new() };
        self.follows_paragraph = false;
    }

    /// Makes a memory of a text, if it holds any words, and says whether it did.
    fn keep(&mut self, text: &str) -> bool {
        let has_words = text.contains(char::is_alphanumeric);
        self.memories.extend(has_words.then(|| match (self.lead_in.as_str(), self.heading.as_str()) {
            ("", "") => text.to_owned(),
            ("", heading) => format!("{heading}: {text}"),
            (lead_in, _) => format!("{lead_in} {text}"),
        }));
        has_words
    }
}

fn is_label(text: &str) -> bool {
    text.chars().nth(LABEL_CHARS).is_none()
}

fn label(text: &str) -> String {
    text.chars().take(LABEL_CHARS).collect()
}

#[cfg(test)]
mod tests {
    use crate::Engine;
    use crate::api::*;
    use crate::testing::Rig;

    fn block(kind: BlockKind, text: &str) -> Block {
        let cells = text.split('|').filter(|_| text.contains('|')).map(str::to_owned).collect();
        Block { kind, text: if text.contains('|') { String::new() } else { text.into() }, cells }
    }

    #[test]
    fn a_file_gives_the_same_memories_however_it_is_cut_into_pages() {
        use BlockKind::*;
        let blocks = [
            (Title, "Notes"),
            (Paragraph, "Ana keeps bees"),
            (Heading, "Kiln:"),
            (Paragraph, "Fire it with"),
            (Code, "cone 6"),
            (Html, "<!-- draft -->"),
            (Paragraph, "Glazes:"),
            (Start, ""),
            (Item, "teal"),
            (Item, "--"),
            (End, ""),
            (Start, ""),
            (Columns, "Clay|Cone"),
            (Row, "stoneware|"),
            (End, ""),
        ]
        .map(|(kind, text)| block(kind, text));
        let expected = ["Ana keeps bees", "Kiln: Fire it with\ncone 6", "Kiln: Glazes: teal", "Kiln: Clay: stoneware"]
            .map(|text| {
                serde_json::json!({"text": text, "at": "2031-03-04", "session": "2031-03-04-shed"}).to_string()
            });
        for size in 1..=blocks.len() {
            let mut rig = Rig::new();
            let mut after = None;
            let mut lines = Vec::new();
            for (number, page) in (1..).zip(blocks.chunks(size)) {
                let request = NotesRequest {
                    name: "2031-03-04-Shed".into(),
                    blocks: page.into(),
                    after,
                    is_last: number * size >= blocks.len(),
                };
                let unpacked = rig.call(Engine::unpack_notes, &request).unwrap();
                lines.extend(unpacked.lines);
                after = unpacked.next;
            }
            assert_eq!(lines, expected, "in pages of {size}");
        }
    }

    #[test]
    fn a_wrong_cursor_or_too_many_blocks_are_refused() {
        let request = NotesRequest { name: "notes".into(), blocks: Vec::new(), after: None, is_last: true };
        for wrong in [
            NotesRequest { after: Some("7".into()), ..request.clone() },
            NotesRequest { blocks: vec![block(BlockKind::End, ""); 1001], ..request },
        ] {
            assert!(matches!(Rig::new().call(Engine::unpack_notes, &wrong), Err(Fault::Invalid(_))));
        }
    }
}
