//! Reads the syntax of a Markdown file into blocks. The component decides which memories they hold.

use super::Component;
use crate::failure::{Kind, Result};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use serde::Deserialize;
use serde_json::{Value, json};
use std::ops::Range;

const MAX_DEPTH: usize = 127;
/// A page goes to the component once it has this many blocks, or spans this much of the file. A prompt waits for it.
const PAGE_BLOCKS: usize = 250;
const PAGE_BYTES: usize = 1 << 18;
const MAX_BLOCK_BYTES: usize = 4 << 20;

/// `notes-read` in `wit/documents.wit`, summed over pages.
#[derive(Default, Deserialize)]
pub struct NotesRead {
    pub added: u64,
    pub existing: u64,
    pub ignored: u64,
    pub removed: u64,
    #[serde(default)]
    pub notices: Vec<String>,
}

impl NotesRead {
    pub fn add(&mut self, other: Self) {
        self.added += other.added;
        self.existing += other.existing;
        self.ignored += other.ignored;
        self.removed += other.removed;
        self.notices.extend(other.notices);
    }
}

/// Says why a text cannot be read, if it cannot.
pub fn check(text: &str) -> std::result::Result<(), String> {
    each_page(text, |_, _| Ok(())).map_err(|failure| failure.message)
}

/// Gives a text to a method of the component, a page at a time. `request` has the fields that every page shares.
pub fn send(text: &str, method: &str, request: &Value, component: Component) -> Result<NotesRead> {
    let mut total = NotesRead::default();
    let mut page = 0;
    each_page(text, |blocks, is_last| {
        let mut request = request.clone();
        request["blocks"] = blocks.into();
        request["page"] = page.into();
        request["isLast"] = is_last.into();
        page += 1;
        total.add(NotesRead::deserialize(component(method, request)?).map_err(|error| Kind::Trapped.because(error))?);
        Ok(())
    })?;
    Ok(total)
}

/// Visits a text's blocks a page at a time, with whether that page is the last.
fn each_page(text: &str, mut visit: impl FnMut(Vec<Value>, bool) -> Result<()>) -> Result<()> {
    // Text from a web page has no-break spaces, after which a dash would start no list.
    let text = &text.replace('\u{a0}', " ");
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let mut reader = BlockReader::new(text);
    let mut depth = 0;
    let mut page_start = 0;
    for (event, span) in Parser::new_ext(text, options).into_offset_iter() {
        match event {
            Event::Start(Tag::List(_) | Tag::BlockQuote(_)) => depth += 1,
            Event::End(TagEnd::List(_) | TagEnd::BlockQuote(_)) => depth -= 1,
            _ => {}
        }
        let refusal = |cause: String| Kind::Invalid.because(format!("line {} {cause}", reader.line_at(span.start)));
        if depth > MAX_DEPTH {
            return Err(refusal(format!("nests lists or quotes deeper than the limit of {MAX_DEPTH}")));
        }
        if reader.text.len() > MAX_BLOCK_BYTES {
            return Err(refusal(format!("is in a paragraph or an item of over {} MiB", MAX_BLOCK_BYTES >> 20)));
        }
        reader.read(event, &span);
        if reader.blocks.len() >= PAGE_BLOCKS || span.start > page_start + PAGE_BYTES {
            visit(std::mem::take(&mut reader.blocks), false)?;
            page_start = page_start.max(span.start);
        }
    }
    visit(reader.blocks, true)
}

/// Folds the parser's events into top-level blocks of plain text, as `block` in the WIT describes them.
struct BlockReader<'a> {
    source: &'a str,
    line_starts: Vec<usize>,
    blocks: Vec<Value>,
    /// The block or cell being read, and the line of the file that its last line stands for.
    text: String,
    line: usize,
    cells: Vec<String>,
    /// How many list items are open.
    depth: usize,
    link: Option<String>,
    /// The last span in bold.
    bold: Range<usize>,
    is_in_code: bool,
}

impl<'a> BlockReader<'a> {
    fn new(source: &'a str) -> Self {
        Self {
            source,
            line_starts: [0].into_iter().chain(source.match_indices('\n').map(|(at, _)| at + 1)).collect(),
            blocks: Vec::new(),
            text: String::new(),
            line: 0,
            cells: Vec::new(),
            depth: 0,
            link: None,
            bold: 0..0,
            is_in_code: false,
        }
    }

    fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset)
    }

    fn read(&mut self, event: Event, span: &Range<usize>) {
        match event {
            Event::Text(text) | Event::InlineHtml(text) | Event::Html(text) => self.write(&text, span),
            Event::Code(code) => self.write(&format!("`{code}`"), span),
            Event::Start(Tag::Strong) => self.bold = span.clone(),
            Event::Start(Tag::Link { dest_url, .. }) => self.link = Some(dest_url.into_string()),
            Event::End(TagEnd::Link) => {
                let address = self.link.take().filter(|address| !self.text.ends_with(address.as_str()));
                self.text.extend(address.map(|address| format!(" ({address})")));
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                let language = if let CodeBlockKind::Fenced(language) = &kind { language } else { "" };
                self.write("", span);
                self.start_line();
                self.text.push_str(&format!("```{language}\n"));
                self.line += 1;
                self.is_in_code = true;
            }
            Event::End(TagEnd::CodeBlock) => {
                self.start_line();
                self.text.push_str("```");
                self.line = self.line.min(self.last_line(span));
                self.is_in_code = false;
                if self.depth == 0 {
                    self.finish("code", span);
                }
            }
            Event::Start(Tag::Item) => {
                if self.depth > 0 {
                    self.write("", span);
                    self.start_line();
                    self.text.push_str(&format!("{}- ", "  ".repeat(self.depth)));
                }
                self.depth += 1;
            }
            Event::End(TagEnd::Item) if self.depth > 1 => self.depth -= 1,
            Event::End(TagEnd::Item) => {
                self.depth = 0;
                self.finish("item", span);
            }
            Event::End(TagEnd::TableCell) if self.depth > 0 => self.text.push_str("; "),
            Event::Start(Tag::List(_) | Tag::Table(_)) if self.depth == 0 => self.finish("start", span),
            Event::End(end) if self.depth == 0 => self.end(end, span),
            _ => {}
        }
    }

    /// Adds text, on the line that it has in the file.
    fn write(&mut self, text: &str, span: &Range<usize>) {
        let line = self.line_at(span.start);
        if !self.text.is_empty() && !self.is_in_code {
            self.text.push_str(&"\n".repeat(line.saturating_sub(self.line)));
        }
        self.text.push_str(text);
        self.line = line + text.matches('\n').count();
    }

    fn start_line(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }

    fn end(&mut self, end: TagEnd, span: &Range<usize>) {
        match end {
            TagEnd::Heading(level) => {
                self.finish("heading", span);
                self.blocks.last_mut().into_iter().for_each(|heading| heading["level"] = (level as usize).into());
            }
            TagEnd::Paragraph if self.is_all_bold(span) => self.finish("label", span),
            TagEnd::Paragraph | TagEnd::HtmlBlock => self.finish("paragraph", span),
            TagEnd::MetadataBlock(_) => self.finish("front-matter", span),
            TagEnd::TableCell => self.cells.push(std::mem::take(&mut self.text).trim().to_owned()),
            TagEnd::TableHead => self.finish("columns", span),
            TagEnd::TableRow => self.finish("row", span),
            TagEnd::List(_) | TagEnd::Table => self.finish("end", span),
            _ => {}
        }
    }

    fn is_all_bold(&self, paragraph: &Range<usize>) -> bool {
        let rest = || self.source.get(self.bold.end..paragraph.end).unwrap_or_default();
        self.bold.start == paragraph.start && !self.bold.is_empty() && matches!(rest().trim(), "" | ":" | "：")
    }

    fn last_line(&self, span: &Range<usize>) -> usize {
        self.line_at(span.start + self.source[span.clone()].trim_end().len().saturating_sub(1))
    }

    fn finish(&mut self, kind: &str, span: &Range<usize>) {
        let lines = json!({"first": self.line_at(span.start), "last": self.last_line(span)});
        let text = std::mem::take(&mut self.text);
        self.blocks
            .push(json!({"kind": kind, "text": text.trim(), "cells": std::mem::take(&mut self.cells), "lines": lines}));
    }
}
